/* Quoting is libcsv's work. A cell with no quotes, or with a pair around plain text, is not sent
 * through libcsv, whose byte-at-a-time copy would take twice as long as all else in an import. */
#include "base/text/csv_row.h"

#include "base/bytes.h"
#include "base/limits.h"

/* What may follow a closing quote: a space, a tab or a byte of a non-breaking space. */
static int is_padding(unsigned char byte) {
    return byte == ' ' || byte == '\t' || byte == 0xC2 || byte == 0xA0;
}

void csv_row_init(struct csv_row *row) {
    *row = (struct csv_row){0};
    csv_init(&row->quotes, CSV_STRICT);
    csv_set_blk_size(&row->quotes, 64 << 10);
    csv_set_space_func(&row->quotes, is_padding);
}

/* Pads the line with separators, so that find_byte() always stops. */
static bool append_line(struct csv_row *row, struct text line, struct error *error) {
    char *room = buffer_reserve(&row->bytes, line.size + sizeof(uint64_t));
    if (!room)
        return FAIL_MEMORY(error);
    memcpy(room, line.bytes, line.size);
    memset(room + line.size, row->separator, sizeof(uint64_t));
    row->bytes.size += line.size;
    return true;
}

/* Tests eight bytes at a time. Most cells are shorter than that, so this beats calling memchr(). */
static size_t find_byte(const char *bytes, size_t at, char wanted) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    for (;; at += 8) {
        uint64_t word = bytes_load(bytes + at, 8) ^ (ones * (uint8_t)wanted);
        uint64_t zeros = (word - ones) & ~word & (ones << 7);
        if (zeros)
            return at + (size_t)__builtin_ctzll(zeros) / 8;
    }
}

static void keep_cell(void *bytes, size_t size, void *cell) {
    *(struct text *)cell = (struct text){bytes, size};
}

static bool parse(struct csv_row *row, struct text text, struct text *cell) {
    return csv_parse(&row->quotes, text.bytes, text.size, keep_cell, NULL, cell) == text.size;
}

/* Puts a quoted cell's text in its place, and moves `end` on to the separator after it. */
static enum csv_row_status unquote(struct csv_row *row, struct lines *lines, struct csv_cell *cell,
                                   size_t *end, struct error *error) {
    struct text text = {0};
    csv_set_delim(&row->quotes, (unsigned char)row->separator);
    for (size_t at = cell->start;; *end = find_byte(row->bytes.bytes, at, row->separator)) {
        bool last = *end == row->bytes.size;
        const char *ending = !last ? "" : lines_cut(lines) ? "\n" : lines->ending;
        if (!parse(row, (struct text){row->bytes.bytes + at, *end + !last - at}, &text) ||
            (last && !parse(row, text_of(ending), &text)))
            break;
        if (text.bytes) {
            memcpy(row->bytes.bytes + cell->start, text.bytes, text.size);
            cell->size = (uint32_t)text.size;
            return CSV_ROW_READ;
        }
        at = *end + !last + strlen(ending);
        if (last && (at > LIMIT_LINE_BYTES || !lines_next(lines, error)))
            break;
        if (last &&
            !(append_line(row, text_of(ending), error) && append_line(row, lines->line, error)))
            return CSV_ROW_FAILED;
    }
    bool no_memory = csv_error(&row->quotes) > CSV_EPARSE && !FAIL_MEMORY(error);
    csv_fini(&row->quotes, NULL, NULL, NULL);
    return no_memory || lines->failed ? CSV_ROW_FAILED : CSV_ROW_BAD_QUOTES;
}

enum csv_row_status csv_row_read(struct csv_row *row, struct lines *lines, struct error *error) {
    row->cells.count = row->bytes.size = 0;
    row->line = lines->number;
    if (!append_line(row, lines->line, error))
        return CSV_ROW_FAILED;
    for (size_t at = 0, end = 0; at <= row->bytes.size; at = end + 1) {
        const char *bytes = row->bytes.bytes;
        end = find_byte(bytes, at, row->separator);
        struct text text = text_trim((struct text){bytes + at, end - at});
        struct csv_cell cell = {(uint32_t)(text.bytes - bytes), (uint32_t)text.size};
        bool quoted = text.size > 0 && *text.bytes == '"';
        if (quoted && text.size >= 2 && text.bytes[text.size - 1] == '"' &&
            find_byte(text.bytes, 1, '"') == text.size - 1) {
            cell = (struct csv_cell){cell.start + 1, cell.size - 2};
        } else if (quoted) {
            enum csv_row_status status = unquote(row, lines, &cell, &end, error);
            if (status != CSV_ROW_READ)
                return status;
        }
        if (!ARRAY_PUSH(&row->cells, error, cell))
            return CSV_ROW_FAILED;
    }
    /* The NULs are written in a loop of their own: between the searches, each store would stall the
     * next load. */
    char *bytes = row->bytes.bytes;
    for (size_t i = 0, count = row->cells.count; i < count; i++)
        bytes[row->cells.items[i].start + row->cells.items[i].size] = '\0';
    return CSV_ROW_READ;
}

void csv_row_release(struct csv_row *row) {
    csv_free(&row->quotes);
    buffer_release(&row->bytes);
    free(row->cells.items);
}
