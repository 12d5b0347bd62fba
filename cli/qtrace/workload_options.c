#include "cli/qtrace/workload_options.h"

#include <inttypes.h>

#include "base/text/decimal.h"
#include "cli/machine_options.h"
#include "cli/terminal.h"
#include "sim/machines.h"

const struct option_spec ITERATIONS_OPTION = {"iterations", 0, "N",
                                              "Run the whole workload N times"};
const struct option_spec TOKENS_OPTION = {
    "tokens", 0, "N", "For a language model: the prompt's length, or with --decode the cache's"};
const struct option_spec DECODE_OPTION = {"decode", 0, NULL,
                                          "Generate one token, instead of reading the prompt"};
const struct option_spec LAYERS_OPTION = {"layers", 0, "N",
                                          "Run only the embedding and the first N layers"};
const struct option_spec BATCH_OPTION = {
    "batch", 0, "N", "The sequences of a language model, or the batch of an ONNX model"};
const struct option_spec DIM_OPTION = {"dim", 0, "NAME=N",
                                       "Give a size to a symbol of an ONNX model; may be repeated"};
const struct option_spec SHAPE_OPTION = {
    "shape", 0, "INPUT=1x3x224x224", "Give a shape to an input of an ONNX model; may be repeated"};
const struct option_spec DTYPE_OPTION = {
    "dtype", 0, "TYPE", "Run as if converted to this type, such as int8, fp16 or bf16"};
const struct option_spec WEIGHTS_OPTION = {
    "weights", 0, "TYPE",
    "The type of the weights of matmuls and convolutions, such as int4, or int4/128 with a scale "
    "for each 128"};
const struct option_spec KV_OPTION = {"kv", 0, "TYPE", "The type of attention's keys and values"};
const struct option_spec NO_FUSE_OPTION = {"no-fuse", 0, NULL, "Run each operator by itself"};

static bool read_type(const struct arguments *arguments, const struct option_spec *spec,
                      struct storage *storage, struct error *error) {
    const char *text = arguments_text(arguments, spec, NULL);
    char name[16];
    snprintf(name, sizeof name, "--%s", spec->name);
    return !text || storage_parse(storage, text_of(text), name, error);
}

/* Splits NAME=VALUE at the last sign, since a name may hold one. Without one the name is empty. */
static struct text take_name(struct text *setting) {
    const char *sign = strrchr(setting->bytes, '=');
    struct text name = {setting->bytes, sign ? (size_t)(sign - setting->bytes) : 0};
    *setting = text_trim(text_after(*setting, name.size + (sign != NULL)));
    return text_trim(name);
}

static bool add_dimension(struct given_options *given, const char *setting, struct error *error) {
    struct text value = text_of(setting);
    struct dimension_option dimension = {.name = take_name(&value)};
    if (dimension.name.size == 0 || !decimal_take_digits(&value, &dimension.size) || value.size ||
        dimension.size > LIMIT_DIMENSION)
        return FAIL(error,
                    "--dim needs a name and a whole number, as in --dim sequence=128, "
                    "not \"%.120s\"",
                    setting);
    for (size_t i = 0; i < given->dimensions.count; i++)
        if (text_equals(given->dimensions.items[i].name, dimension.name))
            return FAIL(error, "--dim gives %.*s twice", TEXT_SHOWN(dimension.name));
    return ARRAY_PUSH(&given->dimensions, error, dimension);
}

static bool parse_shape(struct text value, struct shape_option *shape) {
    do {
        uint64_t *size = &shape->sizes[shape->rank++];
        value = text_trim(value);
        if (!decimal_take_digits(&value, size) || *size > LIMIT_DIMENSION)
            return false;
    } while (shape->rank < MOST_INPUT_RANK && (text_take(&value, "x") || text_take(&value, "X") ||
                                               text_take(&value, "×") || text_take(&value, ",")));
    return value.size == 0;
}

static bool add_shape(struct given_options *given, const char *setting, struct error *error) {
    struct text value = text_of(setting);
    struct shape_option shape = {.input = take_name(&value)};
    if (shape.input.size == 0 || !parse_shape(value, &shape))
        return FAIL(error,
                    "--shape needs an input and up to %d sizes, as in --shape "
                    "image=1x3x224x224, not \"%.120s\"",
                    MOST_INPUT_RANK, setting);
    for (size_t i = 0; i < given->shapes.count; i++)
        if (text_equals(given->shapes.items[i].input, shape.input))
            return FAIL(error, "--shape gives %.*s twice", TEXT_SHOWN(shape.input));
    return ARRAY_PUSH(&given->shapes, error, shape);
}

bool given_options_read(struct given_options *given, const struct arguments *arguments,
                        struct error *error) {
    struct workload_options *options = &given->options;
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct given_option *option = &arguments->options.items[i];
        if ((option->spec == &DIM_OPTION && !add_dimension(given, option->value, error)) ||
            (option->spec == &SHAPE_OPTION && !add_shape(given, option->value, error)))
            return false;
    }
    *options = (struct workload_options){.decode = arguments_have(arguments, &DECODE_OPTION),
                                         .no_fuse = arguments_have(arguments, &NO_FUSE_OPTION),
                                         .dimensions = given->dimensions.items,
                                         .dimension_count = given->dimensions.count,
                                         .shapes = given->shapes.items,
                                         .shape_count = given->shapes.count};
    return arguments_count(arguments, &ITERATIONS_OPTION, 1, LIMIT_SIMULATED_STEPS,
                           &options->iterations, error) &&
           arguments_count(arguments, &TOKENS_OPTION, 1, LIMIT_DIMENSION, &options->tokens,
                           error) &&
           arguments_count(arguments, &LAYERS_OPTION, 1, LIMIT_DIMENSION, &options->layers,
                           error) &&
           arguments_count(arguments, &BATCH_OPTION, 1, LIMIT_DIMENSION, &options->batch, error) &&
           read_type(arguments, &DTYPE_OPTION, &options->dtype, error) &&
           read_type(arguments, &WEIGHTS_OPTION, &options->weights, error) &&
           read_type(arguments, &KV_OPTION, &options->kv, error);
}

void given_options_release(struct given_options *given) {
    free(given->dimensions.items);
    free(given->shapes.items);
}

bool given_workload_read(struct given_workload *given, const struct arguments *arguments,
                         struct error *error) {
    *given = (struct given_workload){0};
    machine_init(&given->machine);
    bool has_source = arguments->operands.count > 0;
    if (!given_options_read(&given->options, arguments, error) ||
        !machine_options_load(&given->machine, arguments, DEFAULT_MACHINE, error) ||
        (has_source && !source_open(&given->source, arguments->operands.items[0], error)) ||
        !workload_read(&given->workload, has_source ? &given->source : NULL, &given->machine,
                       given->options.options, error))
        return false;
    for (size_t i = 0; i < given->workload.notes.count; i++)
        terminal_say("note: %s", given->workload.notes.items[i]);
    return true;
}

void given_workload_release(struct given_workload *given) {
    workload_release(&given->workload);
    source_close(&given->source);
    machine_release(&given->machine);
    given_options_release(&given->options);
}

/* These add to `*json`, which becomes NULL after any failure. */
static void set(json_t **json, const char *key, json_t *value) {
    if (json_object_set_new(*json, key, value) != 0) {
        json_decref(*json);
        *json = NULL;
    }
}

static void set_count(json_t **json, const char *key, uint64_t count) {
    if (count)
        set(json, key, json_integer((json_int_t)count));
}

static void set_type(json_t **json, const char *key, struct storage storage) {
    if (storage.type)
        set(json, key, json_string(storage_name(storage).text));
}

/* The key is such as "dim.sequence", so that each is a column of its own in CSV. */
static void set_named(json_t **json, const char *option, struct text name, json_t *value) {
    char key[256];
    snprintf(key, sizeof key, "%s.%.*s", option, TEXT_SHOWN(name));
    set(json, key, value);
}

json_t *workload_options_json(const struct workload_options *options) {
    json_t *json = json_object();
    set_count(&json, "tokens", options->tokens);
    if (options->tokens)
        set(&json, "decode", json_boolean(options->decode));
    set_count(&json, "layers", options->layers);
    set_count(&json, "batch", options->batch);
    for (size_t i = 0; i < options->dimension_count; i++)
        set_named(&json, "dim", options->dimensions[i].name,
                  json_integer((json_int_t)options->dimensions[i].size));
    for (size_t i = 0; i < options->shape_count; i++) {
        const struct shape_option *shape = &options->shapes[i];
        struct buffer sizes = {0};
        for (size_t axis = 0; axis < shape->rank; axis++)
            buffer_printf(&sizes, "%s%" PRIu64, axis ? "x" : "", shape->sizes[axis]);
        set_named(&json, "shape", shape->input, json_string(buffer_text(&sizes)));
        buffer_release(&sizes);
    }
    set_type(&json, "dtype", options->dtype);
    set_type(&json, "weights", options->weights);
    set_type(&json, "kv", options->kv);
    if (options->no_fuse)
        set(&json, "no_fuse", json_true());
    return json;
}
