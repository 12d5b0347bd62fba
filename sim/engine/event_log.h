/* A core's latest events, on their way to the sink. While they are here, the last of them can still
 * be wrapped in a repeat, or moved to a clip that any core can play at any time. */
#pragma once

#include "base/array.h"
#include "sim/engine/sink.h"

enum logged_kind {
    LOGGED_SLICE,
    LOGGED_SLICE_AT,
    LOGGED_AMOUNT,
    /* OCM in use is the sum of these two. Apart, a kernel's clips suit any tensors beside it. */
    LOGGED_RESIDENT,  /* `value` bytes are kept on chip around a kernel, which has none yet */
    LOGGED_ALLOCATED, /* the kernel has `value` bytes */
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
    void *handle;      /* the core's, in the sink */
    uint64_t resident; /* the last LOGGED_RESIDENT that went to the sink */
    /* Set while the log is empty and holds no mark: events then go straight to the sink. */
    bool is_bypassed;
    bool is_out_of_memory;
};

void event_log_release(struct event_log *log);

bool event_log_grow(struct event_log *log);

/* Makes the call of an event that is no clip. */
static inline __attribute__((always_inline)) void
event_log_call(struct event_log *log, struct logged_event event, uint64_t cycles_later) {
    const struct sink *sink = log->sink;
    uint64_t cycle = event.cycle + cycles_later;
    if (event.kind == LOGGED_SLICE)
        sink->slice(log->handle, event.id, cycle, event.value);
    else if (event.kind == LOGGED_SLICE_AT)
        sink->slice_at(log->handle, event.id, cycle, event.value, event.site, event.waits_for);
    else if (event.kind == LOGGED_AMOUNT)
        sink->amount(log->handle, event.id, cycle, event.value);
    else if (event.kind == LOGGED_REPEAT)
        sink->repeat(log->handle, event.value, event.cycle);
    else if (event.kind == LOGGED_REPEAT_END)
        sink->repeat_end(log->handle);
    else if (event.kind == LOGGED_BEGIN)
        sink->begin(log->handle, event.id, cycle);
    else if (event.kind == LOGGED_END)
        sink->end(log->handle, cycle);
    else if (event.kind == LOGGED_ALLOCATED)
        sink->level(log->handle, event.id, cycle, (int64_t)(log->resident + event.value));
    else
        sink->level(log->handle, event.id, cycle, (int64_t)(log->resident = event.value));
}

static inline __attribute__((always_inline)) void event_log_add(struct event_log *log,
                                                                struct logged_event event) {
    if (log->is_bypassed)
        event_log_call(log, event, 0);
    else if (log->events.count < log->events.capacity || event_log_grow(log))
        log->events.items[log->events.count++] = event;
}

static inline struct log_mark event_log_end(const struct event_log *log) {
    uint64_t entries = log->written + log->events.count;
    return (struct log_mark){entries, entries + log->clip_calls};
}

/* Marks the end, and keeps the events from there on. */
static inline struct log_mark event_log_mark(struct event_log *log) {
    log->is_bypassed = false;
    return event_log_end(log);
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

/* Gives the clip's events to a core of any sink. */
void clip_write(const struct clip *clip, const struct sink *sink, void *handle);

/* The clip must live until the log has written it. */
void event_log_play(struct event_log *log, const struct clip *clip, uint64_t cycles_later);

/* Gives the sink the events before the mark. */
void event_log_write(struct event_log *log, struct log_mark mark);

/* Gives back memory, if the log has room for far more than `entries` and holds no more. */
void event_log_shrink(struct event_log *log, size_t entries);
