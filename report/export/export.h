/* What `qprof export` writes. The first two functions add to the profile's notes what a reader
 * should know of the timeline, and put those notes into the file. Failed writes show in
 * stream_close. */
#pragma once

#include "analyze/timeline/budget.h"
#include "analyze/timeline/synthetic.h"
#include "report/output/stream.h"

/* With `as_cycles`, or with no clock, a cycle is shown as a nanosecond. */
bool export_trace(struct stream *stream, const struct timeline_budget *budget,
                  struct profile *profile, bool as_cycles, struct error *error);

bool export_synthetic(struct stream *stream, struct synthetic_timeline *synthetic,
                      struct profile *profile, bool as_cycles, struct error *error);

/* Starts a Chrome trace, with the profile's notes. The header must outlive the sink. NULL on
 * failure. */
struct timeline_sink *chrome_open(const struct timeline_header *header, struct stream *stream,
                                  struct error *error);
