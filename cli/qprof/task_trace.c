#include "cli/qprof/task_trace.h"

#include "analyze/import/trace/trace_profile.h"
#include "analyze/model/builder.h"
#include "analyze/timeline/task_styles.h"
#include "cli/qprof/scratch.h"
#include "qtrace.h"

static const char MACHINE[] = "{\"clock_ghz\": 1}";

/* A core runs one task at a time, so a stream whose tasks overlap gets further cores. */
struct lane {
    int64_t end;     /* of its last task */
    uint32_t region; /* the innermost that is open */
    qtrace_core *core;
};

struct stream_lanes {
    ARRAY(struct lane) lanes;
};

struct recording {
    const struct profile *profile;
    struct stream_lanes *streams;
    qtrace_writer *writer;
    qtrace_id *regions; /* 0 until it is defined */
};

/* The first of the stream's lanes that is free when the task starts; NULL on failure. */
static struct lane *find_lane(const struct recording *recording, const struct task *task,
                              struct error *error) {
    struct stream_lanes *stream = &recording->streams[task->stream];
    size_t index = 0;
    while (index < stream->lanes.count && stream->lanes.items[index].end > task->start)
        index++;
    if (index == LIMIT_STREAM_OVERLAP) {
        error_set(error, "more than %d tasks run at once on one stream, the limit of a timeline",
                  LIMIT_STREAM_OVERLAP);
        return NULL;
    }
    bool ok = index < stream->lanes.count || ARRAY_PUSH(&stream->lanes, error, (struct lane){0});
    return ok ? &stream->lanes.items[index] : NULL;
}

static bool count_lanes(const struct recording *recording, struct error *error) {
    const struct tasks *tasks = &recording->profile->tasks;
    for (size_t i = 0; i < tasks->list.count; i++) {
        struct lane *lane = find_lane(recording, &tasks->list.items[i], error);
        if (!lane)
            return false;
        lane->end = tasks->list.items[i].end;
    }
    return true;
}

/* Gives each of the stream's lanes a core, with a name, and empties it. */
static bool add_cores(const struct recording *recording, size_t stream, struct profile *described,
                      struct error *error) {
    const struct tasks *tasks = &recording->profile->tasks;
    const struct name *own = &tasks->streams.list.items[stream];
    struct buffer name = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < recording->streams[stream].lanes.count; i++) {
        uint32_t core;
        name.size = 0;
        buffer_printf(&name, "%s, %s%s", tasks->devices.list.items[own->tag].text,
                      text_is_digit(*own->text) ? "stream " : "", own->text);
        if (i > 0)
            buffer_printf(&name, " (overlap %zu)", i);
        ok = buffer_check(&name, error) &&
             builder_core(described, text_of(buffer_text(&name)), &core, error);
        if (ok)
            recording->streams[stream].lanes.items[i] = (struct lane){
                tasks->all.start, WHOLE_RUN, qtrace_get_core(recording->writer, core)};
    }
    buffer_release(&name);
    return ok;
}

static uint64_t cycle_of(const struct recording *recording, int64_t time) {
    return (uint64_t)(time - recording->profile->tasks.all.start);
}

/* Ends the lane's open regions, as far out as one that holds `next`. */
static void leave_regions(const struct recording *recording, struct lane *lane, uint32_t next) {
    const struct region *regions = recording->profile->regions.items;
    for (; next < lane->region || next >= regions[lane->region].end;
         lane->region = regions[lane->region].parent)
        qtrace_end(lane->core, cycle_of(recording, lane->end));
}

/* A trace's names are shorter than a kernel's may be. The cut falls between characters. */
static qtrace_id define_region(qtrace_writer *writer, const char *name) {
    char shortened[LIMIT_NAME_BYTES + 1];
    size_t size = strnlen(name, LIMIT_NAME_BYTES);
    while (size > 0 && ((unsigned char)name[size] & 0xC0) == 0x80)
        size--;
    snprintf(shortened, sizeof shortened, "%.*s", (int)size, name);
    return qtrace_define(writer, QTRACE_REGION, shortened);
}

static void enter_region(const struct recording *recording, struct lane *lane, uint32_t index,
                         uint64_t cycle) {
    const struct region *region = &recording->profile->regions.items[index];
    if (index == lane->region)
        return;
    enter_region(recording, lane, region->parent, cycle);
    if (!recording->regions[index])
        recording->regions[index] = define_region(recording->writer, region->name);
    qtrace_begin(lane->core, recording->regions[index], cycle);
    lane->region = index;
}

/* Each task is one call of its region. The regions around it stay open while the next task on the
 * lane is in them too. */
static bool record_tasks(const struct recording *recording, struct error *error) {
    const struct profile *profile = recording->profile;
    qtrace_id kinds[TASK_KINDS];
    for (size_t kind = 0; kind < TASK_KINDS; kind++)
        kinds[kind] = qtrace_define(recording->writer, QTRACE_EXEC, TASK_STYLES[kind].name);
    for (size_t i = 0; i < profile->tasks.list.count; i++) {
        const struct task *task = &profile->tasks.list.items[i];
        struct lane *lane = find_lane(recording, task, error);
        if (!lane)
            return false;
        uint64_t start = cycle_of(recording, task->start);
        leave_regions(recording, lane, task->region);
        enter_region(recording, lane, task->region, start);
        qtrace_slice(lane->core, kinds[task->kind], start, (uint64_t)(task->end - task->start));
        lane->end = task->end;
        if (task->region != WHOLE_RUN && region_is_innermost(profile, task->region))
            leave_regions(recording, lane, profile->regions.items[task->region].parent);
    }
    for (size_t i = 0; i < profile->tasks.streams.list.count; i++)
        for (size_t k = 0; k < recording->streams[i].lanes.count; k++)
            leave_regions(recording, &recording->streams[i].lanes.items[k], WHOLE_RUN);
    return true;
}

static bool record(struct recording *recording, const char *path, struct profile *described,
                   struct error *error) {
    qtrace_error cause;
    recording->writer = qtrace_open(path, &(qtrace_options){.machine = MACHINE}, &cause);
    bool ok = true;
    for (size_t i = 0; ok && i < recording->profile->tasks.streams.list.count; i++)
        ok = add_cores(recording, i, described, error);
    ok = ok && record_tasks(recording, error);
    bool closed = qtrace_close(recording->writer, &cause);
    return ok && (closed || FAIL(error, "in $TMPDIR: %s", cause.message));
}

static bool describe(struct profile *described, const struct trace *trace,
                     const struct profile *profile, struct error *error) {
    if (!trace_profile_describe(described, trace, &(struct load_options){.threads = 1}, error))
        return false;
    described->source = profile->source;
    described->format = profile->format;
    described->complete = profile->complete;
    described->measures_time = true;
    for (size_t kind = 0; kind < TASK_KINDS; kind++) {
        uint32_t measure = profile_find_measure(described, EVENT_EXEC, TASK_STYLES[kind].name);
        if (measure != NO_INDEX)
            described->measures.items[measure].meaning.bucket = TASK_STYLES[kind].bucket;
    }
    return true;
}

bool task_trace_open(struct trace *trace, struct source *source, struct profile *described,
                     const struct profile *profile, struct error *error) {
    size_t streams = profile->tasks.streams.list.count;
    struct scratch scratch = {0};
    struct recording recording = {
        profile, allocate(streams, sizeof *recording.streams, error),
        .regions = allocate(profile->regions.count, sizeof *recording.regions, error)};
    source_close(source);
    bool ok = recording.streams && recording.regions && count_lanes(&recording, error) &&
              scratch_open(&scratch, error) && record(&recording, scratch.path, described, error) &&
              scratch_read(&scratch, source, profile->file, error) &&
              trace_open(trace, source, error) && describe(described, trace, profile, error);
    scratch_close(&scratch);
    for (size_t i = 0; recording.streams && i < streams; i++)
        free(recording.streams[i].lanes.items);
    free(recording.streams);
    free(recording.regions);
    return ok || FAIL_AT(error, "%s", profile->file);
}
