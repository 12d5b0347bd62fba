#include "report/diff/record.h"

#include "analyze/diff/counters.h"
#include "report/diff/labels.h"
#include "report/output/profile_fields.h"

const char *const SIDE_KEYS[SIDES] = {"base", "new"};

static struct value get_value(const void *member) {
    return *(const struct value *)member;
}

static struct value get_growth(const void *record) {
    const struct figure *figure = record;
    return NUMBER_VALUE(
        diff_of_base(metrics_real(figure->delta.count), metrics_real(figure->base.count)));
}

const struct field FIGURE_FIELDS[] = {
    {"kind", FIELD_AT(struct figure, kind), .only = TO_CSV},
    {"name", FIELD_AT(struct figure, name), .only = TO_CSV},
    {"base", "Base", FIELD_COUNT, .get = get_value, .offset = offsetof(struct figure, base)},
    {"new", "New", FIELD_COUNT, .get = get_value, .offset = offsetof(struct figure, new)},
    {"delta", "Change", FIELD_DELTA, .get = get_value, .offset = offsetof(struct figure, delta)},
    {NULL, "Of base", FIELD_GROWTH, .get = get_growth},
    {0},
};

struct diff_record diff_record_of(const struct diff *diff, uint32_t index,
                                  struct buffer paths[SIDES]) {
    const struct diff_row *row = &diff->rows.items[index];
    struct diff_record record = {diff, index, .pair = diff_pair(diff, index),
                                 .status = diff_status(row),
                                 .own = {row->own_core_cycles, row->own_cost}};
    record.cause = index == WHOLE_RUN ? diff_cause(diff, record.pair) : row->cause;
    for (size_t side = 0; side < SIDES; side++) {
        if (row->regions[side] == NO_INDEX)
            continue;
        paths[side].size = 0;
        profile_path(diff->profiles[side], row->regions[side], &paths[side]);
        record.paths[side] = buffer_text(&paths[side]);
    }
    record.kind = index == WHOLE_RUN ? "total" : "region";
    record.path = record.paths[record.status == DIFF_ADDED ? SIDE_NEW : SIDE_BASE];
    record.status_name = DIFF_STATUS_NAMES[record.status];
    record.percent = 100 * diff_growth(diff, record.pair);
    record.speedup = diff_speedup(diff, record.pair);
    return record;
}

static bool is_region(const void *record) {
    return ((const struct diff_record *)record)->index != WHOLE_RUN;
}

static struct value get_pairing(const void *data) {
    static const char *const KEYS[] = {[PAIRED_BY_BARE_NAME] = "bare_name",
                                       [PAIRED_BY_OPERATOR] = "operator",
                                       [PAIRED_BY_POSITION] = "position"};
    const struct diff_record *record = data;
    return TEXT_VALUE(KEYS[record->diff->rows.items[record->index].pairing]);
}

static bool has_counters(const void *record) {
    return ((const struct diff_record *)record)->diff->counter_glob != NULL;
}

static void list_lengths(struct field_writer *writer, int64_t cycles, int64_t core_cycles,
                         double seconds) {
    field_member(writer, "cycles", COUNT_VALUE(cycles));
    field_member(writer, "core_cycles", COUNT_VALUE(core_cycles));
    field_member(writer, "seconds", NUMBER_VALUE(seconds));
}

static void list_side(struct field_writer *writer, const void *data) {
    const struct diff_record *record = data;
    enum side side = writer->field->variant;
    uint32_t index = record->diff->rows.items[record->index].regions[side];
    if ((writer->unknown = index == NO_INDEX))
        return;
    const struct region *region = &record->diff->profiles[side]->regions.items[index];
    field_member(writer, "path", TEXT_VALUE(record->paths[side]));
    field_member(writer, "depth", COUNT_VALUE(region->depth));
    field_member(writer, "calls", COUNT_VALUE(region->row.calls));
    const struct row *row = record->pair.rows[side];
    list_lengths(writer, row->cycles, row->core_cycles, row->seconds);
    struct call_times call = metrics_call_times(&region->row);
    field_member(writer, "least_call_seconds", NUMBER_VALUE(call.least));
    field_member(writer, "mean_call_seconds", NUMBER_VALUE(call.mean));
    field_member(writer, "greatest_call_seconds", NUMBER_VALUE(call.greatest));
}

static void put_changes(struct json_writer *json, const char *key, const struct diff_record *record,
                        enum event_kind kind) {
    const struct diff *diff = record->diff;
    if (!diff->profiles[SIDE_BASE]->counts[kind] || !diff->profiles[SIDE_NEW]->counts[kind]) {
        json_put_null(json, key);
        return;
    }
    json_open_object(json, key);
    struct change change;
    for (size_t position = 0; diff_next_change(diff, record->pair, &position, &change);)
        if (change.measure->kind == kind && change.delta != 0)
            json_put_count(json, change.measure->name, change.delta);
    json_close_object(json);
}

static void list_delta(struct field_writer *writer, const void *data) {
    const struct diff_record *record = data;
    const struct row *base = record->pair.rows[SIDE_BASE], *new = record->pair.rows[SIDE_NEW];
    list_lengths(writer, diff_counts(base->cycles, new->cycles),
                 diff_counts(base->core_cycles, new->core_cycles), new->seconds - base->seconds);
    put_changes(writer->json, "exec", record, EVENT_EXEC);
    put_changes(writer->json, "stall", record, EVENT_STALL);
    put_changes(writer->json, "busy", record, EVENT_BUSY);
    put_changes(writer->json, "amounts", record, EVENT_AMOUNT);
    struct breakdown delta = diff_breakdown(record->diff, record->pair);
    field_member(writer, "unattributed", breakdown_unattributed(&delta));
    fields_json(writer->json,
                (const struct field[]){{"buckets", .members = breakdown_buckets}, {0}}, &delta);
}

static void list_figure(struct field_writer *writer, const char *name, const double values[SIDES]) {
    struct figure figure = figure_of_numbers(NULL, name, values[SIDE_BASE], values[SIDE_NEW]);
    if (!writer->opened)
        json_open_object(writer->json, writer->field->key);
    writer->opened = true;
    json_open_object(writer->json, name);
    fields_json(writer->json, FIGURE_FIELDS, &figure);
    json_close_object(writer->json);
}

static void list_use(struct field_writer *writer, const void *data) {
    const struct diff_record *record = data;
    for (struct unit_change unit = {0}; diff_next_unit(record->diff, record->pair, &unit);)
        list_figure(writer, unit.name, unit.use);
}

static void list_counters(struct field_writer *writer, const void *data) {
    const struct diff_record *record = data;
    for (struct counter_change counter = {0};
         diff_next_counter(record->diff, record->pair, &counter);)
        list_figure(writer, counter.name, counter.values);
}

static void list_cause(struct field_writer *writer, const void *record) {
    struct cause cause = ((const struct diff_record *)record)->cause;
    writer->unknown = cause.delta == 0;
    field_member(
        writer, "kind",
        TEXT_VALUE(cause.measure ? EVENT_KIND_NAMES[cause.measure->kind] : "unattributed"));
    field_member(writer, "name", TEXT_VALUE(cause.measure ? cause.measure->name : NULL));
    field_member(writer, "delta", COUNT_VALUE(cause.delta));
}

static void show_cost(struct table *table, const struct diff_record *record, enum side side) {
    const struct row *row = record->pair.rows[side];
    bool absent = record->status == (side == SIDE_BASE ? DIFF_ADDED : DIFF_REMOVED);
    table_number(table,
                 !row     ? ""
                 : absent ? NUMBER_UNKNOWN
                          : diff_cost_text(record->diff, row).text,
                 row ? diff_cost(record->diff, row) : NAN);
}

static void show_base(struct table *table, const void *record) {
    show_cost(table, record, SIDE_BASE);
}

static void show_new(struct table *table, const void *record) {
    show_cost(table, record, SIDE_NEW);
}

static void show_growth(struct table *table, const void *data) {
    const struct diff_record *record = data;
    bool blank = !record->pair.rows[SIDE_BASE];
    double growth = blank ? NAN : diff_growth(record->diff, record->pair);
    table_number(table,
                 blank                            ? ""
                 : record->status == DIFF_MATCHED ? number_growth(growth).text
                                                  : DIFF_STATUS_NAMES[record->status],
                 growth);
}

static void show_own_cost(struct table *table, const void *data) {
    const struct diff_record *record = data;
    double cost = record->own.cost;
    table_number(table,
                 record->diff->basis == BASIS_CYCLES
                     ? number_signed(cost, number_fixed(fabs(cost), 0)).text
                     : number_seconds_delta(cost).text,
                 cost);
}

static void show_cause(struct table *table, const void *data) {
    const struct diff_record *record = data;
    struct buffer text = {0};
    if (record->index != NO_INDEX)
        diff_explain_row(&text, record->diff, record->index);
    table_text(table, "%s", buffer_text(&text));
    buffer_release_part(&table->text, &text);
}

/* A CSV row has a line for each figure, in place of the objects that only JSON has. `percent` is
 * left out there, since it would be read as the percentage of that line. */
const struct field DIFF_ROW_FIELDS[] = {
    {NULL, "Region", FIELD_NAME, FIELD_AT(struct diff_record, label)},
    {"row", FIELD_AT(struct diff_record, kind), .only = TO_CSV},
    {"path", FIELD_AT(struct diff_record, path)},
    {"new_path", FIELD_AT(struct diff_record, paths[SIDE_NEW]), .only = TO_CSV},
    {"status", FIELD_AT(struct diff_record, status_name)},
    {"paired_by", .get = get_pairing, .only = TO_JSON},
    {"base", .members = list_side, .variant = SIDE_BASE, .only = TO_JSON},
    {"new", .members = list_side, .variant = SIDE_NEW, .only = TO_JSON},
    {NULL, "Base cycles", FIELD_COUNT, .show = show_base, .views = VIEW_CYCLES},
    {NULL, "New cycles", FIELD_COUNT, .show = show_new, .views = VIEW_CYCLES},
    {NULL, "Base time", FIELD_SECONDS, .show = show_base, .views = VIEW_TIME},
    {NULL, "New time", FIELD_SECONDS, .show = show_new, .views = VIEW_TIME},
    {"percent", "Of base", FIELD_NUMBER, FIELD_AT(struct diff_record, percent), .show = show_growth,
     .only = TO_JSON},
    {"speedup", FIELD_AT(struct diff_record, speedup)},
    {"delta", .members = list_delta, .only = TO_JSON},
    {"use", .members = list_use, .only = TO_JSON},
    {"counters", .members = list_counters, .has_key = has_counters, .only = TO_JSON},
    {0},
};

const struct field DIFF_OWN_FIELDS[] = {
    {NULL, "Change", FIELD_NUMBER, .show = show_own_cost, .views = VIEW_OWN_COST},
    {"own_core_cycles", "Δ core cycles", FIELD_DELTA, FIELD_AT(struct diff_record, own.core_cycles),
     .has_key = is_region, .views = VIEW_OWN_CORE_CYCLES, .only = TO_JSON},
    {NULL, "Main cause", FIELD_NAME, .show = show_cause},
    {"cause", .members = list_cause},
    {0},
};
