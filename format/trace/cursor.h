/* Gives a block's events in batches, in the order in which they were recorded:
 *
 *     struct cursor cursor;
 *     cursor_init(&cursor, trace, block);
 *     while (cursor_next(&cursor))
 *         for (size_t i = 0; i < cursor.count; i++)
 *             use(&cursor.events[i]);
 *     return cursor_finish(&cursor, error);
 *
 * Every event given has names that the trace defines, and lies within the block's cycles. */
#pragma once

#include "format/trace/decoder.h"

enum { CURSOR_BATCH = 256 };

struct cursor {
    struct event events[CURSOR_BATCH];
    size_t count;
    bool outlived[CURSOR_BATCH]; /* of an end: a busy slice of the region lies partly outside it */
    struct decoder decoder;      /* as it is after the batch */
    struct decoder_memory memory;
};

void cursor_init(struct cursor *cursor, const struct trace *trace, const struct block *block);

/* Fills `events` with the next batch. False when there are no more. */
bool cursor_next(struct cursor *cursor);

/* Fails if the block turned out to be malformed. */
static inline bool cursor_finish(const struct cursor *cursor, struct error *error) {
    return decoder_finish(&cursor->decoder, error);
}
