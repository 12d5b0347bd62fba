/* Labels points on a chart without covering other points or labels. A label that finds no room is
 * left out, so add the most important first. */
#pragma once

#include "report/plot/canvas.h"

/* A label covers no obstacle. Its leader line may cross a passable one, but not a solid one
 * (another label or point), where the line would seem to start. */
enum obstacle_kind { OBSTACLE_PASSABLE, OBSTACLE_SOLID };

struct obstacle {
    struct rectangle box;
    enum obstacle_kind kind;
};

/* Start as `{.canvas = canvas, .frame = frame}`, and free `obstacles.items`. */
struct callouts {
    struct canvas *canvas;
    struct rectangle frame;
    bool insists; /* failing all else, a leader line may cross anything */
    ARRAY(struct obstacle) obstacles;
};

/* Keeps labels off a disc, or off a line that is `radius` thick on each side. */
void callouts_avoid(struct callouts *callouts, enum obstacle_kind kind, struct point from,
                    struct point to, double radius);

/* Whether such a line would cover nothing. */
bool callouts_have_room(const struct callouts *callouts, struct point from, struct point to,
                        double radius);

void callouts_add(struct callouts *callouts, struct point at, double radius, const char *name);
