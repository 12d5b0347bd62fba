/* A trace over time: its sums by bin and its calls of regions, from one pass over the blocks that
 * analyze/scope/ picks. The files of this folder, in the order that data passes through them:
 *
 *     series       what is summed: buckets, gauges and units
 *     block_bins   reduces one block, on any thread, to calls and to sums by bin
 *     repeats/     does so for its repeats, without expanding them
 *     histogram    adds up the blocks' sums
 *     call_list    joins the blocks' calls
 *     overlay/     reads levels and flows, and draws them
 *     budget       chooses how coarsely to draw, to fit a number of events
 *     detail       writes every slice,
 *     merge        or slices merged into bins,
 *     synthetic    or a made-up order for a profile that has no times,
 *     sink         to an output format, in nanoseconds */
#pragma once

#include "analyze/import/load.h"
#include "analyze/timeline/call_list.h"

struct core_extent {
    uint64_t first, last;
    uint32_t core;
};

/* How finely to sum. */
struct timeline_shape {
    size_t cores_per_lane, most_bins, most_calls;
};

struct timeline {
    struct trace *trace;
    const struct profile *profile; /* has the names and the machine, but no sums */
    const struct load_options *options;
    struct scope scope;
    struct window window;
    bool *wanted;                    /* by block: whether it is read */
    ARRAY(struct core_extent) cores; /* those with a block that is wanted */
    uint64_t events;                 /* in the window; estimated from the index */
    bool has_amounts;                /* a wanted block has some */
    double density;                  /* the part of the cores' time that the regions picked take */
    struct series series;

    /* From timeline_scan. */
    size_t cores_per_lane;
    struct histogram histogram;
    struct call_list call_list;
    struct event_counts counts;
};

/* The first and last cycle of any core; both 0 in an empty trace. */
struct core_extent timeline_extent(const struct trace *trace);

/* Finds the window, and the blocks that it needs. It reads blocks only if the scope names regions.
 * It is an error if the scope picks nothing. Close the timeline whatever the result. */
bool timeline_open(struct timeline *timeline, struct trace *trace, const struct profile *profile,
                   const struct scope *scope, size_t most_units, const struct load_options *options,
                   struct error *error);
void timeline_close(struct timeline *timeline);

/* Fills the histogram, the call list and the counts, in place of any earlier ones. */
bool timeline_scan(struct timeline *timeline, struct timeline_shape shape, struct error *error);

/* A core's index in `cores`, or NO_INDEX. */
uint32_t timeline_find_core(const struct timeline *timeline, uint32_t core);

/* How many threads are worth using on the trace's blocks. */
unsigned timeline_threads(const struct timeline *timeline);

/* A bucket's share of the cycles of a bin, in a timeline that has all its cores in one lane. */
double timeline_share(const struct timeline *timeline, size_t bucket, size_t bin);

/* A pass over the blocks wanted. `visit` is optional, and runs on any thread; `commit` runs in the
 * blocks' order. */
struct timeline_pass {
    void *context;
    uint32_t fold_limit; /* as for block_bins_init */
    bool (*visit)(void *context, unsigned worker, struct block_bins *binned, struct error *error);
    bool (*commit)(void *context, unsigned worker, struct block_bins *binned, struct error *error);
};
bool timeline_read(const struct timeline *timeline, const struct timeline_pass *pass,
                   struct error *error);
