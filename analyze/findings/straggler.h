/* The rank that others wait for. A rank is a device, in one profile or in several.
 *
 * A collective ends on all its ranks together, so the rank on which it is shortest came last, and
 * the others waited for the difference. That needs no common clock. */
#pragma once

#include "analyze/model/profile.h"

struct straggler {
    const struct profile *profile; /* NULL if no rank stands out */
    uint32_t device;
    bool among_files;
    int64_t collectives, came_last; /* that it shares with other ranks; of those */
    double seconds;                 /* that another rank waits for it, on average */
    double share;                   /* the same, of the longest rank's span */
};

/* Profiles that did not all run at the same time are separate runs, and have no straggler. */
bool straggler_find(struct straggler *straggler, const struct profile *const *profiles,
                    size_t count, struct error *error);
