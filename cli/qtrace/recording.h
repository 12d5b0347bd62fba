/* The output of `record` and `pack`. The trace is written in place, so that it can be read while
 * it grows and after a crash. What was there before is kept as NAME.old, or as NAME.partial if it
 * is an incomplete trace that would push a whole one out. */
#pragma once

#include <limits.h>
#include <qtrace.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "base/notes.h"
#include "base/progress.h"
#include "base/source.h"
#include "cli/command.h"
#include "format/machine/machine.h"

extern const struct option_spec TRACE_OUTPUT_OPTION;

struct recording {
    qtrace_writer *writer;
    const atomic_bool *stop; /* set by Ctrl-C or SIGTERM: stop recording soon, then close */
    const char *name;
    /* The caller may set these before it closes. */
    bool incomplete;    /* the input was only a part of its run */
    bool irreplaceable; /* the input cannot be read again, so even a bad one is kept as .partial */

    /* NAME; where the previous trace goes; where its backup waits; and NAME.partial. */
    char path[PATH_MAX], old[PATH_MAX + 16], older[PATH_MAX + 32], partial[PATH_MAX + 16];
    struct stat before; /* of the file that was there */
    bool is_file, was_empty, moved_old, moved_older;
    bool old_goes_to_partial; /* so `old` holds NAME.partial */
};

/* What a trace says of its workload. All but the name may be zero. */
struct recorded_workload {
    const char *name;
    uint64_t iterations;
    const json_t *options; /* an object: what shaped it */
    struct notes notes;
};

/* Embeds the machine (whose `json` may be NULL), the bucket map of --buckets, the workload's name
 * and the command line, both without folders. After success, call recording_close exactly once. */
bool recording_open(struct recording *recording, const struct arguments *arguments,
                    const struct machine *machine, const struct recorded_workload *workload,
                    struct error *error);

/* `ok` is false if the input turned out to be bad, with the cause in `error`: then the new file is
 * removed, and the old ones are put back. A failed write is reported from here, and keeps the part
 * that was written. Says on standard error what it wrote. */
enum exit_status recording_close(struct recording *recording, bool ok, struct error *error);

/* Records every row, or those up to an interrupt. An error names the line; the writer then holds
 * only the rows before it. */
bool events_csv_record(const struct source *source, struct recording *recording,
                       struct progress *progress, struct error *error);
