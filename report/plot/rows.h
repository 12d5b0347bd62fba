/* The layout that all bar charts share. Each row has its name on the left and its
 * figure on the right. Row n is at y = n. */
#pragma once

#include "analyze/metrics/parts.h"
#include "base/text/number.h"
#include "report/plot/canvas.h"

enum { ROW_NAME_BYTES = 512 };

struct chart_row {
    char name[ROW_NAME_BYTES];
    char figure[160];
    struct buffer hint;
    uint32_t region; /* of the last run, or NO_INDEX */
};

/* Start as `{.canvas = canvas, .sides = 1 or 2}`. */
struct bar_rows {
    struct canvas *canvas;
    size_t sides; /* bars in a row: one for each run */
    ARRAY(struct chart_row) list;
    double least, most; /* of the bars so far, and zero */
};

/* Adds a row. A long name is shortened. */
void rows_add(struct bar_rows *rows, const char *name, const char *figure_format, ...)
    PRINTF_LIKE(3, 4);

/* Adds a row for a part: a region's path, or a word for what lies outside the regions. */
void rows_add_part(struct bar_rows *rows, const struct parts *parts, const struct part *part);

/* Adds a line to what the last row says under the pointer, which starts with its name and figure.
 */
void rows_tell(struct bar_rows *rows, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same for a quantity, with a value for each run. */
void rows_tell_values(struct bar_rows *rows, const char *name, double base, double new,
                      struct number_text (*format)(double));

/* The same for a part's size and buckets. */
void rows_tell_part(struct bar_rows *rows, const struct parts *parts, const struct part *part);
extern const char *const PARTS_UNIT_NAMES[];

/* A format for rows_tell_values(): 1,234. */
struct number_text rows_count(double value);

/* A part's share of the run; or with two runs, how it changed. */
struct number_text rows_part_figure(const struct parts *parts, const struct part *part);

/* As a signed percentage of the base. */
struct number_text rows_change(double base, double new);

/* The colour of a bar that is not split into buckets. */
const char *rows_plain_colour(const struct bar_rows *rows, size_t side);

/* Where a run's bar lies in the last row. */
struct rectangle rows_bar_area(const struct bar_rows *rows, size_t side);

/* Draws a segment of that bar. */
void rows_bar(struct bar_rows *rows, size_t side, double from, double to, const char *colour);

/* Places the frame and the rows' text, and releases the rows. The caller draws the x axis. */
struct rectangle rows_place(struct bar_rows *rows, double above);

/* The same with an x axis that holds all the bars; then ends the script. */
void rows_plot(struct bar_rows *rows, const char *quantity, bool seconds);
