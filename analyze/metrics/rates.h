/* IPC, vector operations per cycle, pipe ratios and the other counters of a row, computed in the
 * same way whatever the source. Each is NaN where the row cannot give it. */
#pragma once

#include "analyze/metrics/units.h"

/* The value of one of `profile->counters`, from what was measured on one type of core. */
double rates_counter_on(const struct profile *profile, const struct row *row, uint32_t counter,
                        uint32_t core_type);

/* The same over all types. */
static inline double rates_counter(const struct profile *profile, const struct row *row,
                                   uint32_t counter) {
    return rates_counter_on(profile, row, counter, ALL_CORE_TYPES);
}

/* The same by its key, which the profile may lack. */
double rates_by_key(const struct profile *profile, const struct row *row, const char *key);

/* The use of a unit, and the busy cycles of a role, over all types of core. */
static inline double rates_use(const struct profile *profile, const struct row *row,
                               uint32_t measure) {
    return units_use_on(profile, row, measure, ALL_CORE_TYPES);
}
static inline double rates_role_busy(const struct profile *profile, const struct row *row,
                                     enum unit_role role) {
    return units_role_busy(profile, row, role, ALL_CORE_TYPES);
}

/* Gives a unit the counter in_flight.NAME, the mean number of its slices in flight. `overlap` is
 * the stored counter of the cycles by which their lengths exceed its busy cycles. */
bool rates_define_in_flight(struct profile *profile, uint32_t unit, uint32_t *overlap,
                            struct error *error);

/* Adds the counters that follow from amounts and units: ipc, vpc and each role's ratio. */
bool rates_define(struct profile *profile, struct error *error);
