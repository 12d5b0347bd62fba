#include "sim/workload/language/quantisation.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/limits.h"
#include "sim/workload/json_size.h"

enum { SHORT_SCALE_BITS = 8, HALF_SCALE_BITS = 16, FULL_SCALE_BITS = 32, USUAL_GROUP = 128 };

/* Sets of module classes. */
enum {
    EXPERTS = 1 << CLASS_EXPERT,
    IN_LAYERS = 1 << CLASS_LINEAR | EXPERTS,
    ALL_LINEAR = IN_LAYERS | 1 << CLASS_HEAD,
};

static const char *get_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static uint32_t newest_scheme(const struct quantisation *quantisation) {
    return (uint32_t)quantisation->schemes.count;
}

static void target_classes(struct quantisation *quantisation, unsigned classes) {
    for (unsigned class = 0; class < MODULE_CLASSES; class ++)
        if (classes >> class & 1)
            quantisation->by_class[class] = newest_scheme(quantisation);
}

static bool add_scheme(struct quantisation *quantisation, struct product_types types,
                       unsigned classes, struct error *error) {
    if (!ARRAY_PUSH(&quantisation->schemes, error, types))
        return false;
    target_classes(quantisation, classes);
    return true;
}

static bool target_named_class(struct quantisation *quantisation, const char *name,
                               struct error *error) {
    unsigned found = text_match(text_of(name), "Linear|Embedding");
    if (found)
        target_classes(quantisation, found == 1 ? ALL_LINEAR : 1 << CLASS_EMBEDDING);
    return found ||
           FAIL(error, "the target \"%.60s\" is not Linear, Embedding or a module's name", name);
}

/* Adds a name, or a list of them, or a list of lists. A target may also be a class of PyTorch's. */
static bool add_modules(struct quantisation *quantisation, struct module_patterns *patterns,
                        const json_t *modules, struct error *error) {
    const char *name = json_string_value(modules);
    if (name && patterns == &quantisation->targets && !strchr(name, '.') &&
        !islower((unsigned char)*name))
        return target_named_class(quantisation, name, error);
    if (name)
        return module_patterns_add(patterns, name, MAX(newest_scheme(quantisation), 1), error);
    for (size_t i = 0; i < json_array_size(modules); i++)
        if (!add_modules(quantisation, patterns, json_array_get(modules, i), error))
            return false;
    return !modules || json_is_null(modules) || json_is_array(modules) ||
           FAIL(error, "a list of modules must hold names");
}

static bool read_bits(const json_t *json, const char *key, uint64_t usual, bool is_float,
                      enum data_type *type, struct error *error) {
    uint64_t bits;
    if (!json_size_get(json, key, usual, &bits, error))
        return false;
    *type = bits == 4    ? (is_float ? TYPE_FP4 : TYPE_INT4)
            : bits == 8  ? (is_float ? TYPE_FP8 : TYPE_INT8)
            : bits == 16 ? (is_float ? TYPE_FP16 : TYPE_INT16)
                         : TYPE_NONE;
    return *type || FAIL(error, "\"%s\" is %" PRIu64 "; it must be 4, 8 or 16", key, bits);
}

/* A size of -1 is a group for each output. */
static bool read_group(const json_t *json, uint64_t usual, uint64_t *group, struct error *error) {
    *group = 0;
    return json_number_value(json_object_get(json, "group_size")) == -1 ||
           (!usual && !json_has(json, "group_size")) ||
           json_size_get(json, "group_size", usual, group, error);
}

static bool read_block(const json_t *json, const char *key, uint64_t *group, struct error *error) {
    const json_t *block = json_object_get(json, key);
    uint64_t rows = USUAL_GROUP, columns = USUAL_GROUP;
    bool ok = !block ||
              (json_array_size(block) == 2 &&
               json_size_read(json_array_get(block, 0), key, 1, &rows, error) &&
               json_size_read(json_array_get(block, 1), key, 1, &columns, error)) ||
              FAIL(error, "\"%s\" must be two sizes", key);
    *group = rows * columns;
    return ok;
}

/* The keys under which the methods list the modules that they leave out. */
static const char *const EXEMPT_KEYS[] = {"modules_to_not_convert", "ignored_layers", "ignore",
                                          "exclude_modules", "llm_int8_skip_modules"};

static unsigned head_unless_no_list(const json_t *json) {
    for (size_t i = 0; i < COUNT_OF(EXEMPT_KEYS); i++)
        if (json_has(json, EXEMPT_KEYS[i]))
            return ALL_LINEAR;
    return IN_LAYERS;
}

/* A null block is one scale for the whole matrix. */
static bool read_fp8(struct quantisation *quantisation, const json_t *json, struct error *error) {
    struct product_types types = {storage_of(TYPE_FP8), storage_of(TYPE_FP8)};
    if (!json_is_null(json_object_get(json, "weight_block_size"))) {
        types.weights.scale_bits = FULL_SCALE_BITS;
        if (!read_block(json, "weight_block_size", &types.weights.scale_group, error))
            return false;
    }
    return add_scheme(quantisation, types, head_unless_no_list(json), error);
}

static bool read_mxfp4(struct quantisation *quantisation, const json_t *json, struct error *error) {
    (void)json;
    struct product_types types = {0};
    return storage_parse(&types.weights, text_of("mxfp4"), "", error) &&
           add_scheme(quantisation, types, EXPERTS, error);
}

/* AWQ and GPTQ: integers, with a scale and a zero point for each group. */
static bool read_grouped(struct quantisation *quantisation, const json_t *json,
                         struct error *error) {
    struct storage weights = {0};
    bool has_zero = true, narrows_head = false;
    if (json_object_size(json_object_get(json, "dynamic")))
        return FAIL(error, "\"dynamic\" settings by module are not supported");
    if (!read_bits(json, "bits", 4, false, &weights.type, error) ||
        !read_group(json, USUAL_GROUP, &weights.scale_group, error) ||
        !json_flag_get(json, "zero_point", &has_zero, error) ||
        !json_flag_get(json, "lm_head", &narrows_head, error))
        return false;
    weights.scale_bits = HALF_SCALE_BITS + (has_zero ? storage_bits(weights) : 0);
    const char *only = "modules_in_block_to_quantize";
    unsigned classes = (json_has(json, only) ? 0U : IN_LAYERS) | (unsigned)narrows_head
                                                                     << CLASS_HEAD;
    return add_scheme(quantisation, (struct product_types){.weights = weights}, classes, error) &&
           add_modules(quantisation, &quantisation->targets, json_object_get(json, only), error);
}

static bool read_bitsandbytes(struct quantisation *quantisation, const json_t *json,
                              struct error *error) {
    struct product_types types = {storage_of(TYPE_INT8), storage_of(TYPE_INT8)};
    if (json_is_true(json_object_get(json, "load_in_4bit"))) {
        const char *key = "bnb_4bit_compute_dtype";
        types.weights = storage_of(TYPE_FP4);
        if (!storage_parse(&types.input,
                           text_of(json_has(json, key) ? get_text(json, key) : "fp32"), key, error))
            return false;
    } else if (!json_is_true(json_object_get(json, "load_in_8bit"))) {
        return FAIL(error, "neither \"load_in_4bit\" nor \"load_in_8bit\" is true");
    }
    return add_scheme(quantisation, types, head_unless_no_list(json), error);
}

/* The type of an object such as {"num_bits": 8, "type": "float"}, if there is one. */
static bool read_number_format(const json_t *parent, const char *key, struct storage *storage,
                               struct error *error) {
    const json_t *json = json_object_get(parent, key);
    return !json_has(parent, key) ||
           read_bits(json, "num_bits", 0, text_match(text_of(get_text(json, "type")), "float"),
                     &storage->type, error) ||
           FAIL_AT(error, "%s", key);
}

/* Groups of floats are the MX and NV formats, whose scales have 8 bits. */
static bool read_scales(const json_t *json, struct storage *weights, struct error *error) {
    struct text strategy = text_of(get_text(json, "strategy"));
    bool is_block = text_match(strategy, "block");
    if (is_block ? !read_block(json, "block_structure", &weights->scale_group, error)
                 : !read_group(json, 0, &weights->scale_group, error))
        return false;
    if (!weights->scale_group && !text_match(strategy, "channel|group"))
        return true;
    bool is_short = !is_block && weights->scale_group &&
                    (weights->type == TYPE_FP4 || weights->type == TYPE_FP8);
    weights->scale_bits = is_short ? SHORT_SCALE_BITS : HALF_SCALE_BITS;
    if (json_is_false(json_object_get(json, "symmetric")))
        weights->scale_bits += storage_bits(*weights);
    return true;
}

static bool read_config_group(struct quantisation *quantisation, const json_t *group,
                              struct error *error) {
    struct product_types types = {0};
    return (json_has(group, "targets") || FAIL(error, "\"targets\" is missing")) &&
           read_number_format(group, "weights", &types.weights, error) &&
           read_scales(json_object_get(group, "weights"), &types.weights, error) &&
           read_number_format(group, "input_activations", &types.input, error) &&
           add_scheme(quantisation, types, 0, error) &&
           add_modules(quantisation, &quantisation->targets, json_object_get(group, "targets"),
                       error);
}

static bool read_compressed_tensors(struct quantisation *quantisation, const json_t *json,
                                    struct error *error) {
    const char *sparsity = get_text(json_object_get(json, "sparsity_config"), "format"), *name;
    if (*sparsity && !text_match(text_of(sparsity), "dense"))
        return FAIL(error, "weights in the sparse format \"%.60s\" are not supported", sparsity);
    json_t *groups = json_object_get(json, "config_groups"), *group;
    json_object_foreach (groups, name, group)
        if (!read_config_group(quantisation, group, error))
            return FAIL_AT(error, "%.60s", name);
    return json_is_object(groups) || quantisation->cache.type ||
           FAIL(error, "\"config_groups\" is missing");
}

static bool read_algorithm(struct quantisation *quantisation, const json_t *json, unsigned classes,
                           struct error *error) {
    static const struct {
        const char *names, *weights, *input;
    } ALGORITHMS[] = {
        {"FP8|FP8_PER_CHANNEL_PER_TOKEN", "fp8", "fp8"},
        {"MXFP8", "mxfp8", "mxfp8"},
        {"NVFP4|NVFP4_AWQ", "nvfp4", "nvfp4"},
        {"W4A16_NVFP4", "nvfp4", NULL},
    };
    const char *name = get_text(json, "quant_algo");
    for (size_t i = 0; i < COUNT_OF(ALGORITHMS); i++) {
        if (!text_match(text_of(name), ALGORITHMS[i].names))
            continue;
        struct product_types types = {0};
        struct storage *weights = &types.weights;
        const char *input = ALGORITHMS[i].input;
        return storage_parse(weights, text_of(ALGORITHMS[i].weights), "", error) &&
               (!input || storage_parse(&types.input, text_of(input), "", error)) &&
               (!weights->scale_group ||
                read_group(json, weights->scale_group, &weights->scale_group, error)) &&
               add_scheme(quantisation, types, classes, error);
    }
    return FAIL(error,
                "\"quant_algo\" is \"%.60s\"; it must be FP8, MXFP8, NVFP4, W4A16_NVFP4 or "
                "MIXED_PRECISION",
                name);
}

static bool read_modelopt(struct quantisation *quantisation, const json_t *json,
                          struct error *error) {
    if (!json_has(json, "quant_algo"))
        return read_compressed_tensors(quantisation, json, error);
    if (!text_match(text_of(get_text(json, "quant_algo")), "MIXED_PRECISION"))
        return read_algorithm(quantisation, json, ALL_LINEAR, error);
    const char *name;
    json_t *modules = json_object_get(json, "quantized_layers"), *module;
    json_object_foreach (modules, name, module)
        if (!read_algorithm(quantisation, module, 0, error) ||
            !module_patterns_add(&quantisation->targets, name, newest_scheme(quantisation), error))
            return FAIL_AT(error, "%.120s", name);
    return json_is_object(modules) || FAIL(error, "\"quantized_layers\" is missing");
}

static bool read_cache(struct quantisation *quantisation, const json_t *json, struct error *error) {
    const char *key = json_has(json, "kv_cache_scheme") ? "kv_cache_scheme" : "kv_cache_quant_algo";
    struct text name = text_of(get_text(json, key));
    if (!name.size)
        return read_number_format(json, key, &quantisation->cache, error);
    return text_match(name, "none") || storage_parse(&quantisation->cache, name, key, error);
}

static const struct {
    const char *name;
    bool (*read)(struct quantisation *quantisation, const json_t *json, struct error *error);
} METHODS[] = {
    {"fp8", read_fp8},
    {"mxfp4", read_mxfp4},
    {"compressed-tensors", read_compressed_tensors},
    {"modelopt", read_modelopt},
    {"awq", read_grouped},
    {"gptq", read_grouped},
    {"bitsandbytes", read_bitsandbytes},
};

bool quantisation_read(struct quantisation *quantisation, const json_t *json, struct error *error) {
    if (json_has(json, "quantization")) /* as NVIDIA's tools write it */
        json = json_object_get(json, "quantization");
    const char *method = get_text(json, "quant_method");
    if (!*method && json_object_get(json, "quant_algo"))
        method = "modelopt";
    for (size_t i = 0; i < COUNT_OF(EXEMPT_KEYS); i++)
        if (!add_modules(quantisation, &quantisation->exempt, json_object_get(json, EXEMPT_KEYS[i]),
                         error))
            return FAIL_AT(error, "%s", EXEMPT_KEYS[i]);
    for (size_t i = 0; i < COUNT_OF(METHODS); i++)
        if (text_match(text_of(method), METHODS[i].name))
            return read_cache(quantisation, json, error) &&
                   METHODS[i].read(quantisation, json, error);
    struct buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(METHODS); i++)
        buffer_printf_item(&known, "%s", METHODS[i].name);
    error_set(error,
              "\"quant_method\" is \"%.60s\"; it must be one of %s. To run the model in types of "
              "your own, give --dtype",
              method, buffer_text(&known));
    buffer_release(&known);
    return false;
}

void quantisation_release(struct quantisation *quantisation) {
    free(quantisation->schemes.items);
    module_patterns_release(&quantisation->targets);
    module_patterns_release(&quantisation->exempt);
}

bool quantisation_apply(struct quantisation *quantisation, struct text names,
                        enum module_class class, struct product_types *types, struct error *error) {
    uint32_t scheme = 0, exempt = 0;
    while (names.size && !exempt) {
        const char *name = text_take_until(&names, '\0').bytes;
        if (!module_patterns_find(&quantisation->exempt, name, &exempt, error) ||
            (!scheme && !module_patterns_find(&quantisation->targets, name, &scheme, error)))
            return false;
    }
    if (!scheme)
        scheme = quantisation->by_class[class];
    if (exempt || !scheme)
        return true;
    struct product_types narrow = quantisation->schemes.items[scheme - 1];
    types->input = narrow.input.type ? narrow.input : types->input;
    types->weights = narrow.weights.type ? narrow.weights : types->weights;
    return true;
}
