#include "report/output/page.h"

#include <string.h>

#include "base/text/number.h"
#include "report/output/escape.h"

/* From Okabe and Ito's palette, which colour-blind readers can tell apart. Work has cool colours
 * and small letters; waiting for memory has warm colours and capitals. */
const struct bucket_style BUCKET_STYLES[BUCKETS] = {
    [BUCKET_COMPUTE] = {"#56B4E9", 74, 'c'},        [BUCKET_MAC] = {"#0072B2", 25, 'm'},
    [BUCKET_DATA_ARRAY] = {"#009E73", 36, 'a'},     [BUCKET_DATA_OCM] = {"#E69F00", 214, 'O'},
    [BUCKET_DATA_EXTERNAL] = {"#D55E00", 166, 'E'}, [BUCKET_OTHER] = {"#999999", 246, '-'},
};

void page_separate(struct page *page) {
    buffer_append(&page->stream->buffer, "\n", page->started);
    page->started = true;
}

void page_escape(const struct page *page, struct buffer *out, const char *text) {
    static void (*const ESCAPES[])(struct buffer *,
                                   const char *) = {[PAGE_TEXT] = escape_terminal,
                                                    [PAGE_MARKDOWN] = escape_markdown,
                                                    [PAGE_HTML] = escape_html};
    ESCAPES[page->format](out, text);
}

/* Writes a word. A path that is wider than the page is split after a '/', and a name that is still
 * too wide loses its middle. Returns the column after the word. */
static size_t put_word(struct page *page, const char *word, size_t size, size_t column,
                       size_t indent) {
    struct buffer *out = &page->stream->buffer, piece = {0};
    size_t room = MAX(page->width, column + 2) - column, left = room;
    size_t end = printed_take(word, size, &left);
    while (end > 0 && end < size && word[end - 1] != '/')
        end--;
    if (end == 0)
        end = MIN(strcspn(word, "/ ") + 1, size);
    buffer_append(&piece, word, end);
    printed_shorten(out, buffer_text(&piece), room);
    buffer_release_part(out, &piece);
    if (end == size)
        return column + MIN(printed_width(word, size), room);
    buffer_printf(out, "\n%*s", (int)indent, "");
    return put_word(page, word + end, size - end, indent, indent);
}

/* Fills lines of the page's width. The caller has already indented the first. */
static void wrap(struct page *page, const char *text, size_t indent) {
    struct buffer *out = &page->stream->buffer;
    size_t column = indent;
    for (size_t gap = 0; *text; text += gap) {
        size_t size = strcspn(text, " "), width = printed_width(text, size);
        if (gap > 0 && column + gap + width > page->width) {
            buffer_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else {
            buffer_append(out, text - gap, gap);
            column += gap;
        }
        column = put_word(page, text, size, column, indent);
        text += size;
        gap = strspn(text, " ");
    }
}

static void put_block(struct page *page, const char *before, const char *after, size_t indent,
                      const char *text) {
    struct buffer *out = &page->stream->buffer, escaped = {0};
    page_escape(page, &escaped, text);
    buffer_append_text(out, before);
    if (page->format == PAGE_TEXT)
        wrap(page, buffer_text(&escaped), indent);
    else
        buffer_append_text(out, buffer_text(&escaped));
    buffer_printf(out, "%s\n", after);
    buffer_release_part(out, &escaped);
    page->started = true;
}

void page_heading(struct page *page, const char *format, ...) {
    static const char *const MARKS[][2] = {[PAGE_TEXT] = {"\033[1m", "\033[0m"},
                                           [PAGE_MARKDOWN] = {"### ", ""},
                                           [PAGE_HTML] = {"<h2>", "</h2>"}};
    bool marked = page->format != PAGE_TEXT || page->colour;
    struct buffer text = {0};
    BUFFER_PRINTF_ARGUMENTS(&text, format);
    page_separate(page);
    put_block(page, marked ? MARKS[page->format][0] : "", marked ? MARKS[page->format][1] : "", 0,
              buffer_text(&text));
    stream_release_text(page->stream, &text);
}

/* Releases the text. */
static void put_paragraph(struct page *page, bool blank_before, struct buffer *text) {
    bool html = page->format == PAGE_HTML;
    if (blank_before || page->format == PAGE_MARKDOWN)
        page_separate(page);
    put_block(page, html ? "<p>" : "", html ? "</p>" : "", 0, buffer_text(text));
    stream_release_text(page->stream, text);
}

void page_paragraph(struct page *page, const char *format, ...) {
    struct buffer text = {0};
    BUFFER_PRINTF_ARGUMENTS(&text, format);
    put_paragraph(page, true, &text);
}

void page_line(struct page *page, const char *format, ...) {
    struct buffer text = {0};
    BUFFER_PRINTF_ARGUMENTS(&text, format);
    put_paragraph(page, false, &text);
}

void page_item(struct page *page, size_t number, const char *text, const char *second_line) {
    static const char *const BREAKS[] = {
        [PAGE_TEXT] = "", [PAGE_MARKDOWN] = "  ", [PAGE_HTML] = "<br>"};
    bool html = page->format == PAGE_HTML;
    const char *end = html ? "</li></ol>" : "";
    char before[48];
    size_t indent =
        (size_t)snprintf(before, sizeof before, html ? "<ol start=\"%zu\"><li>" : "%zu. ", number);
    put_block(page, before, second_line ? BREAKS[page->format] : end, indent, text);
    memset(before, ' ', indent);
    if (second_line)
        put_block(page, html ? "" : before, end, indent, second_line);
}

void page_definition(struct page *page, const char *term, size_t width, const char *meaning) {
    buffer_printf(&page->stream->buffer, "  %-*s  ", (int)width, term);
    wrap(page, meaning, width + 4);
    buffer_append(&page->stream->buffer, "\n", 1);
}

void page_swatch(struct page *page, enum bucket bucket, size_t count) {
    struct buffer *out = &page->stream->buffer;
    const struct bucket_style *style = &BUCKET_STYLES[bucket];
    if (page->format == PAGE_HTML) {
        buffer_printf(out, "<span style=\"color:%s\">", style->colour);
    } else if (page->colour) {
        buffer_printf(out, "\033[38;5;%um", style->terminal);
    } else {
        while (count-- > 0)
            buffer_append(out, &style->letter, 1);
        return;
    }
    while (count-- > 0)
        buffer_append_text(out, page->format == PAGE_HTML ? "█" : "▇");
    buffer_append_text(out, page->format == PAGE_HTML ? "</span>" : "\033[0m");
}

void page_legend(struct page *page, const struct breakdown *breakdown) {
    struct buffer *out = &page->stream->buffer;
    if (page->format == PAGE_MARKDOWN)
        page_separate(page);
    buffer_append_text(out, page->format == PAGE_HTML ? "<p>" : "");
    size_t column = 0;
    for (enum bucket bucket = 0; bucket < (int)BUCKETS; bucket++) {
        if (breakdown && breakdown->buckets[bucket] == 0)
            continue;
        char label[80];
        double share =
            breakdown ? metrics_ratio(breakdown->buckets[bucket], breakdown->core_cycles) : 0;
        size_t width = 1 + (size_t)snprintf(label, sizeof label, breakdown ? " %s %s" : " %s",
                                            BUCKET_NAMES[bucket], number_percent(share).text);
        bool full = page->format == PAGE_TEXT && column + 2 + width > page->width;
        buffer_append_text(out, column == 0 ? "" : full ? "\n" : "  ");
        column = (column == 0 || full ? 0 : column + 2) + width;
        page_swatch(page, bucket, 1);
        page_escape(page, out, label);
    }
    buffer_append_text(out, page->format == PAGE_HTML ? "</p>\n" : column ? "\n" : "");
}
