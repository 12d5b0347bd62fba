#include "report/output/table.h"

#include <string.h>

#include "report/output/escape.h"

enum { BAR_WIDTH = 12, GAP = 2, LEAST_NAME_WIDTH = 16, LEAST_TEXT_WIDTH = 6, MOST_INDENT = 20 };

static size_t keep_text(struct table *table, const char *text) {
    size_t at = table->text.size;
    buffer_append(&table->text, text, strlen(text) + 1);
    return at;
}

void table_column(struct table *table, const char *title, enum column_kind kind) {
    if (table->column_count == TABLE_MOST_COLUMNS)
        table->text.failed = true;
    else
        table->columns[table->column_count++] =
            (struct table_column){keep_text(table, title), kind};
}

static void add_cell(struct table *table, struct table_cell cell) {
    struct error ignored;
    table->text.failed |= !ARRAY_PUSH(&table->cells, &ignored, cell);
}

void table_indented(struct table *table, unsigned levels, const char *format, ...) {
    add_cell(table, (struct table_cell){table->text.size, NAN, NO_INDEX, levels});
    BUFFER_PRINTF_ARGUMENTS(&table->text, format);
    buffer_append(&table->text, "", 1);
}

void table_number(struct table *table, const char *text, double value) {
    add_cell(table, (struct table_cell){keep_text(table, text), value, NO_INDEX, 0});
}

void table_count(struct table *table, int64_t count) {
    bool known = count != UNKNOWN_COUNT;
    table_number(table, known ? number_grouped(count).text : NUMBER_UNKNOWN,
                 known ? (double)count : NAN);
}

void table_percent(struct table *table, double fraction) {
    table_number(table, number_percent(fraction).text, fraction);
}

void table_seconds(struct table *table, double seconds) {
    table_number(table, number_seconds(seconds).text, seconds);
}

void table_fixed(struct table *table, double value, int decimals) {
    table_number(table, number_fixed(value, decimals).text, value);
}

void table_delta(struct table *table, int64_t delta) {
    table_number(table, number_delta(delta).text, metrics_real(delta));
}

void table_growth(struct table *table, double fraction) {
    table_number(table, number_growth(fraction).text, fraction);
}

void table_end_row(struct table *table) {
    while (!table->text.failed && table->cells.count % table->column_count != 0)
        table_number(table, "", NAN);
}

void table_bar(struct table *table, const struct breakdown *breakdown) {
    struct error ignored;
    if (breakdown->exec + breakdown->stall == 0)
        table_text(table, NUMBER_UNKNOWN);
    else if (ARRAY_PUSH(&table->bars, &ignored, *breakdown))
        add_cell(table, (struct table_cell){keep_text(table, ""), NAN,
                                            (uint32_t)table->bars.count - 1, 0});
    else
        table->text.failed = true;
}

struct printer {
    const struct table *table;
    struct page *page;
    struct buffer *out, escaped;
    size_t widths[TABLE_MOST_COLUMNS], gap;
    size_t from, to; /* a terminal shows the first column, and these */
};

/* Rounds the running total, so that the parts always fit. Unattributed cycles are left blank. */
static size_t put_bar(struct printer *printer, const struct breakdown *breakdown) {
    double whole = (double)MAX(breakdown->core_cycles, breakdown->exec + breakdown->stall);
    size_t drawn = 0;
    int64_t sum = 0;
    for (enum bucket bucket = 0; bucket < (int)BUCKETS; bucket++) {
        sum += breakdown->buckets[bucket];
        size_t reach = (size_t)lround((double)sum / whole * BAR_WIDTH);
        if (reach > drawn)
            page_swatch(printer->page, bucket, reach - drawn);
        drawn = reach;
    }
    return drawn;
}

/* Row 0 holds the titles. */
static struct table_cell cell_at(const struct table *table, size_t row, size_t column) {
    return row == 0 ? (struct table_cell){table->columns[column].title, NAN, NO_INDEX, 0}
                    : table->cells.items[(row - 1) * table->column_count + column];
}

static const char *escaped_text(struct printer *printer, struct table_cell cell) {
    printer->escaped.size = 0;
    page_escape(printer->page, &printer->escaped, printer->table->text.bytes + cell.text);
    return buffer_text(&printer->escaped);
}

static size_t indent_width(struct table_cell cell) {
    return MIN(2 * (size_t)cell.indent, MOST_INDENT);
}

static size_t widest_cell(struct printer *printer, size_t rows, size_t column) {
    size_t widest = 0;
    for (size_t row = 0; row < rows; row++) {
        struct table_cell cell = cell_at(printer->table, row, column);
        const char *text = escaped_text(printer, cell);
        size_t width = cell.bar != NO_INDEX
                           ? BAR_WIDTH
                           : indent_width(cell) + printed_width(text, strlen(text));
        widest = MAX(widest, width);
    }
    return widest;
}

static size_t next_column(const struct printer *printer, size_t column) {
    return column == 0 ? printer->from : column + 1;
}

/* Chooses the columns from `from` on that fit beside the first, and their widths. A table can only
 * be continued if its first column names the rows. */
static void choose_columns(struct printer *printer, size_t rows) {
    const struct table *table = printer->table;
    size_t total = 0, least = 0, count = 0, column = 0;
    for (; column < table->column_count; column = next_column(printer, column), count++) {
        size_t width = printer->widths[column] = widest_cell(printer, rows, column);
        size_t needed =
            table->columns[column].kind == TABLE_NAME ? MIN(width, LEAST_NAME_WIDTH) : width;
        if (count > 1 && table->columns[0].kind == TABLE_NAME &&
            least + needed + count > printer->page->width)
            break;
        total += width;
        least += needed;
    }
    printer->to = column;
    /* Narrow the gaps between columns if the rows would otherwise wrap. */
    printer->gap = least + GAP * (count - 1) > printer->page->width ? 1 : GAP;
    for (total += printer->gap * (count - 1); total > printer->page->width; total--) {
        size_t *widest = NULL;
        for (column = 0; column < printer->to; column = next_column(printer, column))
            if (table->columns[column].kind == TABLE_NAME &&
                printer->widths[column] > (widest ? *widest : LEAST_NAME_WIDTH))
                widest = &printer->widths[column];
        if (!widest)
            break;
        --*widest;
    }
}

static void put_text_cell(struct printer *printer, struct table_cell cell, size_t column) {
    struct buffer *out = printer->out;
    size_t width = printer->widths[column], used;
    if (cell.bar != NO_INDEX) {
        used = put_bar(printer, &printer->table->bars.items[cell.bar]);
    } else {
        const char *text = escaped_text(printer, cell);
        size_t start = out->size;
        size_t before = printer->table->columns[column].kind == TABLE_NUMBER
                            ? width - printed_width(text, strlen(text))
                            : MIN(indent_width(cell), width - MIN(width, LEAST_TEXT_WIDTH));
        buffer_printf(out, "%*s", (int)before, "");
        printed_shorten(out, text, width - before);
        used = printed_width(buffer_text(out) + start, out->size - start);
    }
    buffer_printf(out, "%*s", (int)(width - MIN(used, width) + printer->gap), "");
}

static void put_text_row(struct printer *printer, size_t row) {
    struct buffer *out = printer->out;
    bool bold = row == 0 && printer->page->colour;
    buffer_append_text(out, bold ? "\033[1m" : "");
    for (size_t column = 0; column < printer->to; column = next_column(printer, column))
        put_text_cell(printer, cell_at(printer->table, row, column), column);
    while (out->size > 0 && out->bytes[out->size - 1] == ' ')
        out->size--;
    buffer_append_text(out, bold ? "\033[0m\n" : "\n");
}

static void put_markup_content(struct printer *printer, struct table_cell cell) {
    if (cell.bar != NO_INDEX)
        put_bar(printer, &printer->table->bars.items[cell.bar]);
    else
        buffer_append_text(printer->out, escaped_text(printer, cell));
}

static void put_markdown_row(struct printer *printer, size_t row) {
    const struct table *table = printer->table;
    for (size_t column = 0; column < table->column_count; column++) {
        buffer_append_text(printer->out, column ? " | " : "| ");
        for (size_t i = 0; i < indent_width(cell_at(table, row, column)) / 2; i++)
            buffer_append_text(printer->out, "&emsp;");
        put_markup_content(printer, cell_at(table, row, column));
    }
    buffer_append_text(printer->out, " |\n");
    for (size_t column = 0; row == 0 && column < table->column_count; column++)
        buffer_append_text(printer->out,
                           table->columns[column].kind == TABLE_NUMBER ? "|--:" : "|:--");
    buffer_append_text(printer->out, row == 0 ? "|\n" : "");
}

static void put_html_row(struct printer *printer, size_t row) {
    const struct table *table = printer->table;
    const char *tag = row == 0 ? "th" : "td";
    unsigned level = cell_at(table, row, 0).indent;
    if (level > 0)
        buffer_printf(printer->out, "<tr data-level=\"%u\" style=\"--level:%u\">", level,
                      MIN(level, MOST_INDENT / 2));
    else
        buffer_append_text(printer->out, row == 0 ? "<table><thead><tr>" : "<tr>");
    for (size_t column = 0; column < table->column_count; column++) {
        struct table_cell cell = cell_at(table, row, column);
        buffer_printf(printer->out, "<%s%s", tag,
                      table->columns[column].kind == TABLE_NUMBER ? " class=\"number\"" : "");
        if (isfinite(cell.key))
            buffer_printf(printer->out, " data-key=\"%s\"", number_exact(cell.key).text);
        bool is_name = row > 0 && column == 0; /* which the style sheet indents and wraps */
        buffer_append_text(printer->out, is_name ? "><span>" : ">");
        put_markup_content(printer, cell);
        buffer_printf(printer->out, "%s</%s>", is_name ? "</span>" : "", tag);
    }
    buffer_append_text(printer->out, row == 0 ? "</tr></thead><tbody>\n" : "</tr>\n");
}

void table_print_if(struct table *table, struct page *page, bool wanted) {
    static void (*const PUT_ROW[])(struct printer *, size_t) = {
        [PAGE_TEXT] = put_text_row, [PAGE_MARKDOWN] = put_markdown_row, [PAGE_HTML] = put_html_row};
    struct printer printer = {.table = table, .page = page, .out = &page->stream->buffer};
    if (wanted && !table->text.failed && table->column_count > 0) {
        size_t rows = 1 + table->cells.count / table->column_count;
        if (table->heading)
            page_heading(page, "%s", table->heading);
        /* Columns that a terminal has no room for follow in a table of their own. */
        printer.to = 1;
        do {
            printer.from = printer.to;
            printer.to = table->column_count;
            if (!table->heading || printer.from > 1 || page->format != PAGE_TEXT)
                page_separate(page);
            if (page->format == PAGE_TEXT)
                choose_columns(&printer, rows);
            for (size_t row = 0; row < rows && stream_drain(page->stream); row++)
                PUT_ROW[page->format](&printer, row);
        } while (printer.to < table->column_count);
        buffer_append_text(printer.out, page->format == PAGE_HTML ? "</tbody></table>\n" : "");
    }
    printer.out->failed |= table->text.failed || printer.escaped.failed;
    buffer_release(&printer.escaped);
    buffer_release(&table->text);
    free(table->cells.items);
    free(table->bars.items);
    *table = (struct table){0};
}

void table_print(struct table *table, struct page *page) {
    table_print_if(table, page, true);
}
