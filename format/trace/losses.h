/* What a cut, interrupted or damaged trace lacks. */
#pragma once

#include "base/notes.h"
#include "format/trace/trace.h"

/* Adds a note for each loss, and clears `complete` if there is any. Call it after the last scan,
 * which is what finds damaged blocks. */
bool trace_note_losses(const struct trace *trace, struct notes *notes, bool *complete,
                       struct error *error);
