#include "base/map.h"

#include <string.h>

#include "base/array.h"

/* The slot that holds the key, or the free one where it belongs. */
static struct map_slot *find_slot(const struct map *map, uint64_t key) {
    uint64_t mixed = (key ^ key >> 29) * 0x9E3779B97F4A7C15;
    for (size_t at = (size_t)(mixed >> 32);; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->key == key || slot->index == NO_INDEX)
            return slot;
    }
}

uint32_t map_find(const struct map *map, uint64_t key) {
    return map->count ? find_slot(map, key)->index : NO_INDEX;
}

static bool grow(struct map *map, struct error *error) {
    struct map grown = {.capacity = MAX(map->capacity * 2, 16)};
    grown.slots = allocate(grown.capacity, sizeof *grown.slots, error);
    if (!grown.slots)
        return false;
    map_clear(&grown);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].index != NO_INDEX)
            *find_slot(&grown, map->slots[i].key) = map->slots[i];
    grown.count = map->count;
    free(map->slots);
    *map = grown;
    return true;
}

bool map_put(struct map *map, uint64_t key, uint32_t index, struct error *error) {
    if (map->count >= map->capacity / 2 && !grow(map, error))
        return false;
    struct map_slot *slot = find_slot(map, key);
    map->count += slot->index == NO_INDEX;
    *slot = (struct map_slot){key, index};
    return true;
}

void map_clear(struct map *map) {
    if (map->slots)
        memset(map->slots, 0xFF, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void map_release(struct map *map) {
    free(map->slots);
    *map = (struct map){0};
}
