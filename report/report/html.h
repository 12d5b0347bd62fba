/* What `qprof report` writes: one page that needs no other file and no network. */
#pragma once

#include "report/plot/chart.h"

/* A section that the input cannot give is left out, and the page says why. If gnuplot is missing,
 * so are all the charts, and `notes` says that too. `types` is the last run grouped by operator
 * type, or NULL. Failed writes show in stream_close. */
bool html_write(struct stream *stream, const struct chart_input *input, const struct run *types,
                size_t most_table_rows, struct notes *notes, struct error *error);
