/* A set of distinct strings, numbered from 0 in order of arrival. */
#pragma once

#include <string.h>

#include "base/array.h"
#include "base/map.h"

/* The tag, such as a kind or a parent, is part of the name: equal texts with other tags differ. */
struct name {
    char *text; /* ends in NUL, and never moves */
    uint32_t size, tag;
};

/* All zero is an empty set. */
struct names {
    ARRAY(struct name) list;
    struct map by_hash;
};

/* The name's number, or NO_INDEX. */
uint32_t names_find(const struct names *names, uint32_t tag, const char *text, size_t size);

/* Whether name number `index` exists and equals the text. A reader whose names repeat in the same
 * order can guess the index, and so avoid hashing. */
static inline bool names_are(const struct names *names, uint32_t index, const char *text,
                             size_t size) {
    return index < names->list.count && names->list.items[index].size == size &&
           memcmp(names->list.items[index].text, text, size) == 0;
}

/* Gives the name's number, adding a copy of the text if it is new. */
bool names_add(struct names *names, uint32_t tag, const char *text, size_t size, uint32_t *index,
               struct error *error);

void names_release(struct names *names);
