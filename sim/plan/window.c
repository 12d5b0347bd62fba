#include "sim/plan/window.h"

#include <math.h>

#include "base/array.h"
#include "sim/plan/rounding.h"

static uint64_t span_down(const struct sliding_window *window) {
    return window->filter_height + window->gaps_down;
}

static uint64_t span_across(const struct sliding_window *window) {
    return window->filter_width + window->gaps_across;
}

struct sliding_window window_without_skipped(struct sliding_window window) {
    if (window.stride_down > span_down(&window)) {
        window.stride_down = span_down(&window);
        window.height = MIN(window.height, window.out_height * window.stride_down);
    }
    if (window.stride_across > span_across(&window)) {
        window.stride_across = span_across(&window);
        window.width = MIN(window.width, window.out_width * window.stride_across);
    }
    return window;
}

uint64_t window_own_inputs(const struct sliding_window *window, uint64_t outputs) {
    return scale_up(window->height * window->width, outputs,
                    window->out_height * window->out_width);
}

/* The inputs of a rectangle of outputs. */
static uint64_t patch_inputs(const struct sliding_window *window, uint64_t rows, uint64_t columns) {
    return MIN((rows - 1) * window->stride_down + span_down(window), window->height) *
           MIN((columns - 1) * window->stride_across + span_across(window), window->width);
}

uint64_t window_inputs(const struct sliding_window *window, uint64_t outputs) {
    uint64_t rest = outputs % (window->out_height * window->out_width);
    if (rest == 0 ||
        (span_down(window) <= window->stride_down && span_across(window) <= window->stride_across))
        return window_own_inputs(window, outputs);
    /* The widest patch, the tallest or a square, whichever has the smallest halo. */
    uint64_t wide = MIN(rest, window->out_width), tall = MIN(rest, window->out_height);
    uint64_t side = (uint64_t)ceil(sqrt((double)rest));
    uint64_t read = MIN(patch_inputs(window, divide_up(rest, wide), wide),
                        patch_inputs(window, tall, divide_up(rest, tall)));
    if (side <= MIN(wide, tall))
        read = MIN(read, patch_inputs(window, side, side));
    return window_own_inputs(window, outputs - rest) + MAX(read, window_own_inputs(window, rest));
}

uint64_t window_shared_inputs(const struct sliding_window *window) {
    uint64_t rows = span_down(window) - MIN(span_down(window), window->stride_down);
    return MIN(rows, window->height) * window->width;
}
