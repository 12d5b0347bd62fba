#include "analyze/import/trace/census.h"

#include "format/trace/cursor.h"
#include "format/trace/scan.h"

struct count {
    const struct trace *trace;
    _Atomic int64_t kinds[EVENT_KINDS];
};

void census_init(struct census *census) {
    census->version = census->blocks = census->lost_blocks = UNKNOWN_COUNT;
    census->sites = census->events = UNKNOWN_COUNT;
    for (size_t kind = 0; kind < EVENT_KINDS; kind++)
        census->kinds[kind] = UNKNOWN_COUNT;
}

static bool visit(void *context, unsigned worker, const struct block *block, struct error *error) {
    (void)worker;
    struct count *count = context;
    int64_t kinds[EVENT_KINDS] = {0};
    struct cursor cursor;
    cursor_init(&cursor, count->trace, block);
    while (cursor_next(&cursor))
        for (size_t i = 0; i < cursor.count; i++)
            kinds[cursor.events[i].kind]++;
    for (size_t kind = 0; kind < EVENT_KINDS; kind++)
        count->kinds[kind] += kinds[kind];
    return cursor_finish(&cursor, error);
}

bool census_take(struct census *census, struct trace *trace, const struct load_options *options,
                 struct error *error) {
    struct count count = {.trace = trace};
    struct trace_scan scan = {.context = &count,
                              .visit = visit,
                              .threads = options->threads,
                              .progress = options->progress};
    if (!trace_scan(trace, &scan, error))
        return false;
    *census = (struct census){.version = trace->version,
                              .blocks = (int64_t)trace->catalog.blocks.count,
                              .sites = (int64_t)trace->catalog.names[SPACE_SITE].count};
    for (size_t i = 0; i < trace->catalog.blocks.count; i++)
        census->lost_blocks += trace->catalog.blocks.items[i].lost;
    for (size_t kind = 0; kind < EVENT_KINDS; kind++)
        census->events += census->kinds[kind] = count.kinds[kind];
    return true;
}
