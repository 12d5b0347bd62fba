/* Names points on a chart without covering other points or names. Those that find no room go
 * without, so name the most important first. */
#pragma once

#include "report/plot/canvas.h"

/* A name covers neither. The line to it may cross what is passable; through another name or point,
 * it would seem to start there. */
enum obstacle_kind { OBSTACLE_PASSABLE, OBSTACLE_SOLID };

struct obstacle {
    struct frame box;
    enum obstacle_kind kind;
};

/* Start as `{.canvas = canvas, .frame = frame}`, and free `taken.items`. */
struct callouts {
    struct canvas *canvas;
    struct frame frame;
    ARRAY(struct obstacle) taken;
};

/* Keeps names off a disc, or off a line that is `radius` thick on each side. */
void callouts_avoid(struct callouts *callouts, enum obstacle_kind kind, struct point from,
                    struct point to, double radius);

/* Whether such a line would cover nothing. */
bool callouts_have_room(const struct callouts *callouts, struct point from, struct point to,
                        double radius);

void callouts_add(struct callouts *callouts, struct point at, double radius, const char *name);
