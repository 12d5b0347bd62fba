#include "report/hotspots/hotspots.h"
#include "cli/qprof/site_inputs.h"

static bool print(struct inputs *inputs, const struct site_profile *sites, struct error *error) {
    return inputs->style == STYLE_JSON  ? hotspots_json(&inputs->stream, sites, error)
           : inputs->style == STYLE_CSV ? hotspots_csv(&inputs->stream, sites, error)
                                        : hotspots_print(&inputs->page, sites, inputs->top, error);
}

static enum exit_status run(const struct arguments *arguments, struct error *error) {
    struct inputs inputs;
    struct scope scope;
    struct site_profile sites = {0};
    bool ok = site_inputs_open(&inputs, &scope, arguments, error) &&
              site_inputs_read(&inputs, &scope, &sites, error) && print(&inputs, &sites, error);
    site_profile_release(&sites);
    return inputs_finish(&inputs, ok, error);
}

const struct command HOTSPOTS_COMMAND = {
    .name = "hotspots",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show cycles and stalls by instruction, and what each waits for",
    .description =
        "FILE is a trace with sites: one of an assembly program, or your own with a source line or "
        "an instruction on its slices.\n"
        "A stall counts towards the instruction that could not issue. The second table turns that "
        "round, and ranks instructions by the stalls that they cause.",
    .options = (const struct option_spec *const[]){SITE_VIEW_OPTIONS, &MARKDOWN_OPTION, NULL},
    .examples = "qprof hotspots run.qtr --top 10\n"
                "qprof hotspots run.qtr --region inner_loop --core 0\n"
                "qprof hotspots run.qtr --csv > hotspots.csv",
    .run = run,
};
