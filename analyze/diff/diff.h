/* The differences between two runs of any formats, and queries on them. compare.h builds a diff.
 * Every change is new minus base. docs/reference/diff.md says how regions are paired. */
#pragma once

#include "analyze/metrics/metrics.h"
#include "analyze/metrics/selection.h"

enum side { SIDE_BASE, SIDE_NEW };
enum { SIDES = SIDE_NEW + 1 };

/* The first two are the choices of --match. MATCH_CONTENT replaces MATCH_NAME if regions are named
 * only by their position and their count has changed. */
enum diff_match { MATCH_NAME, MATCH_ORDER, MATCH_CONTENT };

/* The figure that the headline and the gate compare. It is called a row's cost. */
enum diff_basis { BASIS_CYCLES, BASIS_SECONDS, BASIS_NONE };

enum diff_status { DIFF_MATCHED, DIFF_ADDED, DIFF_REMOVED };
enum { DIFF_STATUSES = DIFF_REMOVED + 1 };
extern const char *const DIFF_STATUS_NAMES[DIFF_STATUSES];

/* Why two regions whose names differ are taken for one kernel. */
enum diff_pairing { PAIRED_AS_ASKED, PAIRED_BY_BARE_NAME, PAIRED_BY_OPERATOR, PAIRED_BY_POSITION };

/* One region's rows in both runs. A run that lacks the region has a row of zeros. */
struct row_pair {
    const struct row *rows[SIDES];
};

/* One measure in both runs. */
struct change {
    const struct measure *measure;
    int64_t values[SIDES];
    int64_t delta; /* UNKNOWN_COUNT, as is one of the values, if a run does not count it */
};

/* The measure that changed most in the same direction as its row. `delta` is 0 if none did. */
struct cause {
    const struct measure *measure; /* NULL for unattributed cycles */
    int64_t delta;
};

/* A region paired across both runs. Its "own" changes exclude the rows inside it, so over all rows
 * they add up to the change of the whole run. */
struct diff_row {
    uint32_t regions[SIDES]; /* NO_INDEX in a run that lacks it */
    uint32_t parent;         /* a row, which comes earlier */
    bool picked, has_children;
    uint8_t pairing;         /* an enum diff_pairing */
    int64_t own_core_cycles; /* or UNKNOWN_COUNT */
    double own_cost;         /* or NaN */
    struct cause cause;      /* of the own change */
};

struct setting_change {
    const char *key;
    const char *values[SIDES]; /* NULL where a run lacks it */
};

/* The keys whose values differ between two machines, or two workloads' options. */
struct setting_changes {
    struct setting_change *items;
    size_t count, capacity;
    json_t *flat[SIDES]; /* owns the keys and values */
};

struct diff {
    const struct profile *profiles[SIDES];
    enum diff_match match;
    enum diff_basis basis;
    bool filtered; /* by globs */
    /* Whether rows are ranked by core cycles, not cost. True if clocks and core counts are equal.
     */
    bool by_core_cycles;

    /* First WHOLE_RUN, then the base's regions in their order, then the added regions. */
    ARRAY(struct diff_row) rows;
    ARRAY(uint32_t) ranked; /* picked rows that changed, the largest own change first */

    size_t renamed; /* rows that are not PAIRED_AS_ASKED */

    /* What each run's figures are divided by. Both are 1 unless the runs' steps differ in number.
     */
    int64_t steps[SIDES];
    ARRAY(struct row) step_rows[SIDES]; /* by region, so divided; otherwise empty */
    /* Each run's, undivided. Per step, it has the idle time between steps as often as the steps. */
    struct activity activities[SIDES];

    struct row scope[SIDES];      /* for diff_scope */
    ARRAY(struct change) changes; /* every measure of the scope, the largest change first */
    struct setting_changes settings, options;
    const char *counter_glob; /* the counters to compare, which the caller may set; or NULL */
    struct notes notes;       /* whole sentences on how the runs were compared */

    uint32_t *counterparts[SIDES]; /* each measure's index in the other run, or NO_INDEX */
};

void diff_release(struct diff *diff);

/* Sets `picked[row]` for the rows whose region in either run is picked by the globs. */
bool diff_pick(const struct diff *diff, const struct globs *globs, bool *picked,
               struct error *error);

enum diff_status diff_status(const struct diff_row *row);
struct row_pair diff_pair(const struct diff *diff, uint32_t row);

/* The sum of the picked rows: the whole run, unless the diff is filtered. */
struct row_pair diff_scope(const struct diff *diff);

/* Appends the row's path in the base, or else in the new run. */
void diff_path(const struct diff *diff, uint32_t row, struct buffer *path);
void diff_short_path(const struct diff *diff, uint32_t row, struct buffer *path); /* for people */

/* A row's calls, per step if its other figures are. */
static inline double diff_calls(const struct diff *diff, enum side side, const struct row *row) {
    return (double)row->calls / (double)diff->steps[side];
}

/* Likewise for a time of the run's activity; NaN for UNKNOWN_COUNT. Dividing by the steps first
 * gives equal steps exactly equal times. */
static inline double diff_seconds(const struct diff *diff, enum side side, int64_t nanoseconds) {
    return metrics_real(nanoseconds) / (double)diff->steps[side] / 1e9;
}

static inline bool diff_is_per_step(const struct diff *diff) {
    return diff->steps[SIDE_BASE] != diff->steps[SIDE_NEW];
}

/* A row's cycles or seconds, as the basis says; NaN if it has none. */
double diff_cost(const struct diff *diff, const struct row *row);

/* Whether the new run lacks a cost that the base has: for the row, or for some of its calls. */
bool diff_lost_cost(const struct diff *diff, uint32_t row);

/* The change in cost as a fraction of the base's. */
double diff_growth(const struct diff *diff, struct row_pair pair);

/* The base's cost over the new run's. */
double diff_speedup(const struct diff *diff, struct row_pair pair);

/* The own changes of the ranked rows from the `first` on, added up. */
struct own_change {
    int64_t core_cycles;
    double cost;
};
struct own_change diff_sum_ranked(const struct diff *diff, size_t first);

bool diff_is_complete(const struct diff *diff);

/* A measure's value in one run's row, or UNKNOWN_COUNT. `measure` may be NO_INDEX. */
int64_t diff_value(const struct diff *diff, enum side side, const struct row *row,
                   enum event_kind kind, uint32_t measure);

/* Steps through the measures that either row has. Start `position` at 0. */
bool diff_next_change(const struct diff *diff, struct row_pair pair, size_t *position,
                      struct change *change);

/* The change of each figure of the breakdown; `known` only if it is so in both runs. */
struct breakdown diff_breakdown(const struct diff *diff, struct row_pair pair);

/* The buckets, the largest change first. */
void diff_rank_buckets(const struct breakdown *delta, enum bucket order[BUCKETS]);

struct cause diff_cause(const struct diff *diff, struct row_pair pair);

/* Whether work mainly moved between cores: core cycles changed by less than half as much as cycles
 * did. */
bool diff_is_rebalanced(const struct diff *diff, struct row_pair pair);

/* A change as a fraction of the base's size: infinite for growth from nothing. */
static inline double diff_of_base(double change, double base) {
    return change == 0 ? 0 : change / fabs(base);
}

/* For counts that are not negative. */
static inline int64_t diff_counts(int64_t base, int64_t new) {
    return base == UNKNOWN_COUNT || new == UNKNOWN_COUNT ? UNKNOWN_COUNT : new - base;
}
