/* A sliding window as topologies and operator lists describe it, one direction at a time. */
#pragma once

#include "sim/graph/operation.h"

enum { AXIS_DOWN, AXIS_ACROSS, AXES };

struct window_axis {
    uint64_t input, filter, stride, dilation;
    uint64_t padding; /* of both ends together */
};

/* The inputs from a dilated filter's first tap to its last. */
static inline uint64_t window_axis_span(const struct window_axis *axis) {
    return (axis->filter - 1) * axis->dilation + 1;
}

/* The positions that so many neighbouring windows cover. */
static inline uint64_t window_axis_covered(const struct window_axis *axis, uint64_t windows) {
    return (windows - 1) * axis->stride + window_axis_span(axis);
}

/* The padding that frameworks call "same". */
static inline uint64_t window_axis_same_padding(const struct window_axis *axis) {
    return window_axis_span(axis) - 1;
}

static inline bool window_axis_fits(const struct window_axis *axis) {
    return window_axis_span(axis) <= axis->input + axis->padding;
}

/* As frameworks count them, rounding down. The filter must fit. */
static inline uint64_t window_axis_outputs(const struct window_axis *axis) {
    return (axis->input + axis->padding - window_axis_span(axis)) / axis->stride + 1;
}

static inline struct sliding_window window_of_axes(const struct window_axis axes[AXES]) {
    const struct window_axis *down = &axes[AXIS_DOWN], *across = &axes[AXIS_ACROSS];
    return (struct sliding_window){.height = down->input,
                                   .width = across->input,
                                   .filter_height = down->filter,
                                   .filter_width = across->filter,
                                   .stride_down = down->stride,
                                   .stride_across = across->stride,
                                   .gaps_down = window_axis_span(down) - down->filter,
                                   .gaps_across = window_axis_span(across) - across->filter,
                                   .out_height = window_axis_outputs(down),
                                   .out_width = window_axis_outputs(across)};
}
