/* The log-log axes of a roofline chart, and the roofs on it. */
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

/* Start as LOG_AXES_EMPTY. */
struct log_axes {
    struct point least, most; /* powers of ten */
    struct rectangle frame;
    bool per_second; /* rates, the roofs' too, are in trillions per second */
};
#define LOG_AXES_EMPTY                                                                             \
    ((struct log_axes){.least = {INFINITY, INFINITY}, .most = {-INFINITY, -INFINITY}})

/* Extends the axes to include a point. A NaN or infinite coordinate is ignored. */
void log_axes_cover(struct log_axes *axes, double intensity, double attained);

/* Makes room for the corners of the roofs. */
void log_axes_cover_roofs(struct log_axes *axes, const struct roofs *roofs);

/* Fixes the ranges, and places the axes. */
void log_axes_place(struct log_axes *axes, struct canvas *canvas, const char *operations);

/* A point's position in pixels. A region that moves no bytes goes at the right edge. */
struct point log_axes_point(const struct log_axes *axes, double intensity, double attained);

/* Draws and labels a run's roofs. Those of `base`, which may be NULL, are drawn faintly. */
void roofs_draw(const struct roofs *roofs, const struct roofs *base, const struct log_axes *axes,
                struct callouts *callouts);
