/* Keeps users' text as text, wherever it goes. Bytes that are not UTF-8 become U+FFFD, except in
 * CSV, which must read back exactly. The program's LC_CTYPE must be a UTF-8 one. */
#pragma once

#include <wchar.h>

#include "base/buffer.h"

/* With its quotes. */
void escape_json(struct buffer *out, const char *text);

/* One cell, quoted if need be. What a spreadsheet would take for a formula gets a ' in front. */
void escape_csv(struct buffer *out, const char *text);

/* One printable line: controls, and marks that reorder text, are spelt out as \n or \x1b. */
void escape_terminal(struct buffer *out, const char *text);

/* As for the terminal, and safe in the text and quoted attributes of HTML and SVG. */
void escape_html(struct buffer *out, const char *text);

/* As for the terminal, and safe in Markdown, a table's cells included. */
void escape_markdown(struct buffer *out, const char *text);

/* The columns that the first `size` bytes of printable text take on a terminal. */
size_t printed_width(const char *text, size_t size);

/* The bytes of the first characters that fit into `*width`, which is reduced by theirs. */
size_t printed_take(const char *text, size_t size, size_t *width);

/* Appends printable text, with its middle replaced by "…" if it is wider than `width`. */
void printed_shorten(struct buffer *out, const char *text, size_t width);
