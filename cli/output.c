#include "cli/output.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/machine_options.h"
#include "format/trace/trace.h"

/* Global, because a signal handler takes no argument of ours. */
static const char *_Atomic unfinished;

static void remove_unfinished(int number) {
    const char *path = unfinished;
    if (path)
        unlink(path);
    raise(number);
}

static void remove_on_signals(const char *path) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    unfinished = path;
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        struct sigaction action;
        if (sigaction(SIGNALS[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_handler = remove_unfinished;
            action.sa_flags = (int)SA_RESETHAND;
            sigaction(SIGNALS[i], &action, NULL);
        }
    }
}

/* The path "-" stands for the descriptor `standard`. */
static bool is_same_file(const char *path, int standard, const struct stat *file) {
    struct stat other;
    return (strcmp(path, "-") == 0 ? fstat(standard, &other) : stat(path, &other)) == 0 &&
           other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

bool output_check_not_input(const char *path, const struct arguments *arguments,
                            struct error *error) {
    struct stat file;
    if (stat(path, &file) != 0)
        return true;
    bool is_input = false;
    for (size_t i = 0; i < arguments->operands.count; i++)
        is_input |= is_same_file(arguments->operands.items[i], STDIN_FILENO, &file);
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *given = &arguments->options.items[i];
        if (given->spec == &MACHINE_OPTION || given->spec == &BUCKETS_OPTION)
            is_input |= is_same_file(given->value, STDIN_FILENO, &file);
    }
    return !is_input || FAIL(error, "%s is an input of this command; give -o another name", path);
}

/* Fails if the file is a trace, or cannot be read and so might be one. */
static bool check_not_trace(const char *path, struct error *error) {
    struct source source;
    if (access(path, F_OK) != 0)
        return true;
    if (!source_open(&source, path, error))
        return FAIL_AT(error, "cannot tell whether -o would replace a trace");
    bool is_trace = trace_recognise(&source);
    source_close(&source);
    return !is_trace || FAIL(error, "%s is a trace; give -o another name", path);
}

bool output_resolve(char resolved[PATH_MAX], bool *is_file, const char *path,
                    const struct arguments *arguments, struct error *error) {
    struct stat old;
    bool standard = strcmp(path, "-") == 0, exists = !standard && stat(path, &old) == 0;
    *is_file = !standard && (!exists || S_ISREG(old.st_mode));
    if (!*path || strlen(path) >= PATH_MAX - 32)
        return FAIL(error, "the output's name is %s", *path ? "too long" : "empty");
    if (exists && *is_file && !output_check_not_input(path, arguments, error))
        return false;
    /* A name such as /dev/stdout may lead to the file that the shell redirected output to. Write to
     * it as standard output, instead of replacing it. */
    if (exists && is_same_file("-", STDOUT_FILENO, &old)) {
        path = "-";
        *is_file = false;
    }
    if (!exists || !*is_file || !realpath(path, resolved))
        snprintf(resolved, PATH_MAX, "%s", path);
    return true;
}

/* The new file gets the old one's permissions, or those that any new file would. */
static FILE *open_temporary(struct output *output) {
    snprintf(output->temporary, sizeof output->temporary, "%.*s.qtrace-XXXXXX",
             (int)(basename(output->path) - output->path), output->path);
    int descriptor = mkostemp(output->temporary, O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    mode_t mask = umask(0);
    umask(mask);
    struct stat old;
    fchmod(descriptor, stat(output->path, &old) == 0 ? old.st_mode & 0777 : 0666 & ~mask);
    FILE *file = fdopen(descriptor, "w");
    if (file) {
        remove_on_signals(output->temporary);
    } else {
        close(descriptor);
        unlink(output->temporary);
    }
    return file;
}

bool output_open(struct output *output, const char *path, const struct arguments *arguments,
                 struct error *error) {
    bool is_file;
    if (!output_resolve(output->path, &is_file, path, arguments, error) ||
        (is_file && !check_not_trace(path, error)))
        return false;
    bool standard = strcmp(output->path, "-") == 0;
    output->name = standard ? "standard output" : path;
    output->temporary[0] = '\0';
    output->file = standard ? stdout : is_file ? open_temporary(output) : fopen(path, "we");
    return output->file || FAIL_SYSTEM(error, "cannot create %s", path);
}

bool output_close(struct output *output, bool ok, struct error *error) {
    bool written = fflush(output->file) == 0 && !ferror(output->file) &&
                   (!ok || !output->temporary[0] || file_sync(fileno(output->file)));
    written &= output->file == stdout || fclose(output->file) == 0;
    ok = ok && (written || FAIL_SYSTEM(error, "cannot write %s", output->name));
    if (output->temporary[0]) {
        ok = ok &&
             ((rename(output->temporary, output->path) == 0 && file_sync_folder(output->path)) ||
              FAIL_SYSTEM(error, "cannot replace %s", output->name));
        if (!ok)
            unlink(output->temporary);
        unfinished = NULL;
    }
    return ok;
}
