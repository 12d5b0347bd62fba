/* Many small allocations that stay in place and are freed together. */
#pragma once

#include "base/array.h"

/* All zero is an empty arena without a limit. */
struct arena {
    struct arena_block *newest;
    size_t used;  /* bytes in all blocks */
    size_t limit; /* on `used`, or 0 */
};

/* Zeroed memory for `count` items, which may be none. It is aligned for a pointer or a double. */
void *arena_allocate(struct arena *arena, size_t count, size_t size, struct error *error);

/* A copy of the bytes with a NUL after them, or NULL. It takes no padding. */
char *arena_copy_text(struct arena *arena, const char *bytes, size_t size, struct error *error);

/* ARRAY_PUSH for an array whose items lie in the arena. */
#define ARENA_PUSH(arena, array, error, ...)                                                       \
    (((array)->count < (array)->capacity ||                                                        \
      arena_grow(arena, &(array)->items, &(array)->capacity, sizeof(__typeof__(*(array)->items)),  \
                 error)) &&                                                                        \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

/* For the macro above: `items` is the address of the array's pointer. */
bool arena_grow(struct arena *arena, void *items, size_t *capacity, size_t size,
                struct error *error);

void arena_release(struct arena *arena);
