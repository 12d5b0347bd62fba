/* Reads what qprof export wrote, as a trace viewer would. */
#pragma once

#include "analyze/model/buckets.h"
#include "tests/support/run.h"

struct exported {
    json_t *json, *events;
    const char *notes; /* as JSON */
    size_t processes, regions, slices, busy_slices, counters, flow_ends;
    size_t deepest;                                /* regions around a slice or region */
    size_t outside_regions;                        /* exec and stall slices that lie in none */
    int64_t buckets[BUCKETS], busy, region_cycles; /* sums of args.cycles */
    int64_t first_time, last_time;                 /* of any slice, in nanoseconds */
};

/* Fails the test unless the file is sound: ids are distinct and not zero, and on each thread,
 * slices come parents first and lie inside regions or apart. */
struct exported exported_read(const char *path);

/* Runs `qprof export` with these words, and reads the result. */
#define EXPORT(...)                                                                                \
    (RUN_OK("qprof", "export", "-o", "out.json", __VA_ARGS__), exported_read("out.json"))

/* The first event with this phase and name, or NULL. */
json_t *exported_find(const struct exported *exported, const char *phase, const char *name);

/* Compares the buckets with those of a row of `qprof summarize --json`. */
void assert_buckets_of(const struct exported *exported, const json_t *row);
