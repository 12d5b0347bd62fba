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
    int64_t instructions;
    bool instructions_are_slices; /* the trace gives no count of them, so exec slices stand in */
    /* The trace's own count; or the most equal passes that every core's executions of every site
     * can be split into. UNKNOWN_COUNT if nothing was executed, or the scope cuts the run. */
    int64_t iterations;
    bool iterations_are_inferred;
    size_t first_block; /* the catalog's first that has a slice in the scope */

    struct costs waits;
};

/* Fails, saying how to get some, unless the trace has sites. */
bool site_profile_check(const struct trace *trace, struct error *error);

/* `profile` describes the trace, and like the scope must outlive the result. It is an error if the
 * scope holds nothing. Release `sites` whatever this returns. */
bool site_profile_read(struct site_profile *sites, struct trace *trace,
                       const struct profile *profile, const struct scope *scope,
                       const struct load_options *options, struct error *error);
void site_profile_release(struct site_profile *sites);

/* The rows, the highest `cycles`, or else `caused`, first. Give the list back with free(). */
const struct site_row **site_profile_rank(const struct site_profile *sites, bool by_caused,
                                          struct error *error);

/* Unknown for an incomplete trace, whose counts do not divide as the run's would. */
int64_t site_profile_iterations(const struct site_profile *sites);

/* Instructions per core cycle. */
double site_profile_ipc(const struct site_profile *sites);

/* Some cycles as a part of the scope's core cycles. */
double site_profile_share(const struct site_profile *sites, int64_t cycles);

/* A sum over the scope as the mean for one iteration on one core, or NaN. */
double site_profile_per_iteration(const struct site_profile *sites, int64_t sum);

/* A unit's share of the scope's cycles. NaN if work outlives the scope's regions. */
double site_profile_use(const struct site_profile *sites, int64_t busy);

/* A unit's busy cycles for one execution of the site. NaN if the scope cuts the run at a cycle,
 * which parts executions from their units' work. */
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
