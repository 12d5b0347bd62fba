/* Makes each row's busy cycles the union of the slices recorded in it, core by core. */
#pragma once

#include "analyze/import/trace/overlaps.h"

/* The profile holds the sums of the slices' lengths, rolled up but not yet arranged. A unit whose
 * slices do overlap gains a counter of the mean number in flight. */
bool region_overlaps_remove(struct profile *profile, struct overlaps *overlaps, struct trace *trace,
                            const struct load_options *options, struct error *error);
