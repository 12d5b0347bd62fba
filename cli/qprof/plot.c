#include "base/text/text.h"
#include "cli/chart_file.h"
#include "cli/qprof/inputs.h"

static const struct option_spec OUTPUT_OPTION = {
    "output", 'o', "FILE", "A .svg, .png or .pdf, or .gp for the script; by default chart.svg"};
static const struct option_spec ROWS_OPTION = {
    "top", 0, "N", "The most bars or named points, or 0 for all; by default 30"};

static bool load(struct inputs *inputs, enum chart_kind kind, struct error *error) {
    const struct arguments *arguments = inputs->arguments;
    const char *const *paths = arguments->operands.items + 1;
    size_t count = arguments->operands.count - 1;
    const struct option_spec *const of_timeline[] = {&FROM_OPTION, &TO_OPTION, &CORE_OPTION};
    for (size_t i = 0; kind != CHART_TIMELINE && i < COUNT_OF(of_timeline); i++)
        if (arguments_have(arguments, of_timeline[i]))
            return FAIL(error, "--%s is for the timeline chart only", of_timeline[i]->name);
    if (kind == CHART_TIMELINE && count > 1)
        return FAIL(error, "the timeline chart is of one run; give one FILE");
    if (kind != CHART_TIMELINE)
        return inputs_compare(inputs, paths, count, error);
    return inputs_open_any(inputs, paths[0], error) &&
           (!inputs_have_events(inputs) || inputs_scan_timeline(inputs, error));
}

static bool plot(struct inputs *inputs, struct error *error) {
    const struct arguments *arguments = inputs->arguments;
    const char *name = arguments->operands.items[0];
    const char *path = arguments_text(arguments, &OUTPUT_OPTION, "chart.svg");
    unsigned place = text_match(text_of(name), CHART_NAMES);
    enum picture_format format;
    size_t rows = CHART_DEFAULT_ROWS;
    if (place == 0)
        return FAIL(error, "there is no chart '%s'; choose from " CHART_NAMES, name);
    if (!picture_format_of(path, &format, error) ||
        !arguments_rows(arguments, &ROWS_OPTION, &rows, error) || !load(inputs, place - 1, error))
        return false;
    const struct chart *chart = CHARTS[place - 1];
    struct chart_input input = inputs_for_charts(inputs, rows);
    return chart->check(&input, error) &&
           chart_file_write(path, arguments, chart, &input, format, error);
}

const struct command PLOT_COMMAND = {
    .name = "plot",
    .operands = CHART_NAMES " FILE [NEW]",
    .summary = "Draw a chart, through gnuplot",
    .description =
        "breakdown stacks each region's buckets; for a source with no buckets it shows pipes side "
        "by side, or durations. stalls ranks the stall categories. roofline puts the regions under "
        "the machine's peaks. With NEW, these three show both runs.\n"
        "timeline shows a trace's buckets, or a device's tasks, over time, and takes --from, --to "
        "and --core. diff is a "
        "waterfall from FILE to NEW, by bucket and by region.",
    .options = {&OUTPUT_OPTION, &REGION_OPTION, &ROWS_OPTION, &MATCH_OPTION, &FROM_OPTION,
                &TO_OPTION, &CORE_OPTION, &GROUP_BY_OPTION, INPUT_OPTIONS},
    .examples = "qprof plot breakdown run.qtr -o breakdown.svg\n"
                "qprof plot roofline run.qtr.old run.qtr -o roofline.pdf\n"
                "qprof plot timeline run.qtr --from 1ms --to 2ms -o timeline.png\n"
                "qprof plot diff run.qtr.old run.qtr -o diff.gp",
    .run = inputs_run,
    .work = plot,
};
