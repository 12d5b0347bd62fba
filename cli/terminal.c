#include "cli/terminal.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text/number.h"
#include "report/output/escape.h"

enum { LEAST_WIDTH = 60 };

bool terminal_is_long(double seconds, double bytes) {
    return seconds > 60 || bytes > 1e9;
}

void terminal_warn_if_long(const char *work, double seconds, double bytes, const char *advice) {
    static const struct {
        double seconds;
        const char *name;
    } UNITS[] = {
        {1, "seconds"}, {60, "minutes"}, {3600, "hours"}, {86400, "days"}, {31557600, "years"}};
    if (!terminal_is_long(seconds, bytes))
        return;
    size_t unit = COUNT_OF(UNITS) - 1;
    while (unit > 0 && seconds < 2 * UNITS[unit].seconds)
        unit--;
    terminal_say("warning: %s will take an estimated %s %s%s%s; %s", work,
                 number_fixed(MAX(seconds / UNITS[unit].seconds, 2), 0).text, UNITS[unit].name,
                 bytes > 0 ? " and write " : "", bytes > 0 ? number_bytes(bytes).text : "", advice);
}

bool terminal_is_live(int descriptor) {
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

struct page terminal_page(struct stream *stream) {
    int descriptor = stream->file == stdout   ? STDOUT_FILENO
                     : stream->file == stderr ? STDERR_FILENO
                                              : -1;
    const char *no_colour = getenv("NO_COLOR");
    struct winsize window = {0};
    ioctl(descriptor, TIOCGWINSZ, &window);
    return (struct page){
        .stream = stream,
        .format = PAGE_TEXT,
        .width = window.ws_col ? (size_t)MAX(window.ws_col, LEAST_WIDTH) : PAGE_WIDTH,
        .colour = terminal_is_live(descriptor) && !(no_colour && *no_colour),
    };
}

void terminal_say(const char *format, ...) {
    struct buffer plain = {0}, safe = {0};
    BUFFER_PRINTF_ARGUMENTS(&plain, format);
    escape_terminal(&safe, buffer_text(&plain));
    fprintf(stderr, "%s\n", plain.failed || safe.failed ? "out of memory" : buffer_text(&safe));
    buffer_release(&plain);
    buffer_release(&safe);
}

void terminal_notes(const char *file, const struct notes *notes) {
    for (size_t i = 0; i < notes->count; i++)
        terminal_say("note: %s%s%s", file ? file : "", file ? ": " : "", notes->items[i]);
}
