/* The results of a sweep. Its axes span a grid, and each design is a point of that grid. */
#pragma once

#include "analyze/metrics/verdict.h"

struct axis_value {
    char *text;    /* as the user would type it */
    double number; /* or NaN */
};

/* Two values of an axis, of which the first surely costs less. */
struct cost_step {
    uint32_t cheap, dear;
};

struct sweep_axis {
    char *key;
    ARRAY(struct axis_value) values;
    size_t stride; /* from one value to the next, in points of the grid */
    /* Every such pair, or for numbers just each with the next, the cheapest first. Values that no
     * steps link do not compete. */
    ARRAY(struct cost_step) steps;
};

enum design_state { DESIGN_NOT_RUN, DESIGN_RAN, DESIGN_CANNOT_RUN };

enum pareto {
    PARETO_NO,
    PARETO_YES,
    PARETO_UNKNOWN, /* none that ran beats it, but a cheaper design has not been run */
};

struct design {
    size_t point;
    enum design_state state;
    int64_t cycles;
    double seconds;         /* NaN on a machine without a clock */
    struct verdict verdict; /* without its `words` */
    char *outcome;          /* the verdict for people, or why it cannot run */
    enum pareto pareto;
};

/* All zero is empty. */
struct sweep {
    const char *workload, *machine; /* their names; `machine` is NULL if it is an axis */
    ARRAY(struct sweep_axis) axes;
    size_t points;
    /* In the grid's order. If the sweep `doubles`, each axis has a resource's value and twice that,
     * and the designs are the machine itself, then one for each axis, the fastest first. */
    ARRAY(struct design) designs;
    bool doubles;
    double deadline; /* in seconds; infinite if there is none */
    bool complete;   /* it was not interrupted */
    struct notes notes;
};

static inline size_t axis_place(const struct sweep_axis *axis, size_t point) {
    return point / axis->stride % axis->values.count;
}

static inline const struct axis_value *axis_value_at(const struct sweep_axis *axis, size_t point) {
    return &axis->values.items[axis_place(axis, point)];
}

/* Once the designs have run: marks the Pareto designs, and ranks those of a sweep that doubles. */
bool sweep_judge(struct sweep *sweep, struct error *error);

/* Whether the design is a row of the results: it was tried, and meets the deadline. */
bool sweep_shows(const struct sweep *sweep, const struct design *design);

/* In a sweep that doubles: the axis that the design doubles, or NULL; and how many times faster it
 * is than the machine itself, or NaN. */
const struct sweep_axis *sweep_doubled_axis(const struct sweep *sweep, const struct design *design);
double sweep_speedup(const struct sweep *sweep, const struct design *design);

/* Appends "cores 8, ocm_bytes 4MB", or for a sweep that doubles "cores 4 → 8". */
void sweep_name_design(const struct sweep *sweep, const struct design *design, struct buffer *name);

void sweep_release(struct sweep *sweep);
