/* The repeats that are open around an event. The event has a copy for each choice of their passes,
 * shifted by so many cycles. These functions count and find copies without listing them. */
#pragma once

#include "base/array.h"
#include "base/limits.h"
#include <stdint.h>

enum { LIMIT_INTERLEAVED_PASSES = 50000000 };

/* Start with nest_init. The copies must number less than 2^64. */
struct nest {
    uint32_t depth;
    /* Copies that interleave, as only busy slices and amounts can, are counted pass by pass. When
     * this runs out, the results are wrong and the caller must fail. */
    uint64_t work_left;
    struct nest_level {
        uint64_t count, period;
        uint64_t copies, reach; /* their number and the last one's shift, down to this level */
    } levels[LIMIT_REPEAT_NESTING + 1];
};

/* The cycles from `from` up to `to`, in which the copies sought start. */
struct starts {
    uint64_t from, to;
};

void nest_init(struct nest *nest);
void nest_push(struct nest *nest, uint64_t count, uint64_t period);

static inline const struct nest_level *nest_innermost(const struct nest *nest) {
    return &nest->levels[nest->depth];
}

/* How many copies of an event at `start` are before `cycle`. */
uint64_t nest_count_before(struct nest *nest, uint64_t start, uint64_t cycle);

static inline uint64_t nest_count(struct nest *nest, uint64_t start, struct starts starts) {
    return nest_count_before(nest, start, starts.to) - nest_count_before(nest, start, starts.from);
}

/* The shift of a copy, by its place in the order of recording. */
uint64_t nest_shift(const struct nest *nest, uint64_t copy);

/* Passes from `first` up to `end`. */
struct pass_range {
    uint64_t first, end;
};

/* The passes that meet `starts`, where pass 0 lasts from cycle `first` to `last`, both included. */
struct pass_range passes_meeting(uint64_t count, uint64_t period, uint64_t first, uint64_t last,
                                 struct starts starts);

/* Calls `take` with the cycle of each copy that nest_count counts, until it returns false. */
bool nest_list(const struct nest *nest, uint64_t start, struct starts starts,
               bool (*take)(void *context, uint64_t cycle), void *context);
