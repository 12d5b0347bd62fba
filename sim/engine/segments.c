#include "sim/engine/segments.h"

void segment_cache_release(struct segment_cache *cache) {
    for (size_t i = 0; i < cache->segments.count; i++)
        free(cache->segments.items[i].clip);
    free(cache->segments.items);
    names_release(&cache->starts);
    names_release(&cache->states);
    buffer_release(&cache->scratch);
    *cache = (struct segment_cache){0};
}

/* Numbers the scratch buffer's bytes and the core's state after them, and empties the buffer. */
static bool add_state(struct segment_cache *cache, struct names *set, const struct core *core,
                      uint32_t *index, struct error *error) {
    struct buffer *bytes = &cache->scratch;
    size_t known = set->list.count;
    state_pack(&core->state, core->layout.count, bytes);
    bool ok =
        buffer_check(bytes, error) && names_add(set, 0, bytes->bytes, bytes->size, index, error);
    cache->bytes += (set->list.count - known) * (bytes->size + sizeof(struct segment));
    bytes->size = 0;
    return ok;
}

bool segment_begin(struct segment_cache *cache, struct core *core, struct segment_start start,
                   struct error *error) {
    buffer_append(&cache->scratch, &start, sizeof start);
    if (!add_state(cache, &cache->starts, core, &core->segment, error))
        return false;
    if (core->segment < cache->segments.count) {
        core->status = CORE_FOLLOWING;
        return true;
    }
    core->is_leading = true;
    core->segment_mark = event_log_mark(&core->log);
    return ARRAY_PUSH(&cache->segments, error,
                      (struct segment){.first_cycle = core->state.now, .issued = core->issued});
}

bool segment_keep(struct segment_cache *cache, struct core *core, struct error *error) {
    struct segment *segment = &cache->segments.items[core->segment];
    core->is_leading = false;
    if (core->status == CORE_RUNNING || !event_log_holds(&core->log, core->segment_mark))
        return true;
    segment->cycles = core->state.now - segment->first_cycle;
    segment->issued = core->issued - segment->issued;
    segment->end_position = core->position;
    segment->end_status = core->status;
    if (!add_state(cache, &cache->states, core, &segment->end_state, error))
        return false;
    if (!(segment->clip = event_log_cut(&core->log, core->segment_mark)))
        return FAIL_MEMORY(error);
    cache->bytes += segment->clip->count * sizeof *segment->clip->events;
    return true;
}

void segment_follow(const struct segment_cache *cache, struct core *core) {
    const struct segment *segment = &cache->segments.items[core->segment];
    if (!segment->clip) {
        core->status = CORE_RUNNING;
        return;
    }
    event_log_play(&core->log, segment->clip, core->state.now - segment->first_cycle);
    const struct name *state = &cache->states.list.items[segment->end_state];
    core->state.now += segment->cycles;
    state_unpack(&core->state, core->layout.count, (struct text){state->text, state->size});
    core_resume(core);
    core->issued += segment->issued;
    core->position = segment->end_position;
    core->status = segment->end_status;
}
