/* Perfetto's own protobuf. A lane is a process, and a track is a thread or a counter. Each track
 * has a packet sequence of its own, so that an event needs no track id, and its time is the short
 * step from the one before. Names are sent once for each sequence, and then go by number. */
#include "report/export/formats.h"
#include "report/export/packets.h"

/* The numbers of the fields, by message. */
enum {
    PACKET_SNAPSHOT = 6,
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_DEFAULTS = 59,
    PACKET_TRACK = 60,
};
enum { SNAPSHOT_CLOCK = 1, CLOCK_ID = 1, CLOCK_TIME = 2, CLOCK_IS_INCREMENTAL = 3 };
enum { DEFAULTS_EVENT = 11, DEFAULTS_CLOCK = 58 };
enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    TRACK_RANK = 12,
    TRACK_PROCESS_ORDER = 19,
    TRACK_THREAD_ORDER = 20,
};
enum { OWNER_PID = 1, THREAD_TID = 2, THREAD_NAME = 5, PROCESS_NAME = 6, PROCESS_LABEL = 8 };
enum {
    EVENT_CATEGORY = 3,
    EVENT_ARGUMENT = 4,
    EVENT_TYPE = 9,
    EVENT_NAME = 10,
    EVENT_TRACK = 11,
    EVENT_COUNTER_VALUE = 44,
    EVENT_FLOW = 47,
    EVENT_ENDING_FLOW = 48,
};
enum { ARGUMENT_NAME = 1, ARGUMENT_INTEGER = 4, ARGUMENT_TEXT = 6, ARGUMENT_STRING = 17 };
enum interned { CATEGORIES = 1, NAMES = 2, ARGUMENT_NAMES = 3, STRINGS = 29 };
enum { INTERNED_ID = 1, INTERNED_TEXT = 2 };

/* And their values. */
enum { STATE_CLEARED = 1, NEEDS_STATE = 2, EXPLICIT_ORDER = 1, BOOT_CLOCK = 6, OWN_CLOCK = 64 };
enum { TYPE_BEGIN = 1, TYPE_END = 2, TYPE_INSTANT = 3, TYPE_COUNTER = 4 };

enum argument { KEY_CYCLES = 1, KEY_KIND, KEY_START, KEY_SITE, KEY_WAITS_FOR, KEY_ID };
static const char *const KEYS[] = {NULL, "cycles", "kind", "start", "site", "waits_for", "id"};

struct timed_slice {
    struct timeline_slice slice;
    uint64_t start, end;
};

struct sequence {
    uint32_t id; /* which is also its track's uuid */
    uint64_t time;
};

struct perfetto {
    struct timeline_sink sink;
    ARRAY(struct timed_slice) held; /* all that a forked sink uses */
    struct error error;
    bool failed;

    struct packets packets;
    uint32_t id_base, uuids, process_uuid;
    struct sequence main, counter;
    ARRAY(struct sequence) tracks; /* by number, from 1 */
    struct names texts;            /* tagged with their enum interned, and numbered for all */
    struct map sent;               /* from a sequence and a text */
    size_t depth;
    struct {
        uint64_t cycle, time;
    } ends[LIMIT_NESTING + 1]; /* of the regions open on the main track */
};

static void describe_thread(struct perfetto *perfetto, uint32_t uuid, uint32_t tid, uint32_t rank,
                            const char *name) {
    char *packet = packets_begin(&perfetto->packets, strlen(name));
    if (!packet)
        return;
    char *track = proto_open(packet, PACKET_TRACK);
    char *at = proto_number(proto_number(track, TRACK_UUID, uuid), TRACK_RANK, rank);
    char *thread = proto_open(at, TRACK_THREAD);
    at = proto_number(thread, OWNER_PID, perfetto->id_base + perfetto->sink.core);
    at = proto_string(proto_number(at, THREAD_TID, tid), THREAD_NAME, name);
    packets_end(&perfetto->packets, packet, proto_close(track, proto_close(thread, at)));
}

static char *put_clock(char *at, unsigned id) {
    char *clock = proto_open(at, SNAPSHOT_CLOCK);
    at = proto_number(proto_number(clock, CLOCK_ID, id), CLOCK_TIME, 0);
    return proto_close(clock, proto_number(at, CLOCK_IS_INCREMENTAL, id == OWN_CLOCK));
}

static struct sequence start_sequence(struct perfetto *perfetto) {
    struct sequence sequence = {.id = ++perfetto->uuids};
    char *packet = packets_begin(&perfetto->packets, 0);
    if (!packet)
        return sequence;
    char *at = proto_number(packet, PACKET_SEQUENCE, sequence.id);
    char *defaults = proto_open(proto_number(at, PACKET_FLAGS, STATE_CLEARED), PACKET_DEFAULTS);
    char *event = proto_open(proto_number(defaults, DEFAULTS_CLOCK, OWN_CLOCK), DEFAULTS_EVENT);
    at = proto_close(defaults, proto_close(event, proto_number(event, EVENT_TRACK, sequence.id)));
    char *snapshot = proto_open(at, PACKET_SNAPSHOT);
    at = put_clock(put_clock(snapshot, BOOT_CLOCK), OWN_CLOCK);
    packets_end(&perfetto->packets, packet, proto_close(snapshot, at));
    return sequence;
}

/* The text's number. The first time that a sequence uses it, a packet says what it stands for. */
static uint32_t intern(struct perfetto *perfetto, const struct sequence *sequence,
                       enum interned kind, const char *text) {
    size_t size = strlen(text);
    uint32_t index = 0;
    perfetto->failed |= !names_add(&perfetto->texts, kind, text, size, &index, &perfetto->error);
    uint64_t key = map_pair(sequence->id, index);
    char *packet;
    if (map_find(&perfetto->sent, key) != NO_INDEX ||
        !(packet = packets_begin(&perfetto->packets, size)))
        return index + 1;
    perfetto->failed |= !map_put(&perfetto->sent, key, 0, &perfetto->error);
    char *data = proto_open(proto_number(packet, PACKET_SEQUENCE, sequence->id), PACKET_INTERNED);
    char *entry = proto_open(data, kind);
    char *at = proto_string(proto_number(entry, INTERNED_ID, index + 1), INTERNED_TEXT, text);
    packets_end(&perfetto->packets, packet, proto_close(data, proto_close(entry, at)));
    return index + 1;
}

/* `fields` are the event's, but for its type. */
static void put_event(struct perfetto *perfetto, struct sequence *sequence, uint64_t time,
                      unsigned type, const char *fields, const char *fields_end) {
    char *packet = packets_begin(&perfetto->packets, 0);
    if (!packet)
        return;
    time = MAX(time, sequence->time);
    char *at = proto_number(packet, PACKET_TIME, time - sequence->time);
    at = proto_number(proto_number(at, PACKET_SEQUENCE, sequence->id), PACKET_FLAGS, NEEDS_STATE);
    char *event = proto_open(at, PACKET_EVENT);
    at = mempcpy(proto_number(event, EVENT_TYPE, type), fields, (size_t)(fields_end - fields));
    packets_end(&perfetto->packets, packet, proto_close(event, at));
    sequence->time = time;
}

static void put_end(struct perfetto *perfetto, struct sequence *sequence, uint64_t time) {
    const char *none = "";
    put_event(perfetto, sequence, time, TYPE_END, none, none);
}

/* Events at one time keep the file's order, so a region's end must come before the next begin. */
static void end_regions(struct perfetto *perfetto, uint64_t cycle) {
    while (perfetto->depth > 0 && perfetto->ends[perfetto->depth - 1].cycle <= cycle)
        put_end(perfetto, &perfetto->main, perfetto->ends[--perfetto->depth].time);
}

static void put_lane(struct timeline_sink *sink, const char *name) {
    struct perfetto *perfetto = (struct perfetto *)sink;
    if (!name)
        return;
    end_regions(perfetto, UINT64_MAX);
    map_clear(&perfetto->sent);
    const char *remark = sink->header->lane_remark;
    char *packet = packets_begin(&perfetto->packets, strlen(name) + (remark ? strlen(remark) : 0));
    if (!packet)
        return;
    uint32_t pid = perfetto->id_base + sink->core;
    perfetto->process_uuid = ++perfetto->uuids;
    char *track = proto_open(packet, PACKET_TRACK);
    char *at = proto_number(proto_number(track, TRACK_UUID, perfetto->uuids), TRACK_RANK, pid);
    char *process = proto_open(at, TRACK_PROCESS);
    at = proto_string(proto_number(process, OWNER_PID, pid), PROCESS_NAME, name);
    at = remark ? proto_string(at, PROCESS_LABEL, remark) : at;
    packets_end(&perfetto->packets, packet, proto_close(track, proto_close(process, at)));
    perfetto->main = start_sequence(perfetto);
    describe_thread(perfetto, perfetto->main.id, perfetto->id_base + pid, 0,
                    sink->header->main_track_name);
}

static void put_track(struct timeline_sink *sink, uint32_t track, uint32_t label,
                      const char *name) {
    struct perfetto *perfetto = (struct perfetto *)sink;
    struct sequence sequence = start_sequence(perfetto);
    perfetto->failed |= !ARRAY_PUSH(&perfetto->tracks, &perfetto->error, sequence);
    describe_thread(perfetto, sequence.id, 3 * perfetto->id_base + track - 1, label + 1,
                    name ? name : label_name(sink->header->profile, label));
}

/* `text` is the value, or NULL if `number` is. */
static char *put_argument(char *at, struct perfetto *perfetto, const struct sequence *sequence,
                          enum argument key, const char *text, uint64_t number) {
    char *argument = proto_open(at, EVENT_ARGUMENT);
    at = proto_number(argument, ARGUMENT_NAME,
                      intern(perfetto, sequence, ARGUMENT_NAMES, KEYS[key]));
    at = text ? proto_number(at, ARGUMENT_STRING, intern(perfetto, sequence, STRINGS, text))
              : proto_number(at, ARGUMENT_INTEGER, number);
    return proto_close(argument, at);
}

static char *describe_slice(char *at, struct perfetto *perfetto, const struct sequence *sequence,
                            const struct timeline_slice *slice) {
    const struct profile *profile = perfetto->sink.header->profile;
    const struct trace *trace = perfetto->sink.header->trace;
    const char *name = slice->region ? slice->region : label_name(profile, slice->label);
    const char *category = slice->region ? "region" : label_category(profile, slice->label);
    const char *kind = slice->region ? NULL : label_kind(profile, slice->label);
    at = proto_number(at, EVENT_CATEGORY, intern(perfetto, sequence, CATEGORIES, category));
    at = proto_number(at, EVENT_NAME, intern(perfetto, sequence, NAMES, name));
    if (kind)
        at = put_argument(at, perfetto, sequence, KEY_KIND, kind, 0);
    if (slice->region && slice->start <= INT64_MAX)
        at = put_argument(at, perfetto, sequence, KEY_START, NULL, slice->start);
    if (slice->site)
        at = put_argument(at, perfetto, sequence, KEY_SITE,
                          trace_name(trace, SPACE_SITE, slice->site - 1), 0);
    if (slice->waits_for)
        at = put_argument(at, perfetto, sequence, KEY_WAITS_FOR,
                          trace_name(trace, SPACE_SITE, slice->waits_for - 1), 0);
    if (slice->cycles != UNKNOWN_COUNT)
        at = put_argument(at, perfetto, sequence, KEY_CYCLES, NULL, (uint64_t)slice->cycles);
    return at;
}

static void put_slice(struct timeline_sink *sink, const struct timeline_slice *slice,
                      uint64_t start, uint64_t end) {
    struct perfetto *perfetto = (struct perfetto *)sink;
    if (!perfetto->packets.stream) {
        perfetto->failed |= !ARRAY_PUSH(&perfetto->held, &perfetto->error,
                                        (struct timed_slice){*slice, start, end});
        return;
    }
    if (perfetto->failed)
        return;
    struct sequence *sequence =
        slice->track == MAIN_TRACK ? &perfetto->main : &perfetto->tracks.items[slice->track - 1];
    if (slice->track == MAIN_TRACK)
        end_regions(perfetto, slice->start);
    char fields[160];
    put_event(perfetto, sequence, start, TYPE_BEGIN, fields,
              describe_slice(fields, perfetto, sequence, slice));
    if (slice->region && perfetto->depth < COUNT_OF(perfetto->ends)) {
        perfetto->ends[perfetto->depth].cycle = slice->end;
        perfetto->ends[perfetto->depth++].time = end;
    } else {
        put_end(perfetto, sequence, end);
    }
}

/* Perfetto shows no unit, so that goes into the name. */
static void describe_counter(struct perfetto *perfetto, uint32_t uuid) {
    struct buffer *name = &perfetto->sink.name;
    name->size = 0;
    buffer_printf(name, "%s %s", perfetto->sink.counter.name, perfetto->sink.counter.unit);
    char *packet = packets_begin(&perfetto->packets, name->size);
    if (!packet)
        return;
    char *track = proto_open(packet, PACKET_TRACK);
    char *at = proto_string(proto_number(track, TRACK_UUID, uuid), TRACK_NAME, buffer_text(name));
    char *counter =
        proto_open(proto_number(at, TRACK_PARENT, perfetto->process_uuid), TRACK_COUNTER);
    packets_end(&perfetto->packets, packet, proto_close(track, proto_close(counter, counter)));
}

static void put_counter(struct timeline_sink *sink, uint64_t time, double value) {
    struct perfetto *perfetto = (struct perfetto *)sink;
    if (sink->counter.is_new) {
        perfetto->counter = start_sequence(perfetto);
        describe_counter(perfetto, perfetto->counter.id);
    }
    uint64_t bits;
    char fields[16];
    memcpy(&bits, &value, sizeof bits);
    put_event(perfetto, &perfetto->counter, time, TYPE_COUNTER, fields,
              proto_fixed64(fields, EVENT_COUNTER_VALUE, bits));
}

static void put_flow(struct timeline_sink *sink, const struct timeline_flow *flow, uint64_t time) {
    struct perfetto *perfetto = (struct perfetto *)sink;
    if (perfetto->failed)
        return;
    struct sequence *sequence = &perfetto->tracks.items[flow->track - 1];
    char fields[96], id[24];
    *number_write(id, flow->id) = '\0';
    char *at = proto_number(fields, EVENT_CATEGORY, intern(perfetto, sequence, CATEGORIES, "flow"));
    at = proto_number(at, EVENT_NAME, intern(perfetto, sequence, NAMES, flow->name));
    at = put_argument(at, perfetto, sequence, KEY_KIND, EVENT_KIND_NAMES[flow->kind], 0);
    /* Ids seldom come twice, so they are not interned. */
    char *argument = proto_open(at, EVENT_ARGUMENT);
    at = proto_number(argument, ARGUMENT_NAME,
                      intern(perfetto, sequence, ARGUMENT_NAMES, KEYS[KEY_ID]));
    at = proto_close(argument, proto_string(at, ARGUMENT_TEXT, id));
    if (flow->arrow)
        at = proto_fixed64(at, flow->kind == EVENT_FLOW_IN ? EVENT_ENDING_FLOW : EVENT_FLOW,
                           flow->arrow);
    put_event(perfetto, sequence, time, TYPE_INSTANT, fields, at);
}

static struct timeline_sink *fork_sink(struct timeline_sink *sink, struct error *error) {
    struct perfetto *forked = allocate(1, sizeof *forked, error);
    if (forked)
        forked->sink = (struct timeline_sink){.format = sink->format, .header = sink->header};
    return (struct timeline_sink *)forked;
}

/* An event's bytes depend on the events before it, so a forked sink only holds its slices. */
static bool join_sink(struct timeline_sink *sink, struct timeline_sink *forked,
                      struct error *error) {
    struct perfetto *part = (struct perfetto *)forked;
    for (size_t i = 0; i < part->held.count; i++)
        put_slice(sink, &part->held.items[i].slice, part->held.items[i].start,
                  part->held.items[i].end);
    part->held.count = 0;
    return (!part->failed || FAIL_MEMORY(error)) &&
           stream_check(((struct perfetto *)sink)->packets.stream, error);
}

static void close_sink(struct timeline_sink *sink) {
    struct perfetto *perfetto = (struct perfetto *)sink;
    if (perfetto->packets.stream) {
        end_regions(perfetto, UINT64_MAX);
        packets_close(&perfetto->packets);
        perfetto->packets.stream->buffer.failed |= perfetto->failed;
    }
    names_release(&perfetto->texts);
    map_release(&perfetto->sent);
    free(perfetto->tracks.items);
    free(perfetto->held.items);
    free(perfetto);
}

struct timeline_sink *perfetto_open(const struct timeline_header *header, struct stream *stream,
                                    struct error *error) {
    static const struct timeline_format FORMAT = {put_lane, put_track, put_slice, put_counter,
                                                  put_flow, fork_sink, join_sink, close_sink};
    struct perfetto *perfetto = allocate(1, sizeof *perfetto, error);
    if (!perfetto)
        return NULL;
    perfetto->sink = (struct timeline_sink){.format = &FORMAT, .header = header};
    perfetto->packets = (struct packets){.stream = stream, .threads = header->threads};
    perfetto->id_base = sink_id_base(header);
    /* Track 0 is the root, which asks for processes and threads in order of rank. */
    char *packet = packets_begin(&perfetto->packets, 0);
    if (packet) {
        char *root = proto_open(packet, PACKET_TRACK);
        char *at =
            proto_number(proto_number(root, TRACK_UUID, 0), TRACK_PROCESS_ORDER, EXPLICIT_ORDER);
        packets_end(&perfetto->packets, packet,
                    proto_close(root, proto_number(at, TRACK_THREAD_ORDER, EXPLICIT_ORDER)));
    }
    return &perfetto->sink;
}
