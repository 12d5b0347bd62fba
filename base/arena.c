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

void *arena_allocate(struct arena *arena, size_t count, size_t size, struct error *error) {
    size_t bytes, limit = arena->limit ? arena->limit : SIZE_MAX / 2;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > limit ||
        arena->used > limit - bytes) {
        error_set(error, "it needs more than the limit of %zu MiB of memory", limit >> 20);
        return NULL;
    }
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct arena_block *block = arena->newest;
    if (!block || bytes > block->capacity - block->used) {
        size_t capacity = MAX(bytes, (size_t)BLOCK_BYTES);
        if (!(block = allocate(1, sizeof *block + capacity, error)))
            return NULL;
        block->older = arena->newest;
        block->capacity = capacity;
        arena->newest = block;
    }
    arena->used += bytes;
    block->used += bytes;
    return block->bytes + block->used - bytes;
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
