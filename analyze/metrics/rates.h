/* IPC, vector operations per cycle, pipe ratios and the other counters of a row, computed in the
 * same way whatever the source. Each is NaN where the row cannot give it. */
#pragma once

#include "analyze/model/profile.h"

/* The value of one of `profile->counters`. */
double rates_counter(const struct profile *profile, const struct row *row, uint32_t counter);

/* The same by its key, which the profile may lack. */
double rates_by_key(const struct profile *profile, const struct row *row, const char *key);

/* The share of its cores' cycles in which a unit or pipe, an EVENT_BUSY measure, was busy. Units
 * overlap: show their shares side by side, never stacked. */
double rates_use(const struct profile *profile, const struct row *row, uint32_t measure);

/* In a profile that is `pipes_only`: a view of the row whose rates are those of one kind of core,
 * and that kind's share of the row's cycles. */
struct row rates_kind_row(const struct row *row, unsigned kind);
double rates_kind_share(const struct profile *profile, const struct row *row, unsigned kind);

/* The busy cycles of the units in a role. A source that gives only ratios leaves their scale open,
 * so compare these only with each other. */
double rates_role_busy(const struct profile *profile, const struct row *row, enum unit_role role);

/* Gives a unit the counter in_flight.NAME, the mean number of its slices in flight. `overlap` is
 * the stored counter of the cycles by which their lengths exceed its busy cycles. */
bool rates_define_in_flight(struct profile *profile, uint32_t unit, uint32_t *overlap,
                            struct error *error);

/* Adds the counters that follow from amounts and units: ipc, vpc and each role's ratio. */
bool rates_define(struct profile *profile, struct error *error);
