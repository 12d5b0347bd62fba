/* What `qprof export` writes. Both functions add to the profile's notes what a reader should know
 * of the timeline, and put those notes into the file. Failed writes show in stream_close. */
#pragma once

#include "analyze/timeline/layout.h"
#include "analyze/timeline/plan.h"
#include "report/output/stream.h"

/* With `as_cycles`, or with no clock, a cycle is shown as a nanosecond. */
bool export_trace(struct stream *stream, const struct timeline_plan *plan, struct profile *profile,
                  bool as_cycles, struct error *error);

bool export_layout(struct stream *stream, struct layout *layout, struct profile *profile,
                   bool as_cycles, struct error *error);
