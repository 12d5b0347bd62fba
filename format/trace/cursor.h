/* Gives a block's events in batches, in the order in which they were recorded:
 *
 *     struct cursor cursor;
 *     cursor_init(&cursor, trace, block);
 *     while (cursor_next(&cursor))
 *         for (size_t i = 0; i < cursor.count; i++)
 *             use(&cursor.events[i]);
 *     return cursor_finish(&cursor, error);
 *
 * Repeats are expanded, so a tiny block may give 2^64 events: see its summary's `events` first.
 * Every event given has names that the trace defines, and lies within the block's cycles. */
#pragma once

#include "format/trace/decoder.h"

enum { CURSOR_BATCH = 256 };

/* Where the events of a repeat's current pass lie, so far. */
struct pass_view {
    uint64_t before; /* 1 + the latest end of one that lies before the window; 0 if none does */
    bool meets;      /* one lies in the window, or its region is open there */
};

struct cursor {
    /* Options, which may be set after cursor_init. Passes with no event in the window of cycles
     * `from` to `to`, both included, are mostly skipped; the reader still clips what it gets. */
    uint64_t from, to;
    bool folded;           /* gives EVENT_REPEAT, the body once, and EVENT_REPEAT_END */
    bool levels_and_flows; /* gives these too */

    struct event events[CURSOR_BATCH];
    size_t count;
    bool outlived[CURSOR_BATCH]; /* of an end: a busy slice of the region lies partly outside it */
    struct decoder decoder;      /* as it is after the batch */
    struct decoder_memory memory;
    struct pass_view passes[LIMIT_REPEAT_NESTING + 1]; /* by depth */
};

void cursor_init(struct cursor *cursor, const struct trace *trace, const struct block *block);

/* Fills `events` with the next batch. False when there are no more. */
bool cursor_next(struct cursor *cursor);

/* Fails if the block turned out to be malformed. */
static inline bool cursor_finish(const struct cursor *cursor, struct error *error) {
    return decoder_finish(&cursor->decoder, error);
}
