/* A cursor that gives only the slices and amounts in a scope:
 *
 *     scoped_cursor_start(&scoped, block, error);
 *     while (scoped_cursor_next(&scoped, error))
 *         use(scoped.cursor.events, scoped.cursor.count);
 *     return scoped_cursor_finish(&scoped, error);
 *
 * Slices that reach into the scope's cycles are given whole. Begins and ends may be left in.
 * Repeats stay folded. Their starts and ends are always given, and an event between them is given
 * if the scope's cycles meet the stretch from its first time to its last. */
#pragma once

#include "analyze/scope/passes.h"
#include "analyze/scope/region_matcher.h"
#include "format/trace/cursor.h"

struct scoped_cursor {
    struct cursor cursor;
    /* If the scope names regions: whether the block met one, whether a unit's work outlived
     * one, and the block's cycles in them. */
    bool matched, outlived;
    uint64_t cycles;

    struct window window;
    struct region_matcher matcher;
    uint32_t depth,
        picked_depth; /* `picked_depth` is that of the outermost open match, from 1; or 0 */
    uint64_t picked_since;
    struct open_passes passes;
    uint64_t steps; /* for passes_spend */
    bool keeps_all, failed;
};

/* Whether the scope has the block's core, and any of its cycles. */
bool scope_meets_block(const struct scope *scope, const struct block_summary *block);

/* For each block, whether it may hold anything in the scope. NULL if memory runs out; the caller
 * frees the result. */
bool *scope_find_blocks(const struct scope *scope, const struct trace *trace, struct error *error);

/* The trace and the scope must outlive the cursor. */
void scoped_cursor_init(struct scoped_cursor *scoped, const struct trace *trace,
                        const struct scope *scope);
void scoped_cursor_release(struct scoped_cursor *scoped);

/* A failure is remembered, and scoped_cursor_finish reports it. */
void scoped_cursor_start(struct scoped_cursor *scoped, const struct block *block,
                         struct error *error);
bool scoped_cursor_next(struct scoped_cursor *scoped, struct error *error);
bool scoped_cursor_finish(struct scoped_cursor *scoped, struct error *error);
