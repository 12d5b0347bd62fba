/* The figures of one row of an Ascend table, checked. */
#pragma once

#include "analyze/import/ascend/ascend_columns.h"
#include "analyze/model/profile.h"

/* Means are kept in millionths and times in nanoseconds. As msprof prints them they are then whole
 * numbers, whose sums are exact. */
#define ASCEND_RATIO_UNIT UNIT_BUSY_SCALE
#define ASCEND_TIME_UNIT 1e3

/* Which columns a file has, so that a row costs only those. */
struct ascend_header {
    enum ascend_table table;
    enum ascend_column duration;
    bool sums_calls;     /* a row is all the tasks of one type, as in op_statistic */
    bool by_cycles;      /* every type of core has a column of cycles */
    bool drops_cycles;   /* only some have, so those are not read */
    size_t header_cells; /* with the empty ones at the end */
    struct ascend_type_columns {
        size_t count; /* 0 if the file lacks this core type */
        enum ascend_figure figures[ASCEND_FIGURES];
    } types[ASCEND_CORE_TYPES];
};

/* NaN stands for N/A. */
struct ascend_row {
    double nanoseconds;
    int64_t calls;
    double weight; /* for means that belong to no type of core; 0 if the counters are broken */
    struct ascend_type_figures {
        /* What the ratios are weighted by: cycles; failing those, the duration; or 1. Unless it is
         * above 0 this type of core did not run, and `figures` is not set. */
        double weight;
        double figures[ASCEND_FIGURES]; /* only those in the header are set */
    } types[ASCEND_CORE_TYPES];
};

enum ascend_row_status {
    ASCEND_GOOD,
    ASCEND_BROKEN_COUNTER, /* only the duration is left */
    ASCEND_DAMAGED,        /* nothing is left */
    ASCEND_FATAL,          /* the rest of the file cannot be trusted either */
};

/* The reader is at the header. */
void ascend_header_init(struct ascend_header *header, const struct csv_reader *reader);

/* Fills `problem` unless the row is good. */
enum ascend_row_status ascend_row_read(struct ascend_row *row, const struct ascend_header *header,
                                       const struct csv_reader *reader, struct error *problem);

/* Whether a cell is empty or says N/A. */
bool ascend_is_absent(struct text cell);
