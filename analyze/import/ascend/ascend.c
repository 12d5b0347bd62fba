/* The CSV tables of Ascend's msprof. Tasks of one name are a region; cores and blocks are cores. */
#include "analyze/import/ascend/ascend_collectives.h"
#include "analyze/import/ascend/ascend_counters.h"
#include "analyze/import/ascend/ascend_extras.h"
#include "analyze/import/ascend/ascend_shapes.h"
#include "analyze/import/ascend/ascend_tasks.h"
#include "analyze/import/importer.h"

struct import {
    struct profile *profile;
    struct csv_reader reader;
    struct ascend_header header;
    struct ascend_counters counters;
    struct ascend_extras extras;
    enum ascend_column group_by;
    struct buffer core_name;
    struct ascend_tasks tasks;
    struct ascend_shapes shapes;
    struct names steps;
    uint64_t rows;
    uint64_t broken, damaged, summaries; /* counts of bad rows */
};

/* A task without a name is named by its operator type or, failing that, its task type. */
static struct text task_name(const struct import *import) {
    for (size_t column = import->group_by; column <= ASCEND_TASK_TYPE; column++) {
        struct text name = text_trim(csv_reader_text(&import->reader, column));
        if (!ascend_is_absent(name))
            return name;
    }
    return text_of("N/A");
}

/* Gives the task its place in time and its step, as far as its row has them. */
static bool place_task(struct import *import, const struct ascend_row *task, uint32_t region,
                       struct error *error) {
    struct tasks *placed = &import->profile->tasks;
    size_t before = placed->list.count;
    if (!ascend_tasks_place(&import->tasks, task, region, error))
        return false;
    struct text id = text_trim(csv_reader_text(&import->reader, ASCEND_STEP));
    uint32_t index;
    bool ok = ascend_is_absent(id) ||
              (names_add(&import->steps, 0, id.bytes, id.size, &index, error) &&
               (placed->list.count == before || tasks_set_step(placed, index, error)));
    import->profile->steps = (int64_t)import->steps.list.count;
    return ok;
}

static bool add_counters(struct import *import, const struct ascend_row *row,
                         struct counter_values *values, struct error *error) {
    return ascend_counters_add(&import->counters, &import->header, row, values, error) &&
           ascend_extras_add(&import->extras, &import->reader, row, values, error);
}

static bool add_task(struct import *import, const struct ascend_row *task, struct error *error) {
    if (ascend_tasks_is_twin(&import->tasks, task))
        return ascend_tasks_hold(&import->tasks, task, task_name(import), error);
    uint32_t region;
    if (!ascend_shapes_add(&import->shapes, import->profile, &import->reader, task_name(import),
                           task->nanoseconds, &region, error) ||
        !place_task(import, task, region, error))
        return false;
    bool counted = false;
    for (size_t type = 0; type < ASCEND_CORE_TYPES; type++)
        counted |= task->types[type].weight > 0;
    return add_counters(
        import, task,
        builder_add_tasks(import->profile, region, task->calls, task->nanoseconds, counted), error);
}

static bool name_core(struct import *import, struct error *error) {
    struct buffer *name = &import->core_name;
    name->size = 0;
    for (size_t column = ASCEND_DEVICE; column <= ASCEND_SUB_BLOCK; column++)
        if (csv_reader_has(&import->reader, column))
            buffer_printf(name, "%s%s", name->size ? ":" : "",
                          csv_reader_text(&import->reader, column).bytes);
    return buffer_check(name, error);
}

static bool add_core(struct import *import, const struct ascend_row *row, struct error *error) {
    struct profile *profile = import->profile;
    uint32_t core;
    struct core_part *part;
    if (!name_core(import, error) ||
        !builder_core(profile, text_of(buffer_text(&import->core_name)), &core, error) ||
        !(part = builder_part(profile, WHOLE_RUN, core, error)))
        return false;
    if (part->calls++ > 0)
        return FAIL(error, "core %s comes twice; give each run its own file",
                    buffer_text(&import->core_name));
    part->cycles = UNKNOWN_COUNT;
    for (size_t type = 0; type < ASCEND_CORE_TYPES; type++)
        if (row->types[type].weight > 0 &&
            csv_reader_has(&import->reader, ascend_column(type, ASCEND_TIME)))
            part->seconds = fmax(part->seconds, row->types[type].figures[ASCEND_TIME] / 1e9);
    return add_counters(import, row, &part->counters, error);
}

/* Spreadsheets in Chinese have their own words, in which text_match() sees no letter. */
static bool says_total(struct text cell) {
    static const char *const CHINESE[] = {"总计", "合计", "小计", "汇总"};
    for (size_t i = 0; i < COUNT_OF(CHINESE); i++)
        if (text_equals(cell, text_of(CHINESE[i])))
            return true;
    return text_match(cell, "Total|Totals|Grand Total|Subtotal");
}

/* The vendor ends a table of cores with their average, and people add totals to any table. An
 * operator may be called Sum or Mean, but it has a type. */
static bool is_summary(const struct import *import) {
    const struct csv_reader *reader = &import->reader;
    if (import->header.sums_calls)
        return csv_reader_text(reader, ASCEND_OP_TYPE).size == 0 ||
               says_total(csv_reader_text(reader, ASCEND_OP_TYPE));
    if (csv_reader_text(reader, ASCEND_OP_TYPE).size +
            csv_reader_text(reader, ASCEND_TASK_TYPE).size >
        0)
        return false;
    size_t label = import->header.table == ASCEND_TASKS   ? ASCEND_NAME
                   : import->header.table == ASCEND_CORES ? ASCEND_CORE
                                                          : ASCEND_BLOCK;
    struct text first = csv_reader_cell(reader, 0), name = csv_reader_text(reader, label);
    if (name.size == 0 || says_total(name) || says_total(first))
        return true;
    return label != ASCEND_NAME && text_match(name, "Sum|Average|Avg|Mean");
}

static bool note_summary(struct import *import, struct error *error) {
    error_set(error, "the row is a total, or has no name");
    csv_reader_locate(&import->reader, error);
    return note_bad_line(&import->summaries, import->profile, error, "it is left out", error);
}

static bool read_row(struct import *import, struct error *error) {
    struct ascend_row row;
    enum ascend_row_status status = ascend_row_read(&row, &import->header, &import->reader, error);
    if (status == ASCEND_FATAL)
        return false;
    if (status == ASCEND_DAMAGED) {
        import->profile->complete = false;
        return note_bad_line(&import->damaged, import->profile, error, "the row is left out",
                             error);
    }
    if (is_summary(import))
        return (import->header.table == ASCEND_CORES &&
                csv_reader_text(&import->reader, ASCEND_CORE).size > 0) ||
               note_summary(import, error);
    if (status == ASCEND_BROKEN_COUNTER &&
        !note_bad_line(&import->broken, import->profile, error,
                       "the row's counters are broken, and only its duration is kept", error))
        return false;
    import->rows++;
    if ((import->header.table == ASCEND_TASKS ? add_task : add_core)(import, &row, error))
        return true;
    csv_reader_locate(&import->reader, error);
    return false;
}

static bool finish_tasks(struct import *import, struct error *error) {
    return ascend_tasks_finish(&import->tasks, import->rows, error) &&
           ascend_key_collectives(import->profile, error) &&
           builder_sum_tasks(import->profile, error) && work_finish(import->profile, error);
}

static bool read_rows(struct import *import, struct error *error) {
    struct profile *profile = import->profile;
    while (csv_reader_next(&import->reader, error))
        if (!read_row(import, error))
            return false;
    if (import->reader.failed)
        return false;
    if (import->rows == 0)
        return FAIL(error, "%s: %s", profile->file,
                    profile->notes.count ? profile->notes.items[profile->notes.count - 1]
                                         : "the table has a header but no rows");
    return (note_more_bad_lines(import->broken, profile, "rows have broken counters", error) &&
            note_more_bad_lines(import->summaries, profile, "rows are totals, or have no name",
                                error) &&
            note_more_bad_lines(import->damaged, profile, "rows are left out", error) &&
            (import->header.table == ASCEND_TASKS ? finish_tasks(import, error)
                                                  : builder_sum_cores(profile, error)) &&
            (!import->header.by_cycles || builder_count_cycles(profile, error))) ||
           FAIL_AT(error, "%s", profile->file);
}

static bool start(struct import *import, const struct load_options *options, struct error *error) {
    static const char *const FORMATS[] = {[ASCEND_TASKS] = "Ascend tasks",
                                          [ASCEND_CORES] = "Ascend core utilization",
                                          [ASCEND_BLOCKS] = "Ascend pipe utilization"};
    struct profile *profile = import->profile;
    ascend_header_init(&import->header, &import->reader);
    import->reader.lines.progress = options->progress;
    import->group_by = options->grouping >= GROUP_BY_TYPE ? ASCEND_OP_TYPE : ASCEND_NAME;
    profile->format = FORMATS[import->header.table];
    profile->per_core |= import->header.table != ASCEND_TASKS; /* cores are all that it has */
    profile->measures_time = profile->regions_unordered = profile->regions_are_kernels = true;
    profile->by_type = import->header.sums_calls;
    if (import->header.drops_cycles &&
        !notes_add(&profile->notes, error,
                   "one kind of core has no column of total cycles, so cycles are not read, and "
                   "ratios are not weighted by them"))
        return false;
    return load_context(profile, options, NULL, NULL, error) &&
           ascend_counters_define(&import->counters, profile, &import->header, error) &&
           ((options->usual_counters_only && import->header.table == ASCEND_TASKS) ||
            ascend_extras_define(&import->extras, &profile->counters, &import->reader, error));
}

static bool read_table(struct profile *profile, const struct source *source,
                       const struct load_options *options, struct error *error) {
    struct import import = {.profile = profile, .tasks = {profile, .reader = &import.reader}};
    bool ok = csv_reader_open(&import.reader, source, &ASCEND_LAYOUT, error) &&
              start(&import, options, error) && read_rows(&import, error);
    if (ok)
        ascend_extras_hide_text(&import.extras, profile);
    if (import.reader.headerless)
        ok = CSV_FAIL(&import.reader, error,
                      "an Ascend table needs the columns Op Name (or Name) and "
                      "Task Duration(us) (or Duration(us)); or OP Type, Count and Total Time(us); "
                      "or pipe ratios with Core ID or block_id");
    csv_reader_close(&import.reader);
    buffer_release(&import.core_name);
    free(import.extras.columns.items);
    ascend_tasks_release(&import.tasks);
    ascend_shapes_release(&import.shapes);
    names_release(&import.steps);
    return ok;
}

const struct importer ASCEND_IMPORTER = {
    .source = "ascend",
    .format = "Ascend CSV (op_summary, op_statistic, kernel_details, PipeUtilization, "
              "ai_core_utilization, "
              "ai_vector_core_utilization)",
    .layout = &ASCEND_LAYOUT,
    .read = read_table};
