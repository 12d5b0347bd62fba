#include "analyze/import/nsight/nsight_reader.h"

#include "analyze/import/nsight/nsight_labels.h"
#include "analyze/import/nsight/nsight_values.h"
#include "base/hash.h"
#include "base/limits.h"

/* The columns up to COLUMN_CALLS tell one launch from another. */
enum {
    COLUMN_KERNEL,
    COLUMN_ID,
    COLUMN_PROCESS,
    COLUMN_GRID,
    COLUMN_BLOCK,
    COLUMN_DEVICE,
    COLUMN_CALLS,
    COLUMN_SECTION,
    COLUMN_METRIC,
    COLUMN_UNIT,
    COLUMN_VALUE,
    COLUMN_LEAST,
    COLUMN_GREATEST,
};

static const struct csv_column COLUMNS[] = {
    {"Kernel Name", true},
    {"ID", false},
    {"Process ID", false},
    {"Grid Size", false},
    {"Block Size", false},
    {"Device", false},
    {"Invocations", false},
    {"Section Name", false},
    {"Metric Name", false},
    {"Metric Unit", false},
    {"Metric Value|Average", false},
    {"Minimum", false},
    {"Maximum", false},
};

static bool is_header(const struct csv_reader *csv) {
    return csv_reader_has(csv, COLUMN_ID) || csv_reader_has(csv, COLUMN_CALLS);
}

const struct csv_layout NSIGHT_LAYOUT = {
    .columns = COLUMNS, .column_count = COLUMN_PROCESS + 1, .drops_colours = true};

static struct text cell(const struct nsight_reader *reader, size_t column) {
    return text_trim(csv_reader_text(&reader->csv, column));
}

/* The raw page has a column for each metric. The other layouts have a row for each. */
static bool is_raw_page(const struct nsight_reader *reader) {
    return !csv_reader_has(&reader->csv, COLUMN_METRIC);
}

/* Between the rows lie ncu's prose, small tables of its own, and the program's output. */
static bool is_launch_row(const struct nsight_reader *reader) {
    struct text number =
        cell(reader, csv_reader_has(&reader->csv, COLUMN_ID) ? COLUMN_ID : COLUMN_CALLS);
    size_t last = reader->csv.places[is_raw_page(reader) ? COLUMN_KERNEL : COLUMN_VALUE];
    return number.size > 0 && text_is_digit(*number.bytes) && reader->csv.row.cells.count > last &&
           cell(reader, COLUMN_KERNEL).size > 0;
}

static bool next_launch_row(struct nsight_reader *reader, struct error *error) {
    struct csv_reader *csv = &reader->csv;
    while (csv_reader_next(csv, error)) {
        size_t needed = is_raw_page(reader) ? csv->header_width : csv->places[COLUMN_VALUE] + 1;
        bool is_short = csv->row.cells.count < needed;
        if (is_short && lines_cut(&csv->lines)) {
            reader->cut = true;
            return false;
        }
        reader->failed = text_match(cell(reader, COLUMN_KERNEL), COLUMNS[COLUMN_KERNEL].spellings);
        if (reader->failed)
            return CSV_REJECT(csv, COLUMN_KERNEL, "", error);
        if (is_launch_row(reader))
            return true;
    }
    reader->cut = csv->failed && csv_reader_cut_in_quotes(csv);
    reader->failed = csv->failed && !reader->cut;
    return false;
}

static bool is_duration(const struct nsight_reader *reader, struct nsight_field field) {
    return names_are(&reader->metrics, field.metric, METRIC_SECONDS, strlen(METRIC_SECONDS));
}

/* ncu picks a unit of time to suit the values, so there is none to assume. */
static bool set_unit(struct nsight_reader *reader, struct nsight_field *field, struct text unit,
                     struct error *error) {
    field->scale = nsight_unit_scale(unit);
    return !is_duration(reader, *field) || field->scale < 1 || text_match(unit, "s|second") ||
           CSV_FAIL(&reader->csv, error,
                    "the duration's unit is \"%.*s\"; it must be ns, us, ms or s",
                    TEXT_SHOWN(unit));
}

static bool add_field(struct nsight_reader *reader, struct text section, struct text label,
                      struct text unit, struct error *error) {
    struct nsight_field field = {NO_INDEX, 1};
    struct buffer name = {0};
    nsight_metric_name(&name, section, label, unit);
    bool ok = buffer_check(&name, error) &&
              names_add(&reader->metrics, 0, name.bytes, name.size, &field.metric, error) &&
              (field.metric < LIMIT_COUNTERS / 4 ||
               CSV_FAIL(&reader->csv, error, "there are more than %d metrics, the limit",
                        LIMIT_COUNTERS / 4)) &&
              (field.metric < reader->values.count || ARRAY_PUSH(&reader->values, error, NAN)) &&
              ARRAY_PUSH(&reader->fields, error, field);
    buffer_release(&name);
    return ok;
}

/* The raw page's header names the metrics, and the row below it gives their units. */
static bool read_raw_header(struct nsight_reader *reader, struct error *error) {
    struct csv_reader *csv = &reader->csv;
    reader->fields.count = 0;
    for (size_t place = 0; place < csv->header_width; place++) {
        struct text name = text_trim(csv_reader_cell(csv, place));
        if (text_match(name, "device__attribute_display_name"))
            reader->device_place = place;
        bool is_metric = strstr(name.bytes, "__") ? !strcasestr(name.bytes, "device__attribute_")
                                                  : strcasestr(name.bytes, "inst_executed") != NULL;
        if (is_metric ? !add_field(reader, text_of(""), name, text_of(""), error)
                      : !ARRAY_PUSH(&reader->fields, error, (struct nsight_field){NO_INDEX, 1}))
            return false;
    }
    if (!csv_reader_next(csv, error))
        return !csv->failed || csv_reader_cut_in_quotes(csv);
    if (is_launch_row(reader))
        return CSV_FAIL(csv, error, "the row of units is missing from below the header");
    for (size_t place = 0; place < csv->header_width; place++)
        if (!set_unit(reader, &reader->fields.items[place], csv_reader_cell(csv, place), error))
            return false;
    return true;
}

/* Opens the table, and moves to its first launch. */
static bool open_table(struct nsight_reader *reader, const struct source *source,
                       struct error *error) {
    struct csv_reader *csv = &reader->csv;
    if (!csv_reader_open(csv, source, &reader->layout, error))
        return false;
    if (!is_raw_page(reader) &&
        !(csv_reader_has(csv, COLUMN_VALUE) && csv_reader_has(csv, COLUMN_UNIT)))
        return CSV_FAIL(csv, error, "the header needs \"Metric Unit\" and \"Metric Value\"");
    if (is_raw_page(reader) && !read_raw_header(reader, error))
        return false;
    reader->has_row = next_launch_row(reader, error);
    return !reader->failed;
}

static char row_mark(const struct nsight_reader *reader) {
    if (!is_raw_page(reader))
        return nsight_mark_of(cell(reader, COLUMN_VALUE));
    char mark = 0;
    for (size_t place = 0; !mark && place < reader->fields.count; place++)
        if (reader->fields.items[place].metric != NO_INDEX)
            mark = nsight_mark_of(csv_reader_cell(&reader->csv, place));
    return mark;
}

bool nsight_reader_open(struct nsight_reader *reader, const struct source *source,
                        struct progress *progress, struct error *error) {
    *reader = (struct nsight_reader){.layout = NSIGHT_LAYOUT, .device_place = CSV_ABSENT};
    reader->layout.column_count = COUNT_OF(COLUMNS);
    reader->layout.is_header = is_header;
    reader->layout.follows_any_text = true;
    if (!open_table(reader, source, error))
        return false;
    /* Read as far as the first number that shows the locale, then start again. */
    while (reader->has_row && !(reader->mark = row_mark(reader)))
        reader->has_row = next_launch_row(reader, error);
    csv_reader_close(&reader->csv);
    bool ok = !reader->failed && open_table(reader, source, error);
    reader->csv.lines.progress = progress;
    return ok;
}

/* A metric may be shown in several sections. */
static void store(struct nsight_reader *reader, struct nsight_field field, struct text value) {
    if (field.metric != NO_INDEX && isnan(reader->values.items[field.metric]))
        reader->values.items[field.metric] = nsight_number(value, reader->mark) * field.scale;
}

static void join_cells(struct nsight_reader *reader, size_t first, size_t last) {
    reader->scratch.size = 0;
    for (size_t column = first; column <= last; column++) {
        struct text text = csv_reader_text(&reader->csv, column);
        buffer_append(&reader->scratch, text.bytes, text.size + 1);
    }
}

static bool read_values(struct nsight_reader *reader, struct error *error) {
    if (is_raw_page(reader)) {
        for (size_t place = 0; place < reader->fields.count; place++)
            store(reader, reader->fields.items[place], csv_reader_cell(&reader->csv, place));
        return true;
    }
    if (cell(reader, COLUMN_METRIC).size == 0) /* the row is one of ncu's rules */
        return true;
    uint32_t label;
    join_cells(reader, COLUMN_SECTION, COLUMN_UNIT);
    if (!buffer_check(&reader->scratch, error) ||
        !names_add(&reader->labels, 0, reader->scratch.bytes, reader->scratch.size, &label, error))
        return false;
    struct text unit = cell(reader, COLUMN_UNIT);
    if (label == reader->fields.count &&
        (!add_field(reader, cell(reader, COLUMN_SECTION), cell(reader, COLUMN_METRIC), unit,
                    error) ||
         !set_unit(reader, &reader->fields.items[label], unit, error)))
        return false;
    struct nsight_field field = reader->fields.items[label];
    store(reader, field, cell(reader, COLUMN_VALUE));
    if (is_duration(reader, field)) {
        reader->least = nsight_number(cell(reader, COLUMN_LEAST), reader->mark) * field.scale;
        reader->greatest = nsight_number(cell(reader, COLUMN_GREATEST), reader->mark) * field.scale;
    }
    return true;
}

static uint64_t launch_key(struct nsight_reader *reader) {
    if (csv_reader_has(&reader->csv, COLUMN_ID))
        join_cells(reader, COLUMN_ID, COLUMN_PROCESS);
    else
        join_cells(reader, COLUMN_KERNEL, COLUMN_CALLS);
    return hash_bytes(reader->scratch.bytes, reader->scratch.size);
}

static bool start_launch(struct nsight_reader *reader, uint64_t key, struct error *error) {
    const struct csv_reader *csv = &reader->csv;
    if (map_find(&reader->launches, key) != NO_INDEX)
        return CSV_FAIL(csv, error, "this launch has rows further up too; sort the table by ID");
    for (size_t i = 0; i < reader->values.count; i++)
        reader->values.items[i] = NAN;
    struct text kernel = cell(reader, COLUMN_KERNEL), grid = cell(reader, COLUMN_GRID);
    reader->kernel.size = reader->shape.size = reader->device.size = 0;
    buffer_append(&reader->kernel, kernel.bytes, kernel.size);
    if (grid.size > 0)
        buffer_printf(&reader->shape, "grid %.*s, block %.*s", TEXT_SHOWN(grid),
                      TEXT_SHOWN(cell(reader, COLUMN_BLOCK)));
    buffer_append_text(&reader->device, csv_reader_cell(csv, reader->device_place).bytes);
    reader->line = csv->row.line;
    reader->calls = 1;
    reader->least = reader->greatest = NAN;
    return buffer_check(&reader->kernel, error) && buffer_check(&reader->shape, error) &&
           buffer_check(&reader->device, error) && map_put(&reader->launches, key, 0, error) &&
           (!csv_reader_has(csv, COLUMN_CALLS) ||
            csv_reader_count(csv, COLUMN_CALLS, &reader->calls, error)) &&
           (reader->calls <= UINT32_MAX ||
            CSV_REJECT(csv, COLUMN_CALLS, "that is too large", error));
}

bool nsight_reader_next(struct nsight_reader *reader, struct error *error) {
    if (!reader->has_row)
        return false;
    uint64_t key = launch_key(reader);
    bool ok = start_launch(reader, key, error);
    uint64_t rows = 0;
    do {
        rows += cell(reader, COLUMN_METRIC).size > 0;
        ok = ok && read_values(reader, error);
        reader->has_row = ok && next_launch_row(reader, error);
    } while (reader->has_row && !is_raw_page(reader) && launch_key(reader) == key);
    /* Launches have the same metrics, so a last one with fewer was cut between two rows. */
    reader->cut |= !reader->has_row && rows < reader->fewest_rows;
    reader->fewest_rows = reader->fewest_rows ? MIN(reader->fewest_rows, rows) : rows;
    reader->failed |= !ok || !buffer_check(&reader->scratch, error);
    return !reader->failed;
}

double nsight_value(const struct nsight_reader *reader, const char *names) {
    for (struct text rest = text_of(names); rest.size > 0;) {
        struct text name = text_take_until(&rest, '|');
        uint32_t metric = names_find(&reader->metrics, 0, name.bytes, name.size);
        if (metric != NO_INDEX && !isnan(reader->values.items[metric]))
            return reader->values.items[metric];
    }
    return NAN;
}

void nsight_reader_close(struct nsight_reader *reader) {
    csv_reader_close(&reader->csv);
    buffer_release(&reader->kernel);
    buffer_release(&reader->shape);
    buffer_release(&reader->device);
    buffer_release(&reader->scratch);
    names_release(&reader->metrics);
    names_release(&reader->labels);
    map_release(&reader->launches);
    free(reader->values.items);
    free(reader->fields.items);
}
