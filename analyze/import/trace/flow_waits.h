/* Finds how long cores wait for what other cores hand them.
 *
 * A consumer waits from when it last worked, or last took a flow, until the flow comes in. The wait
 * is for the producer if that had not yet sent the flow when the wait began. */
#pragma once

#include "analyze/import/trace/point_scan.h"

/* Fills `profile->flow_waits`. The regions are not yet arranged. A trace without flows is not read.
 */
bool flow_waits_find(struct profile *profile, struct trace *trace,
                     const struct load_options *options, struct error *error);
