/* The one profile model: what every input becomes, and all that a report may know of it.
 * analyze/model/builder.h fills one, analyze/import/load.h loads one, and analyze/metrics/metrics.h
 * computes on it. */
#pragma once

#include "analyze/model/buckets.h"
#include "analyze/model/counters.h"
#include "analyze/model/tallies.h"
#include "base/buffer.h"
#include "base/notes.h"
#include "format/machine/machine.h"

/* A count that the input cannot give. For a double, that is NaN. */
#define UNKNOWN_COUNT INT64_MIN

/* Something that rows sum: an exec or stall category, a unit's busy cycles, or an amount. */
struct measure {
    const char *name;
    enum event_kind kind;
    struct meaning meaning;
    uint32_t ratio, busy; /* in a profile that is `pipes_only`, the counters of this pipe */
};

/* The figures of a region, its children included, on all cores or on one. */
struct row {
    int64_t calls;       /* on the core that entered it most often */
    int64_t cycles;      /* the slowest core's */
    int64_t core_cycles; /* summed over cores, as the tallies are */
    double seconds, imbalance;
    struct tallies tallies; /* no kind's sum, nor exec and stall together, passes 64 bits */
    struct counter_values counters;
    uint32_t untimed;  /* calls for which the source gives no duration */
    bool outlived;     /* a unit's work that counts here lies partly outside the region */
    uint8_t core_kind; /* in a view from rates_kind_row(), the kind that its counters are of */
};

/* One core's part in a region. */
struct core_part {
    int64_t calls, cycles; /* `cycles` may be UNKNOWN_COUNT */
    double seconds;        /* where the source gives it, or NaN */
    uint64_t
        stalled;     /* its stall cycles: only to tell whether cores behave alike, so it may wrap */
    int64_t waiting; /* for other cores */
    struct tallies tallies;         /* only in a profile that is `per_core` */
    struct counter_values counters; /* likewise */
    uint32_t core;
    bool outlived;
};

struct region {
    const char *name;
    uint32_t parent;
    int32_t depth; /* 0 at the top level; -1 for the whole run */
    uint32_t end;  /* the regions before this one, and after the region itself, lie inside it */
    struct row row;
    ARRAY(struct core_part) cores; /* those that entered it, in order */
};

enum { WHOLE_RUN = 0 };

struct profile {
    const char *file;   /* as the user named it */
    const char *source; /* the format's name in JSON, such as "qtr" */
    const char *format; /* and in words */
    char *workload;     /* what ran, or NULL */
    json_t *options;    /* an object of what shaped the workload, or NULL */
    bool complete;
    bool per_core;
    bool unexplained_stalls; /* the source counts stalls, but cannot tell waits for memory */
    bool apportioned_stalls; /* their sum is counted, and their shares are estimated */
    bool by_type;            /* regions are operator types, as the options asked */
    bool numbered; /* regions' names give only their position, and change when one is added */
    /* The source tells only how long tasks took and how busy pipes were. Its regions do not nest,
     * and its measures are its pipes, if it has any. Their tallies are rounded, or missing where
     * the source counts no cycles, so take their figures from analyze/metrics/rates.h. */
    bool pipes_only;
    const char *const *core_kinds; /* and then, the name of each kind of core by its number, */
    uint32_t weight;               /* and the counter of what ratios are weighted by */
    bool counts[EVENT_KINDS]; /* whether the source counts exec, stall, busy and amounts at all */
    bool has_role[ROLES];     /* whether any of its units has the role */
    bool times_macs;          /* whether any of its stalls times the MAC array */
    int64_t cores;            /* or UNKNOWN_COUNT */
    double uncounted;         /* the share of the time taken by tasks that have no counters */
    struct machine machine;
    struct notes notes;

    ARRAY(struct measure) measures;
    struct counters counters;
    /* WHOLE_RUN, then each region before those inside it, in order of first appearance. */
    ARRAY(struct region) regions;

    struct bucket_map buckets;
    struct names measure_names, region_names;
    struct names core_names; /* by core; empty if the source just numbers them */
};

void profile_init(struct profile *profile);
void profile_release(struct profile *profile);

static inline const struct row *profile_total(const struct profile *profile) {
    return &profile->regions.items[WHOLE_RUN].row;
}

static inline bool region_is_innermost(const struct profile *profile, uint32_t region) {
    return profile->regions.items[region].end == region + 1;
}

/* A core's cycles in a region, less its waits for other cores. */
static inline int64_t core_part_working(const struct core_part *part) {
    return MAX(part->cycles - part->waiting, 0);
}

/* The measure's index, or NO_INDEX. */
uint32_t profile_find_measure(const struct profile *profile, enum event_kind kind,
                              const char *name);

/* Appends the region's names, joined by '/'. */
void profile_path(const struct profile *profile, uint32_t region, struct buffer *path);

/* NaN without a clock. */
double profile_seconds(const struct profile *profile, int64_t cycles);

/* The external bandwidth of all the machine's cores together, in GB/s; or NaN. */
struct bandwidth {
    double read, write;
};
struct bandwidth profile_bandwidth(const struct profile *profile);

/* What the source calls a core, or NULL. */
const char *profile_core_name(const struct profile *profile, uint32_t core);

/* A core's part as a row, which borrows its tallies and counters. */
struct row profile_core_row(const struct profile *profile, const struct core_part *part);
