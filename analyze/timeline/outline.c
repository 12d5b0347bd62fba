#include "analyze/timeline/outline.h"

bool outline_init(struct outline *outline, struct window window, size_t blocks, size_t most_spans,
                  struct error *error) {
    *outline = (struct outline){.rank_limit = most_spans > 0 ? RANKS : 0,
                                .window = window,
                                .most_spans = most_spans,
                                .links = allocate(blocks, sizeof *outline->links, error),
                                .core = NO_INDEX};
    return outline->links != NULL;
}

void outline_release(struct outline *outline) {
    free(outline->spans.items);
    free(outline->crossings.items);
    free(outline->links);
    *outline = (struct outline){0};
}

static bool is_kept(const struct outline *outline, const struct span *span) {
    return span_is_shown(span, &outline->window) &&
           span_rank(span, &outline->window) < outline->rank_limit;
}

static void drop_folded(struct outline *outline) {
    size_t kept = 0;
    for (size_t i = 0; i < outline->spans.count; i++) {
        const struct span *span = &outline->spans.items[i];
        if (!span->closed)
            outline->open_spans[span->depth] = (uint32_t)kept;
        if (!span->closed || is_kept(outline, span))
            outline->spans.items[kept++] = *span;
    }
    outline->spans.count = kept;
}

/* Lowers the rank limit until no more than `most_spans` are left, beside those open. */
static bool fold(struct outline *outline, struct error *error) {
    size_t *counts = allocate(outline->rank_limit, sizeof *counts, error);
    if (!counts)
        return false;
    for (size_t i = 0; i < outline->spans.count; i++) {
        const struct span *span = &outline->spans.items[i];
        if (span->closed && is_kept(outline, span))
            counts[span_rank(span, &outline->window)]++;
    }
    uint32_t rank = 0;
    for (size_t kept = 0; rank < outline->rank_limit; rank++)
        if ((kept += counts[rank]) > outline->most_spans)
            break;
    free(counts);
    outline->rank_limit = rank;
    drop_folded(outline);
    return true;
}

static void add_totals(const struct outline *outline, uint64_t cycles[BUCKETS]) {
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        cycles[bucket] += outline->totals[bucket];
}

/* `after` counts from the start of the block. */
static void close_innermost(struct outline *outline, uint64_t end, const uint64_t after[BUCKETS]) {
    struct span *span = &outline->spans.items[outline->open_spans[--outline->depth]];
    span->closed = true;
    span->end = MAX(end, span->begin);
    memcpy(span->after, after, sizeof span->after);
    add_totals(outline, span->after);
    outline->crossings.items[outline->open_crossings[outline->depth]].end = span->end;
    outline->count += span_is_shown(span, &outline->window);
}

/* Ends regions whose own ends are in blocks that were not read. */
static void abandon(struct outline *outline, uint32_t depth, uint64_t latest_end) {
    while (outline->depth > depth)
        close_innermost(outline, MIN(latest_end, outline->latest_end), (uint64_t[BUCKETS]){0});
}

static uint32_t innermost_crossing(const struct outline *outline) {
    return outline->depth > 0 ? outline->open_crossings[outline->depth - 1] : NO_INDEX;
}

static bool add_span(struct outline *outline, const struct span *span, struct error *error) {
    outline->count += span->closed && span_is_shown(span, &outline->window);
    if (span->closed && !is_kept(outline, span))
        return true;
    if (outline->spans.count > outline->most_spans + outline->most_spans / 4 + 2 * LIMIT_NESTING &&
        !fold(outline, error))
        return false;
    if (!span->closed) {
        struct crossing crossing = {.parent = innermost_crossing(outline)};
        outline->open_spans[outline->depth] = (uint32_t)outline->spans.count;
        outline->open_crossings[outline->depth++] = (uint32_t)outline->crossings.count;
        if (!ARRAY_PUSH(&outline->crossings, error, crossing))
            return false;
    }
    if (!ARRAY_PUSH(&outline->spans, error, *span))
        return false;
    struct span *copy = &outline->spans.items[outline->spans.count - 1];
    add_totals(outline, copy->before);
    if (copy->closed)
        add_totals(outline, copy->after);
    return true;
}

/* How many of the regions open before the block are those that the last one left open. */
static uint32_t count_continued(const struct outline *outline, const struct digest *digest) {
    uint32_t depth = 0;
    for (; depth < MIN(outline->depth, digest->inherited); depth++) {
        const struct span *ours = &outline->spans.items[outline->open_spans[depth]];
        const struct span *theirs = &digest->spans.items[depth];
        if (ours->begin != theirs->begin || ours->name != theirs->name)
            break;
    }
    return depth;
}

bool outline_add(struct outline *outline, const struct digest *digest, bool goes_on,
                 struct error *error) {
    const struct span *spans = digest->spans.items;
    uint32_t core = digest->block->summary.core;
    if (core != outline->core) {
        abandon(outline, 0, UINT64_MAX);
        memset(outline->totals, 0, sizeof outline->totals);
        outline->core = core;
    }
    uint32_t continued = count_continued(outline, digest);
    abandon(outline, continued,
            continued < digest->inherited ? spans[continued].begin : digest->first_clock);
    while (outline->depth > 0 && spans[outline->depth - 1].closed)
        close_innermost(outline, spans[outline->depth - 1].end, spans[outline->depth - 1].after);
    for (size_t i = continued; i < digest->spans.count; i++)
        if (!add_span(outline, &spans[i], error))
            return false;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        outline->totals[bucket] += digest->totals[bucket];
    outline->count += digest->counts.regions;
    outline->latest_end = goes_on ? UINT64_MAX : digest->clock;
    outline->links[digest->position] = (struct block_link){innermost_crossing(outline), continued};
    return true;
}

void outline_finish(struct outline *outline) {
    abandon(outline, 0, UINT64_MAX);
    drop_folded(outline);
}

uint32_t outline_complete(const struct outline *outline, struct digest *digest) {
    const struct block_link *link = &outline->links[digest->position];
    uint32_t crossing = link->innermost;
    for (uint32_t depth = digest->depth; depth-- > 0 && crossing < outline->crossings.count;) {
        digest->spans.items[digest->open[depth]].end = outline->crossings.items[crossing].end;
        crossing = outline->crossings.items[crossing].parent;
    }
    return link->continued;
}
