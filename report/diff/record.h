/* The two kinds of row that a diff prints, and their tables of fields. */
#pragma once

#include "analyze/diff/diff.h"
#include "report/output/fields.h"

/* A row of the diff or, in the table of regions, a sum of rows. */
struct diff_record {
    const struct diff *diff;
    uint32_t index;                        /* of the row, or NO_INDEX for a sum */
    const char *label;                     /* for people */
    const char *kind, *path, *status_name; /* `kind` is "total" or "region" */
    double percent, speedup;
    struct row_pair pair; /* NULL rows if the table of regions shows only the own change */
    enum diff_status status;
    const char *paths[SIDES]; /* NULL in a run that lacks the region */
    struct own_change own;
    struct cause cause;
};

/* The record keeps its paths in `paths`. The cause of WHOLE_RUN is that of its whole change. */
struct diff_record diff_record_of(const struct diff *diff, uint32_t index,
                                  struct buffer paths[SIDES]);

/* Which columns the table of regions has. */
enum { VIEW_CYCLES = 1, VIEW_TIME = 2, VIEW_OWN_COST = 4, VIEW_OWN_CORE_CYCLES = 8 };

/* A record's fields. The second table is apart because JSON's "outside" has only those. */
extern const struct field DIFF_ROW_FIELDS[], DIFF_OWN_FIELDS[];

extern const char *const SIDE_KEYS[SIDES];

/* One figure, such as a stall's cycles, in both runs. */
struct figure {
    const char *kind, *name;
    struct value base, new, delta;
};
extern const struct field FIGURE_FIELDS[];

static inline struct figure figure_of_counts(const char *kind, const char *name, int64_t base,
                                             int64_t new) {
    return (struct figure){kind, name, COUNT_VALUE(base), COUNT_VALUE(new),
                           COUNT_VALUE(diff_counts(base, new))};
}

static inline struct figure figure_of_numbers(const char *kind, const char *name, double base,
                                              double new) {
    return (struct figure){kind, name, NUMBER_VALUE(base), NUMBER_VALUE(new),
                           NUMBER_VALUE(new - base)};
}
