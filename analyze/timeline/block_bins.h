/* Reduces one block to what a timeline needs: its regions, and its sums by bin. */
#pragma once

#include "analyze/import/trace/overlap_check.h"
#include "analyze/scope/region_matcher.h"
#include "analyze/timeline/histogram.h"
#include "analyze/timeline/series.h"

/* One call of a region. */
struct region_call {
    uint64_t begin, end;
    /* The core's cycles in each bucket, inside the window, up to the begin and up to the end. A
     * difference between any two such marks is exact, so regions can be folded at any time. */
    uint64_t before[BUCKETS], after[BUCKETS];
    uint32_t name, core;
    uint16_t depth;
    bool picked, closed, outlived;
};

/* Regions fold from the highest score down: the deepest first, and of those the shortest, by powers
 * of two. */
enum { FOLD_SCORES_PER_DEPTH = 65, FOLD_SCORES = FOLD_SCORES_PER_DEPTH * LIMIT_NESTING };

/* A call outside the window ranks above all these: as FOLD_SCORES if it is picked, or else one
 * higher. So these two limits keep such calls too. */
enum { KEEP_PICKED_CALLS = FOLD_SCORES + 1, KEEP_ALL_CALLS };

static inline uint32_t call_fold_score(const struct region_call *call,
                                       const struct window *window) {
    uint64_t cycles = window_clip(window, call->end) - window_clip(window, call->begin);
    return call->depth * FOLD_SCORES_PER_DEPTH + (cycles ? (uint32_t)__builtin_clzll(cycles) : 64);
}

static inline bool call_is_shown(const struct region_call *call, const struct window *window) {
    return call->picked && window_meets(window, call->begin, call->end);
}

/* The events in the window and in the regions picked. */
struct event_counts {
    uint64_t regions, slices, busy_slices, amounts;
    uint64_t instants; /* amounts that accrue over no time */
};

/* Sums for the bin that events are falling into, which become contributions when it changes. Before
 * and after the window are bins too. */
struct open_bin {
    uint64_t start, width;
    bool in_window;
    uint64_t sums[MOST_SERIES];
};

struct block_bins {
    /* In order of begin, those open before the block first. Their marks count from its start. */
    ARRAY(struct region_call) calls;
    ARRAY(struct contribution) contributions;
    struct event_counts counts; /* of regions, only those left out of `calls` */
    uint64_t totals[BUCKETS];
    uint64_t first_clock, clock; /* the core's, before and after the block */
    uint32_t inherited;          /* calls open before the block */
    size_t position;             /* of the block, in the catalog */
    struct overlap_check check;

    uint32_t fold_limit; /* calls from this score up may be left out; the caller's to lower */

    /* Working state. */
    const struct histogram *histogram;
    const struct series *series;
    const struct block *block;
    struct region_matcher matcher;
    struct open_bin slices, amounts;
    uint32_t step, amount; /* the next rows */
    uint32_t last_sbin;    /* the row of the last slice that missed its bin */
    uint32_t depth;
    uint32_t open[LIMIT_NESTING]; /* in `calls` */
    bool picked, wrapped, out_of_memory, malformed;
};

/* `binned` is all zero. Only the histogram's shape is read. Release it whatever the result. */
bool block_bins_init(struct block_bins *binned, const struct trace *trace,
                     const struct globs *regions, const struct series *series,
                     const struct histogram *histogram, uint32_t fold_limit, struct error *error);
void block_bins_release(struct block_bins *binned);

bool block_bins_fill(struct block_bins *binned, const struct block *block, size_t position,
                     struct error *error);
