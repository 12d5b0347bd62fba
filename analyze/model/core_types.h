/* For a run on a machine with core_types, whose cores have numbers and counted cycles. Each type
 * becomes one of the profile's, so that a pipe is rated against the cores that have it. */
#pragma once

#include "analyze/model/profile.h"

/* Call it after the measures are added, and before any core part is. It does nothing if the
 * profile's machine has no core_types. */
bool core_types_declare(struct profile *profile, struct error *error);

/* Part of builder_finish(). Takes STALL_IDLE out of the cores' cycles, leaves each type of core out
 * of the regions in which it had no others, and sums the rest by type. */
bool core_types_sum(struct profile *profile, struct error *error);

/* An index into the profile's `core_types`; 0 if it does not number its cores by type. */
static inline uint32_t core_type_of(const struct profile *profile, uint32_t core) {
    return profile->numbers_core_types ? machine_type_of_core(&profile->machine, core) : 0;
}

/* The core cycles that a region's cores would work if each worked as long as the busiest of its own
 * type, and those that they do work. */
struct balance {
    double even, working;
};
struct balance core_types_balance(const struct profile *profile, const struct region *region);
