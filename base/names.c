#include "base/names.h"

#include <string.h>

#include "base/hash.h"

/* Names whose hashes collide take the keys that follow. Leaves `key` at the match or a free key. */
static uint32_t search(const struct names *names, uint32_t tag, const char *text, size_t size,
                       uint64_t *key) {
    for (*key = hash_bytes(text, size) + map_pair(tag, 0);; ++*key) {
        uint32_t index = map_find(&names->by_hash, *key);
        if (index == NO_INDEX)
            return NO_INDEX;
        const struct name *name = &names->list.items[index];
        if (name->tag == tag && name->size == size && memcmp(name->text, text, size) == 0)
            return index;
    }
}

uint32_t names_find(const struct names *names, uint32_t tag, const char *text, size_t size) {
    uint64_t key;
    return search(names, tag, text, size, &key);
}

bool names_add(struct names *names, uint32_t tag, const char *text, size_t size, uint32_t *index,
               struct error *error) {
    uint64_t key;
    *index = search(names, tag, text, size, &key);
    if (*index != NO_INDEX)
        return true;
    *index = (uint32_t)names->list.count;
    char *copy = allocate(size + 1, 1, error);
    if (!copy || !ARRAY_RESERVE(&names->list, names->list.count + 1, error) ||
        !map_put(&names->by_hash, key, *index, error)) {
        free(copy);
        return false;
    }
    memcpy(copy, text, size);
    names->list.items[names->list.count++] = (struct name){copy, (uint32_t)size, tag};
    return true;
}

void names_release(struct names *names) {
    for (size_t i = 0; i < names->list.count; i++)
        free(names->list.items[i].text);
    free(names->list.items);
    map_release(&names->by_hash);
    *names = (struct names){0};
}
