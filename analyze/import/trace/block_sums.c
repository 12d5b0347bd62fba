#include "analyze/import/trace/block_sums.h"

enum { MOST_SUMS = 1 << 18 }; /* that one thread holds */

bool block_sums_init(struct block_sums *sums, const struct trace *trace, struct error *error) {
    const struct catalog *catalog = &trace->catalog;
    sums->trace = trace;
    sums->measures =
        (uint32_t)(catalog->names[SPACE_SLICE].count + catalog->names[SPACE_AMOUNT].count);
    return overlap_check_init(&sums->check, trace, error);
}

void block_sums_release(struct block_sums *sums) {
    free(sums->nodes.items);
    free(sums->values.items);
    overlap_check_release(&sums->check);
    map_release(&sums->children);
}

static bool add_node(struct block_sums *sums, struct sum_node node, struct error *error) {
    sums->node = (uint32_t)sums->nodes.count;
    if (!ARRAY_RESERVE(&sums->values, (sums->nodes.count + 1) * sums->measures + 1, error) ||
        !ARRAY_PUSH(&sums->nodes, error, node))
        return false;
    memset(block_sums_of(sums, sums->node), 0, sums->measures * sizeof(uint64_t));
    return true;
}

/* Moves from the current node to its child. */
static bool enter(struct block_sums *sums, struct open_region region, struct error *error) {
    uint64_t place = sums->place++, key = map_pair(sums->node, region.name);
    uint32_t child = map_find(&sums->children, key);
    if (child != NO_INDEX) {
        sums->node = child;
        return true;
    }
    struct sum_node node = {
        .appearance = {region.begin, place}, .parent = sums->node, .name = region.name};
    return add_node(sums, node, error) && map_put(&sums->children, key, sums->node, error);
}

/* Finds the node of the regions that are open. They began in an earlier block, or earlier in this
 * one, so the places given here only count if that block is lost. */
static bool resume(struct block_sums *sums, struct error *error) {
    if (sums->nodes.count == 0 && !add_node(sums, (struct sum_node){0}, error))
        return false;
    sums->node = 0;
    for (uint32_t i = 0; i < sums->decoder.depth; i++)
        if (!enter(sums, sums->memory.open[i], error))
            return false;
    return true;
}

/* True if the sum overflows. A `times` that has stopped at UINT64_MAX fails when the sum is merged.
 */
DECODER_INLINE bool add_times(uint64_t *sum, uint64_t times, uint64_t value) {
    return __builtin_mul_overflow(times, value, &value) || __builtin_add_overflow(*sum, value, sum);
}

/* Adds the slices and amounts up to the next start or end of a region or a repeat. False if a sum
 * overflows. */
DECODER_INLINE bool add_events_times(struct block_sums *sums, uint64_t times) {
    struct decoder decoder = sums->decoder;
    uint64_t *values = block_sums_of(sums, sums->node);
    size_t carries = 0;
    struct event event;
    while (decode_slice(&decoder, UNDATED, &event)) {
        if (event.kind == EVENT_BUSY)
            overlap_check_add(&sums->check, event.name, event.cycle, event.value);
        carries += add_times(&values[event.name], times, event.value);
    }
    values += sums->trace->catalog.names[SPACE_SLICE].count;
    while (decode_amount(&decoder, UNDATED, &event))
        carries += add_times(&values[event.name], times, event.value);
    decoder_catch_up(&sums->decoder, &decoder);
    return carries == 0;
}

/* Outside repeats, the loop is compiled without its multiplications. */
static __attribute__((noinline)) bool add_events(struct block_sums *sums, uint64_t times) {
    return times == 1 ? add_events_times(sums, 1) : add_events_times(sums, times);
}

/* Follows a repeat's start or end. Returns the cycles from `start` to it that its body has not
 * accounted for: at the end, those are the gaps between the passes too. */
static uint64_t cross_repeat(struct block_sums *sums, const struct event *event, uint64_t start) {
    const struct repeat *repeat = &sums->decoder.block->repeats[event->name];
    const struct passes *passes = sums->passes.innermost;
    open_passes_follow(&sums->passes, sums->decoder.block, event);
    if (event->kind == EVENT_REPEAT)
        return passes_times(passes) * (event->cycle - start);
    uint64_t gap = repeat->moves_clock ? repeat->period - (repeat->end - repeat->start) : 0;
    return passes->times * (repeat->end - start) +
           passes_times(passes->outer) * (repeat->count - 1) * gap;
}

static bool hand_over(struct block_sums *sums, sums_taker *take, void *context,
                      struct error *error) {
    bool ok = take(context, sums, error);
    sums->nodes.count = 0;
    map_clear(&sums->children);
    return ok;
}

bool block_sums_add(struct block_sums *sums, const struct block *block, sums_taker *take,
                    void *context, struct error *error) {
    struct decoder *decoder = &sums->decoder;
    if (sums->core != block->summary.core && !hand_over(sums, take, context, error))
        return false;
    overlap_check_clear(&sums->check);
    sums->core = block->summary.core;
    sums->passes.innermost = NULL;
    sums->place = ((uint64_t)block->position + 1) << 32;
    decoder_init(decoder, &sums->memory, sums->trace, block);
    size_t most_nodes = MOST_SUMS / (sums->measures + 8);
    for (bool ok = resume(sums, error); ok;) {
        uint64_t start = decoder->clock, times = passes_times(sums->passes.innermost);
        if (!add_events(sums, times))
            return FAIL(error, "%s: a sum passes 64 bits", sums->trace->source->name);
        struct event event;
        struct sum_node *node = &sums->nodes.items[sums->node];
        if (decode_repeat(decoder, &event)) {
            uint64_t cycles = cross_repeat(sums, &event, start);
            node->cycles += sums->node > 0 ? cycles : 0;
            continue;
        }
        bool more = decode_begin_or_end(decoder, &event);
        node->cycles += sums->node > 0 ? times * (decoder->clock - start) : 0;
        if (!more)
            return decoder_finish(decoder, error);
        if (event.kind == EVENT_END) {
            node->outlived |= decoder->outlived;
            sums->node = node->parent;
        } else if ((ok = enter(sums, (struct open_region){event.cycle, event.name}, error))) {
            node = &sums->nodes.items[sums->node];
            node->calls = events_add(node->calls, 1, times);
            if (sums->nodes.count > most_nodes + 2 * (size_t)decoder->depth)
                ok = hand_over(sums, take, context, error) && resume(sums, error);
        }
    }
    return false;
}
