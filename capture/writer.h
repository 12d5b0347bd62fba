/* The structs behind the public handles, qtrace_writer and qtrace_core. */
#pragma once

#include "capture/forks.h"
#include "capture/repeat.h"
#include "capture/write_queue.h"

struct qtrace_writer {
    struct dictionary dictionary;
    struct failure failure; /* a failed write or allocation, which ends the recording */
    struct failure misuse;  /* a bad call, which is dropped while recording goes on */
    _Atomic uint64_t refused_events;
    unsigned forks; /* forks_count() when the writer was opened */
    struct trace_file file;
    struct write_queue queue;

    pthread_mutex_t cores_lock;
    ARRAY(qtrace_core *) cores; /* by index; NULL where unused */
    _Atomic uint32_t core_count;
};

/* The cycles that some events cover. */
struct cycle_range {
    uint64_t first, last;
};
#define CYCLE_RANGE_EMPTY ((struct cycle_range){UINT64_MAX, 0})

struct region_frame {
    struct open_region region;
    uint64_t refused_begins; /* the core's count, restored when this region ends */
    struct cycle_range busy; /* of the busy slices inside, up to the last begin or end */
};

struct qtrace_core {
    /* Fields that every event uses. The alignment keeps two cores from sharing a cache line. */
    _Alignas(64) uint8_t *bytes;
    size_t stride;
    uint8_t *last_code; /* the previous event's code, which gets a flag if an amount follows */
    const struct dictionary *dictionary;
    uint32_t steps, amounts;
    _Atomic uint32_t capacity; /* rows; any thread may set it to 0, to force a new block */
    /* For the site and the site waited for: sites numbered below this take the two-byte path. */
    uint32_t narrow_sites[2];
    uint32_t index;
    uint64_t clock; /* the end of the last begin, end, exec or stall */
    uint64_t step_cycle;
    struct cycle_range block; /* of this block's events; core_submit adds `busy` and `clock` */
    struct cycle_range busy;  /* of the busy slices since the last begin or end */

    struct staging *staging;
    ARRAY(struct region_frame) frames;
    struct held_repeats *held; /* NULL until the first repeat */
    qtrace_writer *writer;
    uint64_t sequence, region_bits; /* of this block, for its summary */
    uint64_t refused_begins;        /* in the innermost region; as many ends will be ignored */
    uint64_t later_events;          /* in this block, in passes after the first */
    uint32_t repeats;               /* in this block */
    bool holding;                   /* events go to `held`; `capacity` is 0 meanwhile */
    atomic_bool seen_by_timer;      /* this block was already open at the timer's last check */
    atomic_bool expired;            /* and at the one before, so it is due to be written */
};

static inline void cycle_range_extend(struct cycle_range *range, uint64_t first, uint64_t last) {
    range->first = MIN(range->first, first);
    range->last = MAX(range->last, last);
}

static inline bool core_has_room(const qtrace_core *core, uint32_t rows) {
    return rows < atomic_load_explicit(&core->capacity, memory_order_relaxed);
}

/* A forked child has none of the writer's threads, and must not touch its locks or its file. */
static inline bool writer_is_in_forked_child(const qtrace_writer *writer) {
    return writer->forks != forks_count();
}

/* Adds `core->busy` to the ranges of the block and the innermost region, and empties it. */
void core_merge_busy(qtrace_core *core);

/* Passes the current block, if there is one, to the write queue. */
void core_submit(qtrace_core *core);

/* The same if the block has grown, for a repeat, past the core's share of memory. */
void core_submit_if_oversized(qtrace_core *core);

/* Makes room for `rows` more in each table, in a new block if need be. False once the writer has
 * failed. */
bool core_reserve(qtrace_core *core, uint32_t rows);

/* Starts or stops holding events back. */
void core_set_holding(qtrace_core *core, bool holding);

/* `frames` has room for it. The begin's value is the `refused_begins` to restore at its end. */
static inline void core_push_region(qtrace_core *core, const struct event *begin) {
    core->frames.items[core->frames.count++] =
        (struct region_frame){{begin->cycle, begin->name}, begin->value, CYCLE_RANGE_EMPTY};
}

/* Counts an event that breaks the rules, and keeps the message of the first one. */
void core_note_misuse(qtrace_core *core, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((cold));
