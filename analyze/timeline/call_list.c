#include "analyze/timeline/call_list.h"

bool call_list_init(struct call_list *call_list, struct window window, size_t blocks,
                    size_t most_calls, struct error *error) {
    *call_list =
        (struct call_list){.fold_limit = most_calls > 0 ? FOLD_SCORES : 0,
                           .window = window,
                           .most_calls = most_calls,
                           .by_score = allocate(FOLD_SCORES, sizeof *call_list->by_score, error),
                           .links = allocate(blocks, sizeof *call_list->links, error),
                           .core = NO_INDEX};
    return call_list->by_score && call_list->links;
}

void call_list_release(struct call_list *call_list) {
    free(call_list->calls.items);
    free(call_list->long_calls.items);
    free(call_list->links);
    free(call_list->by_score);
    curves_release(&call_list->curves);
    *call_list = (struct call_list){0};
}

static bool is_kept(const struct call_list *call_list, const struct region_call *call) {
    return call_is_shown(call, &call_list->window) &&
           call_fold_score(call, &call_list->window) < call_list->fold_limit;
}

static void drop_folded(struct call_list *call_list) {
    size_t kept = 0;
    for (size_t i = 0; i < call_list->calls.count; i++) {
        const struct region_call *call = &call_list->calls.items[i];
        if (!call->closed)
            call_list->open_calls[call->depth] = (uint32_t)kept;
        if (!call->closed || is_kept(call_list, call))
            call_list->calls.items[kept++] = *call;
    }
    call_list->calls.count = kept;
}

/* Counts calls in the window, and lowers the fold limit if too many are below it. */
static void count_calls(struct call_list *call_list, uint32_t score, uint64_t calls) {
    call_list->count += calls;
    if (score >= call_list->fold_limit)
        return;
    call_list->by_score[score] += calls;
    call_list->kept += calls;
    while (call_list->kept > call_list->most_calls)
        call_list->kept -= call_list->by_score[--call_list->fold_limit];
}

static void count_call(struct call_list *call_list, const struct region_call *call) {
    if (call->closed && call_is_shown(call, &call_list->window))
        count_calls(call_list, call_fold_score(call, &call_list->window), 1);
}

static void add_totals(const struct call_list *call_list, uint64_t cycles[BUCKETS]) {
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        cycles[bucket] += call_list->totals[bucket];
}

/* `after` counts from the start of the block. */
static void close_innermost(struct call_list *call_list, uint64_t end,
                            const uint64_t after[BUCKETS]) {
    struct region_call *call = &call_list->calls.items[call_list->open_calls[--call_list->depth]];
    call->closed = true;
    call->end = MAX(end, call->begin);
    memcpy(call->after, after, sizeof call->after);
    add_totals(call_list, call->after);
    call_list->long_calls.items[call_list->open_long_calls[call_list->depth]].end = call->end;
    count_call(call_list, call);
}

/* Closes the calls deeper than `depth`, whose ends are in blocks that were not read. */
static void close_unfinished(struct call_list *call_list, uint32_t depth, uint64_t latest_end) {
    while (call_list->depth > depth)
        close_innermost(call_list, MIN(latest_end, call_list->latest_end), (uint64_t[BUCKETS]){0});
}

static uint32_t innermost_long_call(const struct call_list *call_list) {
    return call_list->depth > 0 ? call_list->open_long_calls[call_list->depth - 1] : NO_INDEX;
}

static bool add_call(struct call_list *call_list, const struct region_call *call,
                     struct error *error) {
    if (call->closed && !is_kept(call_list, call))
        return true;
    if (call_list->calls.count >
        call_list->most_calls + call_list->most_calls / 4 + 2 * LIMIT_NESTING)
        drop_folded(call_list);
    if (!call->closed) {
        struct long_call long_call = {.parent = innermost_long_call(call_list)};
        call_list->open_calls[call_list->depth] = (uint32_t)call_list->calls.count;
        call_list->open_long_calls[call_list->depth++] = (uint32_t)call_list->long_calls.count;
        if (!ARRAY_PUSH(&call_list->long_calls, error, long_call))
            return false;
    }
    if (!ARRAY_PUSH(&call_list->calls, error, *call))
        return false;
    struct region_call *copy = &call_list->calls.items[call_list->calls.count - 1];
    add_totals(call_list, copy->before);
    if (copy->closed)
        add_totals(call_list, copy->after);
    return true;
}

/* Counts the calls in a block's repeats. Doing so first spares listing those that will be folded.
 */
static void count_repeated_calls(struct call_list *call_list, struct repeat_list *list) {
    struct outline_part part = outline_whole(&list->events);
    for (const struct outline_event *event; (event = outline_next(&part, &list->nest));) {
        if (event->kind != EVENT_BEGIN)
            continue;
        struct copy_group groups[COPY_GROUPS];
        outline_group_copies(event, &list->nest, &call_list->window, groups);
        for (size_t i = 0; i < COPY_GROUPS; i++)
            count_calls(call_list, fold_score(event->depth, groups[i].cycles), groups[i].copies);
    }
}

/* The state of listing the calls in one outermost repeat. */
struct repeated_calls {
    struct call_list *call_list;
    const struct block_bins *binned;
    const struct outer_repeat *repeat;
    bool has_curves;
    struct curve curves[BUCKETS];
    uint64_t bases[BUCKETS]; /* what turns a curve's sum into the block's total */
};

static bool may_keep(void *context, const struct outline_event *event) {
    const struct repeated_calls *calls = context;
    return event->kind == EVENT_BEGIN &&
           fold_score(event->depth, event->end - event->start) < calls->call_list->fold_limit;
}

static void store_totals_at(struct repeated_calls *calls, uint64_t cycle,
                            uint64_t totals[BUCKETS]) {
    struct call_list *call_list = calls->call_list;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        totals[bucket] = calls->bases[bucket] +
                         (uint64_t)(curves_sum_before(&call_list->curves, &calls->curves[bucket],
                                                      window_clip(&call_list->window, cycle)) >>
                                    FRACTION_BITS);
}

static bool make_curves(struct repeated_calls *calls, struct error *error) {
    const struct repeat_list *list = &calls->binned->repeats;
    struct curves *curves = &calls->call_list->curves;
    curves_clear(curves);
    for (uint32_t bucket = 0; bucket < BUCKETS; bucket++)
        if (!curves_add(curves, repeat_list_events(list, calls->repeat), list->series->of_measure,
                        bucket, &calls->curves[bucket], error))
            return false;
    uint64_t before_window[BUCKETS];
    store_totals_at(calls, 0, before_window);
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        calls->bases[bucket] = calls->repeat->totals_before[bucket] - before_window[bucket];
    calls->has_curves = true;
    return true;
}

static bool add_copy(void *context, const struct outline_event *copy, struct error *error) {
    struct repeated_calls *calls = context;
    struct region_call call = call_of_copy(copy, calls->binned->block->summary.core);
    if (!calls->has_curves && !make_curves(calls, error))
        return false;
    store_totals_at(calls, call.begin, call.before);
    store_totals_at(calls, call.end, call.after);
    return add_call(calls->call_list, &call, error);
}

/* Adds the block's calls from `next` on, with those of its repeats in their places. */
static bool add_calls(struct call_list *call_list, const struct block_bins *binned, size_t next,
                      struct error *error) {
    const struct repeat_list *list = &binned->repeats;
    for (size_t i = 0;; i++) {
        const struct outer_repeat *repeat =
            i < list->repeats.count ? &list->repeats.items[i] : NULL;
        for (; next < (repeat ? repeat->calls_before : binned->calls.count); next++) {
            count_call(call_list, &binned->calls.items[next]);
            if (!add_call(call_list, &binned->calls.items[next], error))
                return false;
        }
        if (!repeat)
            return true;
        struct repeated_calls calls = {call_list, binned, .repeat = repeat};
        if (!outline_unroll(repeat_list_events(list, repeat), &call_list->window,
                            &(struct outline_visitor){&calls, may_keep, add_copy}, error))
            return false;
    }
}

/* How many of the calls open before this block are the ones that the previous block left open. */
static uint32_t count_continued(const struct call_list *call_list,
                                const struct block_bins *binned) {
    uint32_t depth = 0;
    for (; depth < MIN(call_list->depth, binned->block->depth); depth++) {
        const struct region_call *ours = &call_list->calls.items[call_list->open_calls[depth]];
        const struct region_call *theirs = &binned->calls.items[depth];
        if (ours->begin != theirs->begin || ours->name != theirs->name)
            break;
    }
    return depth;
}

bool call_list_add(struct call_list *call_list, struct block_bins *binned, bool continues,
                   struct error *error) {
    const struct region_call *calls = binned->calls.items;
    uint32_t core = binned->block->summary.core;
    if (core != call_list->core) {
        close_unfinished(call_list, 0, UINT64_MAX);
        memset(call_list->totals, 0, sizeof call_list->totals);
        call_list->core = core;
    }
    uint32_t continued = count_continued(call_list, binned);
    close_unfinished(call_list, continued,
                     continued < binned->block->depth ? calls[continued].begin
                                                      : binned->block->clock);
    while (call_list->depth > 0 && calls[call_list->depth - 1].closed)
        close_innermost(call_list, calls[call_list->depth - 1].end,
                        calls[call_list->depth - 1].after);
    count_repeated_calls(call_list, &binned->repeats);
    if (!add_calls(call_list, binned, continued, error))
        return false;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        call_list->totals[bucket] += binned->totals[bucket];
    call_list->count += binned->counts.regions;
    call_list->latest_end = continues ? UINT64_MAX : binned->decoder.clock;
    call_list->links[binned->block->position] =
        (struct block_link){innermost_long_call(call_list), continued};
    return true;
}

void call_list_finish(struct call_list *call_list) {
    close_unfinished(call_list, 0, UINT64_MAX);
    drop_folded(call_list);
}

uint32_t call_list_complete(const struct call_list *call_list, struct block_bins *binned) {
    const struct block_link *link = &call_list->links[binned->block->position];
    uint32_t long_call = link->innermost;
    for (uint32_t depth = binned->depth; depth-- > 0 && long_call < call_list->long_calls.count;) {
        binned->calls.items[binned->open[depth]].end = call_list->long_calls.items[long_call].end;
        long_call = call_list->long_calls.items[long_call].parent;
    }
    return link->continued;
}
