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

/* The span of N steps holds only N - 1 pauses between steps, which would make a shorter run look
 * faster. So the run gains one pause of the mean length or, if the other run has none, loses all.
 */
static void even_out_pauses(struct activity *activity, int64_t steps, bool both_have_pauses) {
    int64_t idle = activity->idle_between_steps, host_wait = activity->host_wait_between_steps;
    idle = both_have_pauses ? idle / (steps - 1) : -idle;
    host_wait = both_have_pauses ? host_wait / (steps - 1) : -host_wait;
    if (idle > INT64_MAX - MAX(activity->end, activity_span(activity)))
        return;
    activity->end += idle;
    activity->idle += idle;
    if (activity->host_wait != UNKNOWN_COUNT)
        activity->host_wait += host_wait;
}

bool steps_divide(struct diff *diff, struct error *error) {
    int64_t base = diff->profiles[SIDE_BASE]->steps, new = diff->profiles[SIDE_NEW]->steps;
    for (size_t side = 0; side < SIDES; side++) {
        diff->steps[side] = 1;
        diff->activities[side] = diff->profiles[side]->tasks.all;
    }
    if (base == new || MAX(base, new) == 1)
        return true;
    if (base == 0 || new == 0)
        return notes_add(&diff->notes, error,
                         "Only the %s marks its steps, %s of them, so whole runs are compared.",
                         base ? "base" : "new run", number_grouped(base + new).text);
    for (enum side side = 0; side < (int)SIDES; side++) {
        const struct profile *profile = diff->profiles[side];
        diff->steps[side] = profile->steps;
        if (!ARRAY_RESERVE(&diff->step_rows[side], profile->regions.count, error))
            return false;
        for (size_t i = 0; i < profile->regions.count; i++)
            if (!divide_row(&diff->step_rows[side].items[diff->step_rows[side].count++], profile,
                            &profile->regions.items[i].row, error))
                return false;
        if (profile_has_activity(profile)) {
            struct activity *activity = &diff->activities[side];
            even_out_pauses(activity, profile->steps, MIN(base, new) > 1);
            diff->step_rows[side].items[WHOLE_RUN].seconds =
                diff_seconds(diff, side, activity_span(activity));
        }
    }
    bool loses_pauses = MIN(base, new) == 1 &&
                        diff->activities[base == 1 ? SIDE_NEW : SIDE_BASE].idle_between_steps > 0;
    return notes_add(&diff->notes, error,
                     "The base has %s step%s and the new run %s, so all figures are per step%s.",
                     number_grouped(base).text, base == 1 ? "" : "s", number_grouped(new).text,
                     loses_pauses ? ", without the idle time between steps" : "");
}
