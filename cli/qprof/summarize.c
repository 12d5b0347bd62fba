#include "cli/qprof/inputs.h"

static const struct option_spec PER_CORE_OPTION = {"per-core", 0, NULL,
                                                   "Add a row for each core, and show imbalance"};

static const struct option_spec ALL_OPTION = {"all", 0, NULL,
                                              "Show every region, column and table"};

enum { BRIEF_REGIONS_PER_RUN = 24 };

/* Only a summary that was asked for nothing more is held to a number of lines. */
static struct summary_layout choose_layout(const struct inputs *inputs) {
    struct summary_layout layout = {.all = arguments_have(inputs->arguments, &ALL_OPTION),
                                    .most_regions = inputs->top};
    if (arguments_have(inputs->arguments, &TOP_OPTION))
        return layout;
    layout.folds = !layout.all;
    layout.fits = layout.folds && !inputs->load.per_core && !inputs->counters;
    layout.most_regions =
        layout.all ? SIZE_MAX : MIN(inputs->top, BRIEF_REGIONS_PER_RUN * inputs->runs.count);
    return layout;
}

static bool summarize(struct inputs *inputs, struct error *error) {
    const struct arguments *arguments = inputs->arguments;
    size_t count = arguments->operands.count;
    inputs->load.per_core = arguments_have(arguments, &PER_CORE_OPTION);
    inputs->load.usual_counters_only = inputs->style != STYLE_JSON && !inputs->counters;
    if (!inputs_load(inputs, arguments->operands.items, count, error))
        return false;
    const struct run *runs = inputs->runs.items;
    if (inputs->style == STYLE_CSV)
        return summary_csv(&inputs->stream, runs, count, error);
    if (inputs->style != STYLE_JSON)
        return summary_print(&inputs->page, runs, count, choose_layout(inputs), error);
    summary_json(&inputs->stream, runs, count);
    return true;
}

const struct command SUMMARIZE_COMMAND = {
    .name = "summarize",
    .operands = "FILE...",
    .summary = "Show where the cycles go: findings, the largest regions and the top stalls",
    .description =
        "FILE is a trace or a vendor's profile, told by its content; - is standard input. "
        "Several files make one table.\n"
        "The summary takes at most 60 lines, unless you ask for more. --all adds the other "
        "regions, the memory-bound ratios, and the instructions, units and pipes.\n"
        "--machine and --set fill in what an input does not say of its machine.",
    .options = {&ALL_OPTION, &REGION_OPTION, &PER_CORE_OPTION, &COUNTERS_OPTION, &TOP_OPTION,
                &JSON_OPTION, &CSV_OPTION, &MARKDOWN_OPTION, &GROUP_BY_OPTION, INPUT_OPTIONS},
    .examples = "qprof summarize run.qtr\n"
                "qprof summarize run.qtr --all\n"
                "qprof summarize run.qtr --region 'conv*' --per-core\n"
                "qprof summarize profile.json --set clock_ghz=1.7\n"
                "qprof summarize op_summary.csv --group-by type\n"
                "qprof summarize m5out/stats.txt --counters 'lds*'\n"
                "qprof summarize sweep/*.qtr --csv > sweep.csv",
    .run = inputs_run,
    .work = summarize,
};
