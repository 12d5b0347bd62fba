/* The profile of a .qtr trace. */
#pragma once

#include "analyze/import/load.h"
#include "format/trace/trace.h"

/* Gives an initialised profile only what the catalog holds: the machine, the workload and the
 * measures. For a command that reads the events itself. A slice's measure is its number in
 * SPACE_SLICE; amounts follow the slices. */
bool trace_profile_describe(struct profile *profile, const struct trace *trace,
                            const struct load_options *options, struct error *error);
