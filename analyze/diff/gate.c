#include "analyze/diff/gate.h"

#include "analyze/metrics/own_row.h"

enum mark { UNCHECKED, WITHIN, BEYOND };

struct check {
    const struct diff *diff;
    double percent;
    uint8_t *marks; /* an enum mark for each row */
    bool *picked;   /* by the glob in hand */
};

/* Growth of just the allowed percentage passes, however that was rounded. What has no cost to
 * compare does not. */
static enum mark judge(const struct check *check, double growth) {
    double slack = check->diff->basis == BASIS_SECONDS ? 1e-9 : 1e-15 * check->percent;
    return 100 * growth <= check->percent + slack ? WITHIN : BEYOND;
}

static enum mark judge_row(const struct check *check, uint32_t row) {
    return diff_lost_cost(check->diff, row)
               ? BEYOND
               : judge(check, diff_growth(check->diff, diff_pair(check->diff, row)));
}

static bool is_named(const struct diff *diff, const struct diff_row *row,
                     const struct globs *glob) {
    for (size_t side = 0; side < SIDES; side++)
        if (row->regions[side] != NO_INDEX &&
            globs_match(glob, diff->profiles[side]->regions.items[row->regions[side]].name))
            return true;
    return false;
}

/* A picked region's gain must not hide the loss of one inside it that the glob names too. One that
 * came or went with its parent is counted there. */
static bool is_gated(const struct check *check, uint32_t index, const struct globs *glob) {
    const struct diff_row *rows = check->diff->rows.items, *row = &rows[index];
    return check->picked[index] &&
           (!check->picked[row->parent] ||
            (diff_status(&rows[row->parent]) == DIFF_MATCHED && is_named(check->diff, row, glob)));
}

/* The regions that were added are held, together, to those that were removed: they may be the same
 * work, renamed, fused or split. A glob whose regions are all gone would pass for ever, so it
 * fails. */
static bool mark_glob(const struct check *check, const struct globs *glob, struct error *error) {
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
    const enum mark unpaired[DIFF_STATUSES] = {
        [DIFF_ADDED] = judge(check, diff_of_base(change, costs[DIFF_REMOVED])),
        [DIFF_REMOVED] = any_left ? WITHIN : BEYOND};
    for (uint32_t i = 0; i < diff->rows.count; i++) {
        if (!is_gated(check, i, glob))
            continue;
        enum diff_status status = diff_status(&diff->rows.items[i]);
        enum mark mark = status == DIFF_MATCHED ? judge_row(check, i) : unpaired[status];
        check->marks[i] = (uint8_t)MAX(check->marks[i], mark);
    }
    return true;
}

/* The time of a list of tasks is their sum, so one that lost its duration would pass for a gain. */
static void mark_run(const struct check *check) {
    const struct diff *diff = check->diff;
    check->marks[WHOLE_RUN] = (uint8_t)judge_row(check, WHOLE_RUN);
    for (uint32_t i = 0; diff->profiles[SIDE_NEW]->pipes_only && i < diff->rows.count; i++)
        if (diff_lost_cost(diff, i))
            check->marks[i] = BEYOND;
}

/* By order only the innermost regions pair, so growth beside them would go unseen. */
static bool check_all_pairs(const struct profile *profile, const struct globs *globs,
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

static bool mark_rows(const struct check *check, const struct globs *globs, struct error *error) {
    if (globs->count == 0)
        mark_run(check);
    else if (check->diff->match == MATCH_ORDER)
        for (size_t side = 0; side < SIDES; side++)
            if (!check_all_pairs(check->diff->profiles[side], globs, error))
                return false;
    for (size_t i = 0; i < globs->count; i++) {
        struct globs one = {&globs->items[i], 1, 1};
        if (!diff_pick(check->diff, &one, check->picked, error) || !mark_glob(check, &one, error))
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
    bool ok = (check.marks = allocate(diff->rows.count, sizeof *check.marks, error)) &&
              (check.picked = allocate(diff->rows.count, sizeof *check.picked, error)) &&
              mark_rows(&check, globs, error);
    for (uint32_t i = 0; ok && i < diff->rows.count; i++) {
        gate->checked += check.marks[i] != UNCHECKED;
        gate->unpaired +=
            check.marks[i] == WITHIN && diff_status(&diff->rows.items[i]) != DIFF_MATCHED;
        ok = check.marks[i] != BEYOND || ARRAY_PUSH(&gate->failures, error, i);
    }
    free(check.marks);
    free(check.picked);
    gate->verdict = !diff_is_complete(diff) ? GATE_INCOMPLETE
                    : gate->failures.count  ? GATE_FAILED
                                            : GATE_PASSED;
    return ok;
}
