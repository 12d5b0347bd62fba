/* Sums the events of one core's blocks by region and measure: the hot loop of every profile. */
#pragma once

#include "analyze/import/trace/overlap_check.h"

/* When a region first began. Ties go by `place`: the block's position, then the event's in it. */
struct appearance {
    uint64_t cycle, place;
};

/* A region's own figures, without those of the regions inside it. Node 0 is outside any region. */
struct sum_node {
    struct appearance appearance;
    uint64_t cycles;
    int64_t calls;
    uint32_t parent, name;
    uint32_t region; /* free for the caller */
    bool outlived;
};

struct block_sums {
    ARRAY(struct sum_node) nodes; /* a parent comes before its children */
    uint32_t measures;            /* slices, then amounts */
    uint32_t core;
    struct overlap_check check; /* of the block */

    const struct trace *trace;
    ARRAY(uint64_t) values; /* `measures` for each node */
    struct map children;    /* from parent and name to node */
    uint64_t *advances;     /* by slice: all ones if it moves the clock, and 0 for a unit */
    /* How far the block is read. */
    const struct block *block;
    uint64_t clock, place;
    uint32_t step, amount, depth, node;
    struct open_region open[LIMIT_NESTING];
};

/* `sums` is all zero. Release it whatever the result. */
bool block_sums_init(struct block_sums *sums, const struct trace *trace, struct error *error);
void block_sums_release(struct block_sums *sums);

void block_sums_start(struct block_sums *sums, const struct block *block, size_t position);

/* Reads on to the end of the block, or until more than `most_values` are held. */
bool block_sums_add(struct block_sums *sums, size_t most_values, struct error *error);

static inline bool block_sums_done(const struct block_sums *sums) {
    return !sums->block;
}

/* Forgets the nodes, but not how far the block is read. */
void block_sums_clear(struct block_sums *sums);

static inline uint64_t *block_sums_of(const struct block_sums *sums, uint32_t node) {
    return sums->values.items + (size_t)node * sums->measures;
}
