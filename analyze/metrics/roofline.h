/* Where a region stands against the machine's peaks. docs/reference/metrics.md defines the figures.
 */
#pragma once

#include "analyze/metrics/mac_mix.h"

/* What can be saturated. */
enum resource {
    RESOURCE_MAC,
    RESOURCE_VECTOR,
    RESOURCE_READ,
    RESOURCE_WRITE,
    RESOURCE_OCM,
    RESOURCE_DRAM, /* the whole chip's, which reads and writes share */
};
enum { RESOURCES = RESOURCE_DRAM + 1 };

struct resource_name {
    const char *key;   /* in JSON and CSV */
    const char *words; /* for people */
};
extern const struct resource_name RESOURCE_NAMES[RESOURCES];

/* A resource binds a region that uses at least this much of its peak. */
#define ROOFLINE_BINDS 0.65

enum roofline_bound { BOUND_UNKNOWN, BOUND_NONE, BOUND_BY_BUSIEST };

/* What the input or the machine cannot give is NaN. Rates are over all the cores together. A
 * profile with only time is given the cycles of its machine's clock. */
struct roofline_point {
    int64_t cores;       /* that entered the region */
    enum resource array; /* RESOURCE_MAC; or RESOURCE_VECTOR, if it has no MACs to count */
    bool estimated;      /* the input counts no MACs, so they come from stalls or shapes */
    double macs, bytes;  /* the latter are external */
    double flops_per_second, bytes_per_second; /* of one device; a MAC is two operations */
    double macs_per_cycle;
    double mac_peak; /* at the region's own mix of operand types */
    /* These count the operations of `array`. */
    double operations;
    double intensity;      /* per external byte; infinite if the region moves none */
    double attained, roof; /* per cycle */
    double efficiency;
    double least_cycles; /* what the region would take at its roof */

    double use[RESOURCES]; /* of each peak */
    enum resource busiest;
    enum roofline_bound bound;
};

/* Fails, saying what is missing, unless the profile has work to count and a peak to hold it to. */
bool roofline_check(const struct profile *profile, struct error *error);

/* Adds a sentence for each thing that the roofline estimates or has to leave out. */
bool roofline_note(const struct profile *profile, struct notes *notes, struct error *error);

/* One core's peak, in operations or bytes per cycle. For MACs, at the whole run's mix of types. For
 * DRAM, an equal share among the run's cores. */
double roofline_peak(const struct profile *profile, enum resource resource);

/* The same over all the cores of the run. */
double roofline_run_peak(const struct profile *profile, enum resource resource);

/* The intensity from which the array's peak, and not the bandwidth for reads, is the roof. */
double roofline_ridge(const struct profile *profile, enum resource array);

/* The core cycles in which the MAC array works: its busy cycles or, without those, the stalls that
 * time it. */
double roofline_mac_cycles(const struct profile *profile, const struct row *row);

/* Likewise for RESOURCE_READ or RESOURCE_WRITE: its busy cycles, or else its bytes at its peak. */
double roofline_link_cycles(const struct profile *profile, const struct row *row,
                            enum resource link);

/* NULL if the row has no buckets. */
const char *roofline_largest_bucket(const struct profile *profile, const struct row *row);

/* The cores that enter the region, and at least one. Without cycles, it has the whole machine. */
int64_t roofline_cores(const struct profile *profile, const struct region *region);

/* Those of the run's cores that have the resource. */
int64_t roofline_run_cores(const struct profile *profile, enum resource resource);

struct roofline_point roofline_of_row(const struct profile *profile, const struct row *row,
                                      int64_t cores);
struct roofline_point roofline_of_region(const struct profile *profile, uint32_t region);

/* Whether any row may have operations or bytes. */
bool roofline_counts_work(const struct profile *profile);
