#include "analyze/diff/counters.h"

/* Steps through the indexes of a list in the base, and then of one in the new run. */
static bool next_item(size_t *position, size_t in_base, size_t in_new, enum side *side,
                      uint32_t *index) {
    size_t at = (*position)++;
    *side = at < in_base ? SIDE_BASE : SIDE_NEW;
    *index = (uint32_t)(at < in_base ? at : at - in_base);
    return at < in_base + in_new;
}

/* A source of pipes may give ratios and no cycles, so its measures are the list; it has few. */
static size_t count_candidates(const struct profile *profile, const struct row *row) {
    return profile->pipes_only ? profile->measures.count : row->tallies.count;
}

static bool is_candidate(const struct profile *profile, const struct row *row, uint32_t measure) {
    return measure != NO_INDEX && (profile->pipes_only || tallies_find(&row->tallies, measure));
}

bool diff_next_unit(const struct diff *diff, struct row_pair pair, size_t *position,
                    struct unit_change *unit) {
    const struct profile *const *profiles = diff->profiles;
    size_t in_base = count_candidates(profiles[SIDE_BASE], pair.rows[SIDE_BASE]);
    size_t in_new = count_candidates(profiles[SIDE_NEW], pair.rows[SIDE_NEW]);
    enum side side;
    for (uint32_t index; next_item(position, in_base, in_new, &side, &index);) {
        uint32_t measures[SIDES];
        measures[side] =
            profiles[side]->pipes_only ? index : pair.rows[side]->tallies.items[index].measure;
        measures[!side] = diff->counterparts[side][measures[side]];
        const struct measure *measure = &profiles[side]->measures.items[measures[side]];
        if (measure->kind != EVENT_BUSY ||
            (side == SIDE_NEW &&
             is_candidate(profiles[SIDE_BASE], pair.rows[SIDE_BASE], measures[SIDE_BASE])))
            continue;
        unit->name = measure->name;
        for (enum side each = 0; each < (int)SIDES; each++) {
            unit->busy[each] = diff_value(diff, each, pair.rows[each], EVENT_BUSY, measures[each]);
            unit->use[each] = measures[each] == NO_INDEX
                                  ? NAN
                                  : rates_use(profiles[each], pair.rows[each], measures[each]);
        }
        if (unit->use[SIDE_BASE] > 0 || unit->use[SIDE_NEW] > 0 || unit->busy[SIDE_BASE] > 0 ||
            unit->busy[SIDE_NEW] > 0)
            return true;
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

bool diff_next_counter(const struct diff *diff, struct row_pair pair, size_t *position,
                       struct counter_change *counter) {
    size_t in_base = count_counters(diff, SIDE_BASE), in_new = count_counters(diff, SIDE_NEW);
    enum side side;
    for (uint32_t index; next_item(position, in_base, in_new, &side, &index);) {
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
