/* A trace's figures by site, for `qprof hotspots` and `qprof pipeline`. */
#pragma once

#include "analyze/import/load.h"
#include "analyze/sites/costs.h"
#include "format/trace/trace.h"

/* One instruction or source line; or, as site 0, the slices that have no site. */
struct site_row {
    uint32_t site;
    /* Its `calls` are the site's executions, and its `core_cycles` their exec and stall cycles. */
    struct row row;
    int64_t caused;           /* the stall cycles that were spent waiting for it */
    const struct cost *waits; /* its stalls that name the site waited for, the longest first */
    size_t wait_count;
};

struct site_profile {
    const struct trace *trace;
    const struct profile *profile;
    const struct scope *scope;

    ARRAY(struct site_row) rows; /* in the order in which the sites were defined; site 0 last */
    struct row total;            /* of the scope */
    int64_t cores;               /* that have anything in the scope */
    int64_t
        type_cycles[LIMIT_CORE_TYPES]; /* the total's core cycles, by the machine's core_types */
    int64_t instructions;
    bool instructions_are_slices; /* the trace gives no count of them, so exec slices stand in */
    /* The count that the trace states, or else the greatest common divisor of the executions of
     * each site on each core. UNKNOWN_COUNT if nothing ran, or the scope has --from or --to. */
    int64_t iterations;
    bool iterations_are_inferred;
    size_t first_block; /* index of the first block with a slice in the scope */

    struct costs waits;
};

/* Fails, saying how to get some, unless the trace has sites. */
bool site_profile_check(const struct trace *trace, struct error *error);

void site_profile_release(struct site_profile *sites);

/* The rows sorted by cycles, or by `caused`, the highest first. Free the list. */
const struct site_row **site_profile_rank(const struct site_profile *sites, bool by_caused,
                                          struct error *error);

/* UNKNOWN_COUNT for an incomplete trace, whose partial counts would give a wrong number. */
int64_t site_profile_iterations(const struct site_profile *sites);

/* Instructions per core cycle. */
double site_profile_ipc(const struct site_profile *sites);

/* Some cycles as a part of the scope's core cycles. */
double site_profile_share(const struct site_profile *sites, int64_t cycles);

/* A sum over the scope as the mean for one iteration on one core, or NaN. */
double site_profile_per_iteration(const struct site_profile *sites, int64_t sum);

/* A unit's share of the scope's cycles on the cores that have it. NaN if work outlives the scope's
 * regions. */
double site_profile_use(const struct site_profile *sites, const struct tally *busy);

/* A unit's busy cycles for one execution of the site. NaN if the scope has --from or --to, which
 * can separate an execution from its units' work. */
double site_profile_pressure(const struct site_profile *sites, const struct site_row *row,
                             uint32_t unit);

static inline const struct measure *site_measure(const struct site_profile *sites,
                                                 uint32_t measure) {
    return &sites->profile->measures.items[measure];
}

/* NULL for site 0. */
static inline const char *site_name(const struct site_profile *sites, uint32_t site) {
    return site ? trace_name(sites->trace, SPACE_SITE, site - 1) : NULL;
}
