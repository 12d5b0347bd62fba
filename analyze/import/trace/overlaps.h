/* A unit is busy while at least one of its slices is in flight. Readers first add up the slices'
 * lengths, with an overlap_check on each block. Only where slices may overlap does a second pass
 * follow, which sorts them by start, so that the cycles counted twice can be taken off.
 * A block with repeats always has that pass, so the first needs only a body's slices, once. */
#pragma once

#include "analyze/import/load.h"
#include "analyze/import/trace/busy_sweep.h"
#include "analyze/import/trace/overlap_check.h"

/* What the first pass saw. All zero is empty; the caller frees `items`. */
struct overlaps {
    struct unit_extent *items;
    size_t count, capacity;
};

/* Takes the check of a finished block. Blocks may come in any order, but one at a time. */
bool overlaps_add_block(struct overlaps *overlaps, const struct overlap_check *check,
                        size_t position, struct error *error);

struct overlap_pass {
    void *context;
    /* Appends a block's busy slices, with a busy_mark for each start and end of a repeat. On any
     * thread; `worker` is below the options' threads. */
    bool (*collect)(void *context, unsigned worker, const struct block *block,
                    struct busy_slices *slices, struct error *error);
    /* Cores come one after the other, and on a core each group's slices come in order of start. */
    busy_taker *take;
    /* By unit, the first unit of its group. If this is NULL, each unit is a group of its own. */
    const uint32_t *groups;
};

/* The second pass, over the cores and units that need one. */
bool overlaps_sort(struct overlaps *overlaps, struct trace *trace, const struct overlap_pass *pass,
                   const struct load_options *options, struct error *error);

/* For slices that come in order of start, where `reach` is the latest end so far. Returns how many
 * of this slice's cycles the earlier ones cover, and updates `reach`. */
static inline uint64_t overlaps_advance(uint64_t *reach, const struct busy_slice *slice) {
    uint64_t covered = MAX(MIN(*reach, slice->end), slice->start) - slice->start;
    *reach = MAX(*reach, slice->end);
    return covered;
}

/* Calls `remove` with each part of a slice in the scope that an earlier slice also covers. Its
 * `owner` is its site. Without `passes` it is clipped to the scope's cycles. With them it stands
 * for the same at each pass, and is not clipped. */
typedef bool overlap_remover(void *context, uint32_t core, const struct busy_slice *part,
                             const struct passes *passes, struct error *error);
bool overlaps_remove(struct overlaps *overlaps, struct trace *trace, const struct scope *scope,
                     overlap_remover *remove, void *context, const struct load_options *options,
                     struct error *error);
