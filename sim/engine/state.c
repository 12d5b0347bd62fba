#include "sim/engine/state.h"

struct slot_layout slot_layout_of(const struct model *model, uint32_t queue_history) {
    struct slot_layout layout = {.queues = model->slot_count, .queue_history = queue_history};
    layout.latest = layout.queues + (uint32_t)model->queue_names.list.count * queue_history;
    layout.flags = layout.latest + LATEST_KINDS;
    layout.levels = layout.flags + model->flag_count * model->flag_depth * SIGNAL_SLOTS;
    for (uint32_t i = 0; i < model->pipe_count; i++) {
        layout.pipes[i] = layout.levels;
        layout.levels += PIPE_QUEUE + model->pipes[i].depth;
    }
    layout.ports = layout.levels + LEVELS;
    layout.count = layout.ports + model->transfer_count;
    return layout;
}

void state_copy(struct core_state *copy, const struct core_state *state, uint32_t slot_count) {
    copy->now = state->now;
    copy->modes = state->modes;
    memcpy(copy->slots, state->slots, slot_count * sizeof *copy->slots);
}

bool state_recurs(const struct core_state *state, const struct core_state *before,
                  uint32_t slot_count, bool may_rest) {
    uint64_t period = state->now - before->now;
    /* From the end, because a port that falls behind is the usual reason for not recurring. */
    for (uint32_t i = slot_count; i-- > 0;) {
        const struct slot *is = &state->slots[i], *was = &before->slots[i];
        if (is->ready <= state->now && was->ready <= before->now)
            continue;
        if (is->ready <= state->now || is->stall != was->stall || is->site != was->site ||
            (is->ready != was->ready + period && !(may_rest && is->ready == was->ready)))
            return false;
    }
    return memcmp(&state->modes, &before->modes, sizeof state->modes) == 0;
}

void state_skip(struct core_state *state, const struct core_state *before, uint32_t slot_count,
                uint64_t cycles) {
    uint64_t now = state->now;
    for (uint32_t i = 0; i < slot_count; i++)
        if (state->slots[i].ready > now && state->slots[i].ready != before->slots[i].ready)
            state->slots[i].ready += cycles;
    state->now += cycles;
}

struct packed_slot {
    uint64_t index;
    struct slot slot;
};

void state_pack(const struct core_state *state, uint32_t slot_count, struct buffer *bytes) {
    buffer_append(bytes, &state->modes, sizeof state->modes);
    for (uint32_t i = 0; i < slot_count; i++) {
        if (state->slots[i].ready <= state->now)
            continue;
        struct packed_slot packed = {i, state->slots[i]};
        packed.slot.ready -= state->now;
        buffer_append(bytes, &packed, sizeof packed);
    }
}

void state_unpack(struct core_state *state, uint32_t slot_count, struct text bytes) {
    memcpy(&state->modes, bytes.bytes, sizeof state->modes);
    memset(state->slots, 0, slot_count * sizeof *state->slots);
    for (size_t at = sizeof state->modes; at < bytes.size; at += sizeof(struct packed_slot)) {
        struct packed_slot packed;
        memcpy(&packed, bytes.bytes + at, sizeof packed);
        packed.slot.ready += state->now;
        state->slots[packed.index] = packed.slot;
    }
}
