#include "analyze/scope/passes.h"

void open_passes_follow(struct open_passes *open, const struct block *block,
                        const struct event *event) {
    const struct passes *now = open->innermost;
    if (event->kind == EVENT_REPEAT_END) {
        open->innermost = now->outer;
        return;
    }
    struct passes *level = open->levels + (now ? now - open->levels + 1 : 0);
    *level = passes_inside(now, event->value, block->repeats[event->name].period);
    open->innermost = level;
}

bool passes_spend(uint64_t *steps, uint64_t more, struct error *error) {
    return (*steps = events_add(*steps, 1, more)) <= LIMIT_PASS_STEPS ||
           FAIL(error,
                "the passes of its repeats overlap so irregularly that an exact sum takes over %d "
                "steps; record slices that are in flight together in one repeat, with one period",
                LIMIT_PASS_STEPS);
}

size_t passes_sort(const struct passes *passes, const struct passes *levels[LIMIT_REPEAT_NESTING]) {
    size_t depth = 0;
    for (; passes; passes = passes->outer) {
        size_t at = depth++;
        for (; at > 0 && levels[at - 1]->period < passes->period; at--)
            levels[at] = levels[at - 1];
        levels[at] = passes;
    }
    return depth;
}

struct clipping {
    const struct window *window;
    uint64_t length;
    const struct passes *levels[LIMIT_REPEAT_NESTING]; /* the longest period first */
    size_t depth;
    struct clipped *clipped;
    uint64_t *steps;
};

/* Adds the slice at all the passes of the levels from `at` on, which span `reach` together. */
static bool clip_levels(const struct clipping *clipping, size_t at, uint64_t start, uint64_t reach,
                        struct error *error) {
    const struct window *window = clipping->window;
    struct clipped *sum = clipping->clipped;
    if (at == clipping->depth) {
        struct clipped once = window_holds(window, start, start + clipping->length);
        sum->starts = events_add(sum->starts, 1, once.starts);
        sum->cycles = events_add(sum->cycles, 1, once.cycles);
        return true;
    }
    const struct passes *level = clipping->levels[at];
    reach -= (level->count - 1) * level->period;
    uint64_t end = start + reach + clipping->length;
    uint64_t inside = passes_before(level->count, level->period, start, window->from),
             past_inside = passes_before(level->count, level->period, end, window->end);
    for (uint64_t pass = passes_before(level->count, level->period, end, window->from),
                  past = passes_before(level->count, level->period, start, window->to);
         pass < past;) {
        if (pass >= inside && pass < past_inside) {
            uint64_t times = past_inside - pass;
            for (size_t i = at + 1; i < clipping->depth; i++)
                times = events_add(0, times, clipping->levels[i]->count);
            sum->starts = events_add(sum->starts, 1, times);
            sum->cycles = events_add(sum->cycles, times, clipping->length);
            pass = past_inside;
        } else if (!passes_spend(clipping->steps, 1, error) ||
                   !clip_levels(clipping, at + 1, start + pass++ * level->period, reach, error)) {
            return false;
        }
    }
    return true;
}

bool passes_clip(const struct passes *passes, const struct window *window, uint64_t start,
                 uint64_t end, struct clipped *clipped, uint64_t *steps, struct error *error) {
    uint64_t reach = passes_reach(passes), times = passes_times(passes);
    if (start >= window->from && end + reach < window->end) {
        *clipped = (struct clipped){times, events_add(0, times, end - start)};
        return true;
    }
    *clipped = (struct clipped){0};
    struct clipping clipping;
    clipping.window = window;
    clipping.length = end - start;
    clipping.depth = passes_sort(passes, clipping.levels);
    clipping.clipped = clipped;
    clipping.steps = steps;
    return clip_levels(&clipping, 0, start, reach, error);
}
