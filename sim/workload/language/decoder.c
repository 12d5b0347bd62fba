#include "sim/workload/language/decoder.h"

#include <inttypes.h>

#include "base/array.h"
#include "base/embedded.h"
#include "base/limits.h"
#include "base/text/json_file.h"
#include "sim/workload/json_size.h"

extern const struct embedded_file LANGUAGE_FAMILIES[];

enum setting_type {
    SETTING_SIZE,  /* at least 1 */
    SETTING_COUNT, /* 0 and null mean none */
    SETTING_REAL,
    SETTING_FLAG,
    SETTING_TEXT,
    SETTING_LIST,
};

static const struct setting {
    const char *name;
    size_t offset;
    enum setting_type type;
} SETTINGS[] =
    {
#define SETTING(type, member)                                                                      \
    { #member, offsetof(struct decoder, member), SETTING_##type }
#define MODULE_SETTING(module, rule)                                                               \
    {rule, offsetof(struct decoder, module_names[module]), SETTING_TEXT},
        /* clang-format off */
    SETTING(SIZE, hidden), SETTING(SIZE, layers), SETTING(SIZE, vocabulary),
    SETTING(SIZE, positions), SETTING(FLAG, tied_inside), SETTING(FLAG, scales_embedding),
    SETTING(FLAG, layer_norms), SETTING(FLAG, norms_before), SETTING(FLAG, norms_after),
    SETTING(REAL, score_cap), SETTING(REAL, logit_cap),
    SETTING(SIZE, heads), SETTING(SIZE, value_size), SETTING(COUNT, kv_heads),
    SETTING(COUNT, head_size), SETTING(COUNT, rotary_size), SETTING(REAL, rotary_part),
    SETTING(FLAG, qkv_bias), SETTING(FLAG, output_bias), SETTING(FLAG, qk_norm_by_head),
    SETTING(FLAG, qk_norm_whole), SETTING(FLAG, has_sinks),
    SETTING(COUNT, q_rank), SETTING(SIZE, kv_rank),
    SETTING(COUNT, window), SETTING(COUNT, first_sliding), SETTING(COUNT, sliding_end),
    SETTING(SIZE, full_step), SETTING(FLAG, uses_window),
    SETTING(SIZE, index_heads), SETTING(SIZE, index_size), SETTING(SIZE, index_keys),
    SETTING(COUNT, index_offset), SETTING(SIZE, index_step),
    SETTING(COUNT, mlp_width), SETTING(SIZE, mlp_factor), SETTING(FLAG, gated),
    SETTING(FLAG, mlp_bias), SETTING(FLAG, clamps_gate),
    SETTING(COUNT, experts), SETTING(SIZE, chosen_experts), SETTING(SIZE, expert_width),
    SETTING(COUNT, first_sparse), SETTING(SIZE, sparse_step), SETTING(COUNT, shared_experts),
    SETTING(COUNT, shared_width), SETTING(FLAG, scales_shared),
    SETTING(LIST, mlp_types), SETTING(LIST, indexer_types), SETTING(LIST, dense_layers),
    SETTING(TEXT, model_paths), SETTING(TEXT, head_paths), SETTING(TEXT, layers_name),
    MODULES(MODULE_SETTING)
        /* clang-format on */
},
  TIED = SETTING(FLAG, tied);

struct family {
    const json_t *rows, *row, *common;
    const char *name;
};

static const json_t *find_rule(const struct family *family, const char *name) {
    for (const json_t *row = family->row; row;) {
        const char *like = json_string_value(json_object_get(row, "like"));
        if (json_object_get(row, name))
            return json_object_get(row, name);
        row = like ? json_object_get(family->rows, like) : NULL;
    }
    return json_object_get(family->common, name);
}

/* Gives NULL if a key without a default is missing. `key` is the one to name in an error. */
static const json_t *apply_rule(const json_t *rule, const json_t *config, const char **key) {
    if (!json_is_array(rule))
        return rule;
    *key = json_string_value(json_array_get(rule, 0)) + 1;
    for (size_t i = 0; i < json_array_size(rule); i++) {
        const char *word = json_string_value(json_array_get(rule, i));
        if (!word || *word != '$')
            return json_array_get(rule, i);
        const json_t *value = json_object_get(config, word + 1);
        if (!value) /* newer configs keep the settings of rotary together */
            value = json_object_get(json_object_get(config, "rope_parameters"), word + 1);
        if (value) {
            *key = word + 1;
            return value;
        }
    }
    return NULL;
}

static bool read_setting(struct decoder *decoder, const struct family *family,
                         const struct setting *setting, const json_t *config, struct error *error) {
    const json_t *rule = find_rule(family, setting->name);
    if (!rule)
        return true;
    const char *key = setting->name;
    const json_t *value = apply_rule(rule, config, &key);
    void *member = (char *)decoder + setting->offset;
    bool is_null = json_is_null(value);
    switch (setting->type) {
    case SETTING_SIZE:
        return json_size_read(value, key, 1, member, error);
    case SETTING_COUNT:
        return is_null || json_size_read(value, key, 0, member, error);
    case SETTING_REAL:
        *(double *)member = json_number_value(value);
        return is_null || json_is_number(value) || FAIL(error, "\"%s\" must be a number", key);
    case SETTING_FLAG:
        *(bool *)member = json_is_true(value);
        return is_null || json_is_boolean(value) ||
               FAIL(error, "\"%s\" must be true or false", key);
    case SETTING_TEXT:
        *(const char **)member = json_string_value(value);
        return true;
    default:
        *(const json_t **)member = is_null ? NULL : value;
        return is_null || json_is_array(value) || FAIL(error, "\"%s\" must be a list", key);
    }
}

static bool find_family(struct family *family, const struct decoder *decoder, struct error *error) {
    const char *type = json_string_value(json_object_get(decoder->config, "model_type"));
    json_t *rows = json_object_get(decoder->families, "families"), *row;
    *family = (struct family){.rows = rows, .common = json_object_get(decoder->families, "common")};
    struct buffer known = {0};
    const char *name;
    json_object_foreach (rows, name, row) {
        buffer_printf_item(&known, "%s", name);
        if (type && text_match(text_of(type), name)) {
            family->row = row;
            family->name = name;
        }
    }
    if (!type)
        error_set(error, "\"model_type\" is missing; it must be one of %s", buffer_text(&known));
    else if (!family->row)
        error_set(error, "\"model_type\" is \"%.60s\"; it must be one of %s", type,
                  buffer_text(&known));
    buffer_release(&known);
    return family->row;
}

/* A multimodal config has its decoder under "text_config", or in an older layout at the top. */
static bool find_text(struct decoder *decoder, const struct family *family, struct error *error) {
    const char *types = json_string_value(find_rule(family, "text_types"));
    decoder->text = decoder->config;
    if (!json_has(decoder->config, "text_config"))
        return true;
    decoder->text = json_object_get(decoder->config, "text_config");
    if (!types || !json_is_object(decoder->text))
        return FAIL(error, "a %s config has no such \"text_config\"", family->name);
    const char *type = json_string_value(json_object_get(decoder->text, "model_type"));
    return !type || text_match(text_of(type), types) ||
           FAIL(error, "\"text_config\" is of type \"%.60s\", where %s has %.*s", type,
                family->name, TEXT_SHOWN(text_first_spelling(types)));
}

/* Some checkpoints with code of their own borrow a family's name for another structure. */
static bool check_structure(const struct decoder *decoder, const struct family *family,
                            struct error *error) {
    static const struct {
        const char *key;
        double usual;
        const char *rule; /* that a family has if it reads the key */
        const char *structure;
    } SIGNS[] = {
        {"num_experts", 0, "experts", "a mixture of experts"},
        {"num_local_experts", 0, "experts", "a mixture of experts"},
        {"n_routed_experts", 0, "experts", "a mixture of experts"},
        {"moe_intermediate_size", 0, "experts", "a mixture of experts"},
        {"moe_layer_freq", 1, "", "experts in only some layers"},
        {"shared_intermediate_size", 0, "", "shared experts"},
        {"kv_lora_rank", 0, "kv_rank", "latent attention"},
        {"index_topk", 0, "index_keys", "an indexer"},
        {"is_encoder_decoder", 0, "", "an encoder"},
        {"add_cross_attention", 0, "", "cross-attention"},
    };
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        const json_t *value = json_object_get(decoder->text, SIGNS[i].key);
        if ((json_is_true(value) || json_number_value(value) > SIGNS[i].usual) &&
            !find_rule(family, SIGNS[i].rule))
            return FAIL(error, "\"%s\" asks for %s, which is not simulated in a %s model",
                        SIGNS[i].key, SIGNS[i].structure, family->name);
    }
    return true;
}

static bool read_activation(struct decoder *decoder, const struct family *family,
                            struct error *error) {
    const char *key = "";
    const char *name =
        json_string_value(apply_rule(find_rule(family, "activation"), decoder->text, &key));
    decoder->activation = OPERATOR_GELU;
    /* Every approximation of GELU has it in its name. Only Gemma's configs have a null here. */
    if (!name || strstr(name, "gelu"))
        return true;
    return (text_match(text_of(name), "silu|swish|relu") &&
            operator_kind_find(text_of(name), &decoder->activation)) ||
           FAIL(error, "\"%s\" is \"%.60s\"; it must be silu, relu or a kind of gelu", key, name);
}

/* Embedding and reward models share a generator's config, but have no vocabulary head. */
static bool read_head(struct decoder *decoder, struct error *error) {
    const json_t *names = json_object_get(decoder->config, "architectures");
    decoder->has_head = json_array_size(names) == 0;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        struct text text = text_of(name ? name : "");
        decoder->has_head |= text_ends_with(text, "ForCausalLM") ||
                             text_ends_with(text, "ForConditionalGeneration") ||
                             text_ends_with(text, "LMHeadModel");
    }
    return json_is_array(names) || !json_has(decoder->config, "architectures") ||
           FAIL(error, "\"architectures\" must be a list");
}

static bool complete_attention(struct decoder *decoder, struct error *error) {
    if (!decoder->kv_heads)
        decoder->kv_heads = decoder->heads;
    if (decoder->heads % decoder->kv_heads != 0)
        return FAIL(
            error,
            "\"num_key_value_heads\" is %" PRIu64 "%s, and must divide the %" PRIu64 " heads",
            decoder->kv_heads, json_has(decoder->text, "num_key_value_heads") ? "" : " by default",
            decoder->heads);
    if (decoder->kv_rank && !(decoder->head_size && decoder->rotary_size))
        return FAIL(error, "\"qk_nope_head_dim\" and \"qk_rope_head_dim\" must be at least 1");
    if (decoder->index_heads && !decoder->q_rank)
        return FAIL(error, "an indexer needs \"q_lora_rank\"");
    if (!decoder->head_size)
        decoder->head_size = decoder->hidden / decoder->heads;
    if (!decoder->head_size)
        return FAIL(error, "there are more heads than the hidden size, and no \"head_dim\"");
    if (!decoder->value_size)
        decoder->value_size = decoder->head_size;
    if (decoder->rotary_part < 0 || decoder->rotary_part > 1 ||
        (!decoder->kv_rank && decoder->rotary_size > decoder->head_size))
        return FAIL(error, "\"partial_rotary_factor\" or \"rotary_dim\" is not a part of a head");
    if (!decoder->rotary_size && !decoder->positions)
        decoder->rotary_size = (uint64_t)((double)decoder->head_size * decoder->rotary_part);
    return true;
}

static bool complete_mlp(struct decoder *decoder, struct error *error) {
    if (!decoder->mlp_width)
        decoder->mlp_width = decoder->mlp_factor * decoder->hidden;
    if (!decoder->mlp_width)
        return FAIL(error, "\"intermediate_size\" must be at least 1");
    if (decoder->experts > LIMIT_MODEL_EXPERTS)
        return FAIL(error, "a layer may have %d experts at most", LIMIT_MODEL_EXPERTS);
    if (decoder->experts && decoder->chosen_experts > decoder->experts)
        return FAIL(error, "\"num_experts_per_tok\" is %" PRIu64 ", of only %" PRIu64 " experts",
                    decoder->chosen_experts, decoder->experts);
    decoder->shared_width *= decoder->shared_experts;
    return true;
}

static bool check_words(const struct decoder *decoder, const json_t *list, const char *key,
                        const char *words, struct error *error) {
    /* Entries past the last layer are those of next-token prediction layers. */
    if (list && json_array_size(list) < decoder->layers)
        return FAIL(error, "\"%s\" must list all %" PRIu64 " layers", key, decoder->layers);
    for (size_t i = 0; list && i < decoder->layers; i++) {
        const char *word = json_string_value(json_array_get(list, i));
        if (!word || !text_match(text_of(word), words))
            return FAIL(error, "\"%s\" has \"%.60s\" for layer %zu; each must be %s", key,
                        word ? word : "", i, words);
    }
    return true;
}

static bool check_layers(struct decoder *decoder, struct error *error) {
    if (decoder->layers > LIMIT_MODEL_LAYERS)
        return FAIL(error, "a model may have %d layers at most", LIMIT_MODEL_LAYERS);
    if (json_has(decoder->text, "layer_types"))
        decoder->layer_types = json_object_get(decoder->text, "layer_types");
    size_t dense_count = json_array_size(decoder->dense_layers);
    for (size_t i = 0; i < dense_count; i++)
        if (!json_is_integer(json_array_get(decoder->dense_layers, i)) || i == LIMIT_MODEL_LAYERS)
            return FAIL(error, "\"mlp_only_layers\" must list numbers of layers");
    return check_words(decoder, decoder->layer_types, "layer_types",
                       decoder->index_heads ? "full_attention|deepseek_sparse_attention"
                                            : "full_attention|sliding_attention",
                       error) &&
           check_words(decoder, decoder->mlp_types, "mlp_layer_types", "dense|sparse", error) &&
           check_words(decoder, decoder->indexer_types, "indexer_types", "full|shared", error);
}

bool decoder_read(struct decoder *decoder, const json_t *config, struct error *error) {
    *decoder = (struct decoder){
        .families = json_file_parse(text_of(LANGUAGE_FAMILIES->text), "families.json", error),
        .config = config,
        .rotary_part = 1,
        .uses_window = true,
        .sliding_end = UINT64_MAX,
        .index_step = 1,
        .sparse_step = 1};
    struct family family;
    if (!decoder->families || !find_family(&family, decoder, error) ||
        !find_text(decoder, &family, error) || !check_structure(decoder, &family, error) ||
        !read_setting(decoder, &family, &TIED, config, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        if (!read_setting(decoder, &family, &SETTINGS[i], decoder->text, error))
            return false;
    return read_activation(decoder, &family, error) && read_head(decoder, error) &&
           complete_attention(decoder, error) && complete_mlp(decoder, error) &&
           check_layers(decoder, error);
}

void decoder_release(struct decoder *decoder) {
    json_decref(decoder->families);
}

/* Whether a list has this word for the layer; without a list, what the rule says. */
static bool is_listed(const json_t *list, uint64_t layer, const char *word, bool by_rule) {
    return list ? text_match(text_of(json_string_value(json_array_get(list, layer))), word) != 0
                : by_rule;
}

struct layer_form decoder_layer_form(const struct decoder *decoder, uint64_t layer) {
    uint64_t count = layer + 1;
    bool slides = layer >= decoder->first_sliding && layer < decoder->sliding_end &&
                  (!decoder->full_step || count % decoder->full_step != 0);
    bool indexes = (count - MIN(count, decoder->index_offset)) % decoder->index_step == 0;
    bool is_sparse = layer >= decoder->first_sparse && count % decoder->sparse_step == 0;
    for (size_t i = 0; i < json_array_size(decoder->dense_layers); i++)
        is_sparse &=
            (uint64_t)json_integer_value(json_array_get(decoder->dense_layers, i)) != layer;
    return (struct layer_form){
        .slides = decoder->window && decoder->uses_window &&
                  is_listed(decoder->layer_types, layer, "sliding_attention", slides),
        .has_indexer =
            decoder->index_heads && is_listed(decoder->indexer_types, layer, "full", indexes),
        .has_experts =
            decoder->experts && is_listed(decoder->mlp_types, layer, "sparse", is_sparse)};
}

bool decoder_has_module(const struct decoder *decoder, struct layer_form form, enum module module) {
    switch (module) {
    case MODULE_O:
        return true;
    case MODULE_Q:
        return !decoder->q_rank;
    case MODULE_Q_DOWN:
    case MODULE_Q_UP:
        return decoder->q_rank;
    case MODULE_K:
    case MODULE_V:
        return !decoder->kv_rank;
    case MODULE_KV_DOWN:
    case MODULE_KV_UP:
        return decoder->kv_rank;
    case MODULE_INDEX_Q:
    case MODULE_INDEX_K:
    case MODULE_INDEX_WEIGHTS:
        return form.has_indexer;
    case MODULE_MLP:
        return !form.has_experts && decoder->gated;
    case MODULE_MLP_UP:
    case MODULE_MLP_DOWN:
        return !form.has_experts;
    case MODULE_SHARED_SCALE:
        return form.has_experts && decoder->shared_width && decoder->scales_shared;
    default:
        return form.has_experts && (module < MODULE_SHARED || decoder->shared_width);
    }
}
