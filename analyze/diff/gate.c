#include "analyze/diff/gate.h"

enum mark { UNCHECKED, WITHIN, BEYOND };

/* Growth of just the allowed percentage passes, however that was rounded. What has no cost to
 * compare does not. */
static enum mark judge(const struct diff *diff, uint32_t row, double percent) {
    double slack = diff->basis == BASIS_SECONDS ? 1e-9 : 1e-15 * percent;
    return 100 * diff_growth(diff, diff_pair(diff, row)) <= percent + slack ? WITHIN : BEYOND;
}

/* A gate whose regions are all gone, perhaps only renamed, would pass for ever; so it fails. */
static bool mark_picked(const struct diff *diff, const bool *picked, double percent,
                        uint8_t *marks) {
    bool any = false, any_left = false;
    for (uint32_t i = 0; i < diff->rows.count; i++)
        any_left |= picked[i] && diff_status(&diff->rows.items[i]) != DIFF_REMOVED;
    for (uint32_t i = 0; i < diff->rows.count; i++) {
        if (!picked[i] || picked[diff->rows.items[i].parent])
            continue;
        enum mark mark = any_left ? judge(diff, i, percent) : BEYOND;
        marks[i] = (uint8_t)MAX(marks[i], mark);
        any = true;
    }
    return any;
}

static bool mark_regions(const struct diff *diff, const struct globs *globs, double percent,
                         uint8_t *marks, struct error *error) {
    bool *picked = allocate(diff->rows.count, sizeof *picked, error);
    bool ok = picked != NULL;
    for (size_t i = 0; ok && i < globs->count; i++) {
        struct globs one = {&globs->items[i], 1, 1};
        ok = diff_pick(diff, &one, picked, error) &&
             (mark_picked(diff, picked, percent, marks) ||
              FAIL(error, "no region's name or path matches '%s', so the gate cannot check it",
                   globs->items[i]));
    }
    free(picked);
    return ok;
}

bool gate_check(struct gate *gate, const struct diff *diff, const struct globs *globs,
                double percent, struct error *error) {
    *gate = (struct gate){.percent = percent};
    if (diff->basis == BASIS_NONE)
        return FAIL(error,
                    "--fail-above needs cycles or time, which these inputs do not both give");
    uint8_t *marks = allocate(diff->rows.count, sizeof *marks, error);
    bool ok = marks && mark_regions(diff, globs, percent, marks, error);
    if (ok && globs->count == 0)
        marks[WHOLE_RUN] = (uint8_t)judge(diff, WHOLE_RUN, percent);
    for (uint32_t i = 0; ok && i < diff->rows.count; i++) {
        gate->checked += marks[i] != UNCHECKED;
        ok = marks[i] != BEYOND || ARRAY_PUSH(&gate->failures, error, i);
    }
    free(marks);
    gate->verdict = !diff_is_complete(diff) ? GATE_INCOMPLETE
                    : gate->failures.count  ? GATE_FAILED
                                            : GATE_PASSED;
    return ok;
}
