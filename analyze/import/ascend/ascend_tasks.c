#include "analyze/import/ascend/ascend_tasks.h"

#include "base/text/number.h"

/* Start times count from 1970, and so have 16 digits of microseconds. A spreadsheet keeps 15, which
 * leaves every one a multiple of ROUNDED_STEP nanoseconds. */
#define EPOCH_NANOSECONDS INT64_C(1000000000000000000)
enum { ROUNDED_STEP = 10000 };

static struct text cell_of(const struct ascend_tasks *tasks, enum ascend_column column) {
    return text_trim(csv_reader_text(tasks->reader, column));
}

/* pandas writes the whole numbers of a column that has gaps as 2.0. */
static struct text id_of(const struct ascend_tasks *tasks, enum ascend_column column) {
    struct text id = cell_of(tasks, column);
    if (id.size > 2 && text_equals(text_after(id, id.size - 2), text_of(".0")))
        id.size -= 2;
    return id;
}

static enum ascend_column start_column(const struct ascend_tasks *tasks) {
    return csv_reader_has(tasks->reader, ASCEND_START_NS) ? ASCEND_START_NS : ASCEND_START_US;
}

static bool has_starts(const struct ascend_tasks *tasks) {
    return csv_reader_has(tasks->reader, start_column(tasks)) && !*tasks->unusable.message;
}

static enum task_kind kind_of(const struct ascend_tasks *tasks) {
    struct text type = cell_of(tasks, ASCEND_TASK_TYPE), name = cell_of(tasks, ASCEND_NAME);
    if (text_take(&name, "hcom_"))
        return TASK_COMMUNICATION;
    if (text_take(&type, "AI_") || text_take(&type, "MIX_"))
        return TASK_COMPUTE;
    return text_match(type, "HCCL|COMMUNICATION")                   ? TASK_COMMUNICATION
           : text_match(type, "MEMCPY_ASYNC|SDMA_SQE|PCIE_DMA_SQE") ? TASK_COPY
                                                                    : TASK_COMPUTE;
}

static bool find_device(struct ascend_tasks *tasks, struct error *error) {
    struct text id = id_of(tasks, ASCEND_DEVICE);
    if (names_are(&tasks->devices, tasks->device, id.bytes, id.size) ||
        (ascend_is_absent(id) && tasks->devices.list.count > 0))
        return true;
    char name[64] = "NPU";
    if (!ascend_is_absent(id))
        snprintf(name, sizeof name, "NPU %.*s", (int)id.size, id.bytes);
    uint32_t same;
    return names_add(&tasks->devices, 0, id.bytes, id.size, &same, error) &&
           builder_device(tasks->profile, text_of(name), &tasks->device, error);
}

/* Collectives have no stream of their own in these tables. */
static bool find_stream(struct ascend_tasks *tasks, struct task *task, struct error *error) {
    struct text id = id_of(tasks, ASCEND_STREAM), name = id;
    if (ascend_is_absent(id))
        name = text_of(task->kind == TASK_COMMUNICATION ? "collectives" : "tasks");
    const struct names *streams = &tasks->profile->tasks.streams;
    task->stream = tasks->stream;
    if (names_are(streams, task->stream, name.bytes, name.size) &&
        task_device(&tasks->profile->tasks, task) == tasks->device)
        return true;
    bool ok = builder_stream(tasks->profile, tasks->device, name, &task->stream, error);
    tasks->stream = task->stream;
    return ok;
}

/* The digits are read as an integer: a double would be up to 125 ns off. */
static void read_start(struct ascend_tasks *tasks, int64_t *start) {
    enum ascend_column column = start_column(tasks);
    struct decimal number;
    enum decimal_status status = decimal_parse(
        cell_of(tasks, column), csv_reader_mark(tasks->reader, column, false), &number);
    if (status == DECIMAL_OK && number.shortened && number.exponent > 0)
        status = DECIMAL_SHORTENED;
    if (status == DECIMAL_OK && number.negative)
        status = DECIMAL_NEGATIVE;
    if (status == DECIMAL_OK && (!decimal_round(number, column == ASCEND_START_US ? 3 : 0, start) ||
                                 *start >= TASK_TIME_LIMIT))
        status = DECIMAL_TOO_LARGE;
    if (status != DECIMAL_OK)
        csv_reader_reject(tasks->reader, column, decimal_problem(status), &tasks->unusable);
}

static bool read_task(struct ascend_tasks *tasks, const struct ascend_row *row, struct task *task,
                      struct error *error) {
    *task = (struct task){.launched = UNKNOWN_COUNT, .kind = (uint8_t)kind_of(tasks)};
    if (!find_device(tasks, error))
        return false;
    if (!has_starts(tasks) || isnan(row->nanoseconds))
        return true;
    read_start(tasks, &task->start);
    if (!has_starts(tasks))
        return true;
    task->end = task->start + llround(row->nanoseconds);
    return find_stream(tasks, task, error);
}

bool ascend_tasks_place(struct ascend_tasks *tasks, const struct ascend_row *row, uint32_t region,
                        struct error *error) {
    struct task task;
    if (!read_task(tasks, row, &task, error))
        return false;
    task.region = region;
    tasks->has_collectives |= task.kind == TASK_COMMUNICATION;
    return !has_starts(tasks) || isnan(row->nanoseconds) ||
           builder_place_task(tasks->profile, &task, error);
}

bool ascend_tasks_is_twin(const struct ascend_tasks *tasks, const struct ascend_row *row) {
    return text_equals(cell_of(tasks, ASCEND_NAME), text_of("AivKernel")) &&
           !isnan(row->nanoseconds);
}

bool ascend_tasks_hold(struct ascend_tasks *tasks, const struct ascend_row *row, struct text name,
                       struct error *error) {
    struct ascend_twin twin = {.nanoseconds = row->nanoseconds};
    if (!read_task(tasks, row, &twin.task, error))
        return false;
    twin.task.kind = TASK_COMMUNICATION;
    return names_add(&tasks->twin_names, 0, name.bytes, name.size, &twin.name, error) &&
           ARRAY_PUSH(&tasks->twins, error, twin);
}

/* Refuses start times that are numbers, but cannot be the true ones. */
static void check_starts(struct ascend_tasks *tasks) {
    const struct tasks *placed = &tasks->profile->tasks;
    int64_t first = INT64_MAX, last = 0;
    bool rounded = true;
    for (size_t i = 0; i < placed->list.count; i++) {
        int64_t start = placed->list.items[i].start;
        first = MIN(first, start);
        last = MAX(last, start);
        rounded = rounded && start % ROUNDED_STEP == 0 &&
                  (i == 0 || placed->list.items[i - 1].end % ROUNDED_STEP != 0);
    }
    if (first == last && placed->list.count > placed->streams.list.count)
        error_set(&tasks->unusable, "all tasks have the same start time");
    else if (last >= EPOCH_NANOSECONDS && first == 0)
        error_set(&tasks->unusable, "some tasks have a start time of 0");
    else if (last >= EPOCH_NANOSECONDS && rounded && placed->list.count > 1)
        error_set(&tasks->unusable, "start times are rounded to 10 µs, as a spreadsheet does");
}

static int64_t middle_of(const struct task *task) {
    return task->start + (task->end - task->start) / 2;
}

static int compare_twins(const void *left, const void *right) {
    return COMPARE(middle_of(&((const struct ascend_twin *)left)->task),
                   middle_of(&((const struct ascend_twin *)right)->task));
}

/* Keeps only the twins whose middle lies in no collective of their device. */
static bool drop_covered_twins(struct ascend_tasks *tasks, struct error *error) {
    struct tasks *placed = &tasks->profile->tasks;
    int64_t *covered_before = allocate(placed->devices.list.count, sizeof *covered_before, error);
    if (!covered_before)
        return false;
    tasks_sort(placed);
    ARRAY_SORT(&tasks->twins, compare_twins);
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < tasks->twins.count; i++) {
        struct ascend_twin twin = tasks->twins.items[i];
        int64_t middle = middle_of(&twin.task);
        for (; next < placed->list.count && placed->list.items[next].start <= middle; next++) {
            const struct task *task = &placed->list.items[next];
            int64_t *before = &covered_before[task_device(placed, task)];
            if (task->kind == TASK_COMMUNICATION)
                *before = MAX(*before, task->end + 1);
        }
        if (middle >= covered_before[task_device(placed, &twin.task)])
            tasks->twins.items[kept++] = twin;
    }
    tasks->twins.count = kept;
    free(covered_before);
    return true;
}

static bool add_twin(struct ascend_tasks *tasks, struct ascend_twin *twin, struct error *error) {
    struct text name = text_of(tasks->twin_names.list.items[twin->name].text);
    return builder_region(tasks->profile, WHOLE_RUN, name, &twin->task.region, error) &&
           builder_add_tasks(tasks->profile, twin->task.region, 1, twin->nanoseconds, false) &&
           (!has_starts(tasks) || builder_place_task(tasks->profile, &twin->task, error));
}

/* Without start times, a twin cannot be matched to its collective; any collective will do. */
static bool settle_twins(struct ascend_tasks *tasks, struct error *error) {
    size_t held = tasks->twins.count;
    if (!has_starts(tasks) && tasks->has_collectives)
        tasks->twins.count = 0;
    if (has_starts(tasks) && held > 0 && !drop_covered_twins(tasks, error))
        return false;
    for (size_t i = 0; i < tasks->twins.count; i++)
        if (!add_twin(tasks, &tasks->twins.items[i], error))
            return false;
    return held == tasks->twins.count ||
           notes_add(&tasks->profile->notes, error,
                     "AivKernel rows that repeat a collective are left out: %s",
                     number_unsigned(held - tasks->twins.count).text);
}

static bool note_sums(const struct ascend_tasks *tasks, uint64_t rows, struct error *error) {
    struct notes *notes = &tasks->profile->notes;
    const char *cause = tasks->unusable.message;
    return (tasks->devices.list.count <= 1 ||
            notes_add(notes, error, "the tasks of several devices are added together")) &&
           (rows == 1 ||
            notes_add(notes, error,
                      "%s%stimes are sums of task durations; streams overlap, so they are not "
                      "wall time",
                      cause, *cause ? ", so " : ""));
}

bool ascend_tasks_finish(struct ascend_tasks *tasks, uint64_t rows, struct error *error) {
    if (has_starts(tasks))
        check_starts(tasks);
    if (!settle_twins(tasks, error))
        return false;
    if (has_starts(tasks) && profile_has_activity(tasks->profile))
        return true;
    tasks_release(&tasks->profile->tasks);
    return note_sums(tasks, rows, error);
}

void ascend_tasks_release(struct ascend_tasks *tasks) {
    free(tasks->twins.items);
    names_release(&tasks->twin_names);
    names_release(&tasks->devices);
}
