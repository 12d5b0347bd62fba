/* Starts a core's blocks, and submits them for writing. */
#include <inttypes.h>

#include "capture/writer.h"

/* All cores' blocks together hold about SHARED_ROWS rows, which bounds memory. A core's first block
 * is small, since the number of cores may not be known yet. */
enum { SHARED_ROWS = 1 << 21, LEAST_ROWS = 512, FIRST_ROWS = 4096 };

void core_merge_busy(qtrace_core *core) {
    cycle_range_extend(&core->block, core->busy.first, core->busy.last);
    if (core->frames.count > 0)
        cycle_range_extend(&core->frames.items[core->frames.count - 1].busy, core->busy.first,
                           core->busy.last);
    core->busy = CYCLE_RANGE_EMPTY;
}

/* Brings the block's range up to date with its events. */
static void finish_ranges(qtrace_core *core) {
    core_merge_busy(core);
    core->block.last = MAX(core->block.last, core->clock);
}

void core_submit(qtrace_core *core) {
    if (!core->staging)
        return;
    if (!core->holding)
        finish_ranges(core);
    uint64_t rows = core->steps + core->amounts - 2 * core->repeats;
    core->staging->block.summary = (struct block_summary){
        .core = core->index,
        .sequence = core->sequence++,
        .first_cycle = core->block.first,
        .last_cycle = core->block.last,
        .regions = core->region_bits,
        .steps = core->steps,
        .amounts = core->amounts,
        .repeats = core->repeats,
        .events = events_add(rows, 1, core->later_events),
    };
    write_queue_submit(&core->writer->queue, core->staging);
    core->staging = NULL;
    core->capacity = 0;
}

static uint32_t choose_capacity(const qtrace_core *core, uint32_t rows) {
    uint32_t capacity = core->sequence == 0 ? FIRST_ROWS : USUAL_BLOCK_ROWS;
    while (capacity > LEAST_ROWS && (uint64_t)capacity * core->writer->core_count > SHARED_ROWS)
        capacity /= 2;
    while (capacity < rows)
        capacity *= 2;
    return capacity;
}

static bool start_block(qtrace_core *core, uint32_t rows) {
    if (writer_is_in_forked_child(core->writer))
        return false;
    core_submit(core);
    if (core->writer->failure.happened)
        return false;
    struct error ignored;
    struct staging *staging =
        write_queue_take_staging(&core->writer->queue, choose_capacity(core, rows));
    if (!staging || !ARRAY_RESERVE(&staging->open, core->frames.count, &ignored)) {
        staging_free(staging);
        failure_note_memory(&core->writer->failure);
        return false;
    }
    core->region_bits = 0;
    for (size_t i = 0; i < core->frames.count; i++) {
        staging->open.items[i] = core->frames.items[i].region;
        core->region_bits |= region_bit(staging->open.items[i].name);
    }
    staging->block.open = staging->open.items;
    staging->block.depth = (uint32_t)core->frames.count;
    staging->block.clock = core->step_cycle = core->clock;
    core->staging = staging;
    core->bytes = staging->bytes;
    core->stride = staging->stride;
    core->seen_by_timer = core->expired = false;
    core->capacity = staging->capacity;
    core->last_code = &staging->block.lead;
    core->steps = core->amounts = core->repeats = 0;
    core->later_events = 0;
    core->narrow_sites[0] = core->narrow_sites[1] = 0;
    /* Inside a region, a block starts where the last ended, so every window overlaps some block. */
    core->block =
        core->frames.count ? (struct cycle_range){core->clock, core->clock} : CYCLE_RANGE_EMPTY;
    return true;
}

bool core_reserve(qtrace_core *core, uint32_t rows) {
    return core_has_room(core, MAX(core->steps, core->amounts) + rows - 1) ||
           start_block(core, rows);
}

void core_submit_if_oversized(qtrace_core *core) {
    if (core->staging && core->staging->capacity > choose_capacity(core, 1))
        core_submit(core);
}

void core_set_holding(qtrace_core *core, bool holding) {
    if (holding == core->holding)
        return;
    core->holding = holding;
    if (holding && core->staging)
        finish_ranges(core);
    bool goes_on = !holding && core->staging && !core->expired && !core->writer->failure.happened;
    core->capacity = goes_on ? core->staging->capacity : 0;
}

void core_note_misuse(qtrace_core *core, const char *format, ...) {
    if (writer_is_in_forked_child(core->writer) || core->writer->refused_events++ > 0)
        return;
    struct error error;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&error, format, arguments);
    va_end(arguments);
    failure_note(&core->writer->misuse, 0, "core %" PRIu32 ": %s", core->index, error.message);
}
