/* Pairs the regions of the base with those of the new run. */
#pragma once

#include "analyze/diff/diff.h"

/* Fills the diff's rows with their regions and parents, and sets its `match`. */
bool pairing_make_rows(struct diff *diff, struct error *error);
