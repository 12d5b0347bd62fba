#include "base/array.h"

#include <string.h>

void *allocate(size_t count, size_t size, struct error *error) {
    void *memory = calloc(MAX(count, 1), MAX(size, 1));
    if (!memory)
        error_set(error, "out of memory");
    return memory;
}

bool array_grow(void *items, size_t *capacity, size_t wanted, size_t size, struct error *error) {
    size_t grown = MAX(wanted, *capacity * 2);
    size_t bytes;
    if (__builtin_mul_overflow(grown, size, &bytes))
        return FAIL_MEMORY(error);
    void *memory;
    memcpy(&memory, items, sizeof memory);
    memory = realloc(memory, bytes);
    if (!memory)
        return FAIL_MEMORY(error);
    memcpy(items, &memory, sizeof memory);
    *capacity = grown;
    return true;
}
