/* A progress line on standard error: only on a terminal, and only once work has taken a while. */
#pragma once

#include <stdbool.h>

#include "base/progress.h"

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
