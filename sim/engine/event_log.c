#include "sim/engine/event_log.h"

#include <string.h>

void event_log_release(struct event_log *log) {
    free(log->events.items);
}

bool event_log_grow(struct event_log *log) {
    struct error ignored;
    log->is_out_of_memory |= !ARRAY_RESERVE(&log->events, log->events.count + 1, &ignored);
    return !log->is_out_of_memory;
}

void event_log_repeat(struct event_log *log, struct log_mark mark, uint64_t count,
                      uint64_t period) {
    size_t first = mark.entries - log->written, body = log->events.count - first;
    if (body == 0 || !event_log_grow(log))
        return;
    struct logged_event *start = log->events.items + first;
    memmove(start + 1, start, body * sizeof *start);
    *start = (struct logged_event){.kind = LOGGED_REPEAT, .cycle = period, .value = count};
    log->events.count++;
    event_log_add(log, (struct logged_event){.kind = LOGGED_REPEAT_END});
}

struct clip *event_log_cut(struct event_log *log, struct log_mark mark) {
    size_t first = mark.entries - log->written, count = log->events.count - first;
    struct clip *clip = malloc(sizeof *clip + count * sizeof *clip->events);
    if (!clip)
        return NULL;
    clip->count = count;
    if (count > 0)
        memcpy(clip->events, log->events.items + first, count * sizeof *clip->events);
    struct clip *shorter =
        log->sink->condense ? log->sink->condense(log->sink->context, clip) : NULL;
    if (shorter) {
        free(clip);
        clip = shorter;
    }
    log->events.count = first;
    event_log_play(log, clip, 0);
    return clip;
}

void event_log_play(struct event_log *log, const struct clip *clip, uint64_t cycles_later) {
    if (clip->count == 0)
        return;
    log->is_bypassed = false;
    event_log_add(log,
                  (struct logged_event){.kind = LOGGED_CLIP, .cycle = cycles_later, .clip = clip});
    log->clip_calls += clip->count - 1;
}

/* `later` wraps around for a clip that is played before the cycle at which it was logged. */
static void write_events(struct event_log *log, const struct logged_event *event, size_t count,
                         uint64_t later) {
    for (const struct logged_event *end = event + count; event < end; event++) {
        if (event->kind == LOGGED_CLIP)
            write_events(log, event->clip->events, event->clip->count, event->cycle);
        else
            event_log_call(log, *event, later);
    }
}

void clip_write(const struct clip *clip, const struct sink *sink, void *handle) {
    write_events(&(struct event_log){.sink = sink, .handle = handle}, clip->events, clip->count, 0);
}

void event_log_write(struct event_log *log, struct log_mark mark) {
    size_t count = mark.entries - log->written;
    if (count == 0)
        return;
    struct logged_event *events = log->events.items;
    if (!log->is_out_of_memory) /* or else a repeat may lack its end */
        write_events(log, events, count, 0);
    log->written += count;
    log->events.count -= count;
    memmove(events, events + count, log->events.count * sizeof *events);
}

void event_log_shrink(struct event_log *log, size_t entries) {
    if (log->events.capacity <= 2 * entries || log->events.count > entries)
        return;
    struct logged_event *events = realloc(log->events.items, entries * sizeof *events);
    if (events) {
        log->events.items = events;
        log->events.capacity = entries;
    }
}
