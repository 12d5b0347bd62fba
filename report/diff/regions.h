/* A diff's table of regions. */
#pragma once

#include "analyze/diff/diff.h"
#include "report/output/page.h"

/* The `most` regions that changed most, each with its main cause. */
void diff_print_regions(struct page *page, const struct diff *diff, size_t most);
