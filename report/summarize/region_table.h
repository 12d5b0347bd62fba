/* A table with a row for each region of some runs, and for each core if a profile is `per_core`.
 * After the name come the fields of `record` that belong to `views`. */
#pragma once

#include "report/summarize/region_row.h"

enum { USUAL_MOST_CORES = 16 };

struct region_table {
    struct region_row *record;
    unsigned views;
    bool (*is_shown)(const struct profile *, const struct row *); /* optional, for ranked regions */
    /* The most cores shown in a region. If it has more, only the busiest and the idlest are. */
    size_t most_cores;
    bool by_core_type; /* adds a row for each type of core, where several ran */
    bool folds;        /* see outline_folded(); the caller says that regions are left out */

    struct table table;
    unsigned level; /* how far the current region's name is indented */
    struct buffer label;
    size_t regions_left_out;
    bool cores_left_out, any_outlived, any_split, any_alike;
};

/* Prints the table with at most `most_regions` regions, the largest, and says what it left out. */
bool region_table_print(struct region_table *regions, struct page *page, const struct run *runs,
                        size_t count, size_t most_regions, struct error *error);
