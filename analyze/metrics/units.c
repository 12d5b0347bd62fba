#include "analyze/metrics/units.h"

static struct unit_time stated_time(const struct row *row, const struct timed_unit *unit) {
    return (struct unit_time){counter_values_get(&row->counters, unit->busy),
                              counter_values_get(&row->counters, unit->observed) * UNIT_BUSY_SCALE};
}

static double type_time(const struct profile *profile, const struct row *row, uint32_t core_type) {
    return counter_values_get(&row->counters, profile->core_types.items[core_type].time);
}

struct unit_time units_time(const struct profile *profile, const struct row *row, uint32_t measure,
                            uint32_t core_type) {
    if (profile->units.count == 0)
        return (struct unit_time){(double)tallies_get(&row->tallies, measure),
                                  (double)MAX(row->core_cycles, 0)};
    struct unit_time sum = {NAN, NAN};
    for (size_t i = 0; i < profile->units.count; i++) {
        const struct timed_unit *unit = &profile->units.items[i];
        if (unit->measure != measure || !core_type_matches(core_type, unit->core_type))
            continue;
        sum.busy = counter_add_known(sum.busy, stated_time(row, unit).busy);
        sum.observed = counter_add_known(sum.observed, stated_time(row, unit).observed);
    }
    return sum;
}

double units_use_on(const struct profile *profile, const struct row *row, uint32_t measure,
                    uint32_t core_type) {
    struct unit_time time = units_time(profile, row, measure, core_type);
    return time.observed > 0 && !row->outlived ? time.busy / time.observed : NAN;
}

const char *units_overlap_key(enum unit_role role) {
    static const char *const KEYS[ROLES] = {[ROLE_INBOUND] = "inbound overlap",
                                            [ROLE_OUTBOUND] = "outbound overlap",
                                            [ROLE_MAC] = "mac overlap",
                                            [ROLE_VECTOR] = "vector overlap",
                                            [ROLE_OTHER] = "other overlap"};
    return KEYS[role];
}

/* Without events the overlap is not known, but the result still lies between the busiest unit's
 * cycles and the row's. */
static double counted_role_busy(const struct profile *profile, const struct row *row,
                                enum unit_role role) {
    double sum = 0, most = 0;
    for (uint32_t i = 0; i < row->tallies.count; i++) {
        const struct measure *measure = &profile->measures.items[row->tallies.items[i].measure];
        if (measure->kind == EVENT_BUSY && measure->meaning.role == role) {
            sum += (double)row->tallies.items[i].value;
            most = fmax(most, (double)row->tallies.items[i].value);
        }
    }
    if (sum == most)
        return sum;
    uint32_t overlap = counters_find(&profile->counters, units_overlap_key(role));
    sum -= fmax(counter_values_get(&row->counters, overlap), 0);
    return fmax(most, row->outlived ? sum : fmin(sum, (double)row->core_cycles));
}

double units_role_busy(const struct profile *profile, const struct row *row, enum unit_role role,
                       uint32_t core_type) {
    const struct measure *measures = profile->measures.items;
    double busy = NAN;
    /* A pipe's use stands for all its cores' time, so that a task's N/A does not count as idle. */
    for (size_t i = 0; i < profile->units.count; i++) {
        const struct timed_unit *unit = &profile->units.items[i];
        if (measures[unit->measure].meaning.role != role ||
            !core_type_matches(core_type, unit->core_type))
            continue;
        struct unit_time time = stated_time(row, unit);
        busy = counter_add_known(busy, type_time(profile, row, unit->core_type) *
                                           (time.busy / time.observed));
    }
    return profile->units.count > 0 || !profile->has_role[role]
               ? busy
               : counted_role_busy(profile, row, role);
}

bool units_next(const struct profile *profile, const struct row *row, uint32_t *position,
                uint32_t *measure) {
    bool stated = profile->units.count > 0;
    while (*position < (stated ? profile->measures.count : row->tallies.count)) {
        *measure = stated ? *position : row->tallies.items[*position].measure;
        ++*position;
        if (profile->measures.items[*measure].kind == EVENT_BUSY)
            return true;
    }
    return false;
}

bool units_listed(const struct profile *profile, const struct row *row, uint32_t measure) {
    return measure != NO_INDEX &&
           (profile->units.count > 0 || tallies_find(&row->tallies, measure));
}

double units_type_share(const struct profile *profile, const struct row *row, uint32_t core_type) {
    return type_time(profile, row, core_type) / profile_core_time(profile, &row->counters);
}

static bool type_has_role(const struct profile *profile, const struct machine_core_type *type,
                          enum unit_role role) {
    size_t i;
    json_t *pipe;
    json_array_foreach (json_object_get(type->json, "pipes"), i, pipe)
        if (bucket_map_find(&profile->buckets, EVENT_BUSY, json_string_value(pipe)).role == role)
            return true;
    return false;
}

int64_t units_cores_with(const struct profile *profile, const struct row *row, enum unit_role role,
                         int64_t cores) {
    const struct machine *machine = &profile->machine;
    int64_t all = 0, ran = 0;
    for (uint32_t type = 0; type < machine->core_type_count; type++) {
        if (!type_has_role(profile, &machine->core_types[type], role))
            continue;
        all += machine->core_types[type].count;
        if (profile->numbers_core_types)
            ran += (int64_t)fmax(
                counter_values_get(&row->counters, profile->core_types.items[type].count), 0);
    }
    return ran > 0 ? ran : all > 0 ? all : cores;
}

struct busiest_pipe busiest_pipe_find(const struct profile *profile, const struct row *row) {
    struct busiest_pipe busiest = {.measure = NO_INDEX};
    for (uint32_t type = 0; type < profile->core_types.count; type++) {
        if (!(type_time(profile, row, type) > 0))
            continue;
        busiest.partial |= isnan(units_role_busy(profile, row, ROLE_INBOUND, type)) ||
                           (isnan(units_role_busy(profile, row, ROLE_MAC, type)) &&
                            isnan(units_role_busy(profile, row, ROLE_VECTOR, type)));
        for (uint32_t position = 0, pipe; units_next(profile, row, &position, &pipe);) {
            double use = units_use_on(profile, row, pipe, type);
            if (isnan(use))
                continue;
            busiest.next_use = fmax(busiest.next_use, fmin(use, busiest.use));
            if (use > busiest.use || busiest.measure == NO_INDEX) {
                busiest.measure = pipe;
                busiest.use = use;
            }
        }
    }
    return busiest;
}
