/* Cores that wait for what a producer hands them. */
#pragma once

#include "analyze/findings/kinds.h"

/* The waits for the producer that causes most, of those in `profile->flow_waits`. */
struct flow_survey {
    const struct flow_wait *longest; /* of that producer's; NULL if no core waits for a flow */
    double cycles;                   /* that all its consumers wait */
    size_t consumers;
    /* The idle core cycles that all waits explain: a consumer's own, and as many in which its
     * producer has finished first. No even split of the work would remove them. */
    double idle_cycles;
};

bool flows_survey(struct flow_survey *survey, const struct profile *profile, struct error *error);

/* For FINDING_RULES. */
const char *describe_producer(struct finding_text *text);
