/* Turns a file of any known format into a profile. */
#pragma once

#include "analyze/model/profile.h"
#include "base/progress.h"
#include "base/source.h"

struct load_options {
    const struct machine *machine; /* for an input that embeds none; or NULL */
    const char *buckets;           /* the JSON of a map that overrides all others; or NULL */
    bool per_core;
    bool usual_counters_only; /* counters that reports hide by default need not be read */
    bool names_machine;       /* `machine` is a whole description, not only settings to change */
    enum grouping grouping;
    unsigned threads;          /* at least 1 */
    struct progress *progress; /* or NULL */
};

/* For source_open_streamed: whether profile_load can read the source without expanding it. */
bool profile_can_stream(const struct source *source);

/* `profile` is initialised, and is the caller's to release whatever the result. It keeps the
 * source's name, but does not need the source. */
bool profile_load(struct profile *profile, const struct source *source,
                  const struct load_options *options, struct error *error);
