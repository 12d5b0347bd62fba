/* The one profile model: what every input becomes, and all that a report may know of it.
 * analyze/model/builder.h fills one, analyze/import/load.h loads one, and analyze/metrics/metrics.h
 * computes on it. */
#pragma once

#include "analyze/model/buckets.h"
#include "analyze/model/counters.h"
#include "analyze/model/levels.h"
#include "analyze/model/region_index.h"
#include "analyze/model/tallies.h"
#include "analyze/model/tasks.h"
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
};

/* Cores of one design, such as cube cores. */
struct core_type {
    const char *name;
    uint32_t time;  /* the counter of their cycles or, in an input without cycles, of their time */
    uint32_t count; /* the counter of how many ran, if the profile `numbers_core_types` */
};

/* A pipe on one type of core, for which the input states how long it was busy and observed. In a
 * profile without these, a unit's busy cycles are a tally, and it is observed in all core cycles.
 * analyze/metrics/units.h reads both alike. */
struct timed_unit {
    uint32_t measure, core_type;
    uint32_t busy, observed; /* counters, on the scale of the core type's time */
};

/* The counter `busy` is multiplied by this, which keeps the sums of printed ratios exact. */
#define UNIT_BUSY_SCALE 1e6

enum stall_causes {
    CAUSES_COUNTED,
    CAUSES_APPORTIONED, /* the sum of the stalls is counted, and their shares are estimated */
    CAUSES_UNKNOWN,     /* the sum is counted, but the input cannot tell waits for memory */
};

/* The choices of --group-by, after the first. */
enum grouping { GROUP_NONE, GROUP_BY_NAME, GROUP_BY_TYPE, GROUP_BY_SHAPE };

/* The amounts that are looked up for every row. */
enum common_amount {
    AMOUNT_OF_MACS,
    AMOUNT_OF_VECTOR_OPS,
    AMOUNT_OF_EXT_LOADS,
    AMOUNT_OF_EXT_STORES,
    AMOUNT_OF_EXT_BYTES,
    AMOUNT_OF_OCM_LOADS,
    AMOUNT_OF_OCM_STORES
};
enum { COMMON_AMOUNTS = AMOUNT_OF_OCM_STORES + 1 };

/* What only operators and tasks have. It is kept apart so that a million regions stay small. */
struct row_details {
    const char *key; /* what another run would know it by, if the name changes; or NULL */
    /* Of an operator, or NULL. `fused` names the operators whose cycles it includes. */
    const char *type, *shape, *fused;
    double least_call, greatest_call; /* in nanoseconds, if `has_call_times`; NaN if not known */
    double estimated_seconds;         /* of its tasks whose work is estimated */
    uint32_t untimed;                 /* calls for which the source gives no duration */
    bool has_call_times;
};

/* The figures of a region, its children included, on all cores or on one. */
struct row {
    int64_t calls;       /* on the core that entered it most often */
    int64_t cycles;      /* the slowest core's */
    int64_t core_cycles; /* summed over cores, as the tallies are */
    double seconds, imbalance;
    struct tallies tallies; /* no kind's sum, nor exec and stall together, passes 64 bits */
    struct counter_values counters;
    struct row_details *details; /* or NULL; read it through row_details() */
    bool outlived;               /* a unit's work that counts here lies partly outside the region */
};

static inline const struct row_details *row_details(const struct row *row) {
    static const struct row_details NONE;
    return row->details ? row->details : &NONE;
}

/* One core's part in a region. */
struct core_part {
    int64_t calls, cycles;          /* `cycles` may be UNKNOWN_COUNT */
    double seconds;                 /* where the source gives it, or NaN */
    uint64_t stalled;               /* stall cycles, only for comparing cores; may wrap */
    int64_t waiting;                /* for other cores */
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
    /* Those that entered it, in order. Unless the profile is `per_core`, read them through
     * profile_part(). */
    struct {
        struct core_part *items;
        uint32_t count, capacity;
    } cores;
};

/* How long one core waited for the flows of one name that another had yet to send. */
struct flow_wait {
    const char *flow;
    const char *region; /* the name of the one that sent them all, or NULL */
    uint32_t producer, consumer;
    double cycles;
};

enum { WHOLE_RUN = 0 };

struct profile {
    const char *file;   /* as the user named it */
    const char *source; /* the format's name in JSON, such as "qtr" */
    const char *format; /* and in words */
    char *workload;     /* what ran, or NULL */
    json_t *options;    /* an object of what shaped the workload, or NULL */
    bool complete;
    bool per_core;    /* core parts have tallies and counters */
    bool omits_parts; /* there is one core, and its part in a region would only repeat the row */

    enum grouping grouping;
    bool is_grouped; /* the regions are those groups already */

    /* What the input gives. Each fact is independent of the others, and of the vendor. */
    bool counts[EVENT_KINDS]; /* whether it counts exec, stall, busy cycles and amounts at all */
    enum stall_causes stall_causes;
    bool has_events;        /* a timeline can be made from it */
    bool measures_time;     /* rows' seconds are measured, not worked out from cycles and a clock */
    bool total_is_sum;      /* the whole run is the sum of its regions, with nothing between them */
    bool regions_unordered; /* regions are groups of tasks, whose order tells nothing */
    bool positional_names;  /* regions are named by position, so names change when one is added */
    bool by_type;           /* regions are operator types */
    bool regions_are_kernels; /* the innermost are, so a tuner or a compiler may rename them */
    bool estimates_work;      /* amounts come from shapes, and a row without any has no estimate */
    bool macs_are_partial;    /* the units in the MAC role do work that `macs` leaves out */
    bool numbers_core_types;  /* a core's number tells which of the machine's core_types it has */
    bool forgets_core_sums;   /* it is `per_core` only until its types are summed */
    bool has_role[ROLES];     /* whether any of its units has the role */
    bool times_macs;          /* whether any of its stalls lasts as long as the MAC array works */
    bool waits_for_cores;     /* whether any of its stalls is a wait for other cores */

    int64_t cores;         /* or UNKNOWN_COUNT */
    double uncounted;      /* the share of the time taken by tasks that have no counters */
    int64_t steps;         /* of training or inference, where the input marks them; or 0 */
    int64_t rank;          /* in a distributed job, or UNKNOWN_COUNT */
    char *device_name;     /* the model of the device that ran the tasks, or NULL */
    uint64_t device_bytes; /* its memory, or 0 */
    struct machine machine;
    struct notes notes;

    ARRAY(struct measure) measures;
    ARRAY(struct core_type) core_types;
    ARRAY(struct timed_unit) units;
    struct counters counters;
    struct levels levels;
    ARRAY(struct flow_wait) flow_waits;
    /* WHOLE_RUN, then each region before those inside it, in order of first appearance. */
    ARRAY(struct region) regions;
    struct tasks tasks; /* empty unless the input says when each ran */

    struct bucket_map buckets;
    uint32_t common_amounts[COMMON_AMOUNTS]; /* the measure of each, or NO_INDEX */
    struct region_index region_index;        /* until the regions are arranged */
    struct arena arena, name_arena;          /* rows' details and tallies, and regions' names */
    struct names measure_names, descriptions;
    struct names core_names; /* by core; empty if the source just numbers them */
};

void profile_init(struct profile *profile);
void profile_release(struct profile *profile);

static inline const struct row *profile_total(const struct profile *profile) {
    return &profile->regions.items[WHOLE_RUN].row;
}

static inline bool profile_has_cycles(const struct profile *profile) {
    return profile_total(profile)->cycles != UNKNOWN_COUNT;
}

static inline bool profile_has_time(const struct profile *profile) {
    return !isnan(profile_total(profile)->seconds);
}

/* If so, the run's seconds are the span of its tasks, and a region's are the sum of its own. */
static inline bool profile_has_activity(const struct profile *profile) {
    return profile->tasks.list.count > 0;
}

/* What to call the run's time less that of its regions. */
static inline const char *profile_rest_name(const struct profile *profile) {
    return profile_has_activity(profile) ? "(idle, less overlap)" : "(outside any region)";
}

static inline bool profile_has_units(const struct profile *profile) {
    return profile->counts[EVENT_BUSY] || profile->units.count > 0;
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

/* Likewise for people: each name is shortened, and "…" stands for the outer ones that would take
 * the path past `room` bytes. */
void profile_short_path(const struct profile *profile, uint32_t region, size_t room,
                        struct buffer *path);
enum { SHORT_PATH_BYTES = 100 }; /* the room in a sentence or a table */

/* NaN without a clock. */
double profile_seconds(const struct profile *profile, int64_t cycles);

/* The time of all types of core together, from a row's counters; or NaN. */
double profile_core_time(const struct profile *profile, const struct counter_values *values);

/* The external bandwidth of all the machine's cores together, in GB/s; or NaN. */
struct bandwidth {
    double read, write;
};
struct bandwidth profile_bandwidth(const struct profile *profile);

/* What the source calls a core, or NULL. */
const char *profile_core_name(const struct profile *profile, uint32_t core);

/* How many cores entered the region, and the part of one of them. */
static inline size_t profile_part_count(const struct profile *profile,
                                        const struct region *region) {
    return profile->omits_parts && region->depth >= 0 ? 1 : region->cores.count;
}
struct core_part profile_part(const struct profile *profile, const struct region *region,
                              size_t index);

/* A core's part as a row, which borrows its tallies and counters. */
struct row profile_core_row(const struct profile *profile, const struct core_part *part);
