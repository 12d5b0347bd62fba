#include "base/text/csv_reader.h"

#include <inttypes.h>

#include "base/limits.h"

static const char SEPARATORS[] = {',', ';', '\t', '|'};

/* How many rows are searched for a number that shows the decimal mark. */
enum { MARK_ROWS = 100 };

/* ---- Rows ---- */

static bool read_row(struct csv_reader *reader, struct error *error) {
    enum csv_row_status status = csv_row_read(&reader->row, &reader->lines, error);
    reader->bad_quotes = status == CSV_ROW_BAD_QUOTES;
    if (reader->bad_quotes)
        return CSV_FAIL(reader, error, "a quote opens here, and does not close at a cell's end");
    return status == CSV_ROW_READ;
}

bool csv_reader_next(struct csv_reader *reader, struct error *error) {
    while (lines_next(&reader->lines, error)) {
        if (reader->layout->has_notes && *text_trim(reader->lines.line).bytes == '#')
            continue;
        reader->failed = !read_row(reader, error);
        if (reader->failed)
            return false;
        bool is_note = reader->layout->has_notes && *csv_reader_cell(reader, 0).bytes == '#';
        if (!is_note && csv_reader_width(reader) > 0)
            return true;
    }
    reader->failed = reader->lines.failed;
    return false;
}

/* Makes the line at `offset` the current one again. */
static bool return_to(struct lines *lines, uint64_t offset, uint64_t number, struct error *error) {
    if (lines->number == number)
        return true;
    lines_seek(lines, offset, number - 1);
    return lines_next(lines, error);
}

/* ---- The header ---- */

static struct text column_name(const struct csv_reader *reader, size_t column) {
    return text_first_spelling(reader->layout->columns[column].spellings);
}

/* How well a row matches the layout's columns. */
struct header_match {
    size_t found;
    size_t missing, duplicate; /* one such column of the layout, or CSV_ABSENT */
    uint64_t line;
};

/* The hashes of the layout's spellings. A cell with any other hash is skipped: comparing every cell
 * with every spelling would take seconds on a wide table. */
struct spelling_filter {
    bool has_hash[1 << 14];
};

static bool *filter_entry(struct spelling_filter *filter, struct text text) {
    return &filter->has_hash[text_match_hash(text) % COUNT_OF(filter->has_hash)];
}

static void filter_init(struct spelling_filter *filter, const struct csv_layout *layout) {
    memset(filter, 0, sizeof *filter);
    for (size_t column = 0; column < layout->column_count; column++) {
        struct text rest = text_of(layout->columns[column].spellings);
        while (rest.size > 0)
            *filter_entry(filter, text_take_until(&rest, '|')) = true;
    }
}

static struct header_match match_columns(struct csv_reader *reader,
                                         struct spelling_filter *filter) {
    const struct csv_layout *layout = reader->layout;
    struct header_match row = {
        .missing = CSV_ABSENT, .duplicate = CSV_ABSENT, .line = reader->row.line};
    uint16_t likely[LIMIT_HEADER_CELLS];
    size_t count = 0;
    for (size_t place = 0, width = csv_reader_width(reader); place < width; place++)
        if (*filter_entry(filter, csv_reader_cell(reader, place)))
            likely[count++] = (uint16_t)place;
    for (size_t column = layout->column_count; column-- > 0;) {
        unsigned best = 0, times = 0;
        reader->places[column] = CSV_ABSENT;
        for (size_t i = 0; i < count; i++) {
            unsigned rank =
                text_match(csv_reader_cell(reader, likely[i]), layout->columns[column].spellings);
            if (rank == 0 || (best != 0 && rank > best))
                continue;
            times = rank == best ? times + 1 : 1;
            best = rank;
            reader->places[column] = likely[i];
        }
        row.found += times > 0;
        if (times > 1 && layout->allows_doubles)
            reader->places[column] = CSV_ABSENT;
        else if (times > 1)
            row.duplicate = column;
        if (times == 0 && layout->columns[column].required)
            row.missing = column;
    }
    return row;
}

static bool fail_headerless(struct csv_reader *reader, const struct header_match *best,
                            struct error *error) {
    reader->headerless = true;
    reader->nearest = best->found;
    reader->row.line = best->line;
    if (best->found >= 2 && best->missing != CSV_ABSENT)
        return CSV_FAIL(reader, error, "the header has no column \"%.*s\"",
                        TEXT_SHOWN(column_name(reader, best->missing)));
    struct buffer names = {0};
    for (size_t column = 0; column < reader->layout->column_count; column++)
        if (reader->layout->columns[column].required || reader->layout->is_header)
            buffer_printf_item(&names, "%.*s", TEXT_SHOWN(column_name(reader, column)));
    error_set(error, "%s has no header row that names the columns (%s)", reader->lines.source->name,
              buffer_text(&names));
    buffer_release(&names);
    return false;
}

/* Tries each separator on each of the first lines. Leaves `offset` at the header. */
static bool find_header(struct csv_reader *reader, uint64_t *offset, struct error *error) {
    const struct csv_layout *layout = reader->layout;
    struct lines *lines = &reader->lines;
    struct header_match best = {0};
    struct spelling_filter filter;
    filter_init(&filter, layout);
    for (uint64_t number = 1; layout->follows_any_text || number <= LIMIT_TITLE_ROWS + 1;
         number++) {
        *offset = lines_offset(lines);
        if (!lines_next(lines, error))
            break;
        /* Far down, only a line that has the first column's very name is worth parsing. */
        struct text name = column_name(reader, 0);
        if (number > LIMIT_TITLE_ROWS + 1 &&
            !memmem(lines->line.bytes, lines->line.size, name.bytes, name.size))
            continue;
        for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++) {
            reader->row.separator = SEPARATORS[i];
            enum csv_row_status status = csv_row_read(&reader->row, lines, error);
            if (status == CSV_ROW_FAILED || !return_to(lines, *offset, number, error))
                return false;
            if (status != CSV_ROW_READ || reader->row.cells.count < 2 ||
                csv_reader_width(reader) > LIMIT_HEADER_CELLS)
                continue;
            struct header_match row = match_columns(reader, &filter);
            if (row.found > 0 && row.missing == CSV_ABSENT &&
                (!layout->is_header || layout->is_header(reader)))
                return row.duplicate == CSV_ABSENT ||
                       CSV_FAIL(reader, error, "the header has two columns \"%.*s\"; remove one",
                                TEXT_SHOWN(column_name(reader, row.duplicate)));
            if (row.found > best.found)
                best = row;
        }
    }
    return !lines->failed && fail_headerless(reader, &best, error);
}

enum { POINT = 1, COMMA = 2 };

static unsigned decimal_mark_of(struct text cell) {
    struct decimal number;
    if (decimal_parse(text_trim(cell), 0, &number) != DECIMAL_OK || number.mark == 0)
        return 0;
    return number.mark == '.' ? POINT : COMMA;
}

/* Finds from the first rows whether the decimal mark is a point or a comma. A spreadsheet converts
 * only the columns that it took for numbers, so each column may have its own mark. */
static bool find_decimal_marks(struct csv_reader *reader, struct error *error) {
    static const char MARKS[] = {[POINT] = '.', [COMMA] = ',', [POINT | COMMA] = 0};
    unsigned in_column[CSV_MOST_COLUMNS] = {0}, in_layout = 0, in_any_cell = 0;
    for (int rows = 0; rows < MARK_ROWS && csv_reader_next(reader, error); rows++) {
        for (size_t column = 0; column < reader->layout->column_count; column++) {
            in_column[column] |= decimal_mark_of(csv_reader_text(reader, column));
            in_layout |= in_column[column];
            reader->marks[column] = MARKS[in_column[column]];
        }
        for (size_t place = 0; !in_layout && place < reader->row.cells.count; place++)
            in_any_cell |= decimal_mark_of(csv_reader_cell(reader, place));
    }
    bool commas = reader->row.separator == ',';
    reader->mark = MARKS[in_layout || commas ? in_layout : in_any_cell];
    if (reader->mark == 0 && commas)
        reader->mark = '.';
    reader->failed &= !csv_reader_cut_in_quotes(reader); /* reported when that row is reached */
    return !reader->failed;
}

bool csv_reader_open(struct csv_reader *reader, const struct source *source,
                     const struct csv_layout *layout, struct error *error) {
    *reader = (struct csv_reader){.layout = layout};
    csv_row_init(&reader->row);
    uint64_t offset;
    if (!lines_open(&reader->lines, source, error))
        return false;
    reader->lines.drops_colours = layout->drops_colours;
    if (!find_header(reader, &offset, error))
        return false;
    uint64_t line = reader->row.line;
    reader->header_width = csv_reader_width(reader);
    return read_row(reader, error) && find_decimal_marks(reader, error) &&
           return_to(&reader->lines, offset, line, error) && read_row(reader, error);
}

/* ---- Cells ---- */

void csv_reader_locate(const struct csv_reader *reader, struct error *error) {
    error_prefix(error, "%s:%" PRIu64, reader->lines.source->name, reader->row.line);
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

char csv_reader_mark(const struct csv_reader *reader, size_t column, bool is_count) {
    if (reader->marks[column])
        return reader->marks[column];
    /* The file's mark applies only to a count, or to a cell that contains that mark. Any other
     * 1,234 stays ambiguous. */
    bool agrees = is_count || strchr(csv_reader_text(reader, column).bytes, reader->mark);
    return (char)(agrees ? reader->mark : 0);
}

bool csv_reader_count(const struct csv_reader *reader, size_t column, uint64_t *count,
                      struct error *error) {
    enum decimal_status status = decimal_parse_count(text_trim(csv_reader_text(reader, column)),
                                                     csv_reader_mark(reader, column, true), count);
    return status == DECIMAL_OK || CSV_REJECT(reader, column, decimal_problem(status), error);
}

bool csv_reader_integer(const struct csv_reader *reader, size_t column, int64_t *integer,
                        struct error *error) {
    struct text text = text_trim(csv_reader_text(reader, column));
    char mark = csv_reader_mark(reader, column, true);
    uint64_t size = 0;
    enum decimal_status status = decimal_parse_count(text, mark, &size);
    bool negative = status == DECIMAL_NEGATIVE;
    if (negative) /* the sign is a hyphen, or U+2212 */
        status = decimal_parse_count(text_after(text, text.bytes[0] == '-' ? 1 : strlen("\u2212")),
                                     mark, &size);
    if (status == DECIMAL_OK && size > (uint64_t)INT64_MAX + negative)
        status = DECIMAL_TOO_LARGE;
    *integer = (int64_t)(negative ? -size : size);
    return status == DECIMAL_OK || CSV_REJECT(reader, column, decimal_problem(status), error);
}

void csv_reader_close(struct csv_reader *reader) {
    lines_close(&reader->lines);
    csv_row_release(&reader->row);
    *reader = (struct csv_reader){0};
}
