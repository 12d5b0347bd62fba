/* The figures that follow from a row. docs/reference/metrics.md defines them. */
#pragma once

#include "analyze/metrics/rates.h"

/* Where a row's core cycles went: exec + stall + unattributed = core cycles. */
struct breakdown {
    bool known; /* false, and the rest is zero, if the source counts no exec and stall cycles */
    int64_t core_cycles, exec, stall, unattributed;
    int64_t buckets[BUCKETS];
    struct tally top_stall; /* its value is 0 if the row never stalls */
};

/* Memory over compute. Above 1 is memory bound. Infinite if only the denominator is zero, and NaN
 * if both are or the source cannot tell; a report shows neither as a number. */
struct memory_bound {
    double pipes, buckets;
};

struct breakdown metrics_breakdown(const struct profile *profile, const struct row *row);
struct memory_bound metrics_memory_bound(const struct profile *profile, const struct row *row);

/* The `pipes` of that, on one type of core or on ALL_CORE_TYPES. */
double metrics_pipe_bound(const struct profile *profile, const struct row *row, uint32_t core_type);

enum bucket metrics_largest_bucket(const struct breakdown *breakdown);

/* In seconds, over the calls that have a duration. NaN if the input does not time single calls. */
struct call_times {
    double least, mean, greatest;
};
struct call_times metrics_call_times(const struct row *row);

/* The part of a row's time whose work is estimated; for the whole run, of its compute time. */
double metrics_estimated_share(const struct profile *profile, const struct row *row);

/* False if the estimates leave out most of a row's time, so that its totals and rates would
 * mislead. */
static inline bool metrics_work_is_known(const struct profile *profile, const struct row *row) {
    return !profile->estimates_work || metrics_estimated_share(profile, row) >= 0.5;
}

/* False for a row whose work would have to be estimated, and cannot be. */
bool metrics_has_amounts(const struct profile *profile, const struct row *row);

/* An amount such as AMOUNT_MACS, or UNKNOWN_COUNT if the source does not count it. */
int64_t metrics_amount(const struct profile *profile, const struct row *row, const char *name);
/* The same by its measure, which may be NO_INDEX. */
int64_t metrics_amount_of(const struct profile *profile, const struct row *row, uint32_t measure);

/* The tokens that a language model reads, or generates, in a second, over all its sequences. NaN
 * unless the run is the whole of such a model. */
double metrics_tokens_per_second(const struct profile *profile);

/* The row's part of the whole run, by cycles, or by time where those are missing. */
double metrics_share(const struct profile *profile, const struct row *row);

/* NaN if either count is unknown, or the whole is zero. */
static inline double metrics_ratio(int64_t part, int64_t whole) {
    return part == UNKNOWN_COUNT || whole == UNKNOWN_COUNT || whole == 0
               ? NAN
               : (double)part / (double)whole;
}

/* NaN if the count is unknown. */
static inline double metrics_real(int64_t count) {
    return count == UNKNOWN_COUNT ? NAN : (double)count;
}
