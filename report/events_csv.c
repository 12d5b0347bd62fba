#include "report/events_csv.h"

#include "format/text/number.h"
#include "format/trace/cursor.h"
#include "format/trace/scan.h"
#include "report/output/escape.h"
#include "report/output/escaped_names.h"

enum { NUMBERS_AND_COMMAS = 96 };

struct dump {
    struct stream *stream;
    const struct trace *trace;
    struct escaped_names cells[NAME_SPACES];
    struct buffer lines[LIMIT_THREADS];
    bool has_sites;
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

static bool visit(void *context, unsigned worker, const struct block *block, size_t position,
                  struct error *error) {
    (void)position;
    struct dump *dump = context;
    struct buffer lines = dump->lines[worker]; /* a copy, off the other threads' cache lines */
    struct cursor cursor;
    cursor_init(&cursor, dump->trace, block);
    lines.size = 0;
    while (cursor_next(&cursor)) {
        /* Room for a name and two sites, each of quotes alone. */
        char *at;
        for (size_t i = 0; i < cursor.count; i++)
            if ((at = buffer_reserve(&lines, 6 * LIMIT_NAME_BYTES + NUMBERS_AND_COMMAS)))
                lines.size +=
                    (size_t)(put_event(at, dump, block->summary.core, &cursor.events[i]) - at);
    }
    dump->lines[worker] = lines;
    return cursor_finish(&cursor, error) && buffer_check(&lines, error);
}

static bool commit(void *context, unsigned worker, struct error *error) {
    struct dump *dump = context;
    return stream_write(dump->stream, dump->lines[worker].bytes, dump->lines[worker].size) ||
           stream_check(dump->stream, error);
}

bool events_csv_write(struct stream *stream, struct trace *trace, unsigned threads,
                      struct progress *progress, struct error *error) {
    struct dump dump = {
        .stream = stream, .trace = trace, .has_sites = trace->catalog.names[SPACE_SITE].count > 0};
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
    ok = ok && trace_scan(trace, &scan, error);
    for (size_t space = 0; space < NAME_SPACES; space++)
        escaped_names_release(&dump.cells[space]);
    for (unsigned i = 0; i < threads; i++)
        buffer_release(&dump.lines[i]);
    return ok;
}
