/* What holds a row back, for every report. docs/reference/metrics.md has the rules. */
#pragma once

#include "analyze/metrics/roofline.h"

enum verdict_basis {
    VERDICT_UNKNOWN,    /* the source cannot tell, and the other members mean nothing */
    VERDICT_PEAK,       /* a resource runs near its peak */
    VERDICT_CYCLES,     /* one bucket takes at least half of the core cycles */
    VERDICT_MIXED,      /* no bucket does, and `limit` is only the largest */
    VERDICT_PIPES,      /* there are no buckets to go by, only the busiest pipe */
    VERDICT_IDLE_PIPES, /* likewise, but even that pipe is far from full */
};

struct verdict {
    enum verdict_basis basis;
    enum bucket limit;
    const char *words; /* the limit, for people */
};

/* `row` is the region's row, or one core's part of it. */
struct verdict verdict_of(const struct profile *profile, const struct region *region,
                          const struct row *row);

/* The value in JSON and CSV: "memory" for external memory, another bucket's name, or NULL. */
const char *verdict_key(struct verdict verdict);

/* Appends "bound by OCM", or that nothing dominates, with the largest shares. */
void verdict_describe(struct buffer *line, struct verdict verdict, const struct profile *profile,
                      const struct row *row);
