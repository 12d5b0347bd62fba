/* All that a core's future depends on, besides its place in the program. Two states that are the
 * same relative to their clocks lead to the same events, which is how steady state is skipped and
 * equal work is simulated once.
 *
 * A new mechanism must keep what it remembers here: a time as a slot, and anything else as a mode.
 * A slot that is not ready yet must be left alone only by code that does not depend on it: who
 * reads it either waits for it or makes it later. The queues and the two latest slots are the
 * exceptions, and steady.c allows for them. Pipes keep no such rule, so with pipes every slot must
 * move with the clock. */
#pragma once

#include "base/buffer.h"
#include "base/text/text.h"
#include "sim/engine/model.h"

/* When something is ready, and what a wait for it is blamed on. All past times mean the same. */
struct slot {
    uint64_t ready;
    model_name stall, site;
};

/* Plain data with no padding. */
struct modes {
    uint32_t mode;
    uint32_t lowest_page, highest_page; /* in instruction memory */
    uint32_t sharers[LEVELS];           /* the cores that use each level until the next barrier */
    uint32_t has_issued;                /* since the last barrier, on a core with pipes */
    uint8_t flag_sets[LIMIT_PROGRAM_FLAGS]; /* that nothing has waited for yet */
};

struct core_state {
    uint64_t now;
    struct modes modes;
    struct slot *slots;
};

/* The latest of many times, which only a drain reads. */
enum { LATEST_RETIREMENT, LATEST_TRANSFER, LATEST_KINDS };

/* A pipe's slots. */
enum {
    PIPE_FREE,    /* when it can start another instruction */
    PIPE_DONE,    /* when its results are all ready */
    PIPE_RESUMED, /* when its last wait for a flag ends */
    PIPE_QUEUE,   /* and after it: when each of its last `depth` instructions ends, latest first */
};

/* The slots of one set of a flag: its producer's PIPE_RESUMED, and when it takes effect. */
enum { SIGNAL_RESUMED, SIGNAL_DONE, SIGNAL_SLOTS };

/* Where each part of the slots starts. The model's scoreboard comes first. */
struct slot_layout {
    /* For each queue, its `queue_history` latest completions, latest first. No wait looks further.
     */
    uint32_t queues, queue_history;
    uint32_t latest;
    uint32_t flags, pipes[LIMIT_MACHINE_PIPES];
    uint32_t levels; /* when the core's share of each is free */
    uint32_t ports;  /* when each is free, by port_index */
    uint32_t count;
};

struct slot_layout slot_layout_of(const struct model *model, uint32_t queue_history);

/* `copy` has slots of its own. */
void state_copy(struct core_state *copy, const struct core_state *state, uint32_t slot_count);

/* Whether each slot is the same as `before` relative to the clock, or else `may_rest` and is
 * untouched and still not ready, as that of a long transfer is. */
bool state_recurs(const struct core_state *state, const struct core_state *before,
                  uint32_t slot_count, bool may_rest);

/* Moves the clock on in a state that recurs, with the slots that have been touched since `before`.
 */
void state_skip(struct core_state *state, const struct core_state *before, uint32_t slot_count,
                uint64_t cycles);

/* A state relative to its clock, as bytes that are equal for equal states. Unpacking keeps the
 * clock. */
void state_pack(const struct core_state *state, uint32_t slot_count, struct buffer *bytes);
void state_unpack(struct core_state *state, uint32_t slot_count, struct text bytes);
