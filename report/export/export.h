/* What `qprof export` writes. The last two functions add to the profile's notes what a reader
 * should know of the timeline, and put those notes into the file. Failed writes show in
 * stream_close. */
#pragma once

#include "analyze/timeline/budget.h"
#include "analyze/timeline/synthetic.h"
#include "report/output/stream.h"

/* A file format. A new one is a `struct timeline_format`, and a row in export.c. */
struct export_format {
    const char *suffixes; /* of the names that choose it, separated by '|' */
    uint64_t default_events;
    double bytes_per_event; /* roughly */
    /* The header must outlive the sink. NULL on failure. */
    struct timeline_sink *(*open)(const struct timeline_header *header, struct stream *stream,
                                  struct error *error);
};

/* The format that a file's name asks for; by default Chrome trace JSON. */
const struct export_format *export_format_of(const char *path);

struct export_target {
    const struct export_format *format;
    struct stream stream;
    bool as_cycles; /* a cycle is shown as a nanosecond, as it is without a clock */
    unsigned threads;
};

bool export_trace(struct export_target *target, const struct timeline_budget *budget,
                  struct profile *profile, struct error *error);

bool export_synthetic(struct export_target *target, struct synthetic_timeline *synthetic,
                      struct profile *profile, struct error *error);
