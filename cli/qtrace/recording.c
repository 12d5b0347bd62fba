#include "cli/qtrace/recording.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/machine_options.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "format/text/number.h"

const struct option_spec TRACE_OUTPUT_OPTION = {
    "output", 'o', "FILE",
    "The trace to write, or - for standard output; by default run.qtr. An existing one is kept as "
    "FILE.old"};

/* A signal handler can reach nothing but a global. */
static atomic_bool stop_requested;

static void request_stop(int number) {
    (void)number;
    stop_requested = true;
}

/* `timeout` and shells send a signal twice, so a second one must not end the program. */
static void stop_on_signals(void) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        if (signal(SIGNALS[i], request_stop) == SIG_IGN && SIGNALS[i] == SIGHUP)
            signal(SIGHUP, SIG_IGN); /* under nohup */
}

static bool move(const char *from, const char *to, bool *moved, struct error *error) {
    *moved = rename(from, to) == 0;
    return *moved || errno == ENOENT || FAIL_SYSTEM(error, "cannot keep %s as %s", from, to);
}

/* The last NAME.old is set aside too, until the input has proved good. */
static bool keep_old(struct recording *recording, struct error *error) {
    snprintf(recording->old, sizeof recording->old, "%s.old", recording->path);
    snprintf(recording->older, sizeof recording->older, "%s.old.replaced", recording->path);
    return !recording->is_file || access(recording->path, F_OK) != 0 ||
           (move(recording->old, recording->older, &recording->moved_older, error) &&
            move(recording->path, recording->old, &recording->moved_old, error));
}

static void put_old_back(const struct recording *recording) {
    if (recording->moved_old)
        rename(recording->old, recording->path);
    if (recording->moved_older)
        rename(recording->older, recording->old);
}

static void discard(const struct recording *recording) {
    if (recording->is_file)
        unlink(recording->path);
    put_old_back(recording);
}

/* Files by their last name only: a trace is passed around, and needs no one's folders. */
static void describe_command(struct buffer *command, char *const *words) {
    for (char *const *word = words; *word; word++) {
        const char *slash = strrchr(*word, '/');
        buffer_printf(command, "%s%s", word == words ? "" : " ", slash ? slash + 1 : *word);
    }
}

static bool open_writer(struct recording *recording, const qtrace_options *options,
                        struct error *error) {
    qtrace_error cause;
    if (!keep_old(recording, error)) {
        put_old_back(recording);
        return false;
    }
    stop_on_signals();
    if ((recording->writer = qtrace_open(recording->path, options, &cause)))
        return true;
    discard(recording);
    return FAIL(error, "%s", cause.message);
}

bool recording_open(struct recording *recording, const struct arguments *arguments,
                    const struct machine *machine, const char *workload, struct error *error) {
    *recording =
        (struct recording){.stop = &stop_requested,
                           .name = arguments_text(arguments, &TRACE_OUTPUT_OPTION, "run.qtr")};
    if (strcmp(recording->name, "-") == 0 && isatty(STDOUT_FILENO))
        return FAIL(error, "a trace is binary, and standard output is a terminal; use a pipe");
    char *buckets = NULL, *description = json_dumps(machine->json, JSON_COMPACT);
    struct buffer command = {0};
    describe_command(&command, arguments->words);
    bool ok =
        (description || !machine->json || FAIL_MEMORY(error)) && buffer_check(&command, error) &&
        machine_options_buckets(&buckets, arguments, error) &&
        output_resolve(recording->path, &recording->is_file, recording->name, arguments, error);
    /* With its map inside, a trace gives the same buckets in every later release. */
    bool needs_map = !buckets && !json_object_get(machine->json, "buckets");
    qtrace_options options = {.machine = description,
                              .buckets = needs_map ? bucket_map_standard() : buckets,
                              .producer = "qtrace " QTRACE_VERSION,
                              .workload = workload,
                              .command = buffer_text(&command)};
    ok = ok && open_writer(recording, &options, error);
    free(buckets);
    free(description);
    buffer_release(&command);
    return ok;
}

static void say_written(const struct recording *recording, bool interrupted) {
    struct stat file;
    if (recording->is_file && stat(recording->path, &file) == 0)
        terminal_say("%s %s (%s)%s", interrupted ? "Interrupted: wrote the run so far to" : "Wrote",
                     recording->name, number_bytes((double)file.st_size).text,
                     recording->moved_old ? "; the trace before it is kept as .old" : "");
    else if (interrupted)
        terminal_say("Interrupted: wrote the run so far");
}

enum exit_status recording_close(struct recording *recording, bool ok, struct error *error) {
    bool interrupted = *recording->stop;
    qtrace_error cause;
    bool closed = ok && !interrupted ? qtrace_close(recording->writer, &cause)
                                     : qtrace_close_interrupted(recording->writer, &cause);
    if (!ok || (!closed && !cause.system_error)) {
        discard(recording);
        if (ok)
            error_set(error, "%s", cause.message);
        return STATUS_FAILED;
    }
    if (recording->moved_older)
        unlink(recording->older);
    if (!closed) {
        error_set(error, "%s%s", cause.message,
                  recording->moved_old ? "; the trace before it is kept as .old" : "");
        return STATUS_FAILED;
    }
    say_written(recording, interrupted);
    return interrupted ? STATUS_INCOMPLETE : STATUS_DONE;
}
