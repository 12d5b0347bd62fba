/* Fits a trace's timeline into a number of events. If they are too few for every slice, it gives up
 * detail in this order: slices merge into bins, the bins widen, the deepest regions fold, and
 * cores share a lane. No step changes a bucket's total. */
#pragma once

#include "analyze/timeline/merge.h"

/* Enough for one lane of one bin, whatever the trace. */
enum { LEAST_EVENTS = 50 };

struct timeline_budget {
    struct timeline timeline;
    struct overlay overlay;
    bool detailed; /* every slice fits, and only the counter stride of `resolution` is used */
    struct resolution resolution;
    uint64_t events;       /* that will be written, but for the names of further tracks */
    uint64_t spare_events; /* left over in full detail */
};

/* As timeline_open. Close the budget whatever the result. */
bool budget_open(struct timeline_budget *budget, struct trace *trace, const struct profile *profile,
                 const struct scope *scope, uint64_t most_events,
                 const struct load_options *options, struct error *error);

void budget_close(struct timeline_budget *budget);

/* Reads the blocks that the scope needs. */
bool budget_fit(struct timeline_budget *budget, uint64_t most_events, struct error *error);

uint64_t budget_bin_cycles(const struct timeline_budget *budget);

/* Adds notes on what detail was given up, and how to get it back. */
bool budget_explain(const struct timeline_budget *budget, struct notes *notes, struct error *error);

/* Writes every region and slice of a timeline's window, from a second reading of its blocks. */
bool detail_write(const struct timeline_budget *budget, struct timeline_sink *sink,
                  struct error *error);
