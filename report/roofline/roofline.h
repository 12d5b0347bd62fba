/* What `qprof roofline` prints, for a profile that has passed roofline_check. */
#pragma once

#include "analyze/metrics/roofline.h"
#include "report/summarize/region_row.h"
#include "report/summarize/summary.h"

/* The machine's peaks, and a table of at most `most_regions` regions: the largest. */
bool roofline_print(struct page *page, const struct run *run, size_t most_regions,
                    struct error *error);

bool roofline_json(struct stream *stream, const struct run *run, struct error *error);
void roofline_csv(struct stream *stream, const struct run *run);

/* Which columns the table has. A profile without cycles is rated per second. */
enum { ROOFLINE_PER_CYCLE = 1, ROOFLINE_PER_SECOND = 2, ROOFLINE_RATES = 4 };

struct roofline_row {
    struct region_row base;
    struct roofline_point point;
    const char *operations, *bound, *largest_bucket;
    /* What any row so far has shown, and a caption must explain. */
    bool any_vector, any_unbound, any_mixed, any_beyond, any_on_fewer_cores;
};

/* Start from a copy of this. */
extern const struct roofline_row ROOFLINE_ROW;
