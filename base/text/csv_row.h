/* Cuts lines into rows of cells, for csv_reader.h. */
#pragma once

#include <csv.h>

#include "base/array.h"
#include "base/text/lines.h"

struct csv_cell {
    uint32_t start, size; /* in the row's bytes, where a NUL follows */
};

struct csv_row {
    ARRAY(struct csv_cell) cells; /* at least one */
    struct buffer bytes;
    uint64_t line; /* on which the row starts */
    char separator;
    struct csv_parser quotes;
};

enum csv_row_status { CSV_ROW_READ, CSV_ROW_BAD_QUOTES, CSV_ROW_FAILED };

void csv_row_init(struct csv_row *row);

/* Reads the row that starts with the current line. It takes more lines if a quoted cell holds line
 * breaks. Only CSV_ROW_FAILED sets the error. */
enum csv_row_status csv_row_read(struct csv_row *row, struct lines *lines, struct error *error);

/* Whether a spreadsheet would take the text for a formula, ignoring any ' at its start. Our writer
 * puts one more ' before such text, and `qtrace pack` takes that off. */
static inline bool csv_looks_like_formula(const char *text) {
    char first = text[strspn(text, "'")];
    return first && strchr("=+-@\t\r", first);
}

void csv_row_release(struct csv_row *row);
