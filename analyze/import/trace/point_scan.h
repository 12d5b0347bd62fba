/* A further pass over a trace, which gives each core's regions and its levels or flows in order of
 * time, wherever they were recorded. */
#pragma once

#include "analyze/import/load.h"
#include "analyze/import/trace/point_sweep.h"
#include "format/trace/trace.h"

struct point_pass {
    struct point_reader reader;
    enum name_space space; /* SPACE_LEVEL; or SPACE_FLOW, which brings POINT_WORK too */
    /* Called after each core's points. Its span ends at the cycle `last`. */
    bool (*end_core)(void *context, uint32_t core, uint64_t last, struct error *error);
};

/* The profile has all the trace's regions, and they are not yet arranged. */
bool point_scan(const struct profile *profile, struct trace *trace, const struct point_pass *pass,
                const struct load_options *options, struct error *error);
