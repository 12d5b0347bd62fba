/* Reduces one block to what a timeline needs: its regions, and its sums by bin. */
#pragma once

#include "analyze/import/trace/unit_watch.h"
#include "analyze/scope/picker.h"
#include "analyze/timeline/grid.h"
#include "analyze/timeline/series.h"

/* One call of a region. */
struct span {
    uint64_t begin, end;
    /* The core's cycles in each bucket, inside the window, up to the begin and up to the end. A
     * difference between any two such marks is exact, so regions can be folded at any time. */
    uint64_t before[BUCKETS], after[BUCKETS];
    uint32_t name, core;
    uint16_t depth;
    bool picked, closed, outlived;
};

/* Regions fold from the highest rank down: the deepest first, and of those the shortest, by powers
 * of two. */
enum { RANKS_PER_DEPTH = 65, RANKS = RANKS_PER_DEPTH * LIMIT_NESTING };

/* A span outside the window ranks above all these: as RANKS if it is picked, or else one higher. So
 * these two limits keep such spans too. */
enum { KEEP_PICKED_SPANS = RANKS + 1, KEEP_ALL_SPANS };

static inline uint32_t span_rank(const struct span *span, const struct window *window) {
    uint64_t cycles = window_clip(window, span->end) - window_clip(window, span->begin);
    return span->depth * RANKS_PER_DEPTH + (cycles ? (uint32_t)__builtin_clzll(cycles) : 64);
}

static inline bool span_is_shown(const struct span *span, const struct window *window) {
    return span->picked && window_meets(window, span->begin, span->end);
}

/* The events in the window and in the regions picked. */
struct event_counts {
    uint64_t regions, slices, busy_slices, amounts;
    uint64_t instants; /* amounts that accrue over no time */
};

/* Sums for the bin that events are falling into, which become deposits when it changes. Before and
 * after the window are bins too. */
struct tray {
    uint64_t start, width;
    bool in_window;
    uint64_t sums[MOST_SERIES];
};

struct digest {
    /* In order of begin, those open before the block first. Their marks count from its start. */
    ARRAY(struct span) spans;
    ARRAY(struct deposit) deposits;
    struct event_counts counts; /* of regions, only those left out of `spans` */
    uint64_t totals[BUCKETS];
    uint64_t first_clock, clock; /* the core's, before and after the block */
    uint32_t inherited;          /* spans open before the block */
    size_t position;             /* of the block, in the catalog */
    struct unit_watch watch;

    uint32_t rank_limit; /* spans from this rank up may be left out; the caller's to lower */

    /* Working state. */
    const struct grid *grid;
    const struct series *series;
    const struct block *block;
    struct picker picker;
    struct tray slices, amounts;
    uint32_t step, amount; /* the next rows */
    uint32_t last_stray;   /* the row of the last slice that missed its tray */
    uint32_t depth;
    uint32_t open[LIMIT_NESTING]; /* in `spans` */
    bool picked, wrapped, out_of_memory, malformed;
};

/* `digest` is all zero. Only the grid's shape is read. Release it whatever the result. */
bool digest_init(struct digest *digest, const struct trace *trace, const struct globs *regions,
                 const struct series *series, const struct grid *grid, uint32_t rank_limit,
                 struct error *error);
void digest_release(struct digest *digest);

bool digest_block(struct digest *digest, const struct block *block, size_t position,
                  struct error *error);
