#include "report/export/chrome.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "base/text/number.h"
#include "report/output/escape.h"

enum { NUMBERS_AND_KEYS = 256 }; /* room for all of an event but its names */

#define PUT(at, literal) ((char *)mempcpy(at, literal, sizeof(literal) - 1))

static const char *category_of(const struct profile *profile, uint32_t label) {
    if (label < FIRST_MEASURE_LABEL)
        return label < BUCKETS ? BUCKET_NAMES[label] : "busy";
    const struct measure *measure = &profile->measures.items[label - FIRST_MEASURE_LABEL];
    return measure->kind == EVENT_BUSY ? "busy" : BUCKET_NAMES[measure->meaning.bucket];
}

/* Exec and stall categories may share a name, so their slices say which they are. */
static bool add_label(struct chrome_file *file, uint32_t label, struct error *error) {
    const struct profile *profile = file->profile;
    struct buffer *text = &file->labels.text;
    enum event_kind kind = label < FIRST_MEASURE_LABEL
                               ? EVENT_BUSY
                               : profile->measures.items[label - FIRST_MEASURE_LABEL].kind;
    buffer_append_text(text, ",\n{\"ph\":\"X\",\"name\":");
    escape_json(text, label_name(profile, label));
    buffer_printf(text, ",\"cat\":\"%s\",\"args\":{", category_of(profile, label));
    if (kind <= EVENT_STALL)
        buffer_printf(text, "\"kind\":\"%s\",", EVENT_KIND_NAMES[kind]);
    return escaped_names_add(&file->labels, error);
}

bool chrome_begin(struct chrome_file *file, uint32_t last_core, struct stream *stream,
                  struct error *error) {
    const struct profile *profile = file->profile;
    struct buffer *out = &stream->buffer;
    for (file->id_base = 1000; file->id_base <= last_core;)
        file->id_base *= 10;
    file->next_thread = 3 * file->id_base;
    buffer_append_text(out, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"file\":");
    escape_json(out, profile->file);
    buffer_printf(out, ",\"complete\":%s,\"origin\":\"%" PRIu64 "\",\"notes\":[",
                  profile->complete ? "true" : "false", file->axis.origin);
    for (size_t i = 0; i < profile->notes.count; i++) {
        buffer_append(out, ",", i > 0);
        escape_json(out, profile->notes.items[i]);
    }
    buffer_append_text(out, "]},\"traceEvents\":[");
    for (uint32_t label = 0; label < FIRST_MEASURE_LABEL + profile->measures.count; label++)
        if (!add_label(file, label, error))
            return false;
    return true;
}

void chrome_end(struct stream *stream) {
    buffer_append_text(&stream->buffer, "\n]}\n");
}

void chrome_release(struct chrome_file *file) {
    escaped_names_release(&file->labels);
    escaped_names_release(&file->sites);
}

static struct chrome_thread thread_of(uint32_t process, uint32_t id) {
    struct chrome_thread thread = {0};
    thread.size = (size_t)snprintf(thread.text, sizeof thread.text,
                                   "},\"pid\":%" PRIu32 ",\"tid\":%" PRIu32, process, id);
    return thread;
}

void chrome_pen_init(struct chrome_pen *pen, const struct chrome_file *file, struct buffer *out,
                     uint64_t first_core) {
    pen->file = file;
    pen->out = out;
    pen->process = file->id_base + (first_core == ALL_CORES ? 0 : (uint32_t)first_core);
    pen->main = thread_of(pen->process, file->id_base + pen->process);
    pen->nest.depth = 0;
}

static PRINTF_LIKE(5, 6) void put_naming(struct chrome_pen *pen, const struct chrome_thread *thread,
                                         const char *name, const char *key, const char *format,
                                         ...) {
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_printf_list(&text, format, arguments);
    va_end(arguments);
    buffer_printf(pen->out, "\n{\"ph\":\"M\",\"name\":\"%s\",\"args\":{\"%s\":", name, key);
    escape_json(pen->out, buffer_text(&text));
    buffer_printf(pen->out, "%s},", thread->text);
    buffer_release_part(pen->out, &text);
}

static void put_order(struct chrome_pen *pen, const struct chrome_thread *thread, const char *name,
                      uint32_t index) {
    buffer_printf(pen->out,
                  "\n{\"ph\":\"M\",\"name\":\"%s\",\"args\":{\"sort_index\":%" PRIu32 "%s}", name,
                  index, thread->text);
}

/* Names the pen's process and its first thread. */
static void name_lane(struct chrome_pen *pen, uint64_t first_core, uint64_t last_core) {
    const struct chrome_file *file = pen->file;
    const char *name = first_core == ALL_CORES ? file->profile->cores > 1 ? "All cores" : "Run"
                       : first_core == last_core
                           ? profile_core_name(file->profile, (uint32_t)first_core)
                           : NULL;
    char numbered[64];
    snprintf(numbered, sizeof numbered,
             first_core == last_core ? "Core %" PRIu64 : "Cores %" PRIu64 "–%" PRIu64, first_core,
             last_core);
    put_naming(pen, &pen->main, "process_name", "name", "%s%s%s",
               name && isdigit((unsigned char)*name) ? "Core " : "", name ? name : numbered,
               file->profile->complete ? "" : " (INCOMPLETE)");
    if (file->advice)
        put_naming(pen, &pen->main, "process_labels", "labels", "%s", file->advice);
    put_naming(pen, &pen->main, "thread_name", "name", "%s", file->remark);
    put_order(pen, &pen->main, "process_sort_index", pen->process);
    buffer_append(pen->out, ",", 1);
    put_order(pen, &pen->main, "thread_sort_index", 0);
}

struct chrome_thread chrome_add_thread(struct chrome_pen *pen, struct chrome_file *file,
                                       uint32_t label, size_t copy, bool named) {
    struct chrome_thread thread = thread_of(pen->process, file->next_thread++);
    const char *name = label_name(file->profile, label);
    if (named) {
        buffer_append(pen->out, ",", 1);
        put_naming(pen, &thread, "thread_name", "name", copy ? "%s (%zu)" : "%s",
                   *name ? name : "(unit)", copy + 1);
        put_order(pen, &thread, "thread_sort_index", label);
    }
    return thread;
}

/* In thousandths, with no needless zeros after the point. */
static char *put_thousandths(char *at, uint64_t value) {
    at = number_write(at, value / 1000);
    unsigned rest = (unsigned)(value % 1000);
    at[0] = '.';
    at[1] = (char)('0' + rest / 100);
    at[2] = (char)('0' + rest / 10 % 10);
    at[3] = (char)('0' + rest % 10);
    return at + (rest ? 4 : 0);
}

static char *put_cycles(char *at, int64_t cycles) {
    if (cycles == UNKNOWN_COUNT)
        return at[-1] == ',' ? at - 1 : at;
    return number_write(PUT(at, "\"cycles\":"), (uint64_t)cycles);
}

/* Ends the arguments, and the event. */
static void finish_slice(struct chrome_pen *pen, char *at, const struct chrome_thread *thread,
                         uint64_t start_time, uint64_t end_time) {
    memcpy(at, thread->text, sizeof thread->text);
    at = put_thousandths(PUT(at + thread->size, ",\"ts\":"), start_time);
    at = put_thousandths(PUT(at, ",\"dur\":"), MAX(end_time, start_time) - start_time);
    *at++ = '}';
    pen->out->size = (size_t)(at - pen->out->bytes);
}

void chrome_put_region(struct chrome_pen *pen, const struct piece *piece) {
    struct axis_frame frame =
        axis_nest_open(&pen->nest, &pen->file->axis, piece->start, piece->end);
    buffer_append_text(pen->out, ",\n{\"ph\":\"X\",\"name\":");
    escape_json(pen->out, piece->name);
    char *at = buffer_reserve(pen->out, NUMBERS_AND_KEYS);
    if (!at)
        return;
    at = PUT(at, ",\"cat\":\"region\",\"args\":{");
    if (piece->start <= INT64_MAX) /* as far as readers of JSON count */
        at = PUT(number_write(PUT(at, "\"start\":"), piece->start), ",");
    at = put_cycles(at, piece->cycles);
    finish_slice(pen, at, &pen->main, frame.begin_time, frame.end_time);
}

void chrome_put_slice(struct chrome_pen *pen, const struct chrome_thread *thread,
                      const struct piece *piece, uint32_t site, uint32_t waits_for) {
    const struct chrome_file *file = pen->file;
    char *at =
        buffer_reserve(pen->out, file->labels.longest + 2 * file->sites.longest + NUMBERS_AND_KEYS);
    if (!at)
        return;
    at = escaped_names_put(at, &file->labels, piece->label);
    if (site)
        at = PUT(escaped_names_put(PUT(at, "\"site\":"), &file->sites, site - 1), ",");
    if (waits_for)
        at = PUT(escaped_names_put(PUT(at, "\"waits_for\":"), &file->sites, waits_for - 1), ",");
    at = put_cycles(at, piece->cycles);
    if (thread) {
        finish_slice(pen, at, thread, axis_time(&file->axis, piece->start),
                     axis_time(&file->axis, piece->end));
        return;
    }
    axis_nest_reach(&pen->nest, piece->start);
    finish_slice(pen, at, &pen->main, axis_nest_time(&pen->nest, &file->axis, piece->start),
                 axis_nest_time(&pen->nest, &file->axis, piece->end));
}

static void put_counter(struct chrome_pen *pen, const struct piece *piece) {
    struct gauge_style style = gauge_style(pen->file->profile, piece->label);
    char *at = buffer_reserve(pen->out, NUMBERS_AND_KEYS);
    if (!at)
        return;
    at = stpcpy(PUT(at, ",\n{\"ph\":\"C\",\"name\":\""), style.name);
    at = stpcpy(PUT(at, "\",\"args\":{\""), style.unit);
    at = PUT(at, "\":");
    at = piece->value < 1e15 ? put_thousandths(at, (uint64_t)(piece->value * 1000 + 0.5))
                             : stpcpy(at, number_exact(piece->value).text);
    at = mempcpy(at, pen->main.text, pen->main.size);
    at = put_thousandths(PUT(at, ",\"ts\":"), axis_time(&pen->file->axis, piece->start));
    *at++ = '}';
    pen->out->size = (size_t)(at - pen->out->bytes);
}

static void put_piece(struct piece_sink *base, const struct piece *piece) {
    struct chrome_sink *sink = (struct chrome_sink *)base;
    struct chrome_pen *pen = &sink->pen;
    switch (piece->kind) {
    case PIECE_LANE:
        buffer_append(&sink->stream->buffer, ",", pen->file != NULL);
        chrome_pen_init(pen, sink->file, &sink->stream->buffer, piece->start);
        name_lane(pen, piece->start, piece->end);
        break;
    case PIECE_REGION:
        chrome_put_region(pen, piece);
        break;
    case PIECE_TRACK:
        sink->track = chrome_add_thread(pen, sink->file, piece->label, 0, true);
        break;
    case PIECE_SLICE:
    case PIECE_BUSY:
        chrome_put_slice(pen, piece->kind == PIECE_BUSY ? &sink->track : NULL, piece, 0, 0);
        break;
    case PIECE_COUNTER:
        put_counter(pen, piece);
        break;
    }
    stream_drain(sink->stream);
}

void chrome_sink_init(struct chrome_sink *sink, struct chrome_file *file, struct stream *stream) {
    sink->sink = (struct piece_sink){.put = put_piece};
    sink->file = file;
    sink->stream = stream;
    sink->pen.file = NULL;
}
