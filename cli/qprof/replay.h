/* A trace of operators has no sites, which would make it many times larger. It stores its workload
 * instead, and a command that needs sites simulates that again. */
#pragma once

#include "cli/terminal.h"
#include "format/trace/trace.h"

/* If the open trace is such a one, replaces it and its source with a temporary trace of the same
 * run with sites. Fails if that would not have the same cycles. */
bool replay_with_sites(struct trace *trace, struct source *source, unsigned threads,
                       struct progress_line *progress, struct error *error);
