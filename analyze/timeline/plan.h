/* Fits a trace's timeline into a number of events. If they are too few for every slice, it gives up
 * detail in this order: slices merge into bins, the bins widen, the deepest regions fold, and
 * cores share a lane. No step changes a bucket's total. */
#pragma once

#include "analyze/timeline/merge.h"

/* Room for one lane of one bin, whatever the trace. */
enum { LEAST_EVENTS = 50 };

struct timeline_plan {
    struct timeline timeline;
    bool detailed;          /* every slice fits; of `merging` only the counter stride counts */
    struct merging merging; /* otherwise */
    uint64_t spare_events;  /* left over in full detail */
};

/* Reads the blocks that the scope needs. Close `plan->timeline` whatever the result. */
bool plan_make(struct timeline_plan *plan, struct trace *trace, const struct profile *profile,
               const struct scope *scope, uint64_t most_events, const struct load_options *options,
               struct error *error);

uint64_t plan_bin_cycles(const struct timeline_plan *plan);

/* Says what was given up, and how to get it back. */
bool plan_explain(const struct timeline_plan *plan, struct notes *notes, struct error *error);
