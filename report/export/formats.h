/* The `open` of each struct export_format. */
#pragma once

#include "analyze/timeline/sink.h"
#include "report/output/stream.h"

struct timeline_sink *chrome_open(const struct timeline_header *header, struct stream *stream,
                                  struct error *error);
struct timeline_sink *perfetto_open(const struct timeline_header *header, struct stream *stream,
                                    struct error *error);
