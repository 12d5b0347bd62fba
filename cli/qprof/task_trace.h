/* Turns a profile's tasks into a temporary trace, so that timelines, windows and dumps have one
 * kind of input. A stream is a core, and a cycle is a nanosecond since the first task began. */
#pragma once

#include "analyze/model/profile.h"
#include "format/trace/trace.h"

/* Opens that trace, in place of `source`. `described` is initialised, and is filled as by
 * trace_profile_describe, with the cores' names. */
bool task_trace_open(struct trace *trace, struct source *source, struct profile *described,
                     const struct profile *profile, struct error *error);
