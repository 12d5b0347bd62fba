#include "report/plot/rows.h"

#include "report/output/escape.h"

enum { MOST_NAME_WIDTH = 360, NARROW_NAME_WIDTH = 150, MOST_FIGURE_WIDTH = 250, GAP = 8 };
enum { PATH_BYTES = 44 }; /* about what MOST_NAME_WIDTH holds */

const char *const PARTS_UNIT_NAMES[] = {
    [PARTS_CORE_CYCLES] = "Core cycles", [PARTS_SECONDS] = "Time", [PARTS_CYCLES] = "Cycles"};

void rows_add(struct bar_rows *rows, const char *name, const char *figure_format, ...) {
    struct buffer printable = {0}, shortened = {0}, figure = {0};
    struct chart_row row = {.region = NO_INDEX};
    struct error error;
    escape_terminal(&printable, name);
    printed_shorten(&shortened, buffer_text(&printable), ROW_NAME_BYTES / 5);
    snprintf(row.name, sizeof row.name, "%s", buffer_text(&shortened));
    BUFFER_PRINTF_ARGUMENTS(&figure, figure_format);
    snprintf(row.figure, sizeof row.figure, "%s", buffer_text(&figure));
    struct buffer *script = &rows->canvas->script;
    hint_line(&row.hint, "%s", name);
    if (*row.figure)
        hint_line(&row.hint, "%s", row.figure);
    if (!ARRAY_PUSH(&rows->list, &error, row)) {
        script->failed = true;
        buffer_release(&row.hint);
    }
    buffer_release_part(script, &printable);
    buffer_release_part(script, &shortened);
    buffer_release_part(script, &figure);
}

void rows_tell(struct bar_rows *rows, const char *format, ...) {
    struct buffer text = {0};
    BUFFER_PRINTF_ARGUMENTS(&text, format);
    if (rows->list.count > 0)
        hint_line(&rows->list.items[rows->list.count - 1].hint, "%s", buffer_text(&text));
    buffer_release_part(&rows->canvas->script, &text);
}

void rows_tell_values(struct bar_rows *rows, const char *name, double base, double new,
                      struct number_text (*format)(double)) {
    if (rows->sides > 1)
        rows_tell(rows, "%s: %s → %s", name, format(base).text, format(new).text);
    else
        rows_tell(rows, "%s: %s", name, format(base).text);
}

struct number_text rows_count(double value) {
    return number_fixed(value, 0);
}

void rows_tell_part(struct bar_rows *rows, const struct parts *parts, const struct part *part) {
    const struct part_size *base = part->sizes, *new = &part->sizes[SIDE_NEW];
    rows_tell_values(rows, PARTS_UNIT_NAMES[parts->unit], base->total, new->total,
                     parts->unit == PARTS_SECONDS ? number_seconds : rows_count);
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        if (base->buckets[bucket] > 0 || new->buckets[bucket] > 0)
            rows_tell_values(rows, BUCKET_NAMES[bucket], base->buckets[bucket],
                             new->buckets[bucket], rows_count);
}

struct number_text rows_change(double base, double new) {
    if (base <= 0 && new != base)
        return (struct number_text){"from 0"};
    return canvas_true_minus(number_growth(new == base ? 0 : diff_of_base(new - base, base)));
}

struct number_text rows_part_figure(const struct parts *parts, const struct part *part) {
    return parts->sides > 1 ? rows_change(part->sizes[0].total, part->sizes[1].total)
                            : number_percent(parts_share(parts, part));
}

const char *rows_plain_colour(const struct bar_rows *rows, size_t side) {
    return rows->sides > 1 && side == SIDE_BASE ? "#A9B4C0" : "#5B6B7D";
}

void rows_add_part(struct bar_rows *rows, const struct parts *parts, const struct part *part) {
    size_t side = part->regions[SIDE_BASE] == NO_INDEX ? SIDE_NEW : SIDE_BASE;
    struct buffer name = {0};
    profile_short_path(parts->profiles[side], part->regions[side], PATH_BYTES, &name);
    if (part->regions[side] == WHOLE_RUN)
        buffer_append_text(&name, part->has_children ? profile_rest_name(parts->profiles[side])
                                                     : "(whole run)");
    else if (part->has_children)
        buffer_append_text(&name, " (own)");
    rows_add(rows, buffer_text(&name), "%s", rows_part_figure(parts, part).text);
    rows_tell_part(rows, parts, part);
    if (rows->list.count > 0)
        rows->list.items[rows->list.count - 1].region = part->regions[parts->sides - 1];
    buffer_release_part(&rows->canvas->script, &name);
}

struct rectangle rows_bar_area(const struct bar_rows *rows, size_t side) {
    double row = (double)rows->list.count - 1;
    if (rows->sides == 1)
        return (struct rectangle){.top = row - 0.36, .bottom = row + 0.36};
    double top = side == SIDE_BASE ? row - 0.39 : row + 0.02;
    return (struct rectangle){.top = top, .bottom = top + 0.37};
}

void rows_bar(struct bar_rows *rows, size_t side, double from, double to, const char *colour) {
    struct rectangle box = rows_bar_area(rows, side);
    box.left = fmin(from, to);
    box.right = fmax(from, to);
    if (box.left < box.right)
        canvas_box(rows->canvas, box, colour);
    rows->least = fmin(rows->least, box.left);
    rows->most = fmax(rows->most, box.right);
}

struct rectangle rows_place(struct bar_rows *rows, double above) {
    struct canvas *canvas = rows->canvas;
    double names = 0, figures = 0, count = (double)MAX(rows->list.count, 1);
    for (size_t i = 0; i < rows->list.count; i++) {
        names = fmax(names, fmin(canvas_text_width(canvas, rows->list.items[i].name),
                                 canvas->narrow ? NARROW_NAME_WIDTH : MOST_NAME_WIDTH));
        figures = fmax(figures, fmin(canvas_text_width(canvas, rows->list.items[i].figure),
                                     MOST_FIGURE_WIDTH));
    }
    double pitch = (count <= 8 ? 30 : count <= 40 ? 21 : 16) + (rows->sides > 1 ? 10 : 0);
    struct rectangle frame = canvas_place_axes(canvas, CANVAS_MARGIN + names + GAP,
                                               canvas_width(canvas) - CANVAS_MARGIN - figures - GAP,
                                               above, count * pitch);
    canvas_command(canvas, "set yrange [%g:-0.5]; unset ytics; set border 1", count - 0.5);
    for (size_t i = 0; i < rows->list.count; i++) {
        double y = frame.top + ((double)i + 0.5) * pitch;
        canvas_text(canvas, (struct point){frame.left - GAP, y},
                    (struct text_style){ALIGN_RIGHT, .width = names}, "%s",
                    rows->list.items[i].name);
        canvas_text(canvas, (struct point){canvas_width(canvas) - CANVAS_MARGIN, y},
                    (struct text_style){ALIGN_RIGHT, FAINT_INK, .width = figures}, "%s",
                    rows->list.items[i].figure);
        struct chart_row *row = &rows->list.items[i];
        if (*row->name)
            canvas_hint(canvas,
                        (struct rectangle){0, y - pitch / 2, canvas_width(canvas), y + pitch / 2},
                        row->region, buffer_text(&row->hint));
        buffer_release_part(&canvas->overlay, &row->hint);
    }
    free(rows->list.items);
    return frame;
}

void rows_plot(struct bar_rows *rows, const char *quantity, bool seconds) {
    struct rectangle frame = rows_place(rows, 0);
    double most = rows->most > rows->least ? rows->most : 1;
    canvas_x_axis(rows->canvas, &frame, rows->least, most, quantity, seconds);
    canvas_plot_boxes(rows->canvas);
}
