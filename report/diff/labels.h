/* The short texts that a diff's tables, headline and charts share. */
#pragma once

#include "analyze/diff/diff.h"
#include "base/text/number.h"

/* A row's cost in the diff's basis: 1,234 or 1.53 ms. */
struct number_text diff_cost_text(const struct diff *diff, const struct row *row);

/* Appends the settings that differ, if any do. */
void diff_name_settings(struct buffer *line, const struct diff *diff);

/* Appends a cause's name: "EXT_LOAD stall", "MAC exec", "DMA_IN busy" or "unattributed". */
void diff_name_cause(struct buffer *out, struct cause cause);

/* Appends a row's path, followed by its name in the new run if that differs. */
void diff_name_row(struct buffer *out, const struct diff *diff, uint32_t row);

/* Appends why a row's own figures changed: its calls, its main cause or its balance. */
void diff_explain_row(struct buffer *text, const struct diff *diff, uint32_t index);
