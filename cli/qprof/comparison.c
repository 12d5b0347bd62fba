#include "cli/qprof/comparison.h"

const struct option_spec MATCH_OPTION = {
    "match", 0, "name|order",
    "Pair regions by their path, as by default, or the innermost ones by their position"};

bool comparison_load(struct diff *diff, struct inputs *inputs, const char *const paths[SIDES],
                     const struct arguments *arguments, struct error *error) {
    unsigned match = MATCH_NAME;
    if (!arguments_choice(arguments, &MATCH_OPTION, &match, error) ||
        !inputs_load(inputs, paths, SIDES, error) ||
        !diff_init(diff, &inputs->runs.items[SIDE_BASE].profile,
                   &inputs->runs.items[SIDE_NEW].profile, match, &inputs->regions, error))
        return false;
    diff->counter_glob = inputs->counters;
    return true;
}
