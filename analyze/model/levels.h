/* Levels: readings that hold until the next, such as a queue's depth. A row keeps what can be added
 * up of each in hidden counters, so its mean is right for a core, a region, a group or the run. */
#pragma once

#include "analyze/model/counters.h"

struct profile_level {
    const char *name;
    uint32_t area, cycles, most; /* the counters of a level_sum */
};

struct levels {
    struct profile_level *items;
    size_t count, capacity;
};

/* Over the core cycles in which the level has a reading. `area` is readings times cycles. */
struct level_sum {
    double area, cycles, most;
};

/* The name must last as long as the levels. */
bool levels_define(struct levels *levels, struct counters *counters, const char *name,
                   struct error *error);

/* The level of this name, or NULL. */
const struct profile_level *levels_find(const struct levels *levels, const char *name);

bool level_add(const struct profile_level *level, struct counter_values *values,
               struct level_sum sum, struct error *error);

/* Both are NaN if the row has no reading, or if `level` is NULL. */
double level_mean(const struct profile_level *level, const struct counter_values *values);
double level_most(const struct profile_level *level, const struct counter_values *values);
