#include "cli/qprof/inputs.h"

static const struct option_spec PER_CORE_OPTION = {"per-core", 0, NULL,
                                                   "Add a row for each core, and show imbalance"};

/* Tasks are ranked and fill two tables, so fewer rows are shown by default. */
enum { USUAL_MOST_TASKS = 20 };

static bool summarize(struct inputs *inputs, struct error *error) {
    const struct arguments *arguments = inputs->arguments;
    size_t count = arguments->operands.count;
    inputs->load.per_core = arguments_have(arguments, &PER_CORE_OPTION);
    inputs->load.usual_counters_only = inputs->style != STYLE_JSON && !inputs->counters;
    if (!inputs_load(inputs, arguments->operands.items, count, error))
        return false;
    const struct run *runs = inputs->runs.items;
    if (count == 1 && runs->profile.regions_unordered && !arguments_have(arguments, &TOP_OPTION))
        inputs->top = USUAL_MOST_TASKS;
    if (inputs->style == STYLE_CSV)
        return summary_csv(&inputs->stream, runs, count, error);
    if (inputs->style != STYLE_JSON)
        return summary_print(&inputs->page, runs, count, inputs->top, error);
    summary_json(&inputs->stream, runs, count);
    return true;
}

const struct command SUMMARIZE_COMMAND = {
    .name = "summarize",
    .operands = "FILE...",
    .summary = "Show where the cycles go: regions, buckets, stalls and memory-bound ratios",
    .description =
        "FILE is a trace or a vendor's profile, told by its content; - is standard input. "
        "Several files make one table.\n"
        "--machine and --set fill in what an input does not say of its machine.",
    .options = {&REGION_OPTION, &PER_CORE_OPTION, &COUNTERS_OPTION, &TOP_OPTION, &JSON_OPTION,
                &CSV_OPTION, &MARKDOWN_OPTION, &GROUP_BY_OPTION, INPUT_OPTIONS},
    .examples = "qprof summarize run.qtr\n"
                "qprof summarize run.qtr --region 'conv*' --per-core\n"
                "qprof summarize profile.json --set clock_ghz=1.7\n"
                "qprof summarize op_summary.csv --group-by type\n"
                "qprof summarize m5out/stats.txt --counters 'lds*'\n"
                "qprof summarize sweep/*.qtr --csv > sweep.csv",
    .run = inputs_run,
    .work = summarize,
};
