/* The record and the fields of a roofline's row. */
#include "report/roofline/roofline.h"

static void compute(struct region_row *base) {
    struct roofline_row *row = (struct roofline_row *)base;
    const struct profile *profile = base->profile;
    const struct roofline_point *point = &row->point;
    row->point = roofline_of_region(profile, (uint32_t)(base->region - profile->regions.items));
    const char *bounds[] = {
        [BOUND_NONE] = "none", [BOUND_BY_BUSIEST] = RESOURCE_NAMES[point->busiest].key};
    row->bound = bounds[point->bound];
    row->operations = point->array == RESOURCE_MAC ? AMOUNT_MACS : AMOUNT_VECTOR_OPS;
    row->largest_bucket = roofline_largest_bucket(profile, &base->row);
    row->any_vector |= point->array == RESOURCE_VECTOR && !isnan(point->operations);
    row->any_unbound |= point->bound != BOUND_BY_BUSIEST;
    row->any_mixed |= base->verdict.basis == VERDICT_MIXED;
    row->any_beyond |= point->use[point->busiest] > 1.005;
    row->any_on_fewer_cores |= point->cores < profile->cores;
}

static void put_uses(struct field_writer *writer, const void *record) {
    const struct roofline_row *row = record;
    for (size_t i = 0; i < RESOURCES; i++)
        field_member(writer, RESOURCE_NAMES[i].key, NUMBER_VALUE(row->point.use[i]));
}

static void show_rate(struct table *table, const struct roofline_row *row, double rate) {
    const char *mark = row->point.array == RESOURCE_VECTOR ? "v " : row->point.estimated ? "≈" : "";
    char text[80];
    int decimals = rate >= 99.95 || rate == 0 ? 0 : rate >= 9.995 ? 1 : 2;
    snprintf(text, sizeof text, "%s%s", isfinite(rate) ? mark : "",
             isinf(rate) ? "∞" : number_fixed(rate, decimals).text);
    table_number(table, text, rate);
}

static void show_intensity(struct table *table, const void *record) {
    show_rate(table, record, ((const struct roofline_row *)record)->point.intensity);
}

static void show_attained(struct table *table, const void *record) {
    show_rate(table, record, ((const struct roofline_row *)record)->point.attained);
}

static void show_roof(struct table *table, const void *record) {
    show_rate(table, record, ((const struct roofline_row *)record)->point.roof);
}

/* Shows a rate in units of `scale`. */
static void show_scaled(struct table *table, double rate, double scale) {
    rate /= scale;
    table_number(table, number_fixed(rate, rate >= 99.95 ? 0 : rate >= 0.9995 ? 1 : 3).text, rate);
}

static void show_flops(struct table *table, const void *record) {
    show_scaled(table, ((const struct roofline_row *)record)->point.flops_per_second, 1e12);
}

static void show_bandwidth(struct table *table, const void *record) {
    show_scaled(table, ((const struct roofline_row *)record)->point.bytes_per_second, 1e9);
}

static void show_nearest_roof(struct table *table, const void *record) {
    const struct roofline_point *point = &((const struct roofline_row *)record)->point;
    table_text(table, "%s",
               isnan(point->use[point->busiest])   ? NUMBER_UNKNOWN
               : point->busiest == RESOURCE_MAC    ? "MACs"
               : point->busiest == RESOURCE_VECTOR ? "vector"
                                                   : "memory");
}

static void show_verdict(struct table *table, const void *record) {
    const struct roofline_row *row = record;
    struct verdict verdict = row->base.verdict;
    if (verdict.basis == VERDICT_PEAK)
        table_text(table, "%s %.0f%%", RESOURCE_NAMES[row->point.busiest].words,
                   100 * row->point.use[row->point.busiest]);
    else if (verdict.basis == VERDICT_MIXED)
        table_text(table, "mixed (%s)", verdict.words);
    else
        table_text(table, "%s", verdict.basis == VERDICT_UNKNOWN ? NUMBER_UNKNOWN : verdict.words);
}

/* The keys are a promise to users' scripts: see docs/reference/outputs.md. */
#define AT(member) FIELD_AT(struct roofline_row, member)
static const struct field FIELDS[] = {
    {"cycles", "Cycles", FIELD_COUNT, AT(base.row.cycles), .views = ROOFLINE_PER_CYCLE},
    {NULL, "Time", FIELD_SECONDS, AT(base.row.seconds), .views = ROOFLINE_PER_SECOND},
    {"cores", NULL, FIELD_COUNT, AT(point.cores)},
    {"intensity", "Intensity", FIELD_NUMBER, AT(point.intensity), .show = show_intensity},
    {"macs_per_cycle", NULL, FIELD_NUMBER, AT(point.macs_per_cycle)},
    {"attained", "Attained", FIELD_NUMBER, AT(point.attained), .show = show_attained,
     .views = ROOFLINE_RATES},
    {"roof", "Roof", FIELD_NUMBER, AT(point.roof), .show = show_roof, .views = ROOFLINE_RATES},
    {NULL, "TFLOP/s", FIELD_NUMBER, .show = show_flops, .views = ROOFLINE_PER_SECOND},
    {NULL, "GB/s", FIELD_NUMBER, .show = show_bandwidth, .views = ROOFLINE_PER_SECOND},
    {"efficiency", "Efficiency", FIELD_SHARE, AT(point.efficiency)},
    {"operations", NULL, FIELD_TEXT, AT(operations)},
    {"bound", NULL, FIELD_TEXT, AT(bound)},
    {"largest_bucket", NULL, FIELD_TEXT, AT(largest_bucket)},
    {"estimated", NULL, FIELD_FLAG, AT(point.estimated)},
    {"outlived", NULL, FIELD_FLAG, AT(base.row.outlived)},
    {"verdict", "Bound by", FIELD_TEXT, .get = region_row_verdict, .show = show_verdict,
     .views = ROOFLINE_PER_CYCLE},
    {NULL, "Roof", FIELD_TEXT, .show = show_nearest_roof, .views = ROOFLINE_PER_SECOND},
    {"mac_peak", NULL, FIELD_NUMBER, AT(point.mac_peak)},
    {"use", NULL, FIELD_SHARE, .members = put_uses},
    {"seconds", AT(base.row.seconds)},
    {"macs", AT(point.macs)},
    {"bytes", AT(point.bytes)},
    {"flops_per_second", AT(point.flops_per_second)},
    {"bytes_per_second", AT(point.bytes_per_second)},
    {0},
};

const struct roofline_row ROOFLINE_ROW = {.base = {.fields = FIELDS, .compute = compute}};
