#include "tests/cli/exported.h"

#include <math.h>
#include <string.h>

#include "base/limits.h"

struct slice {
    int64_t process, thread, start, end;
    size_t order;
    bool is_region, is_busy;
};

static bool has_text(const json_t *event, const char *key, const char *text) {
    const char *value = json_string_value(json_object_get(event, key));
    return value && strcmp(value, text) == 0;
}

static int64_t nanoseconds(const json_t *event, const char *key) {
    require(json_is_number(json_object_get(event, key)));
    return llround(json_number_value(json_object_get(event, key)) * 1000);
}

static struct slice add_slice(struct exported *exported, const json_t *event, size_t order) {
    struct slice slice = {json_integer_value(json_object_get(event, "pid")),
                          json_integer_value(json_object_get(event, "tid")),
                          nanoseconds(event, "ts"),
                          nanoseconds(event, "ts") + nanoseconds(event, "dur"),
                          order,
                          has_text(event, "cat", "region"),
                          has_text(event, "cat", "busy")};
    require(slice.process > 0 && slice.thread > 0 && slice.process != slice.thread);
    require(slice.start >= 0 && slice.end >= slice.start);
    int64_t cycles = json_integer_value(json_object_get(json_object_get(event, "args"), "cycles"));
    exported->first_time = MIN(exported->first_time, slice.start);
    exported->last_time = MAX(exported->last_time, slice.end);
    if (slice.is_region) {
        exported->regions++;
        exported->region_cycles += MIN(cycles, INT64_MAX - exported->region_cycles);
    } else if (slice.is_busy) {
        exported->busy_slices++;
        exported->busy += cycles;
    } else if (has_text(event, "cat", "communication") || has_text(event, "cat", "copy")) {
        exported->slices++;
    } else {
        size_t bucket = 0;
        while (!has_text(event, "cat", BUCKET_NAMES[bucket]))
            require(++bucket < BUCKETS);
        exported->slices++;
        exported->buckets[bucket] += cycles;
    }
    return slice;
}

static int compare_slices(const void *left, const void *right) {
    const struct slice *a = left, *b = right;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread)
           : a->start != b->start ? COMPARE(a->start, b->start)
                                  : COMPARE(a->order, b->order);
}

static void check_nesting(struct exported *exported, const struct slice *slices, size_t count) {
    const struct slice *open[LIMIT_NESTING + 1];
    size_t depth = 0;
    for (const struct slice *slice = slices; slice < slices + count; slice++) {
        if (slice == slices || slice[-1].thread != slice->thread)
            depth = 0;
        else
            require(slice[-1].process == slice->process && slice[-1].is_busy == slice->is_busy);
        while (depth > 0 && open[depth - 1]->end <= slice->start)
            depth--;
        if (depth > 0 && slice->end > slice->start)
            require(open[depth - 1]->is_region && slice->end <= open[depth - 1]->end);
        exported->deepest = MAX(exported->deepest, depth);
        exported->outside_regions += depth == 0 && !slice->is_region && !slice->is_busy;
        require(depth <= LIMIT_NESTING);
        open[depth] = slice;
        depth += slice->end > slice->start;
    }
}

struct exported exported_read(const char *path) {
    const char *text = read_file(path, NULL);
    require(strncmp(text, "{\"", 2) == 0);
    struct exported exported = {.json = parse_json(text), .first_time = INT64_MAX};
    exported.events = json_at(exported.json, "traceEvents");
    exported.notes = keep(json_dumps(json_at(exported.json, "otherData.notes"), 0));
    struct slice *slices = keep(calloc(json_array_size(exported.events) + 1, sizeof *slices));
    size_t index, count = 0;
    json_t *event;
    json_array_foreach (exported.events, index, event) {
        if (has_text(event, "cat", "flow")) {
            exported.flow_ends++;
        } else if (has_text(event, "ph", "X")) {
            slices[count++] = add_slice(&exported, event, index);
        } else if (has_text(event, "ph", "C")) {
            json_t *arguments = json_object_get(event, "args");
            require(json_is_number(json_object_iter_value(json_object_iter(arguments))));
            exported.counters++;
        } else {
            require(has_text(event, "ph", "M") && !has_text(json_at(event, "args"), "name", ""));
            exported.processes += has_text(event, "name", "process_name");
        }
    }
    qsort(slices, count, sizeof *slices, compare_slices);
    check_nesting(&exported, slices, count);
    return exported;
}

json_t *exported_find(const struct exported *exported, const char *phase, const char *name) {
    size_t index;
    json_t *event;
    json_array_foreach (exported->events, index, event)
        if (has_text(event, "ph", phase) && has_text(event, "name", name))
            return event;
    return NULL;
}

void assert_buckets_of(const struct exported *exported, const json_t *row) {
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        assert_int_equal(
            exported->buckets[bucket],
            json_integer_value(json_at(json_at(row, "buckets"), BUCKET_NAMES[bucket])));
}
