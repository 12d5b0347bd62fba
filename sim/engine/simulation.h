/* Runs programs, one after another, on all of a machine's cores. Cores meet only at barriers, so
 * they are simulated in parallel between them, and the events do not depend on the threads. */
#pragma once

#include <stdatomic.h>

#include "base/progress.h"
#include "sim/engine/core.h"

struct simulation_options {
    unsigned threads;          /* 0 is one per processor */
    const atomic_bool *stop;   /* optional: once it is set, the run ends early */
    struct progress *progress; /* optional */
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
    atomic_bool stopped; /* by `stop`, a failed sink or a clock about to overflow */

    const struct program *program;
    atomic_uint next_core;
};

/* Everything that will run must have been built in `program` once, so that its model has all its
 * names and slots. Close the simulation whatever this returns. */
bool simulation_open(struct simulation *simulation, const struct program *program, struct sink sink,
                     struct simulation_options options, uint64_t planned, struct error *error);
void simulation_close(struct simulation *simulation);

/* Runs a finished program to its end, or until `stopped`, which is not an error here. */
bool simulation_run(struct simulation *simulation, const struct program *program,
                    struct error *error);

/* Opens and closes a region on all cores, between programs. */
void simulation_begin(struct simulation *simulation, qtrace_id region);
void simulation_end(struct simulation *simulation);

/* Flushes the cores. Each first waits for all that it has in flight, even if the run was stopped,
 * so that no transfer outlasts its core. */
void simulation_finish(struct simulation *simulation);
