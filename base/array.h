/* Checked allocation and growing arrays. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "base/error.h"

#define COUNT_OF(table) (sizeof(table) / sizeof((table)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Zeroed memory for `count` items, which may be none. Give it back with free(). */
void *allocate(size_t count, size_t size, struct error *error) __attribute__((malloc));

/* All zero is an empty array. Give it back with free(array.items). */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `wanted` items in all. Items may move. */
#define ARRAY_RESERVE(array, wanted, error)                                                        \
    ((wanted) <= (array)->capacity || array_grow(&(array)->items, &(array)->capacity, wanted,      \
                                                 sizeof(__typeof__(*(array)->items)), error))

/* Adds the value that follows `error`; false if there is no memory for it. */
#define ARRAY_PUSH(array, error, ...)                                                              \
    (ARRAY_RESERVE(array, (array)->count + 1, error) &&                                            \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

#define ARRAY_SORT(array, compare)                                                                 \
    ((array)->count > 1                                                                            \
         ? qsort((array)->items, (array)->count, sizeof(__typeof__(*(array)->items)), compare)     \
         : (void)0)

/* For the macros above: `items` is the address of the array's pointer. */
bool array_grow(void *items, size_t *capacity, size_t wanted, size_t size, struct error *error);
