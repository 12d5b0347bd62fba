/* Each kind of row has one table of fields, from which JSON, CSV and the tables for people (text,
 * Markdown and HTML) are all made. A row's figures are gathered in a struct, its record; each field
 * takes its value from that. A table of fields ends with {0}. */
#pragma once

#include "report/output/csv_writer.h"
#include "report/output/json.h"
#include "report/output/table.h"

/* NULL, UNKNOWN_COUNT and NaN are unknown. A VALUE_TREE is for JSON only. */
struct value {
    enum { VALUE_TEXT, VALUE_FLAG, VALUE_COUNT, VALUE_NUMBER, VALUE_TREE } kind;
    union {
        const char *text;
        bool flag;
        int64_t count;
        double number;
        json_t *tree;
    };
};

#define TEXT_VALUE(it) ((struct value){VALUE_TEXT, .text = (it)})
#define FLAG_VALUE(it) ((struct value){VALUE_FLAG, .flag = (it)})
#define COUNT_VALUE(it) ((struct value){VALUE_COUNT, .count = (it)})
#define NUMBER_VALUE(it) ((struct value){VALUE_NUMBER, .number = (it)})

/* How people see a value. JSON and CSV give it exactly. */
enum field_type {
    FIELD_TEXT,
    FIELD_NAME, /* text that is shortened if a terminal is too narrow */
    FIELD_FLAG,
    FIELD_COUNT,
    FIELD_DELTA, /* a count with a sign */
    FIELD_NUMBER,
    FIELD_RATIO, /* a number with three decimals */
    FIELD_SECONDS,
    FIELD_SHARE,  /* a fraction, as a percentage */
    FIELD_GROWTH, /* the same with a sign */
};

enum field_format { TO_JSON = 1, TO_CSV, TO_TABLE };

struct field_writer;

struct field {
    const char *key;   /* in JSON and CSV; NULL if the field is only for people */
    const char *title; /* of its column for people; NULL if it has none */
    enum field_type type;
    unsigned views; /* flags: the tables for people that have the column; 0 for all */
    /* The getter, which is given the record's address plus `offset`. A field with named members,
     * such as one for each stall, has `members` instead, which calls field_member() for each. It is
     * an object in JSON, the columns KEY.NAME in CSV, and the columns NAME for people. Except in
     * JSON, every row must give the same members. */
    struct value (*get)(const void *record);
    size_t offset;
    void (*members)(struct field_writer *writer, const void *record);
    /* Optional: adds the cell for people, where `type` does not say enough. */
    void (*show)(struct table *table, const void *record);
    bool (*has_key)(const void *record); /* optional: false leaves the key out of JSON */
    enum field_format only; /* optional: TO_JSON or TO_CSV, if the other lacks the key */
    unsigned variant;       /* for a `members` function that serves several fields */
};

/* The getter of a field that is simply a member of the record. */
#define FIELD_AT(record, member)                                                                   \
    .offset = offsetof(record, member), .get = _Generic(((record *)0)->member,                     \
                                            const char *: field_get_text,                          \
                                            char *: field_get_text,                                \
                                            bool: field_get_flag,                                  \
                                            int64_t: field_get_count,                              \
                                            double: field_get_number,                              \
                                            json_t *: field_get_tree)
struct value field_get_text(const void *member), field_get_flag(const void *member),
    field_get_count(const void *member), field_get_number(const void *member),
    field_get_tree(const void *member);

struct field_writer {
    enum field_format format;
    union {
        struct json_writer *json;
        struct csv_writer *csv;
        struct table *table;
    };
    bool titles; /* the titles of the columns are being written, not a row */
    const struct field *field;
    /* A `members` function sets this first if the row lacks the field: null, or empty cells. */
    bool unknown;
    bool opened; /* the field's JSON object */
};

void field_member(struct field_writer *writer, const char *name, struct value value);

/* Only for code that calls a `members` function itself: closes the JSON object. */
void field_end_members(struct field_writer *writer);

/* Adds the keys to the object that is open. */
void fields_json(struct json_writer *json, const struct field *fields, const void *record);

/* Adds the columns that belong to any of `views`, and then a row's cells. `record` is any row's. */
void fields_columns(struct table *table, const struct field *fields, unsigned views,
                    const void *record);
void fields_cells(struct table *table, const struct field *fields, unsigned views,
                  const void *record);

enum { SHEET_MOST_FIELDS = 96 };

/* A CSV file whose lines join several records, such as a run's and a region's. */
struct sheet {
    struct csv_writer csv;
    struct sheet_field {
        const struct field *field;
        size_t record;
    } fields[SHEET_MOST_FIELDS];
    size_t count;
};

/* Writes the titles. `tables` has a table of fields for each of `records`, and ends with NULL. The
 * keys in `first`, which ends with NULL too, lead; the others follow in the tables' order. */
void sheet_start(struct sheet *sheet, struct stream *stream, const struct field *const *tables,
                 const char *const *first, const void *const *records);
void sheet_line(struct sheet *sheet, const void *const *records);

/* Where a key stands in a list that ends with NULL: at the NULL, if it is not in the list. */
const char *const *sheet_find_key(const char *const *keys, const char *key);
