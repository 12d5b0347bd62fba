#include "analyze/timeline/repeats/nest.h"

uint64_t nest_count(struct nest *nest, uint64_t start, struct starts starts) {
    struct clipped clipped = {0};
    struct error error;
    if (starts.to > start && nest->steps <= LIMIT_PASS_STEPS) {
        passes_allow(&nest->steps, 1);
        passes_clip(nest_passes(nest), &(struct window){starts.from, starts.to, starts.to}, start,
                    start, &clipped, &nest->steps, &error);
    }
    return clipped.starts;
}

struct listing {
    const struct passes *levels[LIMIT_REPEAT_NESTING];
    size_t depth;
    struct starts starts;
    bool (*take)(void *context, uint64_t cycle);
    void *context;
};

/* Lists the copies at the passes of the levels from `at` on, which span `reach` together. */
static bool list_from(const struct listing *listing, size_t at, uint64_t start, uint64_t reach) {
    if (at == listing->depth)
        return listing->take(listing->context, start);
    const struct passes *level = listing->levels[at];
    reach -= (level->count - 1) * level->period;
    struct pass_range passes =
        passes_meeting(level->count, level->period, start, start + reach, listing->starts);
    for (uint64_t pass = passes.first; pass < passes.end; pass++)
        if (!list_from(listing, at + 1, start + pass * level->period, reach))
            return false;
    return true;
}

bool nest_list(const struct nest *nest, uint64_t start, struct starts starts,
               bool (*take)(void *context, uint64_t cycle), void *context) {
    struct listing listing;
    listing.depth = passes_sort(nest_passes(nest), listing.levels);
    listing.starts = starts;
    listing.take = take;
    listing.context = context;
    return list_from(&listing, 0, start, passes_reach(nest_passes(nest)));
}

uint64_t nest_shift(const struct nest *nest, uint64_t copy) {
    uint64_t shift = 0;
    for (const struct passes *level = nest_passes(nest); level; level = level->outer) {
        shift += copy % level->count * level->period;
        copy /= level->count;
    }
    return shift;
}
