/* Decides over which cycles an amount is spread. */
#pragma once

#include "analyze/timeline/histogram.h"
#include "analyze/timeline/repeats/outline.h"
#include "format/trace/decoder.h"

/* An amount dated at the start or end of the slice before it is spread over that slice. Any other
 * is spread from its date up to the cycle at which it was recorded. */
static inline struct contribution spread_amount(const struct step_time *step, uint64_t cycle) {
    if (cycle == step->start || cycle == step->end)
        return (struct contribution){.start = step->start, .end = step->end};
    return (struct contribution){.start = cycle, .end = MAX(cycle, step->clock)};
}

struct spreader {
    struct outline *amounts; /* where they are added, with the cycles that they are spread over */
    struct step_time step;   /* the last slice, begin or end */
    uint64_t room;           /* how many more events may be read twice; see spread.c */
};

/* Spreads the part's amounts as if its repeats were expanded, and moves `step` past it. */
bool spread_outline(struct spreader *spreader, struct outline_part part, struct error *error);
