/* Builds a diff: each row's own change, the rows' ranks, and the sums over those picked. */
#include "analyze/diff/diff.h"

#include "analyze/diff/context.h"
#include "analyze/diff/pairing.h"
#include "analyze/metrics/own_row.h"
#include "analyze/metrics/rank.h"

/* Sums of seconds are rounded, so a smaller part of a row than this is no change. */
static const double ROUNDING = 1e-9;

static bool refuse_overflow(struct error *error) {
    return FAIL(error, "a change in cycles passes 64 bits");
}

static bool subtract_from_parents(struct diff *diff, struct error *error) {
    for (uint32_t i = 0; i < diff->rows.count; i++) {
        struct diff_row *row = &diff->rows.items[i], *parent = &diff->rows.items[row->parent];
        struct row_pair pair = diff_pair(diff, i);
        const struct row *base = pair.rows[SIDE_BASE], *new = pair.rows[SIDE_NEW];
        row->own_core_cycles = diff_counts(base->core_cycles, new->core_cycles);
        double base_cost = diff_cost(diff, base), new_cost = diff_cost(diff, new);
        row->own_cost = new_cost - base_cost;
        if (diff_breakdown(diff, pair).unattributed == UNKNOWN_COUNT)
            return refuse_overflow(error);
        if (i == WHOLE_RUN)
            continue;
        /* A cost that only one run gives is still not the parent's own. */
        parent->own_cost -= fmax(new_cost, 0) - fmax(base_cost, 0);
        if (row->own_core_cycles != UNKNOWN_COUNT && parent->own_core_cycles != UNKNOWN_COUNT &&
            (__builtin_sub_overflow(parent->own_core_cycles, row->own_core_cycles,
                                    &parent->own_core_cycles) ||
             parent->own_core_cycles == UNKNOWN_COUNT))
            return refuse_overflow(error);
    }
    return true;
}

/* Where only innermost regions are rows, the whole run's own figures are all that they leave. */
static bool make_own_row(const struct diff *diff, uint32_t row, enum side side, struct row *own,
                         struct error *error) {
    uint32_t region = diff->rows.items[row].regions[side];
    if (diff->match == MATCH_NAME && region != NO_INDEX)
        return own_row_of_region(own, diff->profiles[side], region, error);
    if (!own_row_start(own, diff_pair(diff, row).rows[side], error))
        return false;
    for (uint32_t i = WHOLE_RUN + 1; row == WHOLE_RUN && i < diff->rows.count; i++)
        own_row_subtract(own, diff_pair(diff, i).rows[side]);
    return true;
}

static bool find_causes(struct diff *diff, struct error *error) {
    struct row own[SIDES] = {{0}};
    bool ok = true;
    for (uint32_t i = 0; ok && i < diff->rows.count; i++) {
        struct diff_row *row = &diff->rows.items[i];
        struct row_pair pair = diff_pair(diff, i);
        if (diff->basis == BASIS_SECONDS &&
            fabs(row->own_cost) <=
                ROUNDING * fmax(pair.rows[SIDE_BASE]->seconds, pair.rows[SIDE_NEW]->seconds))
            row->own_cost = 0;
        /* Pipes' cycles are rounded, and what tasks leave of their sum is only that. */
        if (row->has_children && !diff_breakdown(diff, pair).known)
            continue;
        for (enum side side = 0; ok && row->has_children && side < (int)SIDES; side++) {
            ok = make_own_row(diff, i, side, &own[side], error);
            pair.rows[side] = &own[side];
        }
        if (ok)
            row->cause = diff_cause(diff, pair);
    }
    free(own[SIDE_BASE].tallies.items);
    free(own[SIDE_NEW].tallies.items);
    return ok;
}

bool diff_pick(const struct diff *diff, const struct globs *globs, bool *picked,
               struct error *error) {
    memset(picked, 0, diff->rows.count * sizeof *picked);
    bool ok = true;
    for (size_t side = 0; ok && side < SIDES; side++) {
        struct selection selection;
        ok = selection_init(&selection, diff->profiles[side], globs, error);
        for (size_t i = 0; ok && i < diff->rows.count; i++) {
            uint32_t region = diff->rows.items[i].regions[side];
            picked[i] |= region != NO_INDEX && selection.picks[region] != PICK_NONE;
        }
        selection_release(&selection);
    }
    picked[WHOLE_RUN] = globs->count == 0;
    return ok;
}

/* The sum is unknown only while all its terms are. */
static bool add_count(int64_t *sum, int64_t count, struct error *error) {
    if (count == UNKNOWN_COUNT)
        return true;
    *sum = MAX(*sum, 0);
    return sum_add(sum, (uint64_t)count, error);
}

static bool add_to_scope(struct diff *diff, struct row_pair pair, struct error *error) {
    for (size_t side = 0; side < SIDES; side++) {
        const struct profile *profile = diff->profiles[side];
        const struct row *row = pair.rows[side], *whole = profile_total(profile);
        struct row *sum = &diff->scope[side];
        sum->seconds = isnan(whole->seconds) ? NAN : counter_add_known(sum->seconds, row->seconds);
        sum->outlived |= row->outlived;
        if ((whole->cycles != UNKNOWN_COUNT && !add_count(&sum->cycles, row->cycles, error)) ||
            (whole->core_cycles != UNKNOWN_COUNT &&
             !add_count(&sum->core_cycles, row->core_cycles, error)) ||
            !tallies_add_all(&sum->tallies, &row->tallies, error) ||
            !counter_values_add(&profile->counters, &sum->counters, &row->counters, error))
            return false;
    }
    return true;
}

static bool pick_rows(struct diff *diff, const struct globs *globs, struct error *error) {
    diff->scope[SIDE_BASE] = diff->scope[SIDE_NEW] = (struct row){
        .cycles = UNKNOWN_COUNT, .core_cycles = UNKNOWN_COUNT, .seconds = NAN, .imbalance = NAN};
    bool *picked = allocate(diff->rows.count, sizeof *picked, error);
    bool ok = picked && diff_pick(diff, globs, picked, error);
    for (uint32_t i = 0; ok && i < diff->rows.count; i++) {
        diff->rows.items[i].picked = picked[i];
        if (picked[i] && !picked[diff->rows.items[i].parent])
            ok = add_to_scope(diff, diff_pair(diff, i), error);
    }
    free(picked);
    return ok;
}

/* The slowest core differs from region to region, so a parent's own cycles are not exact. Where
 * core cycles tell the change, they alone are no sign of one. */
static bool has_changed(const struct diff *diff, uint32_t index) {
    const struct diff_row *row = &diff->rows.items[index];
    bool cost_tells = !row->has_children || !diff->by_core_cycles;
    bool core_cycles_tell =
        !row->has_children || diff_breakdown(diff, diff_pair(diff, index)).known;
    return diff_status(row) != DIFF_MATCHED || row->cause.delta != 0 ||
           (core_cycles_tell && fabs(metrics_real(row->own_core_cycles)) > 0) ||
           (cost_tells && fabs(row->own_cost) > 0) || diff_lost_cost(diff, index);
}

static bool rank_rows(struct diff *diff, struct error *error) {
    ARRAY(struct rank) ranks = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < diff->rows.count; i++) {
        const struct diff_row *row = &diff->rows.items[i];
        double size = diff->by_core_cycles ? metrics_real(row->own_core_cycles) : row->own_cost;
        if (row->picked && has_changed(diff, i))
            ok = ARRAY_PUSH(&ranks, error, (struct rank){fmax(fabs(size), 0), i});
    }
    ARRAY_SORT(&ranks, rank_compare);
    for (size_t i = 0; ok && i < ranks.count; i++)
        ok = ARRAY_PUSH(&diff->ranked, error, ranks.items[i].index);
    free(ranks.items);
    return ok;
}

static int compare_changes(const void *left, const void *right) {
    const struct change *a = left, *b = right;
    int64_t size_a = a->delta == UNKNOWN_COUNT ? -1 : llabs(a->delta);
    int64_t size_b = b->delta == UNKNOWN_COUNT ? -1 : llabs(b->delta);
    int by_name = strcmp(a->measure->name, b->measure->name);
    return size_a != size_b ? COMPARE(size_b, size_a)
           : by_name        ? by_name
                            : COMPARE(a->measure->kind, b->measure->kind);
}

static bool rank_changes(struct diff *diff, struct error *error) {
    struct change change;
    for (size_t position = 0; diff_next_change(diff, diff_scope(diff), &position, &change);)
        if (!ARRAY_PUSH(&diff->changes, error, change))
            return false;
    ARRAY_SORT(&diff->changes, compare_changes);
    return diff_breakdown(diff, diff_scope(diff)).unattributed != UNKNOWN_COUNT ||
           refuse_overflow(error);
}

bool diff_init(struct diff *diff, const struct profile *base, const struct profile *new,
               enum diff_match match, const struct globs *globs, struct error *error) {
    *diff = (struct diff){.profiles = {base, new}, .match = match, .filtered = globs->count > 0};
    return context_compare(diff, error) && pairing_make_rows(diff, error) &&
           subtract_from_parents(diff, error) && find_causes(diff, error) &&
           pick_rows(diff, globs, error) && rank_rows(diff, error) && rank_changes(diff, error);
}

void diff_release(struct diff *diff) {
    for (size_t side = 0; side < SIDES; side++) {
        free(diff->scope[side].tallies.items);
        free(diff->scope[side].counters.items);
        free(diff->counterparts[side]);
        json_decref(diff->settings.flat[side]);
        json_decref(diff->options.flat[side]);
    }
    free(diff->rows.items);
    free(diff->ranked.items);
    free(diff->changes.items);
    free(diff->settings.items);
    free(diff->options.items);
    notes_release(&diff->notes);
    *diff = (struct diff){0};
}
