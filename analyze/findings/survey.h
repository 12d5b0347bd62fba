/* Gathers what regions lose to one cause, and makes a finding of it. */
#pragma once

#include "analyze/findings/findings.h"

/* One region's loss, or the sum of several. */
struct loss {
    double stake;  /* as a share of the run's core cycles, or of its time */
    double saving; /* the most that ending the loss takes off the run, as a share of it */
    double figure, detail, whole; /* the finding's two figures are parts of `whole` */
};

/* All zero is empty. */
struct pool {
    struct loss sum, worst;
    uint32_t worst_region;
    size_t regions;
};

/* A survey of one run: a pool for each kind of finding, and one for each stall or pipe. */
struct survey {
    const struct profile *profile;
    const struct selection *selection;
    struct pool by_kind[FINDING_KINDS];
    struct pool *by_measure;
    double scope; /* the share of the run that is surveyed */
    double span;  /* the same, with the cycles of cores that finish early */
    double cores; /* NaN where stakes are shares of time */
    double slack; /* the share of the run's core cycles in which cores idle */
};

static inline bool survey_covers(const struct survey *survey, uint32_t region) {
    return !survey->selection->filtered || survey->selection->picks[region] != PICK_NONE;
}

/* Does nothing unless there is something at stake. */
void pool_add(struct pool *pool, uint32_t region, struct loss loss);

/* Fill the pools, for a source of cycles and for one of pipes. */
bool survey_cycles(struct survey *survey, struct error *error);
void survey_pipes(struct survey *survey);
