/* The frame that every bar chart shares: a row for each thing, with its name on the left and its
 * figure on the right. Row n is at y = n. */
#pragma once

#include "analyze/metrics/parts.h"
#include "base/text/number.h"
#include "report/plot/canvas.h"

enum { ROW_NAME_BYTES = 512 };

struct chart_row {
    char name[ROW_NAME_BYTES];
    char figure[160];
};

/* Start as `{.canvas = canvas, .sides = 1 or 2}`. */
struct rows {
    struct canvas *canvas;
    size_t sides; /* bars in a row: one for each run */
    ARRAY(struct chart_row) list;
    double least, most; /* of the bars so far, and zero */
};

/* Adds a row. A name of any length will do. */
void rows_add(struct rows *rows, const char *name, const char *figure_format, ...)
    PRINTF_LIKE(3, 4);

/* Adds a row for a part: a region's path, or a word for what lies outside the regions. */
void rows_add_part(struct rows *rows, const struct parts *parts, const struct part *part);

/* A part's share of the run; or with two runs, how it changed. */
struct number_text rows_part_figure(const struct parts *parts, const struct part *part);

/* As a signed percentage of the base. */
struct number_text rows_change(double base, double new);

/* For a bar that is of no one bucket. */
const char *rows_plain_colour(const struct rows *rows, size_t side);

/* Where a run's bar lies in the last row. */
struct frame rows_band(const struct rows *rows, size_t side);

/* A stretch of that bar. */
void rows_bar(struct rows *rows, size_t side, double from, double to, const char *colour);

/* Places the frame and the rows' text, and releases the rows. The x axis is the caller's. */
struct frame rows_place(struct rows *rows, double above);

/* The same with an x axis that holds all the bars; then ends the script. */
void rows_plot(struct rows *rows, const char *quantity, bool seconds);
