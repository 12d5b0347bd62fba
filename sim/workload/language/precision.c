#include "sim/workload/language/precision.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "base/text/json_file.h"
#include "sim/workload/json_size.h"
#include "sim/workload/readers.h"

#define QUANT_FILE "hf_quant_config.json"

/* The first of two keys that is given, at the top or else in "text_config"; or NULL. */
static const json_t *find_stated(const struct decoder *decoder, const char *const keys[2],
                                 const char **key) {
    for (size_t i = 0; i < 4; i++) {
        const json_t *config = i < 2 ? decoder->config : decoder->text;
        if (json_has(config, *key = keys[i % 2]))
            return json_object_get(config, *key);
    }
    return NULL;
}

/* NVIDIA's checkpoints may keep their settings in a file beside the config. */
static bool read_quant_file(struct precision *precision, struct workload *workload, bool *found,
                            struct error *error) {
    char path[PATH_MAX];
    const char *slash = strrchr(workload->name, '/');
    snprintf(path, sizeof path, "%.*s" QUANT_FILE, slash ? (int)(slash + 1 - workload->name) : 0,
             workload->name);
    *found = strcmp(workload->name, "standard input") != 0 && access(path, F_OK) == 0;
    if (!*found)
        return true;
    struct source source;
    json_t *json = source_open(&source, path, error) ? json_file_load(&source, error) : NULL;
    bool ok =
        json &&
        (quantisation_read(&precision->quantisation, json, error) || FAIL_AT(error, QUANT_FILE)) &&
        workload_note(workload, "the quantisation is that of " QUANT_FILE ", beside the config",
                      error);
    json_decref(json);
    source_close(&source);
    return ok;
}

static bool read_stated(struct precision *precision, const struct decoder *decoder,
                        struct workload *workload, struct error *error) {
    static const char *const QUANTISATION_KEYS[] = {"quantization_config", "compression_config"};
    static const char *const TYPE_KEYS[] = {"dtype", "torch_dtype"};
    const char *key;
    const json_t *settings = find_stated(decoder, QUANTISATION_KEYS, &key);
    bool is_quantised = settings;
    if (settings && !quantisation_read(&precision->quantisation, settings, error))
        return FAIL_AT(error, "%s", key);
    if (!settings && !read_quant_file(precision, workload, &is_quantised, error))
        return false;
    const json_t *type = find_stated(decoder, TYPE_KEYS, &key);
    if (type) {
        struct text name = text_of(json_is_string(type) ? json_string_value(type) : "");
        text_take(&name, "torch.");
        return storage_parse(&precision->operand, name, key, error);
    }
    precision->operand = storage_of(is_quantised ? TYPE_BF16 : TYPE_INT8);
    return !is_quantised ||
           workload_note(workload, "the config has no dtype, so what is not quantised runs in bf16",
                         error);
}

/* Where a module lies: each of `paths`, then `middle`, then each of `names`. */
struct module_place {
    const char *paths, *middle, *names;
    enum module_class class;
};

static void spell_names(struct buffer *spelled, struct module_place place, uint64_t expert) {
    for (struct text paths = text_of(place.paths); paths.size;) {
        struct text path = text_take_until(&paths, '|'), names = text_of(place.names);
        do {
            struct text name = text_take_until(&names, '|'), start = text_take_until(&name, '#');
            buffer_printf(spelled, "%.*s%s%.*s", TEXT_SHOWN(path), place.middle, TEXT_SHOWN(start));
            if (name.size)
                buffer_printf(spelled, "%" PRIu64 "%.*s", expert, TEXT_SHOWN(name));
            buffer_append(spelled, "", 1);
        } while (names.size);
    }
}

static bool narrow(struct precision *precision, struct module_place place, uint64_t expert,
                   struct product_types *types, struct error *error) {
    *types = (struct product_types){precision->operand, place.class == CLASS_EMBEDDING
                                                            ? precision->activation
                                                            : precision->operand};
    if (precision->quantisation.schemes.count == 0)
        return true;
    struct buffer names = {0};
    spell_names(&names, place, expert);
    bool ok = buffer_check(&names, error) &&
              quantisation_apply(&precision->quantisation, (struct text){names.bytes, names.size},
                                 place.class, types, error);
    buffer_release(&names);
    return ok;
}

bool precision_read(struct precision *precision, const struct decoder *decoder,
                    struct workload *workload, struct error *error) {
    const struct workload_options *options = &workload->options;
    *precision = (struct precision){.operand = options->dtype, .given_weights = options->weights};
    if (!options->dtype.type && !read_stated(precision, decoder, workload, error))
        return false;
    /* Products of 8-bit integers are summed in 32 bits, and stay so until the next product. */
    bool is_integer = precision->operand.type == TYPE_INT8 || precision->operand.type == TYPE_UINT8;
    precision->activation = is_integer ? storage_of(TYPE_INT32) : precision->operand;
    precision->cache = options->kv.type                     ? options->kv
                       : precision->quantisation.cache.type ? precision->quantisation.cache
                                                            : precision->operand;
    struct module_place head = {decoder->head_paths, "", "", CLASS_HEAD};
    struct module_place table = {decoder->model_paths, ".", "embed_tokens|wte", CLASS_EMBEDDING};
    struct product_types lookup;
    bool ok = narrow(precision, table, 0, &lookup, error) &&
              narrow(precision, head, 0, &precision->head, error);
    precision->table = lookup.weights;
    return ok;
}

void precision_release(struct precision *precision) {
    quantisation_release(&precision->quantisation);
}

/* A layer's experts run as one batch, so they must agree. */
static bool check_experts(struct precision *precision, const struct decoder *decoder,
                          struct module_place place, const struct product_types *first,
                          struct error *error) {
    const struct quantisation *quantisation = &precision->quantisation;
    if (!quantisation->targets.tells_experts_apart && !quantisation->exempt.tells_experts_apart)
        return true;
    for (uint64_t expert = 1; expert < decoder->experts; expert++) {
        struct product_types types;
        if (!narrow(precision, place, expert, &types, error))
            return false;
        if (memcmp(&types, first, sizeof types) != 0)
            return FAIL(error,
                        "experts 0 and %" PRIu64
                        " are quantised differently, which is not supported",
                        expert);
    }
    return true;
}

bool precision_of_layer(struct precision *precision, const struct decoder *decoder, uint64_t index,
                        struct layer *layer, struct error *error) {
    char middle[48];
    snprintf(middle, sizeof middle, ".%s.%" PRIu64 ".", decoder->layers_name, index);
    for (enum module module = 0; module < MODULE_COUNT; module++) {
        if (!decoder_has_module(decoder, layer->form, module))
            continue;
        bool is_expert = module_is_expert(module);
        struct product_types *types = &layer->types[module];
        struct module_place place = {decoder->model_paths, middle, decoder->module_names[module],
                                     is_expert ? CLASS_EXPERT : CLASS_LINEAR};
        if (!narrow(precision, place, 0, types, error) ||
            (is_expert && !check_experts(precision, decoder, place, types, error)))
            return false;
        if (precision->given_weights.type && module != MODULE_ROUTER)
            types->weights = precision->given_weights;
    }
    return true;
}
