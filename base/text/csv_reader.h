/* The one CSV reader, for tables as spreadsheets and people save them. It finds the header, and
 * with it the separator, below any title; knows columns by name; and passes over empty rows.
 *
 *     bool ok = csv_reader_open(&reader, source, &LAYOUT, error);
 *     while (ok && csv_reader_next(&reader, error))
 *         ok = csv_reader_count(&reader, COLUMN_STRIDE, &stride, error);
 *     ok = ok && !reader.failed;
 *     csv_reader_close(&reader);
 */
#pragma once

#include "base/text/csv_row.h"
#include "base/text/decimal.h"

enum { CSV_MOST_COLUMNS = 192 };
#define CSV_ABSENT SIZE_MAX

struct csv_column {
    /* For text_match(), which ignores case and punctuation: "Op Name|Name". Messages use the
     * first; where a file has two of them, the earlier spelling counts. */
    const char *spellings;
    bool required;
};

struct csv_reader;

/* The columns that a reader wants. Below, a `column` is an index into them. */
struct csv_layout {
    const struct csv_column *columns;
    size_t column_count;
    /* Optional. The header is the first row that has the required columns and passes this. */
    bool (*is_header)(const struct csv_reader *reader);
    bool has_notes;        /* a row whose first cell starts with # is passed over */
    bool drops_colours;    /* as in struct lines */
    bool follows_any_text; /* such as a program's output, which LIMIT_TITLE_ROWS does not bound */
    bool allows_doubles;   /* a column named twice counts as absent, instead of as an error */
};

struct csv_reader {
    size_t places[CSV_MOST_COLUMNS]; /* of each column in a row, or CSV_ABSENT */
    size_t header_width;             /* cells, less the empty ones at the end */
    struct csv_row row;              /* the current one, which after opening is the header */
    bool failed;
    bool bad_quotes; /* the current row failed because of its quotes */
    bool headerless; /* opening failed because no row is this layout's header */
    size_t nearest;  /* in that case, the most columns that any row matched */
    struct lines lines;
    const struct csv_layout *layout;
    char mark, marks[CSV_MOST_COLUMNS]; /* decimal marks of the file and columns, or 0 */
};

/* Close the reader whatever this returns. */
bool csv_reader_open(struct csv_reader *reader, const struct source *source,
                     const struct csv_layout *layout, struct error *error);

/* Moves to the next row that holds anything. False at the end, and on an error, which also sets
 * `failed`. */
bool csv_reader_next(struct csv_reader *reader, struct error *error);

/* After a failure: whether its cause is only that the file stops inside its last line's quotes. */
static inline bool csv_reader_cut_in_quotes(const struct csv_reader *reader) {
    return reader->bad_quotes && lines_cut(&reader->lines) &&
           reader->row.line == reader->lines.number;
}

/* How many cells the row has, less the empty ones at its end. */
static inline size_t csv_reader_width(const struct csv_reader *reader) {
    size_t width = reader->row.cells.count;
    while (width > 0 && reader->row.cells.items[width - 1].size == 0)
        width--;
    return width;
}

static inline bool csv_reader_has(const struct csv_reader *reader, size_t column) {
    return reader->places[column] != CSV_ABSENT;
}

/* The cell at a place in the row, followed by a NUL; empty if there is none. Padding is gone, but
 * what was inside quotes is exact. */
static inline struct text csv_reader_cell(const struct csv_reader *reader, size_t place) {
    if (place >= reader->row.cells.count)
        return (struct text){"", 0};
    struct csv_cell cell = reader->row.cells.items[place];
    return (struct text){reader->row.bytes.bytes + cell.start, cell.size};
}

static inline struct text csv_reader_text(const struct csv_reader *reader, size_t column) {
    return csv_reader_cell(reader, reader->places[column]);
}

/* A column's cell as a whole number from 0 up. An empty cell is an error. */
bool csv_reader_count(const struct csv_reader *reader, size_t column, uint64_t *count,
                      struct error *error);

/* Likewise, for a whole number of either sign. */
bool csv_reader_integer(const struct csv_reader *reader, size_t column, int64_t *integer,
                        struct error *error);

/* The `mark` with which to parse a column's cell by hand. */
char csv_reader_mark(const struct csv_reader *reader, size_t column, bool is_count);

/* Sets the error to `net.csv:7: stride is "0"; PROBLEM`. */
void csv_reader_reject(const struct csv_reader *reader, size_t column, const char *problem,
                       struct error *error);

/* Puts "file:line: " before the error's message. */
void csv_reader_locate(const struct csv_reader *reader, struct error *error);

/* For `return CSV_FAIL(reader, error, format, ...)` and `return CSV_REJECT(...)`. */
#define CSV_FAIL(reader, error, ...)                                                               \
    (error_set(error, __VA_ARGS__), csv_reader_locate(reader, error), false)
#define CSV_REJECT(...) (csv_reader_reject(__VA_ARGS__), false)

void csv_reader_close(struct csv_reader *reader);
