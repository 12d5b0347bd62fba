/* Makes the graph of a Hugging Face config: the embedding, the layers and the head. */
#include <inttypes.h>

#include "sim/workload/json_size.h"
#include "sim/workload/language/builder.h"
#include "sim/workload/readers.h"

bool language_model_recognises(const json_t *json) {
    return json_object_get(json, "hidden_size") || json_object_get(json, "model_type") ||
           json_object_get(json, "architectures");
}

static struct matrix normalise(struct decoder_builder *builder, struct matrix input,
                               bool has_norm) {
    enum operator_kind kind =
        builder->decoder->layer_norms ? OPERATOR_LAYER_NORM : OPERATOR_RMS_NORM;
    return has_norm ? build_unary(builder, kind, input) : input;
}

static struct matrix look_up(struct decoder_builder *builder, uint64_t table_rows) {
    uint64_t hidden = builder->decoder->hidden;
    struct storage table = with_output_scales(builder->precision->table, hidden);
    struct operator_spec spec = {.operation = {.kind = OPERATOR_EMBEDDING,
                                               .input = table,
                                               .output = builder->precision->activation,
                                               .rows = builder->batch * builder->queries,
                                               .columns = hidden},
                                 .weight_count = table_rows * hidden};
    return build_operator(builder, spec, hidden);
}

static struct matrix build_embedding(struct decoder_builder *builder) {
    const struct decoder *decoder = builder->decoder;
    build_open(builder, "embedding", 1);
    struct matrix state = look_up(builder, decoder->vocabulary);
    if (decoder->scales_embedding)
        state = build_binary(builder, OPERATOR_MULTIPLY, state,
                             (struct matrix){.id = NO_TENSOR, .rows = 1, .columns = 1});
    if (decoder->positions)
        state = build_binary(builder, OPERATOR_ADD, state, look_up(builder, decoder->positions));
    build_close(builder);
    return state;
}

static struct matrix build_layers(struct decoder_builder *builder, struct matrix state,
                                  const struct layer *layer, uint64_t repeats) {
    bool before = builder->decoder->norms_before, after = builder->decoder->norms_after;
    builder->layer = layer;
    build_open(builder, "layer", repeats);
    build_open(builder, "input_norm", 1);
    struct matrix branch = normalise(builder, state, before);
    build_next(builder, "qkv_attention");
    branch = build_attention(builder, branch);
    build_next(builder, "output_projection");
    branch = build_projection(builder, &branch,
                              (struct projection){.types = layer->types[MODULE_O],
                                                  .columns = state.columns,
                                                  .has_bias = builder->decoder->output_bias});
    build_next(builder, "add_norm");
    state = build_binary(builder, OPERATOR_ADD, normalise(builder, branch, after), state);
    branch = normalise(builder, state, before);
    build_close(builder);
    branch = build_feed_forward(builder, branch);
    build_open(builder, "residual_add", 1);
    state = build_binary(builder, OPERATOR_ADD, normalise(builder, branch, after), state);
    build_close(builder);
    build_close(builder);
    builder->layer = NULL;
    return state;
}

/* Equal neighbours become one repeated group. */
static struct matrix build_stack(struct decoder_builder *builder, struct precision *precision,
                                 struct matrix state, uint64_t count) {
    const struct decoder *decoder = builder->decoder;
    struct layer last = {0};
    uint64_t repeats = 0;
    for (uint64_t i = 0; builder->ok && i < count; i++, repeats++) {
        struct layer layer = {.form = decoder_layer_form(decoder, i)};
        layer.form.slides &= decoder->window < builder->keys;
        builder->ok = precision_of_layer(precision, decoder, i, &layer, builder->error) ||
                      FAIL_AT(builder->error, "layer %" PRIu64, i);
        if (repeats && (memcmp(layer.types, last.types, sizeof last.types) != 0 ||
                        memcmp(&layer.form, &last.form, sizeof last.form) != 0)) {
            state = build_layers(builder, state, &last, repeats);
            repeats = 0;
        }
        last = layer;
    }
    return build_layers(builder, state, &last, repeats);
}

/* Generation needs the logits of each sequence's last token alone. */
static void build_head(struct decoder_builder *builder, struct matrix state) {
    const struct decoder *decoder = builder->decoder;
    build_open(builder, "final_norm", 1);
    state = normalise(builder, matrix_view(state, builder->batch, state.columns), true);
    build_next(builder, "lm_head");
    struct matrix logits =
        build_projection(builder, &state,
                         (struct projection){.types = builder->precision->head,
                                             .columns = decoder->vocabulary,
                                             .is_counted = decoder->tied || decoder->tied_inside});
    if (decoder->logit_cap > 0)
        build_unary(builder, OPERATOR_TANH, logits);
    build_close(builder);
}

static bool check_options(const struct workload_options *options, const struct decoder *decoder,
                          struct error *error) {
    if (options->tokens == 0)
        return FAIL(error, "a language model needs --tokens N: the prompt's length, or with "
                           "--decode that of the cache");
    return options->layers <= decoder->layers ||
           FAIL(error, "--layers is more than the model's %" PRIu64, decoder->layers);
}

/* The type that most of the layers' weights have. */
static struct storage main_weights(const struct graph *graph) {
    double parameters[TYPE_COUNT] = {0}, most = 0;
    struct storage commonest = {0};
    for (tensor_id id = 0; id < graph->operators.count; id++) {
        const struct graph_operator *product = &graph->operators.items[id];
        struct storage weights = product->operation.weights;
        if (product->operation.kind != OPERATOR_MATMUL || graph_group_of(graph, id)->depth < 2)
            continue;
        parameters[weights.type] +=
            (double)product->weight_count * (double)graph_group_of(graph, id)->weight_copies;
        if (parameters[weights.type] > most) {
            most = parameters[weights.type];
            commonest = weights;
        }
    }
    return commonest;
}

static bool build_decoder(struct workload *workload, const struct decoder *decoder,
                          struct precision *precision, struct error *error) {
    struct workload_options *options = &workload->options;
    struct decoder_builder builder = {.workload = workload,
                                      .decoder = decoder,
                                      .precision = precision,
                                      .batch = MAX(options->batch, 1),
                                      .queries = options->decode ? 1 : options->tokens,
                                      .keys = options->tokens,
                                      .ok = true,
                                      .error = error};
    if (json_has(decoder->config, "vision_config"))
        build_note(&builder, "only the text decoder is simulated, not the vision tower");
    if (decoder->positions && options->tokens > decoder->positions)
        build_note(&builder, "--tokens is more than the positions that the model has");
    struct matrix state = build_stack(&builder, precision, build_embedding(&builder),
                                      options->layers ? options->layers : decoder->layers);
    if (!options->layers && decoder->has_head)
        build_head(&builder, state);
    else if (!options->layers)
        build_note(&builder,
                   "this architecture predicts no tokens, so the run ends with its last layer");
    options->dtype = precision->operand;
    options->weights = main_weights(&workload->graph);
    options->kv = precision->cache;
    return builder.ok;
}

bool language_model_read(struct workload *workload, const json_t *json, struct error *error) {
    struct decoder decoder;
    struct precision precision = {0};
    bool ok = decoder_read(&decoder, json, error) &&
              check_options(&workload->options, &decoder, error) &&
              precision_read(&precision, &decoder, workload, error) &&
              build_decoder(workload, &decoder, &precision, error);
    precision_release(&precision);
    decoder_release(&decoder);
    return ok;
}
