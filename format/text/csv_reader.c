#include "format/text/csv_reader.h"

#include <inttypes.h>

#include "format/limits.h"

static const char SEPARATORS[] = {',', ';', '\t', '|'};

/* How many rows are searched for a number that shows the decimal mark. */
enum { MARK_ROWS = 100 };

/* ---- Rows ---- */

static void add_cell(void *bytes, size_t size, void *context) {
    struct csv_reader *reader = context;
    struct text text = {size ? bytes : "", size};
    bool quoted = reader->parser.quoted;
    if (!quoted)
        text = text_trim(text);
    struct error error;
    struct csv_cell cell = {(uint32_t)reader->row.size, (uint32_t)text.size, quoted};
    char *room = buffer_reserve(&reader->row, text.size + 1);
    if (!room || !ARRAY_PUSH(&reader->cells, &error, cell)) {
        reader->row.failed = true;
        return;
    }
    memcpy(room, text.bytes, text.size);
    room[text.size] = '\0';
    reader->row.size += text.size + 1;
}

static void end_row(int ending, void *context) {
    (void)ending;
    ((struct csv_reader *)context)->row_ended = true;
}

static bool parse(struct csv_reader *reader, struct text text, struct error *error) {
    if (csv_parse(&reader->parser, text.bytes, text.size, add_cell, end_row, reader) == text.size)
        return buffer_check(&reader->row, error);
    if (csv_error(&reader->parser) != CSV_EPARSE)
        return FAIL_MEMORY(error);
    return CSV_FAIL(reader, error, "a quote opens here and is not closed at the end of a cell");
}

/* Reads a row, of several lines if a quoted cell holds line breaks. It has no cells at the end. */
static bool read_row(struct csv_reader *reader, struct error *error) {
    struct lines *lines = &reader->lines;
    reader->cells.count = reader->row.size = 0;
    reader->row_ended = false;
    reader->line = lines->number + 1;
    uint64_t start = lines_offset(lines);
    /* A stray quote within one line is just text, but one that swallows lines is an error. */
    csv_set_opts(&reader->parser, CSV_REPALL_NL);
    while (lines_next(lines, error)) {
        if (!parse(reader, lines->line, error) ||
            !parse(reader, (struct text){lines_cut(lines) ? "\n" : lines->ending, 1}, error))
            return false;
        if (reader->row_ended)
            return true;
        csv_set_opts(&reader->parser, CSV_REPALL_NL | CSV_STRICT);
        if (strlen(lines->ending) == 2 && !parse(reader, text_of("\n"), error))
            return false;
        if (lines_offset(lines) - start > LIMIT_LINE_BYTES)
            break;
    }
    if (lines->failed)
        return false;
    return lines_offset(lines) == start ||
           CSV_FAIL(reader, error, "a quote opens here and is never closed");
}

/* How many cells the row has, less the empty ones at its end. */
static size_t row_width(const struct csv_reader *reader) {
    size_t width = reader->cells.count;
    while (width > 0 && reader->cells.items[width - 1].size == 0)
        width--;
    return width;
}

/* Moves to the next row that is not empty, even if it is a note. */
static bool next_row(struct csv_reader *reader, struct error *error) {
    do {
        reader->failed = !read_row(reader, error);
        if (reader->failed || !reader->row_ended)
            return false;
    } while (row_width(reader) == 0);
    return true;
}

bool csv_reader_next(struct csv_reader *reader, struct error *error) {
    while (next_row(reader, error))
        if (!reader->layout->has_notes || reader->row.bytes[0] != '#')
            return true;
    return false;
}

static void rewind_to(struct csv_reader *reader, uint64_t offset, uint64_t line) {
    csv_set_opts(&reader->parser, 0);
    csv_fini(&reader->parser, NULL, NULL, NULL);
    lines_seek(&reader->lines, offset, line);
    reader->failed = false;
}

/* ---- The header ---- */

static struct text column_name(const struct csv_reader *reader, size_t column) {
    const char *spellings = reader->layout->columns[column].spellings;
    return (struct text){spellings, strcspn(spellings, "|")};
}

/* How well a row does as the header. */
struct candidate {
    size_t found;
    size_t missing, doubled; /* a column that is so, or CSV_ABSENT */
    uint64_t line;
};

static struct candidate place_columns(struct csv_reader *reader) {
    const struct csv_layout *layout = reader->layout;
    struct candidate row = {.missing = CSV_ABSENT, .doubled = CSV_ABSENT, .line = reader->line};
    for (size_t column = layout->column_count; column-- > 0;) {
        unsigned best = 0, times = 0;
        reader->places[column] = CSV_ABSENT;
        for (size_t place = 0; place < reader->cells.count; place++) {
            struct text cell = csv_reader_cell(reader, place);
            unsigned rank = text_match(cell, layout->columns[column].spellings);
            if (rank == 0 || (best != 0 && rank > best))
                continue;
            times = rank == best ? times + 1 : 1;
            best = rank;
            reader->places[column] = place;
        }
        row.found += times > 0;
        if (times > 1)
            row.doubled = column;
        if (times == 0 && layout->columns[column].required)
            row.missing = column;
    }
    return row;
}

/* Looks for the header with the parser's separator. Keeps the nearest miss in `best`. */
static bool find_header(struct csv_reader *reader, struct candidate *best, struct error *error) {
    const struct csv_layout *layout = reader->layout;
    for (int rows = 0; rows < LIMIT_TITLE_ROWS && next_row(reader, error); rows++) {
        if (reader->cells.count < 2)
            continue;
        struct candidate row = place_columns(reader);
        bool is_header = row.found > 0 && row.missing == CSV_ABSENT &&
                         (!layout->is_header || layout->is_header(reader));
        if (is_header || row.found > best->found)
            *best = row;
        if (is_header)
            return true;
    }
    return false;
}

static bool fail_headerless(struct csv_reader *reader, const struct candidate *best,
                            struct error *error) {
    reader->headerless = true;
    reader->line = best->line;
    if (best->found >= 2 && best->missing != CSV_ABSENT)
        return CSV_FAIL(reader, error, "the header has no column \"%.*s\"",
                        TEXT_SHOWN(column_name(reader, best->missing)));
    struct buffer names = {0};
    for (size_t column = 0; column < reader->layout->column_count; column++)
        if (reader->layout->columns[column].required || reader->layout->is_header)
            buffer_printf(&names, "%s%.*s", names.size ? ", " : "",
                          TEXT_SHOWN(column_name(reader, column)));
    error_set(error, "%s has no header row that names the columns (%s)", reader->lines.source->name,
              buffer_text(&names));
    buffer_release(&names);
    return false;
}

/* An error that another separator would not cure. */
static bool cannot_read(const struct csv_reader *reader) {
    return reader->lines.failed || reader->row.failed || reader->parser.status == CSV_ENOMEM;
}

/* Learns from the first rows whether 1,234 is more than a thousand. */
static bool find_mark(struct csv_reader *reader, struct error *error) {
    bool point = false, comma = false;
    for (int rows = 0; rows < MARK_ROWS && csv_reader_next(reader, error); rows++) {
        for (size_t column = 0; column < reader->layout->column_count; column++) {
            struct decimal number;
            if (decimal_parse(text_trim(csv_reader_text(reader, column)), 0, &number) != DECIMAL_OK)
                continue;
            point |= number.mark == '.';
            comma |= number.mark == ',';
        }
    }
    if (point != comma)
        reader->mark = point ? '.' : ',';
    else if (csv_get_delim(&reader->parser) == ',')
        reader->mark = '.';
    return !cannot_read(reader);
}

bool csv_reader_open(struct csv_reader *reader, const struct source *source,
                     const struct csv_layout *layout, struct error *error) {
    *reader = (struct csv_reader){.layout = layout};
    csv_init(&reader->parser, 0);
    csv_set_blk_size(&reader->parser, 64 << 10);
    if (!lines_open(&reader->lines, source, error))
        return false;
    uint64_t start = lines_offset(&reader->lines);
    struct candidate header = {0};
    for (size_t i = 0;; i++) {
        if (i == COUNT_OF(SEPARATORS))
            return fail_headerless(reader, &header, error);
        rewind_to(reader, start, 0);
        csv_set_delim(&reader->parser, (unsigned char)SEPARATORS[i]);
        if (find_header(reader, &header, error))
            break;
        if (cannot_read(reader))
            return false;
    }
    if (header.doubled != CSV_ABSENT)
        return CSV_FAIL(reader, error, "the header has two columns \"%.*s\"; remove one",
                        TEXT_SHOWN(column_name(reader, header.doubled)));
    reader->header_width = row_width(reader);
    if (!find_mark(reader, error))
        return false;
    rewind_to(reader, start, 0);
    while (next_row(reader, error) && reader->line < header.line)
        continue;
    return !reader->failed;
}

/* ---- Cells ---- */

void csv_reader_locate(const struct csv_reader *reader, struct error *error) {
    error_prefix(error, "%s:%" PRIu64, reader->lines.source->name, reader->line);
}

void csv_reader_reject(const struct csv_reader *reader, size_t column, const char *problem,
                       struct error *error) {
    struct text cell = csv_reader_text(reader, column), name = column_name(reader, column);
    if (cell.size == 0)
        error_set(error, "%.*s is missing; %s", TEXT_SHOWN(name), problem);
    else if (text_match(cell, reader->layout->columns[column].spellings))
        error_set(error, "a second header: two tables are joined here; give each its own file");
    else
        error_set(error, "%.*s is \"%.*s\"; %s", TEXT_SHOWN(name), TEXT_SHOWN(cell), problem);
    csv_reader_locate(reader, error);
}

bool csv_reader_count(const struct csv_reader *reader, size_t column, uint64_t *count,
                      struct error *error) {
    enum decimal_status status =
        decimal_parse_count(text_trim(csv_reader_text(reader, column)), reader->mark, count);
    return status == DECIMAL_OK || CSV_REJECT(reader, column, decimal_problem(status), error);
}

bool csv_reader_decimal(const struct csv_reader *reader, size_t column, struct decimal *number,
                        struct error *error) {
    enum decimal_status status =
        decimal_parse(text_trim(csv_reader_text(reader, column)), reader->mark, number);
    return status == DECIMAL_OK || CSV_REJECT(reader, column, decimal_problem(status), error);
}

void csv_reader_close(struct csv_reader *reader) {
    csv_free(&reader->parser);
    lines_close(&reader->lines);
    buffer_release(&reader->row);
    free(reader->cells.items);
    *reader = (struct csv_reader){0};
}
