/* Types, shapes and attributes. */
#include "sim/workload/onnx/model.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

const struct onnx_type_info ONNX_TYPES[ONNX_TYPE_COUNT] = {
    [ONNX_UNDEFINED] = {"undefined", 0, false, false},
    [ONNX_FLOAT] = {"float", 32, true, true},
    [ONNX_UINT8] = {"uint8", 8, false, false},
    [ONNX_INT8] = {"int8", 8, false, true},
    [ONNX_UINT16] = {"uint16", 16, false, false},
    [ONNX_INT16] = {"int16", 16, false, true},
    [ONNX_INT32] = {"int32", 32, false, true},
    [ONNX_INT64] = {"int64", 64, false, true},
    [ONNX_STRING] = {"string", 0, false, false},
    [ONNX_BOOL] = {"bool", 8, false, false},
    [ONNX_FLOAT16] = {"float16", 16, true, true},
    [ONNX_DOUBLE] = {"double", 64, true, true},
    [ONNX_UINT32] = {"uint32", 32, false, false},
    [ONNX_UINT64] = {"uint64", 64, false, false},
    [ONNX_COMPLEX64] = {"complex64", 64, true, true},
    [ONNX_COMPLEX128] = {"complex128", 128, true, true},
    [ONNX_BFLOAT16] = {"bfloat16", 16, true, true},
    [ONNX_FLOAT8E4M3FN] = {"float8e4m3fn", 8, true, true},
    [ONNX_FLOAT8E4M3FNUZ] = {"float8e4m3fnuz", 8, true, true},
    [ONNX_FLOAT8E5M2] = {"float8e5m2", 8, true, true},
    [ONNX_FLOAT8E5M2FNUZ] = {"float8e5m2fnuz", 8, true, true},
    [ONNX_UINT4] = {"uint4", 4, false, false},
    [ONNX_INT4] = {"int4", 4, false, true},
    [ONNX_FLOAT4E2M1] = {"float4e2m1", 4, true, true},
    [ONNX_FLOAT8E8M0] = {"float8e8m0", 8, true, false},
};

enum onnx_type onnx_type_of(int64_t number) {
    return number > 0 && number < ONNX_TYPE_COUNT ? (enum onnx_type)number : ONNX_UNDEFINED;
}

bool onnx_type_is_folded(enum onnx_type type) {
    return ONNX_TYPES[type].bits >= (ONNX_TYPES[type].is_float ? 16 : 8) &&
           type != ONNX_COMPLEX64 && type != ONNX_COMPLEX128;
}

void onnx_shape_add(struct onnx_shape *shape, int64_t size) {
    if (shape->rank < LIMIT_ONNX_RANK)
        shape->sizes[shape->rank] = size;
    shape->rank += shape->rank <= LIMIT_ONNX_RANK;
}

struct onnx_shape_text onnx_shape_text(const struct onnx_shape *shape) {
    struct onnx_shape_text shown = {"a scalar"};
    for (int axis = 0, used = 0; axis < MIN(shape->rank, LIMIT_ONNX_RANK); axis++)
        used += snprintf(shown.text + used, sizeof shown.text - (size_t)used, "%s%" PRId64,
                         axis ? "x" : "", shape->sizes[axis]);
    return shown;
}

int64_t onnx_product(const struct onnx_shape *shape, int first, int end) {
    int64_t product = 1;
    for (int axis = first; axis < end; axis++)
        product *= shape->sizes[axis];
    return product;
}

int64_t onnx_elements(const struct onnx_shape *shape) {
    return onnx_product(shape, 0, shape->rank);
}

bool onnx_value_check(const struct onnx_value *value, struct error *error) {
    const struct onnx_shape *shape = &value->shape;
    if (value->type == ONNX_UNDEFINED)
        return FAIL(error, "its element type is missing or unknown");
    if (shape->rank > LIMIT_ONNX_RANK)
        return FAIL(error, "its shape is over the limit of %d axes", LIMIT_ONNX_RANK);
    double product = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->sizes[axis] < 0 || shape->sizes[axis] > LIMIT_DIMENSION)
            return FAIL(error, "its shape is %s, but a size must be from 0 to the limit of %d",
                        onnx_shape_text(shape).text, LIMIT_DIMENSION);
        product *= (double)MAX(shape->sizes[axis], 1);
    }
    return product <= LIMIT_OPERATOR_ELEMENTS ||
           FAIL(error, "its shape, %s, is over the limit of 2^56 elements",
                onnx_shape_text(shape).text);
}

int64_t onnx_to_integer(double number) {
    return isnan(number) ? 0 : (int64_t)MAX(MIN(number, INT32_MAX), -INT32_MAX);
}

const struct onnx_attribute *onnx_attribute(const struct onnx_node *node, const char *name) {
    struct text wanted = text_of(name);
    for (size_t i = 0; i < node->attribute_count; i++)
        if (text_equals(node->attributes[i].name, wanted))
            return &node->attributes[i];
    return NULL;
}

double onnx_float(const struct onnx_node *node, const char *name, double otherwise) {
    const struct onnx_attribute *attribute = onnx_attribute(node, name);
    return attribute && attribute->count ? attribute->numbers[0] : otherwise;
}

int64_t onnx_integer_at(const struct onnx_node *node, const char *name, size_t index,
                        int64_t otherwise) {
    const struct onnx_attribute *attribute = onnx_attribute(node, name);
    return attribute && index < attribute->count ? onnx_to_integer(attribute->numbers[index])
                                                 : otherwise;
}

int64_t onnx_integer(const struct onnx_node *node, const char *name, int64_t otherwise) {
    return onnx_integer_at(node, name, 0, otherwise);
}

struct text onnx_text(const struct onnx_node *node, const char *name) {
    const struct onnx_attribute *attribute = onnx_attribute(node, name);
    return attribute ? attribute->text : text_of("");
}

const char *onnx_operator_name(enum onnx_operator type) {
    static const char *const NAMES[ONNX_OPERATOR_COUNT] = {
#define STANDARD(name, ...) #name,
#define MICROSOFT STANDARD
#include "sim/workload/onnx/operator_table.h"
    };
    return NAMES[type];
}

bool onnx_fail_at(const struct onnx_node *node, struct error *error) {
    struct text name = node->name.size ? node->name : node->outputs[0]->name;
    return FAIL_AT(error, "node \"%.*s\" (%s)", TEXT_SHOWN(name), onnx_operator_name(node->type));
}

void onnx_model_release(struct onnx_model *model) {
    names_release(&model->names);
    arena_release(&model->arena);
    *model = (struct onnx_model){0};
}
