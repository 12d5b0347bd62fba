/* What a file holds, for `qprof check`. */
#pragma once

#include "analyze/import/load.h"
#include "format/trace/trace.h"

/* Each count is UNKNOWN_COUNT for a format that has no events. Each pass of a repeat counts. */
struct census {
    int64_t version, blocks, lost_blocks, sites, events;
    int64_t kinds[RECORDED_KINDS];
};

void census_init(struct census *census);

/* Decodes and checks every event, which is more than a profile needs. */
bool census_take(struct census *census, struct trace *trace, const struct load_options *options,
                 struct error *error);
