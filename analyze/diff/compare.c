#include "analyze/diff/compare.h"

#include "analyze/diff/context.h"
#include "analyze/diff/pairing.h"
#include "analyze/diff/steps.h"
#include "analyze/metrics/own_row.h"
#include "analyze/metrics/rank.h"

/* Sums of seconds are rounded, so a change below this fraction of a row is ignored. */
static const double SECONDS_TOLERANCE = 1e-9;

static bool refuse_overflow(struct error *error) {
    return FAIL(error, "a change in cycles passes 64 bits");
}

static bool compute_own_changes(struct diff *diff, struct error *error) {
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
        /* Subtract the child's cost even if only one run gives it (fmax reads NaN as 0). */
        parent->own_cost -= fmax(new_cost, 0) - fmax(base_cost, 0);
        if (row->own_core_cycles != UNKNOWN_COUNT && parent->own_core_cycles != UNKNOWN_COUNT &&
            (__builtin_sub_overflow(parent->own_core_cycles, row->own_core_cycles,
                                    &parent->own_core_cycles) ||
             parent->own_core_cycles == UNKNOWN_COUNT))
            return refuse_overflow(error);
    }
    return true;
}

/* A row's figures without those of the rows inside it. If only innermost regions are paired, the
 * whole run is the parent of every row. */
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
            fabs(row->own_cost) <= SECONDS_TOLERANCE * fmax(pair.rows[SIDE_BASE]->seconds,
                                                            pair.rows[SIDE_NEW]->seconds))
            row->own_cost = 0;
        /* Busy cycles that come from ratios are rounded, so a parent's own are only rounding
         * errors. */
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

/* Skips an unknown count. The sum stays unknown until a known count is added. */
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

/* A parent's own cycles are not exact, because the slowest core differs from region to region. They
 * are ignored when the diff is ranked by core cycles. */
static bool has_changed(const struct diff *diff, uint32_t index) {
    const struct diff_row *row = &diff->rows.items[index];
    bool cost_is_reliable = !row->has_children || !diff->by_core_cycles;
    bool core_cycles_are_reliable =
        !row->has_children || diff_breakdown(diff, diff_pair(diff, index)).known;
    return diff_status(row) != DIFF_MATCHED || row->pairing != PAIRED_AS_ASKED ||
           row->cause.delta != 0 ||
           (core_cycles_are_reliable && fabs(metrics_real(row->own_core_cycles)) > 0) ||
           (cost_is_reliable && fabs(row->own_cost) > 0) || diff_lost_cost(diff, index);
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
    return context_compare(diff, error) && steps_divide(diff, error) &&
           pairing_make_rows(diff, error) && compute_own_changes(diff, error) &&
           find_causes(diff, error) && pick_rows(diff, globs, error) && rank_rows(diff, error) &&
           rank_changes(diff, error);
}
