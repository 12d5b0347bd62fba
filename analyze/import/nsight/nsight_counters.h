/* Keeps every metric as a counter: totals are added up, and the rest are means weighted by time. */
#pragma once

#include "analyze/import/nsight/nsight_launch.h"
#include "analyze/model/builder.h"

/* Where a metric's values go. `weight` is NO_INDEX for a total. */
struct nsight_counter {
    uint32_t sum, weight;
};

/* By metric. All zero is empty; give it back with free(counters.items). */
struct nsight_counters {
    struct nsight_counter *items;
    size_t count, capacity;
};

/* Adds the reader's current launch to a row's values. */
bool nsight_counters_add(struct nsight_counters *known, struct counters *counters,
                         struct counter_values *row, const struct nsight_reader *reader,
                         struct error *error);

/* Adds the time for which each unit was busy and observed. */
bool nsight_counters_add_uses(struct profile *profile, struct counter_values *row,
                              const struct nsight_launch *launch, struct error *error);

/* Marks the counters that reports show unasked. */
bool nsight_counters_highlight(struct counters *counters, struct error *error);
