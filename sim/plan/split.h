/* The ways in which cores can share an operator's work. */
#pragma once

#include "sim/plan/plan.h"

static inline uint64_t split_count(const struct core_split *split, size_t dimension) {
    return divide_up(split->extents[dimension], split->parts[dimension]);
}

/* The cores that get some of the work. */
uint64_t split_cores(const struct core_split *split);

/* The next count to try after `count` of `cores`, going down; 0 after 1. Large counts are
 * thinned out, so that a machine with thousands of cores is still planned quickly. */
uint64_t split_fewer_cores(uint64_t count, uint64_t cores);

struct split_search {
    uint64_t cores;
    /* Whether cores slow each other down. If not, the last dimension takes all that are left. */
    bool cores_compete;
    const uint64_t *pinned; /* the `parts` of a fused operation */
    /* The dimensions, from the least willingly split. Earlier splits leave those whole. */
    unsigned order[SPLIT_DIMENSIONS];
    void (*visit)(void *context, const struct core_split *split);
    void *context;
};

/* Visits the splits of `extents` over at most so many cores, or only the pinned one. */
void split_each(const struct split_search *search, const uint64_t extents[SPLIT_DIMENSIONS]);
