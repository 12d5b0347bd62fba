/* A mark is a level's reading or one end of a flow. This reads a trace's marks as they are stored,
 * each with the repeats around it. */
#pragma once

#include "analyze/timeline/timeline.h"

struct mark {
    struct event event; /* in the first pass */
    uint32_t core;
    bool picked; /* by --region */
    /* Its place in the order of recording: its block, and the marks before it there. */
    size_t block;
    uint64_t order;
    struct nest *nest;
    const uint64_t *marks_per_pass; /* for each of the nest's repeats */
};

struct mark_visitor {
    void *context;
    bool (*wants)(void *context, const struct block_summary *block);
    bool (*take)(void *context, const struct mark *mark, struct error *error);
};

/* Calls `take` for the marks of each block wanted, one at a time and in the catalog's order. */
bool marks_read(const struct timeline *timeline, const struct mark_visitor *visitor,
                struct error *error);

/* How many of the mark's copies lie in some cycles. */
static inline uint64_t mark_count(const struct mark *mark, struct starts cycles) {
    return mark->nest->depth > 0
               ? nest_count(mark->nest, mark->event.cycle, cycles)
               : mark->event.cycle >= cycles.from && mark->event.cycle < cycles.to;
}

struct mark_copy {
    uint64_t cycle, order;
};

/* Finds the latest copy before a cycle, and of several the last recorded. False if there is none.
 */
bool mark_last_before(const struct mark *mark, uint64_t cycle, struct mark_copy *copy);
