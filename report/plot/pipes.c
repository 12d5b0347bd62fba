/* Pipes overlap, so each has a column of its own, from 0 to 100%, beside one for the time. */
#include "analyze/rates.h"
#include "report/plot/chart.h"
#include "report/plot/rows.h"

enum { MOST_PIPES = 10, FIRST_PIPE_COLUMN = 2, TRACK_HEADING = 22 };
static const double TRACK_FILL = 0.9; /* of a column */
#define TRACK_COLOUR "#EFEFEF"

struct columns {
    const struct parts *parts;
    const struct measure *pipes[MOST_PIPES];
    size_t count;
    double longest;
};

static double use_of(const struct columns *columns, const struct part *part, size_t side,
                     size_t column) {
    const struct profile *profile = columns->parts->profiles[side];
    uint32_t measure = profile_find_measure(profile, EVENT_BUSY, columns->pipes[column]->name);
    if (measure == NO_INDEX || part->regions[side] == NO_INDEX)
        return NAN;
    return rates_use(profile, &profile->regions.items[part->regions[side]].row, measure);
}

/* The pipes that have a figure in any row. */
static void find_pipes(struct columns *columns, const struct profile *profile) {
    const struct parts *parts = columns->parts;
    for (size_t i = 0; i < profile->measures.count && columns->count < MOST_PIPES; i++) {
        const struct measure *pipe = columns->pipes[columns->count] = &profile->measures.items[i];
        bool known = false;
        for (size_t row = 0; row < parts->shown.count * parts->sides; row++)
            known |= !isnan(use_of(columns, &parts->shown.items[row / parts->sides],
                                   row % parts->sides, columns->count));
        for (size_t earlier = 0; earlier < columns->count; earlier++)
            known &= strcmp(columns->pipes[earlier]->name, pipe->name) != 0;
        columns->count += known && pipe->kind == EVENT_BUSY;
    }
}

static void put_row(struct rows *rows, const struct columns *columns, const struct part *part) {
    static const enum bucket BUCKET_OF_ROLE[ROLES] = {[ROLE_INBOUND] = BUCKET_DATA_EXTERNAL,
                                                      [ROLE_OUTBOUND] = BUCKET_DATA_EXTERNAL,
                                                      [ROLE_MAC] = BUCKET_MAC,
                                                      [ROLE_VECTOR] = BUCKET_COMPUTE,
                                                      [ROLE_OTHER] = BUCKET_OTHER};
    rows_add_part(rows, columns->parts, part);
    for (size_t side = 0; side < rows->sides; side++) {
        rows_bar(rows, side, 0, part->sizes[side].total / columns->longest * (1 + TRACK_FILL - 0.1),
                 rows_plain_colour(rows, side));
        for (size_t column = 0; column < columns->count; column++) {
            double use = use_of(columns, part, side, column);
            double left = (double)(FIRST_PIPE_COLUMN + column);
            if (isnan(use))
                continue;
            rows_bar(rows, side, left, left + TRACK_FILL, TRACK_COLOUR);
            rows_bar(rows, side, left, left + TRACK_FILL * fmin(use, 1),
                     chart_bucket_colour(BUCKET_OF_ROLE[columns->pipes[column]->meaning.role]));
        }
    }
}

static void put_scales(struct canvas *canvas, const struct columns *columns, struct frame frame) {
    double count = (double)(FIRST_PIPE_COLUMN + columns->count);
    double width = (frame.right - frame.left) / count, top = frame.top - 12;
    double below = frame.bottom + 12;
    bool seconds = columns->parts->unit == PARTS_SECONDS;
    canvas_command(canvas, "set xrange [0:%g]; unset xtics; unset border", count);
    canvas_text(canvas, (struct point){frame.left, top}, (struct lettering){0}, "%s",
                seconds ? "Time" : "Cycles");
    canvas_text(canvas, (struct point){frame.left + width * (1 + TRACK_FILL - 0.1), below},
                (struct lettering){ALIGN_RIGHT, .colour = FAINT_INK}, "%s",
                (seconds ? number_seconds : number_scaled)(columns->longest).text);
    canvas_text(canvas, (struct point){frame.left, below}, (struct lettering){.colour = FAINT_INK},
                "0");
    for (size_t column = 0; column < columns->count; column++) {
        double left = frame.left + width * (double)(FIRST_PIPE_COLUMN + column);
        canvas_text(canvas, (struct point){left, top}, (struct lettering){.width = width - 4}, "%s",
                    columns->pipes[column]->name);
        canvas_text(canvas, (struct point){left + width * TRACK_FILL, below},
                    (struct lettering){ALIGN_RIGHT, .colour = FAINT_INK}, "100%%");
    }
    canvas->height = below + CANVAS_MARGIN + 6;
}

bool chart_pipes(struct canvas *canvas, const struct subject *subject, const struct parts *parts) {
    struct columns columns = {.parts = parts};
    for (size_t side = 0; side < parts->sides; side++) {
        find_pipes(&columns, parts->profiles[side]);
        for (size_t i = 0; i < parts->shown.count; i++)
            columns.longest = fmax(columns.longest, parts->shown.items[i].sizes[side].total);
    }
    if (columns.count == 0)
        return false;
    chart_heading(canvas, subject, "Time and pipe use by region");
    canvas_caption(
        canvas,
        "Each pipe's busy share of the cycles. Pipes overlap, and a blank is not measured.");
    canvas_caption(
        canvas,
        parts->sides > 1
            ? "In each pair the base is above the new run; on the right is the change in time."
            : "On the right is each region's share of the time.");
    struct rows rows = {.canvas = canvas, .sides = parts->sides};
    for (size_t i = 0; i < parts->shown.count; i++)
        put_row(&rows, &columns, &parts->shown.items[i]);
    char name[80];
    snprintf(name, sizeof name, "(%s others)", number_unsigned(parts->rest_count).text);
    if (parts->rest_count > 0)
        rows_add(&rows, name, "%s", rows_part_figure(parts, &parts->rest).text);
    put_scales(canvas, &columns, rows_place(&rows, TRACK_HEADING));
    canvas_plot_boxes(canvas);
    return true;
}
