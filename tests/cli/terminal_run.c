#include "tests/cli/terminal_run.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "report/output/escape.h"

const char *run_on_terminal(unsigned short width, const char *const *words) {
    int screen = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(screen >= 0 && unlockpt(screen) == 0);
    int terminal = open(ptsname(screen), O_RDWR | O_NOCTTY | O_CLOEXEC);
    struct termios mode = {0};
    assert_true(terminal >= 0 && tcgetattr(terminal, &mode) == 0);
    cfmakeraw(&mode);
    assert_int_equal(tcsetattr(terminal, TCSANOW, &mode), 0);
    assert_int_equal(ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_col = width}), 0);
    setenv("NO_COLOR", "1", 1);
    pid_t child = run_start(-1, terminal, words);
    close(terminal);
    struct buffer out = {0};
    char bytes[4096];
    for (ssize_t size; (size = read(screen, bytes, sizeof bytes)) > 0;)
        buffer_append(&out, bytes, (size_t)size);
    close(screen);
    expect_status(0, run_wait(child));
    const char *text = text_printf("%s", buffer_text(&out));
    buffer_release(&out);
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1)
        if (printed_width(line, (size_t)(end - line)) > width)
            fail_msg("wider than %u columns: %.*s", width, (int)(end - line), line);
    return text;
}

void assert_summary_fits(const char *path) {
    for (unsigned short width = 80; width <= 100; width += 20) {
        const char *text = RUN_ON_TERMINAL(width, "qprof", "summarize", path);
        size_t lines = 0;
        for (const char *at = text; *at; at++)
            lines += *at == '\n';
        if (lines > 60)
            fail_msg("%zu lines:\n%s", lines, text);
        assert_contains(text, "\nMore: --all ");
    }
    RUN_ON_TERMINAL(80, "qprof", "summarize", path, "--all");
}
