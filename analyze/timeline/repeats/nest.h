/* The repeats that are open around an event. The event has a copy for each choice of their passes,
 * shifted by so many cycles. These functions count and find copies without expanding the rest. */
#pragma once

#include "analyze/scope/passes.h"

/* Start as all zero. The copies must number less than 2^64. */
struct nest {
    struct passes levels[LIMIT_REPEAT_NESTING]; /* outermost first */
    uint32_t depth;
    uint64_t steps; /* as for passes_spend, which tells afterwards whether counts are sound */
};

/* The cycles from `from` up to `to`, in which the copies sought start. */
struct starts {
    uint64_t from, to;
};

static inline const struct passes *nest_passes(const struct nest *nest) {
    return nest->depth > 0 ? &nest->levels[nest->depth - 1] : NULL;
}

static inline void nest_push(struct nest *nest, uint64_t count, uint64_t period) {
    nest->levels[nest->depth] = passes_inside(nest_passes(nest), count, period);
    nest->depth++;
}

/* How many copies of an event at `start` there are in `starts`. */
uint64_t nest_count(struct nest *nest, uint64_t start, struct starts starts);

/* Calls `take` with the cycle of each of those copies, until it returns false. At least one
 * repeat must be open. */
bool nest_list(const struct nest *nest, uint64_t start, struct starts starts,
               bool (*take)(void *context, uint64_t cycle), void *context);

/* The shift of a copy, by its place in the order of recording. */
uint64_t nest_shift(const struct nest *nest, uint64_t copy);

struct pass_range {
    uint64_t first, end;
};

/* The passes that meet `starts`, where pass 0 lasts from cycle `first` to `last`, both included. */
static inline struct pass_range passes_meeting(uint64_t count, uint64_t period, uint64_t first,
                                               uint64_t last, struct starts starts) {
    return (struct pass_range){passes_before(count, period, last, starts.from),
                               passes_before(count, period, first, starts.to)};
}
