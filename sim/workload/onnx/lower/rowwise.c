/* Nodes that need a whole row for an output: reductions, norms, searches and Fourier transforms. */
#include "sim/workload/onnx/lower/lowering.h"

static struct tensor emit_rows(struct lowering *lowering, enum operator_kind kind,
                               struct tensor data, uint64_t columns) {
    return emit(lowering, on_rows(kind, data.elements, columns, result_storage(lowering)), &data,
                1);
}

static struct tensor emit_reduce(struct lowering *lowering, struct tensor data) {
    return emit_rows(lowering, OPERATOR_REDUCE, data,
                     quotient(data.elements, elements_of(result_value(lowering))));
}

void lower_reduce(struct lowering *lowering) {
    give_result(lowering, emit_reduce(lowering, input_tensor(lowering, 'x')));
}

static uint64_t product_from_axis(const struct onnx_value *value, int64_t axis) {
    int rank = value->shape.rank;
    return (uint64_t)onnx_product(&value->shape, (int)MAX(axis < 0 ? axis + rank : axis, 0), rank);
}

/* Before opset 13 a softmax took all axes from its own on as one. */
uint64_t softmax_columns(const struct onnx_node *node) {
    bool flattens =
        node->type == ONNX_MS_BiasSoftmax || onnx_integer(node, "opset", node->opset) < 13;
    int64_t axis = onnx_integer(node, "axis", flattens ? 1 : -1);
    return flattens ? product_from_axis(node->inputs[0], axis) : size_at(node->inputs[0], axis);
}

/* A softmax, or a running sum, whose axis is role i. */
void lower_along_axis(struct lowering *lowering) {
    const struct onnx_value *axis = input_value(lowering, 'i');
    uint64_t columns =
        !axis
            ? softmax_columns(lowering->node)
            : size_at(result_value(lowering),
                      axis->numbers && elements_of(axis) ? onnx_to_integer(axis->numbers[0]) : -1);
    struct tensor data = input_tensor(lowering, 'x');
    data = emit_binary(lowering, OPERATOR_ADD, data, input_tensor(lowering, 'b'));
    give_result(lowering, emit_rows(lowering, lowering->recipe->kind, data, columns));
}

/* Adds the residual r and its bias y, and normalises the sum. That is output `sum_output`. */
static void normalise(struct lowering *lowering, struct tensor data, uint64_t columns,
                      size_t sum_output) {
    data = emit_binary(lowering, OPERATOR_ADD, data, input_tensor(lowering, 'y'));
    data = emit_binary(lowering, OPERATOR_ADD, data, input_tensor(lowering, 'r'));
    struct tensor weights = input_tensor(lowering, 'w');
    weights.elements += input_tensor(lowering, 'b').elements;
    struct tensor result = emit(
        lowering, on_rows(lowering->recipe->kind, data.elements, columns, result_storage(lowering)),
        TENSORS(data, weights));
    if (onnx_integer(lowering->node, "activation", 0))
        result = emit_unary(lowering, OPERATOR_SILU, result);
    give_result(lowering, result);
    give_output(lowering, sum_output, data);
}

void lower_norm(struct lowering *lowering) {
    const struct onnx_value *data = input_value(lowering, 'x');
    int64_t axis = onnx_integer(lowering->node, "axis", -1);
    uint64_t columns = lowering->match ? lowering->match->sizes.columns
                       : lowering->node->type == ONNX_LpNormalization
                           ? size_at(data, axis)
                           : product_from_axis(data, axis);
    normalise(lowering, tensor_read(lowering, data), columns, 3);
}

/* Norms of images. A row is a group of channels of one image, or for LRN one pixel's channels. */
void lower_channel_norm(struct lowering *lowering) {
    const struct onnx_node *node = lowering->node;
    const struct onnx_value *data = input_value(lowering, 'x');
    uint64_t channels = size_at(data, 1);
    uint64_t groups =
        count_attribute(node, "num_groups", onnx_integer(node, "groups", (int64_t)channels));
    uint64_t images = node->type == ONNX_MeanVarianceNormalization ? 1 : size_at(data, 0);
    uint64_t columns =
        node->type == ONNX_LRN ? channels : quotient(elements_of(data), images * groups);
    if (columns && elements_of(data) % columns)
        lowering_fail(lowering, "its groups do not divide its channels");
    normalise(lowering, tensor_read(lowering, data), columns, 1);
}

/* Sums rows of the tables of words, positions and segments, which are inputs 2 to 4. */
void lower_embed_norm(struct lowering *lowering) {
    uint64_t elements = elements_of(result_value(lowering));
    uint64_t columns = size_at(result_value(lowering), -1);
    struct tensor sum = {0}, tokens = input_tensor(lowering, 'x');
    for (size_t i = 2; i <= 4; i++) {
        struct tensor table = tensor_read(lowering, onnx_input(lowering->node, i));
        if (!table.elements)
            continue;
        struct tensor rows = emit_lookup(lowering, table, tokens, elements, columns);
        sum = emit_binary(lowering, OPERATOR_ADD, rows, sum);
    }
    normalise(lowering, sum, columns, 2);
}

/* Copies out what a search has found, with the parts of `source` that it points to. */
static void give_found(struct lowering *lowering, struct tensor found, struct tensor source) {
    uint64_t elements = elements_of(result_value(lowering));
    give_result(lowering,
                emit(lowering, on_result(lowering, OPERATOR_COPY),
                     TENSORS(tensor_part(found, elements), tensor_part(source, elements))));
}

/* Sorts or scans role x, along TopK's axis or else as a whole. */
void lower_search(struct lowering *lowering) {
    const struct onnx_value *searched = input_value(lowering, 'x');
    struct tensor data = tensor_read(lowering, searched);
    uint64_t columns = lowering->node->type == ONNX_TopK
                           ? size_at(searched, onnx_integer(lowering->node, "axis", -1))
                           : data.elements;
    struct tensor found = emit(
        lowering, on_rows(lowering->recipe->kind, data.elements, columns, data.storage), &data, 1);
    give_found(lowering, found, input_tensor(lowering, 'y'));
}

/* Sorts each class's scores, and compares each box that it keeps with all the others. */
void lower_suppression(struct lowering *lowering) {
    struct tensor scores = input_tensor(lowering, 'x');
    uint64_t boxes = size_at(input_value(lowering, 'x'), -1);
    scores =
        emit(lowering, on_rows(OPERATOR_SORT, scores.elements, boxes, scores.storage), &scores, 1);
    struct operation overlaps = {.kind = OPERATOR_COMPARE,
                                 .rows = size_at(result_value(lowering), 0),
                                 .columns = boxes,
                                 .output = storage_of(TYPE_BOOL)};
    give_found(lowering, emit(lowering, overlaps, TENSORS(input_tensor(lowering, 'y'), scores)),
               (struct tensor){0});
}

void lower_loss(struct lowering *lowering) {
    struct tensor scores = input_tensor(lowering, 'x'), labels = input_tensor(lowering, 'i');
    if (lowering->node->type == ONNX_SoftmaxCrossEntropyLoss)
        scores =
            emit_rows(lowering, OPERATOR_SOFTMAX, scores, size_at(input_value(lowering, 'x'), 1));
    give_result(lowering,
                emit_reduce(lowering, emit_lookup(lowering, scores, labels, labels.elements, 1)));
    give_output(lowering, 1, scores);
}

/* The points of one transform. */
static uint64_t transform_length(const struct lowering *lowering) {
    const struct onnx_node *node = lowering->node;
    const struct onnx_value *stated = input_value(lowering, 'i'), *axis = onnx_input(node, 2);
    if (stated && stated->numbers && elements_of(stated))
        return (uint64_t)onnx_to_integer(stated->numbers[0]);
    if (node->type == ONNX_STFT)
        return input_value(lowering, 'y') ? elements_of(input_value(lowering, 'y'))
                                          : size_at(node->inputs[0], 1);
    int64_t index = axis && axis->numbers && elements_of(axis)
                        ? onnx_to_integer(axis->numbers[0])
                        : onnx_integer(node, "axis", node->opset < 20 ? 1 : -2);
    return MAX(size_at(node->inputs[0], index), size_at(node->outputs[0], index));
}

/* A fast Fourier transform: a pass of butterflies for each halving of the length. A butterfly turns
 * a pair of values by an angle, as `rotary` does. A one-sided transform does half of them. */
void lower_fourier(struct lowering *lowering) {
    struct operation pass = on_result(lowering, OPERATOR_ROTARY);
    pass.columns *= size_at(result_value(lowering), -2);
    pass.rows = quotient(elements_of(result_value(lowering)), pass.columns);
    struct tensor data = input_tensor(lowering, 'x');
    struct tensor window = tensor_peek(lowering, input_value(lowering, 'y'));
    if (window.elements) {
        struct operation windowing = pass;
        windowing.kind = OPERATOR_MULTIPLY;
        data = emit(lowering, windowing, TENSORS(data, window));
    }
    uint64_t length = transform_length(lowering);
    do
        data = emit(lowering, pass, &data, 1);
    while ((length = length / 2 + length % 2) > 1);
    give_result(lowering, data);
}
