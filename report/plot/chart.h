/* The charts. A new one is a file in this folder and a row in CHARTS. */
#pragma once

#include "analyze/metrics/parts.h"
#include "analyze/sweep/sweep.h"
#include "analyze/timeline/timeline.h"
#include "report/plot/canvas.h"
#include "report/summarize/summary.h"

/* What a chart may be drawn from. */
struct chart_input {
    const struct run *runs;
    size_t count;                    /* 1 or 2 */
    const struct diff *diff;         /* of two runs; or NULL */
    const struct timeline *timeline; /* of the last run, from chart_scan; NULL if it has none */
    const struct sweep *sweep;       /* for SWEEP_CHART, which needs none of the above */
    size_t most_rows;
    bool narrow; /* lay it out for a phone's screen */
};

struct chart {
    /* Fails, saying what is missing, if the input cannot give this chart. */
    bool (*check)(const struct chart_input *input, struct error *error);
    bool (*draw)(struct canvas *canvas, const struct chart_input *input, struct error *error);
};

enum chart_kind { CHART_BREAKDOWN, CHART_STALLS, CHART_ROOFLINE, CHART_TIMELINE, CHART_DIFF };
enum { CHART_KINDS = CHART_DIFF + 1, CHART_DEFAULT_ROWS = 30 };
#define CHART_NAMES "breakdown|stalls|roofline|timeline|diff"

extern const struct chart BREAKDOWN_CHART, STALLS_CHART, ROOFLINE_CHART, TIMELINE_CHART, DIFF_CHART;
extern const struct chart *const CHARTS[CHART_KINDS];
extern const struct chart SWEEP_CHART; /* of qtrace sweep, so not among those */

/* Sums an open timeline as finely as its chart needs. */
bool chart_scan(struct timeline *timeline, struct error *error);

/* Bars of unit use beside each region's time. False, with nothing drawn, if there are no pipes. */
bool chart_pipes(struct canvas *canvas, const struct chart_input *input, const struct parts *parts);

/* The same for each core, of runs that have only cores and pipes. */
void chart_core_pipes(struct canvas *canvas, const struct chart_input *input);

/* What a stall waits on, in words. */
const char *chart_stall_meaning(const struct measure *stall);

/* The title, and a caption for each run that says what it is. */
void chart_heading(struct canvas *canvas, const struct chart_input *input, const char *title);
void chart_caption_run(struct canvas *canvas, const char *role, const struct profile *profile);

/* In these three, the bucket number BUCKETS means the unattributed cycles. `used` has a bit for
 * each bucket to name. */
const char *chart_bucket_name(size_t bucket);
const char *chart_bucket_colour(size_t bucket);
void chart_legend(struct canvas *canvas, unsigned used);
