#include "report/dump/dump.h"

#include "base/text/number.h"
#include "format/trace/cursor.h"
#include "format/trace/scan.h"
#include "report/output/escape.h"
#include "report/output/escaped_names.h"

enum { NUMBERS_AND_COMMAS = 96 };

struct worker {
    struct buffer lines;
    struct cursor cursor;
};

struct dump {
    struct stream *stream;
    const struct trace *trace;
    struct escaped_names cells[NAME_SPACES];
    struct worker *workers;
    /* Where the last block that was written ended. */
    uint64_t clock;
    uint32_t core, depth;
    struct open_region open[LIMIT_NESTING];
    const atomic_bool *stop;
    bool has_sites, stopped;
};

static void append_event(struct buffer *lines, const struct dump *dump, uint32_t core,
                         const struct event *event) {
    /* Room for a name and two sites, even if every character is a quote that must be doubled. */
    char *at = buffer_reserve(lines, 6 * LIMIT_NAME_BYTES + NUMBERS_AND_COMMAS);
    if (!at)
        return;
    at = number_write(at, core);
    *at++ = ',';
    at = stpcpy(at, EVENT_KIND_NAMES[event->kind]);
    *at++ = ',';
    at = escaped_names_put(at, &dump->cells[event_space(event->kind)], event->name);
    *at++ = ',';
    at = number_write(at, event->cycle);
    *at++ = ',';
    if (event->kind > EVENT_END)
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

static bool visit(void *context, unsigned index, const struct block *block, struct error *error) {
    struct dump *dump = context;
    struct worker *worker = &dump->workers[index];
    cursor_init(&worker->cursor, dump->trace, block);
    worker->lines.size = 0;
    while (cursor_next(&worker->cursor))
        for (size_t i = 0; i < worker->cursor.count; i++)
            append_event(&worker->lines, dump, block->summary.core, &worker->cursor.events[i]);
    return cursor_finish(&worker->cursor, error) && buffer_check(&worker->lines, error);
}

static bool commit(void *context, unsigned index, struct error *error) {
    struct dump *dump = context;
    const struct worker *worker = &dump->workers[index];
    const struct decoder *decoder = &worker->cursor.decoder;
    if (*dump->stop) {
        dump->stopped = true;
        return FAIL(error, "stopped");
    }
    bridge_gap(dump, decoder->block);
    dump->core = decoder->block->summary.core;
    dump->clock = decoder->clock;
    dump->depth = decoder->depth;
    memcpy(dump->open, worker->cursor.memory.open, dump->depth * sizeof *dump->open);
    return stream_write(dump->stream, worker->lines.bytes, worker->lines.size) ||
           stream_check(dump->stream, error);
}

bool events_csv_write(struct stream *stream, struct trace *trace, unsigned threads,
                      const atomic_bool *stop, struct progress *progress, struct error *error) {
    struct dump dump = {.stream = stream,
                        .trace = trace,
                        .workers = allocate(threads, sizeof *dump.workers, error),
                        .stop = stop,
                        .has_sites = trace->catalog.names[SPACE_SITE].count > 0};
    bool ok = dump.workers != NULL;
    for (enum name_space space = 0; space < (int)NAME_SPACES; space++)
        ok = ok && escaped_names_init(&dump.cells[space], trace, space, escape_csv, error);
    buffer_printf(&stream->buffer, "core,kind,name,cycle,value%s\n",
                  dump.has_sites ? ",site,waits_for" : "");
    struct trace_scan scan = {.context = &dump,
                              .visit = visit,
                              .commit = commit,
                              .threads = threads,
                              .progress = progress};
    ok = ok && (trace_scan(trace, &scan, error) || dump.stopped);
    for (size_t space = 0; space < NAME_SPACES; space++)
        escaped_names_release(&dump.cells[space]);
    for (unsigned i = 0; dump.workers && i < threads; i++)
        buffer_release(&dump.workers[i].lines);
    free(dump.workers);
    return ok;
}
