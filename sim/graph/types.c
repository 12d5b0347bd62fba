#include "sim/graph/types.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/array.h"
#include "base/limits.h"
#include "base/text/decimal.h"

enum { USUAL_SCALE_BITS = 16, MOST_SCALE_BITS = 128 };

static const struct {
    const char *name, *spellings;
    unsigned bits;
} TYPES[TYPE_COUNT] = {
#define TYPE(name, others, bits)                                                                   \
    { name, name others, bits }
    [TYPE_NONE] = TYPE("none", "", 0),
    [TYPE_INT4] = TYPE("int4", "|uint4", 4),
    [TYPE_FP4] = TYPE("fp4", "|float4|float4_e2m1", 4),
    [TYPE_INT8] = TYPE("int8", "", 8),
    [TYPE_UINT8] = TYPE("uint8", "", 8),
    [TYPE_FP8] = TYPE("fp8", "|float8|float8_e4m3fn|float8_e5m2", 8),
    [TYPE_INT16] = TYPE("int16", "|uint16", 16),
    [TYPE_FP16] = TYPE("fp16", "|float16|f16|half", 16),
    [TYPE_BF16] = TYPE("bf16", "|bfloat16", 16),
    [TYPE_INT32] = TYPE("int32", "|uint32", 32),
    [TYPE_FP32] = TYPE("fp32", "|float32|f32|float", 32),
    [TYPE_INT64] = TYPE("int64", "|uint64", 64),
    [TYPE_FP64] = TYPE("fp64", "|float64|double", 64),
    [TYPE_BOOL] = TYPE("bool", "", 8),
#undef TYPE
};

/* Scaled types that have names of their own. */
static const struct {
    const char *name;
    struct storage storage;
} SCALED_TYPES[] = {
    {"mxfp4", {TYPE_FP4, 8, 32}},
    {"nvfp4", {TYPE_FP4, 8, 16}},
    {"mxfp8", {TYPE_FP8, 8, 32}},
};

const char *data_type_name(enum data_type type) {
    return TYPES[type].name;
}

unsigned data_type_bits(enum data_type type) {
    return TYPES[type].bits;
}

enum data_type data_type_find(struct text name) {
    for (enum data_type type = TYPE_NONE + 1; type < TYPE_COUNT; type++)
        if (text_match(name, TYPES[type].spellings))
            return type;
    return TYPE_NONE;
}

uint64_t storage_bytes(struct storage storage, uint64_t elements) {
    uint64_t bits = elements * storage_bits(storage);
    /* A tile may hold a part of a group, and then pays for that part of its scale. */
    if (storage.scale_group)
        bits += elements * storage.scale_bits / storage.scale_group;
    return (bits + 7) / 8;
}

/* What follows the slash: the group, and perhaps a colon and the bits. */
static bool parse_scale(struct storage *storage, struct text text) {
    uint64_t bits = USUAL_SCALE_BITS;
    bool ok = decimal_take_digits(&text, &storage->scale_group) &&
              (!text_take(&text, ":") || decimal_take_digits(&text, &bits));
    storage->scale_bits = (uint32_t)bits;
    return ok && text.size == 0 && bits > 0 && bits <= MOST_SCALE_BITS &&
           storage->scale_group > 0 && (double)storage->scale_group <= LIMIT_OPERATOR_ELEMENTS;
}

bool storage_parse(struct storage *storage, struct text text, const char *name,
                   struct error *error) {
    for (size_t i = 0; i < COUNT_OF(SCALED_TYPES); i++) {
        *storage = SCALED_TYPES[i].storage;
        if (text_match(text, SCALED_TYPES[i].name))
            return true;
    }
    struct text plain = text_until(text, '/');
    *storage = storage_of(data_type_find(plain));
    if (storage->type &&
        (plain.size == text.size || parse_scale(storage, text_after(text, plain.size + 1))))
        return true;
    struct buffer names = {0};
    for (enum data_type type = TYPE_NONE + 1; type < TYPE_COUNT; type++)
        buffer_printf_item(&names, "%s", TYPES[type].name);
    for (size_t i = 0; i < COUNT_OF(SCALED_TYPES); i++)
        buffer_printf_item(&names, "%s", SCALED_TYPES[i].name);
    error_set(error, "%s must be %s, or a type with a scale for so many values, such as int4/128",
              name, buffer_text(&names));
    buffer_release(&names);
    return false;
}

struct storage_name storage_name(struct storage storage) {
    struct storage_name name;
    const char *plain = data_type_name(storage.type);
    for (size_t i = 0; i < COUNT_OF(SCALED_TYPES); i++)
        if (storage_equals(storage, SCALED_TYPES[i].storage)) {
            plain = SCALED_TYPES[i].name;
            storage.scale_group = 0;
        }
    if (storage.scale_group == 0)
        snprintf(name.text, sizeof name.text, "%s", plain);
    else if (storage.scale_bits == USUAL_SCALE_BITS)
        snprintf(name.text, sizeof name.text, "%s/%" PRIu64, plain, storage.scale_group);
    else
        snprintf(name.text, sizeof name.text, "%s/%" PRIu64 ":%" PRIu32, plain, storage.scale_group,
                 storage.scale_bits);
    return name;
}
