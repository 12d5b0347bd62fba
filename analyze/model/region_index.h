/* Finds a region by its parent and name. There may be a million, so a slot is 4 bytes: a region's
 * number and a few bits of its hash. The names themselves are only in the regions. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/text/text.h"

struct region;

/* All zero is empty; give it back with free(index.slots). */
struct region_index {
    uint32_t *slots;
    size_t capacity;
};

/* Makes room for `wanted` regions in all, of which the first `count` exist. */
bool region_index_reserve(struct region_index *index, const struct region *regions, size_t count,
                          size_t wanted, struct error *error);

/* The region's number; or NO_INDEX, and then it is entered as `added` unless that is NO_INDEX too.
 * Room must have been reserved. */
uint32_t region_index_find(const struct region_index *index, const struct region *regions,
                           uint32_t parent, struct text name, uint32_t added);

/* Starts to load the slot that a later search will need. */
void region_index_prefetch(const struct region_index *index, uint32_t parent, struct text name);
