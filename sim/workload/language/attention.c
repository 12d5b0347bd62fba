/* Grouped-query attention, and latent attention with its indexer. New keys and values are stored in
 * the cache. Decoding then reads the whole cache from external memory. */
#include "sim/workload/language/builder.h"

static struct matrix project(struct decoder_builder *builder, struct matrix *input,
                             enum module module, struct projection projection) {
    projection.types = builder->layer->types[module];
    return build_projection(builder, input, projection);
}

/* Turns the rotary part of each head where it lies, and leaves the rest. */
static void rotate_in_place(struct decoder_builder *builder, struct matrix input, uint64_t heads) {
    uint64_t size = builder->decoder->rotary_size;
    if (size)
        build_typed(builder, OPERATOR_ROTARY, matrix_view(input, input.rows * heads, size),
                    input.storage);
}

/* Stores new keys or values, and gives the edge by which all of them are read. */
static struct edge through_cache(struct decoder_builder *builder, struct matrix added) {
    build_store(builder, added);
    return edge_from(builder->workload->options.decode ? NO_TENSOR : added.id);
}

/* Fills in the positions. A query that sees only some keys reads only those in decoding; in
 * prefill the others are masked. */
static struct matrix attend(struct decoder_builder *builder, struct operation operation,
                            struct matrix queries, struct edge keys, struct edge values) {
    const struct decoder *decoder = builder->decoder;
    bool decodes = builder->workload->options.decode, slides = builder->layer->form.slides;
    uint64_t seen = slides ? decoder->window : decoder->index_keys;
    bool is_limited = seen && seen < builder->keys;
    operation.kind = OPERATOR_ATTENTION;
    operation.input = queries.storage;
    operation.batch = builder->batch;
    operation.heads = decoder->heads;
    operation.queries = builder->queries;
    operation.keys = is_limited && decodes ? seen : builder->keys;
    operation.causal = !decodes;
    operation.sliding_window = is_limited && slides && !decodes ? seen : 0;
    /* A latent cache serves as keys and as values, and what they share is read once. */
    if (decoder->kv_rank && decodes)
        operation.input_elements[1] = operation.batch * operation.keys * decoder->rotary_size;
    if (is_limited && !decodes)
        build_note(builder, slides
                                ? "in prefill the sliding window is a mask, which skips no work"
                                : "in prefill the indexer's choice is a mask, which skips no work");
    if (decoder->score_cap > 0)
        build_note(builder, "the tanh cap on attention scores is not timed");
    struct operator_spec spec = {.operation = operation,
                                 .inputs = {edge_from(queries.id), keys, values},
                                 .input_count = 3,
                                 .weight_count = decoder->has_sinks ? decoder->heads : 0};
    return build_operator(builder, spec, decoder->heads * operation.value_size);
}

static bool rotates_whole_heads(const struct decoder *decoder) {
    return decoder->rotary_size == decoder->head_size;
}

/* Queries or keys, with their norm. The last operator to write all of them gives them `type`. */
static struct matrix project_heads(struct decoder_builder *builder, struct matrix *input,
                                   enum module module, uint64_t heads, struct storage type) {
    const struct decoder *decoder = builder->decoder;
    struct storage activation = builder->precision->activation;
    struct storage output = rotates_whole_heads(decoder) ? activation : type;
    bool has_norm = decoder->qk_norm_by_head || decoder->qk_norm_whole;
    struct matrix all = project(builder, input, module,
                                (struct projection){.columns = heads * decoder->head_size,
                                                    .has_bias = decoder->qkv_bias,
                                                    .output = has_norm ? activation : output});
    if (!has_norm)
        return all;
    struct matrix rows =
        decoder->qk_norm_whole ? all : matrix_view(all, all.rows * heads, decoder->head_size);
    return matrix_view(build_typed(builder, OPERATOR_RMS_NORM, rows, output), all.rows,
                       all.columns);
}

static struct matrix rotate(struct decoder_builder *builder, struct matrix input, uint64_t heads,
                            struct storage type) {
    if (rotates_whole_heads(builder->decoder))
        return build_typed(builder, OPERATOR_ROTARY,
                           matrix_view(input, input.rows * heads, builder->decoder->head_size),
                           type);
    rotate_in_place(builder, input, heads);
    return input;
}

static struct matrix build_grouped(struct decoder_builder *builder, struct matrix input) {
    const struct decoder *decoder = builder->decoder;
    struct storage operand = builder->precision->operand, cache = builder->precision->cache;
    struct matrix queries = project_heads(builder, &input, MODULE_Q, decoder->heads, operand);
    struct matrix keys = project_heads(builder, &input, MODULE_K, decoder->kv_heads, cache);
    struct matrix values =
        project(builder, &input, MODULE_V,
                (struct projection){
                    .columns = keys.columns, .has_bias = decoder->qkv_bias, .output = cache});
    build_next(builder, "rotary");
    queries = rotate(builder, queries, decoder->heads, operand);
    keys = rotate(builder, keys, decoder->kv_heads, cache);
    build_next(builder, "attention");
    struct operation operation = {.weights = cache,
                                  .output = builder->layer->types[MODULE_O].input,
                                  .kv_heads = decoder->kv_heads,
                                  .head_size = decoder->head_size,
                                  .value_size = decoder->value_size};
    return attend(builder, operation, queries, through_cache(builder, keys),
                  through_cache(builder, values));
}

/* `batch` products of two activations, which share the rows of the left one. */
static struct matrix multiply(struct decoder_builder *builder, uint64_t batch, struct matrix left,
                              struct edge right, struct storage right_type, uint64_t columns) {
    struct operator_spec spec = {.operation = {.kind = OPERATOR_MATMUL,
                                               .input = left.storage,
                                               .weights = right_type,
                                               .output = builder->precision->activation,
                                               .batch = batch,
                                               .rows = left.rows / batch,
                                               .columns = columns,
                                               .depth = left.columns},
                                 .inputs = {edge_from(left.id), right},
                                 .input_count = 2};
    return build_operator(builder, spec, columns);
}

/* Each of its heads scores every key. A weighted sum of the heads then ranks the keys. */
static void build_indexer(struct decoder_builder *builder, struct matrix *input,
                          struct matrix *latent_queries) {
    uint64_t heads = builder->decoder->index_heads, size = builder->decoder->index_size;
    struct storage operand = builder->precision->operand, cache = builder->precision->cache;
    struct matrix queries =
        project(builder, latent_queries, MODULE_INDEX_Q,
                (struct projection){.columns = heads * size, .output = operand});
    struct matrix keys =
        project(builder, input, MODULE_INDEX_K, (struct projection){.columns = size});
    keys = build_typed(builder, OPERATOR_LAYER_NORM, keys, cache);
    struct matrix weights = project(builder, input, MODULE_INDEX_WEIGHTS,
                                    (struct projection){.columns = heads, .output = operand});
    rotate_in_place(builder, queries, heads);
    rotate_in_place(builder, keys, 1);
    struct matrix scores =
        multiply(builder, builder->batch, matrix_view(queries, queries.rows * heads, size),
                 through_cache(builder, keys), cache, builder->keys);
    scores = build_typed(builder, OPERATOR_RELU, scores, operand);
    build_unary(
        builder, OPERATOR_SORT,
        multiply(builder, input->rows, weights, edge_from(scores.id), operand, builder->keys));
}

/* Decoding leaves the cache latent: each head's half of the expansion is applied to its query, and
 * the other half to its result. */
static struct matrix attend_absorbed(struct decoder_builder *builder, struct matrix queries) {
    const struct decoder *decoder = builder->decoder;
    uint64_t heads = decoder->heads, rows = queries.rows * heads, rank = decoder->kv_rank;
    struct matrix plain = matrix_view(queries, rows, decoder->head_size);
    struct matrix absorbed =
        project(builder, &plain, MODULE_KV_UP,
                (struct projection){.columns = rank, .matrices = heads, .output = queries.storage});
    struct operation operation = {.weights = builder->precision->cache,
                                  .output = builder->layer->types[MODULE_KV_UP].input,
                                  .kv_heads = 1,
                                  .head_size = rank + decoder->rotary_size,
                                  .value_size = rank};
    struct edge cache = edge_from(NO_TENSOR);
    struct matrix sums =
        matrix_view(attend(builder, operation, absorbed, cache, cache), rows, rank);
    struct matrix values =
        project(builder, &sums, MODULE_KV_UP,
                (struct projection){.columns = decoder->value_size,
                                    .matrices = heads,
                                    .output = builder->layer->types[MODULE_O].input});
    return matrix_view(values, queries.rows, heads * decoder->value_size);
}

static struct matrix attend_expanded(struct decoder_builder *builder, struct matrix queries,
                                     struct matrix expanded) {
    const struct decoder *decoder = builder->decoder;
    struct operation operation = {.weights = expanded.storage,
                                  .output = builder->layer->types[MODULE_O].input,
                                  .head_size = decoder->head_size + decoder->rotary_size,
                                  .value_size = decoder->value_size};
    return attend(builder, operation, queries, edge_from(expanded.id), edge_from(expanded.id));
}

static struct matrix build_latent(struct decoder_builder *builder, struct matrix input) {
    const struct decoder *decoder = builder->decoder;
    struct storage operand = builder->precision->operand, cache = builder->precision->cache;
    uint64_t heads = decoder->heads, rotary = decoder->rotary_size, rank = decoder->kv_rank;
    bool decodes = builder->workload->options.decode;
    struct matrix latent_queries = {0}, expanded = {0};
    if (decoder->q_rank)
        latent_queries = build_unary(builder, OPERATOR_RMS_NORM,
                                     project(builder, &input, MODULE_Q_DOWN,
                                             (struct projection){.columns = decoder->q_rank,
                                                                 .has_bias = decoder->qkv_bias}));
    struct matrix queries = project(
        builder, decoder->q_rank ? &latent_queries : &input,
        decoder->q_rank ? MODULE_Q_UP : MODULE_Q,
        (struct projection){.columns = heads * (decoder->head_size + rotary), .output = operand});
    struct matrix compressed =
        project(builder, &input, MODULE_KV_DOWN,
                (struct projection){.columns = rank + rotary, .has_bias = decoder->qkv_bias});
    struct matrix latent =
        build_typed(builder, OPERATOR_RMS_NORM, matrix_view(compressed, input.rows, rank), cache);
    build_store(builder, latent);
    if (!decodes)
        expanded = project(
            builder, &latent, MODULE_KV_UP,
            (struct projection){.columns = heads * (decoder->head_size + decoder->value_size),
                                .output = operand});
    build_next(builder, "rotary");
    rotate_in_place(builder, queries, heads);
    build_store(builder, build_typed(builder, OPERATOR_ROTARY,
                                     matrix_view(compressed, input.rows, rotary), cache));
    build_next(builder, "indexer");
    if (builder->layer->form.has_indexer)
        build_indexer(builder, &input, &latent_queries);
    build_next(builder, "attention");
    return decodes ? attend_absorbed(builder, queries)
                   : attend_expanded(builder, queries, expanded);
}

struct matrix build_attention(struct decoder_builder *builder, struct matrix input) {
    build_open(builder, "projections", 1);
    struct matrix output =
        (builder->decoder->kv_rank ? build_latent : build_grouped)(builder, input);
    build_close(builder);
    return output;
}
