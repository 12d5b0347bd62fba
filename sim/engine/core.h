/* One in-order core. It tracks when results are ready, and computes no values. */
#pragma once

#include "sim/engine/program.h"
#include "sim/engine/sink.h"

/* When a register, a unit or a queued instruction is ready, and what a wait for it is blamed on. */
struct slot {
    uint64_t ready;
    model_name stall, site;
};

enum core_state { CORE_RUNNING, CORE_AT_BARRIER, CORE_STOPPED };

struct core {
    _Alignas(128) uint64_t now; /* aligned so that threads share no cache line */
    uint64_t completion;        /* of the instruction that completes last */
    struct slot *slots;
    struct sink sink;
    void *events;         /* this core's handle in the sink */
    const qtrace_id *ids; /* by model_name */
    const struct model *model;
    qtrace_id unit_ids[LIMIT_MACHINE_UNITS];

    /* Without sites, consecutive slices of one name are merged. core_flush() records these: */
    model_name open_name;
    uint64_t open_start;
    uint64_t *busy_starts; /* by unit */
    uint64_t pending_amounts[WORK_KINDS], pending_start;

    uint64_t issued; /* instructions, for progress */
    uint32_t index, mode, lowest_page, highest_page;
    enum core_state state;
    bool has_sites;
    size_t position;
    uint64_t port_free[LIMIT_MACHINE_TRANSFERS]; /* by port_index */
    uint64_t dram_free;                          /* its share of dram_gbps */
    uint32_t dram_sharers; /* the cores that use DRAM until the next barrier */
    struct slot last_transfer;
    /* For each queue, its `queue_history` latest completions, latest first. No wait looks further.
     */
    struct slot *completions;
    uint32_t queue_history;
    uint64_t iterations_left[PROGRAM_MOST_DEPTH];
};

/* Copies `prototype`, which gives `sink`, `model`, `ids`, `has_sites` and `queue_history`. */
bool core_init(struct core *core, const struct core *prototype, uint32_t index,
               struct error *error);
void core_release(struct core *core);

/* Runs from `position` until `state` changes, or for a few milliseconds. */
void core_run(struct core *core, const struct program *program);

/* Whether the core will move bytes to or from DRAM before its next barrier. */
bool core_will_use_dram(const struct core *core, const struct program *program);

/* Lets a core at a barrier go on, at a cycle that is not before its own. */
void core_leave_barrier(struct core *core, const struct program *program, uint64_t cycle);

/* Opens and closes a region between programs. */
void core_begin(struct core *core, qtrace_id region);
void core_end(struct core *core);

/* Waits for all that is in flight. */
void core_drain(struct core *core);

/* Records the slices and amounts that were waiting to be merged with more. */
void core_flush(struct core *core);
