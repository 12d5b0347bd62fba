/* Nodes whose every output element comes from the inputs at its own place, quantisers included. */
#include "sim/workload/onnx/lower/lowering.h"

/* An operator works in the type of its first input, so that should be the full-sized data, and not
 * a constant or a condition. */
static bool should_lead(const struct tensor *tensor, const struct tensor *leader) {
    if (!tensor->elements || !leader->elements)
        return tensor->elements > 0;
    int by_origin = COMPARE(tensor->edge.from != FROM_WEIGHTS, leader->edge.from != FROM_WEIGHTS);
    int by_type = COMPARE(tensor->storage.type != TYPE_BOOL, leader->storage.type != TYPE_BOOL);
    return by_type ? by_type > 0 : by_origin ? by_origin > 0 : tensor->elements > leader->elements;
}

static struct tensor emit_broadcast(struct lowering *lowering, enum operator_kind kind,
                                    struct tensor *inputs, size_t count) {
    for (size_t i = 1; i < count; i++) {
        if (should_lead(&inputs[i], &inputs[0])) {
            struct tensor follower = inputs[0];
            inputs[0] = inputs[i];
            inputs[i] = follower;
        }
    }
    return emit(lowering, on_result(lowering, kind), inputs, count);
}

static struct tensor read_biased(struct lowering *lowering) {
    struct tensor data = input_tensor(lowering, 'x');
    return emit_binary(lowering, OPERATOR_ADD, data, input_tensor(lowering, 'b'));
}

void lower_elementwise(struct lowering *lowering) {
    struct tensor data = read_biased(lowering);
    struct tensor inputs[] = {data, input_tensor(lowering, 'y'), input_tensor(lowering, 'u')};
    give_result(lowering,
                emit_broadcast(lowering, lowering->recipe->kind, inputs, COUNT_OF(inputs)));
}

/* Any number of inputs, taken two at a time. */
void lower_variadic(struct lowering *lowering) {
    struct tensor result = input_tensor(lowering, 'x');
    for (size_t i = 1; i < lowering->input_count; i++) {
        struct tensor pair[] = {result, tensor_read(lowering, lowering->inputs[i])};
        result = emit_broadcast(lowering, lowering->recipe->kind, pair, COUNT_OF(pair));
    }
    if (lowering->node->type == ONNX_Mean && lowering->input_count > 1)
        result = emit_unary(lowering, OPERATOR_MULTIPLY, result);
    give_result(lowering, result);
}

/* A square is a multiplication. */
void lower_power(struct lowering *lowering) {
    const struct onnx_value *exponent = input_value(lowering, 'y');
    if (elements_of(exponent) == 1 && exponent->numbers && exponent->numbers[0] == 2)
        give_result(lowering, emit(lowering, on_result(lowering, OPERATOR_MULTIPLY),
                                   TENSORS(input_tensor(lowering, 'x'))));
    else
        lower_elementwise(lowering);
}

void lower_cast(struct lowering *lowering) {
    bool is_same = input_value(lowering, 'x')->type == result_value(lowering)->type;
    (is_same ? lower_view : lower_elementwise)(lowering);
}

/* One half of each row gates the other. */
void lower_split_gelu(struct lowering *lowering) {
    struct tensor half = tensor_part(read_biased(lowering), elements_of(result_value(lowering)));
    struct tensor gate = emit_unary(lowering, OPERATOR_GELU, half);
    give_result(lowering, emit_binary(lowering, OPERATOR_MULTIPLY, gate, half));
}

static bool is_same_scale(const struct onnx_value *scale, const struct onnx_value *other) {
    return scale == other ||
           (other && elements_of(scale) == 1 && elements_of(other) == 1 && scale->numbers &&
            other->numbers && scale->numbers[0] == other->numbers[0]);
}

/* Data that was only moved since it was dequantised with the same scale is quantised already. */
void lower_quantise(struct lowering *lowering) {
    struct tensor data = input_tensor(lowering, 'x');
    if (data.storage.type != result_storage(lowering).type ||
        !is_same_scale(input_value(lowering, 's'), data.scale))
        data = emit(lowering, on_result(lowering, OPERATOR_QUANTISE), &data, 1);
    give_result(lowering, data);
}

void lower_dequantise(struct lowering *lowering) {
    struct tensor data = tensor_peek(lowering, input_value(lowering, 'x'));
    data.scale = input_value(lowering, 's');
    if (data.edge.from != FROM_OPERATOR)
        data.storage = storage_with_scales(data.storage.type, data.elements, data.scale,
                                           input_value(lowering, 'z'));
    give_result(lowering, data);
}

void lower_dynamic_quantise(struct lowering *lowering) {
    give_result(lowering, emit_dynamic_quantise(lowering, input_tensor(lowering, 'x')));
}

/* The mean and variance fold into the scale and the shift, and are not parameters. */
void lower_batch_norm(struct lowering *lowering) {
    struct tensor data = input_tensor(lowering, 'x'), weights = input_tensor(lowering, 'w');
    weights.elements += input_tensor(lowering, 'b').elements;
    give_result(lowering,
                emit(lowering,
                     on_rows(OPERATOR_BATCH_NORM, data.elements, size_at(result_value(lowering), 1),
                             result_storage(lowering)),
                     TENSORS(data, weights)));
}

/* Given positions, it reads only their rows of the tables. */
void lower_rotary(struct lowering *lowering) {
    const struct onnx_value *positions = input_value(lowering, 'i'),
                            *data = input_value(lowering, 'x');
    const struct onnx_value *cosines = input_value(lowering, 'c');
    uint64_t tokens = MAX(elements_of(positions), size_at(data, -2));
    uint64_t angles = positions ? tokens * size_at(cosines, -1) : UINT64_MAX;
    give_result(
        lowering,
        emit(lowering, on_result(lowering, OPERATOR_ROTARY),
             TENSORS(tensor_read(lowering, data),
                     tensor_part(tensor_peek(lowering, cosines), angles),
                     tensor_part(tensor_peek(lowering, input_value(lowering, 'n')), angles))));
}
