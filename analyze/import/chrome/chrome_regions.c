#include "analyze/import/chrome/chrome_regions.h"

#include <inttypes.h>

#include "analyze/import/chrome/chrome_work.h"
#include "analyze/model/groups.h"
#include "base/limits.h"

#define NO_LAUNCH "(no launch)"
#define NO_OPERATOR "(no operator)"

struct filler {
    struct profile *profile;
    const struct chrome_trace *trace;
    const struct chrome_nesting *nesting;
    uint32_t *regions;  /* by slice; WHOLE_RUN until it has one */
    uint32_t *streams;  /* by label, plus one; 0 until it has one */
    uint32_t *ordinals; /* by process: how many before it have its name */
    double *times;      /* by slice: of the tasks that it leads to, in nanoseconds */
    struct error *error;
    struct buffer shape;
};

static enum chrome_role role_at(const struct filler *filler, uint32_t slice) {
    return chrome_role_at(filler->nesting, filler->trace, slice);
}

static struct text region_name(const struct filler *filler, uint32_t slice) {
    const char *name = chrome_trace_label(filler->trace, slice)->name;
    const char *ends_at =
        filler->nesting->rules[filler->trace->slices.items[slice].label]->name_ends_at;
    const char *end = ends_at ? strstr(name, ends_at) : NULL;
    struct text text = end ? (struct text){name, (size_t)(end - name)} : text_of(name);
    return text.size ? text : text_of("(unnamed)");
}

/* Above tasks, a launch has no region, nor has an operator that only dispatches to itself. */
static bool has_region(const struct filler *filler, uint32_t slice) {
    const struct chrome_slice *slices = filler->trace->slices.items;
    uint32_t parent = filler->nesting->parents[slice];
    bool repeats = parent != NO_INDEX && slices[parent].label == slices[slice].label;
    return !filler->nesting->has_tasks || (role_at(filler, slice) != SLICE_LAUNCH && !repeats);
}

/* Finds the region of a slice on the host. Only slices that lead to a task get one. */
static bool enter_host_slice(struct filler *filler, uint32_t slice, uint32_t *region) {
    uint32_t path[2 * LIMIT_NESTING]; /* a thread's own slices, in those of the main thread */
    size_t count = 0;
    for (; slice != NO_INDEX && filler->regions[slice] == WHOLE_RUN;
         slice = filler->nesting->parents[slice])
        if (has_region(filler, slice))
            path[count++] = slice;
    *region = slice == NO_INDEX ? WHOLE_RUN : filler->regions[slice];
    while (count > 0) {
        slice = path[--count];
        if (!builder_region(filler->profile, *region, region_name(filler, slice), region,
                            filler->error))
            return false;
        filler->regions[slice] = *region;
    }
    return true;
}

static uint32_t operator_of(const struct filler *filler, uint32_t slice) {
    return chrome_operator_of(filler->nesting, filler->trace, slice);
}

/* Finds the slice's region in `parent`, or its group. It has the type and shape of its operator. In
 * groups of types, a slice without an operator goes by its bare name. */
static bool find_described(struct filler *filler, uint32_t slice, uint32_t parent) {
    struct description description = {.name = region_name(filler, slice)};
    uint32_t call = filler->nesting->has_tasks || role_at(filler, slice) == SLICE_OPERATOR
                        ? operator_of(filler, slice)
                        : NO_INDEX;
    filler->shape.size = 0;
    if (call != NO_INDEX) {
        description.type = chrome_operator_type(filler->trace, call);
        chrome_operator_shape(filler->trace, call, &filler->shape);
        description.shape = (struct text){filler->shape.bytes, filler->shape.size};
    } else if (filler->profile->grouping >= GROUP_BY_TYPE) {
        description.type = groups_bare_name(description.name);
    }
    return buffer_check(&filler->shape, filler->error) &&
           groups_find_region(filler->profile, parent, description, &filler->regions[slice],
                              filler->error);
}

/* When the call that launched a task began. One call to the runtime may hold another. */
static int64_t launch_time(const struct filler *filler, uint32_t task) {
    int64_t time = UNKNOWN_COUNT;
    for (uint32_t slice = filler->nesting->parents[task];
         slice != NO_INDEX && role_at(filler, slice) == SLICE_LAUNCH;
         slice = filler->nesting->parents[slice])
        time = filler->trace->slices.items[slice].start;
    return time;
}

/* Tasks that lack what others in the trace have are gathered in a region. NULL for the others. */
static const char *gathering_region(const struct filler *filler, uint32_t task) {
    const struct chrome_nesting *nesting = filler->nesting;
    const char *own = nesting->rules[filler->trace->slices.items[task].label]->gathered_in;
    if (nesting->parents[task] == NO_INDEX)
        return own ? own : nesting->has_launched_tasks ? NO_LAUNCH : NULL;
    return nesting->counts[SLICE_OPERATOR] && operator_of(filler, task) == NO_INDEX ? NO_OPERATOR
                                                                                    : NULL;
}

/* An event may state its device. If not, a process stands for one: by its id or, where the producer
 * tells processes by name, by the number in that name or its place among those of that name. */
static void append_device_number(const struct filler *filler, uint32_t slice, struct buffer *name) {
    const struct chrome_trace *trace = filler->trace;
    const struct chrome_label *label = chrome_trace_label(trace, slice);
    const struct chrome_process *process = chrome_trace_process(trace, label->thread);
    const char *digits = strpbrk(process->name, "0123456789");
    if (*label->device)
        buffer_append_text(name, label->device);
    else if (!filler->nesting->rules[trace->slices.items[slice].label]->when.process)
        buffer_append_text(name, process->id);
    else if (digits)
        buffer_append_text(name, digits);
    else
        buffer_printf(name, "%" PRIu32, filler->ordinals[process - trace->processes.items]);
}

/* Keeps what the trace says of the device with this number, for the first that runs a task. */
static bool describe_device(struct filler *filler, const char *number) {
    struct profile *profile = filler->profile;
    for (size_t i = 0; i < filler->trace->devices.count; i++) {
        const struct chrome_device *device = &filler->trace->devices.items[i];
        if (strcmp(device->id, number) == 0) {
            profile->device_bytes = device->memory_bytes;
            return !*device->name || (profile->device_name = strdup(device->name)) ||
                   FAIL_MEMORY(filler->error);
        }
    }
    return true;
}

static void append_stream_name(const struct chrome_trace *trace, const struct chrome_label *label,
                               struct buffer *name) {
    const struct chrome_thread *thread = &trace->threads.items[label->thread];
    if (*label->stream)
        buffer_printf(name, "stream %s", label->stream);
    else if (*thread->name)
        buffer_append_text(name, thread->name);
    else
        buffer_printf(name, "%s%s", text_is_digit(*thread->id) ? "thread " : "", thread->id);
}

static bool find_stream(struct filler *filler, uint32_t slice, uint16_t *stream) {
    uint32_t *known = &filler->streams[filler->trace->slices.items[slice].label], device;
    if (*known) {
        *stream = (uint16_t)(*known - 1);
        return true;
    }
    struct profile *profile = filler->profile;
    struct buffer device_name = {0}, name = {0};
    buffer_printf(&device_name, "%s ", filler->nesting->producer->device);
    size_t number_at = device_name.size;
    append_device_number(filler, slice, &device_name);
    append_stream_name(filler->trace, chrome_trace_label(filler->trace, slice), &name);
    bool ok = buffer_check(&device_name, filler->error) &&
              (profile_has_activity(profile) ||
               describe_device(filler, buffer_text(&device_name) + number_at));
    if (profile->rank != UNKNOWN_COUNT)
        buffer_printf(&device_name, " (rank %" PRId64 ")", profile->rank);
    ok = ok && buffer_check(&device_name, filler->error) && buffer_check(&name, filler->error) &&
         builder_device(profile, text_of(buffer_text(&device_name)), &device, filler->error) &&
         builder_stream(profile, device, text_of(buffer_text(&name)), stream, filler->error);
    *known = *stream + 1U;
    buffer_release(&device_name);
    buffer_release(&name);
    return ok;
}

static bool find_parent(struct filler *filler, uint32_t task, double nanoseconds,
                        uint32_t *parent) {
    const char *gathering = gathering_region(filler, task);
    if (!enter_host_slice(filler, filler->nesting->parents[task], parent) ||
        (gathering &&
         !builder_region(filler->profile, *parent, text_of(gathering), parent, filler->error)))
        return false;
    if (gathering)
        builder_add_call(filler->profile, *parent, nanoseconds);
    return true;
}

/* In groups of types, a call is an operator's, however many tasks it launches. */
static void count_task(struct filler *filler, uint32_t task, double nanoseconds) {
    enum grouping grouping = filler->profile->grouping;
    const uint32_t *parents = filler->nesting->parents;
    uint32_t call = grouping >= GROUP_BY_TYPE ? operator_of(filler, task) : NO_INDEX;
    bool is_call = call == NO_INDEX || call == task;
    builder_add_tasks(filler->profile, filler->regions[task], is_call, nanoseconds, true);
    if (!is_call)
        filler->regions[call] = filler->regions[task];
    for (uint32_t slice = parents[task]; slice != NO_INDEX; slice = parents[slice])
        if (grouping == GROUP_NONE || slice == call || role_at(filler, slice) == SLICE_STEP)
            filler->times[slice] += nanoseconds;
}

static void count_host_calls(struct filler *filler) {
    for (uint32_t i = 0; i < filler->trace->slices.count; i++) {
        filler->profile->steps += role_at(filler, i) == SLICE_STEP && filler->times[i] > 0;
        if (filler->regions[i] != WHOLE_RUN && !chrome_role_is_task(role_at(filler, i)))
            builder_add_call(filler->profile, filler->regions[i], filler->times[i]);
    }
}

static bool add_task(struct filler *filler, uint32_t slice) {
    static const enum task_kind KINDS[CHROME_ROLES] = {
        [SLICE_KERNEL] = TASK_COMPUTE,
        [SLICE_COLLECTIVE] = TASK_COMMUNICATION,
        [SLICE_COLLECTIVE_KERNEL] = TASK_COMMUNICATION,
        [SLICE_COPY] = TASK_COPY,
    };
    struct profile *profile = filler->profile;
    struct task task = {filler->trace->slices.items[slice].start,
                        filler->trace->slices.items[slice].end, launch_time(filler, slice),
                        .kind = (uint8_t)KINDS[role_at(filler, slice)]};
    double nanoseconds = (double)(task.end - task.start);
    uint32_t parent = WHOLE_RUN;
    if ((profile->grouping == GROUP_NONE && !find_parent(filler, slice, nanoseconds, &parent)) ||
        !find_described(filler, slice, parent))
        return false;
    task.region = filler->regions[slice];
    count_task(filler, slice, nanoseconds);
    uint32_t step = slice;
    while (step != NO_INDEX && role_at(filler, step) != SLICE_STEP)
        step = filler->nesting->parents[step];
    return find_stream(filler, slice, &task.stream) &&
           builder_place_task(profile, &task, filler->error) &&
           (step == NO_INDEX || tasks_set_step(&profile->tasks, step, filler->error));
}

static bool number_processes(struct filler *filler) {
    struct map seen = {0}; /* equal names are one string, so its address is the key */
    bool ok = true;
    for (size_t i = 0; ok && i < filler->trace->processes.count; i++) {
        uintptr_t name = (uintptr_t)filler->trace->processes.items[i].name;
        uint32_t previous = map_find(&seen, name);
        filler->ordinals[i] = previous == NO_INDEX ? 0 : previous + 1;
        ok = map_put(&seen, name, filler->ordinals[i], filler->error);
    }
    map_release(&seen);
    return ok;
}

static bool add_tasks(struct filler *filler) {
    bool ok = number_processes(filler);
    for (uint32_t i = 0; ok && i < filler->trace->slices.count; i++)
        ok = !chrome_role_is_task(role_at(filler, i)) || add_task(filler, i);
    count_host_calls(filler);
    const struct chrome_producer *producer = filler->nesting->producer;
    return ok &&

           (!producer->key_regions || producer->key_regions(filler->profile, filler->error)) &&
           builder_sum_tasks(filler->profile, filler->error) &&
           chrome_add_work(filler->profile, filler->trace, filler->nesting, filler->regions,
                           filler->error);
}

/* Without tasks, a region's time is that of its own slices, and the run's is their span. In
 * groups, which are flat, a slice's time leaves out that of the slices inside it. */
static bool add_host_slices(struct filler *filler) {
    struct profile *profile = filler->profile;
    const struct chrome_slice *slices = filler->trace->slices.items;
    int64_t end = slices[0].end;
    for (uint32_t i = 0, region; i < filler->trace->slices.count; i++) {
        if (!(profile->grouping == GROUP_NONE ? enter_host_slice(filler, i, &region)
                                              : find_described(filler, i, WHOLE_RUN)))
            return false;
        double nanoseconds = (double)(slices[i].end - slices[i].start);
        filler->times[i] += nanoseconds;
        if (profile->grouping != GROUP_NONE && filler->nesting->parents[i] != NO_INDEX)
            filler->times[filler->nesting->parents[i]] -= nanoseconds;
        end = MAX(end, slices[i].end);
    }
    for (uint32_t i = 0; i < filler->trace->slices.count; i++) {
        builder_add_tasks(profile, filler->regions[i], 1, fmax(filler->times[i], 0), true);
        profile->steps += role_at(filler, i) == SLICE_STEP;
    }
    profile->regions.items[WHOLE_RUN].row.seconds = (double)(end - slices[0].start);
    for (size_t i = 0; i < profile->regions.count; i++)
        profile->regions.items[i].row.seconds /= 1e9;
    profile->cores = UNKNOWN_COUNT;
    return true;
}

bool chrome_fill_regions(struct profile *profile, const struct chrome_trace *trace,
                         const struct chrome_nesting *nesting, struct error *error) {
    struct filler filler = {profile,
                            trace,
                            nesting,
                            allocate(trace->slices.count, sizeof *filler.regions, error),
                            allocate(trace->labels.count, sizeof *filler.streams, error),
                            allocate(trace->processes.count, sizeof *filler.ordinals, error),
                            allocate(trace->slices.count, sizeof *filler.times, error),
                            .error = error};
    bool ok = filler.regions && filler.streams && filler.ordinals && filler.times &&
              (nesting->has_tasks ? add_tasks(&filler) : add_host_slices(&filler));
    free(filler.regions);
    free(filler.streams);
    free(filler.ordinals);
    free(filler.times);
    buffer_release(&filler.shape);
    return ok;
}
