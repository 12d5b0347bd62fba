/* The tensors that a node reads and gives, their types, and the parameters behind them. */
#include "sim/workload/onnx/lower/lowering.h"

void lowering_fail(struct lowering *lowering, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!lowering->failed)
        error_set_list(lowering->error, format, arguments);
    va_end(arguments);
    lowering->failed = true;
}

struct storage storage_of_value(const struct onnx_value *value) {
    static const enum data_type TYPES[ONNX_TYPE_COUNT] = {
        [ONNX_UINT4] = TYPE_INT4,       [ONNX_INT4] = TYPE_INT4,
        [ONNX_FLOAT4E2M1] = TYPE_FP4,   [ONNX_BOOL] = TYPE_BOOL,
        [ONNX_UINT8] = TYPE_UINT8,      [ONNX_INT8] = TYPE_INT8,
        [ONNX_FLOAT8E4M3FN] = TYPE_FP8, [ONNX_FLOAT8E4M3FNUZ] = TYPE_FP8,
        [ONNX_FLOAT8E5M2] = TYPE_FP8,   [ONNX_FLOAT8E5M2FNUZ] = TYPE_FP8,
        [ONNX_FLOAT8E8M0] = TYPE_FP8,   [ONNX_UINT16] = TYPE_INT16,
        [ONNX_INT16] = TYPE_INT16,      [ONNX_FLOAT16] = TYPE_FP16,
        [ONNX_BFLOAT16] = TYPE_BF16,    [ONNX_UINT32] = TYPE_INT32,
        [ONNX_INT32] = TYPE_INT32,      [ONNX_FLOAT] = TYPE_FP32,
        [ONNX_UINT64] = TYPE_INT64,     [ONNX_INT64] = TYPE_INT64,
        [ONNX_DOUBLE] = TYPE_FP64,
    };
    return storage_of(TYPES[value->type]);
}

struct storage storage_with_scales(enum data_type type, uint64_t elements,
                                   const struct onnx_value *scale, const struct onnx_value *zero) {
    uint64_t groups = elements_of(scale);
    /* One scale for a whole tensor is part of the program. */
    if (groups <= 1 || groups > elements)
        return storage_of(type);
    /* Zero points of 4 bits are packed in pairs. */
    uint64_t zero_bits = zero ? ONNX_TYPES[zero->type].bits : 0;
    if (elements_of(zero) < groups)
        zero_bits = elements_of(zero) > 1 ? zero_bits / 2 : 0;
    return (struct storage){type, ONNX_TYPES[scale->type].bits + (uint32_t)zero_bits,
                            elements / groups};
}

struct tensor tensor_stored(const struct onnx_value *value) {
    return (struct tensor){.edge = {value->is_constant ? FROM_WEIGHTS : FROM_EXTERNAL, NO_TENSOR},
                           .storage = storage_of_value(value),
                           .elements = elements_of(value)};
}

const struct onnx_value *input_value(const struct lowering *lowering, char role) {
    const char *roles = lowering->recipe->roles, *place = strchr(roles, role);
    return place && (size_t)(place - roles) < lowering->input_count
               ? lowering->inputs[place - roles]
               : NULL;
}

bool has_flag(const struct lowering *lowering, char flag) {
    return strchr(lowering->recipe->roles, flag) != NULL;
}

/* Whether a constant holds learned values, and is not a shape, an index, a mask or a scalar. */
static bool is_parameter(const struct onnx_value *value) {
    const struct onnx_node *producer = value->producer;
    if (value->type == ONNX_INT64 || value->type == ONNX_BOOL || value->shape.rank == 0)
        return false;
    /* ONNX's own light models stand a ConstantOfShape in for each tensor of weights. */
    return !producer || (producer->type == ONNX_Constant && elements_of(value) > 1) ||
           (producer->type == ONNX_ConstantOfShape && producer->inputs[0]->is_initializer);
}

/* How many of a constant node's first inputs its elements come from. */
static size_t source_count(const struct onnx_node *node) {
    switch (node->type) {
    case ONNX_Shape:
    case ONNX_Size:
        return 0;
    case ONNX_QuantizeLinear:
    case ONNX_DequantizeLinear:
    case ONNX_CastLike:
        return 1;
    default:
        return node->input_count;
    }
}

static void queue_uncounted(struct lowering *lowering, const struct onnx_value *value) {
    if (!value || !value->is_constant || lowering->values[value->index].is_counted)
        return;
    lowering->values[value->index].is_counted = true;
    lowering->failed =
        lowering->failed || !ARRAY_PUSH(&lowering->uncounted, lowering->error, value);
}

static void add_parameters(struct lowering *lowering, uint64_t count) {
    lowering->parameters = MIN(lowering->parameters + count, INT64_MAX);
}

/* Each is counted for its first reader, so tied weights count once. */
static void count_parameters(struct lowering *lowering, const struct onnx_value *constant) {
    queue_uncounted(lowering, constant);
    while (lowering->uncounted.count) {
        const struct onnx_value *value = lowering->uncounted.items[--lowering->uncounted.count];
        if (is_parameter(value))
            add_parameters(lowering, elements_of(value));
        for (size_t i = 0; value->producer && i < source_count(value->producer); i++)
            queue_uncounted(lowering, value->producer->inputs[i]);
    }
}

struct tensor tensor_peek(const struct lowering *lowering, const struct onnx_value *value) {
    return value ? lowering->values[value->index].tensor : (struct tensor){0};
}

struct tensor tensor_read(struct lowering *lowering, const struct onnx_value *value) {
    count_parameters(lowering, value);
    return tensor_peek(lowering, value);
}

struct tensor input_tensor(struct lowering *lowering, char role) {
    return tensor_read(lowering, input_value(lowering, role));
}

struct tensor input_weights(struct lowering *lowering, char role) {
    struct tensor weights = input_tensor(lowering, role);
    if (input_value(lowering, 's'))
        weights.storage =
            storage_with_scales(weights.storage.type, weights.elements, input_value(lowering, 's'),
                                input_value(lowering, 'z'));
    return weights;
}

struct tensor packed_weights(struct lowering *lowering, const struct onnx_value *packed,
                             uint64_t elements, uint64_t bits, const struct onnx_value *scale) {
    if (bits != 4 && bits != 8)
        lowering_fail(lowering, "its weights have %u bits; 4 and 8 can be simulated",
                      (unsigned)bits);
    struct value_state *state = &lowering->values[packed->index];
    if (packed->is_constant && !state->is_counted)
        add_parameters(lowering, elements);
    state->is_counted = true;
    return (struct tensor){.edge = state->tensor.edge,
                           .storage =
                               storage_with_scales(bits == 4 ? TYPE_INT4 : TYPE_INT8, elements,
                                                   scale, input_value(lowering, 'z')),
                           .elements = elements};
}

struct storage result_storage(const struct lowering *lowering) {
    return storage_of_value(result_value(lowering));
}

void give_output(struct lowering *lowering, size_t index, struct tensor tensor) {
    if (index >= lowering->node->output_count)
        return;
    const struct onnx_value *output = lowering->node->outputs[index];
    tensor.elements = elements_of(output);
    if (output->is_constant)
        tensor.edge = tensor_stored(output).edge;
    lowering->values[output->index].tensor = tensor;
}

void give_result(struct lowering *lowering, struct tensor tensor) {
    give_output(lowering, 0, tensor);
    /* The others, such as a pool's indices, come from the same kernel in their own types. */
    for (size_t i = 1; i < lowering->node->output_count; i++)
        give_output(lowering, i,
                    (struct tensor){.edge = tensor.edge,
                                    .storage = storage_of_value(lowering->node->outputs[i])});
}
