#include "report/plot/canvas.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "report/output/escape.h"

enum { SWATCH_SIZE = 11, AXIS_HEIGHT = 56, TITLE_SIZE = 15, MOST_TICS = 8 };

void canvas_release(struct canvas *canvas) {
    buffer_release(&canvas->script);
    buffer_release(&canvas->boxes);
    buffer_release(&canvas->overlay);
}

void hint_line(struct buffer *hint, const char *format, ...) {
    struct buffer text = {0};
    BUFFER_PRINTF_ARGUMENTS(&text, format);
    escape_html(hint, buffer_text(&text));
    buffer_append(hint, "\n", 1);
    buffer_release_part(hint, &text);
}

void canvas_hint(struct canvas *canvas, struct rectangle area, uint32_t region, const char *hint) {
    buffer_printf(&canvas->overlay,
                  "<rect class=\"hint\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"",
                  area.left, area.top, area.right - area.left, area.bottom - area.top);
    if (region != NO_INDEX)
        buffer_printf(&canvas->overlay, " data-region=\"%u\"", (unsigned)region);
    buffer_printf(&canvas->overlay, "><title>%s</title></rect>\n", hint);
}

void canvas_command(struct canvas *canvas, const char *format, ...) {
    BUFFER_PRINTF_ARGUMENTS(&canvas->script, format);
    buffer_append(&canvas->script, "\n", 1);
}

struct number_text canvas_true_minus(struct number_text number) {
    struct number_text figure = number;
    if (*number.text == '-')
        snprintf(figure.text, sizeof figure.text, "−%.44s", number.text + 1);
    return figure;
}

/* Without Arial, Debian sets text in DejaVu Sans, which is this much wider. */
static const double STAND_IN_WIDENING = 1.13;

/* Estimated from the letter widths of Arial. */
static double width_in_ems(const char *text) {
    size_t size = strlen(text);
    double ems = 0.56 * (double)printed_width(text, size);
    for (size_t i = 0; i < size; i++)
        ems += strchr("MWmw@%", text[i])             ? 0.36
               : text[i] >= 'A' && text[i] <= 'Z'    ? 0.15
               : strchr(" .,:;'/()ijlftr-", text[i]) ? -0.22
                                                     : 0;
    return STAND_IN_WIDENING * ems;
}

double canvas_text_width(struct canvas *canvas, const char *text) {
    struct buffer printable = {0};
    escape_terminal(&printable, text);
    double width = TEXT_SIZE * width_in_ems(buffer_text(&printable));
    buffer_release_part(&canvas->script, &printable);
    return width;
}

/* gnuplot expands backticks and macros before it parses, and those stages disagree on where a quote
 * ends. So special characters are written as octal escapes, which it decodes last. Its SVG driver
 * lets "&#" and "]]>" through as markup, so an invisible joiner is put inside those. */
static void put_quoted(struct buffer *script, const char *text) {
    buffer_append(script, "\"", 1);
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte >= 0x80 || isalnum(byte) || strchr(" _.,:/()+-=%", byte))
            buffer_append(script, text, 1);
        else
            buffer_printf(script, "\\0%03o", byte);
        if (strncmp(text, "&#", 2) == 0 || strncmp(text, "]>", 2) == 0)
            buffer_append_text(script, "\u2060");
    }
    buffer_append(script, "\"", 1);
}

static void put_shortened(struct buffer *script, const char *text, double width) {
    struct buffer printable = {0}, fitted = {0};
    escape_terminal(&printable, text);
    size_t columns = printed_width(buffer_text(&printable), printable.size);
    printed_shorten(&fitted, buffer_text(&printable), columns);
    for (double ems; width > 0 && columns > 4 &&
                     (ems = width_in_ems(buffer_text(&fitted))) * TEXT_SIZE > width + 0.01;) {
        columns = MAX((size_t)((double)columns * width / TEXT_SIZE / ems), 4);
        fitted.size = 0;
        printed_shorten(&fitted, buffer_text(&printable), columns);
    }
    put_quoted(script, buffer_text(&fitted));
    buffer_release_part(script, &printable);
    buffer_release_part(script, &fitted);
}

void canvas_text(struct canvas *canvas, struct point at, struct text_style style,
                 const char *format, ...) {
    static const char *const ALIGNMENTS[] = {"left", "center", "right"};
    struct buffer text = {0}, *script = &canvas->script;
    BUFFER_PRINTF_ARGUMENTS(&text, format);
    buffer_append_text(script, "set label ");
    put_shortened(script, buffer_text(&text), style.width);
    buffer_printf(script, " at screen X(%.1f), Y(%.1f) %s front noenhanced textcolor '%s'", at.x,
                  at.y, ALIGNMENTS[style.alignment], style.colour ? style.colour : INK);
    if (style.angle != 0)
        buffer_printf(script, " rotate by %.1f", style.angle);
    if (style.title)
        buffer_printf(script, " font ',%d'", TITLE_SIZE);
    buffer_append(script, "\n", 1);
    buffer_release_part(script, &text);
}

void canvas_line(struct canvas *canvas, struct point from, struct point to, const char *colour) {
    canvas_command(canvas,
                   "set arrow from screen X(%.1f), Y(%.1f) to screen X(%.1f), Y(%.1f) nohead front "
                   "linecolor '%s' linewidth 0.8",
                   from.x, from.y, to.x, to.y, colour);
}

void canvas_title(struct canvas *canvas, const char *title) {
    canvas_text(canvas, (struct point){CANVAS_MARGIN, CANVAS_MARGIN + 6},
                (struct text_style){.title = true}, "%s", title);
    canvas->height = CANVAS_MARGIN + LINE_HEIGHT;
}

/* Ends the text at the last space up to which it fits, and returns the rest; or NULL if it fits
 * whole or has no such space. */
static char *break_line(char *text, double width) {
    char *last = NULL;
    for (char *space = text; (space = strchr(space, ' ')); space++) {
        *space = '\0';
        bool fits = TEXT_SIZE * width_in_ems(text) <= width;
        *space = ' ';
        if (!fits && last)
            break;
        last = space;
    }
    if (!last || TEXT_SIZE * width_in_ems(text) <= width)
        return NULL;
    *last = '\0';
    return last + 1;
}

void canvas_caption(struct canvas *canvas, const char *format, ...) {
    double width = canvas_width(canvas) - 2 * CANVAS_MARGIN;
    int most_lines = canvas->narrow ? 6 : 3;
    struct buffer text = {0};
    BUFFER_PRINTF_ARGUMENTS(&text, format);
    char *line = *buffer_text(&text) ? text.bytes : NULL;
    for (int number = 1; line; number++) {
        char *rest = number < most_lines ? break_line(line, width) : NULL;
        canvas_text(canvas, (struct point){CANVAS_MARGIN, canvas->height + LINE_HEIGHT / 2.0},
                    (struct text_style){.colour = FAINT_INK, .width = width}, "%s", line);
        canvas->height += LINE_HEIGHT;
        line = rest;
    }
    buffer_release_part(&canvas->script, &text);
}

void canvas_legend(struct canvas *canvas, const char *colour, const char *name) {
    struct point *at = &canvas->legend;
    double width = SWATCH_SIZE + 5 + canvas_text_width(canvas, name);
    if (at->x == 0 || at->x + width > canvas_width(canvas) - CANVAS_MARGIN) {
        canvas->height += LINE_HEIGHT + (at->x == 0 ? 6 : 0);
        *at = (struct point){CANVAS_MARGIN, canvas->height - LINE_HEIGHT / 2.0};
    }
    canvas_command(canvas,
                   "set object rectangle from screen X(%.1f), Y(%.1f) to screen X(%.1f), Y(%.1f) "
                   "front noclip fillcolor '%s' fillstyle solid noborder",
                   at->x, at->y - SWATCH_SIZE / 2.0, at->x + SWATCH_SIZE, at->y + SWATCH_SIZE / 2.0,
                   colour);
    canvas_text(canvas, (struct point){at->x + SWATCH_SIZE + 5, at->y}, (struct text_style){0},
                "%s", name);
    at->x += width + 16;
}

struct rectangle canvas_place_axes(struct canvas *canvas, double left, double right, double above,
                                   double height) {
    double top = canvas->height + 10 + above;
    struct rectangle frame = {left, top, right, top + height};
    canvas_command(canvas,
                   "set lmargin at screen X(%.1f); set rmargin at screen X(%.1f)\n"
                   "set tmargin at screen Y(%.1f); set bmargin at screen Y(%.1f)",
                   frame.left, frame.right, frame.top, frame.bottom);
    canvas->height = frame.bottom + AXIS_HEIGHT;
    return frame;
}

void canvas_x_title(struct canvas *canvas, const struct rectangle *frame, const char *title) {
    canvas_text(canvas, (struct point){(frame->left + frame->right) / 2, frame->bottom + 39},
                (struct text_style){.alignment = ALIGN_CENTRE}, "%s", title);
}

void canvas_y_title(struct canvas *canvas, const struct rectangle *frame, const char *title) {
    canvas_text(canvas, (struct point){CANVAS_MARGIN + 4, (frame->top + frame->bottom) / 2},
                (struct text_style){ALIGN_CENTRE, .angle = 90}, "%s", title);
}

/* 1, 2 or 5 times a power of ten. */
static double tic_step(double range) {
    double power = pow(10, floor(log10(range / MOST_TICS))), steps = range / power;
    return power * (steps <= MOST_TICS       ? 1
                    : steps <= 2 * MOST_TICS ? 2
                    : steps <= 5 * MOST_TICS ? 5
                                             : 10);
}

void canvas_x_axis(struct canvas *canvas, const struct rectangle *frame, double least, double most,
                   const char *quantity, bool seconds) {
    static const char *const MULTIPLES[2][5] = {
        {"", " (thousands)", " (millions)", " (billions)", " (trillions)"},
        {" (ns)", " (µs)", " (ms)", " (s)"}};
    double unit = seconds ? 1e-9 : 1;
    double step = fmax(tic_step((most - least) * (canvas->narrow ? 2.5 : 1)), seconds ? 0 : 1),
           first = ceil(least / step);
    size_t multiple = 0;
    /* Picks the largest unit in which the tics need at most one decimal. */
    while (multiple < (seconds ? 3U : 4U) && fmax(-least, most) >= 2000 * unit &&
           step > 99 * unit) {
        multiple++;
        unit *= 1000;
    }
    int decimals = (int)fmax(-floor(log10(step / unit) + 1e-9), 0);
    canvas_command(canvas, "set xrange [%.17g:%.17g]", least, most);
    buffer_append_text(&canvas->script, "set xtics (");
    for (int i = 0; i <= MOST_TICS && (first + i) * step <= most + step * 1e-9; i++) {
        double value = (first + i) * step + 0.0; /* never -0 */
        buffer_printf(&canvas->script, "%s'%s' %.17g", i ? ", " : "",
                      canvas_true_minus(number_fixed(value / unit, decimals)).text, value);
    }
    canvas_command(canvas, ")");
    char title[120];
    snprintf(title, sizeof title, "%s%s", quantity, MULTIPLES[seconds][multiple]);
    canvas_x_title(canvas, frame, title);
}

void canvas_box(struct canvas *canvas, struct rectangle box, const char *colour) {
    buffer_printf(&canvas->boxes, "%.12g %.12g %.6g %.6g 0x%s\n", box.left, box.right, box.top,
                  box.bottom, colour + 1);
}

void canvas_plot_boxes(struct canvas *canvas) {
    canvas->script.failed |= canvas->boxes.failed;
    canvas_command(canvas,
                   "# left right top bottom colour\n$boxes << END\n%sEND\n"
                   "plot $boxes using 1:3:1:2:3:4:5 with boxxyerror fillcolor rgb variable",
                   canvas->boxes.size ? buffer_text(&canvas->boxes) : "0 0 0 0 0\n");
}
