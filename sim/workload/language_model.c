/* Hugging Face configs of dense decoders. Weights, the key/value cache and the inputs of matrix
 * products have 8 bits; activations between operators have 32. */
#include "sim/workload/json_size.h"

#include "sim/workload/readers.h"
#include <inttypes.h>

static const struct storage NARROW = {.type = TYPE_INT8}, WIDE = {.type = TYPE_INT32};

static const struct family {
    const char *model_type;
    bool norms_heads; /* an RMS norm on each query and key head */
} FAMILIES[] = {{"llama", false}, {"mistral", false}, {"qwen2", false}, {"qwen3", true}};

/* Keys that show an unsupported structure, whatever the model's type is called. */
static const struct {
    const char *key, *structure;
} OTHER_STRUCTURES[] = {
    {"num_experts", "a mixture-of-experts"},      {"num_local_experts", "a mixture-of-experts"},
    {"n_routed_experts", "a mixture-of-experts"}, {"moe_intermediate_size", "a mixture-of-experts"},
    {"kv_lora_rank", "a latent-attention"},       {"vision_config", "a multimodal"},
    {"is_encoder_decoder", "an encoder-decoder"},
};

struct decoder {
    struct workload *workload;
    struct error *error;
    bool ok; /* once false, nothing more is added */
    const struct family *family;
    uint64_t hidden, intermediate, layers, heads, kv_heads, head_size, vocabulary;
    uint64_t tokens, keys;
};

bool language_model_recognises(const json_t *json) {
    return json_object_get(json, "hidden_size") || json_object_get(json, "model_type") ||
           json_object_get(json, "architectures");
}

static bool is_set(const json_t *value) {
    return json_is_true(value) || json_number_value(value) > 0 || json_is_object(value);
}

static bool find_family(struct decoder *decoder, const json_t *json, struct error *error) {
    const char *type = json_string_value(json_object_get(json, "model_type"));
    const char *supported = "only dense llama, mistral, qwen2 and qwen3 decoders are supported";
    for (size_t i = 0; i < COUNT_OF(OTHER_STRUCTURES); i++)
        if (is_set(json_object_get(json, OTHER_STRUCTURES[i].key)))
            return FAIL(error, "%.60s is %s model (it has \"%s\"); %s", type ? type : "this",
                        OTHER_STRUCTURES[i].structure, OTHER_STRUCTURES[i].key, supported);
    if (!type)
        return FAIL(error, "\"model_type\" is missing; %s", supported);
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        if (text_match(text_of(type), FAMILIES[i].model_type))
            decoder->family = &FAMILIES[i];
    return decoder->family || FAIL(error, "\"model_type\" is \"%.60s\"; %s", type, supported);
}

static bool read_sizes(struct decoder *decoder, const json_t *json, struct error *error) {
    if (!json_size_get(json, "hidden_size", 0, &decoder->hidden, error) ||
        !json_size_get(json, "intermediate_size", 0, &decoder->intermediate, error) ||
        !json_size_get(json, "num_hidden_layers", 0, &decoder->layers, error) ||
        !json_size_get(json, "vocab_size", 0, &decoder->vocabulary, error) ||
        !json_size_get(json, "num_attention_heads", 0, &decoder->heads, error) ||
        !json_size_get(json, "num_key_value_heads", decoder->heads, &decoder->kv_heads, error))
        return false;
    if (decoder->heads % decoder->kv_heads != 0)
        return FAIL(error, "\"num_key_value_heads\" must divide \"num_attention_heads\"");
    /* If the heads do not divide the hidden size, there is no default. */
    uint64_t even = decoder->hidden % decoder->heads == 0 ? decoder->hidden / decoder->heads : 0;
    return json_size_get(json, "head_dim", even, &decoder->head_size, error);
}

static bool apply_options(struct decoder *decoder, const json_t *json, struct error *error) {
    const struct workload_options *options = &decoder->workload->options;
    if (options->tokens == 0)
        return FAIL(error, "a language model needs --tokens N: the prompt's length, or with "
                           "--decode that of the cache");
    if (options->layers > decoder->layers)
        return FAIL(error, "--layers is more than the model's %" PRIu64, decoder->layers);
    decoder->tokens = options->decode ? 1 : options->tokens;
    decoder->keys = options->tokens;
    double window = json_number_value(json_object_get(json, "sliding_window"));
    bool slides = window > 0 && window < (double)decoder->keys &&
                  !json_is_false(json_object_get(json, "use_sliding_window"));
    if (!slides)
        return true;
    if (!options->decode)
        return workload_note(decoder->workload,
                             "in prefill the sliding window is a mask, which skips no work", error);
    if (json_object_get(json, "layer_types") ||
        json_number_value(json_object_get(json, "max_window_layers")) > 0)
        return FAIL(error, "a sliding window in only some layers cannot be simulated; give "
                           "--tokens of at most \"sliding_window\"");
    return json_size_get(json, "sliding_window", 0, &decoder->keys, error);
}

/* Embedding and reward models share a generator's config, but have no vocabulary head. */
static bool predicts_tokens(const json_t *json) {
    const char *name = json_string_value(json_array_get(json_object_get(json, "architectures"), 0));
    return !name || !(text_ends_with(text_of(name), "Model") || strstr(name, "Classification"));
}

static void open_region(struct decoder *decoder, const char *name, uint64_t repeats) {
    decoder->ok = decoder->ok &&
                  graph_open_group(
                      &decoder->workload->graph,
                      (struct group_spec){.name = text_of(name), .repeats = repeats, .drawn = true},
                      decoder->error);
}

static void close_region(struct decoder *decoder) {
    if (decoder->ok)
        graph_close_group(&decoder->workload->graph);
}

static void next_region(struct decoder *decoder, const char *name) {
    close_region(decoder);
    open_region(decoder, name, 1);
}

static void add(struct decoder *decoder, struct operation operation) {
    decoder->ok = decoder->ok &&
                  graph_add(&decoder->workload->graph,
                            &(struct operator_spec){.operation = operation}, NULL, decoder->error);
}

/* An operator on wide activations, `vectors` rows of them for each token. */
static void add_vector(struct decoder *decoder, enum operator_kind kind, uint64_t vectors,
                       uint64_t columns) {
    bool narrows = kind == OPERATOR_QUANTISE || kind == OPERATOR_ROTARY;
    add(decoder, (struct operation){.kind = kind,
                                    .input = WIDE,
                                    .weights = WIDE,
                                    .output = narrows ? NARROW : WIDE,
                                    .rows = decoder->tokens * vectors,
                                    .columns = columns});
}

static void add_projection(struct decoder *decoder, uint64_t from, uint64_t to,
                           struct storage output) {
    add(decoder, (struct operation){.kind = OPERATOR_MATMUL,
                                    .input = NARROW,
                                    .weights = NARROW,
                                    .output = output,
                                    .rows = decoder->tokens,
                                    .columns = to,
                                    .depth = from});
}

static void add_attention(struct decoder *decoder) {
    uint64_t size = decoder->head_size, rotated = decoder->heads + decoder->kv_heads;
    add_vector(decoder, OPERATOR_QUANTISE, 1, decoder->hidden);
    add_projection(decoder, decoder->hidden, rotated * size, WIDE); /* queries and keys */
    add_projection(decoder, decoder->hidden, decoder->kv_heads * size, NARROW);
    if (decoder->family->norms_heads)
        add_vector(decoder, OPERATOR_RMS_NORM, rotated, size);
    add_vector(decoder, OPERATOR_ROTARY, rotated, size);
    add(decoder, (struct operation){.kind = OPERATOR_ATTENTION,
                                    .input = NARROW,
                                    .weights = NARROW,
                                    .output = NARROW,
                                    .queries = decoder->tokens,
                                    .keys = decoder->keys,
                                    .heads = decoder->heads,
                                    .kv_heads = decoder->kv_heads,
                                    .head_size = size});
}

static void add_layer(struct decoder *decoder) {
    uint64_t hidden = decoder->hidden, intermediate = decoder->intermediate;
    open_region(decoder, "input_norm", 1);
    add_vector(decoder, OPERATOR_RMS_NORM, 1, hidden);
    next_region(decoder, "qkv_attention");
    add_attention(decoder);
    next_region(decoder, "output_projection");
    add_projection(decoder, decoder->heads * decoder->head_size, hidden, WIDE);
    next_region(decoder, "add_norm");
    add_vector(decoder, OPERATOR_ADD, 1, hidden);
    add_vector(decoder, OPERATOR_RMS_NORM, 1, hidden);
    next_region(decoder, "gate_up_swiglu");
    add_vector(decoder, OPERATOR_QUANTISE, 1, hidden);
    add_projection(decoder, hidden, 2 * intermediate, WIDE);
    add_vector(decoder, OPERATOR_SWIGLU, 1, intermediate);
    next_region(decoder, "quantise");
    add_vector(decoder, OPERATOR_QUANTISE, 1, intermediate);
    next_region(decoder, "down_projection");
    add_projection(decoder, intermediate, hidden, WIDE);
    next_region(decoder, "residual_add");
    add_vector(decoder, OPERATOR_ADD, 1, hidden);
    close_region(decoder);
}

/* Generation needs the logits of the last token alone. */
static void add_head(struct decoder *decoder) {
    decoder->tokens = 1;
    open_region(decoder, "final_norm", 1);
    add_vector(decoder, OPERATOR_RMS_NORM, 1, decoder->hidden);
    next_region(decoder, "lm_head");
    add_vector(decoder, OPERATOR_QUANTISE, 1, decoder->hidden);
    add_projection(decoder, decoder->hidden, decoder->vocabulary, WIDE);
    close_region(decoder);
}

bool language_model_read(struct workload *workload, const json_t *json, struct error *error) {
    struct decoder decoder = {.workload = workload, .error = error, .ok = true};
    if (!find_family(&decoder, json, error) || !read_sizes(&decoder, json, error) ||
        !apply_options(&decoder, json, error))
        return false;
    uint64_t layers = workload->options.layers;
    open_region(&decoder, "embedding", 1);
    add_vector(&decoder, OPERATOR_EMBEDDING, 1, decoder.hidden);
    close_region(&decoder);
    open_region(&decoder, "layer", layers ? layers : decoder.layers);
    add_layer(&decoder);
    close_region(&decoder);
    if (layers == 0 && !predicts_tokens(json))
        return decoder.ok &&
               workload_note(
                   workload,
                   "this architecture predicts no tokens, so the run ends with its last layer",
                   error);
    if (layers == 0)
        add_head(&decoder);
    return decoder.ok;
}
