/* JSON workloads: {"operators": [{"name": "fc", "op": "matmul", "m": 1, …}, …]}, where an entry may
 * instead be a group with operators of its own. */
#include "sim/workload/json_size.h"
#include "sim/workload/readers.h"
#include "sim/workload/window_axis.h"

#define ENTRY_KEYS "name repeat comment "
#define OPERATOR_KEYS ENTRY_KEYS "op dtype input output "
#define WINDOW_KEYS OPERATOR_KEYS "batch height width channels kernel stride padding "

/* An operator's keys, and how they are read. */
struct operator_syntax {
    const char *keys; /* each followed by a space */
    bool (*read)(const json_t *json, struct operation *operation, struct error *error);
};

static bool read_matmul(const json_t *json, struct operation *operation, struct error *error) {
    return json_size_get(json, "m", 0, &operation->rows, error) &&
           json_size_get(json, "n", 0, &operation->columns, error) &&
           json_size_get(json, "k", 0, &operation->depth, error);
}

static bool read_matrix(const json_t *json, struct operation *operation, struct error *error) {
    return json_size_get(json, "rows", 1, &operation->rows, error) &&
           json_size_get(json, "columns", 0, &operation->columns, error);
}

static bool has_value(const json_t *json, const char *key) {
    const json_t *value = json_object_get(json, key);
    return value && !json_is_null(value);
}

/* A lookup's input is its table, which is also its weights. */
static bool read_embedding(const json_t *json, struct operation *operation, struct error *error) {
    if (has_value(json, "weights")) {
        if (has_value(json, "input") && operation->input_bits != operation->weight_bits)
            return FAIL(error, "\"input\" and \"weights\" are both the table's type; give one");
        operation->input_bits = operation->weight_bits;
    }
    return read_matrix(json, operation, error);
}

/* One number for both, or [height, width]. An optional pair is left alone if it is absent. */
static bool read_pair(const json_t *json, const char *key, bool is_optional, uint64_t least,
                      uint64_t *pair, struct error *error) {
    const json_t *value = json_object_get(json, key);
    if (is_optional && (!value || json_is_null(value)))
        return true;
    bool is_pair = json_array_size(value) == 2;
    return json_size_read(is_pair ? json_array_get(value, 0) : value, key, least, pair, error) &&
           json_size_read(is_pair ? json_array_get(value, 1) : value, key, least, pair + 1, error);
}

static bool read_padding(const json_t *json, struct window_axis axes[AXES], struct error *error) {
    const char *word = json_string_value(json_object_get(json, "padding"));
    uint64_t ends[AXES] = {0};
    if (word && !text_match(text_of(word), "same|valid"))
        return FAIL(error, "\"padding\" must be a number, two numbers, \"same\" or \"valid\"");
    if (!word && !read_pair(json, "padding", true, 0, ends, error))
        return false;
    bool is_same = word && text_match(text_of(word), "same");
    for (size_t i = 0; i < AXES; i++) {
        if (ends[i] >= window_axis_span(&axes[i]))
            return FAIL(error, "\"padding\" must be less than \"kernel\"");
        axes[i].padding = is_same ? window_axis_same_padding(&axes[i]) : 2 * ends[i];
        if (!window_axis_fits(&axes[i]))
            return FAIL(error, "\"kernel\" is larger than the padded input");
    }
    return true;
}

static bool read_window(const json_t *json, struct operation *operation, struct error *error) {
    uint64_t input[AXES], filter[AXES], dilation[AXES] = {1, 1};
    if (!json_size_get(json, "height", 0, &input[AXIS_DOWN], error) ||
        !json_size_get(json, "width", 0, &input[AXIS_ACROSS], error) ||
        !json_size_get(json, "channels", 0, &operation->channels, error) ||
        !read_pair(json, "kernel", false, 1, filter, error) ||
        !read_pair(json, "dilation", true, 1, dilation, error))
        return false;
    /* A pool's windows lie side by side unless it says otherwise, as in PyTorch. */
    bool is_pool = operation->kind == OPERATOR_MAX_POOL || operation->kind == OPERATOR_AVERAGE_POOL;
    uint64_t stride[AXES] = {is_pool ? filter[0] : 1, is_pool ? filter[1] : 1};
    if (!read_pair(json, "stride", true, 1, stride, error))
        return false;
    struct window_axis axes[AXES];
    for (size_t i = 0; i < AXES; i++)
        axes[i] = (struct window_axis){
            .input = input[i], .filter = filter[i], .stride = stride[i], .dilation = dilation[i]};
    if (!read_padding(json, axes, error))
        return false;
    operation->window = window_of_axes(axes);
    return true;
}

static bool read_convolution(const json_t *json, struct operation *operation, struct error *error) {
    if (!read_window(json, operation, error) ||
        !json_size_get(json, "filters", 0, &operation->filters, error) ||
        !json_size_get(json, "groups", 1, &operation->groups, error))
        return false;
    return (operation->channels % operation->groups == 0 &&
            operation->filters % operation->groups == 0) ||
           FAIL(error, "\"groups\" must divide \"channels\" and \"filters\"");
}

static bool read_depthwise(const json_t *json, struct operation *operation, struct error *error) {
    return read_window(json, operation, error) &&
           json_size_get(json, "multiplier", 1, &operation->filters, error);
}

static bool read_attention(const json_t *json, struct operation *operation, struct error *error) {
    if (!json_size_get(json, "queries", 0, &operation->queries, error) ||
        !json_size_get(json, "keys", operation->queries, &operation->keys, error) ||
        !json_size_get(json, "heads", 0, &operation->heads, error) ||
        !json_size_get(json, "kv_heads", operation->heads, &operation->kv_heads, error) ||
        !json_size_get(json, "head_dim", 0, &operation->head_size, error))
        return false;
    return operation->heads % operation->kv_heads == 0 ||
           FAIL(error, "\"kv_heads\" must divide \"heads\"");
}

static const struct operator_syntax MATMUL = {OPERATOR_KEYS "weights batch m n k ", read_matmul};
static const struct operator_syntax MATRIX = {OPERATOR_KEYS "rows columns ", read_matrix};
static const struct operator_syntax WEIGHTED = {OPERATOR_KEYS "weights rows columns ", read_matrix};
static const struct operator_syntax EMBEDDING = {OPERATOR_KEYS "weights rows columns ",
                                                 read_embedding};
static const struct operator_syntax POOL = {WINDOW_KEYS, read_window};
static const struct operator_syntax CONVOLUTION = {WINDOW_KEYS "weights dilation filters groups ",
                                                   read_convolution};
static const struct operator_syntax DEPTHWISE = {WINDOW_KEYS "weights dilation multiplier ",
                                                 read_depthwise};
static const struct operator_syntax ATTENTION = {
    OPERATOR_KEYS "weights batch queries keys heads kv_heads head_dim ", read_attention};

#define OPERATOR_ROW(kind, spellings, syntax) {spellings, &(syntax)},
static const struct {
    const char *spellings;
    const struct operator_syntax *syntax;
} BY_KIND[] = {OPERATORS(OPERATOR_ROW)};

bool operator_kind_find(struct text name, enum operator_kind *kind) {
    for (*kind = 0; *kind < COUNT_OF(BY_KIND); ++*kind)
        if (text_match(name, BY_KIND[*kind].spellings))
            return true;
    return false;
}

static bool check_keys(const json_t *json, const char *keys, struct error *error) {
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)json, key, value) {
        const char *known = keys;
        while (*known && !text_equals(text_of(key), (struct text){known, strcspn(known, " ")}))
            known = strchr(known, ' ') + 1;
        if (!*known)
            return FAIL(error, "unknown key \"%.120s\"; the keys here are: %.*s", key,
                        (int)strlen(keys) - 1, keys);
    }
    return true;
}

static const struct {
    const char *spellings;
    unsigned bits;
} TYPES[] = {
    {"int4|uint4|fp4", 4},
    {"int8|uint8|fp8|float8", 8},
    {"int16|uint16|fp16|float16|bf16|bfloat16", 16},
    {"int32|uint32|fp32|float32", 32},
};

unsigned data_type_bits(struct text name) {
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (text_match(name, TYPES[i].spellings))
            return TYPES[i].bits;
    return 0;
}

/* Leaves `bits` alone if the key is absent. */
static bool read_type(const json_t *json, const char *key, unsigned *bits, struct error *error) {
    const char *name = json_string_value(json_object_get(json, key));
    if (!has_value(json, key) || (name && (*bits = data_type_bits(text_of(name)))))
        return true;
    return FAIL(error, "\"%s\" must be int4, int8, uint8, fp8, int16, fp16, bf16, int32 or fp32",
                key);
}

static bool read_types(const json_t *json, struct operation *operation, struct error *error) {
    bool narrows = operation->kind == OPERATOR_QUANTISE;
    unsigned bits = narrows ? 32 : 8;
    if (!read_type(json, "dtype", &bits, error))
        return false;
    if (narrows && has_value(json, "dtype") && !has_value(json, "output") &&
        (bits <= 8 || has_value(json, "input")))
        return FAIL(error, "\"dtype\" is ambiguous here; give \"input\" and \"output\"");
    operation->input_bits = operation->weight_bits = bits;
    operation->output_bits = narrows ? 8 : bits;
    return read_type(json, "input", &operation->input_bits, error) &&
           read_type(json, "weights", &operation->weight_bits, error) &&
           read_type(json, "output", &operation->output_bits, error);
}

static bool fail_unknown_operator(const char *name, struct error *error) {
    struct buffer names = {0};
    for (size_t kind = 0; kind < COUNT_OF(BY_KIND); kind++)
        buffer_printf_item(&names, "%.*s",
                           TEXT_SHOWN(text_first_spelling(BY_KIND[kind].spellings)));
    error_set(error, "unknown operator \"%.120s\"; the operators are %s", name,
              buffer_text(&names));
    buffer_release(&names);
    return false;
}

static bool read_operator(struct workload *workload, const json_t *json, const char *name,
                          struct error *error) {
    struct operation operation = {0};
    if (!operator_kind_find(text_of(name), &operation.kind))
        return fail_unknown_operator(name, error);
    const struct operator_syntax *syntax = BY_KIND[operation.kind].syntax;
    return check_keys(json, syntax->keys, error) && read_types(json, &operation, error) &&
           json_size_get(json, "batch", 1, &operation.batch, error) &&
           syntax->read(json, &operation, error) && workload_add(workload, &operation, error);
}

static bool read_list(struct workload *workload, const json_t *list, struct error *error);

/* `name` is that of its region, or empty for none. */
static bool read_body(struct workload *workload, const json_t *json, const char *name,
                      struct error *error) {
    const json_t *list = json_is_array(json) ? json : json_object_get(json, "operators");
    uint64_t repeats;
    if (!json_size_get(json, "repeat", 1, &repeats, error) ||
        !workload_open_group(workload, text_of(name), repeats, error))
        return false;
    bool ok =
        list ? check_keys(json, ENTRY_KEYS "operators ", error) && read_list(workload, list, error)
             : read_operator(workload, json, json_string_value(json_object_get(json, "op")), error);
    if (ok)
        workload_close_group(workload);
    return ok;
}

static bool read_entry(struct workload *workload, const json_t *json, struct error *error) {
    const json_t *name = json_object_get(json, "name");
    const char *unnamed =
        json_object_get(json, "operators") ? "" : json_string_value(json_object_get(json, "op"));
    if (!unnamed)
        return FAIL(error, "an entry needs \"op\", or \"operators\" of its own");
    if (name && !json_is_string(name) && !json_is_null(name))
        return FAIL(error, "\"name\" must be text");
    return read_body(workload, json, json_string_length(name) ? json_string_value(name) : unnamed,
                     error);
}

static bool read_list(struct workload *workload, const json_t *list, struct error *error) {
    if (json_array_size(list) == 0)
        return FAIL(error, "\"operators\" must be a list, and not empty");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        const char *name = json_string_value(json_object_get(entry, "name"));
        if (read_entry(workload, entry, error))
            continue;
        /* Deep down, more of the path would only push the cause out of the message. */
        if (strlen(error->message) > sizeof error->message / 2)
            return false;
        return name ? FAIL_AT(error, "operators[%zu] (%.60s)", i, name)
                    : FAIL_AT(error, "operators[%zu]", i);
    }
    return true;
}

bool operator_list_read(struct workload *workload, const json_t *json, struct error *error) {
    /* The file's own name is a title, not a region. */
    if (json_is_array(json) || json_object_get(json, "operators"))
        return read_body(workload, json, "", error);
    return json_object_get(json, "op")
               ? read_entry(workload, json, error)
               : FAIL(error, "this is neither a workload, with \"operators\", nor a model's "
                             "config, with \"hidden_size\"");
}
