/* Skips the steady state of loops. At checkpoints between passes, a core's state is compared with a
 * snapshot. If it recurs, so will the events since then: they become a repeat, and the clock jumps.
 * Snapshots are taken ever further apart (Brent's method), which finds a period of any length.
 *
 * A loop that holds a barrier is joint: its checkpoints are those of all cores together. */
#pragma once

#include "sim/engine/event_log.h"
#include "sim/engine/state.h"

struct core;

/* A loop that a core is in. */
struct watch {
    uint64_t passes_left; /* set by the caller before each checkpoint */
    uint32_t queues;      /* a bit for each that the loop's instructions join */
    bool is_joint;
    /* The core's latest slots from before the loop, set aside so that the loop's own can recur. */
    struct slot outer_latest[LATEST_KINDS];

    struct snapshot {
        uint64_t number; /* the same on all cores that took it together; 0 for none */
        uint64_t passes_left;
        uint64_t age, lifetime; /* in checkpoints */
        uint64_t issued;
        bool has_mark; /* or else the events since then are not kept */
        struct log_mark mark;
        struct core_state state;
    } snapshot;
};

struct watches {
    ARRAY(struct watch) stack; /* those past `depth` only keep their memory */
    size_t depth;
    uint64_t snapshots;
};

void watches_release(struct watches *watches);

/* The innermost. */
static inline struct watch *watches_top(const struct watches *watches) {
    return &watches->stack.items[watches->depth - 1];
}

/* Both do nothing on a core that does not skip. */
void steady_enter_loop(struct core *core, uint32_t queues, bool is_joint);
void steady_leave_loop(struct core *core);

/* A checkpoint of the innermost loop of `count` cores, which are flushed. Where it skips passes, it
 * takes them from each `passes_left`. It never skips the last pass of a joint loop. */
void steady_checkpoint(struct core *cores, uint32_t count);

/* One of the core's latest slots, with what its loops have set aside. */
struct slot steady_latest(const struct core *core, unsigned kind);
