/* Builds a gnuplot script. Positions are in pixels from the top left, so that a chart is laid
 * out once for every format. All text goes through canvas_text, which alone quotes it. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/map.h"
#include "base/text/number.h"

enum { CANVAS_WIDTH = 900, NARROW_CANVAS_WIDTH = 440 };
enum { CANVAS_MARGIN = 16, LINE_HEIGHT = 18, TEXT_SIZE = 12 };

#define INK "#222222"
#define FAINT_INK "#666666"
#define RULE_COLOUR "#E4E4E4"

struct point {
    double x, y;
};

struct rectangle {
    double left, top, right, bottom;
};

enum alignment { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT };

/* All zero is plain, left-aligned text. */
struct text_style {
    enum alignment alignment;
    const char *colour;
    double angle; /* anticlockwise, in degrees */
    double width; /* longer text loses its middle; 0 for no limit */
    bool title;
};

/* All zero is an empty canvas. `script` remembers a failed allocation. */
struct canvas {
    struct buffer script;
    struct buffer boxes; /* the rows of $boxes */
    /* For a report: SVG to lay over the picture, which says what is drawn where. */
    struct buffer overlay;
    bool narrow;         /* for a phone's screen */
    double height;       /* of all that is placed so far */
    struct point legend; /* where its next entry goes; zero before the first */
};

void canvas_release(struct canvas *canvas);

static inline double canvas_width(const struct canvas *canvas) {
    return canvas->narrow ? NARROW_CANVAS_WIDTH : CANVAS_WIDTH;
}

/* A hint is what an area of a report's chart says under the pointer. The first adds a line of plain
 * text to one. The second places it; a click there opens `region`, unless that is NO_INDEX. */
void hint_line(struct buffer *hint, const char *format, ...) PRINTF_LIKE(2, 3);
void canvas_hint(struct canvas *canvas, struct rectangle area, uint32_t region, const char *hint);

/* Adds a gnuplot command. Never pass users' text: it is not quoted. */
void canvas_command(struct canvas *canvas, const char *format, ...) PRINTF_LIKE(2, 3);

/* `at` is the middle of the text's height. */
void canvas_text(struct canvas *canvas, struct point at, struct text_style style,
                 const char *format, ...) PRINTF_LIKE(4, 5);

/* Replaces a leading hyphen with a typographic minus sign. */
struct number_text canvas_true_minus(struct number_text number);

/* An estimate, which errs on the wide side. */
double canvas_text_width(struct canvas *canvas, const char *text);

void canvas_line(struct canvas *canvas, struct point from, struct point to, const char *colour);

/* These three add to the bottom of the canvas. Legend entries flow from left to right. */
void canvas_title(struct canvas *canvas, const char *title);
void canvas_caption(struct canvas *canvas, const char *format, ...) PRINTF_LIKE(2, 3);
void canvas_legend(struct canvas *canvas, const char *colour, const char *name);

/* Places the axes `above` pixels below the last thing added, and leaves room for the x axis. */
struct rectangle canvas_place_axes(struct canvas *canvas, double left, double right, double above,
                                   double height);

void canvas_x_title(struct canvas *canvas, const struct rectangle *frame, const char *title);
void canvas_y_title(struct canvas *canvas, const struct rectangle *frame, const char *title);

/* A linear x axis, in the multiple of cycles or seconds that suits its range. */
void canvas_x_axis(struct canvas *canvas, const struct rectangle *frame, double least, double most,
                   const char *quantity, bool seconds);

/* A filled box, in the axes' units; canvas_plot_boxes ends the script by drawing them all. */
void canvas_box(struct canvas *canvas, struct rectangle box, const char *colour);
void canvas_plot_boxes(struct canvas *canvas);
