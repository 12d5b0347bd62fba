/* What lies behind the public handles. */
#pragma once

#include "capture/pool.h"

struct qtrace_writer {
    struct dictionary dictionary;
    struct failure failure; /* ends the recording */
    struct failure misuse;  /* costs only its own call */
    _Atomic uint64_t refused_events;
    unsigned forks; /* how many lay behind the process that opened it */
    struct sink sink;
    struct pool pool;

    pthread_mutex_t cores_lock;
    ARRAY(qtrace_core *) cores; /* by index; NULL where unused */
    _Atomic uint32_t core_count;
};

/* The cycles that some events cover. */
struct extent {
    uint64_t first, last;
};
#define EXTENT_EMPTY ((struct extent){UINT64_MAX, 0})

struct region_frame {
    struct open_region region;
    uint64_t refused_begins; /* the core's, from before this region began */
    struct extent busy;      /* of the busy slices inside, up to the last begin or end */
};

struct qtrace_core {
    /* What every event touches. A core has its cache lines to itself. */
    _Alignas(64) uint8_t *bytes;
    size_t stride;
    uint8_t *last_code; /* of the previous event, to be told if an amount follows */
    const struct dictionary *dictionary;
    uint32_t steps, amounts;
    _Atomic uint32_t capacity; /* 0 sends the next event to core_make_room; any thread may do so */
    /* For the site and the site waited for: how many this block is ready to take in two bytes. */
    uint32_t narrow_sites[2];
    uint64_t clock; /* the end of the last begin, end, exec or stall */
    uint64_t step_cycle;
    struct extent block; /* of this block's events, less `busy` and the clock */
    struct extent busy;  /* of the busy slices since the last begin or end */

    struct staging *staging;
    ARRAY(struct region_frame) frames;
    qtrace_writer *writer;
    uint64_t sequence, region_bits; /* of this block, for its summary */
    uint64_t refused_begins; /* directly inside the innermost region; their ends are to come */
    uint32_t index;
    atomic_bool aged; /* the writer's timer has seen this block before */
};

static inline void extent_cover(struct extent *extent, uint64_t first, uint64_t last) {
    extent->first = MIN(extent->first, first);
    extent->last = MAX(extent->last, last);
}

static inline bool core_has_room(const qtrace_core *core, uint32_t rows) {
    return rows < atomic_load_explicit(&core->capacity, memory_order_relaxed);
}

/* Whether this process is a forked child of the writer's own. It then has none of the writer's
 * threads, and must touch neither its locks nor its file. */
bool writer_is_inherited(const qtrace_writer *writer);

/* Moves `core->busy` into the block's extent and the innermost region's. */
void core_settle_busy(qtrace_core *core);

/* Hands over the block in hand, if there is one. */
void core_submit(qtrace_core *core);

/* Starts a new block. False, and the event is dropped, once the writer has failed. */
bool core_make_room(qtrace_core *core);

/* Counts an event that breaks the rules, and keeps the words for the first. */
void core_misused(qtrace_core *core, const char *format, ...) PRINTF_LIKE(2, 3)
    __attribute__((cold));
