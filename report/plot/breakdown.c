/* Stacked buckets by region; or, for an input that has none, pipes or plain durations. */
#include "report/plot/chart.h"
#include "report/plot/rows.h"

static bool has_only_core_pipes(const struct chart_input *input) {
    for (size_t i = 0; i < input->count; i++) {
        const struct profile *profile = &input->runs[i].profile;
        if (profile->counts[EVENT_STALL] || profile->regions.count > 1 ||
            busiest_pipe_find(profile, profile_total(profile)).measure == NO_INDEX)
            return false;
    }
    return true;
}

static bool check(const struct chart_input *input, struct error *error) {
    const struct profile *last = &input->runs[input->count - 1].profile;
    enum parts_unit unit;
    return has_only_core_pipes(input) || parts_find_unit(&input->runs->profile, last, &unit) ||
           FAIL(error, "a breakdown needs cycles or durations%s",
                input->count > 1 ? ", and the same of both runs" : "");
}

/* Returns the buckets that it used. */
static unsigned put_bars(struct bar_rows *rows, const struct parts *parts, const struct part *part,
                         double scale) {
    unsigned used = 0;
    for (size_t side = 0; side < parts->sides; side++) {
        const struct part_size *size = &part->sizes[side];
        if (parts->unit != PARTS_CORE_CYCLES) {
            rows_bar(rows, side, 0, fmax(size->total, 0) * scale, rows_plain_colour(rows, side));
            continue;
        }
        double from = 0;
        for (size_t bucket = 0; bucket <= BUCKETS; bucket++) {
            double cycles = bucket < BUCKETS ? size->buckets[bucket] : size->unattributed;
            if (cycles <= 0)
                continue;
            rows_bar(rows, side, from, from + cycles * scale, chart_bucket_colour(bucket));
            from += cycles * scale;
            used |= 1U << bucket;
        }
    }
    return used;
}

/* One row for the regions not shown: their sum, or their mean if the sum would dwarf the others. */
static unsigned put_rest(struct bar_rows *rows, const struct parts *parts) {
    const struct part *rest = &parts->rest;
    bool mean = fmax(rest->sizes[0].total, rest->sizes[1].total) > 1.5 * rows->most;
    char name[80];
    snprintf(name, sizeof name, "(%s%s others)", mean ? "mean of " : "",
             number_unsigned(parts->rest_count).text);
    rows_add(rows, name, "%s%s", rows_part_figure(parts, rest).text,
             mean && parts->sides == 1 ? " in all" : "");
    rows_tell_part(rows, parts, rest);
    return put_bars(rows, parts, rest, mean ? 1 / (double)parts->rest_count : 1);
}

static void draw_bars(struct canvas *canvas, const struct chart_input *input,
                      const struct parts *parts) {
    struct bar_rows rows = {.canvas = canvas, .sides = parts->sides};
    unsigned used = 0;
    chart_heading(canvas, input,
                  parts->unit == PARTS_SECONDS ? "Time by region" : "Cycles by region");
    if (parts->sides > 1)
        canvas_caption(canvas, "In each pair the base is above the new run.");
    for (size_t i = 0; i < parts->shown.count; i++) {
        rows_add_part(&rows, parts, &parts->shown.items[i]);
        used |= put_bars(&rows, parts, &parts->shown.items[i], 1);
    }
    if (parts->rest_count > 0)
        used |= put_rest(&rows, parts);
    chart_legend(canvas, used);
    rows_plot(&rows, PARTS_UNIT_NAMES[parts->unit], parts->unit == PARTS_SECONDS);
}

static bool draw(struct canvas *canvas, const struct chart_input *input, struct error *error) {
    if (has_only_core_pipes(input)) {
        chart_core_pipes(canvas, input);
        return true;
    }
    struct parts parts;
    bool ok = parts_divide(&parts, &input->runs->profile, &input->runs->selection, input->diff,
                           input->most_rows, error);
    if (ok && (parts.unit == PARTS_CORE_CYCLES || !chart_pipes(canvas, input, &parts)))
        draw_bars(canvas, input, &parts);
    free(parts.shown.items);
    return ok;
}

const struct chart BREAKDOWN_CHART = {check, draw};
