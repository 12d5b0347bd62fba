/* A summary as one tidy table, whose columns are the union of what its runs have. */
#include <string.h>

#include "analyze/metrics/verdict.h"
#include "analyze/model/settings.h"
#include "report/output/csv_writer.h"
#include "report/summarize/summary.h"

/* A unit has two columns: its busy cycles, and its use. */
enum { USE = EVENT_KINDS };

static const char *const GROUPS[] = {[EVENT_EXEC] = "exec",
                                     [EVENT_STALL] = "stall",
                                     [EVENT_BUSY] = "busy",
                                     [EVENT_AMOUNT] = "amounts",
                                     [USE] = "use"};

static const char *const TITLES[] = {"file",
                                     "source",
                                     "complete",
                                     "machine",
                                     "cores",
                                     "row",
                                     "path",
                                     "name",
                                     "depth",
                                     "core",
                                     "calls",
                                     "cycles",
                                     "core_cycles",
                                     "seconds",
                                     "imbalance",
                                     "unattributed",
                                     "verdict",
                                     "memory_bound.pipes",
                                     "memory_bound.buckets"};

struct sheet {
    struct csv_writer csv;
    json_t *settings; /* a list: each run's, flattened */
    json_t *options;  /* likewise */
    struct names setting_columns, option_columns;
    struct names measure_columns; /* tagged by kind, or USE */
    struct counter_union counter_columns;
    /* Of the run being written. */
    const struct profile *profile;
    const json_t *setting_values, *option_values;
    struct buffer notes;
    uint32_t *measures; /* by column */
    struct buffer path;
};

static bool is_title(const char *key) {
    for (size_t i = 0; i < COUNT_OF(TITLES); i++)
        if (strcmp(key, TITLES[i]) == 0)
            return true;
    return false;
}

/* A nested setting gets a column only where runs differ in it: a machine has a hundred. */
static bool add_setting_columns(struct sheet *sheet, const struct profile *profile,
                                struct error *error) {
    json_t *settings = settings_flatten(profile->machine.json, error), *value;
    if (!settings || json_array_append_new(sheet->settings, settings) != 0)
        return FAIL_MEMORY(error);
    const char *key;
    json_object_foreach (settings, key, value) {
        uint32_t column;
        json_t *first = json_object_get(json_array_get(sheet->settings, 0), key);
        bool wanted = strchr(key, '.') ? first && !json_equal(value, first) : !is_title(key);
        if (wanted && !names_add(&sheet->setting_columns, 0, key, strlen(key), &column, error))
            return false;
    }
    return true;
}

static bool add_option_columns(struct sheet *sheet, const struct profile *profile,
                               struct error *error) {
    json_t *options = settings_flatten(profile->options, error), *value;
    if (!options || json_array_append_new(sheet->options, options) != 0)
        return FAIL_MEMORY(error);
    const char *key;
    uint32_t column;
    json_object_foreach (options, key, value)
        if (!names_add(&sheet->option_columns, 0, key, strlen(key), &column, error))
            return false;
    return true;
}

static enum event_kind group_kind(uint32_t group) {
    return group == USE ? EVENT_BUSY : group;
}

static bool add_measure_columns(struct sheet *sheet, const struct profile *profile, uint32_t group,
                                struct error *error) {
    for (size_t i = 0; i < profile->measures.count; i++) {
        const struct measure *measure = &profile->measures.items[i];
        uint32_t column;
        if (measure->kind == group_kind(group) &&
            !names_add(&sheet->measure_columns, group, measure->name, strlen(measure->name),
                       &column, error))
            return false;
    }
    return true;
}

static bool choose_columns(struct sheet *sheet, const struct run *runs, size_t count,
                           struct error *error) {
    for (size_t i = 0; i < count; i++)
        if (!add_setting_columns(sheet, &runs[i].profile, error) ||
            !add_option_columns(sheet, &runs[i].profile, error) ||
            !counter_union_add(&sheet->counter_columns, &runs[i].profile.counters, runs[i].counters,
                               error))
            return false;
    for (uint32_t group = EVENT_EXEC; group <= USE; group++)
        for (size_t i = 0; i < count; i++)
            if (!add_measure_columns(sheet, &runs[i].profile, group, error))
                return false;
    sheet->measures = allocate(sheet->measure_columns.list.count, sizeof *sheet->measures, error);
    return sheet->measures != NULL;
}

static void put_titles(struct sheet *sheet) {
    struct csv_writer *csv = &sheet->csv;
    csv_put_titles(csv, TITLES, COUNT_OF(TITLES));
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        csv_put_dotted(csv, "buckets", BUCKET_NAMES[bucket]);
    for (size_t i = 0; i < sheet->setting_columns.list.count; i++)
        csv_put_text(csv, sheet->setting_columns.list.items[i].text);
    for (size_t i = 0; i < sheet->measure_columns.list.count; i++) {
        const struct name *name = &sheet->measure_columns.list.items[i];
        csv_put_dotted(csv, GROUPS[name->tag], name->text);
    }
    for (size_t i = 0; i < sheet->counter_columns.list.count; i++)
        csv_put_dotted(csv, "counters", sheet->counter_columns.list.items[i]->name);
    for (size_t i = 0; i < sheet->option_columns.list.count; i++)
        csv_put_dotted(csv, "options", sheet->option_columns.list.items[i].text);
    csv_put_text(csv, "workload");
    csv_put_text(csv, "notes");
    csv_end_row(csv);
}

static void put_measure(struct sheet *sheet, const struct row *row, uint32_t group,
                        uint32_t measure) {
    const struct profile *profile = sheet->profile;
    double use = group_kind(group) == EVENT_BUSY && measure != NO_INDEX
                     ? rates_use(profile, row, measure)
                     : NAN;
    if (group == USE) {
        csv_put_number(&sheet->csv, use);
        return;
    }
    /* A run that never stalls for a reason has 0 of it; one that lacks an amount may just not count
     * it; and a pipe without a ratio has no cycles. */
    bool known = profile->counts[group] && (measure != NO_INDEX || group <= EVENT_STALL) &&
                 !(profile->pipes_only && isnan(use));
    csv_put_count(&sheet->csv, known ? tallies_get(&row->tallies, measure) : UNKNOWN_COUNT);
}

static void put_texts(struct sheet *sheet, const struct names *columns, const json_t *values) {
    for (size_t i = 0; i < columns->list.count; i++)
        csv_put_text(&sheet->csv,
                     json_string_value(json_object_get(values, columns->list.items[i].text)));
}

static void put_chosen_columns(struct sheet *sheet, const struct row *row) {
    put_texts(sheet, &sheet->setting_columns, sheet->setting_values);
    for (size_t i = 0; i < sheet->measure_columns.list.count; i++)
        put_measure(sheet, row, sheet->measure_columns.list.items[i].tag, sheet->measures[i]);
    for (size_t i = 0; i < sheet->counter_columns.list.count; i++)
        csv_put_number(&sheet->csv, rates_by_key(sheet->profile, row,
                                                 sheet->counter_columns.list.items[i]->key));
}

static void put_row(struct sheet *sheet, const struct region *region, int64_t core,
                    const struct row *row) {
    struct csv_writer *csv = &sheet->csv;
    const struct profile *profile = sheet->profile;
    struct breakdown breakdown = metrics_breakdown(profile, row);
    struct memory_bound bound = metrics_memory_bound(profile, row);
    csv_put_text(csv, profile->file);
    csv_put_text(csv, profile->source);
    csv_put_flag(csv, profile->complete);
    csv_put_text(csv, profile->machine.name);
    csv_put_count(csv, profile->cores);
    csv_put_text(csv, region->depth < 0 ? "total" : "region");
    csv_put_text(csv, buffer_text(&sheet->path));
    csv_put_text(csv, region->name);
    csv_put_count(csv, region->depth);
    csv_put_count(csv, core);
    csv_put_count(csv, row->calls);
    csv_put_count(csv, row->cycles);
    csv_put_count(csv, row->core_cycles);
    csv_put_number(csv, row->seconds);
    csv_put_number(csv, row->imbalance);
    csv_put_count(csv, breakdown.known ? breakdown.unattributed : UNKNOWN_COUNT);
    csv_put_text(csv, verdict_key(verdict_of(profile, region, row)));
    csv_put_number(csv, bound.pipes);
    csv_put_number(csv, bound.buckets);
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        csv_put_count(csv, breakdown.known ? breakdown.buckets[bucket] : UNKNOWN_COUNT);
    put_chosen_columns(sheet, row);
    put_texts(sheet, &sheet->option_columns, sheet->option_values);
    csv_put_text(csv, profile->workload);
    csv_put_text(csv, row == profile_total(profile) ? buffer_text(&sheet->notes) : NULL);
    csv_end_row(csv);
}

static void put_run(struct sheet *sheet, const struct run *run) {
    const struct profile *profile = sheet->profile = &run->profile;
    sheet->notes.size = 0;
    for (size_t i = 0; i < profile->notes.count; i++)
        buffer_printf(&sheet->notes, "%s%s", i ? " | " : "", profile->notes.items[i]);
    for (size_t i = 0; i < sheet->measure_columns.list.count; i++) {
        const struct name *name = &sheet->measure_columns.list.items[i];
        sheet->measures[i] = profile_find_measure(profile, group_kind(name->tag), name->text);
    }
    for (uint32_t i = 0; i < profile->regions.count && stream_drain(sheet->csv.stream); i++) {
        if (i != WHOLE_RUN && run->selection.picks[i] == PICK_NONE)
            continue;
        const struct region *region = &profile->regions.items[i];
        sheet->path.size = 0;
        profile_path(profile, i, &sheet->path);
        put_row(sheet, region, UNKNOWN_COUNT, &region->row);
        for (size_t k = 0; profile->per_core && k < region->cores.count; k++) {
            struct row row = profile_core_row(profile, &region->cores.items[k]);
            put_row(sheet, region, region->cores.items[k].core, &row);
        }
    }
}

bool summary_csv(struct stream *stream, const struct run *runs, size_t count, struct error *error) {
    struct sheet sheet = {
        .csv = {.stream = stream}, .settings = json_array(), .options = json_array()};
    bool ok = choose_columns(&sheet, runs, count, error);
    if (ok)
        put_titles(&sheet);
    for (size_t i = 0; ok && i < count; i++) {
        sheet.setting_values = json_array_get(sheet.settings, i);
        sheet.option_values = json_array_get(sheet.options, i);
        put_run(&sheet, &runs[i]);
    }
    ok = ok && buffer_check(&sheet.path, error) && buffer_check(&sheet.notes, error);
    json_decref(sheet.options);
    names_release(&sheet.option_columns);
    buffer_release(&sheet.notes);
    json_decref(sheet.settings);
    names_release(&sheet.setting_columns);
    names_release(&sheet.measure_columns);
    counter_union_release(&sheet.counter_columns);
    free(sheet.measures);
    buffer_release(&sheet.path);
    return ok;
}
