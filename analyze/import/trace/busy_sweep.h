/* Puts the slices of folded repeats in order of start, without expanding what is periodic. */
#pragma once

#include "analyze/import/trace/busy_tree.h"
#include "analyze/scope/passes.h"

/* Takes slices of one group on one core, in order of start. With `passes`, they stand for the same
 * at each of those passes, and all that overlaps them there comes with the same passes. */
typedef bool busy_taker(void *context, uint32_t core, const struct busy_slice *slices, size_t count,
                        const struct passes *passes, struct error *error);

struct busy_sweep {
    busy_taker *take;
    void *context;
    uint32_t core;
    uint64_t steps; /* for passes_spend */

    struct busy_items stack; /* starts as all zero; the caller frees `items` */
};

/* Gives `take` the items' slices, cut to the cycles from `from` up to `to`. Pieces of slices keep
 * the order of the slices' own starts. Slices that overlap nothing may be left out. Afterwards
 * `items`, which are all of one group, holds only those that end after `to`. */
bool busy_sweep_run(struct busy_sweep *sweep, struct busy_items *items, uint64_t from, uint64_t to,
                    struct error *error);
