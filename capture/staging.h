/* A block while it is being recorded. */
#pragma once

#include "base/array.h"
#include "format/trace/block.h"

/* The planes that every event writes. Wider numbers are rare, and take a slower path. */
enum { EAGER_CODE = 1, EAGER_VALUE = 2, EAGER_OFFSET = 1 };

struct staging {
    struct block block; /* its planes lie in `bytes`, `stride` apart */
    uint8_t *bytes;
    size_t stride;
    uint32_t capacity; /* rows in each table */
    ARRAY(struct open_region) open;
    struct staging *next; /* in a queue */
};

/* Only the pages that events reach take memory, so unused planes are free. NULL if none is left. */
struct staging *staging_new(uint32_t capacity);
void staging_free(struct staging *staging);

/* Zeroes what the last block wrote. The recording thread does it, eager planes too, as that takes
 * their cache lines back in bulk: one by one, from a distant processor, costs 2 ns an event. */
void staging_clear(struct staging *staging);

/* Writes the bytes of `value` from `byte` up. */
void staging_put_wide(struct staging *staging, enum column column, size_t row, unsigned byte,
                      uint64_t value);
