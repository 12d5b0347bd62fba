/* Headings, paragraphs and tables for people to read: on a terminal, in Markdown or in HTML. All
 * text given here is plain, and is escaped on its way out. Failures show in stream_close. */
#pragma once

#include "analyze/metrics/metrics.h"
#include "report/output/stream.h"

enum page_format { PAGE_TEXT, PAGE_MARKDOWN, PAGE_HTML };
enum { PAGE_WIDTH = 100 };

struct page {
    struct stream *stream;
    enum page_format format;
    size_t width; /* of a PAGE_TEXT */
    bool colour;  /* whether a PAGE_TEXT uses colour */
    bool started; /* whether anything has been written */
};

/* One colour for each bucket, wherever it is drawn. */
struct bucket_style {
    const char *colour; /* "#rrggbb" */
    unsigned terminal;  /* the nearest of a terminal's 256 */
    char letter;        /* stands for it where there is no colour */
};

extern const struct bucket_style BUCKET_STYLES[BUCKETS];

void page_heading(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* A paragraph has a blank line before it. A line does not, which suits a table's caption. */
void page_paragraph(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
void page_line(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* One item of a numbered list; the first is number 1. `second_line` may be NULL. */
void page_item(struct page *page, size_t number, const char *text, const char *second_line);

/* For a PAGE_TEXT: one of our own terms, padded to `width`, with what it means beside it. */
void page_definition(struct page *page, const char *term, size_t width, const char *meaning);

/* A line that gives each bucket's mark in a bar, and its share of the row if one is given. */
void page_legend(struct page *page, const struct breakdown *breakdown);

/* For report/output/table.c. */
void page_separate(struct page *page);
void page_escape(const struct page *page, struct buffer *out, const char *text);
void page_swatch(struct page *page, enum bucket bucket, size_t count);
