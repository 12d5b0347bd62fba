/* What one core did in a stretch of cycles, instruction by instruction. */
#pragma once

#include "analyze/scope/window.h"
#include "format/trace/trace.h"

/* One execution of a site: its exec slice, with the stalls and busy slices recorded beside it. A
 * stall or a busy slice that has no execution beside it is an entry too. */
struct issue {
    uint32_t site;
    uint32_t count; /* of its events, from `first` on */
    size_t first;
    size_t exec;          /* among the events, or SIZE_MAX */
    size_t longest_stall; /* likewise */
    uint64_t stalled;     /* the cycles of all its stalls */
};

struct issue_log {
    ARRAY(struct event) events;
    ARRAY(struct issue) issues;
    uint32_t core;
    uint64_t end; /* of the last exec or stall slice */
    bool is_cut;  /* the scope has more after it */
};

/* Logs up to `most` issues of the first core that has any in the scope, looking from the catalog's
 * block `first_block` on. It reads no block past the one that fills the log. Release the log
 * whatever this returns. */
bool issue_log_read(struct issue_log *log, struct trace *trace, const struct scope *scope,
                    size_t first_block, size_t most, struct error *error);
void issue_log_release(struct issue_log *log);
