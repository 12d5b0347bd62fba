/* What `qprof diff` prints. Failures show in stream_close. */
#pragma once

#include "analyze/diff/gate.h"
#include "report/output/page.h"

/* The change in one line, then its main cause, the runs, the settings that differ and any notes. */
void diff_print_headline(struct page *page, const struct diff *diff);

/* The headline, the gate and the tables. Here and below, `gate` may be NULL. */
void diff_print(struct page *page, const struct diff *diff, const struct gate *gate, size_t most);

void diff_json(struct stream *stream, const struct diff *diff, const struct gate *gate);

/* One row for each region and figure. */
void diff_csv(struct stream *stream, const struct diff *diff);

/* The `most` regions that changed most, each with its main cause. */
void diff_print_regions(struct page *page, const struct diff *diff, size_t most);

/* What changed: by region, bucket and category, then the totals, units and counters. */
void diff_print_tables(struct page *page, const struct diff *diff, size_t most);
