/* How busy the units of a row were. Units overlap: show them side by side, never stacked. */
#pragma once

#include "analyze/model/profile.h"

/* Both are on one scale, so their quotient is the unit's use. NaN if it was not observed. */
struct unit_time {
    double busy, observed;
};

/* `measure` is an EVENT_BUSY measure, or NO_INDEX for a unit that the profile lacks. In all these
 * functions, `core_type` is one of the profile's, or ALL_CORE_TYPES. */
struct unit_time units_time(const struct profile *profile, const struct row *row, uint32_t measure,
                            uint32_t core_type);

/* NaN where the unit was not observed, or where its work outlived the region. */
double units_use_on(const struct profile *profile, const struct row *row, uint32_t measure,
                    uint32_t core_type);

static inline bool units_observed(const struct profile *profile, const struct row *row,
                                  uint32_t measure) {
    return !isnan(units_time(profile, row, measure, ALL_CORE_TYPES).observed);
}

/* The key of the stored counter of the cycles that a role's units count more than once. */
const char *units_overlap_key(enum unit_role role);

/* The cycles in which any unit in a role is busy; NaN if there are none. Where the input counts no
 * cycles, compare these only with each other. */
double units_role_busy(const struct profile *profile, const struct row *row, enum unit_role role,
                       uint32_t core_type);

/* A row lists every pipe whose ratio the input states, and the other units if they were busy.
 * `position` starts as 0. */
bool units_next(const struct profile *profile, const struct row *row, uint32_t *position,
                uint32_t *measure);
bool units_listed(const struct profile *profile, const struct row *row, uint32_t measure);

/* The share of the row's core time that ran on one type of core. */
double units_type_share(const struct profile *profile, const struct row *row, uint32_t core_type);

/* How many of a row's `cores` have a unit in the role: all, unless the machine has core_types that
 * say otherwise. If no such core ran, or the input does not tell, all that the machine has. */
int64_t units_cores_with(const struct profile *profile, const struct row *row, enum unit_role role,
                         int64_t cores);

struct busiest_pipe {
    uint32_t measure; /* NO_INDEX if the input states no pipe ratios for the row */
    double use, next_use;
    bool partial; /* a type of core that ran lacks its inbound pipe, or both MAC and vector pipes */
};

/* Rates each type of core apart, since a mean over the types would hide a full pipe. */
struct busiest_pipe busiest_pipe_find(const struct profile *profile, const struct row *row);
