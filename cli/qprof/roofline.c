#include "report/roofline/roofline.h"

#include "cli/qprof/inputs.h"

static bool roofline(struct inputs *inputs, struct error *error) {
    if (!inputs_load(inputs, inputs->arguments->operands.items, 1, error) ||
        !roofline_check(&inputs->runs.items->profile, error))
        return false;
    const struct run *run = inputs->runs.items;
    if (inputs->style == STYLE_JSON)
        return roofline_json(&inputs->stream, run, error);
    if (inputs->style == STYLE_CSV) {
        roofline_csv(&inputs->stream, run);
        return true;
    }
    summary_header(&inputs->page, &run->profile);
    return roofline_print(&inputs->page, run, inputs->top, error);
}

const struct command ROOFLINE_COMMAND = {
    .name = "roofline",
    .operands = "FILE",
    .summary = "Show each region's intensity, attained rate and roof, and what binds it",
    .description = "The peaks are those of the trace's own machine; an input that embeds none "
                   "needs --machine or --set.\n"
                   "A region without MACs is measured by its vector operations. Where an input "
                   "counts no MACs, they are estimated from its stalls and marked so.",
    .options = {&REGION_OPTION, &GROUP_BY_OPTION, &TOP_OPTION, &JSON_OPTION, &CSV_OPTION,
                &MARKDOWN_OPTION, INPUT_OPTIONS},
    .examples = "qprof roofline run.qtr\n"
                "qprof roofline run.qtr --region 'conv*' --json\n"
                "qprof roofline profile.json --machine qc-p",
    .run = inputs_run,
    .work = roofline,
};
