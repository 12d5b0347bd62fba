/* Whole layers in one node: recurrent ones, and mixtures of experts. */
#include "sim/workload/onnx/lower/lowering.h"

/* From the gates of one step to the next state. The last state comes from external memory. */
static struct tensor emit_cell(struct lowering *lowering, struct tensor sums, struct tensor state) {
    if (sums.elements < 2 * state.elements)
        return emit_unary(lowering, OPERATOR_TANH, sums);
    struct tensor gate = tensor_part(emit_unary(lowering, OPERATOR_SIGMOID, sums), state.elements);
    struct tensor kept = emit_binary(lowering, OPERATOR_MULTIPLY, gate, state);
    struct tensor next = emit_binary(lowering, OPERATOR_MULTIPLY, gate, gate);
    next = emit_unary(lowering, OPERATOR_TANH, emit_binary(lowering, OPERATOR_ADD, next, kept));
    return emit_binary(lowering, OPERATOR_MULTIPLY, next, gate);
}

/* All steps' inputs are multiplied by W at once. Each step then multiplies the state by R, which is
 * role y, for both directions together. */
void lower_recurrent(struct lowering *lowering) {
    const struct onnx_value *input = input_value(lowering, 'x'),
                            *weights = input_value(lowering, 'w');
    int step_axis = onnx_integer(lowering->node, "layout", 0) ? 1 : 0;
    uint64_t steps = size_at(input, step_axis), batch = size_at(input, 1 - step_axis);
    uint64_t directions = size_at(weights, 0), hidden = size_at(result_value(lowering), -1);
    uint64_t width = quotient(elements_of(weights), directions * size_at(input, -1));
    struct operation product = {.kind = OPERATOR_MATMUL,
                                .output = result_storage(lowering),
                                .rows = steps * batch,
                                .columns = directions * width,
                                .depth = size_at(input, -1)};
    struct tensor projected = emit_product(lowering, product, input_weights(lowering, 'w'));
    struct tensor state = {.edge = edge_from(NO_TENSOR),
                           .storage = result_storage(lowering),
                           .elements = directions * batch * hidden};
    struct group_spec loop = {.repeats = steps, .shares_weights = true};
    if (lowering->failed ||
        (lowering->failed = !graph_open_group(lowering->graph, loop, lowering->error)))
        return;
    product = (struct operation){.kind = OPERATOR_MATMUL,
                                 .output = state.storage,
                                 .batch = directions,
                                 .rows = batch,
                                 .columns = width,
                                 .depth = hidden};
    struct tensor last = has_flag(lowering, 'D') ? emit_conversion(lowering, OPERATOR_QUANTISE,
                                                                   state, storage_of(TYPE_UINT8))
                                                 : state;
    struct tensor sums = emit(lowering, product, TENSORS(last, input_tensor(lowering, 'y')));
    sums = emit_binary(lowering, OPERATOR_ADD, sums, projected);
    sums =
        emit_binary(lowering, OPERATOR_MULTIPLY, sums, input_tensor(lowering, 'u')); /* peepholes */
    state = emit_cell(lowering, sums, state);
    graph_close_group(lowering->graph);
    give_result(lowering, state);
}

/* One of the three matrices of every expert, with its bias. */
struct expert_layer {
    struct tensor weights, bias;
    uint64_t width; /* its side that is not the model's */
};

/* From input 2 on, each matrix is followed by its scales if it is packed, and then by its bias. */
static struct expert_layer read_expert_layer(struct lowering *lowering, size_t index,
                                             uint64_t experts) {
    const struct onnx_node *node = lowering->node;
    bool is_packed = node->type == ONNX_MS_QMoE;
    size_t first = 2 + index * (is_packed ? 3 : 2);
    const struct onnx_value *weights = onnx_input(node, first);
    uint64_t bits = count_attribute(node, "expert_weight_bits", 4);
    struct expert_layer layer = {
        .weights = is_packed && weights
                       ? packed_weights(lowering, weights, elements_of(weights) * quotient(8, bits),
                                        bits, onnx_input(node, first + 1))
                       : tensor_read(lowering, weights),
        .bias = tensor_read(lowering, onnx_input(node, first + 1 + is_packed))};
    layer.width = quotient(layer.weights.elements, experts * size_at(node->inputs[0], -1));
    return layer;
}

/* The operation gives the experts and the rows of each. */
static struct tensor emit_expert_layer(struct lowering *lowering, struct operation operation,
                                       struct tensor data, const struct expert_layer *layer,
                                       uint64_t depth, uint64_t columns) {
    operation.depth = depth;
    operation.columns = columns;
    data.elements = operation.batch * operation.rows * depth;
    struct tensor sums =
        emit(lowering, operation,
             TENSORS(data, tensor_part(layer->weights, operation.batch * depth * columns)));
    return emit_binary(lowering, OPERATOR_ADD, sums,
                       tensor_part(layer->bias, operation.batch * columns));
}

static struct tensor emit_experts(struct lowering *lowering, const struct expert_layer layers[3],
                                  uint64_t experts, uint64_t rows) {
    struct tensor data = input_tensor(lowering, 'x');
    uint64_t hidden = size_at(result_value(lowering), -1);
    struct operation share = {.kind = OPERATOR_MATMUL,
                              .output = result_storage(lowering),
                              .batch = experts,
                              .rows = rows};
    enum operator_kind activation = OPERATOR_RELU;
    if (!operator_kind_find(onnx_text(lowering->node, "activation_type"), &activation) ||
        OPERATOR_TRAITS[activation].form != FORM_ELEMENTWISE)
        activation = OPERATOR_RELU;
    struct tensor inner =
        emit_expert_layer(lowering, share, data, &layers[0], hidden, layers[0].width);
    inner = emit_unary(lowering, activation, inner);
    if (layers[2].width)
        inner = emit_binary(
            lowering, OPERATOR_MULTIPLY,
            emit_expert_layer(lowering, share, data, &layers[2], hidden, layers[2].width), inner);
    return emit_expert_layer(lowering, share, inner, &layers[1], layers[1].width, hidden);
}

/* The tokens' choices are taken to spread evenly, so some experts have one row more than the rest.
 */
void lower_experts(struct lowering *lowering) {
    const struct onnx_value *result = result_value(lowering);
    uint64_t experts = size_at(input_value(lowering, 'y'), -1);
    uint64_t chosen = count_attribute(lowering->node, "k", 1);
    uint64_t choices = quotient(elements_of(result), size_at(result, -1)) * chosen;
    struct tensor routes = input_tensor(lowering, 'y');
    routes = emit(lowering, on_rows(OPERATOR_SOFTMAX, routes.elements, experts, routes.storage),
                  &routes, 1);
    routes = emit(lowering, on_rows(OPERATOR_SORT, routes.elements, experts, routes.storage),
                  &routes, 1);
    struct expert_layer layers[3];
    for (size_t i = 0; i < COUNT_OF(layers); i++)
        layers[i] = read_expert_layer(lowering, i, experts);
    uint64_t rows = quotient(choices, experts), fuller = choices - rows * experts;
    struct tensor shares[] = {{.elements = 0}, {.elements = 0}, tensor_part(routes, choices)};
    size_t count = 0;
    if (fuller)
        shares[count++] = emit_experts(lowering, layers, fuller, rows + 1);
    if (rows)
        shares[count] = emit_experts(lowering, layers, experts - fuller, rows);
    struct operation mix = {
        .kind = OPERATOR_REDUCE, .rows = elements_of(result), .columns = chosen};
    give_result(lowering, emit(lowering, mix, shares, COUNT_OF(shares)));
}
