/* Reads the events CSV that `qprof dump` writes, and that any language can. */
#pragma once

#include "base/progress.h"
#include "base/source.h"
#include "cli/qtrace/recording.h"

/* Records every row, or those up to an interrupt. An error names the line; the writer then holds
 * only the rows before it. */
bool events_csv_record(const struct source *source, struct recording *recording,
                       struct progress *progress, struct error *error);
