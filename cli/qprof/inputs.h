/* What every qprof command does first and last: read the common options, load its inputs, and
 * report notes and an exit status. */
#pragma once

#include "analyze/diff/compare.h"
#include "analyze/import/load.h"
#include "analyze/sites/site_profile.h"
#include "cli/command.h"
#include "cli/machine_options.h"
#include "cli/terminal.h"
#include "report/plot/chart.h"

extern const struct option_spec REGION_OPTION, TOP_OPTION, JSON_OPTION, CSV_OPTION, MARKDOWN_OPTION;
extern const struct option_spec GROUP_BY_OPTION, COUNTERS_OPTION, MATCH_OPTION;
extern const struct option_spec FROM_OPTION, TO_OPTION, CORE_OPTION;

/* For a command's table of options. */
#define INPUT_OPTIONS &BUCKETS_OPTION, &MACHINE_OPTION, &SET_OPTION, &THREADS_OPTION
#define SITE_VIEW_OPTIONS                                                                          \
    &REGION_OPTION, &CORE_OPTION, &FROM_OPTION, &TO_OPTION, &TOP_OPTION, &JSON_OPTION,             \
        &CSV_OPTION, INPUT_OPTIONS

enum output_style { STYLE_TABLE, STYLE_JSON, STYLE_CSV, STYLE_MARKDOWN };

struct inputs {
    const struct arguments *arguments;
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
    struct scope scope;        /* by inputs_read_scope */
    struct diff diff;          /* by inputs_compare */
    struct site_profile sites; /* by inputs_scan_sites */
    struct timeline timeline;  /* by inputs_scan_timeline */

    struct machine machine;
    char *buckets;
};

/* Calls inputs_init, the command's `work` and inputs_finish. */
enum exit_status inputs_run(const struct arguments *arguments, struct error *error);

/* Reads the common options. Call inputs_finish whatever the result. */
bool inputs_init(struct inputs *inputs, const struct arguments *arguments, struct error *error);

/* Makes `source` the operand's file. It stays open until another is, so that a pipe can be read
 * again. */
bool inputs_open(struct inputs *inputs, const char *path, struct error *error);

/* Adds a run for each file, with the regions that --region picks. It is an error if that picks
 * nothing in any of them. */
bool inputs_load(struct inputs *inputs, const char *const *paths, size_t count,
                 struct error *error);

/* The same, and if there are two files, compares them as --match says. */
bool inputs_compare(struct inputs *inputs, const char *const *paths, size_t count,
                    struct error *error);

/* For a command that takes a trace or a profile: opens the file, and loads it unless it is a trace.
 */
bool inputs_open_any(struct inputs *inputs, const char *path, struct error *error);

/* Whether the last file is a trace, or has tasks from which inputs_open_trace makes one. */
bool inputs_have_events(const struct inputs *inputs);

/* For a command that reads events itself: opens the trace, and fills `described` as
 * trace_profile_describe does. Pass `load.threads` and `load.progress` to the scans. */
bool inputs_open_trace(struct inputs *inputs, const char *path, struct error *error);

/* After the last scan of that trace: adds its losses to `described`. */
bool inputs_note_losses(struct inputs *inputs, struct error *error);

/* Reads --region, --core, --from and --to. A time counts from the cycle `origin`, and needs
 * `cycles_per_nanosecond` not to be NaN. The second takes both from the open trace. */
bool inputs_read_scope(struct inputs *inputs, uint64_t origin, double cycles_per_nanosecond,
                       struct error *error);
bool inputs_read_trace_scope(struct inputs *inputs, struct error *error);

/* Opens the command's trace, which must have sites, and reads the scope; then sums it by site. */
bool inputs_open_sites(struct inputs *inputs, struct error *error);
bool inputs_scan_sites(struct inputs *inputs, struct error *error);

/* Sums the trace that was opened last for its chart. Reads only the blocks that the scope needs. */
bool inputs_scan_timeline(struct inputs *inputs, struct error *error);

/* All that has been loaded, to draw from. */
struct chart_input inputs_for_charts(const struct inputs *inputs, size_t most_rows);

/* If `ok`, writes out the stream, prints the inputs' notes and gives STATUS_DONE or
 * STATUS_INCOMPLETE. Releases all. */
enum exit_status inputs_finish(struct inputs *inputs, bool ok, struct error *error);
