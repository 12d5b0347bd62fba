#include "cli/qtrace/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text/number.h"
#include "cli/machine_options.h"
#include "cli/output.h"
#include "cli/qtrace/stop.h"
#include "cli/terminal.h"
#include "format/trace/losses.h"

const struct option_spec TRACE_OUTPUT_OPTION = {
    "output", 'o', "FILE",
    "The trace to write, or - for standard output; by default run.qtr. An existing one is kept as "
    "FILE.old"};

static bool move(const char *from, const char *to, bool *moved, struct error *error) {
    *moved = rename(from, to) == 0;
    return *moved || errno == ENOENT || FAIL_SYSTEM(error, "cannot keep %s as %s", from, to);
}

/* The file must still be at its path once it is locked, or another run has just moved it. */
static bool lock_old(const struct recording *recording, int descriptor, struct error *error) {
    struct stat opened, named;
    return (file_lock(descriptor) && fstat(descriptor, &opened) == 0 &&
            stat(recording->path, &named) == 0 && opened.st_ino == named.st_ino) ||
           FAIL(error, "cannot create %s: " FILE_IS_LOCKED, recording->name);
}

static const char *backup_message(const struct recording *recording) {
    if (!recording->moved_old)
        return "";
    return recording->old_goes_to_partial
               ? "; the incomplete trace before it is kept as .partial, and .old stays"
               : "; the trace before it is kept as .old";
}

static bool is_incomplete_trace(const char *path) {
    struct source source;
    struct trace trace = {0};
    struct notes notes = {0};
    struct error ignored;
    bool complete = true;
    if (source_open(&source, path, &ignored) && trace_open(&trace, &source, &ignored))
        trace_note_losses(&trace, &notes, &complete, &ignored);
    notes_release(&notes);
    trace_close(&trace);
    source_close(&source);
    return !complete;
}

/* Chooses the backup names for the existing file. Fails if one of them is an input. */
static bool choose_backup_names(struct recording *recording, const struct arguments *arguments,
                                struct error *error) {
    struct stat old;
    snprintf(recording->partial, sizeof recording->partial, "%s.partial", recording->path);
    if (!recording->is_file || access(recording->path, F_OK) != 0)
        return true;
    snprintf(recording->old, sizeof recording->old, "%s.old", recording->path);
    recording->old_goes_to_partial = stat(recording->old, &old) == 0 && S_ISREG(old.st_mode) &&
                                     is_incomplete_trace(recording->path) &&
                                     !is_incomplete_trace(recording->old);
    if (recording->old_goes_to_partial)
        memcpy(recording->old, recording->partial, sizeof recording->old);
    snprintf(recording->older, sizeof recording->older, "%s.replaced", recording->old);
    return output_check_not_input(recording->old, arguments, error) &&
           output_check_not_input(recording->older, arguments, error);
}

/* The last NAME.old is set aside too, until the input has proved good. An empty file, such as
 * mktemp makes, is not worth keeping and is written in place. */
static bool back_up_old(struct recording *recording, struct error *error) {
    if (!recording->is_file || stat(recording->path, &recording->before) != 0)
        return true;
    recording->was_empty = recording->before.st_size == 0;
    if (recording->was_empty)
        return true;
    int descriptor = open(recording->path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_SYSTEM(error, "cannot replace %s", recording->name);
    bool ok = lock_old(recording, descriptor, error) &&
              move(recording->old, recording->older, &recording->moved_older, error) &&
              move(recording->path, recording->old, &recording->moved_old, error);
    close(descriptor);
    return ok;
}

static void restore_backups(const struct recording *recording) {
    if (recording->moved_old)
        rename(recording->old, recording->path);
    if (recording->moved_older)
        rename(recording->older, recording->old);
}

static void discard(const struct recording *recording) {
    char made[PATH_MAX]; /* the path may have been a dangling link */
    if (recording->is_file && realpath(recording->path, made) &&
        (!recording->was_empty || truncate(made, 0) != 0))
        unlink(made);
    restore_backups(recording);
}

/* Paths lose their folders, since traces are passed around. */
static void describe_command(struct buffer *command, char *const *words) {
    for (char *const *word = words; *word; word++) {
        /* The name of an option stays, as in --machine=folder/mine.json. */
        size_t size = **word == '-' ? strcspn(*word, "=/") : 0;
        size_t kept = (*word)[size] == '=' ? size + 1 : 0;
        buffer_printf(command, "%s%.*s%s", word == words ? "" : " ", (int)kept, *word,
                      basename(*word + kept));
    }
}

/* One note to a line. A note that starts with the workload's path loses the folders. */
static void describe_notes(struct buffer *lines, const struct recorded_workload *workload) {
    size_t folders = (size_t)(basename(workload->name) - workload->name);
    for (size_t i = 0; i < workload->notes.count; i++) {
        const char *note = workload->notes.items[i];
        if (strncmp(note, workload->name, strlen(workload->name)) == 0)
            note += folders;
        for (; *note; note++)
            buffer_append(lines, *note == '\n' ? " " : note, 1);
        buffer_append_text(lines, "\n");
    }
}

static bool open_writer(struct recording *recording, const qtrace_options *options,
                        const char *workload_options, const char *notes, struct error *error) {
    if (strcmp(recording->path, "-") == 0 && isatty(STDOUT_FILENO))
        return FAIL(error, "a trace is binary, and standard output is a terminal; use a pipe");
    recording->stop = stop_on_signals();
    if (!back_up_old(recording, error)) {
        restore_backups(recording);
        return false;
    }
    qtrace_error cause;
    if ((recording->writer =
             qtrace_open_annotated(recording->path, options, workload_options, notes, &cause))) {
        if (recording->moved_old)
            chmod(recording->path, recording->before.st_mode & 0777);
        return true;
    }
    if (cause.system_error != EBUSY) /* or else the file is another run's */
        discard(recording);
    return FAIL(error, "%s", cause.message);
}

bool recording_open(struct recording *recording, const struct arguments *arguments,
                    const struct machine *machine, const struct recorded_workload *workload,
                    struct error *error) {
    *recording =
        (struct recording){.name = arguments_text(arguments, &TRACE_OUTPUT_OPTION, "run.qtr")};
    char *buckets = NULL, *description = json_dumps(machine->json, JSON_COMPACT);
    char *workload_options = json_dumps(workload->options, JSON_COMPACT);
    struct buffer command = {0}, notes = {0};
    describe_notes(&notes, workload);
    describe_command(&command, arguments->words);
    bool ok =
        (description || !machine->json || FAIL_MEMORY(error)) &&
        (workload_options || !workload->options || FAIL_MEMORY(error)) &&
        buffer_check(&command, error) && buffer_check(&notes, error) &&
        machine_options_buckets(&buckets, arguments, error) &&
        output_resolve(recording->path, &recording->is_file, recording->name, arguments, error) &&
        choose_backup_names(recording, arguments, error) &&
        (!recording->is_file || output_check_not_input(recording->partial, arguments, error));
    /* With its map inside, a trace gives the same buckets in every later release. */
    bool needs_map = !buckets && !json_object_get(machine->json, "buckets");
    qtrace_options options = {.machine = description,
                              .buckets = needs_map ? bucket_map_standard() : buckets,
                              .producer = "qtrace " QTRACE_VERSION,
                              .workload = basename(workload->name),
                              .command = buffer_text(&command),
                              .iterations = workload->iterations};
    ok = ok && open_writer(recording, &options, workload_options,
                           notes.size ? buffer_text(&notes) : NULL, error);
    free(workload_options);
    buffer_release(&notes);
    free(buckets);
    free(description);
    buffer_release(&command);
    return ok;
}

static void report_written(const struct recording *recording, bool interrupted) {
    struct stat file;
    const char *words =
        interrupted ? "Interrupted: wrote the run so far to" : "Incomplete: wrote what came to";
    bool whole = !interrupted && !recording->incomplete;
    if (recording->is_file && stat(recording->path, &file) == 0)
        terminal_say("%s %s (%s)%s", whole ? "Wrote" : words, recording->name,
                     number_bytes((double)file.st_size).text, backup_message(recording));
    else if (!whole)
        terminal_say("%s %s", words,
                     strcmp(recording->path, "-") == 0 ? "standard output" : recording->name);
}

/* Renames the new trace to NAME.partial, and restores the earlier traces. */
static bool keep_partial(const struct recording *recording, const char *cause,
                         struct error *error) {
    if (!recording->is_file)
        return false;
    /* If the previous trace was moved to .partial, swap it with the new one. */
    bool swaps = recording->old_goes_to_partial && recording->moved_old;
    if (rename(recording->path, swaps ? recording->older : recording->partial) != 0)
        return false;
    if (swaps) {
        rename(recording->old, recording->path);
        rename(recording->older, recording->old);
    } else {
        restore_backups(recording);
    }
    error_set(error,
              "%s; the earlier traces are as they were, and the part written is kept as .partial",
              cause);
    return true;
}

/* The new trace must be on the disk before an older one is deleted. */
static bool sync_trace(const struct recording *recording, qtrace_error *cause) {
    int descriptor = recording->is_file ? open(recording->path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return true;
    bool synced = file_sync(descriptor) && file_sync_folder(recording->path);
    cause->system_error = errno;
    snprintf(cause->message, sizeof cause->message, "cannot write %s: %s", recording->name,
             strerror(cause->system_error));
    close(descriptor);
    return synced;
}

enum exit_status recording_close(struct recording *recording, bool ok, struct error *error) {
    bool interrupted = *recording->stop, whole = ok && !interrupted && !recording->incomplete;
    qtrace_error cause;
    bool closed = whole ? qtrace_close(recording->writer, &cause)
                        : qtrace_close_interrupted(recording->writer, &cause);
    if (!ok || (!closed && !cause.system_error)) {
        if (ok)
            error_set(error, "%s", cause.message);
        struct error fault = *error;
        if (!recording->irreplaceable || !keep_partial(recording, fault.message, error))
            discard(recording);
        return STATUS_FAILED;
    }
    if (!closed || !sync_trace(recording, &cause)) {
        /* On a full disk, a second try must not delete the last good trace. */
        if (!recording->moved_older || !keep_partial(recording, cause.message, error))
            error_set(error, "%s%s", cause.message, backup_message(recording));
        return STATUS_FAILED;
    }
    if (recording->moved_older)
        unlink(recording->older);
    report_written(recording, interrupted);
    return whole ? STATUS_DONE : STATUS_INCOMPLETE;
}
