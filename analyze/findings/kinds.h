/* The kinds of finding. A new kind is a row of FINDING_RULES, which says how it is summed and
 * worded, and a check in cycles.c or pipes.c that adds its losses to the survey. */
#pragma once

#include "analyze/findings/straggler.h"

/* The comments say what a finding's `figure` and `detail` hold. */
enum finding_kind {
    FINDING_STALL,   /* the share of cycles in the stall; the share where bandwidth is the limit */
    FINDING_OVERLAP, /* the share of the transfers' time that the core waits for */
    FINDING_IMBALANCE,  /* the share of core cycles in which cores idle */
    FINDING_MAC_USE,    /* the share of cycles in which the array works; of its peak, or NaN */
    FINDING_WIDE_TYPES, /* the share of cycles in extra passes; in all passes */
    FINDING_VECTOR,     /* the regions' share of the run */
    FINDING_PIPE,       /* the use of the busiest pipe; of the next busiest */
    FINDING_IDLE_PIPES, /* the use of the busiest pipe */
    FINDING_ROOF,       /* the share of the roof that is reached */
    FINDING_LONGEST,
    FINDING_IDLE, /* the share of the devices' time that is idle; that waits for the host, or NaN */
    FINDING_EXPOSED_COMMUNICATION, /* its share of the devices' time */
    FINDING_COPIES,                /* likewise */
    FINDING_PRODUCER, /* the share of the run for which a consumer waits; how many there are */
    FINDING_STRAGGLER,
};
enum { FINDING_KINDS = FINDING_STRAGGLER + 1 };

struct finding {
    enum finding_kind kind;
    const struct measure *measure; /* the stall or pipe, or NULL */
    size_t regions;                /* how many it is about */
    bool one_region;               /* its figures are those of `region` only */
    uint32_t region;               /* the one that loses most, without the regions inside it */
    double region_part;            /* that region's part of the loss */
    double figure, detail;
    double lost;    /* as a share of the run, with the idle cycles of cores that finish early */
    double share;   /* the same, as it is reported */
    double cycles;  /* the same in core cycles, or NaN */
    double speedup; /* the most that the run can gain; infinite if nothing would be left of it */
    struct straggler straggler;        /* of a FINDING_STRAGGLER */
    const struct flow_wait *flow_wait; /* the longest of a FINDING_PRODUCER; or NULL */
};

/* Set the first three members, and finding_describe() fills the buffers. */
struct finding_text {
    const struct profile *profile;
    bool filtered; /* only some regions were surveyed */
    const struct finding *finding;
    struct buffer sentence, next_step;
};

/* What a finding's figures are shares of. The last two apply only if it has several regions. */
enum finding_whole { OF_ITS_REGIONS, OF_THE_RUN, OF_SURVEYED_CYCLES, OF_SURVEYED_AND_IDLE_CYCLES };

struct finding_rule {
    const char *key; /* in JSON */
    /* Writes the start of the sentence. It may write the next step too, and returns the words for
     * the loss being removed, such as "without that wait". */
    const char *(*describe)(struct finding_text *text);
    const char *next_step; /* unless `describe` writes one */
    enum finding_whole whole;
    bool worst_region_only;    /* it is never about several regions */
    bool is_idle_time;         /* the loss is cycles in which cores idle */
    bool share_of_core_cycles; /* the reported share leaves out the cores' idle cycles */
    bool estimated_speedup;    /* the speedup is no upper bound */
};
extern const struct finding_rule FINDING_RULES[FINDING_KINDS];

void finding_describe(struct finding_text *text);
