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

/* How well a row does as the header. */
struct candidate {
    size_t found;
    size_t missing, doubled; /* a column that is so, or CSV_ABSENT */
    uint64_t line;
};

/* Which hashes the layout's spellings have. It spares nearly every other cell the comparison with
 * each of them, which on a wide table of another kind would take seconds. */
struct sieve {
    bool passes[1 << 14];
};

static bool *sieve_entry(struct sieve *sieve, struct text text) {
    return &sieve->passes[text_match_hash(text) % COUNT_OF(sieve->passes)];
}

static void sieve_init(struct sieve *sieve, const struct csv_layout *layout) {
    memset(sieve, 0, sizeof *sieve);
    for (size_t column = 0; column < layout->column_count; column++) {
        struct text rest = text_of(layout->columns[column].spellings);
        while (rest.size > 0)
            *sieve_entry(sieve, text_take_until(&rest, '|')) = true;
    }
}

static struct candidate place_columns(struct csv_reader *reader, struct sieve *sieve) {
    const struct csv_layout *layout = reader->layout;
    struct candidate row = {.missing = CSV_ABSENT, .doubled = CSV_ABSENT, .line = reader->row.line};
    uint16_t likely[LIMIT_HEADER_CELLS];
    size_t count = 0;
    for (size_t place = 0, width = csv_reader_width(reader); place < width; place++)
        if (*sieve_entry(sieve, csv_reader_cell(reader, place)))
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
            row.doubled = column;
        if (times == 0 && layout->columns[column].required)
            row.missing = column;
    }
    return row;
}

static bool fail_headerless(struct csv_reader *reader, const struct candidate *best,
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
    struct candidate best = {0};
    struct sieve sieve;
    sieve_init(&sieve, layout);
    for (uint64_t number = 1; number <= LIMIT_TITLE_ROWS + 1; number++) {
        *offset = lines_offset(lines);
        if (!lines_next(lines, error))
            break;
        for (size_t i = 0; i < COUNT_OF(SEPARATORS); i++) {
            reader->row.separator = SEPARATORS[i];
            enum csv_row_status status = csv_row_read(&reader->row, lines, error);
            if (status == CSV_ROW_FAILED || !return_to(lines, *offset, number, error))
                return false;
            if (status != CSV_ROW_READ || reader->row.cells.count < 2 ||
                csv_reader_width(reader) > LIMIT_HEADER_CELLS)
                continue;
            struct candidate row = place_columns(reader, &sieve);
            if (row.found > 0 && row.missing == CSV_ABSENT &&
                (!layout->is_header || layout->is_header(reader)))
                return row.doubled == CSV_ABSENT ||
                       CSV_FAIL(reader, error, "the header has two columns \"%.*s\"; remove one",
                                TEXT_SHOWN(column_name(reader, row.doubled)));
            if (row.found > best.found)
                best = row;
        }
    }
    return !lines->failed && fail_headerless(reader, &best, error);
}

enum { POINT = 1, COMMA = 2 };

static unsigned mark_shown(struct text cell) {
    struct decimal number;
    if (decimal_parse(text_trim(cell), 0, &number) != DECIMAL_OK || number.mark == 0)
        return 0;
    return number.mark == '.' ? POINT : COMMA;
}

/* Learns from the first rows whether 1,234 is more than a thousand. A spreadsheet converts only the
 * columns that it took for numbers, so each column may have its own mark. */
static bool find_marks(struct csv_reader *reader, struct error *error) {
    static const char MARKS[] = {[POINT] = '.', [COMMA] = ',', [POINT | COMMA] = 0};
    unsigned own[CSV_MOST_COLUMNS] = {0}, wanted = 0, any = 0;
    for (int rows = 0; rows < MARK_ROWS && csv_reader_next(reader, error); rows++) {
        for (size_t column = 0; column < reader->layout->column_count; column++) {
            own[column] |= mark_shown(csv_reader_text(reader, column));
            wanted |= own[column];
            reader->marks[column] = MARKS[own[column]];
        }
        for (size_t place = 0; !wanted && place < reader->row.cells.count; place++)
            any |= mark_shown(csv_reader_cell(reader, place));
    }
    bool commas = reader->row.separator == ',';
    reader->mark = MARKS[wanted || commas ? wanted : any];
    if (reader->mark == 0 && commas)
        reader->mark = '.';
    reader->failed &= !csv_reader_cut_in_quotes(reader); /* the rows before it come first */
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
    return read_row(reader, error) && find_marks(reader, error) &&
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
    /* Other columns cannot show that 1,234 is no fraction, unless it has to be whole. */
    bool agrees = is_count || strchr(csv_reader_text(reader, column).bytes, reader->mark);
    return (char)(agrees ? reader->mark : 0);
}

bool csv_reader_count(const struct csv_reader *reader, size_t column, uint64_t *count,
                      struct error *error) {
    enum decimal_status status = decimal_parse_count(text_trim(csv_reader_text(reader, column)),
                                                     csv_reader_mark(reader, column, true), count);
    return status == DECIMAL_OK || CSV_REJECT(reader, column, decimal_problem(status), error);
}

void csv_reader_close(struct csv_reader *reader) {
    lines_close(&reader->lines);
    csv_row_release(&reader->row);
    *reader = (struct csv_reader){0};
}
