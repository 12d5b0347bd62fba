#include "report/pipeline/pipeline.h"
#include "cli/qprof/inputs.h"

/* With --from or --to, the timeline is read first: it fixes the core and the last cycle, so the
 * site profile needs no other blocks. Otherwise the site profile is read first, to find the block
 * where the timeline starts. */
static bool read_trace(struct inputs *inputs, bool is_window, struct issue_log *log,
                       struct error *error) {
    struct trace *trace = &inputs->trace;
    struct scope *scope = &inputs->scope;
    if (!is_window)
        return inputs_scan_sites(inputs, error) &&
               issue_log_read(log, trace, scope, inputs->sites.first_block, inputs->top, error);
    bool has_end = scope->to < UINT64_MAX;
    size_t most = has_end && inputs->style != STYLE_TABLE ? SIZE_MAX : inputs->top;
    if (!issue_log_read(log, trace, scope, 0, most, error))
        return false;
    if (log->issues.count > 0)
        scope->first_core = scope->last_core = log->core;
    if (log->is_cut && !has_end)
        scope->to = MAX(log->end, scope->from + 1);
    return inputs_scan_sites(inputs, error);
}

static bool pipeline(struct inputs *inputs, struct error *error) {
    const struct site_profile *sites = &inputs->sites;
    struct issue_log log = {0};
    bool is_window = arguments_have(inputs->arguments, &FROM_OPTION) ||
                     arguments_have(inputs->arguments, &TO_OPTION);
    bool ok = inputs_open_sites(inputs, error) && read_trace(inputs, is_window, &log, error);
    if (ok && inputs->style == STYLE_JSON)
        pipeline_json(&inputs->stream, sites, &log);
    else if (ok && inputs->style == STYLE_CSV && is_window)
        issue_chart_csv(&inputs->stream, sites, &log);
    else if (ok && inputs->style == STYLE_CSV)
        pipeline_csv(&inputs->stream, sites);
    else if (ok)
        ok = pipeline_print(&inputs->page, sites, &log, inputs->top, error);
    issue_log_release(&log);
    return ok;
}

const struct command PIPELINE_COMMAND = {
    .name = "pipeline",
    .operands = "FILE",
    .summary = "Show IPC, unit pressure and a cycle-by-cycle timeline",
    .description =
        "FILE is a trace with sites. Unless it gives the number of iterations, that is inferred "
        "from how often they were executed.\n"
        "The timeline shows the first --top instructions of one core. With --from or --to, the "
        "whole report is about that window of that core, only its blocks are read, and --csv gives "
        "its slices instead of the pressure.",
    .options = {SITE_VIEW_OPTIONS},
    .examples = "qprof pipeline run.qtr\n"
                "qprof pipeline run.qtr --region inner_loop --json\n"
                "qprof pipeline run.qtr --core 2 --from 120000 --to 120100",
    .run = inputs_run,
    .work = pipeline,
};
