/* A survey visits the regions of a run, and sums the time that they lose to each cause. */
#pragma once

#include "analyze/findings/kinds.h"
#include "analyze/metrics/selection.h"

/* One region's loss, or the sum of several. */
struct loss {
    double lost;   /* as a share of the run's core cycles, or of its time */
    double saving; /* the largest share of the run that removing the loss could save */
    double figure, detail, whole; /* the finding's two figures are parts of `whole` */
};

/* The losses of all regions to one cause. All zero is empty. */
struct losses {
    struct loss sum, worst;
    uint32_t worst_region;
    size_t regions;
};

/* Losses are summed for each kind of finding, or for each stall or pipe. */
struct survey {
    const struct profile *profile;
    const struct selection *selection;
    struct losses by_kind[FINDING_KINDS];
    struct losses *by_measure;
    double surveyed;          /* the share of the run that is surveyed */
    double surveyed_and_idle; /* the same, with the cycles of cores that finish early */
    double cores;             /* NaN if losses are shares of time */
    double idle;              /* the share of the run's core cycles in which cores idle */
    double idle_for_flows;    /* the part of that which waits for flows explain */
};

static inline bool survey_covers(const struct survey *survey, uint32_t region) {
    return !survey->selection->filtered || survey->selection->picks[region] != PICK_NONE;
}

/* Does nothing if the region loses nothing. */
static inline void losses_add(struct losses *losses, uint32_t region, struct loss loss) {
    if (!(loss.lost > 0))
        return;
    losses->regions++;
    losses->sum.lost += loss.lost;
    losses->sum.saving += loss.saving;
    losses->sum.figure += loss.figure;
    losses->sum.detail += loss.detail;
    losses->sum.whole += loss.whole;
    if (loss.lost > losses->worst.lost) {
        losses->worst = loss;
        losses->worst_region = region;
    }
}

/* Finds losses in exec, stall and busy cycles. They are shares of the run's cycles on all cores. */
bool survey_cycles(struct survey *survey, struct error *error);

/* Finds losses in durations and the use of pipes. They are shares of the run's time. */
void survey_pipes(struct survey *survey);

/* Finds tasks that lie far below their roof, by their estimated work. */
void survey_roofs(struct survey *survey);
