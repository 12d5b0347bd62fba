/* Turns a file of any known format into a profile. */
#pragma once

#include "analyze/model/profile.h"
#include "base/progress.h"
#include "base/source.h"

struct csv_layout;

struct load_options {
    const struct machine *machine; /* for an input that embeds none; or NULL */
    const char *buckets;           /* the JSON of a map that overrides all others; or NULL */
    bool per_core;
    bool usual_counters_only; /* those that reports never show unasked need not be read */
    bool by_type;     /* a region for each operator type; an error for a source that has none */
    unsigned threads; /* at least 1 */
    struct progress *progress; /* or NULL */
};

enum { MOST_MARK_BYTES = 64 };

/* One input format. A new one is a file or folder in analyze/import/, and a row in
 * analyze/import/load.c.
 */
struct importer {
    const char *source, *format; /* as in struct profile */
    /* One of the three: a test of the file's start, its CSV header, or text in some line. */
    bool (*recognise)(const struct source *source);
    const struct csv_layout *layout;
    const char *mark;
    /* Calls load_context, then fills the profile through analyze/model/builder.h. */
    bool (*read)(struct profile *profile, const struct source *source,
                 const struct load_options *options, struct error *error);
};

/* `profile` is initialised, and is the caller's to release whatever the result. It keeps the
 * source's name, but does not need the source. */
bool profile_load(struct profile *profile, const struct source *source,
                  const struct load_options *options, struct error *error);

/* Settles the profile's machine and bucket maps from the options and from the JSON that the input
 * embeds, either of which may be NULL. */
bool load_context(struct profile *profile, const struct load_options *options, const char *machine,
                  const char *buckets, struct error *error);
