/* Turns cycles into the whole nanoseconds that a trace viewer counts in. A slice that lies inside a
 * region still does after rounding. */
#pragma once

#include "analyze/scope/window.h"
#include "base/limits.h"

struct axis {
    uint64_t origin;
    double scale;           /* nanoseconds per cycle */
    double cycles_per_step; /* the most cycles that round to one nanosecond */
    unsigned shrinking;     /* powers of ten by which the scale is less than was asked */
};

/* A viewer reads times as doubles, so a window too long for those to be exact is shrunk. */
struct axis axis_make(const struct window *window, double nanoseconds_per_cycle);

static inline uint64_t axis_time(const struct axis *axis, uint64_t cycle) {
    return (uint64_t)(int64_t)((double)(cycle - axis->origin) * axis->scale + 0.5);
}

/* The regions open on a track. All zero is none. */
struct axis_nest {
    struct axis_frame {
        uint64_t end, begin_time, end_time;
    } frames[LIMIT_NESTING];
    size_t depth;
};

/* Closes the regions that have ended by `cycle`. */
static inline void axis_nest_reach(struct axis_nest *nest, uint64_t cycle) {
    while (nest->depth > 0 && nest->frames[nest->depth - 1].end <= cycle)
        nest->depth--;
}

/* The time of a cycle inside the open regions. Above 1 GHz a region's last cycle could round to its
 * end, where a viewer would draw it outside; so the last few are moved back by a nanosecond. */
static inline uint64_t axis_nest_time(const struct axis_nest *nest, const struct axis *axis,
                                      uint64_t cycle) {
    uint64_t time = axis_time(axis, cycle);
    if (nest->depth == 0)
        return time;
    const struct axis_frame *frame = &nest->frames[nest->depth - 1];
    if (cycle >= frame->end)
        return frame->end_time;
    double cycles_left = (double)(frame->end - cycle);
    if ((double)(int64_t)(frame->end_time - time) * axis->cycles_per_step < cycles_left) {
        uint64_t steps = (uint64_t)__builtin_ceil(cycles_left / axis->cycles_per_step);
        time = frame->end_time - MIN(steps, frame->end_time);
    }
    return MAX(time, frame->begin_time);
}

/* Opens a region, and gives its times. */
struct axis_frame axis_nest_open(struct axis_nest *nest, const struct axis *axis, uint64_t begin,
                                 uint64_t end);
