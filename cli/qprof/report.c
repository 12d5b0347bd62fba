#include "cli/output.h"
#include "cli/qprof/chart_data.h"
#include "cli/terminal.h"
#include "report/report/html.h"

enum { DEFAULT_TABLE_ROWS = 1000 };

static const struct option_spec OUTPUT_OPTION = {
    "output", 'o', "FILE", "Where to write, or - for standard output; by default report.html"};
static const struct option_spec ROWS_OPTION = {
    "top", 0, "N", "The most regions in a table, or 0 for all; by default 1,000"};

static bool load(struct chart_data *loaded, struct inputs *inputs,
                 const struct arguments *arguments, struct error *error) {
    if (!chart_data_load(loaded, inputs, arguments, arguments->operands.items,
                         arguments->operands.count, error))
        return false;
    const struct run *last = &inputs->runs.items[inputs->runs.count - 1];
    if (!last->profile.has_events || (last->selection.filtered && last->selection.count == 0))
        return true;
    bool ok = chart_data_load_timeline(loaded, inputs, arguments, error);
    notes_release(&inputs->described.notes); /* these notes repeat the run's own */
    return ok;
}

static bool write_report(const struct chart_input *input, const struct arguments *arguments,
                         size_t rows, struct error *error) {
    struct output output;
    if (!output_open(&output, arguments_text(arguments, &OUTPUT_OPTION, "report.html"), arguments,
                     error))
        return false;
    struct stream stream = {.file = output.file};
    struct notes notes = {0};
    bool ok = html_write(&stream, input, rows, &notes, error);
    ok = output_close(&output, stream_close(&stream, ok, error), error);
    if (ok)
        terminal_notes(NULL, &notes);
    notes_release(&notes);
    return ok;
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct inputs inputs;
    struct chart_data loaded = {0};
    size_t rows = DEFAULT_TABLE_ROWS;
    bool ok = inputs_init(&inputs, arguments, error) &&
              arguments_rows(arguments, &ROWS_OPTION, &rows, error) &&
              load(&loaded, &inputs, arguments, error) &&
              write_report(&loaded.input, arguments, rows, error);
    chart_data_release(&loaded);
    return inputs_finish(&inputs, ok, error);
}

const struct command REPORT_COMMAND = {
    .name = "report",
    .operands = "FILE [NEW]",
    .least_operands = 1,
    .most_operands = SIDES,
    .summary = "Write one HTML page with the findings, the charts and sortable tables",
    .description = "The page needs no other file and no network. With NEW, it starts with what "
                   "changed, and its charts show both runs.\n"
                   "A section that the input cannot give is left out, and the page says why. "
                   "Without gnuplot it has no charts.",
    .options =
        (const struct option_spec *const[]){&OUTPUT_OPTION, &REGION_OPTION, &ROWS_OPTION,
                                            &MATCH_OPTION, &GROUP_BY_OPTION, INPUT_OPTIONS, NULL},
    .examples = "qprof report run.qtr -o report.html\n"
                "qprof report run.qtr.old run.qtr -o change.html",
    .run = run,
};
