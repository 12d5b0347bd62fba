/* What the commands that compare two runs share. */
#pragma once

#include "analyze/diff/compare.h"
#include "cli/qprof/inputs.h"

extern const struct option_spec MATCH_OPTION;

/* Loads BASE and NEW from `paths` and compares them as the options say. `diff` starts as all zero;
 * release it before the inputs, whatever the result. */
bool comparison_load(struct diff *diff, struct inputs *inputs, const char *const paths[SIDES],
                     const struct arguments *arguments, struct error *error);
