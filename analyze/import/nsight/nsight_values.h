/* Numbers and units as Nsight Compute prints them, in any locale. */
#pragma once

#include "base/text/text.h"

/* The decimal mark that a cell proves its file to have; 0 if it proves none. */
char nsight_mark_of(struct text cell);

/* NaN for text, and for the "nan" of a launch that failed. `mark` is the file's decimal mark, or 0
 * if no cell shows it. */
double nsight_number(struct text cell, char mark);

/* What turns a value in this unit into one in seconds, bytes, hertz or plain counts. */
double nsight_unit_scale(struct text unit);
