/* Tells from the index alone which blocks --region needs. */
#pragma once

#include "analyze/metrics/selection.h"
#include "format/trace/trace.h"

/* For each block, whether a matching region may be open in it. There can be false positives. With
 * no globs, every block is needed. NULL if memory runs out; the caller frees the result. */
bool *filter_blocks(const struct trace *trace, const struct globs *globs, struct error *error);
