/* Divides a run, or two paired runs, into the regions that take most and the rest. Each region
 * counts without those inside it, so that the parts add up to the whole. */
#pragma once

#include "analyze/diff/diff.h"

enum parts_unit { PARTS_CORE_CYCLES, PARTS_SECONDS, PARTS_CYCLES };

/* The buckets are zero unless the unit is PARTS_CORE_CYCLES. */
struct part_size {
    double total, buckets[BUCKETS], unattributed;
};

struct part {
    uint32_t regions[SIDES]; /* NO_INDEX in a run that lacks it */
    bool has_children;
    struct part_size sizes[SIDES];
};

struct parts {
    const struct profile *profiles[SIDES];
    size_t sides;
    enum parts_unit unit;
    ARRAY(struct part) shown; /* in the run's order if there is no rest; or the largest first */
    struct part rest;
    size_t rest_count;
    double wholes[SIDES]; /* of the runs, whatever is picked */
};

/* Of the first run. */
static inline double parts_share(const struct parts *parts, const struct part *part) {
    return part->sizes[SIDE_BASE].total / parts->wholes[SIDE_BASE];
}

/* False if the runs have no unit in common. `other` may be the same profile. */
bool parts_find_unit(const struct profile *profile, const struct profile *other,
                     enum parts_unit *unit);

/* Of the diff's two runs or, if that is NULL, of the profile's selected regions. The runs must have
 * a unit. Free `parts->shown.items` whatever the result. */
bool parts_divide(struct parts *parts, const struct profile *profile,
                  const struct selection *selection, const struct diff *diff, size_t most,
                  struct error *error);
