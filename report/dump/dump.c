#include "report/dump/dump.h"

#include "base/text/number.h"
#include "format/trace/cursor.h"
#include "format/trace/scan.h"
#include "report/output/escape.h"
#include "report/output/escaped_names.h"

enum { NUMBERS_AND_COMMAS = 96 };

/* Where a core stands between two blocks. */
struct boundary {
    uint32_t core;
    uint64_t clock;
    ARRAY(struct open_region) open;
};

struct dump {
    struct stream *stream;
    const struct trace *trace;
    struct escaped_names cells[NAME_SPACES];
    struct buffer lines[LIMIT_THREADS];
    struct boundary before[LIMIT_THREADS], after[LIMIT_THREADS]; /* each thread's block */
    struct boundary written;
    const atomic_bool *stop;
    bool has_sites, stopped;
};

static char *put_event(char *at, const struct dump *dump, uint32_t core,
                       const struct event *event) {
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
    return at;
}

static void append_event(struct buffer *lines, const struct dump *dump, uint32_t core,
                         const struct event *event) {
    /* Room for a name and two sites, each of quotes alone. */
    char *at = buffer_reserve(lines, 6 * LIMIT_NAME_BYTES + NUMBERS_AND_COMMAS);
    if (at)
        lines->size += (size_t)(put_event(at, dump, core, event) - at);
}

static bool set_boundary(struct boundary *boundary, uint32_t core, uint64_t clock,
                         const struct open_region *open, size_t depth, struct error *error) {
    if (!ARRAY_RESERVE(&boundary->open, depth, error))
        return false;
    boundary->core = core;
    boundary->clock = clock;
    for (boundary->open.count = 0; boundary->open.count < depth; open++)
        boundary->open.items[boundary->open.count++] = *open;
    return true;
}

/* A lost block takes begins and ends with it. Those that its neighbours imply are written in its
 * place, so that later events stay in their own regions. */
static void bridge_gap(struct dump *dump, const struct boundary *next) {
    const struct boundary *last = &dump->written;
    size_t depth = last->core == next->core ? last->open.count : 0, shared = 0;
    while (shared < MIN(depth, next->open.count) &&
           last->open.items[shared].name == next->open.items[shared].name &&
           last->open.items[shared].begin == next->open.items[shared].begin)
        shared++;
    while (depth-- > shared)
        append_event(&dump->stream->buffer, dump, next->core,
                     &(struct event){.kind = EVENT_END,
                                     .name = last->open.items[depth].name,
                                     .cycle = last->clock});
    for (size_t i = shared; i < next->open.count; i++)
        append_event(&dump->stream->buffer, dump, next->core,
                     &(struct event){.kind = EVENT_BEGIN,
                                     .name = next->open.items[i].name,
                                     .cycle = next->open.items[i].begin});
}

static bool visit(void *context, unsigned worker, const struct block *block, size_t position,
                  struct error *error) {
    (void)position;
    struct dump *dump = context;
    struct buffer lines = dump->lines[worker]; /* a copy, off the other threads' cache lines */
    struct cursor cursor;
    cursor_init(&cursor, dump->trace, block);
    lines.size = 0;
    uint32_t core = block->summary.core;
    while (cursor_next(&cursor))
        for (size_t i = 0; i < cursor.count; i++)
            append_event(&lines, dump, core, &cursor.events[i]);
    dump->lines[worker] = lines;
    return cursor_finish(&cursor, error) && buffer_check(&lines, error) &&
           set_boundary(&dump->before[worker], core, block->clock, block->open, block->depth,
                        error) &&
           set_boundary(&dump->after[worker], core, cursor.decoder.clock, cursor.memory.open,
                        cursor.decoder.depth, error);
}

static bool commit(void *context, unsigned worker, struct error *error) {
    struct dump *dump = context;
    if (*dump->stop) {
        dump->stopped = true;
        return FAIL(error, "stopped");
    }
    bridge_gap(dump, &dump->before[worker]);
    struct boundary spare = dump->written;
    dump->written = dump->after[worker];
    dump->after[worker] = spare;
    return stream_write(dump->stream, dump->lines[worker].bytes, dump->lines[worker].size) ||
           stream_check(dump->stream, error);
}

bool events_csv_write(struct stream *stream, struct trace *trace, unsigned threads,
                      const atomic_bool *stop, struct progress *progress, struct error *error) {
    struct dump dump = {.stream = stream,
                        .trace = trace,
                        .stop = stop,
                        .has_sites = trace->catalog.names[SPACE_SITE].count > 0};
    bool ok = true;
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
    for (unsigned i = 0; i < threads; i++) {
        buffer_release(&dump.lines[i]);
        free(dump.before[i].open.items);
        free(dump.after[i].open.items);
    }
    free(dump.written.open.items);
    return ok;
}
