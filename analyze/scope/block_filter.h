/* Tells from the index alone which blocks --region needs. */
#pragma once

#include "analyze/metrics/selection.h"
#include "format/trace/trace.h"

/* For each block, whether a region that matches may be open in it. It errs only towards yes, and
 * with no globs all are. NULL for want of memory; give it back with free(). */
bool *filter_blocks(const struct trace *trace, const struct globs *globs, struct error *error);
