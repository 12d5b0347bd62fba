/* The order of a table that is ranked: the largest first, and equals in their own order. */
#pragma once

#include <stdint.h>

#include "base/array.h"

struct rank {
    double size;
    uint32_t index;
};

/* For qsort. */
static inline int rank_compare(const void *left, const void *right) {
    const struct rank *a = left, *b = right;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->index, b->index);
}
