/* A trace's events as CSV, core after core: what `qtrace pack` reads back. */
#pragma once

#include "format/progress.h"
#include "format/trace/trace.h"
#include "report/output/stream.h"

bool events_csv_write(struct stream *stream, struct trace *trace, unsigned threads,
                      struct progress *progress, struct error *error);
