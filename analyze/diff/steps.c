#include "analyze/diff/steps.h"

#include "base/text/number.h"

static int64_t divide_count(int64_t count, int64_t steps) {
    return count == UNKNOWN_COUNT ? count : count / steps + (count % steps >= steps - steps / 2);
}

/* Calls stay those of the whole run, since their mean may be no whole number. */
static bool divide_row(struct row *mean, const struct profile *profile, const struct row *row,
                       struct error *error) {
    int64_t steps = profile->steps;
    *mean = *row;
    mean->tallies = (struct tallies){0};
    mean->counters = (struct counter_values){0};
    mean->seconds /= (double)steps;
    mean->cycles = divide_count(row->cycles, steps);
    mean->core_cycles = divide_count(row->core_cycles, steps);
    for (uint32_t i = 0; i < row->tallies.count; i++)
        if (!tallies_add(&mean->tallies, row->tallies.items[i].measure,
                         (uint64_t)divide_count(row->tallies.items[i].value, steps), error))
            return false;
    if (!counter_values_add(&profile->counters, &mean->counters, &row->counters, error))
        return false;
    for (size_t i = 0; i < MIN(mean->counters.count, profile->counters.list.count); i++)
        if (profile->counters.list.items[i].rule == COUNTER_SUM)
            mean->counters.items[i] /= (double)steps;
    return true;
}

bool steps_divide(struct diff *diff, struct error *error) {
    int64_t base = diff->profiles[SIDE_BASE]->steps, new = diff->profiles[SIDE_NEW]->steps;
    diff->steps[SIDE_BASE] = diff->steps[SIDE_NEW] = 1;
    if (base == new || MAX(base, new) == 1)
        return true;
    if (base == 0 || new == 0)
        return notes_add(&diff->notes, error,
                         "Only the %s marks its steps, %s of them, so whole runs are compared.",
                         base ? "base" : "new run", number_grouped(base + new).text);
    for (size_t side = 0; side < SIDES; side++) {
        const struct profile *profile = diff->profiles[side];
        diff->steps[side] = profile->steps;
        if (!ARRAY_RESERVE(&diff->step_rows[side], profile->regions.count, error))
            return false;
        for (size_t i = 0; i < profile->regions.count; i++)
            if (!divide_row(&diff->step_rows[side].items[diff->step_rows[side].count++], profile,
                            &profile->regions.items[i].row, error))
                return false;
    }
    return notes_add(&diff->notes, error,
                     "The base has %s step%s and the new run %s, so all figures are per step.",
                     number_grouped(base).text, base == 1 ? "" : "s", number_grouped(new).text);
}
