#include "base/arena.h"

#include <stdint.h>
#include <string.h>

/* Under AddressSanitizer each allocation is a block of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_BYTES = 0 };
#else
enum { BLOCK_BYTES = 64 << 10 };
#endif
enum { ALIGNMENT = 8 };

struct arena_block {
    struct arena_block *older;
    size_t used, capacity;
    _Alignas(ALIGNMENT) char bytes[];
};

static bool add_block(struct arena *arena, size_t capacity, struct error *error) {
    size_t limit = arena->limit ? arena->limit : SIZE_MAX / 2;
    if (capacity > limit - arena->used)
        return FAIL(error, "it needs more than the limit of %zu MiB of memory", limit >> 20);
    struct arena_block *block = allocate(1, sizeof *block + capacity, error);
    if (!block)
        return false;
    block->older = arena->newest;
    block->capacity = capacity;
    arena->newest = block;
    arena->used += capacity;
    return true;
}

/* `alignment` is a power of 2. */
static void *take(struct arena *arena, size_t bytes, size_t alignment, struct error *error) {
    size_t start = arena->newest ? (arena->newest->used + alignment - 1) & -alignment : 0;
    if (!arena->newest || start + bytes > arena->newest->capacity) {
        if (!add_block(arena, MAX(bytes, (size_t)BLOCK_BYTES), error))
            return NULL;
        start = 0;
    }
    arena->newest->used = start + bytes;
    return arena->newest->bytes + start;
}

void *arena_allocate(struct arena *arena, size_t count, size_t size, struct error *error) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        bytes = SIZE_MAX / 2 + 1;
    return take(arena, bytes, ALIGNMENT, error);
}

char *arena_copy_text(struct arena *arena, const char *bytes, size_t size, struct error *error) {
    char *copy = take(arena, size + 1, 1, error);
    return copy && size > 0 ? memcpy(copy, bytes, size) : copy;
}

bool arena_grow(struct arena *arena, void *items, size_t *capacity, size_t size,
                struct error *error) {
    size_t wanted = MAX(*capacity * 2, 2);
    void *old, *grown = arena_allocate(arena, wanted, size, error);
    if (!grown)
        return false;
    memcpy(&old, items, sizeof old);
    if (old)
        memcpy(grown, old, *capacity * size);
    memcpy(items, &grown, sizeof grown);
    *capacity = wanted;
    return true;
}

void arena_release(struct arena *arena) {
    for (struct arena_block *block = arena->newest, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}
