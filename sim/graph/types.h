/* The types of tensors, and the bytes that they take. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/text/text.h"

enum data_type {
    TYPE_NONE, /* not stated */
    TYPE_INT4,
    TYPE_FP4,
    TYPE_INT8,
    TYPE_UINT8,
    TYPE_FP8,
    TYPE_INT16,
    TYPE_FP16,
    TYPE_BF16,
    TYPE_INT32,
    TYPE_FP32,
    TYPE_INT64,
    TYPE_FP64,
    TYPE_BOOL,
    TYPE_COUNT,
};

const char *data_type_name(enum data_type type);
unsigned data_type_bits(enum data_type type);

/* The type of a name such as "fp16" or "bfloat16", or TYPE_NONE. */
enum data_type data_type_find(struct text name);

/* How a tensor's values are stored. In a scaled type, each `scale_group` values share a scale and
 * perhaps a zero point, which take `scale_bits` together. Both are 0 in a plain type. */
struct storage {
    enum data_type type;
    uint32_t scale_bits;
    uint64_t scale_group;
};

static inline struct storage storage_of(enum data_type type) {
    return (struct storage){.type = type};
}

static inline bool storage_equals(struct storage storage, struct storage other) {
    return memcmp(&storage, &other, sizeof storage) == 0;
}

/* The width of one value, without its share of a scale. */
static inline unsigned storage_bits(struct storage storage) {
    return data_type_bits(storage.type);
}

/* Scales included. */
uint64_t storage_bytes(struct storage storage, uint64_t elements);

/* Reads "fp16", "mxfp4" or a scaled type such as "int4/128" or "int4/128:20". `name` is the key or
 * option that holds the text, for the error. */
bool storage_parse(struct storage *storage, struct text text, const char *name,
                   struct error *error);

/* The text that storage_parse() reads. Returned by value, so that it can be an argument. */
struct storage_name {
    char text[48];
};
struct storage_name storage_name(struct storage storage);
