/* Notices, while a block is summed, whether a unit's slices may overlap. Nearly always each starts
 * after the one before has ended, and then their sum is the unit's busy time. */
#pragma once

#include "format/trace/trace.h"

/* The slices of one name in one block. */
struct unit_extent {
    uint64_t first, last; /* the least start; and, if they are in order, the last end */
    size_t position;      /* of the block, in the catalog */
    uint32_t unit;
    bool disordered; /* one starts before the one before it has ended */
};

struct unit_watch {
    uint64_t *ends; /* by slice name: where its latest slice ends, or UINT64_MAX before the first */
    struct unit_extent *extents; /* by slice name */
    uint32_t *seen;              /* the names that the block has */
    size_t seen_count;
};

/* Release the watch whatever the result. */
bool unit_watch_init(struct unit_watch *watch, const struct trace *trace, struct error *error);
void unit_watch_release(struct unit_watch *watch);

/* Starts a block. */
void unit_watch_clear(struct unit_watch *watch);

/* For unit_watch_add: the block's first slice of this name, or one that is out of order. */
void unit_watch_note(struct unit_watch *watch, uint32_t unit, uint64_t start);

/* Exec and stall slices may be given too, where that saves a branch. */
static inline void unit_watch_add(struct unit_watch *watch, uint32_t unit, uint64_t start,
                                  uint64_t cycles) {
    if (__builtin_expect(start < watch->ends[unit], 0))
        unit_watch_note(watch, unit, start);
    watch->ends[unit] = start + cycles;
}
