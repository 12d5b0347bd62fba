/* Builds a diff: pairs the regions, finds each one's own change and cause, and ranks them. */
#pragma once

#include "analyze/diff/diff.h"

/* The profiles must outlive the diff. Call diff_release whatever the result. */
bool diff_init(struct diff *diff, const struct profile *base, const struct profile *new,
               enum diff_match match, const struct globs *globs, struct error *error);
