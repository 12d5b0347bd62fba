/* The lines of a stats.txt, for gem5_dumps.c. */
#pragma once

#include "analyze/import/gem5_dumps.h"

/* Takes in the current line, which may open or close a dump. */
bool gem5_lines_read(struct gem5_dumps *dumps, struct error *error);
