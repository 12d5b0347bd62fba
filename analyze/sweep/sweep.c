#include "analyze/sweep/sweep.h"

/* What designs compete in: seconds, or on a machine without a clock cycles. */
static double duration_of(const struct design *design) {
    return design->state != DESIGN_RAN ? INFINITY
           : isnan(design->seconds)    ? (double)design->cycles
                                       : design->seconds;
}

/* Gives each point the least value of all points that are strictly cheaper. One pass along each
 * axis does it, so the time grows with the grid and not with its square. `own` is used up. */
static void find_least_of_cheaper(const struct sweep *sweep, double *own, double *cheaper) {
    for (size_t point = 0; point < sweep->points; point++)
        cheaper[point] = INFINITY;
    for (size_t i = 0; i < sweep->axes.count; i++) {
        const struct sweep_axis *axis = &sweep->axes.items[i];
        for (size_t line = 0; line < sweep->points / axis->values.count; line++) {
            size_t start = (line - line % axis->stride) * axis->values.count + line % axis->stride;
            for (size_t k = 0; k < axis->steps.count; k++) {
                size_t cheap = start + axis->steps.items[k].cheap * axis->stride;
                size_t dear = start + axis->steps.items[k].dear * axis->stride;
                cheaper[dear] = fmin(cheaper[dear], own[cheap]);
                own[dear] = fmin(own[dear], own[cheap]);
            }
        }
    }
}

/* Marks as `mark` the Pareto designs that a cheaper one matches or beats, if each design that has
 * not been run takes `unrun_duration`. */
static void mark_beaten(struct sweep *sweep, double unrun_duration, enum pareto mark, double *own) {
    double *cheaper = own + sweep->points;
    for (size_t point = 0; point < sweep->points; point++)
        own[point] = unrun_duration;
    struct design *first = sweep->designs.items, *end = first + sweep->designs.count;
    for (const struct design *design = first; design < end; design++)
        if (design->state != DESIGN_NOT_RUN)
            own[design->point] = duration_of(design);
    find_least_of_cheaper(sweep, own, cheaper);
    for (struct design *design = first; design < end; design++)
        if (design->pareto == PARETO_YES && cheaper[design->point] <= duration_of(design))
            design->pareto = mark;
}

static int compare_times(const void *left, const void *right) {
    const struct design *a = left, *b = right;
    double first = duration_of(a), second = duration_of(b);
    return first != second ? COMPARE(first, second) : COMPARE(b->point, a->point);
}

bool sweep_judge(struct sweep *sweep, struct error *error) {
    double *times = allocate(2 * sweep->points, sizeof *times, error);
    if (!times)
        return false;
    struct design *designs = sweep->designs.items;
    for (size_t i = 0; i < sweep->designs.count; i++)
        designs[i].pareto = designs[i].state == DESIGN_RAN ? PARETO_YES : PARETO_NO;
    mark_beaten(sweep, INFINITY, PARETO_NO, times);
    mark_beaten(sweep, 0, PARETO_UNKNOWN, times);
    free(times);
    if (sweep->doubles)
        qsort(designs + 1, sweep->designs.count - 1, sizeof *designs, compare_times);
    return true;
}

bool sweep_shows(const struct sweep *sweep, const struct design *design) {
    static const double ROUNDING = 1e-15; /* so that a design meets its own time */
    if (isinf(sweep->deadline))
        return design->state != DESIGN_NOT_RUN;
    return design->state == DESIGN_RAN && design->seconds <= sweep->deadline * (1 + ROUNDING);
}

const struct sweep_axis *sweep_doubled_axis(const struct sweep *sweep,
                                            const struct design *design) {
    for (size_t i = 0; sweep->doubles && i < sweep->axes.count; i++)
        if (sweep->axes.items[i].stride == design->point)
            return &sweep->axes.items[i];
    return NULL;
}

double sweep_speedup(const struct sweep *sweep, const struct design *design) {
    const struct design *base = sweep->designs.items;
    return sweep->doubles && base->state == DESIGN_RAN && design->state == DESIGN_RAN
               ? duration_of(base) / duration_of(design)
               : NAN;
}

void sweep_name_design(const struct sweep *sweep, const struct design *design,
                       struct buffer *name) {
    const struct sweep_axis *axis = sweep_doubled_axis(sweep, design);
    if (axis)
        buffer_printf(name, "%s %s → %s", axis->key, axis->values.items[0].text,
                      axis->values.items[1].text);
    else if (sweep->doubles)
        buffer_append_text(name, "(nothing)");
    for (size_t i = 0; !sweep->doubles && i < sweep->axes.count; i++) {
        axis = &sweep->axes.items[i];
        buffer_printf(name, "%s%s %s", i ? ", " : "", axis->key,
                      axis_value_at(axis, design->point)->text);
    }
}

void sweep_release(struct sweep *sweep) {
    for (size_t i = 0; i < sweep->axes.count; i++) {
        struct sweep_axis *axis = &sweep->axes.items[i];
        for (size_t k = 0; k < axis->values.count; k++)
            free(axis->values.items[k].text);
        free(axis->key);
        free(axis->values.items);
        free(axis->steps.items);
    }
    for (size_t i = 0; i < sweep->designs.count; i++)
        free(sweep->designs.items[i].outcome);
    free(sweep->axes.items);
    free(sweep->designs.items);
    notes_release(&sweep->notes);
}
