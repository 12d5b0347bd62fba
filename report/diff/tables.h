/* A diff's tables. */
#pragma once

#include "analyze/diff/diff.h"
#include "report/output/page.h"

/* What changed: by bucket, category and region, then the totals, units and counters. */
void diff_print_tables(struct page *page, const struct diff *diff, size_t most);
