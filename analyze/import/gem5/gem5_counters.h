/* Defines a counter for each statistic of a file, when it is first read. */
#pragma once

#include "analyze/model/counters.h"
#include "base/text/text.h"

/* The counters of a distribution. The last two are inputs from which its mean and deviation are
 * computed again. */
struct gem5_distribution {
    uint32_t samples, mean, deviation, least, most, sum, squares;
};

/* All zero but for `counters` is ready for use. */
struct gem5_counters {
    struct counters *counters;
    struct names spellings;
    ARRAY(uint32_t) spelled; /* the counter of each spelling */
    uint32_t last;           /* the spelling last looked up */
    ARRAY(struct gem5_distribution) distributions;
};

/* The counter of a statistic, named as in the file after the compute unit's prefix. */
bool gem5_counters_find(struct gem5_counters *known, struct text name, uint32_t *index,
                        struct error *error);

/* Turns the means and deviations of one unit in one dump into sums. */
bool gem5_counters_sum_distributions(const struct gem5_counters *known,
                                     struct counter_values *values, struct error *error);

void gem5_counters_release(struct gem5_counters *known);
