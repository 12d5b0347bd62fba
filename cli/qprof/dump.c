#include <unistd.h>

#include "cli/qprof/inputs.h"
#include "cli/standard_streams.h"
#include "cli/terminal.h"
#include "report/dump/dump.h"

/* Each thread holds megabytes of text, and more of them would only wait for their turn to write. */
enum { MOST_THREADS = 16 };

/* For the estimate of a long dump's time: roughly what one thread formats. */
#define BYTES_PER_SECOND 1e9

static bool dump(struct inputs *inputs, struct error *error) {
    const char *path = inputs->arguments->operands.items[0];
    if (!inputs_open_any(inputs, path, error) || !inputs_open_trace(inputs, path, error))
        return false;
    /* A dump needs no machine or bucket map, so a malformed one takes nothing from it. */
    inputs->described.complete = inputs->runs.count == 0 || inputs->runs.items->profile.complete;
    double bytes = events_csv_estimate(&inputs->trace).bytes;
    terminal_warn_if_long("this dump", bytes / BYTES_PER_SECOND, bytes,
                          "summarize and export need not expand repeats");
    if (!events_csv_write(&inputs->stream, &inputs->trace, MIN(inputs->load.threads, MOST_THREADS),
                          standard_output_abandoned(),
                          isatty(STDOUT_FILENO) ? NULL : inputs->load.progress, error) ||
        !inputs_note_losses(inputs, error))
        return false;
    if (!inputs->described.complete)
        buffer_append_text(&inputs->stream.buffer,
                           EVENTS_CSV_INCOMPLETE ": part of the run is missing\n");
    return true;
}

const struct command DUMP_COMMAND = {
    .name = "dump",
    .operands = "FILE",
    .summary = "Print a trace's events as CSV",
    .description =
        "The columns are core, kind, name, cycle and value, then site and waits_for if the "
        "trace has sites. Cores come one after another, each with its events in the order "
        "recorded and its repeats expanded. 'qtrace pack' reads this back. For tasks with start "
        "times, a core is a stream "
        "and a cycle a nanosecond.\nThe dump of an incomplete trace ends with a row "
        "that starts with '" EVENTS_CSV_INCOMPLETE "'.",
    .options = {&CSV_OPTION, INPUT_OPTIONS},
    .examples = "qprof dump run.qtr > events.csv\n"
                "qprof dump run.qtr | grep ,stall,EXT_LOAD, | head",
    .run = inputs_run,
    .work = dump,
};
