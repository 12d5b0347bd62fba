#include "cli/output.h"
#include "cli/qprof/inputs.h"
#include "report/report/html.h"

enum { DEFAULT_TABLE_ROWS = 1000 };

static const struct option_spec OUTPUT_OPTION = {
    "output", 'o', "FILE", "Where to write, or - for standard output; by default report.html"};
static const struct option_spec ROWS_OPTION = {
    "top", 0, "N", "The most regions in a table, or 0 for all; by default 1,000"};

static bool scan_timeline(struct inputs *inputs, struct error *error) {
    const struct run *last = &inputs->runs.items[inputs->runs.count - 1];
    if (!inputs_have_events(inputs) || (last->selection.filtered && last->selection.count == 0))
        return true;
    bool ok = inputs_scan_timeline(inputs, error);
    notes_release(&inputs->described.notes); /* these notes repeat the run's own */
    return ok;
}

/* One kernel may serve several types of operator, so the regions cannot just be added up: the last
 * file is read again. Leaves `types` without regions unless it is a profile of such tasks. */
static bool load_types(struct inputs *inputs, struct run *types, struct error *error) {
    const struct profile *profile = &inputs->runs.items[inputs->runs.count - 1].profile;
    bool has_types = false;
    for (size_t i = 0; i < profile->regions.count; i++)
        has_types |= row_details(&profile->regions.items[i].row)->type != NULL;
    if (!has_types || !profile->measures_time || profile->by_type || inputs->regions.count > 0 ||
        inputs->load.grouping != GROUP_NONE)
        return true;
    struct load_options options = inputs->load;
    options.grouping = GROUP_BY_TYPE;
    options.progress = progress_line_start(&inputs->progress, "reading");
    bool ok = profile_load(&types->profile, &inputs->source, &options, error) &&
              selection_init(&types->selection, &types->profile, &inputs->regions, error);
    progress_line_finish(&inputs->progress);
    return ok;
}

static bool write_page(struct inputs *inputs, const struct run *types, size_t rows,
                       struct error *error) {
    const struct arguments *arguments = inputs->arguments;
    struct output output;
    if (!output_open(&output, arguments_text(arguments, &OUTPUT_OPTION, "report.html"), arguments,
                     error))
        return false;
    struct chart_input input = inputs_for_charts(inputs, CHART_DEFAULT_ROWS);
    struct stream stream = {.file = output.file};
    struct notes notes = {0};
    bool ok = html_write(&stream, &input, types, rows, &notes, error);
    ok = output_close(&output, stream_close(&stream, ok, error), error);
    if (ok)
        terminal_notes(NULL, &notes);
    notes_release(&notes);
    return ok;
}

static bool report(struct inputs *inputs, struct error *error) {
    const struct arguments *arguments = inputs->arguments;
    size_t rows = DEFAULT_TABLE_ROWS;
    struct run types = {0};
    profile_init(&types.profile);
    bool ok = arguments_rows(arguments, &ROWS_OPTION, &rows, error) &&
              inputs_compare(inputs, arguments->operands.items, arguments->operands.count, error) &&
              load_types(inputs, &types, error) && scan_timeline(inputs, error) &&
              write_page(inputs, types.selection.count > 0 ? &types : NULL, rows, error);
    selection_release(&types.selection);
    profile_release(&types.profile);
    return ok;
}

const struct command REPORT_COMMAND = {
    .name = "report",
    .operands = "FILE [NEW]",
    .summary = "Write one HTML page with the findings, charts and a tree to explore",
    .description = "The page needs no other file and no network. With NEW, it starts with what "
                   "changed, and its charts show both runs.\n"
                   "A section that the input cannot give is left out, and the page says why. "
                   "Without gnuplot it has no charts.",
    .options = {&OUTPUT_OPTION, &REGION_OPTION, &ROWS_OPTION, &MATCH_OPTION, &GROUP_BY_OPTION,
                INPUT_OPTIONS},
    .examples = "qprof report run.qtr -o report.html\n"
                "qprof report run.qtr.old run.qtr -o change.html",
    .run = inputs_run,
    .work = report,
};
