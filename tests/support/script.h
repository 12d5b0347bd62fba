/* A run as plain lists of events: made at random, recorded through libqtrace, and read back. */
#pragma once

#include <qtrace.h>

#include "analyze/import/load.h"
#include "format/trace/trace.h"
#include "tests/support/support.h"

enum { SCRIPT_CORES = 5 };

struct script_events {
    struct event *items;
    size_t count, capacity;
};

/* Names are numbers: region 3 is "r3", slice 3 is "s3", amount 3 "a3" and site 3 "line 3". Slices'
 * kinds go round exec, stall, busy. */
struct script {
    struct script_events cores[SCRIPT_CORES];
    uint32_t names[NAME_SPACES];
};

/* Each seed has its own mix of kinds, sizes of number and counts of names. Sums fit 63 bits. */
void script_make(struct script *script, uint64_t seed, size_t most_events_per_core);
void script_release(struct script *script);

/* Defines the names and records the cores, each on a thread of its own if `threaded`. A core is
 * flushed after every `flush_every` events, unless that is 0. */
void script_play(const struct script *script, qtrace_writer *writer, size_t flush_every,
                 bool threaded);

/* Opens, plays and closes. */
void script_record(const struct script *script, const char *path, size_t flush_every);

/* Reads every event that can be read. False, with the cause, if the trace is refused. */
bool script_read(struct script *script, const char *path, unsigned threads, bool *complete,
                 struct error *error);

/* A core's busy slices, or only those inside "r0", each cut down to the cycles that no slice of its
 * unit that started earlier covers. Valid until the test ends. */
struct script_events script_busy_parts(const struct script_events *core, bool only_r0);

bool script_same_event(const struct event *a, const struct event *b);
void assert_same_events(const struct script *actual, const struct script *expected);

/* Loads a file of any format. `profile` is the caller's to release. */
bool load_file(struct profile *profile, const char *path, struct load_options options,
               struct error *error);
