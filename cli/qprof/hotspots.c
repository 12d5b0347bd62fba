#include "report/hotspots/hotspots.h"
#include "cli/qprof/inputs.h"

static bool hotspots(struct inputs *inputs, struct error *error) {
    const struct site_profile *sites = &inputs->sites;
    if (!inputs_open_sites(inputs, error) || !inputs_scan_sites(inputs, error))
        return false;
    return inputs->style == STYLE_JSON  ? hotspots_json(&inputs->stream, sites, error)
           : inputs->style == STYLE_CSV ? hotspots_csv(&inputs->stream, sites, error)
                                        : hotspots_print(&inputs->page, sites, inputs->top, error);
}

const struct command HOTSPOTS_COMMAND = {
    .name = "hotspots",
    .operands = "FILE",
    .summary = "Show cycles and stalls by instruction, and what each waits for",
    .description =
        "FILE is a trace with sites: one of an assembly program, or your own with a source line or "
        "an instruction on its slices.\n"
        "A stall counts towards the instruction that could not issue. The second table turns that "
        "round, and ranks instructions by the stalls that they cause.",
    .options = {SITE_VIEW_OPTIONS, &MARKDOWN_OPTION},
    .examples = "qprof hotspots run.qtr --top 10\n"
                "qprof hotspots run.qtr --region inner_loop --core 0\n"
                "qprof hotspots run.qtr --csv > hotspots.csv",
    .run = inputs_run,
    .work = hotspots,
};
