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
bool terminal_is_long(double seconds, double bytes);

/* Whether the descriptor is a terminal that can move its cursor. */
bool terminal_is_live(int descriptor);

/* A progress line on standard error: only on a terminal, and only once work has taken a while. */
struct progress_line {
    struct progress progress;
    const char *activity;
    double started, drawn;     /* in seconds */
    const char *work, *advice; /* of a warning that may yet be due; or NULL */
    const char *output;        /* the file whose growth counts for it; or NULL */
    struct progress_sample {
        double seconds, fraction, bytes;
    } sample;
    bool is_live, visible;
};

/* `activity` is a word such as "recording". Returns what to pass to the work; it may be NULL. */
struct progress *progress_line_start(struct progress_line *line, const char *activity);

/* For work whose length is not known beforehand: calls terminal_warn_if_long() as soon as its pace
 * tells, which takes a second. Returns what to pass to the work. */
struct progress *progress_line_warn_if_long(struct progress_line *line, const char *work,
                                            const char *advice);

/* Wipes the line. */
void progress_line_finish(struct progress_line *line);
