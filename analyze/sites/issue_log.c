#include "analyze/sites/issue_log.h"

#include "analyze/scope/scoped_cursor.h"
#include "format/trace/scan.h"

enum { ISSUE_MOST_EVENTS = 32 };

struct scan {
    struct issue_log *log;
    const struct block_entry *blocks, *first_block;
    bool *wanted; /* by block */
    size_t most;
    struct scoped_cursor scoped;
    ARRAY(struct event) folded; /* the outermost repeat that is being read */
    size_t depth;               /* of repeats, at its end */
    uint64_t steps;             /* for passes_spend */
};

static bool wants(void *context, const struct block_entry *entry) {
    const struct scan *scan = context;
    const struct issue_log *log = scan->log;
    return !log->is_cut && entry >= scan->first_block &&
           (log->issues.count == 0 || entry->summary.core == log->core) &&
           scan->wanted[entry - scan->blocks];
}

/* After its exec slice, an instruction may still hold units or block the core. A second exec slice,
 * or a wait for some site, starts the next execution. */
static bool belongs(const struct issue *issue, const struct event *event) {
    return issue->site == event->site && issue->count < ISSUE_MOST_EVENTS &&
           (issue->exec == SIZE_MAX || (event->kind != EVENT_EXEC && !event->waits_for));
}

/* The log is not full until it reaches the window: its first rows may be only busy slices that
 * began earlier. */
static bool is_full(const struct scan *scan) {
    size_t count = scan->log->issues.count;
    return count == LIMIT_TIMELINE_ISSUES ||
           (count >= scan->most && scan->log->end > scan->scoped.window.from);
}

static bool add_event(struct scan *scan, const struct event *event, struct error *error) {
    struct issue_log *log = scan->log;
    if (log->issues.count == 0 || !belongs(&log->issues.items[log->issues.count - 1], event)) {
        if ((log->is_cut = is_full(scan)))
            return true;
        struct issue issue = {.site = event->site,
                              .first = log->events.count,
                              .exec = SIZE_MAX,
                              .longest_stall = SIZE_MAX};
        if (!ARRAY_PUSH(&log->issues, error, issue))
            return false;
    }
    struct issue *issue = &log->issues.items[log->issues.count - 1];
    issue->count++;
    if (event->kind == EVENT_EXEC)
        issue->exec = log->events.count;
    if (event->kind == EVENT_STALL) {
        if (issue->longest_stall == SIZE_MAX ||
            event->value > log->events.items[issue->longest_stall].value)
            issue->longest_stall = log->events.count;
        issue->stalled += event->value;
    }
    if (event->kind != EVENT_BUSY)
        log->end = event->cycle + event->value;
    return ARRAY_PUSH(&log->events, error, *event);
}

/* What the passes played so far say about later ones. */
struct playback {
    size_t next;   /* in `folded`: the event after the body */
    uint64_t wait; /* the least delay with which an event may meet the window; or UINT64_MAX */
};

/* Logs a body's events that meet the window, `shift` cycles after their first time. Passes that
 * cannot meet it are skipped. */
static bool play(struct scan *scan, uint64_t shift, struct playback *body, struct error *error);

static bool play_repeat(struct scan *scan, const struct repeat *repeat, uint64_t shift,
                        struct playback *outer, struct error *error) {
    size_t first = outer->next;
    for (uint64_t pass = 0; pass < repeat->count && !scan->log->is_cut; pass++) {
        struct playback body = {first, UINT64_MAX};
        if (!play(scan, shift + pass * repeat->period, &body, error))
            return false;
        outer->next = body.next;
        if (body.wait == UINT64_MAX)
            break;
        uint64_t skipped = MIN((body.wait - 1) / repeat->period, repeat->count - 1 - pass);
        outer->wait = MIN(outer->wait, body.wait - skipped * repeat->period);
        pass += skipped;
    }
    return true;
}

static bool play(struct scan *scan, uint64_t shift, struct playback *body, struct error *error) {
    const struct window *window = &scan->scoped.window;
    bool ok = true;
    while (ok && body->next < scan->folded.count && !scan->log->is_cut) {
        struct event event = scan->folded.items[body->next++];
        event.cycle += shift;
        if (event.kind == EVENT_REPEAT_END)
            break;
        if (!passes_spend(&scan->steps, 1, error))
            return false;
        if (event.kind == EVENT_REPEAT) {
            ok = play_repeat(scan, &scan->scoped.cursor.decoder.block->repeats[event.name], shift,
                             body, error);
        } else if (window_meets(window, event.cycle, event_end(&event))) {
            body->wait = 1;
            ok = add_event(scan, &event, error);
        } else if (event.cycle < window->from) {
            body->wait = MIN(body->wait, window->from - event_end(&event) + (event.value > 0));
        }
    }
    return ok;
}

/* Gathers an outermost repeat before it is played. */
static bool take_event(struct scan *scan, const struct event *event, struct error *error) {
    if (event->kind <= EVENT_END || event->kind == EVENT_AMOUNT ||
        (event->kind == EVENT_BUSY && !event->site))
        return true;
    if (scan->depth == 0 && event->kind != EVENT_REPEAT)
        return add_event(scan, event, error);
    if (!ARRAY_PUSH(&scan->folded, error, *event))
        return false;
    scan->depth += event->kind == EVENT_REPEAT;
    if (event->kind != EVENT_REPEAT_END || --scan->depth > 0)
        return true;
    passes_allow(&scan->steps, scan->folded.count);
    bool ok = play(scan, 0, &(struct playback){0, UINT64_MAX}, error);
    scan->folded.count = 0;
    return ok;
}

static bool visit(void *context, unsigned worker, const struct block *block, struct error *error) {
    (void)worker;
    struct scan *scan = context;
    const struct cursor *cursor = &scan->scoped.cursor;
    scan->log->core = block->summary.core;
    scoped_cursor_start(&scan->scoped, block, error);
    while (!scan->log->is_cut && scoped_cursor_next(&scan->scoped, error))
        for (size_t i = 0; i < cursor->count && !scan->log->is_cut; i++)
            if (!take_event(scan, &cursor->events[i], error))
                return false;
    return scoped_cursor_finish(&scan->scoped, error);
}

bool issue_log_read(struct issue_log *log, struct trace *trace, const struct scope *scope,
                    size_t first_block, size_t most, struct error *error) {
    *log = (struct issue_log){0};
    if (trace->catalog.blocks.count == 0)
        return true;
    struct scan scan = {.log = log,
                        .blocks = trace->catalog.blocks.items,
                        .first_block = trace->catalog.blocks.items + first_block,
                        .wanted = scope_find_blocks(scope, trace, error),
                        .most = most};
    scoped_cursor_init(&scan.scoped, trace, scope);
    struct trace_scan blocks = {.context = &scan, .wants = wants, .visit = visit, .threads = 1};
    bool ok = scan.wanted && trace_scan(trace, &blocks, error);
    free(scan.wanted);
    free(scan.folded.items);
    scoped_cursor_release(&scan.scoped);
    return ok;
}

void issue_log_release(struct issue_log *log) {
    free(log->events.items);
    free(log->issues.items);
}
