#include "report/dump/dump.h"

#include "base/text/number.h"
#include "format/trace/cursor.h"
#include "format/trace/scan.h"
#include "report/output/escape.h"
#include "report/output/escaped_names.h"

enum { NUMBERS_AND_COMMAS = 96 };

/* The most text that a thread prepares at once. A usual block's is less; a repeat's has no bound.
 */
enum { MOST_LINES_BYTES = 8 << 20 };

struct worker {
    struct buffer lines;
    size_t events; /* in `lines` */
    struct cursor cursor;
};

struct dump {
    struct stream *stream;
    const struct trace *trace;
    struct escaped_names cells[STORED_SPACES];
    struct {
        char text[16]; /* with its two commas; copying a fixed size needs no call */
        int size;
    } kinds[RECORDED_KINDS];
    struct worker *workers;
    /* Where the last block that was written ended. */
    uint64_t clock;
    uint32_t core, depth;
    struct open_region open[LIMIT_NESTING];
    const atomic_bool *stop;
    struct progress *progress;
    double events, written_events;
    bool has_sites, stopped;
};

static void append_event(struct buffer *lines, const struct dump *dump, uint32_t core,
                         const struct event *event) {
    /* Room for a name and two sites, even if every character is a quote that must be doubled. */
    char *at = buffer_reserve(lines, 6 * LIMIT_NAME_BYTES + NUMBERS_AND_COMMAS);
    if (!at)
        return;
    at = number_write(at, core);
    memcpy(at, dump->kinds[event->kind].text, sizeof dump->kinds->text);
    at += dump->kinds[event->kind].size;
    at = escaped_names_put(at, &dump->cells[event_space(event->kind)], event->name);
    *at++ = ',';
    at = number_write(at, event->cycle);
    *at++ = ',';
    if ((int64_t)event->value < 0 && event->kind == EVENT_LEVEL)
        at = number_write(stpcpy(at, "-"), -event->value);
    else if (event->kind > EVENT_END)
        at = number_write(at, event->value);
    const uint32_t sites[] = {event->site, event->waits_for};
    for (size_t i = 0; dump->has_sites && i < COUNT_OF(sites); i++) {
        *at++ = ',';
        if (sites[i])
            at = escaped_names_put(at, &dump->cells[SPACE_SITE], sites[i] - 1);
    }
    *at++ = '\n';
    lines->size = (size_t)(at - lines->bytes);
}

/* A lost block takes begins and ends with it. Those that its neighbours imply are written in its
 * place, so that later events stay in their own regions. */
static void bridge_gap(struct dump *dump, const struct block *next) {
    uint32_t core = next->summary.core, depth = dump->core == core ? dump->depth : 0, shared = 0;
    while (shared < MIN(depth, next->depth) && dump->open[shared].name == next->open[shared].name &&
           dump->open[shared].begin == next->open[shared].begin)
        shared++;
    while (depth-- > shared)
        append_event(&dump->stream->buffer, dump, core,
                     &(struct event){dump->clock, 0, dump->open[depth].name, .kind = EVENT_END});
    for (size_t i = shared; i < next->depth; i++)
        append_event(
            &dump->stream->buffer, dump, core,
            &(struct event){next->open[i].begin, 0, next->open[i].name, .kind = EVENT_BEGIN});
}

/* Prepares the next lines of the worker's block. */
static bool make_lines(const struct dump *dump, struct worker *worker, struct error *error) {
    struct cursor *cursor = &worker->cursor;
    uint32_t core = cursor->decoder.block->summary.core;
    worker->lines.size = worker->events = 0;
    while (worker->lines.size < MOST_LINES_BYTES && !worker->lines.failed && cursor_next(cursor)) {
        for (size_t i = 0; i < cursor->count; i++)
            append_event(&worker->lines, dump, core, &cursor->events[i]);
        worker->events += cursor->count;
    }
    return cursor_finish(cursor, error) && buffer_check(&worker->lines, error);
}

static bool visit(void *context, unsigned index, const struct block *block, struct error *error) {
    struct dump *dump = context;
    struct worker *worker = &dump->workers[index];
    cursor_init(&worker->cursor, dump->trace, block);
    worker->cursor.levels_and_flows = true;
    return make_lines(dump, worker, error);
}

static bool commit(void *context, unsigned index, struct error *error) {
    struct dump *dump = context;
    struct worker *worker = &dump->workers[index];
    const struct decoder *decoder = &worker->cursor.decoder;
    bridge_gap(dump, decoder->block);
    while (worker->events > 0) {
        if (*dump->stop) {
            dump->stopped = true;
            return FAIL(error, "stopped");
        }
        if (!stream_write(dump->stream, worker->lines.bytes, worker->lines.size))
            return stream_check(dump->stream, error);
        dump->written_events += (double)worker->events;
        progress_report(dump->progress, dump->written_events, dump->events);
        if (!make_lines(dump, worker, error))
            return false;
    }
    dump->core = decoder->block->summary.core;
    dump->clock = decoder->clock;
    dump->depth = decoder->depth;
    memcpy(dump->open, worker->cursor.memory.open, dump->depth * sizeof *dump->open);
    return true;
}

static double mean_name_bytes(const struct trace *trace, enum name_space space) {
    size_t bytes = 0, count = trace->catalog.names[space].count;
    for (size_t i = 0; i < count; i++)
        bytes += trace->catalog.names[space].items[i].size;
    return (double)bytes / (double)MAX(count, 1);
}

struct events_csv_size events_csv_estimate(const struct trace *trace) {
    static const char USUAL_ROW[] = "0,stall,,,12\n";
    double row_bytes =
        sizeof USUAL_ROW + mean_name_bytes(trace, SPACE_SLICE) + mean_name_bytes(trace, SPACE_SITE);
    struct events_csv_size size = {0};
    for (size_t i = 0; i < trace->catalog.blocks.count; i++) {
        const struct block_summary *block = &trace->catalog.blocks.items[i].summary;
        char cycle[20];
        size.events += (double)block->events;
        size.bytes += (double)block->events *
                      (row_bytes + (double)(number_write(cycle, block->last_cycle) - cycle));
    }
    return size;
}

bool events_csv_write(struct stream *stream, struct trace *trace, unsigned threads,
                      const atomic_bool *stop, struct progress *progress, struct error *error) {
    struct dump dump = {.stream = stream,
                        .trace = trace,
                        .workers = allocate(threads, sizeof *dump.workers, error),
                        .stop = stop,
                        .progress = progress,
                        .events = events_csv_estimate(trace).events,
                        .has_sites = trace->catalog.names[SPACE_SITE].count > 0};
    for (size_t kind = 0; kind < RECORDED_KINDS; kind++)
        dump.kinds[kind].size = snprintf(dump.kinds[kind].text, sizeof dump.kinds->text, ",%s,",
                                         EVENT_KIND_NAMES[kind]);
    bool ok = dump.workers != NULL;
    for (enum name_space space = 0; space < (int)STORED_SPACES; space++)
        ok = ok && escaped_names_init(&dump.cells[space], trace, space, escape_csv, error);
    buffer_printf(&stream->buffer, "core,kind,name,cycle,value%s\n",
                  dump.has_sites ? ",site,waits_for" : "");
    struct trace_scan scan = {
        .context = &dump, .visit = visit, .commit = commit, .threads = threads};
    ok = ok && (trace_scan(trace, &scan, error) || dump.stopped);
    for (size_t space = 0; space < STORED_SPACES; space++)
        escaped_names_release(&dump.cells[space]);
    for (unsigned i = 0; dump.workers && i < threads; i++)
        buffer_release(&dump.workers[i].lines);
    free(dump.workers);
    return ok;
}
