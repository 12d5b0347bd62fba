/* The log-log plane of a roofline chart, and the roofs on it. */
#pragma once

#include "analyze/metrics/roofline.h"
#include "report/plot/callouts.h"

/* A machine's peaks over all its cores, per cycle. NaN where it has none, or none is needed. */
struct roofs {
    double peaks[RESOURCES];
    /* A roof for each type of MAC. peaks[RESOURCE_MAC] is the highest. */
    struct mac_type macs[MOST_MAC_TYPES];
    /* Intensity counts loads and stores together, and both ports can work at once, so a region may
     * lie above the roof for reads. Only then is the roof for both drawn. */
    bool needs_both_ways;
};

/* Start as PLANE_EMPTY. */
struct plane {
    struct point least, most; /* powers of ten */
    struct frame frame;
};
#define PLANE_EMPTY ((struct plane){.least = {INFINITY, INFINITY}, .most = {-INFINITY, -INFINITY}})

/* Either may be NaN or infinite, and then does not count. */
void plane_cover(struct plane *plane, double intensity, double attained);

/* Makes room for the corners of the roofs. */
void plane_cover_roofs(struct plane *plane, const struct roofs *roofs);

/* Settles the ranges, and places the axes. */
void plane_place(struct plane *plane, struct canvas *canvas, const char *operations);

/* In pixels. What moves no bytes is at the right edge. */
struct point plane_point(const struct plane *plane, double intensity, double attained);

/* Draws and labels a run's roofs; and faintly, those of its base that differ, unless that is NULL.
 */
void roofs_draw(const struct roofs *roofs, const struct roofs *base, const struct plane *plane,
                struct callouts *callouts);
