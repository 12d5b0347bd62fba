/* A block's busy slices with its repeats still folded, sorted by start at every level. */
#pragma once

#include "base/arena.h"
#include "format/trace/block.h"
#include "format/trace/event.h"

struct busy_slice {
    uint64_t start, end;
    uint32_t unit;
    uint32_t owner; /* its region or its site */
};

struct busy_slices {
    struct busy_slice *items;
    size_t count, capacity;
};

/* In a list of slices as a block gives them, these units mark a repeat's start and end. */
enum { BUSY_REPEAT = LIMIT_CATEGORIES, BUSY_REPEAT_END };

/* The mark for an EVENT_REPEAT or an EVENT_REPEAT_END. */
static inline struct busy_slice busy_mark(const struct event *event) {
    return (struct busy_slice){.unit = event->kind == EVENT_REPEAT ? BUSY_REPEAT : BUSY_REPEAT_END,
                               .owner = event->name};
}

/* A slice; or a repeat, from the first start in it to the last end. */
struct busy_item {
    struct busy_slice slice;
    const struct busy_repeat *repeat;
    uint32_t group; /* of units that are sorted together */
};

struct busy_items {
    struct busy_item *items;
    size_t count, capacity;
};

/* The slices of one group in a repeat. Cycles count from the first start in a pass. */
struct busy_repeat {
    uint64_t count, period;
    uint64_t span;    /* of one pass */
    uint64_t longest; /* of its slices */
    bool is_disjoint; /* no two slices overlap, at any passes */
    size_t size;
    struct busy_item *body;
    uint64_t *reaches; /* for each item, the latest end up to it */
};

/* Takes the marks and all between them out of `slices`, and appends the outermost repeats to
 * `repeats`. `groups` gives each unit's group, or is NULL if each unit is its own. */
bool busy_tree_build(struct busy_slices *slices, const struct block *block, const uint32_t *groups,
                     struct arena *arena, struct busy_items *repeats, struct error *error);

/* Sorts by group, then start, then owner. */
void busy_items_sort(struct busy_item *items, size_t count);
