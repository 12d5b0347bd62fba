#include "analyze/diff/gate.h"

#include "analyze/metrics/own_row.h"

enum row_result { ROW_UNCHECKED, ROW_PASSED, ROW_FAILED };

struct check {
    const struct diff *diff;
    double percent;
    uint8_t *results; /* an enum row_result for each row */
    bool *picked;     /* by the glob that is being checked */
};

/* Growth of exactly the allowed percentage passes, despite rounding. NaN fails. */
static enum row_result check_growth(const struct check *check, double growth) {
    double tolerance = check->diff->basis == BASIS_SECONDS ? 1e-9 : 1e-15 * check->percent;
    return 100 * growth <= check->percent + tolerance ? ROW_PASSED : ROW_FAILED;
}

static enum row_result check_row(const struct check *check, uint32_t row) {
    return diff_lost_cost(check->diff, row)
               ? ROW_FAILED
               : check_growth(check, diff_growth(check->diff, diff_pair(check->diff, row)));
}

static bool name_matches(const struct diff *diff, const struct diff_row *row,
                         const struct globs *glob) {
    for (size_t side = 0; side < SIDES; side++)
        if (row->regions[side] != NO_INDEX &&
            globs_match(glob, diff->profiles[side]->regions.items[row->regions[side]].name))
            return true;
    return false;
}

/* The outermost picked regions are checked. So is an inner one whose own name matches, so that its
 * parent cannot hide its growth, unless that parent was added or removed. */
static bool is_gated(const struct check *check, uint32_t index, const struct globs *glob) {
    const struct diff_row *rows = check->diff->rows.items, *row = &rows[index];
    return check->picked[index] &&
           (!check->picked[row->parent] || (diff_status(&rows[row->parent]) == DIFF_MATCHED &&
                                            name_matches(check->diff, row, glob)));
}

/* The sum of the added regions is compared with the sum of the removed ones, since they may be the
 * same work renamed, fused or split. A glob whose regions are all gone fails; otherwise it would
 * pass forever. */
static bool check_glob(const struct check *check, const struct globs *glob, struct error *error) {
    const struct diff *diff = check->diff;
    size_t counts[DIFF_STATUSES] = {0};
    double costs[DIFF_STATUSES] = {0};
    for (uint32_t i = 0; i < diff->rows.count; i++) {
        if (!is_gated(check, i, glob))
            continue;
        enum diff_status status = diff_status(&diff->rows.items[i]);
        counts[status]++;
        costs[status] +=
            diff_cost(diff, diff_pair(diff, i).rows[status == DIFF_ADDED ? SIDE_NEW : SIDE_BASE]);
    }
    bool any_left = counts[DIFF_MATCHED] + counts[DIFF_ADDED] > 0;
    if (!any_left && counts[DIFF_REMOVED] == 0)
        return FAIL(error, "no region's name or path matches '%s', so the gate cannot check it",
                    glob->items[0]);
    double change = costs[DIFF_ADDED] - costs[DIFF_REMOVED];
    const enum row_result unpaired[DIFF_STATUSES] = {
        [DIFF_ADDED] = check_growth(check, diff_of_base(change, costs[DIFF_REMOVED])),
        [DIFF_REMOVED] = any_left ? ROW_PASSED : ROW_FAILED};
    for (uint32_t i = 0; i < diff->rows.count; i++) {
        if (!is_gated(check, i, glob))
            continue;
        enum diff_status status = diff_status(&diff->rows.items[i]);
        enum row_result result = status == DIFF_MATCHED ? check_row(check, i) : unpaired[status];
        check->results[i] = (uint8_t)MAX(check->results[i], result);
    }
    return true;
}

/* If a run's time comes from its tasks, a task that lost its duration would look like a gain.
 * Such a task fails. */
static void check_whole_run(const struct check *check) {
    const struct diff *diff = check->diff;
    check->results[WHOLE_RUN] = (uint8_t)check_row(check, WHOLE_RUN);
    const struct profile *new = diff->profiles[SIDE_NEW];
    for (uint32_t i = 0; (new->total_is_sum || profile_has_activity(new)) && i < diff->rows.count;
         i++)
        if (diff_lost_cost(diff, i))
            check->results[i] = ROW_FAILED;
}

/* --match order pairs only innermost regions, so it would miss growth in a parent's own cycles. */
static bool refuse_unpaired_cycles(const struct profile *profile, const struct globs *globs,
                                   struct error *error) {
    struct selection selection;
    struct row own = {0};
    bool ok = selection_init(&selection, profile, globs, error);
    for (uint32_t i = 0; ok && i < profile->regions.count; i++)
        if (selection.picks[i] != PICK_NONE && !region_is_innermost(profile, i))
            ok = own_row_of_region(&own, profile, i, error) &&
                 (own.core_cycles <= 0 ||
                  FAIL(error,
                       "%s: '%s' has cycles outside its innermost regions, which --match order "
                       "cannot gate; pick those regions, or the whole run",
                       profile->file, profile->regions.items[i].name));
    free(own.tallies.items);
    selection_release(&selection);
    return ok;
}

static bool check_rows(const struct check *check, const struct globs *globs, struct error *error) {
    if (globs->count == 0)
        check_whole_run(check);
    else if (check->diff->match == MATCH_ORDER)
        for (size_t side = 0; side < SIDES; side++)
            if (!refuse_unpaired_cycles(check->diff->profiles[side], globs, error))
                return false;
    for (size_t i = 0; i < globs->count; i++) {
        struct globs one = {&globs->items[i], 1, 1};
        if (!diff_pick(check->diff, &one, check->picked, error) || !check_glob(check, &one, error))
            return false;
    }
    return true;
}

bool gate_check(struct gate *gate, const struct diff *diff, const struct globs *globs,
                double percent, struct error *error) {
    *gate = (struct gate){.percent = percent};
    if (diff->basis == BASIS_NONE)
        return FAIL(error,
                    "--fail-above needs cycles or time, which these inputs do not both give");
    const struct profile *new = diff->profiles[SIDE_NEW];
    if (diff_is_complete(diff) && diff_cost(diff, profile_total(new)) == 0 &&
        diff_cost(diff, profile_total(diff->profiles[SIDE_BASE])) > 0)
        return FAIL(error, "%s holds no work at all, so the gate cannot pass it", new->file);
    struct check check = {.diff = diff, .percent = percent};
    bool ok = (check.results = allocate(diff->rows.count, sizeof *check.results, error)) &&
              (check.picked = allocate(diff->rows.count, sizeof *check.picked, error)) &&
              check_rows(&check, globs, error);
    for (uint32_t i = 0; ok && i < diff->rows.count; i++) {
        gate->checked += check.results[i] != ROW_UNCHECKED;
        gate->unpaired +=
            check.results[i] == ROW_PASSED && diff_status(&diff->rows.items[i]) != DIFF_MATCHED;
        ok = check.results[i] != ROW_FAILED || ARRAY_PUSH(&gate->failures, error, i);
    }
    free(check.results);
    free(check.picked);
    gate->verdict = !diff_is_complete(diff) ? GATE_INCOMPLETE
                    : gate->failures.count  ? GATE_FAILED
                                            : GATE_PASSED;
    return ok;
}
