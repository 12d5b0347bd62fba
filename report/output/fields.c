#include "report/output/fields.h"

struct value field_get_text(const void *member) {
    return TEXT_VALUE(*(const char *const *)member);
}

struct value field_get_flag(const void *member) {
    return FLAG_VALUE(*(const bool *)member);
}

struct value field_get_count(const void *member) {
    return COUNT_VALUE(*(const int64_t *)member);
}

struct value field_get_number(const void *member) {
    return NUMBER_VALUE(*(const double *)member);
}

struct value field_get_tree(const void *member) {
    return (struct value){VALUE_TREE, .tree = *(json_t *const *)member};
}

static void put_json(struct json_writer *json, const char *key, struct value value) {
    if (value.kind == VALUE_COUNT)
        json_put_count(json, key, value.count);
    else if (value.kind == VALUE_NUMBER)
        json_put_number(json, key, value.number);
    else if (value.kind == VALUE_FLAG)
        json_put_flag(json, key, value.flag);
    else if (value.kind == VALUE_TREE)
        json_put_tree(json, key, value.tree);
    else
        json_put_text(json, key, value.text);
}

static void put_csv(struct csv_writer *csv, struct value value) {
    if (value.kind == VALUE_COUNT)
        csv_put_count(csv, value.count);
    else if (value.kind == VALUE_NUMBER)
        csv_put_number(csv, value.number);
    else if (value.kind == VALUE_FLAG)
        csv_put_flag(csv, value.flag);
    else
        csv_put_text(csv, value.kind == VALUE_TEXT ? value.text : NULL);
}

static void put_cell(struct table *table, enum field_type type, struct value value) {
    static struct number_text (*const FORMATS[])(double) = {[FIELD_SECONDS] = number_seconds,
                                                            [FIELD_SHARE] = number_percent,
                                                            [FIELD_GROWTH] = number_growth};
    if (value.kind == VALUE_COUNT)
        (type == FIELD_DELTA ? table_delta : table_count)(table, value.count);
    else if (value.kind == VALUE_NUMBER && type == FIELD_RATIO)
        table_fixed(table, value.number, 3);
    else if (value.kind == VALUE_NUMBER)
        table_number(table, (FORMATS[type] ? FORMATS[type] : number_figure)(value.number).text,
                     value.number);
    else if (value.kind == VALUE_FLAG)
        table_text(table, "%s", value.flag ? "yes" : "no");
    else
        table_text(table, "%s",
                   value.kind == VALUE_TEXT && value.text ? value.text : NUMBER_UNKNOWN);
}

/* `name` is a field's key or title, or a member's name. */
static void put(struct field_writer *writer, const char *name, struct value value) {
    enum field_type type = writer->field->type;
    if (writer->format == TO_JSON)
        put_json(writer->json, name, value);
    else if (writer->format == TO_CSV)
        put_csv(writer->csv, writer->titles ? TEXT_VALUE(name) : value);
    else if (writer->titles)
        table_column(writer->table, name,
                     type >= FIELD_COUNT  ? TABLE_NUMBER
                     : type == FIELD_NAME ? TABLE_NAME
                                          : TABLE_TEXT);
    else
        put_cell(writer->table, type, value);
}

void field_member(struct field_writer *writer, const char *name, struct value value) {
    const char *key = writer->field->key;
    if (writer->format == TO_JSON && writer->unknown)
        return;
    if (writer->format == TO_JSON && !writer->opened)
        json_open_object(writer->json, key);
    writer->opened = true;
    if (writer->format == TO_CSV && writer->titles && *key)
        csv_put_dotted(writer->csv, key, name);
    else
        put(writer, name, writer->unknown ? TEXT_VALUE("") : value);
}

void field_end_members(struct field_writer *writer) {
    if (writer->format != TO_JSON)
        return;
    if (writer->unknown) {
        json_put_null(writer->json, writer->field->key);
        return;
    }
    if (!writer->opened)
        json_open_object(writer->json, writer->field->key);
    json_close_object(writer->json);
}

static void put_field(struct field_writer *writer, const struct field *field, const void *record) {
    const void *at = (const char *)record + field->offset;
    bool for_people = writer->format == TO_TABLE;
    writer->field = field;
    if (field->members) {
        writer->unknown = writer->opened = false;
        field->members(writer, at);
        field_end_members(writer);
    } else if (writer->titles)
        put(writer, for_people ? field->title : field->key, TEXT_VALUE(NULL));
    else if (for_people && field->show)
        field->show(writer->table, record);
    else
        put(writer, field->key, field->get(at));
}

void fields_json(struct json_writer *json, const struct field *fields, const void *record) {
    struct field_writer writer = {TO_JSON, .json = json};
    for (const struct field *field = fields; field->key || field->title; field++)
        if (field->key && field->only != TO_CSV && (!field->has_key || field->has_key(record)))
            put_field(&writer, field, record);
}

static void put_table_row(struct field_writer writer, const struct field *fields, unsigned views,
                          const void *record) {
    for (const struct field *field = fields; field->key || field->title; field++)
        if (field->title && (!field->views || field->views & views))
            put_field(&writer, field, record);
}

void fields_columns(struct table *table, const struct field *fields, unsigned views,
                    const void *record) {
    put_table_row((struct field_writer){TO_TABLE, .table = table, .titles = true}, fields, views,
                  record);
}

void fields_cells(struct table *table, const struct field *fields, unsigned views,
                  const void *record) {
    put_table_row((struct field_writer){TO_TABLE, .table = table}, fields, views, record);
}

static void put_line(struct sheet *sheet, bool titles, const void *const *records) {
    struct field_writer writer = {TO_CSV, .csv = &sheet->csv, .titles = titles};
    for (size_t i = 0; i < sheet->count; i++)
        put_field(&writer, sheet->fields[i].field, records[sheet->fields[i].record]);
    csv_end_row(&sheet->csv);
}

const char *const *sheet_find_key(const char *const *keys, const char *key) {
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return keys;
}

void sheet_start(struct sheet *sheet, struct stream *stream, const struct field *const *tables,
                 const char *const *first, const void *const *records) {
    *sheet = (struct sheet){.csv = {.stream = stream}};
    const char *const *place = first;
    do {
        for (size_t i = 0; tables[i]; i++)
            for (const struct field *field = tables[i]; field->key || field->title; field++)
                if (field->key && field->only != TO_JSON &&
                    sheet_find_key(first, field->key) == place &&
                    !(stream->buffer.failed |= sheet->count == SHEET_MOST_FIELDS))
                    sheet->fields[sheet->count++] = (struct sheet_field){field, i};
    } while (*place++);
    put_line(sheet, true, records);
}

void sheet_line(struct sheet *sheet, const void *const *records) {
    put_line(sheet, false, records);
}
