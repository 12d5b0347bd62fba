#include "report/plot/callouts.h"

#include <math.h>

enum { MOST_WIDTH = 170, HALF_HEIGHT = 7, RINGS = 3, RING_STEP = 16, SAMPLE_STEP = 5 };

static void take(struct callouts *callouts, struct frame box) {
    struct error error;
    callouts->canvas->script.failed |= !ARRAY_PUSH(&callouts->taken, &error, box);
}

static int count_steps(struct point from, struct point to) {
    return (int)fmin(hypot(to.x - from.x, to.y - from.y) / SAMPLE_STEP, CANVAS_WIDTH);
}

/* A line is taken as a row of squares. */
static struct frame square_at(struct point from, struct point to, int step, double radius) {
    double part = step ? (double)step / count_steps(from, to) : 0;
    double x = from.x + part * (to.x - from.x), y = from.y + part * (to.y - from.y);
    return (struct frame){x - radius, y - radius, x + radius, y + radius};
}

void callouts_avoid(struct callouts *callouts, struct point from, struct point to, double radius) {
    for (int step = count_steps(from, to); step >= 0; step--)
        take(callouts, square_at(from, to, step, radius));
}

static bool is_free(const struct callouts *callouts, struct frame box) {
    const struct frame *frame = &callouts->frame;
    if (box.left < frame->left + 2 || box.right > frame->right + CANVAS_MARGIN ||
        box.top < frame->top || box.bottom > frame->bottom)
        return false;
    for (size_t i = 0; i < callouts->taken.count; i++) {
        const struct frame *other = &callouts->taken.items[i];
        if (box.left < other->right && other->left < box.right && box.top < other->bottom &&
            other->top < box.bottom)
            return false;
    }
    return true;
}

bool callouts_have_room(const struct callouts *callouts, struct point from, struct point to,
                        double radius) {
    for (int step = count_steps(from, to); step >= 0; step--)
        if (!is_free(callouts, square_at(from, to, step, radius)))
            return false;
    return true;
}

void callouts_add(struct callouts *callouts, struct point at, double radius, const char *name) {
    static const struct point WAYS[] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                        {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    double width = fmin(canvas_text_width(callouts->canvas, name), MOST_WIDTH);
    for (size_t attempt = 0; attempt < RINGS * COUNT_OF(WAYS); attempt++) {
        struct point way = WAYS[attempt % COUNT_OF(WAYS)];
        size_t ring = attempt / COUNT_OF(WAYS);
        double reach = radius + 3 + (double)ring * RING_STEP;
        struct point end = {at.x + way.x * reach, at.y + way.y * reach};
        struct point middle = {end.x + way.x * width / 2,
                               end.y + (way.x == 0 ? way.y * HALF_HEIGHT : 0)};
        struct frame box = {middle.x - width / 2, middle.y - HALF_HEIGHT, middle.x + width / 2,
                            middle.y + HALF_HEIGHT};
        if (!is_free(callouts, box))
            continue;
        take(callouts, (struct frame){box.left - 3, box.top, box.right + 3, box.bottom});
        enum alignment alignment = way.x > 0 ? ALIGN_LEFT : way.x < 0 ? ALIGN_RIGHT : ALIGN_CENTRE;
        canvas_text(callouts->canvas, (struct point){end.x, middle.y},
                    (struct lettering){alignment, .width = width}, "%s", name);
        if (ring > 0) {
            double edge = radius / hypot(way.x, way.y);
            struct point start = {at.x + way.x * edge, at.y + way.y * edge};
            canvas_line(callouts->canvas, start, (struct point){end.x - way.x, end.y - way.y},
                        FAINT_INK);
            callouts_avoid(callouts, start, end, 1);
        }
        return;
    }
}
