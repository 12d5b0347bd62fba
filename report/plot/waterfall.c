/* From the base to the new run in steps: by bucket, then again by region. The axis shows only the
 * change, so that a small one is as legible as a large one. */
#include "report/diff/labels.h"
#include "report/plot/chart.h"
#include "report/plot/rows.h"

#define TOTAL_COLOUR "#333333"

struct waterfall {
    struct bar_rows rows;
    const struct diff *diff;
    bool in_core_cycles; /* or else in the diff's cost */
    double base, level;  /* the run's size, and the change so far */
    unsigned used;
};

static bool check(const struct chart_input *input, struct error *error) {
    if (!input->diff)
        return FAIL(error, "a waterfall needs two runs: give BASE and NEW");
    return input->diff->basis != BASIS_NONE ||
           FAIL(error, "a waterfall needs cycles or durations, and the same of both runs");
}

static struct number_text size_text(const struct waterfall *waterfall, double size) {
    return waterfall->diff->basis == BASIS_SECONDS ? number_seconds(size) : number_fixed(size, 0);
}

/* Steps are shares of this, so that they add up. "Of base", in tables, is of a row's own base. */
static const char *whole_name(const struct waterfall *waterfall) {
    return waterfall->diff->filtered ? "selection" : "run";
}

static void put_step(struct waterfall *waterfall, const char *name, double change,
                     const char *colour) {
    struct bar_rows *rows = &waterfall->rows;
    if (waterfall->level != 0)
        canvas_command(rows->canvas,
                       "set arrow from %.12g, %g to %.12g, %g nohead front linecolor '%s' "
                       "linewidth 0.8",
                       waterfall->level, rows_bar_area(rows, 0).top, waterfall->level,
                       rows_bar_area(rows, 0).bottom + 1, FAINT_INK);
    struct number_text size =
        canvas_true_minus(number_signed(change, size_text(waterfall, fabs(change))));
    struct number_text share = rows_change(waterfall->base, waterfall->base + change);
    if (rows->canvas->narrow) {
        rows_add(rows, name, "%s", size.text);
        rows_tell(rows, "%s of the %s", share.text, whole_name(waterfall));
    } else {
        rows_add(rows, name, "%s (%s of the %s)", size.text, share.text, whole_name(waterfall));
    }
    rows_bar(rows, 0, waterfall->level, waterfall->level + change, colour);
    waterfall->level += change;
}

static void put_total(struct waterfall *waterfall, const char *name) {
    double total = waterfall->level;
    waterfall->level = 0;
    put_step(waterfall, name, total, TOTAL_COLOUR);
    waterfall->level = 0;
}

static void put_buckets(struct waterfall *waterfall, const struct breakdown *change) {
    for (size_t bucket = 0; bucket <= BUCKETS; bucket++) {
        int64_t cycles = bucket < BUCKETS ? change->buckets[bucket] : change->unattributed;
        if (cycles == 0)
            continue;
        put_step(waterfall, chart_bucket_name(bucket), (double)cycles, chart_bucket_colour(bucket));
        waterfall->used |= 1U << bucket;
    }
    put_total(waterfall, "All buckets");
    rows_add(&waterfall->rows, "", "%s", "");
}

static double own_change(const struct waterfall *waterfall, const struct diff_row *row) {
    double change = waterfall->in_core_cycles ? metrics_real(row->own_core_cycles) : row->own_cost;
    return isnan(change) ? 0 : change;
}

static void put_region(struct waterfall *waterfall, uint32_t index, struct buffer *name) {
    const struct diff_row *row = &waterfall->diff->rows.items[index];
    const struct measure *cause = row->cause.measure;
    const char *colour = rows_plain_colour(&waterfall->rows, SIDE_NEW);
    if (waterfall->in_core_cycles && row->cause.delta != 0 &&
        (!cause || cause->kind <= EVENT_STALL)) {
        size_t bucket = cause ? cause->meaning.bucket : BUCKETS;
        colour = chart_bucket_colour(bucket);
        waterfall->used |= 1U << bucket;
    }
    name->size = 0;
    if (index == WHOLE_RUN)
        buffer_append_text(name, row->has_children
                                     ? profile_rest_name(waterfall->diff->profiles[SIDE_NEW])
                                     : "(whole run)");
    else
        diff_name_row(name, waterfall->diff, index);
    if (diff_status(row) != DIFF_MATCHED)
        buffer_printf(name, " (%s)", DIFF_STATUS_NAMES[diff_status(row)]);
    else if (index != WHOLE_RUN && row->has_children)
        buffer_append_text(name, " (own)");
    put_step(waterfall, buffer_text(name), own_change(waterfall, row), colour);
}

static void put_regions(struct waterfall *waterfall, size_t most) {
    const struct diff *diff = waterfall->diff;
    struct buffer name = {0};
    size_t count = 0;
    double rest = 0;
    for (size_t i = 0; i < diff->ranked.count; i++) {
        double change = own_change(waterfall, &diff->rows.items[diff->ranked.items[i]]);
        if (change != 0 && ++count <= most)
            put_region(waterfall, diff->ranked.items[i], &name);
        else
            rest += change;
    }
    name.size = 0;
    buffer_printf(&name, "(%s others)", number_unsigned(count - MIN(count, most)).text);
    if (count > most)
        put_step(waterfall, buffer_text(&name), rest,
                 rows_plain_colour(&waterfall->rows, SIDE_NEW));
    put_total(waterfall, diff->filtered ? "All regions picked" : "All regions");
    buffer_release_part(&waterfall->rows.canvas->script, &name);
}

static bool draw(struct canvas *canvas, const struct chart_input *input, struct error *error) {
    (void)error;
    const struct diff *diff = input->diff;
    struct row_pair scope = diff_scope(diff);
    struct breakdown change = diff_breakdown(diff, scope);
    struct waterfall waterfall = {.rows = {.canvas = canvas, .sides = 1},
                                  .diff = diff,
                                  .in_core_cycles = diff->by_core_cycles && change.known};
    double sizes[SIDES];
    for (size_t side = 0; side < SIDES; side++)
        sizes[side] = waterfall.in_core_cycles ? (double)scope.rows[side]->core_cycles
                                               : diff_cost(diff, scope.rows[side]);
    bool seconds = diff->basis == BASIS_SECONDS;
    waterfall.base = sizes[SIDE_BASE];
    chart_heading(canvas, input, "What changed");
    canvas_caption(canvas, "From %s to %s%s.%s", size_text(&waterfall, sizes[SIDE_BASE]).text,
                   size_text(&waterfall, sizes[SIDE_NEW]).text,
                   waterfall.in_core_cycles ? " core cycles"
                   : seconds                ? ""
                                            : " cycles",
                   waterfall.in_core_cycles ? " A region has the colour of its main cause." : "");
    if (waterfall.in_core_cycles)
        put_buckets(&waterfall, &change);
    put_regions(&waterfall, input->most_rows);
    chart_legend(canvas, waterfall.used);
    canvas_command(canvas, "set yzeroaxis linetype 1 linecolor '%s'", FAINT_INK);
    rows_plot(&waterfall.rows,
              waterfall.in_core_cycles ? "Change in core cycles"
              : seconds                ? "Change in time"
                                       : "Change in cycles",
              seconds);
    return true;
}

const struct chart DIFF_CHART = {check, draw};
