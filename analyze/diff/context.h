/* Compares the runs' clocks, cores, machines and options, and chooses the basis of the diff. */
#pragma once

#include "analyze/diff/diff.h"

/* Fills the diff's basis, counterparts and settings, and notes what a reader should know. */
bool context_compare(struct diff *diff, struct error *error);
