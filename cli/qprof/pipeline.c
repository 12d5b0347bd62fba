#include "report/pipeline/pipeline.h"
#include "cli/qprof/site_inputs.h"
#include "report/pipeline/issue_chart.h"

/* With --from or --to, the timeline is read first: it fixes the core and the last cycle, so the
 * site profile needs no other blocks. Otherwise the site profile is read first, to find the block
 * where the timeline starts. */
static bool read_trace(struct inputs *inputs, struct scope *scope, bool is_window,
                       struct site_profile *sites, struct issue_log *log, struct error *error) {
    struct trace *trace = &inputs->trace;
    if (!is_window)
        return site_inputs_read(inputs, scope, sites, error) &&
               issue_log_read(log, trace, scope, sites->first_block, inputs->top, error);
    bool has_end = scope->to < UINT64_MAX;
    size_t most = has_end && inputs->style != STYLE_TABLE ? SIZE_MAX : inputs->top;
    if (!issue_log_read(log, trace, scope, 0, most, error))
        return false;
    if (log->issues.count > 0)
        scope->first_core = scope->last_core = log->core;
    if (log->is_cut && !has_end)
        scope->to = MAX(log->end, scope->from + 1);
    return site_inputs_read(inputs, scope, sites, error);
}

static bool print(struct inputs *inputs, const struct site_profile *sites,
                  const struct issue_log *log, bool is_window, struct error *error) {
    bool ok = true;
    if (inputs->style == STYLE_JSON)
        pipeline_json(&inputs->stream, sites, log);
    else if (inputs->style == STYLE_CSV && is_window)
        issue_chart_csv(&inputs->stream, sites, log);
    else if (inputs->style == STYLE_CSV)
        pipeline_csv(&inputs->stream, sites);
    else
        ok = pipeline_print(&inputs->page, sites, log, inputs->top, error);
    return ok;
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct inputs inputs;
    struct scope scope;
    struct site_profile sites = {0};
    struct issue_log log = {0};
    bool is_window =
        arguments_have(arguments, &FROM_OPTION) || arguments_have(arguments, &TO_OPTION);
    bool ok = site_inputs_open(&inputs, &scope, arguments, error) &&
              read_trace(&inputs, &scope, is_window, &sites, &log, error) &&
              print(&inputs, &sites, &log, is_window, error);
    issue_log_release(&log);
    site_profile_release(&sites);
    return inputs_finish(&inputs, ok, error);
}

const struct command PIPELINE_COMMAND = {
    .name = "pipeline",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show IPC, unit pressure and a cycle-by-cycle timeline",
    .description =
        "FILE is a trace with sites. Unless it gives the number of iterations, that is inferred "
        "from how often they were executed.\n"
        "The timeline shows the first --top instructions of one core. With --from or --to, the "
        "whole report is about that window of that core, only its blocks are read, and --csv gives "
        "its slices instead of the pressure.",
    .options = (const struct option_spec *const[]){SITE_VIEW_OPTIONS, NULL},
    .examples = "qprof pipeline run.qtr\n"
                "qprof pipeline run.qtr --region inner_loop --json\n"
                "qprof pipeline run.qtr --core 2 --from 120000 --to 120100",
    .run = run,
};
