/* Sizes and flags in JSON workloads. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"

/* Whether an object has the key, with a value other than null. */
static inline bool json_has(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return value && !json_is_null(value);
}

/* A whole number from `least` to LIMIT_DIMENSION. `name` is its key, for the error. */
bool json_size_read(const json_t *value, const char *name, uint64_t least, uint64_t *size,
                    struct error *error);

/* An object's size of at least 1. If the key is absent or null, it is `otherwise`, or an error if
 * that is 0. */
bool json_size_get(const json_t *object, const char *key, uint64_t otherwise, uint64_t *size,
                   struct error *error);

/* A count of elements, which may be larger than a size; and true or false. These two leave the
 * result alone if the key is absent or null. */
bool json_count_get(const json_t *object, const char *key, uint64_t least, uint64_t *count,
                    struct error *error);
bool json_flag_get(const json_t *object, const char *key, bool *flag, struct error *error);
