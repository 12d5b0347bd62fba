/* A summary as JSON, and as one CSV table whose columns are the union of what its runs have. */
#include "analyze/model/settings.h"
#include "report/output/activity_fields.h"
#include "report/summarize/findings.h"
#include "report/summarize/summary_row.h"

void summary_json(struct stream *stream, const struct run *runs, size_t count) {
    struct json_writer json = {.stream = stream};
    struct summary_row row = SUMMARY_ROW;
    struct straggler straggler = {0};
    struct error ignored;
    stream->buffer.failed |= !findings_straggler(&straggler, runs, count, &ignored);
    if (count > 1)
        json_open_list(&json, NULL);
    for (const struct run *run = runs; run < runs + count; run++) {
        row.counter_glob = run->counters;
        json_open_report(&json);
        fields_json(&json, RUN_FIELDS, &run->profile);
        json_put_number(&json, "tokens_per_second", metrics_tokens_per_second(&run->profile));
        devices_json(&json, &run->profile);
        region_rows_json(&json, run, &row.base);
        findings_json(&json, run, &straggler);
        json_close_report(&json, &run->profile.notes);
    }
    if (count > 1)
        json_close_list(&json);
}

/* The order of the CSV's columns. The settings have the empty key. */
static const char *const ORDER[] = {
    "file",        "source",   "complete",  "machine",      "cores",   "row",
    "path",        "name",     "depth",     "core",         "calls",   "cycles",
    "core_cycles", "seconds",  "imbalance", "unattributed", "verdict", "memory_bound",
    "buckets",     "",         "exec",      "stall",        "busy",    "amounts",
    "use",         "counters", "options",   "workload",     "notes",   NULL};

/* The machines' settings, or the workloads' options, as columns of text. */
struct settings {
    json_t *runs;         /* a list of each run's, flattened */
    const json_t *values; /* the current run's */
    struct names columns;
};

/* What the CSV repeats of a run, besides RUN_FIELDS. */
struct run_details {
    struct settings settings, options;
    const char *notes;
    bool any_activity;
    const struct region_row *row;
};

static void put_settings(struct field_writer *writer, const void *record) {
    const struct settings *settings = record;
    for (size_t i = 0; i < settings->columns.list.count; i++) {
        const char *key = settings->columns.list.items[i].text;
        field_member(writer, key,
                     TEXT_VALUE(json_string_value(json_object_get(settings->values, key))));
    }
}

static struct value get_notes(const void *record) {
    const struct run_details *run = record;
    return TEXT_VALUE(run->row->depth < 0 && run->row->core == UNKNOWN_COUNT ? run->notes : NULL);
}

static void put_activity(struct field_writer *writer, const void *record) {
    const struct run_details *run = record;
    if (run->any_activity)
        activity_members(writer, run->row->profile);
}

static const struct field DETAIL_FIELDS[] = {
    {"", .members = put_settings, .offset = offsetof(struct run_details, settings)},
    {"options", .members = put_settings, .offset = offsetof(struct run_details, options)},
    {"activity", .members = put_activity},
    {"notes", .get = get_notes},
    {0},
};

/* A nested setting gets a column only where runs differ in it, because a machine has a hundred. */
static bool wants_setting(const json_t *first_run, const char *key, const json_t *value) {
    if (strchr(key, '.'))
        return json_object_get(first_run, key) &&
               !json_equal(value, json_object_get(first_run, key));
    return !*sheet_find_key(ORDER, key);
}

static bool add_settings(struct settings *settings, json_t *object, bool all, struct error *error) {
    json_t *flat = settings_flatten(object, error), *value;
    if (!flat || json_array_append_new(settings->runs, flat) != 0)
        return FAIL_MEMORY(error);
    const char *key;
    uint32_t column;
    json_object_foreach (flat, key, value)
        if ((all || wants_setting(json_array_get(settings->runs, 0), key, value)) &&
            !names_add(&settings->columns, 0, key, strlen(key), &column, error))
            return false;
    return true;
}

static bool add_columns(struct summary_row *row, struct run_details *details, const struct run *run,
                        struct error *error) {
    const struct profile *profile = &run->profile;
    details->any_activity |= profile_has_activity(profile);
    for (size_t i = 0; i < profile->measures.count; i++) {
        const struct measure *measure = &profile->measures.items[i];
        uint32_t column;
        if (!names_add(&row->measure_columns, measure->kind, measure->name, strlen(measure->name),
                       &column, error))
            return false;
    }
    for (size_t i = 0; i < profile->levels.count; i++) {
        const char *name = profile->levels.items[i].name;
        uint32_t column;
        if (!names_add(&row->level_columns, 0, name, strlen(name), &column, error))
            return false;
    }
    return add_settings(&details->settings, profile->machine.json, false, error) &&
           add_settings(&details->options, profile->options, true, error) &&
           counter_union_add(&row->counters, &profile->counters, run->counters, error);
}

static void put_runs(struct stream *stream, const struct run *runs, size_t count,
                     struct summary_row *row, struct run_details *details) {
    const struct field *tables[] = {RUN_FIELDS,  DETAIL_FIELDS,    REGION_FIELDS,
                                    CORE_FIELDS, row->base.fields, NULL};
    struct sheet sheet;
    for (size_t i = 0; i < count; i++) {
        const struct profile *profile = &runs[i].profile;
        const void *records[] = {profile, details, row, row, row};
        struct buffer notes = {0};
        for (size_t k = 0; k < profile->notes.count; k++)
            buffer_printf(&notes, "%s%s", k ? " | " : "", profile->notes.items[k]);
        details->notes = buffer_text(&notes);
        details->settings.values = json_array_get(details->settings.runs, i);
        details->options.values = json_array_get(details->options.runs, i);
        for (size_t k = 0; k < row->measure_columns.list.count; k++) {
            const struct name *column = &row->measure_columns.list.items[k];
            row->measures[k] = profile_find_measure(profile, column->tag, column->text);
        }
        region_row_start(&row->base, profile);
        if (i == 0)
            sheet_start(&sheet, stream, tables, ORDER, records);
        region_rows_csv(&sheet, records, &runs[i], &row->base);
        stream_release_text(stream, &notes);
    }
}

bool summary_csv(struct stream *stream, const struct run *runs, size_t count, struct error *error) {
    struct summary_row row = SUMMARY_ROW;
    struct run_details details = {
        .settings.runs = json_array(), .options.runs = json_array(), .row = &row.base};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_columns(&row, &details, &runs[i], error);
    ok = ok &&
         (row.measures = allocate(row.measure_columns.list.count, sizeof *row.measures, error));
    if (ok)
        put_runs(stream, runs, count, &row, &details);
    json_decref(details.settings.runs);
    json_decref(details.options.runs);
    names_release(&details.settings.columns);
    names_release(&details.options.columns);
    names_release(&row.measure_columns);
    names_release(&row.level_columns);
    counter_union_release(&row.counters);
    free(row.measures);
    return ok;
}
