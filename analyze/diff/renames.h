/* Pairs kernels whose names differ between two runs. docs/reference/diff.md has the rules. */
#pragma once

#include "analyze/diff/diff.h"

/* For rows that are paired by name: joins a removed and an added row where they are one kernel. */
bool renames_join(struct diff *diff, struct error *error);
