/* What the commands that view a trace by site read first. */
#pragma once

#include "analyze/sites/site_profile.h"
#include "cli/qprof/inputs.h"
#include "cli/qprof/scope_options.h"

/* For a command's table of options. */
#define SITE_VIEW_OPTIONS                                                                          \
    &REGION_OPTION, &CORE_OPTION, &FROM_OPTION, &TO_OPTION, &TOP_OPTION, &JSON_OPTION,             \
        &CSV_OPTION, INPUT_OPTIONS

/* Starts `inputs`, opens the command's trace, which must have sites, and reads the scope. Call
 * inputs_finish whatever the result. */
bool site_inputs_open(struct inputs *inputs, struct scope *scope, const struct arguments *arguments,
                      struct error *error);

/* Reads the site profile of the scope, and notes what the trace has lost. */
bool site_inputs_read(struct inputs *inputs, const struct scope *scope, struct site_profile *sites,
                      struct error *error);
