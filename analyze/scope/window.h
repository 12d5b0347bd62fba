/* The part of a run that a timeline or a view by site is about. */
#pragma once

#include "analyze/metrics/selection.h"

/* What the user asked for. */
struct scope {
    uint64_t from, to; /* `to` is left out */
    uint32_t first_core, last_core;
    struct globs regions;
};

#define WHOLE_SCOPE ((struct scope){.to = UINT64_MAX, .last_core = UINT32_MAX})

static inline bool scope_has_cycles(const struct scope *scope) {
    return scope->from > 0 || scope->to < UINT64_MAX;
}

static inline bool scope_has_cores(const struct scope *scope) {
    return scope->first_core > 0 || scope->last_core < UINT32_MAX;
}

/* The cycles from `from` up to `end`. Events must start before `to`, which equals `end` except at
 * the end of the run. There it is one more, so that events of no length in the last cycle count. */
struct window {
    uint64_t from, end, to;
};

static inline bool window_meets(const struct window *window, uint64_t start, uint64_t end) {
    return start < window->to && (end > window->from || start >= window->from);
}

static inline uint64_t window_clip(const struct window *window, uint64_t cycle) {
    return MIN(MAX(cycle, window->from), window->end);
}

static inline struct window scope_window(const struct scope *scope) {
    return (struct window){scope->from, scope->to, scope->to};
}

/* The part of the scope that lies between a first and a last cycle. */
static inline struct window window_of(const struct scope *scope, uint64_t first, uint64_t last) {
    return (struct window){MAX(scope->from, first), MIN(scope->to, last),
                           scope->to > last ? last + 1 : scope->to};
}
