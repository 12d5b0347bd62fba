/* Matches regions against --region as a block opens them, trying each path once. */
#pragma once

#include "analyze/metrics/selection.h"
#include "format/trace/trace.h"

/* Start as `{.trace = trace, .globs = globs}`. */
struct region_matcher {
    const struct trace *trace;
    const struct globs *globs;
    struct map paths; /* from a parent's path and a name to a path, or to PATH_PICKED */
    struct buffer text;
    uint32_t names[LIMIT_NESTING], open[LIMIT_NESTING]; /* by depth */
};

/* Opens a region inside the last `depth` that were opened, and tells whether it or one of them
 * matches. With no globs, all do. */
bool region_matcher_enter(struct region_matcher *matcher, uint32_t depth, uint32_t name,
                          bool *picked, struct error *error);

void region_matcher_release(struct region_matcher *matcher);
