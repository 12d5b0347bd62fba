#include "cli/standard_streams.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"

/* Global, like stdout and stderr themselves. */
static struct standard_file {
    int descriptor;
    atomic_bool abandoned;
} output = {.descriptor = STDOUT_FILENO}, errors = {.descriptor = STDERR_FILENO};

static ssize_t write_standard(void *cookie, const char *bytes, size_t size) {
    struct standard_file *standard = cookie;
    if (!standard->abandoned && !file_write(standard->descriptor, bytes, size)) {
        if (errno != EPIPE)
            return 0;
        standard->abandoned = true;
    }
    return (ssize_t)size;
}

static bool replace(FILE **stream, struct standard_file *standard, int buffering) {
    FILE *file = fopencookie(standard, "w", (cookie_io_functions_t){.write = write_standard});
    if (!file)
        return false;
    setvbuf(file, NULL, buffering, 0);
    standard->abandoned = false;
    *stream = file;
    return true;
}

bool standard_streams_replace(struct standard_streams *saved) {
    *saved = (struct standard_streams){stdout, stderr};
    return replace(&stdout, &output, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF) &&
           replace(&stderr, &errors, _IONBF);
}

static void restore(FILE **stream, FILE *saved) {
    if (*stream != saved)
        fclose(*stream);
    *stream = saved;
}

void standard_streams_restore(const struct standard_streams *saved) {
    restore(&stdout, saved->output);
    restore(&stderr, saved->errors);
}

const atomic_bool *standard_output_abandoned(void) {
    return &output.abandoned;
}
