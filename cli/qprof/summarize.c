#include "cli/qprof/inputs.h"

static const struct option_spec PER_CORE_OPTION = {"per-core", 0, NULL,
                                                   "Add a row for each core, and show imbalance"};

/* Tasks are ranked and fill two tables, so fewer rows are shown by default. */
enum { USUAL_MOST_TASKS = 20 };

static size_t most_regions(const struct inputs *inputs, const struct arguments *arguments) {
    bool ranked = inputs->runs.count == 1 && inputs->runs.items->profile.regions_unordered;
    return ranked && !arguments_have(arguments, &TOP_OPTION) ? USUAL_MOST_TASKS : inputs->top;
}

static bool print(struct inputs *inputs, size_t top, struct error *error) {
    bool ok = true;
    if (inputs->style == STYLE_JSON)
        summary_json(&inputs->stream, inputs->runs.items, inputs->runs.count);
    else if (inputs->style == STYLE_CSV)
        ok = summary_csv(&inputs->stream, inputs->runs.items, inputs->runs.count, error);
    else
        ok = summary_print(&inputs->page, inputs->runs.items, inputs->runs.count, top, error);
    return ok;
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct inputs inputs;
    bool ok = inputs_init(&inputs, arguments, error);
    inputs.load.per_core = arguments_have(arguments, &PER_CORE_OPTION);
    inputs.load.usual_counters_only =
        inputs.style != STYLE_JSON && !arguments_have(arguments, &COUNTERS_OPTION);
    ok = ok && inputs_load(&inputs, arguments->operands.items, arguments->operands.count, error) &&
         print(&inputs, most_regions(&inputs, arguments), error);
    return inputs_finish(&inputs, ok, error);
}

const struct command SUMMARIZE_COMMAND = {
    .name = "summarize",
    .operands = "FILE...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "Show where the cycles go: regions, buckets, stalls and memory-bound ratios",
    .description =
        "FILE is a trace or a vendor's profile, told by its content; - is standard input. "
        "Several files make one table.\n"
        "--machine and --set are for inputs that embed no machine.",
    .options = (const struct option_spec *const[]){&REGION_OPTION, &PER_CORE_OPTION,
                                                   &COUNTERS_OPTION, &TOP_OPTION, &JSON_OPTION,
                                                   &CSV_OPTION, &MARKDOWN_OPTION, &GROUP_BY_OPTION,
                                                   INPUT_OPTIONS, NULL},
    .examples = "qprof summarize run.qtr\n"
                "qprof summarize run.qtr --region 'conv*' --per-core\n"
                "qprof summarize profile.json --set clock_ghz=1.7\n"
                "qprof summarize op_summary.csv --group-by type\n"
                "qprof summarize m5out/stats.txt --counters 'lds*'\n"
                "qprof summarize sweep/*.qtr --csv > sweep.csv",
    .run = run,
};
