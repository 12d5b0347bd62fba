#include "analyze/import/trace/census.h"

#include "analyze/scope/passes.h"
#include "format/trace/cursor.h"
#include "format/trace/scan.h"

struct count {
    const struct trace *trace;
    uint64_t kinds[LIMIT_THREADS][RECORDED_KINDS]; /* by worker, up to UINT64_MAX */
};

void census_init(struct census *census) {
    census->version = census->blocks = census->lost_blocks = UNKNOWN_COUNT;
    census->sites = census->events = UNKNOWN_COUNT;
    for (size_t kind = 0; kind < RECORDED_KINDS; kind++)
        census->kinds[kind] = UNKNOWN_COUNT;
}

static bool visit(void *context, unsigned worker, const struct block *block, struct error *error) {
    struct count *count = context;
    uint64_t kinds[RECORDED_KINDS], times = 1;
    memcpy(kinds, count->kinds[worker], sizeof kinds);
    struct open_passes passes = {0};
    struct cursor cursor;
    cursor_init(&cursor, count->trace, block);
    cursor.folded = cursor.levels_and_flows = true;
    while (cursor_next(&cursor)) {
        for (const struct event *event = cursor.events; event < cursor.events + cursor.count;
             event++) {
            if (event->kind < EVENT_REPEAT) {
                kinds[event->kind] = events_add(kinds[event->kind], 1, times);
            } else {
                open_passes_follow(&passes, block, event);
                times = passes_times(passes.innermost);
            }
        }
    }
    memcpy(count->kinds[worker], kinds, sizeof kinds);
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
    for (unsigned worker = 0; worker < options->threads; worker++)
        for (size_t kind = 0; kind < RECORDED_KINDS; kind++)
            if (!sum_add(&census->events, count.kinds[worker][kind], error) ||
                !sum_add(&census->kinds[kind], count.kinds[worker][kind], error))
                return FAIL_AT(error, "%s: counting its events", trace->source->name);
    return true;
}
