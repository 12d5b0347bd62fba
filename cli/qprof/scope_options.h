/* The options that pick a part of a timeline. */
#pragma once

#include "analyze/timeline/window.h"
#include "cli/arguments.h"

extern const struct option_spec FROM_OPTION, TO_OPTION, CORE_OPTION;

/* A time counts from the cycle `origin`, and needs `cycles_per_nanosecond` not to be NaN. */
bool scope_options_load(struct scope *scope, const struct arguments *arguments,
                        const struct globs *regions, uint64_t origin, double cycles_per_nanosecond,
                        struct error *error);
