/* What `qprof summarize` prints, for one run or several. */
#pragma once

#include "analyze/metrics/selection.h"
#include "base/text/number.h"
#include "report/output/page.h"

/* A profile, and the regions asked for. */
struct run {
    struct profile profile;
    struct selection selection;
    const char *counters; /* the glob of the counters asked for, or NULL */
};

/* How much a summary shows. */
struct summary_layout {
    bool all;       /* every table and column, and not just the main ones */
    bool folds;     /* the regions are folded into `most_regions` lines */
    bool fits;      /* fewer are, if the summary would pass SUMMARY_MOST_LINES */
    bool few_cores; /* only the cores that work most and least have rows */
    size_t most_regions;
};

enum { SUMMARY_MOST_LINES = 60 };

/* Both say what ran and on which machine: the first as plain text, the second as a heading. */
void summary_identify(struct buffer *line, const struct profile *profile);
void summary_title(struct page *page, const struct profile *profile);

/* The run in two lines: what it is, and its totals. */
void summary_header(struct page *page, const struct profile *profile);

/* How the devices spent their time, in those of the runs that have start times. */
void summary_activity(struct page *page, const struct run *runs, size_t count);
void summary_first_devices(struct page *page, const struct run *runs, size_t count, size_t most);

/* The largest `most_regions` regions of the runs. The columns follow from what the runs count. */
bool summary_regions(struct page *page, const struct run *runs, size_t count, size_t most_regions,
                     struct error *error);

bool summary_regions_as(struct page *page, const struct run *runs, size_t count,
                        const struct summary_layout *layout, struct error *error);

/* The table of the counters that --counters asks for. */
bool summary_counters(struct page *page, const struct run *runs, size_t count, size_t most_regions,
                      struct error *error);

/* The exec, stall and unit tables and the rates of the whole run, or of the regions asked for. */
bool summary_categories(struct page *page, const struct run *run, struct error *error);

/* Of those, only the largest stalls. */
bool summary_top_stalls(struct page *page, const struct run *run, struct error *error);

/* The levels, and by region the amounts that no other table shows. Nothing if there are none. */
bool summary_levels_and_amounts(struct page *page, const struct run *run,
                                const struct summary_layout *layout, struct error *error);

/* For one run, its header and findings and then the tables; for several, a straggler, and the
 * devices, regions and counters. */
bool summary_print(struct page *page, const struct run *runs, size_t count,
                   struct summary_layout layout, struct error *error);

/* A row's value of a highlighted counter, for people. */
struct number_text summary_highlight(const struct profile *profile, const struct row *row,
                                     const struct highlight *highlight);

/* One object, or for several runs a list of them. */
void summary_json(struct stream *stream, const struct run *runs, size_t count);

/* One row for each run, region and core, with the machine's settings as columns. */
bool summary_csv(struct stream *stream, const struct run *runs, size_t count, struct error *error);

/* Whether a run's summary is about where its cycles went, and not just how long its regions took.
 */
static inline bool summary_has_cycles(const struct profile *profile) {
    return profile->counts[EVENT_STALL] || !profile->measures_time;
}
