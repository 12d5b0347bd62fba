#include "cli/terminal.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "report/output/escape.h"

enum { LEAST_WIDTH = 60 };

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
