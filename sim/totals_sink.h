/* The sink that keeps no events, only each core's sums. */
#pragma once

#include <stdatomic.h>

#include "base/names.h"
#include "sim/engine/sink.h"

struct core_totals {
    struct totals *totals;
    uint64_t last_cycle; /* at which an event ends; a simulation starts at 0 */
    bool has_region;
    /* The repeats that are open: how often an event counts, and how much later its last copy is. */
    struct passes {
        uint64_t count, later;
    } passes;
    ARRAY(struct passes) outer_passes;
    uint64_t sums[]; /* of cycles or of an amount, by the number of the name */
};

/* All zero is empty. */
struct totals {
    struct names names;                /* of slices and amounts, tagged with their qtrace_kind */
    ARRAY(struct core_totals *) cores; /* in order */
    atomic_bool overflowed, is_out_of_memory;
};

/* All names must be defined before the first core is asked for, and cores asked for in order. */
struct sink totals_sink(struct totals *totals);

/* False if the sums are not whole. */
bool totals_check(const struct totals *totals, struct error *error);
void totals_release(struct totals *totals);
