/* Talking to the user: results on standard output, and everything else on standard error. */
#pragma once

#include "base/notes.h"
#include "report/output/page.h"

/* A text page with the width and colour that the stream's file allows. */
struct page terminal_page(struct stream *stream);

/* One line on standard error. Control characters in it are escaped. */
void terminal_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Prints each note, prefixed with `file` unless that is NULL. */
void terminal_notes(const char *file, const struct notes *notes);

/* Whether the descriptor is a terminal that can move its cursor. */
bool terminal_is_live(int descriptor);
