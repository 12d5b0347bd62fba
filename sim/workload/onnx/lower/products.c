/* Matrix products, convolutions and pools, with their quantised and fused forms. */
#include "sim/workload/onnx/lower/lowering.h"

/* The activation that one of ONNX Runtime's fused nodes ends with. */
static struct tensor emit_activation(struct lowering *lowering, struct tensor tensor) {
    struct text name = onnx_text(lowering->node, "activation");
    enum operator_kind kind = OPERATOR_GELU;
    if (name.size &&
        (!operator_kind_find(name, &kind) || OPERATOR_TRAITS[kind].form != FORM_ELEMENTWISE))
        kind = OPERATOR_CLIP; /* LeakyRelu and HardSigmoid */
    return name.size || has_flag(lowering, 'G') ? emit_unary(lowering, kind, tensor) : tensor;
}

struct tensor emit_product(struct lowering *lowering, struct operation operation,
                           struct tensor weights) {
    struct storage last = operation.output;
    struct tensor data = input_tensor(lowering, 'x');
    const struct onnx_type_info *type = &ONNX_TYPES[input_value(lowering, 'x')->type];
    if (has_flag(lowering, 'D'))
        data = emit_dynamic_quantise(lowering, data);
    if (has_flag(lowering, 'D') || (!type->is_float && type->bits <= 8))
        operation.output = storage_of(TYPE_INT32);
    struct tensor sums = emit(lowering, operation, TENSORS(data, weights));
    sums = emit_binary(lowering, OPERATOR_ADD, sums, input_tensor(lowering, 'b'));
    sums = emit_conversion(lowering, OPERATOR_QUANTISE, sums, last);
    sums = emit_binary(lowering, OPERATOR_ADD, sums, input_tensor(lowering, 'r'));
    return emit_activation(lowering, sums);
}

/* All rows of the result times one matrix. */
static struct operation matmul_of_depth(const struct lowering *lowering, uint64_t columns,
                                        uint64_t depth) {
    struct operation operation = on_rows(OPERATOR_MATMUL, elements_of(result_value(lowering)),
                                         columns, result_storage(lowering));
    operation.depth = depth;
    return operation;
}

void lower_matmul(struct lowering *lowering) {
    const struct onnx_node *node = lowering->node;
    const struct onnx_value *right = input_value(lowering, 'w'), *result = result_value(lowering);
    int depth_axis = onnx_integer(node, "transB", 0)                                  ? -1
                     : onnx_integer(node, "transBatchB", 0) || right->shape.rank == 1 ? 0
                                                                                      : -2;
    struct operation operation = matmul_of_depth(
        lowering, right->shape.rank == 1 ? 1 : size_at(result, -1), size_at(right, depth_axis));
    /* Rows that meet the same matrix on the right are one product. */
    operation.batch = quotient(elements_of(right), operation.columns * operation.depth);
    operation.rows = quotient(operation.rows, operation.batch);
    give_result(lowering, operation.depth
                              ? emit_product(lowering, operation, input_weights(lowering, 'w'))
                              : tensor_stored(result));
}

void lower_packed_matmul(struct lowering *lowering) {
    struct operation operation = matmul_of_depth(lowering, size_at(result_value(lowering), -1),
                                                 size_at(input_value(lowering, 'x'), -1));
    struct tensor weights =
        packed_weights(lowering, input_value(lowering, 'w'), operation.columns * operation.depth,
                       count_attribute(lowering->node, "bits", 4), input_value(lowering, 's'));
    if (lowering->node->type == ONNX_MS_MatMulBnb4)
        weights.storage.type = TYPE_FP4;
    give_result(lowering, emit_product(lowering, operation, weights));
}

/* Sizes past the limit stay past it. */
static uint64_t grow_size(uint64_t size, int64_t factor) {
    return MIN(size * (uint64_t)factor, (uint64_t)LIMIT_DIMENSION + 1);
}

static uint64_t product_of_indices(const struct onnx_einsum *einsum, uint64_t mask) {
    uint64_t product = 1;
    for (size_t i = 0; i < COUNT_OF(einsum->sizes); i++)
        if (mask >> i & 1)
            product = grow_size(product, einsum->sizes[i]);
    return product;
}

/* One product over all the indices, whose right side is the last input. */
void lower_einsum(struct lowering *lowering) {
    struct onnx_einsum einsum;
    size_t count = lowering->input_count;
    if (count > MOST_INPUTS)
        lowering_fail(lowering, "it is over the limit of %d inputs", MOST_INPUTS);
    if (lowering->failed ||
        (lowering->failed = !onnx_einsum(lowering->node, &einsum, lowering->error)))
        return;
    if (count == 1) {
        if (einsum.inputs[0] & ~einsum.output)
            lower_reduce(lowering);
        else
            give_result(lowering, emit(lowering, on_result(lowering, OPERATOR_TRANSPOSE),
                                       TENSORS(tensor_part(input_tensor(lowering, 'x'),
                                                           elements_of(result_value(lowering))))));
        return;
    }
    struct tensor inputs[MOST_INPUTS];
    uint64_t left = 0, right = einsum.inputs[count - 1];
    for (size_t i = 0; i < count; i++) {
        inputs[i == 0 ? 0 : count - i] = tensor_read(lowering, lowering->inputs[i]);
        left |= i + 1 < count ? einsum.inputs[i] : 0;
    }
    struct operation operation = {
        .kind = OPERATOR_MATMUL,
        .output = result_storage(lowering),
        .batch = product_of_indices(&einsum, einsum.output & left & right),
        .rows = product_of_indices(&einsum, einsum.output & ~right),
        .columns = product_of_indices(&einsum, einsum.output & right & ~left),
        .depth = product_of_indices(&einsum, (left | right) & ~einsum.output)};
    give_result(lowering, emit(lowering, operation, inputs, count));
}

/* The last spatial axis is the width, and all others fold into the height. That keeps the counts of
 * inputs, outputs and MACs. */
static struct operation on_window(struct lowering *lowering, const struct onnx_value *weights) {
    struct operation operation = {.kind = lowering->recipe->kind,
                                  .output = result_storage(lowering),
                                  .batch = size_at(result_value(lowering), 0)};
    struct onnx_window window;
    if (lowering->failed ||
        (lowering->failed = !onnx_window(lowering->node, weights, &window, lowering->error)))
        return operation;
    const struct onnx_window_axis *across = &window.axes[window.rank - 1];
    struct sliding_window *plane = &operation.window;
    *plane = (struct sliding_window){.height = 1,
                                     .filter_height = 1,
                                     .stride_down = 1,
                                     .out_height = 1,
                                     .width = (uint64_t)across->input,
                                     .filter_width = (uint64_t)across->kernel,
                                     .stride_across = (uint64_t)across->stride,
                                     .gaps_across =
                                         (uint64_t)((across->kernel - 1) * (across->dilation - 1)),
                                     .out_width = (uint64_t)across->output};
    for (const struct onnx_window_axis *down = window.axes; down < across; down++) {
        plane->height = grow_size(plane->height, down->input);
        plane->filter_height = grow_size(plane->filter_height, down->kernel);
        plane->stride_down = grow_size(plane->stride_down, down->stride);
        plane->out_height = grow_size(plane->out_height, down->output);
        plane->gaps_down = (uint64_t)((down->kernel - 1) * (down->dilation - 1));
    }
    operation.channels = quotient(elements_of(input_value(lowering, 'x')),
                                  operation.batch * plane->height * plane->width);
    operation.filters = quotient(elements_of(result_value(lowering)),
                                 operation.batch * plane->out_height * plane->out_width);
    return operation;
}

/* A deformable convolution first samples its input at the offsets y, once for each tap. */
static void emit_sampling(struct lowering *lowering, const struct operation *convolution) {
    const struct sliding_window *window = &convolution->window;
    struct tensor data = input_tensor(lowering, 'x');
    struct operation sampling = {.kind = OPERATOR_RESIZE,
                                 .batch = convolution->batch,
                                 .rows = window->out_height * window->out_width,
                                 .columns = convolution->channels * window->filter_height *
                                            window->filter_width};
    emit(lowering, sampling,
         TENSORS(data, input_tensor(lowering, 'y'), input_tensor(lowering, 'm')));
}

void lower_conv(struct lowering *lowering) {
    struct operation operation = on_window(lowering, input_value(lowering, 'w'));
    operation.groups = count_attribute(lowering->node, "group", 1);
    if (input_value(lowering, 'y'))
        emit_sampling(lowering, &operation);
    if (operation.kind == OPERATOR_CONVOLUTION && operation.groups > 1 &&
        operation.groups == operation.channels) {
        operation.kind = OPERATOR_DEPTHWISE;
        operation.filters /= operation.channels;
    }
    give_result(lowering, emit_product(lowering, operation, input_weights(lowering, 'w')));
}

void lower_pool(struct lowering *lowering) {
    struct operation operation = on_window(lowering, NULL);
    struct tensor data = input_tensor(lowering, 'x');
    /* The largest of quantised values is one of them. */
    bool stays_quantised = data.scale && operation.kind == OPERATOR_MAX_POOL;
    if (stays_quantised)
        operation.output = data.storage;
    struct tensor pooled = emit(lowering, operation, &data, 1);
    pooled.scale = stays_quantised ? data.scale : NULL;
    give_result(lowering, pooled);
}
