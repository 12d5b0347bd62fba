#include "report/sweep/sweep.h"

#include "report/output/fields.h"

enum { VIEW_GRID = 1, VIEW_DOUBLED = 2 };

struct sweep_row {
    const struct sweep *sweep;
    const struct design *design;
    int64_t cycles;
    double seconds, speedup;
    const char *verdict, *reason, *doubled;
};

static struct sweep_row row_of(const struct sweep *sweep, const struct design *design) {
    bool ran = design->state == DESIGN_RAN;
    const struct sweep_axis *doubled = sweep_doubled_axis(sweep, design);
    return (struct sweep_row){.sweep = sweep,
                              .design = design,
                              .cycles = ran ? design->cycles : UNKNOWN_COUNT,
                              .seconds = ran ? design->seconds : NAN,
                              .speedup = sweep_speedup(sweep, design),
                              .verdict = verdict_key(design->verdict),
                              .reason = ran ? NULL : design->outcome,
                              .doubled = doubled ? doubled->key : NULL};
}

/* People see "4MB", and programs 4194304. */
static void put_settings(struct field_writer *writer, const void *record) {
    const struct sweep_row *row = record;
    for (size_t i = 0; i < row->sweep->axes.count; i++) {
        const struct sweep_axis *axis = &row->sweep->axes.items[i];
        const struct axis_value *value = axis_value_at(axis, row->design->point);
        field_member(writer, axis->key,
                     writer->format == TO_TABLE || isnan(value->number)
                         ? TEXT_VALUE(value->text)
                         : NUMBER_VALUE(value->number));
    }
}

static struct value get_pareto(const void *record) {
    enum pareto pareto = ((const struct sweep_row *)record)->design->pareto;
    return pareto == PARETO_UNKNOWN ? TEXT_VALUE(NULL) : FLAG_VALUE(pareto == PARETO_YES);
}

static void show_pareto(struct table *table, const void *record) {
    static const char *const MARKS[] = {
        [PARETO_NO] = "", [PARETO_YES] = "yes", [PARETO_UNKNOWN] = "maybe"};
    table_text(table, "%s", MARKS[((const struct sweep_row *)record)->design->pareto]);
}

static void show_doubled(struct table *table, const void *record) {
    const struct sweep_row *row = record;
    struct buffer name = {0};
    sweep_name_design(row->sweep, row->design, &name);
    table_text(table, "%s", buffer_text(&name));
    buffer_release_part(&table->text, &name);
}

static void show_outcome(struct table *table, const void *record) {
    const struct sweep_row *row = record;
    table_text(table, "%s%s", row->reason ? "cannot run: " : "", row->design->outcome);
}

#define AT(member) FIELD_AT(struct sweep_row, member)

static const struct field FIELDS[] = {
    {"", "", FIELD_NUMBER, VIEW_GRID, .members = put_settings, .only = TO_CSV},
    {"settings", .members = put_settings, .only = TO_JSON},
    {NULL, "Doubled", FIELD_TEXT, VIEW_DOUBLED, .show = show_doubled},
    {"cycles", "Cycles", FIELD_COUNT, AT(cycles)},
    {"seconds", "Time", FIELD_SECONDS, AT(seconds)},
    {"verdict", NULL, FIELD_TEXT, AT(verdict)},
    {"pareto", "Pareto", FIELD_FLAG, VIEW_GRID, .get = get_pareto, .show = show_pareto},
    {"reason", NULL, FIELD_TEXT, AT(reason)},
    {"doubled", NULL, FIELD_TEXT, VIEW_DOUBLED, AT(doubled)},
    {"speedup", "Speed-up", FIELD_RATIO, VIEW_DOUBLED, AT(speedup)},
    {NULL, "Verdict", FIELD_TEXT, .show = show_outcome},
    {0},
};

/* A grid's rows have neither the keys nor the columns of a sweep that doubles. */
static void choose_fields(const struct sweep *sweep, struct field fields[COUNT_OF(FIELDS)]) {
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++)
        if (sweep->doubles || FIELDS[i].views != VIEW_DOUBLED)
            *fields++ = FIELDS[i];
}

/* Moves on to the next design that is shown. Start with `*next` at 0. */
static bool next_row(const struct sweep *sweep, size_t *next, struct sweep_row *row) {
    while (*next < sweep->designs.count) {
        *row = row_of(sweep, &sweep->designs.items[(*next)++]);
        if (sweep_shows(sweep, row->design))
            return true;
    }
    return false;
}

/* Any row serves for the titles, even in a shard that has none. */
static struct sweep_row title_row(const struct sweep *sweep) {
    static const struct design NONE = {0};
    return (struct sweep_row){.sweep = sweep, .design = &NONE};
}

void sweep_describe(struct buffer *line, const struct sweep *sweep) {
    size_t tried = 0, failed = 0, shown = 0, pareto = 0;
    double least = INFINITY;
    for (size_t i = 0; i < sweep->designs.count; i++) {
        const struct design *design = &sweep->designs.items[i];
        tried += design->state != DESIGN_NOT_RUN;
        failed += design->state == DESIGN_CANNOT_RUN;
        shown += sweep_shows(sweep, design);
        pareto += sweep_shows(sweep, design) && design->pareto == PARETO_YES;
        least = design->state == DESIGN_RAN ? fmin(least, design->seconds) : least;
    }
    size_t all = sweep->doubles ? sweep->designs.count : sweep->points;
    buffer_printf(line, "%s%s%s: ", sweep->workload, sweep->machine ? " on " : "",
                  sweep->machine ? sweep->machine : "");
    if (tried < all)
        buffer_printf(line, "%s of ", number_unsigned(tried).text);
    buffer_printf(line, "%s design%s", number_unsigned(all).text, all == 1 ? "" : "s");
    if (failed > 0)
        buffer_printf(line, ", %s cannot run", number_unsigned(failed).text);
    if (isfinite(sweep->deadline))
        buffer_printf(line, ", %s within %s", number_unsigned(shown).text,
                      number_seconds(sweep->deadline).text);
    if (shown == 0 && isfinite(least))
        buffer_printf(line, "; the fastest takes %s", number_seconds(least).text);
    if (pareto > 0 && !sweep->doubles)
        buffer_printf(line, ", %s Pareto", number_unsigned(pareto).text);
}

void sweep_print(struct page *page, const struct sweep *sweep) {
    struct buffer heading = {0};
    sweep_describe(&heading, sweep);
    page_paragraph(page, "%s", buffer_text(&heading));
    stream_release_text(page->stream, &heading);
    unsigned view = sweep->doubles ? VIEW_DOUBLED : VIEW_GRID;
    struct table table = {0};
    struct sweep_row row = title_row(sweep);
    fields_columns(&table, FIELDS, view, &row);
    for (size_t next = 0; next_row(sweep, &next, &row);)
        fields_cells(&table, FIELDS, view, &row);
    bool has_rows = table.cells.count > 0;
    table_print_if(&table, page, has_rows);
    if (has_rows && !sweep->doubles)
        page_paragraph(page, "Pareto: no other design is as fast with less, or faster with no more "
                             "of anything.");
}

void sweep_print_csv(struct stream *stream, const struct sweep *sweep) {
    struct field fields[COUNT_OF(FIELDS)];
    choose_fields(sweep, fields);
    struct sweep_row row = title_row(sweep);
    const void *const records[] = {&row};
    struct sheet sheet;
    sheet_start(&sheet, stream, (const struct field *const[]){fields, NULL},
                (const char *const[]){NULL}, records);
    for (size_t next = 0; next_row(sweep, &next, &row) && stream_drain(stream);)
        sheet_line(&sheet, records);
}

void sweep_print_json(struct stream *stream, const struct sweep *sweep) {
    struct field fields[COUNT_OF(FIELDS)];
    choose_fields(sweep, fields);
    struct json_writer json = {.stream = stream};
    json_open_report(&json);
    json_put_text(&json, "workload", sweep->workload);
    json_put_text(&json, "machine", sweep->machine);
    json_put_flag(&json, "complete", sweep->complete);
    json_open_list(&json, "designs");
    struct sweep_row row;
    for (size_t next = 0; next_row(sweep, &next, &row) && stream_drain(stream);) {
        json_open_object(&json, NULL);
        fields_json(&json, fields, &row);
        json_close_object(&json);
    }
    json_close_list(&json);
    json_close_report(&json, &sweep->notes);
}
