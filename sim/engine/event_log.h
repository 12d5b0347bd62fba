/* A core's latest events, on their way to the sink. While they are here, the last of them can still
 * be wrapped in a repeat, or moved to a clip that any core can play at any time. */
#pragma once

#include "base/array.h"
#include "sim/engine/sink.h"

enum logged_kind {
    LOGGED_SLICE,
    LOGGED_SLICE_AT,
    LOGGED_AMOUNT,
    LOGGED_BEGIN,
    LOGGED_END,
    LOGGED_REPEAT, /* `value` passes, `cycle` apart */
    LOGGED_REPEAT_END,
    LOGGED_CLIP, /* `clip`, `cycle` cycles later than it was logged */
};

struct logged_event {
    uint64_t cycle;
    union {
        uint64_t value;
        const struct clip *clip;
    };
    qtrace_id id, site, waits_for;
    enum logged_kind kind;
};

/* Events that were cut from a log. Give it back with free(). */
struct clip {
    size_t count;
    struct logged_event events[];
};

/* A place in a log: the entries before it, and the calls to the sink that they come to. */
struct log_mark {
    uint64_t entries, calls;
};

struct event_log {
    ARRAY(struct logged_event) events;
    uint64_t written;    /* the entries that have gone to the sink */
    uint64_t clip_calls; /* what clips add to the calls, beyond their own entries */
    const struct sink *sink;
    void *handle; /* the core's, in the sink */
    bool is_out_of_memory;
};

void event_log_release(struct event_log *log);

bool event_log_grow(struct event_log *log);

static inline void event_log_add(struct event_log *log, struct logged_event event) {
    if (log->events.count < log->events.capacity || event_log_grow(log))
        log->events.items[log->events.count++] = event;
}

static inline struct log_mark event_log_end(const struct event_log *log) {
    uint64_t entries = log->written + log->events.count;
    return (struct log_mark){entries, entries + log->clip_calls};
}

/* Whether the events since the mark are all still here, and would fit in one repeat. */
static inline bool event_log_holds(const struct event_log *log, struct log_mark mark) {
    return mark.entries >= log->written &&
           event_log_end(log).calls - mark.calls <= QTRACE_REPEAT_EVENTS - 2;
}

/* Makes the events since a mark that the log holds the first of `count` passes. */
void event_log_repeat(struct event_log *log, struct log_mark mark, uint64_t count, uint64_t period);

/* Moves the events since a mark that the log holds to a new clip, and plays that in their place.
 * None of them may be a clip. NULL if there is no memory. */
struct clip *event_log_cut(struct event_log *log, struct log_mark mark);

/* The clip must live until the log has written it. */
void event_log_play(struct event_log *log, const struct clip *clip, uint64_t cycles_later);

/* Gives the sink the events before the mark. */
void event_log_write(struct event_log *log, struct log_mark mark);

/* Gives back memory, if the log has room for far more than `entries` and holds no more. */
void event_log_shrink(struct event_log *log, size_t entries);
