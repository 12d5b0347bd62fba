/* A timeline for a profile that has none: its regions one after another, each with its categories
 * end to end. To fit a number of events, categories become buckets, then the cores share one lane,
 * and then neighbouring regions share a slice. */
#pragma once

#include "analyze/scope/window.h"
#include "analyze/timeline/sink.h"

struct synthetic_entry {
    struct row row;   /* borrowed */
    const char *name; /* NULL for what lies outside every region */
    uint64_t start, end;
};

struct synthetic_timeline {
    const struct profile *profile;
    const struct selection *selection;
    struct scope scope;   /* picks whole regions, since a profile cannot tell their parts apart */
    bool by_time;         /* lengths are nanoseconds, not cycles */
    struct window window; /* of all that is picked */

    bool per_core, by_bucket, has_units;
    size_t group; /* regions to a slice */

    ARRAY(struct synthetic_entry) entries; /* of one lane */
    struct tallies outside;
};

/* Whether to lay a profile out by its durations: it has no cycles, or no clock to time them. */
bool synthetic_needs_time(const struct profile *profile, bool cycles_wanted);

/* Start with the first four fields set, and the rest zero. Release it whatever the result. */
bool synthetic_fit(struct synthetic_timeline *synthetic, uint64_t most_events, struct error *error);
void synthetic_release(struct synthetic_timeline *synthetic);

/* Call it after synthetic_fit. */
void synthetic_write(struct synthetic_timeline *synthetic, struct timeline_sink *sink);

bool synthetic_explain(const struct synthetic_timeline *synthetic, struct notes *notes,
                       struct error *error);
