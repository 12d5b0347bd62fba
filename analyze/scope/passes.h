/* When something in a repeat's body happens: at every pass of each repeat around it. */
#pragma once

#include "analyze/scope/window.h"
#include "format/trace/block.h"
#include "format/trace/event.h"

/* A repeat, linked to those around it. NULL stands for no repeat: a single time. */
struct passes {
    uint64_t count, period;
    uint64_t times; /* the product of all the counts, up to UINT64_MAX */
    uint64_t reach; /* how much later the last time is than the first */
    const struct passes *outer;
};

static inline uint64_t passes_times(const struct passes *passes) {
    return passes ? passes->times : 1;
}

static inline uint64_t passes_reach(const struct passes *passes) {
    return passes ? passes->reach : 0;
}

static inline struct passes passes_inside(const struct passes *outer, uint64_t count,
                                          uint64_t period) {
    return (struct passes){count, period, events_add(0, passes_times(outer), count),
                           passes_reach(outer) + (count - 1) * period, outer};
}

/* How many passes have `cycle`, a cycle of the first pass, before `edge`. */
static inline uint64_t passes_before(uint64_t count, uint64_t period, uint64_t cycle,
                                     uint64_t edge) {
    return cycle < edge ? MIN((edge - cycle - 1) / period + 1, count) : 0;
}

static inline uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    return b == 0 ? a : greatest_common_divisor(b, a % b);
}

/* Up to UINT64_MAX. */
static inline uint64_t least_common_multiple(uint64_t a, uint64_t b) {
    return events_add(0, a / greatest_common_divisor(a, b), b);
}

/* Lists the repeats, the longest period first, and returns their number. The times are the same in
 * any order of the repeats, and in this order a cycle cuts the fewest passes. */
size_t passes_sort(const struct passes *passes, const struct passes *levels[LIMIT_REPEAT_NESTING]);

/* The repeats that are open while a block is read with its repeats folded. */
struct open_passes {
    const struct passes *innermost; /* starts as NULL */
    struct passes levels[LIMIT_REPEAT_NESTING];
};

/* Follows an EVENT_REPEAT or an EVENT_REPEAT_END. */
void open_passes_follow(struct open_passes *open, const struct block *block,
                        const struct event *event);

/* What a window holds of a slice at all its times. Both stop at UINT64_MAX. */
struct clipped {
    uint64_t starts, cycles;
};

/* For a slice that happens once. */
static inline struct clipped window_holds(const struct window *window, uint64_t start,
                                          uint64_t end) {
    return (struct clipped){start >= window->from && start < window->to,
                            window_clip(window, end) - window_clip(window, start)};
}

/* `start` and `end` are those of the first time. It looks into only the passes that an edge of the
 * window cuts, and fails if those are too many. `*steps` counts them, over any number of calls. */
bool passes_clip(const struct passes *passes, const struct window *window, uint64_t start,
                 uint64_t end, struct clipped *clipped, uint64_t *steps, struct error *error);

/* Counts work on passes that have to be taken one by one, and fails past LIMIT_PASS_STEPS. */
bool passes_spend(uint64_t *steps, uint64_t more, struct error *error);

/* Takes off the count what some stored events may cost, so that a long trace stays in the limit. */
static inline void passes_allow(uint64_t *steps, uint64_t events) {
    *steps -= MIN(*steps, events * LIMIT_PASS_STEPS_PER_EVENT);
}
