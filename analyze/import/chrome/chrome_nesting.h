/* Which slice of a Chrome trace lies in which: the host's by time, and a task in its launch. */
#pragma once

#include "analyze/import/chrome/chrome_producers.h"

/* All zero is empty. */
struct chrome_nesting {
    const struct chrome_producer *producer;
    const struct chrome_rule **rules; /* by label */
    size_t counts[CHROME_ROLES];      /* of the slices in the file */
    /* If false, the trace ran no kernel, and only the host's slices are kept. */
    bool has_tasks;
    bool has_launched_tasks;
    size_t host_threads;
    uint32_t *parents; /* by slice, or NO_INDEX */
};

/* Drops the trace's slices that do not count, and sorts the rest by their start. Release the
 * nesting whatever this returns. */
bool chrome_nest(struct chrome_nesting *nesting, struct chrome_trace *trace, struct error *error);

static inline enum chrome_role chrome_role_at(const struct chrome_nesting *nesting,
                                              const struct chrome_trace *trace, size_t slice) {
    return nesting->rules[trace->slices.items[slice].label]->role;
}

void chrome_nesting_release(struct chrome_nesting *nesting);
