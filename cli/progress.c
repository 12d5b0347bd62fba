
#include <sys/stat.h>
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

/* Judges by the pace since the last sample, because a simulation leaps where it skips. Samples are
 * taken at about half a second, and whenever the time has doubled. */
static void warn_if_long(struct progress_line *line, double elapsed, double fraction) {
    struct progress_sample last = line->sample;
    if (elapsed < fmax(QUIET_SECONDS, 2 * last.seconds) || fraction <= last.fraction)
        return;
    struct stat file;
    double bytes = line->output && stat(line->output, &file) == 0 ? (double)file.st_size : 0;
    line->sample = (struct progress_sample){elapsed, fraction, bytes};
    double samples_left = (1 - fraction) / (fraction - last.fraction);
    double all_seconds = elapsed + samples_left * (elapsed - last.seconds);
    double all_bytes = bytes + samples_left * (bytes - last.bytes);
    if (last.seconds > 0 && terminal_is_long(all_seconds, all_bytes)) {
        progress_line_finish(line);
        terminal_warn_if_long(line->work, all_seconds, all_bytes, line->advice);
        line->advice = NULL;
    }
}

static void draw(struct progress *progress, double fraction) {
    struct progress_line *line = (struct progress_line *)progress;
    double time = now(), elapsed = time - line->started;
    if (line->advice)
        warn_if_long(line, elapsed, fraction);
    if (!line->is_live || elapsed < QUIET_SECONDS || time - line->drawn < REDRAW_SECONDS ||
        fraction <= 0)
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
    *line = (struct progress_line){.progress = {draw},
                                   .activity = activity,
                                   .started = now(),
                                   .is_live = terminal_is_live(STDERR_FILENO)};
    return line->is_live ? &line->progress : NULL;
}

struct progress *progress_line_warn_if_long(struct progress_line *line, const char *work,
                                            const char *advice) {
    line->work = work;
    line->advice = advice;
    return &line->progress;
}

void progress_line_finish(struct progress_line *line) {
    if (line->visible)
        fputs("\r\033[K", stderr);
    line->visible = false;
}
