/* Chrome trace JSON, as Perfetto reads it. A lane is a process, a track is a thread, and every
 * slice is a complete ("X") event. */
#pragma once

#include "analyze/timeline/sink.h"
#include "report/output/stream.h"

/* Starts the file, with the profile's notes. The header must outlive the sink. NULL on failure. */
struct timeline_sink *chrome_open(const struct timeline_header *header, struct stream *stream,
                                  struct error *error);
