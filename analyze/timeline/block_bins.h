/* Reduces one block to what a timeline needs: its calls of regions, and its sums by bin of time. */
#pragma once

#include "analyze/import/trace/overlap_check.h"
#include "analyze/timeline/repeats/repeat_list.h"

/* One call of a region. */
struct region_call {
    uint64_t begin, end;
    /* Running totals of the core's cycles in each bucket, inside the window, at the begin and at
     * the end. The difference between any two is exact, so calls can be folded at any time. */
    uint64_t before[BUCKETS], after[BUCKETS];
    uint32_t name, core;
    uint16_t depth;
    bool picked, closed, outlived;
};

/* A call inside a repeat, without its totals. */
static inline struct region_call call_of_copy(const struct outline_event *begin, uint32_t core) {
    return (struct region_call){begin->start,          begin->end,
                                .name = begin->name,   .core = core,
                                .depth = begin->depth, .picked = begin->picked,
                                .closed = true,        .outlived = begin->outlived};
}

/* To fold a call is to leave it out of the timeline; its cycles still count in the call around it.
 * Calls with the highest score fold first: the deepest, and of those the shortest, by powers of
 * two. */
enum { FOLD_SCORES_PER_DEPTH = 65, FOLD_SCORES = FOLD_SCORES_PER_DEPTH * LIMIT_NESTING };

/* A call outside the window scores FOLD_SCORES if it is picked, and one more if not. These two fold
 * limits therefore keep such calls too. */
enum { KEEP_PICKED_CALLS = FOLD_SCORES + 1, KEEP_ALL_CALLS };

static inline uint32_t fold_score(uint32_t depth, uint64_t cycles) {
    return depth * FOLD_SCORES_PER_DEPTH + (cycles ? (uint32_t)__builtin_clzll(cycles) : 64);
}

static inline uint32_t call_fold_score(const struct region_call *call,
                                       const struct window *window) {
    return fold_score(call->depth,
                      window_clip(window, call->end) - window_clip(window, call->begin));
}

static inline bool call_is_shown(const struct region_call *call, const struct window *window) {
    return call->picked && window_meets(window, call->begin, call->end);
}

/* Sums for the current bin. They are added to `contributions` when events move to another. The
 * times before and after the window count as one bin each. */
struct open_bin {
    uint64_t start, width;
    bool in_window;
    uint64_t sums[MOST_SERIES];
};

struct block_bins {
    /* In order of begin, with those open before the block first. Totals count from its start. */
    ARRAY(struct region_call) calls;
    ARRAY(struct contribution) contributions;
    /* What lies in repeats is not in those two, but it is in the counts of slices and amounts, and
     * in the totals. */
    struct repeat_list repeats;
    struct event_counts counts; /* of regions, only those left out of `calls` */
    uint64_t totals[BUCKETS];
    const struct block *block;
    struct decoder decoder; /* has the clock after the block */
    struct overlap_check check;

    uint32_t fold_limit; /* calls with this score or more may be dropped; the caller may lower it */

    /* Working state. */
    const struct histogram *histogram;
    const struct series *series;
    struct decoder_memory memory;
    struct region_matcher matcher;
    struct open_bin slices, amounts;
    size_t last_outlier; /* the step of the last slice that missed the open bin */
    size_t
        fixed_calls; /* those from before the block or its last repeat, which keep their places */
    uint32_t depth;
    uint32_t open[LIMIT_NESTING]; /* in `calls` */
    bool picked, overflowed, out_of_memory, malformed;
};

/* `binned` has `fold_limit`, `histogram`, `series` and `matcher` set, and `check` initialised. Only
 * the histogram's shape is read. */
bool block_bins_fill(struct block_bins *binned, const struct block *block, struct error *error);
void block_bins_release(struct block_bins *binned);
