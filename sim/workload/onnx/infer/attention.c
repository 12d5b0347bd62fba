/* Attention as one node: the standard operator, and ONNX Runtime's four. */
#include "sim/workload/onnx/infer/rules.h"

static bool need_heads(const struct onnx_node *node, const char *name, int64_t *heads,
                       struct error *error) {
    *heads = onnx_integer(node, name, 0);
    return *heads > 0 || FAIL(error, "\"%s\" must be at least 1", name);
}

static bool divide_among_heads(int64_t width, int64_t heads, int64_t *size, struct error *error) {
    *size = width / heads;
    return (width >= 0 && width % heads == 0) ||
           FAIL(error, "a width of %" PRId64 " does not divide among %" PRId64 " heads", width,
                heads);
}

struct heads {
    int64_t count, length, size;
};

/* Queries, keys or values are batch × length × width, batch × heads × length × size, or, packed
 * together, batch × length × heads × 2 or 3 × size. */
static bool heads_of(const struct onnx_node *node, size_t input, const char *count_name,
                     struct heads *heads, struct error *error) {
    if (!need_rank(node, input, 3, 5, error))
        return false;
    const struct onnx_shape *shape = &node->inputs[input]->shape;
    *heads = shape->rank == 4 ? (struct heads){shape->sizes[1], shape->sizes[2], shape->sizes[3]}
                              : (struct heads){shape->sizes[2], shape->sizes[1], shape->sizes[4]};
    return shape->rank > 3 ||
           (need_heads(node, count_name, &heads->count, error) &&
            divide_among_heads(shape->sizes[2], heads->count, &heads->size, error));
}

static bool has_elements(const struct onnx_node *node, size_t input) {
    return onnx_input(node, input) && onnx_elements(&node->inputs[input]->shape) > 0;
}

/* An operator that takes queries, keys and values. A missing one is packed with that before it. */
static bool read_separate(const struct onnx_node *node, const char *heads_name,
                          const char *kv_heads_name, struct onnx_attention *sizes,
                          struct error *error) {
    struct heads queries, keys, values;
    size_t key_input = has_elements(node, 1), value_input = has_elements(node, 2) ? 2 : key_input;
    if (!heads_of(node, 0, heads_name, &queries, error) ||
        !heads_of(node, key_input, key_input ? kv_heads_name : heads_name, &keys, error) ||
        !heads_of(node, value_input, value_input ? kv_heads_name : heads_name, &values, error))
        return false;
    if (keys.size != queries.size || keys.count == 0 || queries.count % keys.count != 0)
        return fail_mismatch(node, 0, key_input, error);
    *sizes = (struct onnx_attention){.heads = queries.count,
                                     .kv_heads = keys.count,
                                     .queries = queries.length,
                                     .keys = keys.length,
                                     .head_size = queries.size,
                                     .value_size = values.size};
    return true;
}

/* GroupQueryAttention with queries, keys and values side by side in its first input. */
static bool read_packed(const struct onnx_node *node, struct onnx_attention *sizes,
                        struct error *error) {
    const int64_t *input = node->inputs[0]->shape.sizes;
    *sizes = (struct onnx_attention){.queries = input[1], .keys = input[1]};
    if (!need_rank(node, 0, 3, 3, error) || !need_heads(node, "num_heads", &sizes->heads, error) ||
        !need_heads(node, "kv_num_heads", &sizes->kv_heads, error) ||
        !divide_among_heads(input[2], sizes->heads + 2 * sizes->kv_heads, &sizes->head_size, error))
        return false;
    sizes->value_size = sizes->head_size;
    return true;
}

/* An operator that makes its own queries, keys and values, with the weights in input 1. */
static bool read_projected(const struct onnx_node *node, struct onnx_attention *sizes,
                           struct error *error) {
    const int64_t *input = node->inputs[0]->shape.sizes, *weights = node->inputs[1]->shape.sizes;
    *sizes = (struct onnx_attention){.queries = input[1], .keys = input[1]};
    if (!need_rank(node, 0, 3, 3, error) || !need_rank(node, 1, 2, 2, error) ||
        !need_heads(node, "num_heads", &sizes->heads, error))
        return false;
    sizes->kv_heads = sizes->heads;
    return (input[2] == weights[0] || fail_mismatch(node, 0, 1, error)) &&
           divide_among_heads(onnx_integer_at(node, "qkv_hidden_sizes", 0, weights[1] / 3),
                              sizes->heads, &sizes->head_size, error) &&
           divide_among_heads(onnx_integer_at(node, "qkv_hidden_sizes", 2, weights[1] / 3),
                              sizes->heads, &sizes->value_size, error);
}

bool onnx_attention(const struct onnx_node *node, struct onnx_attention *sizes,
                    struct error *error) {
    size_t past = 4; /* the input that holds earlier keys */
    *sizes = (struct onnx_attention){0};
    bool ok;
    switch (node->type) {
    case ONNX_Attention:
        ok = read_separate(node, "q_num_heads", "kv_num_heads", sizes, error);
        break;
    case ONNX_MS_MultiHeadAttention:
        past = 6;
        ok = read_separate(node, "num_heads", "num_heads", sizes, error);
        break;
    case ONNX_MS_GroupQueryAttention:
        past = 3;
        ok = has_elements(node, 1) ? read_separate(node, "num_heads", "kv_num_heads", sizes, error)
                                   : read_packed(node, sizes, error);
        break;
    default:
        past = node->type == ONNX_MS_QAttention ? 8 : 4;
        ok = read_projected(node, sizes, error);
    }
    const struct onnx_value *cache = onnx_input(node, past);
    if (!ok || (cache && !need_rank(node, past, 4, 5, error)))
        return false;
    sizes->batch = node->inputs[0]->shape.sizes[0];
    sizes->past = cache ? cache->shape.sizes[cache->shape.rank - 2] : 0;
    sizes->cache_length = sizes->past + sizes->keys;
    /* GroupQueryAttention's cache may be a buffer of a fixed length, which is only partly filled.
     */
    struct argument total = argument_of(node, 6, "total_sequence_length");
    if (node->type == ONNX_MS_GroupQueryAttention && total.numbers &&
        integer_at(total, 0) >= sizes->keys && integer_at(total, 0) < sizes->cache_length) {
        sizes->cache_length = MAX(sizes->past, integer_at(total, 0));
        sizes->past = integer_at(total, 0) - sizes->keys;
    }
    sizes->keys += sizes->past;
    return true;
}

/* The further outputs are all keys so far, all values so far, and the scores. */
bool infer_attention(struct inference *in) {
    struct onnx_attention a;
    if (!onnx_attention(in->node, &a, in->error))
        return false;
    enum onnx_type type = type_of(in, 0);
    return set_result(in, shape_of(in, 0)->rank == 4
                              ? SHAPE(a.batch, a.heads, a.queries, a.value_size)
                              : SHAPE(a.batch, a.queries, a.heads * a.value_size)) &&
           set_output(in, 1, type, SHAPE(a.batch, a.kv_heads, a.cache_length, a.head_size)) &&
           set_output(in, 2, type, SHAPE(a.batch, a.kv_heads, a.cache_length, a.value_size)) &&
           set_output(in, 3, type, SHAPE(a.batch, a.heads, a.queries, a.keys));
}

/* The second output holds all keys and values so far. QAttention's type is that of its scales. */
bool infer_projected_attention(struct inference *in) {
    struct onnx_attention a;
    enum onnx_type type = type_of(in, in->node->type == ONNX_MS_QAttention ? 3 : 0);
    return onnx_attention(in->node, &a, in->error) &&
           set_output(in, 0, type, SHAPE(a.batch, a.queries, a.heads * a.value_size)) &&
           set_output(in, 1, type, SHAPE(2, a.batch, a.heads, a.keys, a.head_size));
}
