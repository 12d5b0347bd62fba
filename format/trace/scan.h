/* Reads, verifies and decompresses a trace's blocks on several threads. */
#pragma once

#include "base/progress.h"
#include "format/trace/trace.h"

struct trace_scan {
    void *context;

    /* Optional: whether a block is to be read at all. Called by one thread at a time. */
    bool (*wants)(void *context, const struct block_entry *entry);

    /* Called for each sound block, on any of the threads; `worker` is below `threads`. Blocks are
     * handed out in the catalog's order. */
    bool (*visit)(void *context, unsigned worker, const struct block *block, struct error *error);

    /* Optional: called after each visit, on its thread, one at a time and in the catalog's order.
     * The place to write out what the visit prepared; its block is still valid. */
    bool (*commit)(void *context, unsigned worker, struct error *error);

    unsigned threads;          /* from 1 to LIMIT_THREADS */
    struct progress *progress; /* or NULL */
};

/* A damaged block is not an error: it is marked as lost in the catalog, and skipped. The scan
 * stops at the first callback that fails. */
bool trace_scan(struct trace *trace, const struct trace_scan *scan, struct error *error);
