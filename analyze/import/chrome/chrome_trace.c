#include "analyze/import/chrome/chrome_trace.h"

#include "base/hash.h"
#include "base/limits.h"
#include "base/text/decimal.h"

/* Half of the range, so that the difference of any two times fits. It is 146 years. */
#define LATEST_TIME (INT64_MAX / 2)
#define NOT_ENDED INT64_MIN

/* A link is a correlation id, a flow's number with FLOW_LINK or, until the flows are known, the
 * place of a slice with PLACE_LINK. */
#define FLOW_LINK (UINT64_C(1) << 62)
#define PLACE_LINK (UINT64_C(1) << 63)

enum { MICROSECONDS = 3, NANOSECONDS = 0 };

/* Reads a time in units of 10^`unit` ns, to the nearest nanosecond. */
static bool read_time(struct text text, int unit, int64_t *time) {
    struct decimal number;
    return decimal_parse(text, '.', &number) == DECIMAL_OK && decimal_round(number, unit, time) &&
           *time >= -LATEST_TIME && *time <= LATEST_TIME;
}

static bool keep_text(struct chrome_trace *trace, struct text text, const char **kept,
                      struct error *error) {
    uint32_t index;
    if (!names_add(&trace->texts, 0, text.bytes, text.size, &index, error))
        return false;
    *kept = trace->texts.list.items[index].text;
    return true;
}

static bool find_thread(struct chrome_trace *trace, const struct chrome_object *event,
                        uint32_t *thread, struct error *error) {
    struct text pid = chrome_field(event, FIELD_PROCESS), tid = chrome_field(event, FIELD_THREAD);
    *thread = trace->last_thread;
    if (names_are(&trace->thread_ids, *thread, tid.bytes, tid.size) &&
        names_are(&trace->process_ids, trace->threads.items[*thread].process, pid.bytes, pid.size))
        return true;
    uint32_t process;
    if (!names_add(&trace->process_ids, 0, pid.bytes, pid.size, &process, error) ||
        !names_add(&trace->thread_ids, process, tid.bytes, tid.size, thread, error))
        return false;
    trace->last_thread = *thread;
    struct chrome_process new_process = {trace->process_ids.list.items[process].text, ""};
    struct chrome_thread new_thread = {trace->thread_ids.list.items[*thread].text, "", process};
    return (process < trace->processes.count ||
            ARRAY_PUSH(&trace->processes, error, new_process)) &&
           (*thread < trace->threads.count || ARRAY_PUSH(&trace->threads, error, new_thread));
}

/* Joins the fields in `trace->key`, each with a NUL after it, and finds that among the names. */
static bool find_fields(struct chrome_trace *trace, const struct chrome_object *event,
                        const enum chrome_field *fields, size_t count, struct names *names,
                        uint32_t tag, uint32_t *index, struct error *error) {
    struct buffer *key = &trace->key;
    key->size = 0;
    for (size_t i = 0; i < count; i++) {
        struct text text = chrome_field(event, fields[i]);
        buffer_append(key, text.bytes, text.size);
        buffer_append(key, "", 1);
    }
    return buffer_check(key, error) && names_add(names, tag, key->bytes, key->size, index, error);
}

static const char *take_field(const char **joined) {
    const char *field = *joined;
    *joined += strlen(field) + 1;
    return field;
}

static bool find_label(struct chrome_trace *trace, const struct chrome_object *event,
                       uint32_t thread, uint32_t *label, struct error *error) {
    static const enum chrome_field FIELDS[] = {FIELD_PHASE,  FIELD_CATEGORY, FIELD_TYPE,
                                               FIELD_DEVICE, FIELD_STREAM,   FIELD_NAME};
    if (!find_fields(trace, event, FIELDS, COUNT_OF(FIELDS), &trace->label_keys, thread, label,
                     error))
        return false;
    if (*label < trace->labels.count)
        return true;
    const char *joined = trace->label_keys.list.items[*label].text;
    struct chrome_label added = {.thread = thread, .is_flow_start = *take_field(&joined) == 's'};
    added.category = take_field(&joined);
    added.type = take_field(&joined);
    added.device = take_field(&joined);
    added.stream = take_field(&joined);
    added.name = take_field(&joined);
    return ARRAY_PUSH(&trace->labels, error, added);
}

static bool find_arguments(struct chrome_trace *trace, const struct chrome_object *event,
                           uint32_t *arguments, struct error *error) {
    static const enum chrome_field FIELDS[] = {FIELD_DIMS, FIELD_TYPES, FIELD_VALUES,
                                               FIELD_OUTPUT_DIMS};
    *arguments = NO_INDEX;
    return event->fields[FIELD_DIMS].size == 0 ||
           find_fields(trace, event, FIELDS, COUNT_OF(FIELDS), &trace->texts, 0, arguments, error);
}

struct chrome_arguments chrome_trace_arguments(const struct chrome_trace *trace, size_t slice) {
    uint32_t index = trace->slices.items[slice].arguments;
    const char *joined = index == NO_INDEX ? "\0\0\0" : trace->texts.list.items[index].text;
    struct chrome_arguments arguments;
    arguments.dims = text_of(take_field(&joined));
    arguments.types = text_of(take_field(&joined));
    arguments.values = text_of(take_field(&joined));
    arguments.output_dims = text_of(take_field(&joined));
    return arguments;
}

static uint64_t place_link(uint32_t thread, int64_t time) {
    const int64_t place[] = {thread, time};
    return PLACE_LINK | hash_bytes(place, sizeof place);
}

static bool check_count(size_t count, struct error *error) {
    return count < LIMIT_SLICES ||
           FAIL(error, "the trace has more than %d slices, the limit", LIMIT_SLICES);
}

static bool add_slice(struct chrome_trace *trace, const struct chrome_object *event,
                      uint32_t thread, struct chrome_slice slice, struct error *error) {
    return check_count(trace->slices.count, error) &&
           find_label(trace, event, thread, &slice.label, error) &&
           find_arguments(trace, event, &slice.arguments, error) &&
           ARRAY_PUSH(&trace->slices, error, slice);
}

/* Where an event also has its times in nanoseconds, `ts` is rounded and may have another origin. */
static bool read_span(struct chrome_trace *trace, const struct chrome_object *event, int64_t time,
                      struct chrome_slice *slice) {
    if (event->fields[FIELD_BEGIN_NS].size > 0 && event->fields[FIELD_END_NS].size > 0) {
        if (!read_time(chrome_field(event, FIELD_BEGIN_NS), NANOSECONDS, &slice->start) ||
            !read_time(chrome_field(event, FIELD_END_NS), NANOSECONDS, &slice->end))
            return false;
        if (!trace->has_flow_offset || slice->start - time < trace->flow_offset)
            trace->flow_offset = slice->start - time;
        trace->has_flow_offset = true;
    } else {
        int64_t duration;
        if (!read_time(chrome_field(event, FIELD_DURATION), MICROSECONDS, &duration))
            return false;
        slice->start = time;
        slice->end = time + duration;
    }
    return slice->start <= slice->end && slice->end <= LATEST_TIME;
}

static bool add_complete(struct chrome_trace *trace, const struct chrome_object *event,
                         uint32_t thread, int64_t time, struct error *error) {
    struct chrome_slice slice;
    if (!read_span(trace, event, time, &slice)) {
        trace->untimed++;
        return true;
    }
    struct text correlation = chrome_field(event, FIELD_CORRELATION);
    slice.link = decimal_take_digits(&correlation, &slice.link) ? slice.link % FLOW_LINK
                                                                : place_link(thread, time);
    return add_slice(trace, event, thread, slice, error);
}

static bool add_edge(struct chrome_trace *trace, const struct chrome_object *event, uint32_t thread,
                     int64_t time, bool begins, struct error *error) {
    struct chrome_edge edge = {time, thread, (uint32_t)trace->edges.count,
                               begins ? (uint32_t)trace->slices.count : NO_INDEX};
    struct chrome_slice slice = {.start = time, .end = NOT_ENDED, .link = NO_LINK};
    return check_count(trace->edges.count / 2, error) && ARRAY_PUSH(&trace->edges, error, edge) &&
           (!begins || add_slice(trace, event, thread, slice, error));
}

static bool add_flow(struct chrome_trace *trace, const struct chrome_object *event, uint32_t thread,
                     int64_t time, bool starts, struct error *error) {
    struct text id = chrome_field(event, FIELD_ID);
    uint32_t flow;
    if (!names_add(&trace->flow_ids, 0, id.bytes, id.size, &flow, error))
        return false;
    struct chrome_slice start = {.start = time, .end = time, .link = FLOW_LINK | flow};
    return starts ? add_slice(trace, event, thread, start, error)
                  : map_put(&trace->flow_by_end, place_link(thread, time), flow, error);
}

static bool add_name(struct chrome_trace *trace, const struct chrome_object *event, uint32_t thread,
                     struct error *error) {
    struct text what = chrome_field(event, FIELD_NAME);
    struct text name = text_trim(chrome_field(event, FIELD_GIVEN_NAME));
    struct chrome_thread *named = &trace->threads.items[thread];
    if (text_equals(what, text_of("process_name")))
        return keep_text(trace, name, &trace->processes.items[named->process].name, error);
    return !text_equals(what, text_of("thread_name")) ||
           keep_text(trace, name, &named->name, error);
}

static bool add_event(struct chrome_trace *trace, const struct chrome_object *event,
                      struct error *error) {
    char phase = *chrome_field(event, FIELD_PHASE).bytes;
    bool is_flow = phase == 's' || phase == 't' || phase == 'f';
    bool is_edge = phase == 'B' || phase == 'E';
    trace->asynchronous += phase == 'b' || phase == 'S';
    if (is_flow ? !trace->wants_flow(chrome_field(event, FIELD_CATEGORY))
                : phase != 'X' && phase != 'M' && !is_edge)
        return true;
    uint32_t thread;
    int64_t time;
    if (!find_thread(trace, event, &thread, error))
        return false;
    if (phase == 'M')
        return add_name(trace, event, thread, error);
    if (!read_time(chrome_field(event, FIELD_TIME), MICROSECONDS, &time)) {
        trace->untimed++;
        return true;
    }
    return is_flow   ? add_flow(trace, event, thread, time, phase == 's', error)
           : is_edge ? add_edge(trace, event, thread, time, phase == 'B', error)
                     : add_complete(trace, event, thread, time, error);
}

static bool add_device(struct chrome_trace *trace, const struct chrome_object *object,
                       struct error *error) {
    struct chrome_device device = {0};
    struct text memory = chrome_field(object, FIELD_MEMORY);
    decimal_take_digits(&memory, &device.memory_bytes);
    return keep_text(trace, chrome_field(object, FIELD_ID), &device.id, error) &&
           keep_text(trace, chrome_field(object, FIELD_NAME), &device.name, error) &&
           ARRAY_PUSH(&trace->devices, error, device);
}

static bool visit(void *context, const struct chrome_object *object, struct error *error) {
    struct chrome_trace *trace = context;
    if (object->section == SECTION_EVENTS)
        return add_event(trace, object, error);
    if (object->section == SECTION_DEVICES)
        return add_device(trace, object, error);
    struct text text = chrome_field(object, FIELD_RANK);
    uint64_t rank;
    if (decimal_take_digits(&text, &rank) && rank <= INT32_MAX &&
        !text_equals(chrome_field(object, FIELD_RANKS), text_of("1")))
        trace->rank = (int64_t)rank;
    trace->says_incomplete |= text_equals(chrome_field(object, FIELD_COMPLETE), text_of("false"));
    return true;
}

static int compare_edges(const void *left, const void *right) {
    const struct chrome_edge *a = left, *b = right;
    if (a->thread != b->thread)
        return COMPARE(a->thread, b->thread);
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

/* An "E" ends the latest open "B" of its thread. Returns the time of the last edge. */
static int64_t pair_edges(struct chrome_trace *trace) {
    ARRAY_SORT(&trace->edges, compare_edges);
    struct chrome_edge *edges = trace->edges.items; /* those already used hold the stack */
    int64_t last = -LATEST_TIME;
    for (size_t i = 0, open = 0; i < trace->edges.count; i++) {
        struct chrome_edge edge = edges[i];
        last = MAX(last, edge.time);
        if (open > 0 && edges[open - 1].thread != edge.thread)
            open = 0;
        if (edge.slice != NO_INDEX)
            edges[open++] = edge;
        else if (open > 0)
            trace->slices.items[edges[--open].slice].end = edge.time;
        else
            trace->never_begun++;
    }
    return last;
}

/* Ends every slice, and gives those at which a flow ends the link of its start. */
static void finish_slices(struct chrome_trace *trace) {
    int64_t last = pair_edges(trace);
    for (size_t i = 0; i < trace->slices.count; i++)
        last = MAX(last, trace->slices.items[i].end);
    for (size_t i = 0; i < trace->slices.count; i++) {
        struct chrome_slice *slice = &trace->slices.items[i];
        int64_t moved;
        if (slice->end == NOT_ENDED) {
            slice->end = last;
            trace->never_ended++;
        } else if (slice->link & PLACE_LINK) {
            uint32_t flow = map_find(&trace->flow_by_end, slice->link);
            slice->link = flow == NO_INDEX ? NO_LINK : FLOW_LINK | flow;
        } else if (chrome_trace_label(trace, i)->is_flow_start &&
                   !__builtin_add_overflow(slice->start, trace->flow_offset, &moved)) {
            slice->start = slice->end = MAX(MIN(moved, LATEST_TIME), -LATEST_TIME);
        }
    }
}

bool chrome_trace_read(struct chrome_trace *trace, const struct source *source,
                       bool (*wants_flow)(struct text category), struct progress *progress,
                       struct error *error) {
    *trace = (struct chrome_trace){.rank = UNKNOWN_COUNT, .wants_flow = wants_flow};
    if (!chrome_json_read(source, (struct chrome_visitor){visit, trace, progress}, &trace->ending,
                          error))
        return false;
    finish_slices(trace);
    return true;
}

void chrome_trace_release(struct chrome_trace *trace) {
    free(trace->slices.items);
    free(trace->labels.items);
    free(trace->threads.items);
    free(trace->processes.items);
    free(trace->devices.items);
    free(trace->edges.items);
    names_release(&trace->label_keys);
    names_release(&trace->thread_ids);
    names_release(&trace->process_ids);
    names_release(&trace->texts);
    names_release(&trace->flow_ids);
    map_release(&trace->flow_by_end);
    buffer_release(&trace->key);
}
