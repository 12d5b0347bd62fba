/* Attention, whether it is one node or was matched from many. */
#include "sim/workload/onnx/lower/lowering.h"

/* Adds every input of role m after the queries, keys and values. */
static struct tensor emit_attention(struct lowering *lowering, struct operation operation,
                                    struct tensor inputs[MOST_INPUTS]) {
    const char *roles = lowering->recipe->roles;
    size_t count = FIRST_MASK;
    for (size_t i = 0; roles[i] && i < lowering->input_count; i++)
        if (roles[i] == 'm')
            inputs[count++] = tensor_read(lowering, lowering->inputs[i]);
    operation.kind = OPERATOR_ATTENTION;
    operation.output = result_storage(lowering);
    return emit(lowering, operation, inputs, count);
}

void lower_matched_attention(struct lowering *lowering) {
    const struct match *match = lowering->match;
    struct tensor inputs[MOST_INPUTS];
    for (size_t i = QUERIES; i <= VALUES; i++) {
        inputs[i] = tensor_read(lowering, match->inputs[i]);
        if (match->quantisers[i])
            inputs[i] = emit_conversion(lowering, OPERATOR_QUANTISE, inputs[i],
                                        storage_of_value(match->quantisers[i]->outputs[0]));
    }
    give_result(lowering, emit_attention(lowering, match->sizes, inputs));
}

struct operation attention_sizes(const struct onnx_node *node, const struct onnx_attention *sizes) {
    return (struct operation){.batch = (uint64_t)sizes->batch,
                              .heads = (uint64_t)sizes->heads,
                              .kv_heads = (uint64_t)sizes->kv_heads,
                              .queries = (uint64_t)sizes->queries,
                              .keys = (uint64_t)sizes->keys,
                              .head_size = (uint64_t)sizes->head_size,
                              .value_size = (uint64_t)sizes->value_size,
                              .causal = node->type == ONNX_MS_GroupQueryAttention ||
                                        onnx_integer(node, "is_causal", 0) ||
                                        onnx_integer(node, "unidirectional", 0),
                              .sliding_window = count_attribute(node, "local_window_size", 0)};
}

/* The new queries, keys and values. One that the node lacks is packed with that before it. */
static void read_sources(struct lowering *lowering, struct tensor *inputs) {
    const struct onnx_value *data = input_value(lowering, 'x'),
                            *weights = input_value(lowering, 'w');
    if (weights) {
        struct operation projection = {.kind = OPERATOR_MATMUL,
                                       .output = result_storage(lowering),
                                       .rows = size_at(data, 0) * size_at(data, 1),
                                       .columns = size_at(weights, 1),
                                       .depth = size_at(weights, 0)};
        inputs[QUERIES] = emit_product(lowering, projection, input_weights(lowering, 'w'));
    }
    struct tensor bias = weights ? (struct tensor){0} : input_tensor(lowering, 'b');
    for (size_t i = weights ? KEYS : QUERIES; i <= VALUES; i++) {
        struct tensor own = input_tensor(lowering, "xkv"[i]);
        inputs[i] = own.elements || i == QUERIES ? emit_binary(lowering, OPERATOR_ADD, own,
                                                               tensor_part(bias, bias.elements / 3))
                                                 : inputs[i - 1];
    }
}

static struct tensor rotate(struct lowering *lowering, struct tensor data,
                            const struct operation *sizes) {
    uint64_t angles = sizes->batch * sizes->queries * sizes->head_size / 2;
    return emit(lowering, on_rows(OPERATOR_ROTARY, data.elements, sizes->head_size, data.storage),
                TENSORS(data,
                        tensor_part(tensor_peek(lowering, input_value(lowering, 'c')), angles),
                        tensor_part(tensor_peek(lowering, input_value(lowering, 'n')), angles)));
}

/* A cache grows in place: the new keys and values are written to it, and all are read from it. */
void lower_attention(struct lowering *lowering) {
    const struct onnx_node *node = lowering->node;
    struct onnx_attention stated;
    if (lowering->failed || (lowering->failed = !onnx_attention(node, &stated, lowering->error)))
        return;
    struct operation sizes = attention_sizes(node, &stated);
    uint64_t vectors = sizes.batch * sizes.kv_heads, new_keys = sizes.keys - (uint64_t)stated.past;
    const uint64_t widths[] = {sizes.head_size, sizes.head_size, sizes.value_size};
    struct tensor inputs[MOST_INPUTS], kept[FIRST_MASK];
    read_sources(lowering, inputs);
    for (size_t i = QUERIES; i <= VALUES; i++) {
        uint64_t whole = inputs[i].elements;
        inputs[i] = tensor_part(
            inputs[i], widths[i] * (i == QUERIES ? sizes.batch * sizes.heads * sizes.queries
                                                 : vectors * new_keys));
        if (i != VALUES && onnx_integer(node, "do_rotary", 0))
            inputs[i] = rotate(lowering, inputs[i], &sizes);
        else if (i != QUERIES && inputs[i].elements < whole &&
                 (stated.past || node->output_count > 1))
            inputs[i] = emit_unary(lowering, OPERATOR_COPY, inputs[i]);
        kept[i] = inputs[i];
        if (i != QUERIES && stated.past) {
            emit_store(lowering, inputs[i]);
            inputs[i].edge = edge_from(NO_TENSOR);
            inputs[i].elements = vectors * sizes.keys * widths[i];
        }
    }
    give_result(lowering, emit_attention(lowering, sizes, inputs));
    give_output(lowering, KEYS, kept[KEYS]);
    give_output(lowering, VALUES, kept[VALUES]);
}
