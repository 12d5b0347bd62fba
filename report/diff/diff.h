/* What `qprof diff` prints. Failures show in stream_close. */
#pragma once

#include "analyze/diff/gate.h"
#include "base/text/number.h"
#include "report/output/page.h"

/* The change in one line, then the settings that differ, the main cause and any notes. */
void diff_print_headline(struct page *page, const struct diff *diff);

/* The `most` regions that changed most, each with its main cause. */
void diff_print_regions(struct page *page, const struct diff *diff, size_t most);

/* What changed: by bucket, category and region, then the totals, units and counters. */
void diff_print_tables(struct page *page, const struct diff *diff, size_t most);

/* The headline, the gate and the tables. Here and below, `gate` may be NULL. */
void diff_print(struct page *page, const struct diff *diff, const struct gate *gate, size_t most);

void diff_json(struct stream *stream, const struct diff *diff, const struct gate *gate);

/* One row for each region and figure. */
void diff_csv(struct stream *stream, const struct diff *diff);

/* A row's cost in the diff's basis: 1,234 or 1.53 ms. */
struct number_text diff_cost_text(const struct diff *diff, const struct row *row);

/* Appends the settings that differ, if any do. */
void diff_name_settings(struct buffer *line, const struct diff *diff);

/* Appends a cause's name: "EXT_LOAD stall", "MAC exec", "DMA_IN busy" or "unattributed". */
void diff_name_cause(struct buffer *out, struct cause cause);

/* Appends a row's path, followed by its name in the new run if that differs. */
void diff_name_row(struct buffer *out, const struct diff *diff, uint32_t row);
