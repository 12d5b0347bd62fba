/* The one table renderer. Add the columns, then the cells row by row, then print it on a page. */
#pragma once

#include "base/text/number.h"
#include "report/output/page.h"

enum column_kind {
    TABLE_TEXT,   /* aligned left */
    TABLE_NAME,   /* aligned left, and shortened if a terminal is too narrow */
    TABLE_NUMBER, /* aligned right */
};

enum { TABLE_MOST_COLUMNS = 32 };

struct table_column {
    size_t title; /* in `text` */
    enum column_kind kind;
};

struct table_cell {
    size_t text;     /* in `text` */
    double key;      /* what HTML sorts by; NaN sorts by the text */
    uint32_t bar;    /* in `bars`, or NO_INDEX */
    unsigned indent; /* levels of a tree */
};

/* All zero is an empty table. A failed allocation is remembered, and reported by the page. */
struct table {
    const char *heading; /* printed above it, or NULL */
    struct table_column columns[TABLE_MOST_COLUMNS];
    size_t column_count;
    ARRAY(struct table_cell) cells;
    ARRAY(struct breakdown) bars;
    struct buffer text;
};

void table_column(struct table *table, const char *title, enum column_kind kind);

#define table_text(table, ...) table_indented(table, 0, __VA_ARGS__)
void table_indented(struct table *table, unsigned levels, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* A figure as `text` shows it, and the value that it sorts by. */
void table_number(struct table *table, const char *text, double value);

/* The usual figures. What is unknown is shown as NUMBER_UNKNOWN. */
void table_count(struct table *table, int64_t count);
void table_percent(struct table *table, double fraction);
void table_seconds(struct table *table, double seconds);
void table_fixed(struct table *table, double value, int decimals);

/* The same for changes, which carry a sign. */
void table_delta(struct table *table, int64_t delta);
void table_growth(struct table *table, double fraction);

/* Fills the rest of the row with empty cells. */
void table_end_row(struct table *table);

/* The buckets' shares of a row, as a bar. */
void table_bar(struct table *table, const struct breakdown *breakdown);

/* Prints the table if `wanted`, and releases it. */
void table_print_if(struct table *table, struct page *page, bool wanted);

/* Prints the table and releases it. */
void table_print(struct table *table, struct page *page);
