/* A block while it is being recorded. */
#pragma once

#include "base/array.h"
#include "format/trace/block.h"

/* The bytes (one plane each) that every event writes. Wider numbers take a slower path. */
enum { FAST_CODE_BYTES = 1, FAST_VALUE_BYTES = 2, FAST_OFFSET_BYTES = 1 };

struct staging {
    struct block block; /* its planes lie in `bytes`, `stride` apart */
    uint8_t *bytes;
    size_t stride;
    uint32_t capacity; /* rows in each table */
    ARRAY(struct open_region) open;
    struct buffer repeats; /* each one's count and period, as varints */
    struct staging *next;  /* in a queue */
};

/* NULL if memory runs out. Unused planes cost nothing, since their pages are never touched. */
struct staging *staging_new(uint32_t capacity);
void staging_free(struct staging *staging);

/* Zeroes what the last block wrote, so that a row need not write its zeros. The recording thread
 * calls this, to fetch their cache lines in bulk. Fetching them one by one from the processor that
 * compressed them costs 2 ns an event. */
void staging_clear(struct staging *staging);

/* Writes the bytes of `value` from `byte` up. */
void staging_put_wide(struct staging *staging, enum column column, size_t row, unsigned byte,
                      uint64_t value);
