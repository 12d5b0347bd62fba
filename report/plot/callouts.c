#include "report/plot/callouts.h"

#include <math.h>

enum { MOST_WIDTH = 170, HALF_HEIGHT = 7, RINGS = 6, RING_STEP = 12, SAMPLE_STEP = 4 };

static void take(struct callouts *callouts, enum obstacle_kind kind, struct frame box) {
    struct error error;
    callouts->canvas->script.failed |=
        !ARRAY_PUSH(&callouts->taken, &error, (struct obstacle){box, kind});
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

void callouts_avoid(struct callouts *callouts, enum obstacle_kind kind, struct point from,
                    struct point to, double radius) {
    for (int step = count_steps(from, to); step >= 0; step--)
        take(callouts, kind, square_at(from, to, step, radius));
}

static bool overlap(struct frame a, struct frame b) {
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

static bool is_free(const struct callouts *callouts, struct frame box) {
    const struct frame *frame = &callouts->frame;
    if (box.left < frame->left + 2 || box.right > frame->right + CANVAS_MARGIN ||
        box.top < frame->top || box.bottom > frame->bottom)
        return false;
    for (size_t i = 0; i < callouts->taken.count; i++)
        if (overlap(box, callouts->taken.items[i].box))
            return false;
    return true;
}

bool callouts_have_room(const struct callouts *callouts, struct point from, struct point to,
                        double radius) {
    for (int step = count_steps(from, to); step >= 0; step--)
        if (!is_free(callouts, square_at(from, to, step, radius)))
            return false;
    return true;
}

/* Whether a line out of a mark meets nothing solid, but for what covers its start. */
static bool way_is_clear(const struct callouts *callouts, struct point from, struct point to) {
    for (size_t i = 0; i < callouts->taken.count; i++) {
        const struct obstacle *obstacle = &callouts->taken.items[i];
        if (obstacle->kind != OBSTACLE_SOLID || overlap(obstacle->box, square_at(from, to, 0, 0)))
            continue;
        for (int step = count_steps(from, to); step > 0; step--)
            if (overlap(obstacle->box, square_at(from, to, step, 1)))
                return false;
    }
    return true;
}

/* A place for a name: in some direction from its mark, and some rings out. */
struct spot {
    struct point edge, end; /* of the line to it */
    struct frame box;
    enum alignment alignment;
    bool needs_line;
};

enum { WAYS = 8, SPOTS = RINGS * WAYS };

static struct spot spot_at(struct point at, double radius, double width, size_t index) {
    static const struct point DIRECTIONS[WAYS] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                                  {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    struct point way = DIRECTIONS[index % WAYS];
    size_t ring = index / WAYS;
    double edge = radius / hypot(way.x, way.y), reach = radius + 3 + (double)ring * RING_STEP;
    struct point end = {at.x + way.x * reach, at.y + way.y * reach};
    struct point middle = {end.x + way.x * width / 2,
                           end.y + (way.x == 0 ? way.y * HALF_HEIGHT : 0)};
    return (struct spot){{at.x + way.x * edge, at.y + way.y * edge},
                         {end.x - way.x, end.y - way.y},
                         {middle.x - width / 2, middle.y - HALF_HEIGHT, middle.x + width / 2,
                          middle.y + HALF_HEIGHT},
                         way.x > 0   ? ALIGN_LEFT
                         : way.x < 0 ? ALIGN_RIGHT
                                     : ALIGN_CENTRE,
                         ring > 0};
}

static void put_name(struct callouts *callouts, const struct spot *spot, const char *name) {
    struct frame box = spot->box;
    double anchors[] = {[ALIGN_LEFT] = box.left,
                        [ALIGN_CENTRE] = (box.left + box.right) / 2,
                        [ALIGN_RIGHT] = box.right};
    canvas_text(callouts->canvas, (struct point){anchors[spot->alignment], box.top + HALF_HEIGHT},
                (struct lettering){spot->alignment, .width = box.right - box.left}, "%s", name);
    take(callouts, OBSTACLE_SOLID,
         (struct frame){box.left - 3, box.top, box.right + 3, box.bottom});
}

void callouts_add(struct callouts *callouts, struct point at, double radius, const char *name) {
    double width = fmin(canvas_text_width(callouts->canvas, name), MOST_WIDTH);
    for (size_t i = 0; i < SPOTS; i++) {
        struct spot spot = spot_at(at, radius, width, i);
        if (!is_free(callouts, spot.box) || !way_is_clear(callouts, at, spot.end))
            continue;
        put_name(callouts, &spot, name);
        if (spot.needs_line) {
            canvas_line(callouts->canvas, spot.edge, spot.end, FAINT_INK);
            callouts_avoid(callouts, OBSTACLE_PASSABLE, spot.edge, spot.end, 1);
        }
        return;
    }
}
