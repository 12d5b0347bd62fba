/* When and where the tasks of an Ascend table ran. */
#pragma once

#include "analyze/import/ascend/ascend_row.h"
#include "analyze/model/builder.h"

/* A collective that runs on vector cores has a second row, named AivKernel. Such rows are held back
 * until all collectives are known. */
struct ascend_twin {
    struct task task; /* whose region is not set */
    double nanoseconds;
    uint32_t name; /* of its region, if it proves to be the collective's only row */
};

/* Set the first two members, and the rest to zero. */
struct ascend_tasks {
    struct profile *profile;
    const struct csv_reader *reader;
    struct error unusable; /* why the start times cannot be used; or empty */
    bool has_collectives;
    struct names devices; /* as their cells spell them */
    uint32_t device;      /* of the last row */
    uint16_t stream;      /* likewise */
    ARRAY(struct ascend_twin) twins;
    struct names twin_names;
};

/* Whether the reader's row is such a second row. If so, give it to ascend_tasks_hold. */
bool ascend_tasks_is_twin(const struct ascend_tasks *tasks, const struct ascend_row *row);
bool ascend_tasks_hold(struct ascend_tasks *tasks, const struct ascend_row *row, struct text name,
                       struct error *error);

/* Places the reader's row in time. The caller counts it in its region. */
bool ascend_tasks_place(struct ascend_tasks *tasks, const struct ascend_row *row, uint32_t region,
                        struct error *error);

/* Call it before builder_sum_tasks(). Unless every task has a usable start, none keeps one. */
bool ascend_tasks_finish(struct ascend_tasks *tasks, uint64_t rows, struct error *error);

void ascend_tasks_release(struct ascend_tasks *tasks);
