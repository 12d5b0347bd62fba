/* How each kind of task appears in a timeline: as an exec slice, summed and coloured as a bucket.
 */
#pragma once

#include "analyze/model/profile.h"

static const struct task_style {
    const char *name;
    enum bucket bucket;
} TASK_STYLES[TASK_KINDS] = {
    [TASK_COMPUTE] = {"compute", BUCKET_COMPUTE},
    [TASK_COMMUNICATION] = {"communication", BUCKET_DATA_ARRAY},
    [TASK_COPY] = {"copy", BUCKET_DATA_EXTERNAL},
};

/* Whether a trace's events stand for tasks, so that its cycles are nanoseconds. */
static inline bool events_are_tasks(const struct profile *described) {
    return described->has_events && described->measures_time;
}
