/* Pipes overlap, so each has a column of its own, from 0 to 100%, beside one for the time. A row
 * is a region or, for an input that has only cores, a core. */
#include "analyze/metrics/rates.h"
#include "report/plot/chart.h"
#include "report/plot/rows.h"

enum { MOST_PIPES = 10, TIME_COLUMNS = 2, TRACK_HEADING = 22 };
static const double TRACK_FILL = 0.9; /* of a column */
enum { NARROW_TRACK_HEADING = 64 };   /* the titles stand upright there */

#define TRACK_COLOUR "#EFEFEF"
#define CAPTION "Each pipe's busy share of the cycles. Pipes overlap, and a blank is not measured."

struct columns {
    const struct parts *parts;
    const struct measure *pipes[MOST_PIPES];
    size_t count;
    const struct part *regions; /* the rows; NULL if they are cores */
    size_t first, rows;         /* the first pipe's column; the rows that are drawn */
    double longest;
};

/* By core, row 0 is the whole run, and runs are paired core by core. */
static double use_of(const struct columns *columns, size_t row, size_t side, size_t column) {
    const struct profile *profile = columns->parts->profiles[side];
    uint32_t measure = profile_find_measure(profile, EVENT_BUSY, columns->pipes[column]->name);
    if (measure == NO_INDEX)
        return NAN;
    if (columns->regions) {
        uint32_t index = columns->regions[row].regions[side];
        return index == NO_INDEX ? NAN
                                 : rates_use(profile, &profile->regions.items[index].row, measure);
    }
    const struct region *region = &profile->regions.items[WHOLE_RUN];
    if (row == 0)
        return rates_use(profile, &region->row, measure);
    const char *name = profile_core_name(columns->parts->profiles[0], (uint32_t)row - 1);
    uint32_t core = names_find(&profile->core_names, 0, name, strlen(name));
    if (core == NO_INDEX)
        return NAN;
    struct row own = profile_core_row(profile, &region->cores.items[core]);
    return rates_use(profile, &own, measure);
}

/* The pipes that have a figure in any row. */
static void find_pipes(struct columns *columns, const struct profile *profile) {
    const struct parts *parts = columns->parts;
    for (size_t i = 0; i < profile->measures.count && columns->count < MOST_PIPES; i++) {
        const struct measure *pipe = columns->pipes[columns->count] = &profile->measures.items[i];
        bool known = false;
        for (size_t bar = 0; bar < columns->rows * parts->sides; bar++)
            known |=
                !isnan(use_of(columns, bar / parts->sides, bar % parts->sides, columns->count));
        for (size_t earlier = 0; earlier < columns->count; earlier++)
            known &= strcmp(columns->pipes[earlier]->name, pipe->name) != 0;
        columns->count += known && pipe->kind == EVENT_BUSY;
    }
}

static void put_pipes(struct bar_rows *rows, const struct columns *columns, size_t row) {
    static const enum bucket BUCKET_OF_ROLE[ROLES] = {[ROLE_INBOUND] = BUCKET_DATA_EXTERNAL,
                                                      [ROLE_OUTBOUND] = BUCKET_DATA_EXTERNAL,
                                                      [ROLE_MAC] = BUCKET_MAC,
                                                      [ROLE_VECTOR] = BUCKET_COMPUTE,
                                                      [ROLE_OTHER] = BUCKET_OTHER};
    for (size_t column = 0; column < columns->count; column++)
        rows_tell_values(rows, columns->pipes[column]->name,
                         use_of(columns, row, SIDE_BASE, column),
                         use_of(columns, row, rows->sides - 1, column), number_percent);
    for (size_t side = 0; side < rows->sides; side++) {
        for (size_t column = 0; column < columns->count; column++) {
            double use = use_of(columns, row, side, column);
            double left = (double)(columns->first + column);
            if (isnan(use))
                continue;
            rows_bar(rows, side, left, left + TRACK_FILL, TRACK_COLOUR);
            rows_bar(rows, side, left, left + TRACK_FILL * fmin(use, 1),
                     chart_bucket_colour(BUCKET_OF_ROLE[columns->pipes[column]->meaning.role]));
        }
    }
}

static void put_scales(struct canvas *canvas, const struct columns *columns,
                       struct rectangle frame) {
    double count = (double)(columns->first + columns->count);
    double width = (frame.right - frame.left) / count, top = frame.top - 12;
    double below = frame.bottom + 12;
    canvas_command(canvas, "set xrange [0:%g]; unset xtics; unset border", count);
    if (columns->regions) {
        bool seconds = columns->parts->unit == PARTS_SECONDS;
        canvas_text(canvas, (struct point){frame.left, top}, (struct text_style){0}, "%s",
                    seconds ? "Time" : "Cycles");
        canvas_text(canvas, (struct point){frame.left + width * (1 + TRACK_FILL - 0.1), below},
                    (struct text_style){ALIGN_RIGHT, .colour = FAINT_INK}, "%s",
                    (seconds ? number_seconds : number_scaled)(columns->longest).text);
        canvas_text(canvas, (struct point){frame.left, below},
                    (struct text_style){.colour = FAINT_INK}, "0");
    }
    for (size_t column = 0; column < columns->count; column++) {
        double left = frame.left + width * (double)(columns->first + column);
        canvas_text(canvas,
                    (struct point){left + (canvas->narrow ? 6 : 0), top + (canvas->narrow ? 8 : 0)},
                    canvas->narrow ? (struct text_style){.angle = 90, .width = NARROW_TRACK_HEADING}
                                   : (struct text_style){.width = width - 4},
                    "%s", columns->pipes[column]->name);
        if (!canvas->narrow || column + 1 == columns->count)
            canvas_text(canvas, (struct point){left + width * TRACK_FILL, below},
                        (struct text_style){ALIGN_RIGHT, .colour = FAINT_INK}, "100%%");
    }
    canvas->height = below + CANVAS_MARGIN + 6;
}

bool chart_pipes(struct canvas *canvas, const struct chart_input *input,
                 const struct parts *parts) {
    struct columns columns = {.parts = parts,
                              .regions = parts->shown.items,
                              .first = TIME_COLUMNS,
                              .rows = parts->shown.count};
    for (size_t side = 0; side < parts->sides; side++) {
        find_pipes(&columns, parts->profiles[side]);
        for (size_t i = 0; i < parts->shown.count; i++)
            columns.longest = fmax(columns.longest, parts->shown.items[i].sizes[side].total);
    }
    if (columns.count == 0)
        return false;
    chart_heading(canvas, input, "Time and pipe use by region");
    canvas_caption(canvas, CAPTION);
    canvas_caption(
        canvas,
        parts->sides > 1
            ? "In each pair the base is above the new run; on the right is the change in time."
            : "On the right is each region's share of the time.");
    struct bar_rows rows = {.canvas = canvas, .sides = parts->sides};
    for (size_t i = 0; i < parts->shown.count; i++) {
        const struct part *part = &parts->shown.items[i];
        rows_add_part(&rows, parts, part);
        for (size_t side = 0; side < parts->sides; side++)
            rows_bar(&rows, side, 0,
                     part->sizes[side].total / columns.longest * (1 + TRACK_FILL - 0.1),
                     rows_plain_colour(&rows, side));
        put_pipes(&rows, &columns, i);
    }
    char name[80];
    snprintf(name, sizeof name, "(%s others)", number_unsigned(parts->rest_count).text);
    if (parts->rest_count > 0)
        rows_add(&rows, name, "%s", rows_part_figure(parts, &parts->rest).text);
    put_scales(canvas, &columns,
               rows_place(&rows, canvas->narrow ? NARROW_TRACK_HEADING : TRACK_HEADING));
    canvas_plot_boxes(canvas);
    return true;
}

void chart_core_pipes(struct canvas *canvas, const struct chart_input *input) {
    const struct profile *base = &input->runs->profile;
    struct parts parts = {.profiles = {base, &input->runs[input->count - 1].profile},
                          .sides = input->diff ? SIDES : 1};
    size_t cores = base->core_names.list.count, shown = MIN(cores, input->most_rows);
    struct columns columns = {.parts = &parts, .rows = 1 + shown};
    for (size_t side = 0; side < parts.sides; side++)
        find_pipes(&columns, parts.profiles[side]);
    chart_heading(canvas, input, "Pipe use by core");
    canvas_caption(canvas, CAPTION);
    if (parts.sides > 1)
        canvas_caption(canvas, "In each pair the base is above the new run.");
    if (shown < cores)
        canvas_caption(canvas, "%zu more cores are left out.", cores - shown);
    struct bar_rows rows = {.canvas = canvas, .sides = parts.sides};
    for (uint32_t row = 0; row < columns.rows; row++) {
        rows_add(&rows, row == 0 ? "(whole run)" : profile_core_name(base, row - 1), "%s", "");
        put_pipes(&rows, &columns, row);
    }
    put_scales(canvas, &columns,
               rows_place(&rows, canvas->narrow ? NARROW_TRACK_HEADING : TRACK_HEADING));
    canvas_plot_boxes(canvas);
}
