/* Runs programs, one after another, on all of a machine's cores. Cores meet only at barriers, so
 * they are simulated in parallel between them, and the events do not depend on the threads. */
#pragma once

#include <stdatomic.h>

#include "base/progress.h"
#include "sim/engine/segments.h"

struct simulation_options {
    unsigned threads;          /* 0 is one per processor */
    const atomic_bool *stop;   /* optional: once it is set, the run ends early */
    struct progress *progress; /* optional */
    bool no_skip;              /* simulate every instruction; the events are the same */
};

struct simulation {
    const struct model *model;
    struct simulation_options options;
    struct sink sink;
    qtrace_id *ids;
    struct core *cores;
    uint32_t core_count;
    uint64_t planned; /* instructions in all, for progress */
    atomic_uint_least64_t issued;
    atomic_bool stopped; /* by `stop`, a failure or a clock about to overflow */

    struct segment_cache segments;
    const struct program *program;
    uint32_t program_key;
    size_t paused_entries;    /* that a core may keep in its log when it pauses */
    uint64_t unwritten_calls; /* that cores have replayed since the logs were last written */
    uint64_t short_segments;
    atomic_uint next_core;
};

/* Everything that will run must have been built in `program` once, so that its model has all its
 * names and slots. Close the simulation whatever this returns. */
bool simulation_open(struct simulation *simulation, const struct program *program, struct sink sink,
                     struct simulation_options options, uint64_t planned, struct error *error);
void simulation_close(struct simulation *simulation);

/* Runs a finished program to its end, or until `stopped`, which is not an error here. Programs with
 * one `key` must be equal. */
bool simulation_run(struct simulation *simulation, const struct program *program, uint32_t key,
                    struct error *error);

/* Calls `pass`, which runs the same programs and regions each time, until `passes` have been run or
 * skipped. `planned` counts at most PLANNED_PASSES of them, and is corrected here. */
enum { PLANNED_PASSES = 3 };
bool simulation_loop(struct simulation *simulation, uint64_t passes, bool (*pass)(void *context),
                     void *context, struct error *error);

/* Opens and closes a region on all cores, between programs. */
void simulation_begin(struct simulation *simulation, qtrace_id region);
void simulation_end(struct simulation *simulation);

/* Before a program: each core keeps this much in its OCM, beside what the program takes. */
void simulation_keep(struct simulation *simulation, uint64_t bytes);

/* Waits for all that is in flight, and writes the last events. */
void simulation_finish(struct simulation *simulation);

/* Fails if memory ran out, or a clock passed its limit. */
bool simulation_check(const struct simulation *simulation, struct error *error);
