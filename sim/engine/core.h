/* One in-order core. It tracks when results are ready, and computes no values. */
#pragma once

#include <math.h>

#include "sim/engine/pipes.h"
#include "sim/engine/steady.h"

enum core_status {
    CORE_RUNNING,
    CORE_FOLLOWING, /* it waits to replay a segment */
    CORE_AT_BARRIER,
    CORE_AT_JOINT_LOOP, /* at its start, or at the end of a pass */
    CORE_STOPPED,
};

struct core {
    _Alignas(128) struct core_state state; /* aligned so that threads share no cache line */
    struct slot *latest;                   /* among its slots */
    struct event_log log;
    const qtrace_id *ids; /* by model_name */
    const struct model *model;
    const struct core_design *type; /* NULL on a machine without pipes */
    qtrace_id unit_ids[LIMIT_MACHINE_UNITS];
    struct slot_layout layout;

    /* Without sites, consecutive slices of one name are merged. core_flush() logs these, so they
     * are no part of the state: */
    model_name open_name;
    uint64_t open_start;
    uint64_t *busy_starts; /* by unit */
    uint64_t pending_amounts[WORK_KINDS], pending_start;

    uint64_t issued, reported; /* instructions, for progress */
    uint64_t last_cycle;       /* the run fails if the clock passes it */
    uint32_t index;
    enum core_status status;
    bool has_sites, skips;
    const struct step *faulty_flag; /* at which it stopped, or NULL */
    size_t position;
    uint64_t passes_left[PROGRAM_MOST_DEPTH];
    struct watches watches;

    uint32_t segment; /* that it leads or follows */
    bool is_leading;
    struct log_mark segment_mark; /* of the start of the one that it leads */
};

/* Copies `prototype`, which gives `log.sink`, `model`, `ids`, `layout`, `last_cycle`, `has_sites`
 * and `skips`. */
bool core_init(struct core *core, const struct core *prototype, uint32_t index,
               struct error *error);
void core_release(struct core *core);

/* Runs from `position` for at most `steps` steps, or until it pauses, flushed, with another
 * `status`. Gives the steps that it ran. */
uint32_t core_run(struct core *core, const struct program *program, uint32_t steps);

static inline void core_log(struct core *core, enum logged_kind kind, qtrace_id id, uint64_t cycle,
                            uint64_t value) {
    event_log_add(&core->log,
                  (struct logged_event){.kind = kind, .id = id, .cycle = cycle, .value = value});
}

static inline void core_log_slice_at(struct core *core, qtrace_id id, uint64_t start,
                                     uint64_t cycles, qtrace_id site, qtrace_id waits_for) {
    event_log_add(&core->log,
                  (struct logged_event){start, {cycles}, id, site, waits_for, LOGGED_SLICE_AT});
}

/* Whether the core will move bytes to or from a level before its next barrier. */
bool core_will_use(const struct core *core, const struct program *program, enum level level);

/* How long the core's share of a level takes to move so many bytes. */
static inline uint64_t core_shared_cycles(const struct core *core, enum level level,
                                          uint64_t bytes) {
    return (uint64_t)ceil((double)bytes * core->state.modes.sharers[level] /
                          core->model->levels[level].bytes_per_cycle);
}

/* Lets a core at a barrier go on. It waits until `peers` for the cores of its own type, and then
 * until `all` is ready for the others. */
void core_leave_barrier(struct core *core, const struct program *program, uint64_t peers,
                        struct slot all);

/* The step at which a core has paused. */
static inline const struct step *core_pause(const struct core *core,
                                            const struct program *program) {
    return &program->steps.items[core->position - 1];
}

/* Lets a core at a joint loop go on, into a pass if any is left. */
void core_leave_joint_step(struct core *core, const struct program *program);

/* Opens and closes a region between programs. */
/* `kind` is LOGGED_RESIDENT or LOGGED_ALLOCATED. */
void core_log_ocm(struct core *core, enum logged_kind kind, uint64_t bytes);

void core_begin(struct core *core, qtrace_id region);
void core_end(struct core *core);

/* Waits for all that is in flight. */
void core_drain(struct core *core);

/* Logs the slices and amounts that were waiting to be merged with more. */
void core_flush(struct core *core);

/* Lets a flushed core go on from a state that has been moved or replaced. */
static inline void core_resume(struct core *core) {
    for (uint32_t unit = 0; unit < core->model->unit_count; unit++)
        core->busy_starts[unit] = core->state.slots[unit].ready;
    core->open_start = core->pending_start = core->state.now;
}

/* Writes the log to the sink, but for at most `entries` that a repeat or a clip may yet take. */
void core_write_log(struct core *core, size_t entries);
