/* How the two runs differ apart from their figures, and so what can be compared. */
#pragma once

#include "analyze/diff/diff.h"

/* Fills the diff's basis, counterparts and settings, and notes what a reader should know. */
bool context_compare(struct diff *diff, struct error *error);
