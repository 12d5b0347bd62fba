/* The lines of a stats.txt, for gem5_dumps.c. */
#pragma once

#include "analyze/import/gem5/gem5_dumps.h"

/* Takes in the current line, which may open or close a dump. */
bool gem5_lines_read(struct gem5_dumps *dumps, struct error *error);

/* Whether every unit could have every counter in every dump so far, the current one included. */
bool gem5_lines_check_size(const struct gem5_dumps *dumps, struct error *error);
