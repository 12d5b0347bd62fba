/* What `qtrace sweep` prints: a row for each design that the sweep shows. */
#pragma once

#include "analyze/sweep/sweep.h"
#include "report/output/page.h"

void sweep_print(struct page *page, const struct sweep *sweep);
void sweep_print_csv(struct stream *stream, const struct sweep *sweep);
void sweep_print_json(struct stream *stream, const struct sweep *sweep);

/* Appends what was swept, and how many designs ran, met the deadline and are Pareto. */
void sweep_describe(struct buffer *line, const struct sweep *sweep);
