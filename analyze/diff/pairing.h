/* Which region of the base is which of the new run. */
#pragma once

#include "analyze/diff/diff.h"

/* Fills the diff's rows with their regions and parents, and settles its `match`. */
bool pairing_make_rows(struct diff *diff, struct error *error);
