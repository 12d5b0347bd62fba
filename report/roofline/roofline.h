/* What `qprof roofline` prints, for a profile that has passed roofline_check. */
#pragma once

#include "analyze/metrics/roofline.h"
#include "report/summarize/summary.h"

/* The machine's peaks, and a table of at most `most_regions` regions: the largest. */
bool roofline_print(struct page *page, const struct run *run, size_t most_regions,
                    struct error *error);

bool roofline_json(struct stream *stream, const struct run *run, struct error *error);
void roofline_csv(struct stream *stream, const struct run *run);
