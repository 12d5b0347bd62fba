/* A trace's events as CSV, core after core: what `qtrace pack` reads back. */
#pragma once

#include <stdatomic.h>

#include "base/progress.h"
#include "format/trace/trace.h"
#include "report/output/stream.h"

struct events_csv_size {
    double events; /* with repeats expanded */
    double bytes;  /* a rough estimate, from the index and the names' mean length */
};
struct events_csv_size events_csv_estimate(const struct trace *trace);

/* Stops early once `stop` is set; that is not an error. */
bool events_csv_write(struct stream *stream, struct trace *trace, unsigned threads,
                      const atomic_bool *stop, struct progress *progress, struct error *error);
