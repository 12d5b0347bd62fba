/* Gives each row the mean and the maximum of a trace's levels. */
#pragma once

#include "analyze/import/trace/point_scan.h"

/* The regions are not yet arranged. A trace without levels is not read. */
bool level_sums_add(struct profile *profile, struct trace *trace,
                    const struct load_options *options, struct error *error);
