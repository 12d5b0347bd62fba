
#include <time.h>
#include <unistd.h>

#include "cli/terminal.h"

static const double QUIET_SECONDS = 0.5, REDRAW_SECONDS = 0.1;
enum { BAR_WIDTH = 24 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void draw(struct progress *progress, double fraction) {
    struct progress_line *line = (struct progress_line *)progress;
    double time = now(), elapsed = time - line->started;
    if (elapsed < QUIET_SECONDS || time - line->drawn < REDRAW_SECONDS || fraction <= 0)
        return;
    fraction = fmin(fraction, 1);
    line->drawn = time;
    line->visible = true;
    double left = ceil(elapsed * (1 - fraction) / fraction);
    fprintf(stderr, "\r%s [%-*.*s] %3.0f%%, about %.0f:%02.0f left\033[K", line->activity,
            BAR_WIDTH, (int)(fraction * BAR_WIDTH),
            "========================", floor(100 * fraction), floor(left / 60), fmod(left, 60));
}

struct progress *progress_line_start(struct progress_line *line, const char *activity) {
    *line = (struct progress_line){.progress = {draw}, .activity = activity, .started = now()};
    return terminal_is_live(STDERR_FILENO) ? &line->progress : NULL;
}

void progress_line_finish(struct progress_line *line) {
    if (line->visible)
        fputs("\r\033[K", stderr);
    line->visible = false;
}
