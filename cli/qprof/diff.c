#include "report/diff/diff.h"

#include "cli/qprof/inputs.h"

static const struct option_spec FAIL_ABOVE_OPTION = {
    "fail-above", 0, "PERCENT",
    "Exit with status 1 if the run, or any region that --region picks, has grown by more"};

static void print(struct inputs *inputs, const struct diff *diff, const struct gate *gate) {
    if (inputs->style == STYLE_JSON)
        diff_json(&inputs->stream, diff, gate);
    else if (inputs->style == STYLE_CSV)
        diff_csv(&inputs->stream, diff);
    else
        diff_print(&inputs->page, diff, gate, inputs->top);
    if (inputs->style == STYLE_CSV)
        terminal_notes(NULL, &diff->notes);
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct inputs inputs;
    struct gate gate = {.verdict = GATE_PASSED};
    bool gated = arguments_have(arguments, &FAIL_ABOVE_OPTION);
    double percent = 0;
    bool ok = inputs_init(&inputs, arguments, error) &&
              arguments_percent(arguments, &FAIL_ABOVE_OPTION, &percent, error) &&
              inputs_compare(&inputs, arguments->operands.items, SIDES, error) &&
              (!gated || gate_check(&gate, &inputs.diff, &inputs.regions, percent, error));
    if (ok)
        print(&inputs, &inputs.diff, gated ? &gate : NULL);
    free(gate.failures.items);
    enum exit_status status = inputs_finish(&inputs, ok, error);
    if (status != STATUS_FAILED && gate.verdict != GATE_PASSED)
        terminal_say("the gate --fail-above %g %s", percent,
                     gate.verdict == GATE_FAILED ? "failed" : "cannot pass on an incomplete input");
    return status == STATUS_DONE && gate.verdict != GATE_PASSED ? STATUS_GATE_FAILED : status;
}

const struct command DIFF_COMMAND = {
    .name = "diff",
    .operands = "BASE NEW",
    .summary = "Show what changed between two runs, by bucket, category and region",
    .description =
        "BASE and NEW may be of any two formats. Changes are NEW minus BASE, and percentages are "
        "of BASE. Cycles are compared, or time where the clocks differ or cycles are missing.\n"
        "An incomplete input never passes --fail-above: the status is then 3.",
    .options = {&MATCH_OPTION, &FAIL_ABOVE_OPTION, &REGION_OPTION, &COUNTERS_OPTION, &TOP_OPTION,
                &JSON_OPTION, &CSV_OPTION, &MARKDOWN_OPTION, &GROUP_BY_OPTION, INPUT_OPTIONS},
    .examples = "qprof diff run.qtr.old run.qtr\n"
                "qprof diff main.qtr branch.qtr --fail-above 2 --markdown\n"
                "qprof diff main.qtr branch.qtr --fail-above 5 --region 'conv*'\n"
                "qprof diff decoder.log run.qtr --match order\n"
                "qprof diff naive/stats.txt tuned/stats.txt --counters 'lds*'",
    .run = run,
};
