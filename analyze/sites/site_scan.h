/* The pass over a trace's blocks that gives a site profile its costs and its totals. */
#pragma once

#include "analyze/sites/site_profile.h"

/* Fills all but the rows and the total's tallies. `instructions` is the trace's own count, or 0. */
bool site_scan(struct site_profile *sites, struct trace *trace, const struct load_options *options,
               struct error *error);
