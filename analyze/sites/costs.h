/* Sums slices by site, measure and the site waited for: the hot loop of the views by site. */
#pragma once

#include "analyze/scope/passes.h"

struct cost {
    int64_t slices, cycles;
    uint32_t site, waits_for; /* as in an event */
    uint32_t measure;
    uint32_t next; /* index of the cost that followed this one last time */
};

/* All zero is empty. */
struct costs {
    ARRAY(struct cost) list;
    struct map by_key;
    uint64_t steps; /* for passes_spend */
};

/* Adds the slices among the events, at each of their passes. With a window, only their cycles
 * inside it count, and only those that start inside it count as slices. */
bool costs_add_events(struct costs *costs, const struct event *events, size_t count,
                      const struct passes *passes, const struct window *window,
                      struct error *error);

bool costs_add(struct costs *costs, const struct cost *cost, struct error *error);

/* Empties the costs but keeps their memory. */
void costs_clear(struct costs *costs);
void costs_release(struct costs *costs);
