#include "analyze/timeline/repeats/nest.h"

void nest_init(struct nest *nest) {
    nest->depth = 0;
    nest->work_left = LIMIT_INTERLEAVED_PASSES;
    nest->levels[0] = (struct nest_level){.copies = 1};
}

void nest_push(struct nest *nest, uint64_t count, uint64_t period) {
    const struct nest_level *outer = &nest->levels[nest->depth++];
    nest->levels[nest->depth] = (struct nest_level){count, period, outer->copies * count,
                                                    outer->reach + (count - 1) * period};
}

/* How many passes have a given point before `cycle`, if pass 0 has it at `point`. */
static uint64_t passes_before(uint64_t count, uint64_t period, uint64_t point, uint64_t cycle) {
    return cycle > point ? MIN(count, (cycle - point - 1) / period + 1) : 0;
}

struct pass_range passes_meeting(uint64_t count, uint64_t period, uint64_t first, uint64_t last,
                                 struct starts starts) {
    return (struct pass_range){passes_before(count, period, last, starts.from),
                               passes_before(count, period, first, starts.to)};
}

/* The passes of a level that have copies on both sides of, or in, `starts`. */
static struct pass_range passes_of(const struct nest *nest, const struct nest_level *level,
                                   uint64_t start, struct starts starts) {
    return passes_meeting(level->count, level->period, start,
                          start + nest_innermost(nest)->reach - level->reach, starts);
}

static uint64_t count_from_level(struct nest *nest, const struct nest_level *level, uint64_t start,
                                 uint64_t cycle) {
    struct pass_range cut = passes_of(nest, level, start, (struct starts){cycle, cycle});
    uint64_t copies = cut.first * (nest_innermost(nest)->copies / level->copies);
    for (uint64_t pass = cut.first; pass < cut.end && nest->work_left > 0; pass++) {
        nest->work_left -= cut.end - cut.first > 1;
        copies += count_from_level(nest, level + 1, start + pass * level->period, cycle);
    }
    return copies;
}

uint64_t nest_count_before(struct nest *nest, uint64_t start, uint64_t cycle) {
    if (cycle <= start)
        return 0;
    return cycle - start > nest_innermost(nest)->reach
               ? nest_innermost(nest)->copies
               : count_from_level(nest, &nest->levels[1], start, cycle);
}

uint64_t nest_shift(const struct nest *nest, uint64_t copy) {
    uint64_t shift = 0;
    for (const struct nest_level *level = nest_innermost(nest); copy > 0; level--) {
        shift += copy % level->count * level->period;
        copy /= level->count;
    }
    return shift;
}

static bool list_below(const struct nest *nest, const struct nest_level *level, uint64_t start,
                       struct starts starts, bool (*take)(void *, uint64_t), void *context) {
    if (level++ == nest_innermost(nest))
        return start < starts.from || start >= starts.to || take(context, start);
    struct pass_range passes = passes_of(nest, level, start, starts);
    for (uint64_t pass = passes.first; pass < passes.end; pass++)
        if (!list_below(nest, level, start + pass * level->period, starts, take, context))
            return false;
    return true;
}

bool nest_list(const struct nest *nest, uint64_t start, struct starts starts,
               bool (*take)(void *context, uint64_t cycle), void *context) {
    return list_below(nest, nest->levels, start, starts, take, context);
}
