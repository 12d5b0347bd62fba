/* The regions of a report, as the data from which page_tree.js makes its tree. */
#pragma once

#include "analyze/diff/diff.h"
#include "report/summarize/summary.h"

/* A browser would take too long over more. The tree keeps the largest, and says so. */
enum { TREE_MOST_REGIONS = 50000 };

/* With a diff, `run` is its new run. Failed writes show in stream_close. */
bool tree_write(struct stream *stream, const struct run *run, const struct diff *diff,
                struct error *error);
