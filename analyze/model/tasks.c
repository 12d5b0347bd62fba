#include "analyze/model/tasks.h"

#include "analyze/model/profile.h"

/* Of tasks that start together, the one launched first is the one that ends a gap. */
static int compare_tasks(const void *left, const void *right) {
    const struct task *one = left, *other = right;
    return one->start != other->start         ? COMPARE(one->start, other->start)
           : one->launched != other->launched ? COMPARE(one->launched, other->launched)
                                              : COMPARE(other->starts_step, one->starts_step);
}

bool tasks_set_step(struct tasks *tasks, uint32_t step, struct error *error) {
    struct task *list = tasks->list.items;
    uint32_t first = map_find(&tasks->firsts, step), last = (uint32_t)tasks->list.count - 1;
    if (first != NO_INDEX) {
        if (compare_tasks(&list[first], &list[last]) <= 0)
            return true;
        list[first].starts_step = false;
    }
    list[last].starts_step = true;
    return map_put(&tasks->firsts, step, last, error);
}

void tasks_sort(struct tasks *tasks) {
    const struct task *list = tasks->list.items;
    for (size_t i = 1; i < tasks->list.count; i++) {
        if (compare_tasks(&list[i - 1], &list[i]) > 0) {
            ARRAY_SORT(&tasks->list, compare_tasks);
            return;
        }
    }
}

/* The union of intervals that arrive in order of start. */
struct coverage {
    int64_t length, end;
};

static void cover(struct coverage *coverage, const struct task *task) {
    if (task->end <= coverage->end)
        return;
    coverage->length += task->end - MAX(task->start, coverage->end);
    coverage->end = task->end;
}

struct sweep {
    struct activity activity;
    struct coverage up_to[TASK_KINDS]; /* each has the tasks of its kind and of earlier kinds */
    struct coverage communication;
    bool started, has_launches;
};

static bool sweep_add(struct sweep *sweep, const struct task *task, struct error *error) {
    struct activity *activity = &sweep->activity;
    if (!sweep->started) {
        sweep->started = true;
        activity->start = activity->end = sweep->communication.end = task->start;
        for (size_t kind = 0; kind < TASK_KINDS; kind++)
            sweep->up_to[kind].end = task->start;
    }
    sweep->has_launches |= task->launched != UNKNOWN_COUNT;
    int64_t idle = MAX(task->start - activity->end, 0);
    int64_t host_wait = task->launched > activity->end ? idle : 0;
    activity->host_wait += host_wait;
    if (task->starts_step) {
        activity->idle_between_steps += idle;
        activity->host_wait_between_steps += host_wait;
    }
    activity->end = MAX(activity->end, task->end);
    for (size_t kind = task->kind; kind < TASK_KINDS; kind++)
        cover(&sweep->up_to[kind], task);
    if (task->kind == TASK_COMMUNICATION)
        cover(&sweep->communication, task);
    activity->tasks += task->kind != TASK_COPY;
    return task->kind == TASK_COPY ||
           sum_add(&activity->task_time, (uint64_t)(task->end - task->start), error);
}

static struct activity sweep_result(const struct sweep *sweep) {
    struct activity activity = sweep->activity;
    int64_t busy = 0;
    for (size_t kind = 0; kind < TASK_KINDS; kind++) {
        activity.parts[kind] = sweep->up_to[kind].length - busy;
        busy = sweep->up_to[kind].length;
    }
    activity.communication = sweep->communication.length;
    activity.idle = activity_span(&activity) - busy;
    if (!sweep->has_launches)
        activity.host_wait = UNKNOWN_COUNT;
    return activity;
}

bool tasks_measure(struct tasks *tasks, struct error *error) {
    size_t devices = tasks->devices.list.count;
    struct sweep all = {0}, *sweeps = allocate(devices, sizeof *sweeps, error);
    bool ok = sweeps && (tasks->by_device = allocate(devices, sizeof *tasks->by_device, error));
    tasks_sort(tasks);
    for (size_t i = 0; ok && i < tasks->list.count; i++) {
        const struct task *task = &tasks->list.items[i];
        ok = sweep_add(&all, task, error) &&
             sweep_add(&sweeps[task_device(tasks, task)], task, error);
    }
    tasks->all = sweep_result(&all);
    for (size_t i = 0; ok && i < devices; i++)
        tasks->by_device[i] = sweep_result(&sweeps[i]);
    free(sweeps);
    return ok;
}

void tasks_release(struct tasks *tasks) {
    free(tasks->list.items);
    free(tasks->by_device);
    map_release(&tasks->firsts);
    names_release(&tasks->devices);
    names_release(&tasks->streams);
    *tasks = (struct tasks){0};
}
