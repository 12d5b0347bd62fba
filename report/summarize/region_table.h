/* A table with a row for each region of some runs, and for each core if a profile is `per_core`.
 * The caller chooses the columns that follow the name. */
#pragma once

#include "report/output/table.h"
#include "report/summarize/summary.h"

enum { USUAL_MOST_CORES = 16 };

struct region_table {
    struct table table;
    void (*put_figures)(struct region_table *, const struct profile *, const struct row *);
    bool (*is_shown)(const struct profile *, const struct row *); /* optional, for tasks */
    /* In a region, or 0 for none. Past it, only those that work most and least are shown. */
    size_t most_cores;

    const struct region *region; /* whose figures are being put */
    unsigned level;              /* and how far its name is indented */
    struct buffer label;
    size_t regions_left_out;
    bool cores_left_out, any_outlived;
};

/* Adds the column of names. */
void region_table_start(struct region_table *regions, size_t run_count);

/* Prints the table with at most `most_regions` regions, the largest, and says what it left out. */
bool region_table_print(struct region_table *regions, struct page *page, const struct run *runs,
                        size_t count, size_t most_regions, struct error *error);

/* A memory-bound ratio. Returns whether it needs MEMORY_ONLY_CAPTION. */
bool region_table_put_bound(struct region_table *regions, double ratio);
#define MEMORY_ONLY_CAPTION "(M) is memory bound with no compute to compare with."
