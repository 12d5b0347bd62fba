#include "sim/plan/split.h"

/* Every count up to this is tried. */
enum { DENSE_COUNTS = 16 };

uint64_t split_cores(const struct core_split *split) {
    uint64_t cores = 1;
    for (size_t i = 0; i < SPLIT_DIMENSIONS; i++)
        cores *= split_count(split, i);
    return cores;
}

uint64_t split_fewer_cores(uint64_t count, uint64_t cores) {
    if (count <= DENSE_COUNTS)
        return count - 1;
    /* The most that leaves one more core for each part, while that is a real step. */
    uint64_t left = cores / count, roomier = left < DENSE_COUNTS ? cores / (left + 1) : 0;
    return MAX(MAX(power_below(count), roomier), count - count / 4);
}

static void split_from(const struct split_search *search, struct core_split *split, size_t level,
                       uint64_t cores);

/* Goes down to one core first, so that the visits run from the fewest cores to the most. */
static void split_among(const struct split_search *search, struct core_split *split, size_t level,
                        uint64_t cores, uint64_t count) {
    unsigned dimension = search->order[level];
    uint64_t part = divide_up(split->extents[dimension], count);
    count = divide_up(split->extents[dimension], part);
    uint64_t fewer = split_fewer_cores(count, cores);
    if (fewer > 0 && (search->cores_compete || level + 1 < SPLIT_DIMENSIONS))
        split_among(search, split, level, cores, fewer);
    split->parts[dimension] = part;
    split_from(search, split, level + 1, cores / count);
}

static void split_from(const struct split_search *search, struct core_split *split, size_t level,
                       uint64_t cores) {
    if (level == SPLIT_DIMENSIONS)
        search->visit(search->context, split);
    else
        split_among(search, split, level, cores, cores);
}

void split_each(const struct split_search *search, const uint64_t extents[SPLIT_DIMENSIONS]) {
    struct core_split split;
    memcpy(split.extents, extents, sizeof split.extents);
    memcpy(split.parts, search->pinned, sizeof split.parts);
    split_from(search, &split, search->pinned[0] ? SPLIT_DIMENSIONS : 0, search->cores);
}
