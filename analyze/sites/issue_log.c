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
    if (event->kind <= EVENT_END || event->kind == EVENT_AMOUNT ||
        (event->kind == EVENT_BUSY && !event->site))
        return true;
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

static bool visit(void *context, unsigned worker, const struct block *block, struct error *error) {
    (void)worker;
    struct scan *scan = context;
    const struct cursor *cursor = &scan->scoped.cursor;
    scan->log->core = block->summary.core;
    scoped_cursor_start(&scan->scoped, block, error);
    while (!scan->log->is_cut && scoped_cursor_next(&scan->scoped, error))
        for (size_t i = 0; i < cursor->count && !scan->log->is_cut; i++)
            if (!add_event(scan, &cursor->events[i], error))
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
    scoped_cursor_release(&scan.scoped);
    return ok;
}

void issue_log_release(struct issue_log *log) {
    free(log->events.items);
    free(log->issues.items);
}
