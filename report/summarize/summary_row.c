#include "report/summarize/summary_row.h"

static void compute(struct region_row *base) {
    struct summary_row *row = (struct summary_row *)base;
    row->breakdown = metrics_breakdown(base->profile, &base->row);
    row->bound = metrics_memory_bound(base->profile, &base->row);
    row->call =
        base->depth < 0 ? (struct call_times){NAN, NAN, NAN} : metrics_call_times(&base->row);
}

static struct value get_type(const void *record) {
    return TEXT_VALUE(row_details(&((const struct region_row *)record)->region->row)->type);
}

static struct value get_shape(const void *record) {
    return TEXT_VALUE(row_details(&((const struct region_row *)record)->region->row)->shape);
}

static struct value get_fused(const void *record) {
    return TEXT_VALUE(row_details(&((const struct region_row *)record)->region->row)->fused);
}

static struct value get_share(const void *record) {
    const struct region_row *base = record;
    bool is_span = base->region->depth < 0 && profile_has_activity(base->profile);
    return NUMBER_VALUE(is_span ? 1 : metrics_share(base->profile, &base->row));
}

static struct value get_time(const void *record) {
    const struct region_row *base = record;
    return base->core_type == ALL_CORE_TYPES ? NUMBER_VALUE(base->row.seconds) : TEXT_VALUE("");
}

static struct value get_time_per_call(const void *record) {
    const struct summary_row *row = record;
    return row->base.depth < 0 ? TEXT_VALUE("") : NUMBER_VALUE(row->call.mean);
}

static struct value get_least_call(const void *record) {
    const struct summary_row *row = record;
    return row->base.row.calls > 1 ? NUMBER_VALUE(row->call.least) : TEXT_VALUE("");
}

static struct value get_greatest_call(const void *record) {
    const struct summary_row *row = record;
    return row->base.row.calls > 1 ? NUMBER_VALUE(row->call.greatest) : TEXT_VALUE("");
}

static void put_tallies(struct field_writer *writer, const void *record) {
    const struct summary_row *row = record;
    const struct profile *profile = row->base.profile;
    enum event_kind kind = writer->field->variant;
    if (writer->format == TO_JSON)
        tallies_members(writer, profile, &row->base.row, kind);
    for (size_t i = 0; i < row->measure_columns.list.count; i++) {
        const struct name *column = &row->measure_columns.list.items[i];
        uint32_t measure = row->measures[i];
        if (column->tag != kind)
            continue;
        /* A run that never stalls for a reason has 0 of it, but one that lacks a unit or an amount
         * may just not count it. */
        bool known = profile->counts[kind] && (measure != NO_INDEX || kind <= EVENT_STALL) &&
                     (kind != EVENT_AMOUNT || metrics_has_amounts(profile, &row->base.row)) &&
                     (kind != EVENT_BUSY || units_observed(profile, &row->base.row, measure));
        field_member(
            writer, column->text,
            COUNT_VALUE(known ? tallies_get(&row->base.row.tallies, measure) : UNKNOWN_COUNT));
    }
}

static bool has_levels(const void *record) {
    return ((const struct region_row *)record)->profile->levels.count > 0;
}

static void put_levels(struct field_writer *writer, const void *record) {
    const struct summary_row *row = record;
    const struct levels *levels = &row->base.profile->levels;
    for (size_t i = 0; writer->format == TO_JSON && i < levels->count; i++)
        if (!isnan(level_most(&levels->items[i], &row->base.row.counters)))
            level_members(writer, levels->items[i].name, "", &levels->items[i], &row->base.row);
    for (size_t i = 0; i < row->level_columns.list.count; i++) {
        const char *name = row->level_columns.list.items[i].text;
        level_members(writer, name, ".", levels_find(levels, name), &row->base.row);
    }
}

static double use_of(const struct region_row *base, uint32_t unit) {
    return unit == NO_INDEX ? NAN : units_use_on(base->profile, &base->row, unit, base->core_type);
}

static void put_uses(struct field_writer *writer, const void *record) {
    const struct summary_row *row = record;
    const struct profile *profile = row->base.profile;
    writer->unknown = !profile_has_units(profile);
    for (uint32_t at = 0, unit;
         writer->format == TO_JSON && units_next(profile, &row->base.row, &at, &unit);)
        if (profile->measures.items[unit].kind == EVENT_BUSY)
            field_member(writer, profile->measures.items[unit].name,
                         NUMBER_VALUE(use_of(record, unit)));
    for (size_t i = 0; i < row->measure_columns.list.count; i++)
        if (row->measure_columns.list.items[i].tag == EVENT_BUSY)
            field_member(writer, row->measure_columns.list.items[i].text,
                         NUMBER_VALUE(use_of(record, row->measures[i])));
}

static void put_counters(struct field_writer *writer, const void *record) {
    const struct summary_row *row = record;
    const struct profile *profile = row->base.profile;
    for (uint32_t i = 0; writer->format == TO_JSON && i < profile->counters.list.count; i++) {
        const struct counter *counter = &profile->counters.list.items[i];
        if (row->counter_glob ? counter_matches(counter, row->counter_glob) : counter->name != NULL)
            field_member(writer, counter->name,
                         NUMBER_VALUE(rates_counter(profile, &row->base.row, i)));
    }
    for (size_t i = 0; i < row->counters.list.count; i++) {
        const struct counter *counter = row->counters.list.items[i];
        field_member(writer, counter->name,
                     NUMBER_VALUE(rates_by_key(profile, &row->base.row, counter->key)));
    }
}

static void put_ratios(struct field_writer *writer, const void *record) {
    const struct summary_row *row = record;
    const struct profile *profile = row->base.profile;
    writer->unknown = row->base.split;
    for (const struct ratio_column *column = row->ratios; column < row->ratios + row->ratio_count;
         column++) {
        uint32_t counter =
            column->counter ? counters_find(&profile->counters, column->counter->key) : NO_INDEX;
        double ratio =
            !column->counter
                ? use_of(record, profile_find_measure(profile, EVENT_BUSY, column->title))
            : counter == NO_INDEX
                ? NAN
                : rates_counter_on(profile, &row->base.row, counter, row->base.core_type);
        field_member(writer, column->title, NUMBER_VALUE(ratio));
    }
}

static void put_bounds(struct field_writer *writer, const void *record) {
    const struct summary_row *row = record;
    field_member(writer, "pipes", NUMBER_VALUE(row->bound.pipes));
    field_member(writer, "buckets", NUMBER_VALUE(row->bound.buckets));
}

static void show_bound(struct table *table, const struct summary_row *row, double ratio) {
    *row->any_only_memory |= isinf(ratio) != 0;
    if (isinf(ratio))
        table_text(table, NUMBER_UNKNOWN " (M)");
    else
        table_fixed(table, ratio, ratio < 99.995 ? 2 : 0);
}

static void show_pipe_bound(struct table *table, const void *record) {
    const struct region_row *base = record;
    show_bound(table, record, metrics_pipe_bound(base->profile, &base->row, base->core_type));
}

static void show_bucket_bound(struct table *table, const void *record) {
    show_bound(table, record, ((const struct summary_row *)record)->bound.buckets);
}

static void show_imbalance(struct table *table, const void *record) {
    double imbalance = ((const struct region_row *)record)->row.imbalance;
    table_number(table, isnan(imbalance) ? "" : number_fixed(imbalance, 2).text, imbalance);
}

static void show_bar(struct table *table, const void *record) {
    table_bar(table, &((const struct summary_row *)record)->breakdown);
}

static void show_measure(struct table *table, const struct region_row *base, uint32_t measure,
                         double share) {
    if (measure == NO_INDEX)
        table_text(table, NUMBER_UNKNOWN);
    else
        table_text(table, "%s %s", base->profile->measures.items[measure].name,
                   number_rough_percent(share).text);
}

static void show_top_stall(struct table *table, const void *record) {
    const struct breakdown *breakdown = &((const struct summary_row *)record)->breakdown;
    double share = metrics_ratio(breakdown->top_stall.value, breakdown->core_cycles);
    show_measure(table, record, share > 0 ? breakdown->top_stall.measure : NO_INDEX, share);
}

static void show_busiest(struct table *table, const void *record) {
    const struct region_row *base = record;
    struct busiest_pipe pipe = busiest_pipe_find(base->profile, &base->row);
    show_measure(table, base, pipe.measure, pipe.use);
}

/* The keys are a promise to users' scripts: see docs/reference/outputs.md. */
#define AT(member) FIELD_AT(struct summary_row, member)
#define BREAKDOWN .offset = offsetof(struct summary_row, breakdown)
static const struct field FIELDS[] = {
    {"calls", NULL, FIELD_COUNT, AT(base.row.calls)},
    {"cycles", "Cycles", FIELD_COUNT, AT(base.row.cycles), .views = VIEW_CYCLES},
    {"core_cycles", NULL, FIELD_COUNT, AT(base.row.core_cycles)},
    {"seconds", "Time", FIELD_SECONDS, .get = get_time, .views = VIEW_TIME},
    {"imbalance", "Imbalance", FIELD_NUMBER, AT(base.row.imbalance), .show = show_imbalance,
     .views = VIEW_IMBALANCE},
    {NULL, "Share", FIELD_SHARE, .get = get_share, .views = VIEW_CYCLES | VIEW_CALLS},
    {NULL, "Per call", FIELD_SECONDS, .get = get_time_per_call, .views = VIEW_CALLS},
    {NULL, "Least", FIELD_SECONDS, .get = get_least_call, .views = VIEW_CALL_RANGE},
    {NULL, "Greatest", FIELD_SECONDS, .get = get_greatest_call, .views = VIEW_CALL_RANGE},
    {"exec", NULL, FIELD_COUNT, .members = put_tallies, .variant = EVENT_EXEC},
    {"stall", NULL, FIELD_COUNT, .members = put_tallies, .variant = EVENT_STALL},
    {"busy", NULL, FIELD_COUNT, .members = put_tallies, .variant = EVENT_BUSY},
    {"amounts", NULL, FIELD_COUNT, .members = put_tallies, .variant = EVENT_AMOUNT},
    {"levels", NULL, FIELD_NUMBER, .members = put_levels, .has_key = has_levels},
    {"unattributed", NULL, FIELD_COUNT, BREAKDOWN, .get = breakdown_unattributed},
    {"buckets", NULL, FIELD_COUNT, BREAKDOWN, .members = breakdown_buckets},
    {NULL, "Spent on", FIELD_TEXT, .show = show_bar, .views = VIEW_CYCLES},
    {NULL, "Ratios", FIELD_RATIO, .members = put_ratios, .views = VIEW_RATIOS},
    {"memory_bound", NULL, FIELD_NUMBER, .members = put_bounds},
    {NULL, "Memory bound", FIELD_NUMBER, .show = show_pipe_bound, .views = VIEW_BOUND},
    {NULL, "Bound", FIELD_NUMBER, .show = show_pipe_bound, .views = VIEW_SHORT_BOUND},
    {NULL, "Load/math", FIELD_NUMBER, .show = show_pipe_bound, .views = VIEW_BOTH_BOUNDS},
    {NULL, "Data/math", FIELD_NUMBER, .show = show_bucket_bound, .views = VIEW_BOTH_BOUNDS},
    {NULL, "Top stall", FIELD_NAME, .show = show_top_stall, .views = VIEW_CYCLES},
    {NULL, "Busiest", FIELD_TEXT, .show = show_busiest, .views = VIEW_BUSIEST},
    {"verdict", NULL, FIELD_TEXT, .get = region_row_verdict},
    {"outlived", NULL, FIELD_FLAG, AT(base.row.outlived)},
    {"fused", .get = get_fused},
    {"type", .get = get_type},
    {"shape", .get = get_shape},
    {"least_call_seconds", AT(call.least)},
    {"mean_call_seconds", AT(call.mean)},
    {"greatest_call_seconds", AT(call.greatest)},
    {"use", NULL, FIELD_SHARE, .members = put_uses},
    {"counters", "Counters", FIELD_NUMBER, .members = put_counters, .views = VIEW_COUNTERS},
    {0},
};

const struct summary_row SUMMARY_ROW = {.base = {.fields = FIELDS, .compute = compute}};
