/* Simulating a workload in the test's own process, and reading its profile. */
#pragma once

#include "analyze/metrics/metrics.h"
#include "sim/workload/workload.h"
#include "tests/support/run.h"

struct trial {
    const char *text;            /* the workload */
    const char *path;            /* or its file */
    const char *machine;         /* NULL is the default */
    const char *const *settings; /* WORDS("cores=1"), or NULL */
    struct workload_options options;
    bool no_skip;
};

/* Fails the test unless the workload runs. The profile lives until the next call. */
const struct profile *simulate(struct trial trial);

/* Fails the test unless the workload is refused, and gives the message. */
const char *refusal(struct trial trial);

/* What the planner expects of the workload's first kernel. */
double planned_cycles(struct trial trial);

/* The workload's .qasm text. */
const char *emitted(struct trial trial);

/* The sum of a category, unit or amount in a region; 0 if the run has none. */
int64_t measured(const struct profile *profile, uint32_t region, enum event_kind kind,
                 const char *name);

/* The first region of that name, which must exist. */
uint32_t region_named(const struct profile *profile, const char *name);

static inline int64_t total_cycles(const struct profile *profile) {
    return profile->regions.items[WHOLE_RUN].row.cycles;
}

static inline int64_t total_amount(const struct profile *profile, const char *name) {
    return measured(profile, WHOLE_RUN, EVENT_AMOUNT, name);
}
