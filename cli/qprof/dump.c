#include <unistd.h>

#include "cli/qprof/inputs.h"
#include "cli/standard_streams.h"
#include "report/dump/dump.h"

/* Each thread holds megabytes of text, and more of them would only wait for their turn to write. */
enum { MOST_THREADS = 16 };

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct inputs inputs;
    bool ok = inputs_init(&inputs, arguments, error) &&
              inputs_open_trace(&inputs, arguments->operands.items[0], error) &&
              events_csv_write(&inputs.stream, &inputs.trace,
                               MIN(inputs.load.threads, MOST_THREADS), standard_output_abandoned(),
                               isatty(STDOUT_FILENO) ? NULL : inputs.load.progress, error) &&
              inputs_note_losses(&inputs, error);
    if (ok && !inputs.described.complete)
        buffer_append_text(&inputs.stream.buffer,
                           EVENTS_CSV_INCOMPLETE ": part of the run is missing\n");
    return inputs_finish(&inputs, ok, error);
}

const struct command DUMP_COMMAND = {
    .name = "dump",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Print a trace's events as CSV",
    .description =
        "The columns are core, kind, name, cycle and value, then site and waits_for if the "
        "trace has sites. Cores come one after another, each with its events in the order "
        "recorded. 'qtrace pack' reads this back.\nThe dump of an incomplete trace ends with a row "
        "that starts with '" EVENTS_CSV_INCOMPLETE "'.",
    .options = (const struct option_spec *const[]){&CSV_OPTION, INPUT_OPTIONS, NULL},
    .examples = "qprof dump run.qtr > events.csv\n"
                "qprof dump run.qtr | grep ,stall,EXT_LOAD, | head",
    .run = run,
};
