/* The record and the fields of a summary's row. */
#pragma once

#include "report/summarize/region_row.h"

/* Groups of columns for people. A table shows those that its runs can fill. */
enum {
    VIEW_CYCLES = 1 << 0,
    VIEW_TIME = 1 << 1,
    VIEW_IMBALANCE = 1 << 2,
    VIEW_CALLS = 1 << 3,
    VIEW_BUSIEST = 1 << 4,
    VIEW_RATIOS = 1 << 5,
    VIEW_BOUND = 1 << 6,
    VIEW_SHORT_BOUND = 1 << 7, /* the same column under a shorter title */
    VIEW_COUNTERS = 1 << 8,
    VIEW_CALL_RANGE = 1 << 9,
    VIEW_BOTH_BOUNDS = 1 << 10,
};

/* Any further ratios are left to JSON and CSV. */
enum { MOST_RATIO_COLUMNS = 12 };

struct summary_row {
    struct region_row base;
    struct breakdown breakdown;
    struct memory_bound bound;
    struct call_times call;
    bool *any_only_memory; /* set when a table shows a bound as "(M)" */

    /* JSON gives what the row's own run has, and of its counters those that match this, or all. */
    const char *counter_glob;
    /* CSV and tables have columns for what any run has. */
    struct counter_union counters;
    struct names measure_columns; /* tagged by kind */
    uint32_t *measures;           /* for each of those, this run's measure or NO_INDEX */
    struct names level_columns;
    struct ratio_column {
        const char *title;
        const struct counter *counter; /* NULL for the use of the pipe called `title` */
    } ratios[MOST_RATIO_COLUMNS];
    size_t ratio_count;
};

/* Start from a copy of this. */
extern const struct summary_row SUMMARY_ROW;
