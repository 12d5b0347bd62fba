/* gem5 has renamed its compute units' statistics more than once. */
#pragma once

#include "analyze/model/counters.h"
#include "base/limits.h"
#include "base/text/text.h"

struct gem5_key {
    char text[2 * LIMIT_STATISTIC_NAME_BYTES];
};

/* What a statistic of at most LIMIT_STATISTIC_NAME_BYTES is called in every version: today's name
 * in lower case and without underscores, then any "::part" as it is. */
struct gem5_key gem5_key(struct text name);

/* The counter of a statistic, by today's name; or NO_INDEX. */
uint32_t gem5_find(const struct counters *counters, const char *name);
