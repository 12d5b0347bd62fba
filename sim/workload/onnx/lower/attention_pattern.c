/* Finds attention: a product, steps that scale and mask it, a softmax and a second product. */
#include "sim/workload/onnx/lower/patterns.h"

enum { MOST_STEPS = 24 }; /* between two of those nodes, or before the first */

static bool is_view(const struct onnx_node *node) {
    return node->type == ONNX_Reshape || node->type == ONNX_Unsqueeze ||
           node->type == ONNX_Squeeze || node->type == ONNX_Flatten || node->type == ONNX_Dropout;
}

/* Whether a node multiplies or divides by one number. */
static bool only_scales(const struct onnx_node *node) {
    return (node->type == ONNX_Mul && is_scalar_constant(node->inputs[0])) ||
           ((node->type == ONNX_Mul || node->type == ONNX_Div) &&
            is_scalar_constant(node->inputs[1]));
}

static bool is_product(const struct onnx_node *node) {
    return (node->type == ONNX_MatMul || node->type == ONNX_MS_FusedMatMul) &&
           node->inputs[0]->shape.rank >= 2 && node->inputs[1]->shape.rank >= 2 &&
           !onnx_integer(node, "transA", 0) && !onnx_integer(node, "transBatchA", 0);
}

/* Takes the node's other inputs as masks, if it is one that applies a mask and there is room. */
static bool take_masks(const struct onnx_node *node, const struct onnx_value *scores,
                       struct match *match) {
    if (node->type != ONNX_Add && node->type != ONNX_Sub && node->type != ONNX_Where &&
        node->type != ONNX_Max)
        return false;
    size_t count = FIRST_MASK;
    while (count < MOST_INPUTS && match->inputs[count])
        count++;
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i] == scores || is_scalar_constant(node->inputs[i]))
            continue;
        if (count == MOST_INPUTS)
            return false;
        match->inputs[count++] = node->inputs[i];
    }
    return true;
}

/* PyTorch zeroes the rows that are wholly masked, with Where(IsNaN(p), 0, p). Returns that Where.
 */
static const struct onnx_node *nan_guard(const struct onnx_value *value) {
    if (value->is_output || value->reader_count != 2 || value->readers[0]->type != ONNX_IsNaN)
        return NULL;
    const struct onnx_node *guard = value->readers[1];
    return guard->type == ONNX_Where && only_reader(value->readers[0]->outputs[0]) == guard ? guard
                                                                                            : NULL;
}

/* Follows the scores through what attention does itself. Returns the next other node, or NULL. */
static const struct onnx_node *follow(const struct onnx_value **scores, bool takes_masks,
                                      struct match *match) {
    for (int step = 0; step < MOST_STEPS; step++) {
        const struct onnx_node *guard = nan_guard(*scores),
                               *node = guard ? guard : only_reader(*scores);
        if (!node || onnx_elements(&node->outputs[0]->shape) != onnx_elements(&(*scores)->shape))
            return node;
        bool passes = (is_view(node) || only_changes_precision(node)) && node->inputs[0] == *scores;
        if (!guard && !passes && !only_scales(node) &&
            !(takes_masks && take_masks(node, *scores, match)))
            return node;
        *scores = node->outputs[0];
    }
    return NULL;
}

static bool swaps_last_axes(const struct onnx_node *node) {
    int rank = node->inputs[0]->shape.rank;
    bool swaps = node->type == ONNX_Transpose && rank >= 2;
    for (int axis = 0; swaps && axis < rank; axis++)
        swaps = onnx_integer_at(node, "perm", (size_t)axis, rank - 1 - axis) ==
                (axis < rank - 2 ? axis : 2 * rank - 3 - axis);
    return swaps;
}

/* Heads are repeated along an axis before the last two. */
static bool repeats_heads(const struct onnx_node *node) {
    return (node->type == ONNX_Expand || node->type == ONNX_Tile) &&
           size_at(node->inputs[0], -1) == size_at(node->outputs[0], -1) &&
           size_at(node->inputs[0], -2) == size_at(node->outputs[0], -2);
}

/* Goes back from an operand through the steps that attention does itself: scaling, turning the keys
 * over, and with `groups` repeating the heads of keys and values. */
static void trace_operand(struct match *match, size_t operand, struct onnx_value *value,
                          bool groups) {
    const struct onnx_node *quantiser = NULL;
    match->inputs[operand] = value;
    match->quantisers[operand] = NULL;
    for (int step = 0; step < MOST_STEPS && value->producer && only_reader(value); step++) {
        const struct onnx_node *node = value->producer;
        bool saves_work = only_scales(node) || (operand == KEYS && swaps_last_axes(node)) ||
                          (groups && operand != QUERIES && repeats_heads(node));
        if (!saves_work && !is_view(node) && !only_changes_precision(node))
            return;
        if (node->type == ONNX_QuantizeLinear && !quantiser)
            quantiser = node;
        value = node->inputs[node->type == ONNX_Mul && is_scalar_constant(node->inputs[0])];
        if (saves_work) {
            match->inputs[operand] = value;
            match->quantisers[operand] = quantiser;
        }
    }
}

/* Traces the operands, and counts the heads of keys and values. False if those disagree. */
static bool trace_operands(struct match *match, struct onnx_value *const operands[FIRST_MASK],
                           bool groups) {
    struct operation *sizes = &match->sizes;
    for (size_t i = QUERIES; i <= VALUES; i++)
        trace_operand(match, i, operands[i], groups);
    uint64_t heads = sizes->batch * sizes->heads;
    uint64_t kv_heads = quotient(elements_of(match->inputs[KEYS]), sizes->keys * sizes->head_size);
    if (kv_heads == 0 || heads % kv_heads ||
        elements_of(match->inputs[VALUES]) != kv_heads * sizes->keys * sizes->value_size)
        return false;
    if (kv_heads % sizes->batch)
        sizes->batch = 1;
    sizes->heads = heads / sizes->batch;
    sizes->kv_heads = kv_heads / sizes->batch;
    return true;
}

static const struct onnx_node *match_products(const struct onnx_node *first, struct match *match) {
    const struct onnx_value *product = first->outputs[0], *scores = product;
    uint64_t queries = size_at(product, -2), keys = size_at(product, -1);
    const struct onnx_node *softmax = follow(&scores, true, match);
    if (!softmax || softmax->type != ONNX_Softmax || softmax_columns(softmax) != keys ||
        size_at(scores, -1) != keys)
        return NULL;
    scores = softmax->outputs[0];
    const struct onnx_node *last = follow(&scores, false, match);
    if (!last || !is_product(last) || last->inputs[0] != scores || size_at(scores, -1) != keys)
        return NULL;
    uint64_t heads = quotient(elements_of(product), queries * keys);
    uint64_t batch = product->shape.rank > 3 ? size_at(product, 0) : 1;
    match->name = "Attention";
    match->sizes = (struct operation){.batch = batch,
                                      .heads = quotient(heads, batch),
                                      .queries = queries,
                                      .keys = keys,
                                      .head_size = size_at(first->inputs[0], -1),
                                      .value_size = size_at(last->outputs[0], -1)};
    struct onnx_value *operands[] = {first->inputs[0], first->inputs[1], last->inputs[1]};
    return heads && elements_of(last->outputs[0]) == heads * queries * match->sizes.value_size &&
                   (trace_operands(match, operands, true) || trace_operands(match, operands, false))
               ? last
               : NULL;
}

/* Exporters repeat the heads even for the Attention node, which could group them itself. */
static const struct onnx_node *match_node(const struct onnx_node *node, struct match *match) {
    struct onnx_attention sizes;
    struct error unused;
    if (node->output_count > 1 || onnx_input(node, 4) || !onnx_attention(node, &sizes, &unused) ||
        elements_of(node->outputs[0]) == 0)
        return NULL;
    match->sizes = attention_sizes(node, &sizes);
    match->inputs[FIRST_MASK] = onnx_input(node, 3);
    return trace_operands(match, node->inputs, true) ? node : NULL;
}

const struct onnx_node *match_attention(const struct onnx_node *first, struct match *match) {
    if (first->type != ONNX_Attention && !is_product(first))
        return NULL;
    *match = (struct match){.recipe = {lower_matched_attention, OPERATOR_ATTENTION, "xkvmmmmm"}};
    return first->type == ONNX_Attention ? match_node(first, match) : match_products(first, match);
}
