/* The options that pick a part of a timeline. */
#pragma once

#include "analyze/scope/window.h"
#include "cli/qprof/inputs.h"

extern const struct option_spec FROM_OPTION, TO_OPTION, CORE_OPTION;

/* A time counts from the cycle `origin`, and needs `cycles_per_nanosecond` not to be NaN. */
bool scope_options_load(struct scope *scope, const struct arguments *arguments,
                        const struct globs *regions, uint64_t origin, double cycles_per_nanosecond,
                        struct error *error);

/* The same for the trace that inputs_open_trace has opened: its regions, start and clock. */
bool scope_options_load_trace(struct scope *scope, const struct arguments *arguments,
                              const struct inputs *inputs, struct error *error);
