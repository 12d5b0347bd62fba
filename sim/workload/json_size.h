/* Sizes in JSON workloads. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"

/* A whole number from `least` to LIMIT_DIMENSION. `name` is its key, for the error. */
bool json_size_read(const json_t *value, const char *name, uint64_t least, uint64_t *size,
                    struct error *error);

/* An object's size of at least 1. If the key is absent or null, it is `otherwise`, or an error if
 * that is 0. */
bool json_size_get(const json_t *object, const char *key, uint64_t otherwise, uint64_t *size,
                   struct error *error);
