/* A diff's headline and gate. */
#include "report/diff/diff.h"

#include "report/diff/activity.h"
#include "report/diff/labels.h"

enum { MOST_FAILURES = 20 };

/* "1,000 → 800 cycles: -200 (-20.0%), 1.25× faster" */
static void append_change(struct buffer *line, const struct diff *diff, struct row_pair pair) {
    const struct row *base = pair.rows[SIDE_BASE], *new = pair.rows[SIDE_NEW];
    bool in_cycles = diff->basis == BASIS_CYCLES;
    double growth = diff_growth(diff, pair), speedup = diff_speedup(diff, pair);
    buffer_printf(line, "%s → %s%s", diff_cost_text(diff, base).text,
                  diff_cost_text(diff, new).text, in_cycles ? " cycles" : "");
    if (growth == 0 || isnan(growth)) {
        buffer_append_text(line, growth == 0 ? ": no change" : "");
        return;
    }
    struct number_text change = in_cycles ? number_delta(new->cycles - base->cycles)
                                          : number_seconds_delta(new->seconds - base->seconds);
    buffer_printf(line, ": %s", change.text);
    if (isfinite(growth))
        buffer_printf(line, " (%s)", number_growth(growth).text);
    double factor = fmax(speedup, 1 / speedup);
    if (isfinite(factor))
        buffer_printf(line, ", %s× %s", number_fixed(factor, factor < 1.01 ? 3 : 2).text,
                      growth < 0 ? "faster" : "slower");
}

static void append_row(struct buffer *line, const struct diff *diff, uint32_t row) {
    static const char *const REMARKS[] = {
        [DIFF_MATCHED] = "", [DIFF_ADDED] = " (added)", [DIFF_REMOVED] = " (not in the new run)"};
    diff_name_row(line, diff, row);
    buffer_printf(line, "%s, ", REMARKS[diff_status(&diff->rows.items[row])]);
    append_change(line, diff, diff_pair(diff, row));
}

static void append_run(struct buffer *line, const char *side, const struct profile *profile) {
    buffer_printf(line, "%s: %s, %s", side, profile->file,
                  profile->workload ? profile->workload : profile->format);
    if (profile->machine.name)
        buffer_printf(line, " on %s", profile->machine.name);
    buffer_append_text(line, profile->complete ? "" : " (INCOMPLETE)");
}

/* A real device's clock drifts from run to run. That does not matter if the change in cycles is
 * most of the change in time. */
static bool cycles_explain_time(const struct diff *diff) {
    const struct profile *base = diff->profiles[SIDE_BASE], *new = diff->profiles[SIDE_NEW];
    struct row_pair pair = diff_scope(diff);
    struct breakdown delta = diff_breakdown(diff, pair);
    double part = metrics_ratio(delta.core_cycles, pair.rows[SIDE_BASE]->core_cycles) /
                  diff_growth(diff, pair);
    return base->measures_time && new->measures_time &&
           base->cores == new->cores &&delta.known &&fabs(part - 1) < 0.5;
}

/* No category is named if the cores or clocks differ, since they change the time by themselves. */
static void append_cause(struct buffer *line, const struct diff *diff) {
    struct cause cause = diff_cause(diff, diff_scope(diff));
    bool rebalanced = diff_is_rebalanced(diff, diff_scope(diff));
    if (!rebalanced && (cause.delta == 0 || !(diff->by_core_cycles || cycles_explain_time(diff))))
        return;
    buffer_append_text(line, "Main cause: ");
    if (rebalanced) {
        buffer_append_text(line, "work moved between cores, or in time");
        return;
    }
    diff_name_cause(line, cause);
    if (cause.measure && cause.measure->meaning.waits_on)
        buffer_printf(line, " (%s)", cause.measure->meaning.waits_on);
    struct breakdown delta = diff_breakdown(diff, diff_scope(diff));
    buffer_printf(line, ", %s", number_delta(cause.delta).text);
    if (delta.known)
        buffer_printf(line, " of a net %s", number_delta(delta.core_cycles).text);
    buffer_append_text(line, " core cycles");
}

static void put_line(struct page *page, struct buffer *line) {
    if (line->size > 0)
        page_line(page, "%s", buffer_text(line));
    line->size = 0;
}

static void append_largest(struct buffer *line, const struct diff *diff) {
    uint32_t index = diff->ranked.count > 0 ? diff->ranked.items[0] : WHOLE_RUN;
    const struct diff_row *row = &diff->rows.items[index];
    if (index == WHOLE_RUN || row->has_children || diff->basis == BASIS_NONE ||
        (diff->ranked.count == 1 && diff->by_core_cycles))
        return;
    buffer_append_text(line, "Largest change: ");
    append_row(line, diff, index);
    if (row->cause.delta != 0 && row->cause.measure && row->cause.measure->kind == EVENT_BUSY)
        buffer_printf(line, ", most in the %s pipe", row->cause.measure->name);
}

void diff_print_headline(struct page *page, const struct diff *diff) {
    struct buffer line = {0};
    if (diff->basis != BASIS_NONE)
        append_change(&line, diff, diff_pair(diff, WHOLE_RUN));
    page_heading(page, "%s%s%s",
                 diff->basis != BASIS_SECONDS ? ""
                 : diff_is_per_step(diff)     ? "Time per step "
                                              : "Time ",
                 line.size ? buffer_text(&line) : "No cycles or time to compare",
                 diff_is_complete(diff) ? "" : " (INCOMPLETE)");
    line.size = 0;
    if (diff->filtered && diff->basis != BASIS_NONE) {
        buffer_append_text(&line, "All below is about the regions picked: ");
        append_change(&line, diff, diff_scope(diff));
        put_line(page, &line);
    }
    diff_append_activity_cause(&line, diff);
    put_line(page, &line);
    append_cause(&line, diff);
    put_line(page, &line);
    append_largest(&line, diff);
    put_line(page, &line);
    append_run(&line, "Base", diff->profiles[SIDE_BASE]);
    page_paragraph(page, "%s", buffer_text(&line));
    line.size = 0;
    append_run(&line, "New", diff->profiles[SIDE_NEW]);
    put_line(page, &line);
    diff_name_settings(&line, diff);
    put_line(page, &line);
    for (size_t i = 0; i < diff->notes.count; i++)
        page_line(page, "%s", diff->notes.items[i]);
    stream_release_text(page->stream, &line);
}

static void put_failure(struct page *page, const struct diff *diff, uint32_t row, size_t number) {
    struct buffer line = {0};
    buffer_append_text(&line, "Region ");
    append_row(&line, diff, row);
    uint32_t untimed = row_details(diff_pair(diff, row).rows[SIDE_NEW])->untimed;
    if (untimed > 0)
        buffer_printf(&line, "; no duration for %s of its calls", number_grouped(untimed).text);
    page_item(page, number, buffer_text(&line), NULL);
    stream_release_text(page->stream, &line);
}

static void put_gate(struct page *page, const struct diff *diff, const struct gate *gate) {
    const char *basis = diff->basis == BASIS_CYCLES ? "cycles"
                        : diff_is_per_step(diff)    ? "time per step"
                                                    : "time";
    bool passed = gate->verdict == GATE_PASSED;
    bool by_region =
        diff->filtered || (gate->failures.count > 0 && gate->failures.items[0] != WHOLE_RUN);
    if (gate->verdict == GATE_INCOMPLETE)
        page_heading(page, "Gate NOT PASSED: an input is incomplete");
    else if (by_region && !diff->filtered)
        page_heading(page, "Gate FAILED: the new run's %s leaves out calls that have none", basis);
    else if (!by_region)
        page_heading(page, "Gate %s: the run's %s grew by %smore than %g%%",
                     passed ? "passed" : "FAILED", basis, passed ? "no " : "", gate->percent);
    else
        page_heading(page, "Gate %s: %zu of %zu regions %s the limit of +%g%% in %s",
                     passed ? "passed" : "FAILED", passed ? gate->checked : gate->failures.count,
                     gate->checked, passed ? "met" : "did not meet", gate->percent, basis);
    for (size_t i = 0; by_region && i < MIN(gate->failures.count, MOST_FAILURES); i++)
        put_failure(page, diff, gate->failures.items[i], i + 1);
    if (by_region && gate->failures.count > MOST_FAILURES)
        page_paragraph(page, "… and %zu more; --json lists them all.",
                       gate->failures.count - MOST_FAILURES);
    if (gate->unpaired > 0 && gate->verdict != GATE_INCOMPLETE)
        page_paragraph(page, "Of those that met it, %zu %s in only one of the runs.",
                       gate->unpaired, gate->unpaired == 1 ? "is" : "are");
}

void diff_print(struct page *page, const struct diff *diff, const struct gate *gate, size_t most) {
    diff_print_headline(page, diff);
    if (gate)
        put_gate(page, diff, gate);
    /* A terminal shows the runs' notes on standard error, which a posted report would lack. */
    for (size_t side = 0; page->format == PAGE_MARKDOWN && side < SIDES; side++)
        for (size_t i = 0; i < diff->profiles[side]->notes.count; i++)
            page_paragraph(page, "Note on %s: %s", diff->profiles[side]->file,
                           diff->profiles[side]->notes.items[i]);
    diff_print_tables(page, diff, most);
}
