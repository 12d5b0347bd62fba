#include "report/roofline/roofline.h"

#include "cli/qprof/inputs.h"

static bool print(struct inputs *inputs, struct error *error) {
    const struct run *run = inputs->runs.items;
    bool ok = true;
    if (inputs->style == STYLE_JSON) {
        ok = roofline_json(&inputs->stream, run, error);
    } else if (inputs->style == STYLE_CSV) {
        roofline_csv(&inputs->stream, run);
    } else {
        summary_header(&inputs->page, &run->profile);
        ok = roofline_print(&inputs->page, run, inputs->top, error);
    }
    return ok;
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct inputs inputs;
    bool ok = inputs_init(&inputs, arguments, error) &&
              inputs_load(&inputs, arguments->operands.items, 1, error) &&
              roofline_check(&inputs.runs.items->profile, error) && print(&inputs, error);
    return inputs_finish(&inputs, ok, error);
}

const struct command ROOFLINE_COMMAND = {
    .name = "roofline",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show each region's intensity, attained rate and roof, and what binds it",
    .description = "The peaks are those of the trace's own machine; an input that embeds none "
                   "needs --machine or --set.\n"
                   "A region without MACs is measured by its vector operations. Where an input "
                   "counts no MACs, they are estimated from its stalls and marked so.",
    .options =
        (const struct option_spec *const[]){&REGION_OPTION, &TOP_OPTION, &JSON_OPTION, &CSV_OPTION,
                                            &MARKDOWN_OPTION, INPUT_OPTIONS, NULL},
    .examples = "qprof roofline run.qtr\n"
                "qprof roofline run.qtr --region 'conv*' --json\n"
                "qprof roofline profile.json --machine qc-p",
    .run = run,
};
