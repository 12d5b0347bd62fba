/* A hash map from 64-bit keys to indexes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define NO_INDEX UINT32_MAX

struct map_slot {
    uint64_t key;
    uint32_t index;
};

/* All zero is an empty map. */
struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

static inline uint64_t map_pair(uint32_t first, uint32_t second) {
    return (uint64_t)first << 32 | second;
}

/* The key's index, or NO_INDEX. */
uint32_t map_find(const struct map *map, uint64_t key);

/* Adds the key, or changes its index. */
bool map_put(struct map *map, uint64_t key, uint32_t index, struct error *error);

/* Empties the map but keeps its memory. */
void map_clear(struct map *map);

void map_release(struct map *map);
