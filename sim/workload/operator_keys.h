/* The keys of one operator in a JSON list. */
#pragma once

#include <jansson.h>

#include "sim/graph/operation.h"

/* A key that holds one of an operation's sizes. */
struct size_key {
    const char *key;
    size_t offset;
    unsigned forms; /* a bit for each form that has it */
    enum { SIZE_REQUIRED, SIZE_USUALLY_ONE, SIZE_OPTIONAL } need;
};

extern const struct size_key SIZE_KEYS[]; /* ends with a NULL key */

static inline bool size_key_applies(const struct size_key *key, const struct operation *operation) {
    return key->forms >> operation_form(operation) & 1;
}

/* Fails unless each of the object's keys is among `keys`, where each is followed by a space. */
bool json_keys_check(const json_t *json, const char *keys, struct error *error);

/* Reads an operator's kind, sizes and types. `other_keys` are those that the caller reads. */
bool operation_from_json(struct operation *operation, const json_t *json, const char *other_keys,
                         struct error *error);
