/* What goes above every chart: its title, captions and legend. */
#pragma once

#include "report/plot/chart.h"

/* The title, and a caption for each run that says what it is. */
void chart_heading(struct canvas *canvas, const struct chart_input *input, const char *title);
void chart_caption_run(struct canvas *canvas, const char *role, const struct profile *profile);

/* In these three, the bucket number BUCKETS means the unattributed cycles. `used` has a bit for
 * each bucket to name. */
const char *chart_bucket_name(size_t bucket);
const char *chart_bucket_colour(size_t bucket);
void chart_legend(struct canvas *canvas, unsigned used);
