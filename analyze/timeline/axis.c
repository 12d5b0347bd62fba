#include "analyze/timeline/axis.h"

#include <math.h>

static const double LONGEST_NANOSECONDS = 1e15;

struct axis axis_make(const struct window *window, double nanoseconds_per_cycle) {
    struct axis axis = {.origin = window->from, .scale = nanoseconds_per_cycle};
    for (; (double)(window->end - window->from) * axis.scale > LONGEST_NANOSECONDS;
         axis.shrinking++)
        axis.scale /= 10;
    axis.cycles_per_step = fmax(ceil(1 / axis.scale - 1e-9), 1);
    return axis;
}

struct axis_frame axis_nest_open(struct axis_nest *nest, const struct axis *axis, uint64_t begin,
                                 uint64_t end) {
    axis_nest_reach(nest, begin);
    struct axis_frame frame = {end, axis_nest_time(nest, axis, begin),
                               axis_nest_time(nest, axis, end)};
    if (nest->depth < LIMIT_NESTING)
        nest->frames[nest->depth++] = frame;
    return frame;
}
