/* Reads a stored tensor's type and shape; and its elements, if they are few enough to be shape
 * arguments or scalars rather than weights. */
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/file.h"
#include "sim/workload/onnx/file.h"

/* The numbers of fields in onnx.proto. */
enum {
    TENSOR_DIMS = 1,
    TENSOR_DATA_TYPE = 2,
    TENSOR_FLOAT_DATA = 4,
    TENSOR_INT32_DATA = 5,
    TENSOR_INT64_DATA = 7,
    TENSOR_NAME = 8,
    TENSOR_RAW_DATA = 9,
    TENSOR_DOUBLE_DATA = 10,
    TENSOR_UINT64_DATA = 11,
    TENSOR_EXTERNAL_DATA = 13,
};
enum { SPARSE_VALUES = 1, SPARSE_DIMS = 3 };
enum { ENTRY_KEY = 1, ENTRY_VALUE = 2 };

/* An int64 list may hold the size of each part of a Split. Others hold at most one for each axis,
 * or two. */
enum { MOST_INT64_ELEMENTS = 4096, MOST_OTHER_ELEMENTS = 2 * LIMIT_ONNX_RANK };

static double number_of_half(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double size = exponent == 0   ? ldexp(fraction, -24)
                  : exponent < 31 ? ldexp(fraction + 1024, exponent - 25)
                  : fraction == 0 ? INFINITY
                                  : NAN;
    return bits & 0x8000 ? -size : size;
}

double onnx_number_of_bits(enum onnx_type type, uint64_t bits) {
    union {
        uint32_t bits;
        float number;
    } single = {(uint32_t)(type == ONNX_BFLOAT16 ? bits << 16 : bits)};
    union {
        uint64_t bits;
        double number;
    } wide = {bits};
    if (ONNX_TYPES[type].is_float)
        return type == ONNX_DOUBLE    ? wide.number
               : type == ONNX_FLOAT16 ? number_of_half(bits)
                                      : single.number;
    unsigned spare = 64 - ONNX_TYPES[type].bits;
    return ONNX_TYPES[type].is_signed ? (double)((int64_t)(bits << spare) >> spare) : (double)bits;
}

static bool is_worth_reading(const struct onnx_value *value) {
    return onnx_type_is_folded(value->type) &&
           onnx_elements(&value->shape) <=
               (value->type == ONNX_INT64 ? MOST_INT64_ELEMENTS : MOST_OTHER_ELEMENTS);
}

struct elements {
    enum onnx_type type;
    double *numbers;
    size_t count, wanted;
};

static bool read_raw(struct elements *elements, int descriptor, uint64_t offset) {
    char bytes[MOST_INT64_ELEMENTS * sizeof(int64_t)];
    size_t width = ONNX_TYPES[elements->type].bits / 8;
    struct error ignored;
    if (offset > INT64_MAX / 2 ||
        !file_read_at(descriptor, "", offset, bytes, elements->wanted * width, &ignored))
        return false;
    for (elements->count = 0; elements->count < elements->wanted; elements->count++)
        elements->numbers[elements->count] =
            onnx_number_of_bits(elements->type, bytes_load(bytes + elements->count * width, width));
    return true;
}

static void read_typed(struct wire *wire, struct wire_span content, enum wire_type encoding,
                       struct elements *elements) {
    for (uint64_t bits; wire_next_number(wire, &content, encoding, &bits); elements->count++)
        if (elements->count < elements->wanted)
            elements->numbers[elements->count] = onnx_number_of_bits(elements->type, bits);
}

struct external_data {
    char location[256];
    uint64_t offset;
};

static void read_external_entry(struct wire *wire, struct wire_span message,
                                struct external_data *external) {
    struct wire_span key = {0}, value = {0};
    for (struct wire_field field; wire_next_field(wire, &message, &field);)
        if (field.number == ENTRY_KEY || field.number == ENTRY_VALUE)
            *(field.number == ENTRY_KEY ? &key : &value) = field.content;
    char copy[sizeof external->location];
    struct text text = wire_text(wire, value);
    snprintf(copy, sizeof copy, "%.*s", (int)text.size, text.bytes);
    text = wire_text(wire, key);
    if (text_equals(text, text_of("location")))
        memcpy(external->location, copy, sizeof copy);
    else if (text_equals(text, text_of("offset")))
        external->offset = strtoull(copy, NULL, 10);
}

/* Some tools move even shape arguments to the data file. That may be absent, and is opened only if
 * it lies in the model's own folder. */
static void read_external(const char *model_path, const struct external_data *external,
                          struct elements *elements) {
    struct text location = text_of(external->location);
    text_take(&location, "./");

    char path[4096];
    int size = snprintf(path, sizeof path, "%.*s%s", (int)(basename(model_path) - model_path),
                        model_path, location.bytes);
    if (strchr(location.bytes, '/') || size >= (int)sizeof path)
        return;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor >= 0) {
        read_raw(elements, descriptor, external->offset);
        close(descriptor);
    }
}

/* Elements that are missing, or of the wrong number, stay unknown. */
static void read_elements(struct wire *wire, struct wire_span message, struct onnx_value *value,
                          struct arena *arena) {
    struct elements elements = {value->type, .wanted = (size_t)onnx_elements(&value->shape)};
    struct external_data external = {0};
    elements.numbers = arena_allocate(arena, elements.wanted, sizeof(double), wire->error);
    if (!wire_check(wire, elements.numbers))
        return;
    for (struct wire_field field; wire_next_field(wire, &message, &field);) {
        switch (field.number) {
        case TENSOR_FLOAT_DATA:
            read_typed(wire, field.content, WIRE_FIXED32, &elements);
            break;
        case TENSOR_DOUBLE_DATA:
            read_typed(wire, field.content, WIRE_FIXED64, &elements);
            break;
        case TENSOR_INT32_DATA:
        case TENSOR_INT64_DATA:
        case TENSOR_UINT64_DATA:
            read_typed(wire, field.content, WIRE_VARINT, &elements);
            break;
        case TENSOR_RAW_DATA:
            if (field.content.end - field.content.at ==
                elements.wanted * ONNX_TYPES[value->type].bits / 8)
                read_raw(&elements, wire->source->descriptor, field.content.at);
            break;
        case TENSOR_EXTERNAL_DATA:
            read_external_entry(wire, field.content, &external);
            break;
        default:
            break;
        }
    }
    if (*external.location)
        read_external(wire->source->name, &external, &elements);
    if (elements.count == elements.wanted)
        value->numbers = elements.numbers;
}

static void read_sizes(struct wire *wire, struct wire_span content, struct onnx_shape *shape) {
    for (uint64_t size; wire_next_number(wire, &content, WIRE_VARINT, &size);)
        onnx_shape_add(shape, (int64_t)size);
}

static void read_header(struct wire *wire, struct wire_span message, struct onnx_value *value,
                        struct wire_span *name) {
    for (struct wire_field field; wire_next_field(wire, &message, &field);) {
        if (field.number == TENSOR_DIMS)
            read_sizes(wire, field.content, &value->shape);
        else if (field.number == TENSOR_DATA_TYPE)
            value->type = onnx_type_of((int64_t)field.value);
        else if (field.number == TENSOR_NAME)
            *name = field.content;
    }
}

static void read_sparse_header(struct wire *wire, struct wire_span message,
                               struct onnx_value *value, struct wire_span *name) {
    struct onnx_shape dense = {0};
    for (struct wire_field field; wire_next_field(wire, &message, &field);) {
        if (field.number == SPARSE_VALUES)
            read_header(wire, field.content, value, name);
        else if (field.number == SPARSE_DIMS)
            read_sizes(wire, field.content, &dense);
    }
    value->shape = dense;
}

struct onnx_value *onnx_tensor_read(struct wire *wire, struct wire_span message, bool is_sparse,
                                    struct wire_span *name, struct arena *arena) {
    struct onnx_value *value = arena_allocate(arena, 1, sizeof *value, wire->error);
    if (!wire_check(wire, value))
        return NULL;
    *value = (struct onnx_value){.index = NO_INDEX, .is_initializer = true, .is_constant = true};
    (is_sparse ? read_sparse_header : read_header)(wire, message, value, name);
    if (!wire->failed && !onnx_value_check(value, wire->error)) {
        struct text text = wire_text(wire, *name);
        wire_check(wire, FAIL_AT(wire->error, "byte %" PRIu64 ": tensor \"%.*s\"", message.at,
                                 TEXT_SHOWN(text)));
    }
    if (!wire->failed && !is_sparse && is_worth_reading(value))
        read_elements(wire, message, value, arena);
    return wire->failed ? NULL : value;
}
