#include "report/check/check.h"
#include "cli/qprof/inputs.h"

static bool check(struct inputs *inputs, struct error *error) {
    struct census census;
    census_init(&census);
    if (!inputs_open(inputs, inputs->arguments->operands.items[0], error) ||
        !profile_load(&inputs->described, &inputs->source, &inputs->load, error))
        return false;
    if (trace_recognise(&inputs->source) &&
        !(trace_open(&inputs->trace, &inputs->source, error) &&
          census_take(&census, &inputs->trace, &inputs->load, error)))
        return false;
    progress_line_finish(&inputs->progress);

    struct contents contents = {inputs->described,
                                census,
                                inputs->trace.catalog,
                                .bytes = (int64_t)inputs->source.size,
                                .cycles = profile_total(&inputs->described)->cycles,
                                .regions = (int64_t)inputs->described.regions.count - 1};
    if (inputs->style == STYLE_JSON)
        contents_json(&inputs->stream, &contents);
    else if (inputs->style == STYLE_CSV)
        contents_csv(&inputs->stream, &contents);
    else
        contents_print(&inputs->page, &contents);
    return true;
}

const struct command CHECK_COMMAND = {
    .name = "check",
    .operands = "FILE",
    .summary = "Verify a file, and say what it holds",
    .description =
        "For a trace, every checksum is verified and every event decoded. The exit status is "
        "0 if the file is whole, and 3 if it is cut short, interrupted or damaged.",
    .options = {&JSON_OPTION, &CSV_OPTION, INPUT_OPTIONS},
    .examples = "qprof check run.qtr",
    .run = inputs_run,
    .work = check,
};
