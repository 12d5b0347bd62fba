#include "analyze/timeline/call_list.h"

bool call_list_init(struct call_list *call_list, struct window window, size_t blocks,
                    size_t most_calls, struct error *error) {
    *call_list = (struct call_list){.fold_limit = most_calls > 0 ? FOLD_SCORES : 0,
                                    .window = window,
                                    .most_calls = most_calls,
                                    .links = allocate(blocks, sizeof *call_list->links, error),
                                    .core = NO_INDEX};
    return call_list->links != NULL;
}

void call_list_release(struct call_list *call_list) {
    free(call_list->calls.items);
    free(call_list->long_calls.items);
    free(call_list->links);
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

/* Lowers the fold limit until no more than `most_calls` are left, beside those open. */
static bool fold(struct call_list *call_list, struct error *error) {
    size_t *counts = allocate(call_list->fold_limit, sizeof *counts, error);
    if (!counts)
        return false;
    for (size_t i = 0; i < call_list->calls.count; i++) {
        const struct region_call *call = &call_list->calls.items[i];
        if (call->closed && is_kept(call_list, call))
            counts[call_fold_score(call, &call_list->window)]++;
    }
    uint32_t score = 0;
    for (size_t kept = 0; score < call_list->fold_limit; score++)
        if ((kept += counts[score]) > call_list->most_calls)
            break;
    free(counts);
    call_list->fold_limit = score;
    drop_folded(call_list);
    return true;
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
    call_list->count += call_is_shown(call, &call_list->window);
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
    call_list->count += call->closed && call_is_shown(call, &call_list->window);
    if (call->closed && !is_kept(call_list, call))
        return true;
    if (call_list->calls.count >
            call_list->most_calls + call_list->most_calls / 4 + 2 * LIMIT_NESTING &&
        !fold(call_list, error))
        return false;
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

bool call_list_add(struct call_list *call_list, const struct block_bins *binned, bool continues,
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
    for (size_t i = continued; i < binned->calls.count; i++)
        if (!add_call(call_list, &calls[i], error))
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
