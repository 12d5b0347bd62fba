#include "analyze/diff/counters.h"

bool diff_next_unit(const struct diff *diff, struct row_pair pair, struct unit_change *unit) {
    const struct profile *const *profiles = diff->profiles;
    for (; unit->side < (int)SIDES; unit->side++, unit->position = 0) {
        enum side side = unit->side;
        uint32_t measures[SIDES];
        while (units_next(profiles[side], pair.rows[side], &unit->position, &measures[side])) {
            measures[!side] = diff->counterparts[side][measures[side]];
            if (side == SIDE_NEW &&
                units_listed(profiles[SIDE_BASE], pair.rows[SIDE_BASE], measures[SIDE_BASE]))
                continue;
            unit->name = profiles[side]->measures.items[measures[side]].name;
            bool works = false;
            for (enum side each = 0; each < (int)SIDES; each++) {
                unit->busy[each] =
                    diff_value(diff, each, pair.rows[each], EVENT_BUSY, measures[each]);
                unit->use[each] = measures[each] == NO_INDEX
                                      ? NAN
                                      : rates_use(profiles[each], pair.rows[each], measures[each]);
                works |= unit->use[each] > 0 || unit->busy[each] > 0;
            }
            if (works)
                return true;
        }
    }
    return false;
}

/* Highlights are skipped for an input without counters: they would only repeat its amounts. */
static size_t count_counters(const struct diff *diff, enum side side) {
    const struct profile *profile = diff->profiles[side];
    if (diff->counter_glob)
        return profile->counters.list.count;
    return profile_total(profile)->counters.count > 0 ? profile->counters.highlights.count : 0;
}

bool diff_next_counter(const struct diff *diff, struct row_pair pair,
                       struct counter_change *counter) {
    size_t in_base = count_counters(diff, SIDE_BASE), in_new = count_counters(diff, SIDE_NEW);
    while (counter->position < in_base + in_new) {
        size_t at = counter->position++;
        enum side side = at < in_base ? SIDE_BASE : SIDE_NEW;
        uint32_t index = (uint32_t)(at < in_base ? at : at - in_base);
        const struct profile *profile = diff->profiles[side], *other = diff->profiles[!side];
        counter->highlight = diff->counter_glob ? NULL : &profile->counters.highlights.items[index];
        index = counter->highlight ? counter->highlight->counter : index;
        const struct counter *found = &profile->counters.list.items[index];
        /* A role's ratio is skipped, because the table of units shows the same use. */
        if (diff->counter_glob ? !counter_matches(found, diff->counter_glob)
                               : found->rule == COUNTER_ROLE_RATIO)
            continue;
        uint32_t counterpart = counters_find(&other->counters, found->key);
        if (side == SIDE_NEW && counterpart != NO_INDEX &&
            (!diff->counter_glob ||
             counter_matches(&other->counters.list.items[counterpart], diff->counter_glob)))
            continue;
        counter->name = found->name;
        counter->values[side] = rates_counter(profile, pair.rows[side], index);
        counter->values[!side] =
            counterpart == NO_INDEX ? NAN : rates_counter(other, pair.rows[!side], counterpart);
        if (!isnan(counter->values[SIDE_BASE]) || !isnan(counter->values[SIDE_NEW]))
            return true;
    }
    return false;
}
