/* Tasks: the kernels, collectives and copies of an input that says when each ran on its device. */
#pragma once

#include "base/names.h"

/* Where tasks overlap, the time goes to the kind that comes first here. */
enum task_kind { TASK_COMPUTE, TASK_COMMUNICATION, TASK_COPY };
enum { TASK_KINDS = TASK_COPY + 1 };

/* Times are in nanoseconds from any origin, and lie within ±TASK_TIME_LIMIT. */
struct task {
    int64_t start, end;
    int64_t launched; /* when the host's launch call began, or UNKNOWN_COUNT */
    uint32_t region;  /* the innermost */
    uint16_t stream;  /* from builder_stream() */
    uint8_t kind;     /* an enum task_kind */
    bool starts_step; /* it is the first of a step of training or inference */
};
#define TASK_TIME_LIMIT (INT64_C(1) << 62)

/* What one device did, or all of them together, in nanoseconds. Where tasks overlap, time counts
 * once: `parts` and `idle` add up to the span from `start` to `end`. */
struct activity {
    int64_t start, end;
    int64_t tasks, task_time;  /* the count and the sum of all but the copies */
    int64_t parts[TASK_KINDS]; /* compute; communication with no compute; copies with neither */
    int64_t communication;     /* with or without compute beside it */
    int64_t idle;
    /* The idle time that ended with a task which the host had not launched when it began. It is
     * UNKNOWN_COUNT if the input has no launches. */
    int64_t host_wait;
    /* The parts of `idle` and of `host_wait` that ended with the first task of a step. */
    int64_t idle_between_steps, host_wait_between_steps;
};

/* All zero is empty. */
struct tasks {
    ARRAY(struct task) list; /* in order of start, once measured */
    struct names devices;
    struct names streams; /* each is tagged with its device */
    struct map firsts;    /* from each step to its first task in the list, until that is sorted */
    struct activity all;
    struct activity *by_device;
};

static inline uint32_t task_device(const struct tasks *tasks, const struct task *task) {
    return tasks->streams.list.items[task->stream].tag;
}

static inline int64_t activity_span(const struct activity *activity) {
    return activity->end - activity->start;
}

/* Says which step the task that was added last is in. `step` is any number that tells steps apart.
 */
bool tasks_set_step(struct tasks *tasks, uint32_t step, struct error *error);

void tasks_sort(struct tasks *tasks);

/* Sorts the list, and fills `all` and `by_device`. */
bool tasks_measure(struct tasks *tasks, struct error *error);

void tasks_release(struct tasks *tasks);
