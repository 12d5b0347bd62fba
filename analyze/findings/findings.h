/* The few things most worth a user's attention in a run. docs/metrics.md gives the rules. */
#pragma once

#include "analyze/metrics/roofline.h"
#include "analyze/metrics/selection.h"

enum finding_kind {
    FINDING_STALL,     /* figure: the share of the cycles that wait for `measure`; detail: the
                          share that waits for a full link */
    FINDING_OVERLAP,   /* figure: the share of the transfers' time that is waited for */
    FINDING_IMBALANCE, /* figure: the share of the core cycles in which cores idle */
    FINDING_MAC_USE,   /* figure: the share of the cycles in which the array works; detail: the
                          share of its peak that is attained, or NaN */
    FINDING_VECTOR,    /* figure: the share of the run that the regions take */
    /* Where the source has only durations and pipes. */
    FINDING_PIPE,       /* figure: the use of the pipe `measure`; detail: of the next busiest */
    FINDING_IDLE_PIPES, /* figure: the use of the busiest pipe */
    FINDING_LONGEST,
};
enum { FINDING_KINDS = FINDING_LONGEST + 1, MOST_FINDINGS = 5 };

struct finding {
    enum finding_kind kind;
    const struct measure *measure; /* or NULL */
    size_t regions;                /* that it is about */
    bool alone;                    /* its figures are of `region` only */
    uint32_t region;               /* the one with most at stake; its own cycles only */
    double region_part;            /* of the stake */
    double figure, detail;
    bool saturated; /* most of a stall lies where bandwidth binds, so earlier transfers cannot help
                     */
    double padding; /* its share of the MAC array's work, where that is a main part of the loss */
    double stake;   /* as a share of the run */
    double share;   /* the same as it is reported: a stall's is of the run's core cycles */
    double cycles;  /* the stake in core cycles, or NaN */
    double speedup; /* the most that the run can gain; infinite if nothing would be left of it */
};

struct findings {
    struct finding items[MOST_FINDINGS]; /* the largest stake first */
    size_t count;
};

/* Looks at the selected regions or, if the selection is not filtered, at the whole run. */
bool findings_find(struct findings *findings, const struct profile *profile,
                   const struct selection *selection, struct error *error);
