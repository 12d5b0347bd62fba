/* Chrome trace JSON, as Perfetto reads it. A lane is a process, a track is a thread, and every
 * slice is a complete ("X") event. */
#include "report/export/formats.h"

#include <inttypes.h>

#include "base/text/number.h"
#include "report/output/escape.h"
#include "report/output/escaped_names.h"

enum { NUMBERS_AND_KEYS = 256 }; /* room for all of an event but its names */

#define PUT(at, literal) ((char *)mempcpy(at, literal, sizeof(literal) - 1))

struct chrome {
    struct timeline_sink sink;
    struct stream *stream; /* NULL in a forked sink, whose text waits in `held` */
    struct buffer *out, held;
    /* A forked sink borrows these two. Each label's item is the start of a slice's event. */
    struct escaped_names labels, sites;
    uint32_t id_base;
    bool has_events;
    /* The text that closes an event's arguments and names the lane's main thread. */
    char ids[48];
    size_t ids_size, tid_offset;
};

static bool add_label(struct chrome *chrome, uint32_t label, struct error *error) {
    const struct profile *profile = chrome->sink.header->profile;
    struct buffer *text = &chrome->labels.text;
    const char *kind = label_kind(profile, label);
    buffer_append_text(text, ",\n{\"ph\":\"X\",\"name\":");
    escape_json(text, label_name(profile, label));
    buffer_printf(text, ",\"cat\":\"%s\",\"args\":{", label_category(profile, label));
    if (kind)
        buffer_printf(text, "\"kind\":\"%s\",", kind);
    return escaped_names_add(&chrome->labels, error);
}

/* Closes an event's arguments, and adds its process and thread. */
static inline char *put_ids(char *at, const struct chrome *chrome, uint32_t track) {
    memcpy(at, chrome->ids, sizeof chrome->ids);
    return track == MAIN_TRACK
               ? at + chrome->ids_size
               : number_write(at + chrome->tid_offset, 3 * chrome->id_base + track - 1);
}

/* Ends an event that was written up to `at`, in room reserved in the output. */
static void end_event(struct chrome *chrome, char *at) {
    *at++ = '}';
    chrome->out->size = (size_t)(at - chrome->out->bytes);
    if (chrome->stream)
        stream_drain(chrome->stream);
}

/* A metadata event with one argument: `text`, or `number` if that is NULL. */
static void put_metadata(struct chrome *chrome, uint32_t track, const char *name, const char *key,
                         const char *text, uint32_t number) {
    buffer_printf(chrome->out, "%s\n{\"ph\":\"M\",\"name\":\"%s\",\"args\":{\"%s\":",
                  chrome->has_events ? "," : "", name, key);
    chrome->has_events = true;
    if (text)
        escape_json(chrome->out, text);
    else
        buffer_printf(chrome->out, "%" PRIu32, number);
    char *at = buffer_reserve(chrome->out, NUMBERS_AND_KEYS);
    if (at)
        end_event(chrome, put_ids(at, chrome, track));
}

static void put_lane(struct timeline_sink *sink, const char *name) {
    struct chrome *chrome = (struct chrome *)sink;
    uint32_t process = chrome->id_base + sink->core;
    char *tid = PUT(number_write(PUT(chrome->ids, "},\"pid\":"), process), ",\"tid\":");
    chrome->tid_offset = (size_t)(tid - chrome->ids);
    chrome->ids_size = (size_t)(number_write(tid, chrome->id_base + process) - chrome->ids);
    if (!name)
        return;
    put_metadata(chrome, MAIN_TRACK, "process_name", "name", name, 0);
    if (sink->header->lane_remark)
        put_metadata(chrome, MAIN_TRACK, "process_labels", "labels", sink->header->lane_remark, 0);
    put_metadata(chrome, MAIN_TRACK, "thread_name", "name", sink->header->main_track_name, 0);
    put_metadata(chrome, MAIN_TRACK, "process_sort_index", "sort_index", NULL, process);
    put_metadata(chrome, MAIN_TRACK, "thread_sort_index", "sort_index", NULL, 0);
}

static void put_track(struct timeline_sink *sink, uint32_t track, uint32_t label,
                      const char *name) {
    if (!name)
        return;
    put_metadata((struct chrome *)sink, track, "thread_name", "name", name, 0);
    put_metadata((struct chrome *)sink, track, "thread_sort_index", "sort_index", NULL, label);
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

/* Perfetto reads a duration as a double and cuts it to whole nanoseconds, so that 1.001 µs would
 * lose one. A tenth of a nanosecond more prevents that. */
static char *put_duration(char *at, uint64_t nanoseconds) {
    double exact = (double)(int64_t)nanoseconds;
    at = put_thousandths(at, nanoseconds);
    *at = '1';
    return at + (nanoseconds > 1000 && exact / 1000 * 1000 < exact);
}

static void put_slice(struct timeline_sink *sink, const struct timeline_slice *slice,
                      uint64_t start, uint64_t end) {
    struct chrome *chrome = (struct chrome *)sink;
    if (slice->region) {
        buffer_append_text(chrome->out, ",\n{\"ph\":\"X\",\"name\":");
        escape_json(chrome->out, slice->region);
    }
    char *at = buffer_reserve(chrome->out, chrome->labels.longest + 2 * chrome->sites.longest +
                                               NUMBERS_AND_KEYS);
    if (!at)
        return;
    at = slice->region ? PUT(at, ",\"cat\":\"region\",\"args\":{")
                       : escaped_names_put(at, &chrome->labels, slice->label);
    if (slice->region && slice->start <= INT64_MAX) /* JSON readers refuse larger integers */
        at = PUT(number_write(PUT(at, "\"start\":"), slice->start), ",");
    if (slice->site)
        at = PUT(escaped_names_put(PUT(at, "\"site\":"), &chrome->sites, slice->site - 1), ",");
    if (slice->waits_for)
        at = PUT(escaped_names_put(PUT(at, "\"waits_for\":"), &chrome->sites, slice->waits_for - 1),
                 ",");
    if (slice->cycles != UNKNOWN_COUNT)
        at = number_write(PUT(at, "\"cycles\":"), (uint64_t)slice->cycles);
    else if (at[-1] == ',')
        at--;
    at = put_thousandths(PUT(put_ids(at, chrome, slice->track), ",\"ts\":"), start);
    end_event(chrome, put_duration(PUT(at, ",\"dur\":"), end - start));
}

static void put_counter(struct timeline_sink *sink, uint64_t time, double value) {
    struct chrome *chrome = (struct chrome *)sink;
    buffer_append_text(chrome->out, ",\n{\"ph\":\"C\",\"name\":");
    escape_json(chrome->out, sink->counter.name);
    char *at = buffer_reserve(chrome->out, NUMBERS_AND_KEYS);
    if (!at)
        return;
    at = PUT(stpcpy(PUT(at, ",\"args\":{\""), sink->counter.unit), "\":");
    bool in_thousandths = value == 0 || (value >= 0.1 && value < 1e12);
    at = in_thousandths ? put_thousandths(at, (uint64_t)(value * 1000 + 0.5))
                        : stpcpy(at, number_exact(value).text);
    end_event(chrome, put_thousandths(PUT(put_ids(at, chrome, MAIN_TRACK), ",\"ts\":"), time));
}

/* The id is text, since JSON readers refuse the largest integers. */
static void put_flow(struct timeline_sink *sink, const struct timeline_flow *flow, uint64_t time) {
    struct chrome *chrome = (struct chrome *)sink;
    buffer_append_text(chrome->out, ",\n{\"ph\":\"X\",\"name\":");
    escape_json(chrome->out, flow->name);
    char *at = buffer_reserve(chrome->out, NUMBERS_AND_KEYS);
    if (!at)
        return;
    const char *kind = EVENT_KIND_NAMES[flow->kind];
    at = PUT(at, ",\"cat\":\"flow\",\"");
    if (flow->arrow) /* the format's keys happen to be the names of our kinds */
        at = PUT(number_write(PUT(stpcpy(at, kind), "\":true,\"bind_id\":"), flow->arrow), ",\"");
    at = stpcpy(PUT(at, "args\":{\"kind\":\""), kind);
    at = PUT(number_write(PUT(at, "\",\"id\":\""), flow->id), "\"");
    end_event(chrome,
              put_thousandths(PUT(put_ids(at, chrome, flow->track), ",\"dur\":0,\"ts\":"), time));
}

static struct timeline_sink *fork_sink(struct timeline_sink *sink, struct error *error) {
    const struct chrome *chrome = (struct chrome *)sink;
    struct chrome *forked = allocate(1, sizeof *forked, error);
    if (forked)
        *forked = (struct chrome){{.format = sink->format, .header = sink->header},
                                  .out = &forked->held,
                                  .labels = chrome->labels,
                                  .sites = chrome->sites,
                                  .id_base = chrome->id_base};
    return (struct timeline_sink *)forked;
}

static bool join_sink(struct timeline_sink *sink, struct timeline_sink *forked,
                      struct error *error) {
    struct stream *stream = ((struct chrome *)sink)->stream;
    struct buffer *held = &((struct chrome *)forked)->held;
    stream_write(stream, held->bytes, held->size);
    held->size = 0;
    return buffer_check(held, error) && stream_check(stream, error);
}

static void close_sink(struct timeline_sink *sink) {
    struct chrome *chrome = (struct chrome *)sink;
    if (chrome->stream) {
        buffer_append_text(chrome->out, "\n]}\n");
        escaped_names_release(&chrome->labels);
        escaped_names_release(&chrome->sites);
    }
    buffer_release(&chrome->held);
    free(chrome);
}

struct timeline_sink *chrome_open(const struct timeline_header *header, struct stream *stream,
                                  struct error *error) {
    static const struct timeline_format FORMAT = {put_lane, put_track, put_slice, put_counter,
                                                  put_flow, fork_sink, join_sink, close_sink};
    const struct profile *profile = header->profile;
    struct buffer *out = &stream->buffer;
    struct chrome *chrome = allocate(1, sizeof *chrome, error);
    if (!chrome)
        return NULL;
    *chrome = (struct chrome){
        {.format = &FORMAT, .header = header}, stream, out, .id_base = sink_id_base(header)};
    buffer_append_text(out, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"file\":");
    escape_json(out, profile->file);
    buffer_printf(out, ",\"complete\":%s,\"origin\":\"%" PRIu64 "\",\"notes\":[",
                  profile->complete ? "true" : "false", header->axis.origin);
    for (size_t i = 0; i < profile->notes.count; i++) {
        buffer_append(out, ",", i > 0);
        escape_json(out, profile->notes.items[i]);
    }
    buffer_append_text(out, "]},\"traceEvents\":[");
    bool ok = !header->trace ||
              escaped_names_init(&chrome->sites, header->trace, SPACE_SITE, escape_json, error);
    for (uint32_t label = 0; label < FIRST_MEASURE_LABEL + profile->measures.count; label++)
        ok = ok && add_label(chrome, label, error);
    if (!ok)
        close_sink(&chrome->sink);
    return ok ? &chrome->sink : NULL;
}
