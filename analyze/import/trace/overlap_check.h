/* Notices, while a block is summed, whether a unit's slices may overlap. Nearly always each starts
 * after the one before has ended, and then their sum is the unit's busy time. */
#pragma once

#include "format/trace/trace.h"

/* The slices of one name in one block. */
struct unit_extent {
    uint64_t first, last; /* the earliest start, and the last end if the slices are in order */
    size_t position;      /* of the block, in the catalog */
    uint32_t unit;
    bool disordered; /* one starts before the one before it has ended */
};

struct overlap_check {
    struct unit_extent *extents; /* by slice name; `last` is UINT64_MAX before the first slice */
    uint32_t *seen;              /* the names that the block has */
    size_t seen_count;
};

/* Release the check whatever the result. */
bool overlap_check_init(struct overlap_check *check, const struct trace *trace,
                        struct error *error);
void overlap_check_release(struct overlap_check *check);

/* Starts a block. */
void overlap_check_clear(struct overlap_check *check);

/* For overlap_check_add: the block's first slice of this name, or one that is out of order. */
void overlap_check_note(struct overlap_check *check, uint32_t unit, uint64_t start);

static inline void overlap_check_add(struct overlap_check *check, uint32_t unit, uint64_t start,
                                     uint64_t cycles) {
    struct unit_extent *extent = &check->extents[unit];
    if (__builtin_expect(start < extent->last, 0))
        overlap_check_note(check, unit, start);
    /* Once the slices are known to be out of order, only an earlier start is worth the call. */
    extent->last = extent->disordered ? extent->first : start + cycles;
}
