/* Talking to the user: results on standard output, and everything else on standard error. */
#pragma once

#include "base/notes.h"
#include "base/progress.h"
#include "report/output/page.h"

/* A text page with the width and colour that the stream's file allows. */
struct page terminal_page(struct stream *stream);

/* One line on standard error. Control characters in it are escaped. */
void terminal_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Prints each note, prefixed with `file` unless that is NULL. */
void terminal_notes(const char *file, const struct notes *notes);

/* Warns, on a terminal or not, if `work` is estimated to take over a minute or to write over 1 GB.
 * Call it before the work starts. `advice` says what the user could do instead. */
void terminal_warn_if_long(const char *work, double seconds, double bytes, const char *advice);

/* Whether the descriptor is a terminal that can move its cursor. */
bool terminal_is_live(int descriptor);

/* A progress line on standard error: only on a terminal, and only once work has taken a while. */
struct progress_line {
    struct progress progress;
    const char *activity;
    double started, drawn; /* in seconds */
    bool visible;
};

/* `activity` is a word such as "recording". Returns what to pass to the work; it may be NULL. */
struct progress *progress_line_start(struct progress_line *line, const char *activity);

/* Wipes the line. */
void progress_line_finish(struct progress_line *line);
