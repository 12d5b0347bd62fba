/* What every qprof command does first and last: read the common options, load its inputs, and
 * report notes and an exit status. */
#pragma once

#include "analyze/import/load.h"
#include "cli/command.h"
#include "cli/machine_options.h"
#include "cli/progress.h"
#include "format/trace/trace.h"
#include "report/summarize/summary.h"

extern const struct option_spec REGION_OPTION, TOP_OPTION, JSON_OPTION, CSV_OPTION, MARKDOWN_OPTION;
extern const struct option_spec GROUP_BY_OPTION, COUNTERS_OPTION;

/* For a command's table of options. */
#define INPUT_OPTIONS &BUCKETS_OPTION, &MACHINE_OPTION, &SET_OPTION, &THREADS_OPTION

enum output_style { STYLE_TABLE, STYLE_JSON, STYLE_CSV, STYLE_MARKDOWN };

struct inputs {
    struct load_options load; /* a command may add to these before it loads */
    struct globs regions;     /* of --region */
    const char *counters;     /* the glob of --counters, or NULL */
    enum output_style style;
    size_t top; /* of --top: the most rows that a table shows */
    struct progress_line progress;
    struct stream stream; /* standard output, which inputs_finish closes */
    struct page page;     /* written to `stream`, in the style asked for */

    ARRAY(struct run) runs; /* filled by inputs_load */
    const char *path;       /* the operand that was opened last */
    struct source source;   /* and its file */
    struct trace trace;     /* these two by inputs_open_trace */
    struct profile described;

    struct machine machine;
    char *buckets;
};

/* Reads the common options. Call inputs_finish whatever the result. */
bool inputs_init(struct inputs *inputs, const struct arguments *arguments, struct error *error);

/* Makes `source` the operand's file. It stays open until another is, so that a pipe can be read
 * again. */
bool inputs_open(struct inputs *inputs, const char *path, struct error *error);

/* Adds a run for each file, with the regions that --region picks. It is an error if that picks
 * nothing in any of them. */
bool inputs_load(struct inputs *inputs, const char *const *paths, size_t count,
                 struct error *error);

/* For a command that reads events itself: opens the trace, and fills `described` as
 * trace_profile_describe does. Pass `load.threads` and `load.progress` to the scans. */
bool inputs_open_trace(struct inputs *inputs, const char *path, struct error *error);

/* After the last scan of that trace: adds its losses to `described`. */
bool inputs_note_losses(struct inputs *inputs, struct error *error);

/* If `ok`, writes out the stream, prints the inputs' notes and gives STATUS_DONE or
 * STATUS_INCOMPLETE. Releases all. */
enum exit_status inputs_finish(struct inputs *inputs, bool ok, struct error *error);
