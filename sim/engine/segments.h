/* A segment is what a core runs from one pause to the next: a barrier, or an end of a joint loop or
 * of the program. Its events and its last state follow from its steps and its first state. So it is
 * simulated once, and replayed for equal cores and equal operators. */
#pragma once

#include "sim/engine/core.h"

/* Where a segment starts. Plain data with no padding. */
struct segment_start {
    uint32_t program;
    uint32_t path; /* the same for cores that the program does not tell apart */
    uint64_t position;
};

struct segment {
    /* NULL while it is being simulated, and for good if it had too many events. */
    struct clip *clip;
    uint64_t first_cycle, cycles, issued;
    size_t end_position;
    enum core_status end_status;
    uint32_t end_state; /* among the cache's states */
};

/* All zero is empty. */
struct segment_cache {
    struct names starts; /* each with a packed state; numbered as `segments` are */
    struct names states;
    ARRAY(struct segment) segments;
    struct buffer scratch;
    size_t bytes;
};

/* No log may still hold one of its clips. It is then empty. */
void segment_cache_release(struct segment_cache *cache);

/* Finds the segment that a flushed core is about to run. The core leads it if it is new, and is
 * otherwise CORE_FOLLOWING. */
bool segment_begin(struct segment_cache *cache, struct core *core, struct segment_start start,
                   struct error *error);

/* Keeps the segment that a core leads, if it has come to its end with all its events in the log. */
bool segment_keep(struct segment_cache *cache, struct core *core, struct error *error);

/* Takes a following core to its segment's end; or lets it run, if the segment was not kept. */
void segment_follow(const struct segment_cache *cache, struct core *core);
