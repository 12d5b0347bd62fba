/* Runs with different numbers of steps are compared per step. */
#pragma once

#include "analyze/diff/diff.h"

/* Sets the diff's `steps` and, if they differ, its `step_rows`. */
bool steps_divide(struct diff *diff, struct error *error);
