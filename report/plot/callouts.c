#include "report/plot/callouts.h"

#include <math.h>

enum { MOST_WIDTH = 170, HALF_HEIGHT = 7, RINGS = 6, RING_STEP = 12, SAMPLE_STEP = 4 };

static void add_obstacle(struct callouts *callouts, enum obstacle_kind kind, struct rectangle box) {
    struct error error;
    callouts->canvas->script.failed |=
        !ARRAY_PUSH(&callouts->obstacles, &error, (struct obstacle){box, kind});
}

static int count_steps(struct point from, struct point to) {
    return (int)fmin(hypot(to.x - from.x, to.y - from.y) / SAMPLE_STEP, CANVAS_WIDTH);
}

/* A line is approximated by a row of squares. This returns one of them. */
static struct rectangle square_at(struct point from, struct point to, int step, double radius) {
    double part = step ? (double)step / count_steps(from, to) : 0;
    double x = from.x + part * (to.x - from.x), y = from.y + part * (to.y - from.y);
    return (struct rectangle){x - radius, y - radius, x + radius, y + radius};
}

void callouts_avoid(struct callouts *callouts, enum obstacle_kind kind, struct point from,
                    struct point to, double radius) {
    for (int step = count_steps(from, to); step >= 0; step--)
        add_obstacle(callouts, kind, square_at(from, to, step, radius));
}

static bool overlap(struct rectangle a, struct rectangle b) {
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

static bool is_free(const struct callouts *callouts, struct rectangle box) {
    const struct rectangle *frame = &callouts->frame;
    if (box.left < frame->left + 2 || box.right > frame->right + CANVAS_MARGIN ||
        box.top < frame->top || box.bottom > frame->bottom)
        return false;
    for (size_t i = 0; i < callouts->obstacles.count; i++)
        if (overlap(box, callouts->obstacles.items[i].box))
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

/* Whether a leader line crosses no solid obstacle, apart from those at its start. */
static bool leader_is_clear(const struct callouts *callouts, struct point from, struct point to) {
    for (size_t i = 0; i < callouts->obstacles.count; i++) {
        const struct obstacle *obstacle = &callouts->obstacles.items[i];
        if (obstacle->kind != OBSTACLE_SOLID || overlap(obstacle->box, square_at(from, to, 0, 0)))
            continue;
        for (int step = count_steps(from, to); step > 0; step--)
            if (overlap(obstacle->box, square_at(from, to, step, 1)))
                return false;
    }
    return true;
}

/* A candidate position for a label: one of eight directions from its point, at some distance. */
struct placement {
    struct point edge, end; /* of the leader line */
    struct rectangle box;
    enum alignment alignment;
    bool needs_leader;
};

enum { DIRECTION_COUNT = 8, PLACEMENTS = RINGS * DIRECTION_COUNT };

static struct placement placement_at(struct point at, double radius, double width, size_t index) {
    static const struct point DIRECTIONS[DIRECTION_COUNT] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                                             {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    struct point direction = DIRECTIONS[index % DIRECTION_COUNT];
    size_t ring = index / DIRECTION_COUNT;
    double edge = radius / hypot(direction.x, direction.y),
           reach = radius + 3 + (double)ring * RING_STEP;
    struct point end = {at.x + direction.x * reach, at.y + direction.y * reach};
    struct point middle = {end.x + direction.x * width / 2,
                           end.y + (direction.x == 0 ? direction.y * HALF_HEIGHT : 0)};
    return (struct placement){{at.x + direction.x * edge, at.y + direction.y * edge},
                              {end.x - direction.x, end.y - direction.y},
                              {middle.x - width / 2, middle.y - HALF_HEIGHT, middle.x + width / 2,
                               middle.y + HALF_HEIGHT},
                              direction.x > 0   ? ALIGN_LEFT
                              : direction.x < 0 ? ALIGN_RIGHT
                                                : ALIGN_CENTRE,
                              ring > 0};
}

static void put_name(struct callouts *callouts, const struct placement *placement,
                     const char *name) {
    struct rectangle box = placement->box;
    double anchors[] = {[ALIGN_LEFT] = box.left,
                        [ALIGN_CENTRE] = (box.left + box.right) / 2,
                        [ALIGN_RIGHT] = box.right};
    canvas_text(
        callouts->canvas, (struct point){anchors[placement->alignment], box.top + HALF_HEIGHT},
        (struct text_style){placement->alignment, .width = box.right - box.left}, "%s", name);
    add_obstacle(callouts, OBSTACLE_SOLID,
                 (struct rectangle){box.left - 3, box.top, box.right + 3, box.bottom});
}

void callouts_add(struct callouts *callouts, struct point at, double radius, const char *name) {
    double width = fmin(canvas_text_width(callouts->canvas, name), MOST_WIDTH);
    for (size_t i = 0; i < PLACEMENTS * (callouts->insists ? 2U : 1U); i++) {
        struct placement placement = placement_at(at, radius, width, i % PLACEMENTS);
        if (!is_free(callouts, placement.box) ||
            (i < PLACEMENTS && !leader_is_clear(callouts, at, placement.end)))
            continue;
        put_name(callouts, &placement, name);
        if (placement.needs_leader) {
            canvas_line(callouts->canvas, placement.edge, placement.end, FAINT_INK);
            callouts_avoid(callouts, OBSTACLE_PASSABLE, placement.edge, placement.end, 1);
        }
        return;
    }
}
