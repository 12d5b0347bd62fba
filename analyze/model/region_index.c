#include "analyze/model/region_index.h"

#include "analyze/model/profile.h"
#include "base/hash.h"
#include "base/limits.h"

enum { NUMBER_BITS = 21, NUMBER_MASK = (1 << NUMBER_BITS) - 1 }; /* a slot has 1 + the number */
_Static_assert(LIMIT_REGIONS + 2 < NUMBER_MASK, "a slot holds a region's number");

static uint64_t hash_of(uint32_t parent, struct text name) {
    return hash_bytes(name.bytes, name.size) + parent * UINT64_C(0x9E3779B97F4A7C15);
}

void region_index_prefetch(const struct region_index *index, uint32_t parent, struct text name) {
    __builtin_prefetch(&index->slots[hash_of(parent, name) & (index->capacity - 1)]);
}

uint32_t region_index_find(const struct region_index *index, const struct region *regions,
                           uint32_t parent, struct text name, uint32_t added) {
    uint64_t hash = hash_of(parent, name);
    uint32_t mark = (uint32_t)(hash >> 32) & ~(uint32_t)NUMBER_MASK;
    for (;; hash++) {
        uint32_t *slot = &index->slots[hash & (index->capacity - 1)];
        if (*slot == 0) {
            if (added != NO_INDEX)
                *slot = mark | (added + 1);
            return NO_INDEX;
        }
        uint32_t number = (*slot ^ mark) - 1;
        if (number < NUMBER_MASK && regions[number].parent == parent &&
            text_equals(name, text_of(regions[number].name)))
            return number;
    }
}

bool region_index_reserve(struct region_index *index, const struct region *regions, size_t count,
                          size_t wanted, struct error *error) {
    if (2 * wanted <= index->capacity)
        return true;
    struct region_index grown = {.capacity = 16};
    while (grown.capacity < 2 * wanted)
        grown.capacity *= 2;
    if (!(grown.slots = allocate(grown.capacity, sizeof *grown.slots, error)))
        return false;
    for (uint32_t i = 0; i < count; i++)
        region_index_find(&grown, regions, regions[i].parent, text_of(regions[i].name), i);
    free(index->slots);
    *index = grown;
    return true;
}
