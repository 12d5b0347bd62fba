#include "base/text/text.h"
#include "cli/output.h"
#include "cli/qprof/chart_data.h"
#include "cli/qprof/scope_options.h"
#include "report/plot/gnuplot.h"

static const struct option_spec OUTPUT_OPTION = {
    "output", 'o', "FILE", "A .svg, .png or .pdf, or .gp for the script; by default chart.svg"};
static const struct option_spec ROWS_OPTION = {
    "top", 0, "N", "The most bars or named points, or 0 for all; by default 30"};

static bool load(struct chart_data *loaded, struct inputs *inputs,
                 const struct arguments *arguments, enum chart_kind kind, struct error *error) {
    const char *const *paths = arguments->operands.items + 1;
    size_t count = arguments->operands.count - 1;
    const struct option_spec *const of_timeline[] = {&FROM_OPTION, &TO_OPTION, &CORE_OPTION};
    for (size_t i = 0; kind != CHART_TIMELINE && i < COUNT_OF(of_timeline); i++)
        if (arguments_have(arguments, of_timeline[i]))
            return FAIL(error, "--%s is for the timeline chart only", of_timeline[i]->name);
    if (kind == CHART_TIMELINE && count > 1)
        return FAIL(error, "the timeline chart is of one run; give one FILE");
    if (kind == CHART_TIMELINE && (!inputs_open(inputs, paths[0], error) ||
                                   (trace_recognise(&inputs->source) &&
                                    !chart_data_load_timeline(loaded, inputs, arguments, error))))
        return false;
    size_t rows = CHART_DEFAULT_ROWS;
    bool ok =
        arguments_rows(arguments, &ROWS_OPTION, &rows, error) &&
        (loaded->input.timeline || chart_data_load(loaded, inputs, arguments, paths, count, error));
    loaded->input.most_rows = rows;
    return ok;
}

static bool write_chart(const struct arguments *arguments, const char *path,
                        const struct picture *picture, struct error *error) {
    struct output output;
    if (!output_open(&output, path, arguments, error))
        return false;
    size_t size = picture->bytes.size;
    bool ok = fwrite(picture->bytes.bytes, 1, size, output.file) == size ||
              FAIL_SYSTEM(error, "cannot write %s", output.name);
    return output_close(&output, ok, error);
}

static bool plot(struct chart_data *loaded, struct inputs *inputs,
                 const struct arguments *arguments, struct error *error) {
    const char *name = arguments->operands.items[0];
    const char *path = arguments_text(arguments, &OUTPUT_OPTION, "chart.svg");
    unsigned place = text_match(text_of(name), CHART_NAMES);
    enum picture_format format;
    if (place == 0)
        return FAIL(error, "there is no chart '%s'; choose from " CHART_NAMES, name);
    const struct chart *chart = CHARTS[place - 1];
    struct canvas canvas = {0};
    struct picture picture = {0};
    bool ok = picture_format_of(path, &format, error) &&
              load(loaded, inputs, arguments, place - 1, error) &&
              chart->check(&loaded->input, error) && chart->draw(&canvas, &loaded->input, error) &&
              picture_start(&picture, &canvas, format, error) && picture_finish(&picture, error) &&
              write_chart(arguments, path, &picture, error);
    picture_release(&picture);
    canvas_release(&canvas);
    return ok;
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct inputs inputs;
    struct chart_data loaded = {0};
    bool ok = inputs_init(&inputs, arguments, error) && plot(&loaded, &inputs, arguments, error);
    chart_data_release(&loaded);
    return inputs_finish(&inputs, ok, error);
}

const struct command PLOT_COMMAND = {
    .name = "plot",
    .operands = CHART_NAMES " FILE [NEW]",
    .least_operands = 2,
    .most_operands = 1 + SIDES,
    .summary = "Draw a chart, through gnuplot",
    .description =
        "breakdown stacks each region's buckets; for a source with no buckets it shows pipes side "
        "by side, or durations. stalls ranks the stall categories. roofline puts the regions under "
        "the machine's peaks. With NEW, these three show both runs.\n"
        "timeline shows a trace's buckets over time, and takes --from, --to and --core. diff is a "
        "waterfall from FILE to NEW, by bucket and by region.",
    .options =
        (const struct option_spec *const[]){&OUTPUT_OPTION, &REGION_OPTION, &ROWS_OPTION,
                                            &MATCH_OPTION, &FROM_OPTION, &TO_OPTION, &CORE_OPTION,
                                            &GROUP_BY_OPTION, INPUT_OPTIONS, NULL},
    .examples = "qprof plot breakdown run.qtr -o breakdown.svg\n"
                "qprof plot roofline run.qtr.old run.qtr -o roofline.pdf\n"
                "qprof plot timeline run.qtr --from 1ms --to 2ms -o timeline.png\n"
                "qprof plot diff run.qtr.old run.qtr -o diff.gp",
    .run = run,
};
