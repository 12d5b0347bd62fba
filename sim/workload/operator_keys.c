#include "sim/workload/operator_keys.h"

#include "base/array.h"
#include "sim/workload/json_size.h"
#include "sim/workload/window_axis.h"

#define AT(field) offsetof(struct operation, field)
const struct size_key SIZE_KEYS[] = {
    {"batch", AT(batch), ~(unsigned)MATRIX_FORMS, SIZE_USUALLY_ONE},
    {"m", AT(rows), 1 << FORM_MATMUL, SIZE_REQUIRED},
    {"n", AT(columns), 1 << FORM_MATMUL, SIZE_REQUIRED},
    {"k", AT(depth), 1 << FORM_MATMUL, SIZE_REQUIRED},
    {"rows", AT(rows), MATRIX_FORMS, SIZE_USUALLY_ONE},
    {"columns", AT(columns), MATRIX_FORMS, SIZE_REQUIRED},
    {"height", AT(window.height), WINDOW_FORMS, SIZE_REQUIRED},
    {"width", AT(window.width), WINDOW_FORMS, SIZE_REQUIRED},
    {"channels", AT(channels), WINDOW_FORMS, SIZE_REQUIRED},
    {"filters", AT(filters), 1 << FORM_CONVOLUTION, SIZE_REQUIRED},
    {"groups", AT(groups), 1 << FORM_CONVOLUTION, SIZE_USUALLY_ONE},
    {"multiplier", AT(filters), 1 << FORM_DEPTHWISE, SIZE_USUALLY_ONE},
    {"queries", AT(queries), 1 << FORM_ATTENTION, SIZE_REQUIRED},
    {"keys", AT(keys), 1 << FORM_ATTENTION, SIZE_OPTIONAL},
    {"heads", AT(heads), 1 << FORM_ATTENTION, SIZE_REQUIRED},
    {"kv_heads", AT(kv_heads), 1 << FORM_ATTENTION, SIZE_OPTIONAL},
    {"head_dim", AT(head_size), 1 << FORM_ATTENTION, SIZE_REQUIRED},
    {"value_dim", AT(value_size), 1 << FORM_ATTENTION, SIZE_OPTIONAL},
    {"window", AT(sliding_window), 1 << FORM_ATTENTION, SIZE_OPTIONAL},
    {0},
};

static bool read_sizes(const json_t *json, struct operation *operation, struct error *error) {
    for (const struct size_key *key = SIZE_KEYS; key->key; key++)
        if (size_key_applies(key, operation) &&
            (key->need != SIZE_OPTIONAL || json_has(json, key->key)) &&
            !json_size_get(json, key->key, key->need == SIZE_USUALLY_ONE,
                           operation_size(operation, key->offset), error))
            return false;
    if (!operation->keys)
        operation->keys = operation->queries;
    bool causal = false;
    bool ok = json_flag_get(json, "causal", &causal, error);
    operation->causal = causal;
    return ok;
}

/* Reads `count` sizes from a list of as many, or from a shorter one that repeats, or from one
 * number. They are left alone if the key is absent. */
static bool read_sides(const json_t *json, const char *key, uint64_t least, uint64_t *sizes,
                       size_t count, struct error *error) {
    const json_t *value = json_object_get(json, key);
    size_t given = json_array_size(value);
    if (json_is_array(value) && given != AXES && given != count)
        return FAIL(error, "\"%s\" must be a number or [height, width]%s", key,
                    count > AXES ? ", or [top, left, bottom, right]" : "");
    for (size_t i = 0; i < count && json_has(json, key); i++)
        if (!json_size_read(given ? json_array_get(value, i % given) : value, key, least, &sizes[i],
                            error))
            return false;
    return true;
}

static bool read_padding(const json_t *json, struct window_axis axes[AXES], bool *is_same,
                         struct error *error) {
    const char *word = json_string_value(json_object_get(json, "padding"));
    uint64_t sides[2 * AXES] = {0};
    if (word && !text_match(text_of(word), "same|valid"))
        return FAIL(error, "\"padding\" must be one, two or four numbers, \"same\" or \"valid\"");
    if (!word && !read_sides(json, "padding", 0, sides, COUNT_OF(sides), error))
        return false;
    *is_same = word && text_match(text_of(word), "same");
    for (size_t i = 0; i < AXES; i++) {
        if (MAX(sides[i], sides[AXES + i]) >= window_axis_span(&axes[i]))
            return FAIL(error, "\"padding\" must be less than \"kernel\"");
        axes[i].padding =
            *is_same ? window_axis_same_padding(&axes[i]) : sides[i] + sides[AXES + i];
    }
    return true;
}

/* Works out each output side that is not stated. */
static bool read_outputs(const json_t *json, const struct window_axis axes[AXES], bool is_same,
                         struct operation *operation, struct error *error) {
    static const char *const KEYS[AXES] = {"out_height", "out_width"};
    uint64_t *outputs[AXES] = {&operation->window.out_height, &operation->window.out_width};
    uint64_t extra[AXES] = {0};
    if (!read_sides(json, "output_padding", 0, extra, AXES, error))
        return false;
    for (size_t i = 0; i < AXES; i++) {
        const struct window_axis *axis = &axes[i];
        uint64_t spread = window_axis_covered(axis, axis->input) + extra[i];
        if (json_has(json, KEYS[i])) {
            if (!json_size_get(json, KEYS[i], 0, outputs[i], error))
                return false;
        } else if (operation->kind != OPERATOR_CONV_TRANSPOSE) {
            if (!window_axis_fits(axis))
                return FAIL(error, "\"kernel\" is larger than the padded input");
        } else if (is_same || axis->padding < spread) {
            *outputs[i] = is_same ? axis->input * axis->stride : spread - axis->padding;
        } else {
            return FAIL(error, "\"padding\" leaves no output");
        }
    }
    return true;
}

static bool read_window(const json_t *json, struct operation *operation, struct error *error) {
    uint64_t input[AXES] = {operation->window.height, operation->window.width};
    uint64_t filter[AXES] = {1, 1}, dilation[AXES] = {1, 1};
    if (!json_has(json, "kernel"))
        return FAIL(error, "\"kernel\" is missing");
    if (!read_sides(json, "kernel", 1, filter, AXES, error) ||
        !read_sides(json, "dilation", 1, dilation, AXES, error))
        return false;
    /* A pool's windows lie side by side unless it says otherwise, as in PyTorch. */
    bool is_pool = operation_form(operation) == FORM_POOL, is_same;
    uint64_t stride[AXES] = {is_pool ? filter[0] : 1, is_pool ? filter[1] : 1};
    if (!read_sides(json, "stride", 1, stride, AXES, error))
        return false;
    struct window_axis axes[AXES];
    for (size_t i = 0; i < AXES; i++)
        axes[i] = (struct window_axis){
            .input = input[i], .filter = filter[i], .stride = stride[i], .dilation = dilation[i]};
    if (!read_padding(json, axes, &is_same, error))
        return false;
    operation->window = window_of_axes(axes);
    return read_outputs(json, axes, is_same, operation, error);
}

/* Leaves `storage` alone if the key is absent. */
static bool read_type(const json_t *json, const char *key, struct storage *storage,
                      struct error *error) {
    if (!json_has(json, key))
        return true;
    const char *text = json_string_value(json_object_get(json, key));
    char name[16];
    snprintf(name, sizeof name, "\"%s\"", key);
    return storage_parse(storage, text_of(text ? text : ""), name, error);
}

static bool read_types(const json_t *json, struct operation *operation, struct error *error) {
    bool narrows = operation->kind == OPERATOR_QUANTISE;
    struct storage all = storage_of(narrows ? TYPE_INT32 : TYPE_INT8);
    if (!read_type(json, "dtype", &all, error))
        return false;
    if (narrows && json_has(json, "dtype") && !json_has(json, "output") &&
        (storage_bits(all) <= 8 || json_has(json, "input")))
        return FAIL(error, "\"dtype\" is ambiguous here; give \"input\" and \"output\"");
    operation->input = operation->weights = all;
    operation->output = narrows ? storage_of(TYPE_INT8) : all;
    if (!read_type(json, "input", &operation->input, error) ||
        !read_type(json, "weights", &operation->weights, error) ||
        !read_type(json, "output", &operation->output, error))
        return false;
    /* A lookup's input is its table, which is also its weights. */
    if (operation_form(operation) != FORM_LOOKUP || !json_has(json, "weights"))
        return true;
    if (json_has(json, "input") && !storage_equals(operation->input, operation->weights))
        return FAIL(error, "\"input\" and \"weights\" are both the table's type; give one");
    operation->input = operation->weights;
    return true;
}

bool json_keys_check(const json_t *json, const char *keys, struct error *error) {
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)json, key, value) {
        struct text known = text_of(keys), wanted = text_of(key);
        bool is_known = false;
        while (known.size && !is_known)
            is_known = text_equals(wanted, text_take_until(&known, ' '));
        if (!is_known)
            return FAIL(error, "unknown key \"%.120s\"; the keys here are: %.*s", key,
                        (int)strlen(keys) - 1, keys);
    }
    return true;
}

static bool check_keys(const json_t *json, const struct operation *operation,
                       const char *other_keys, struct error *error) {
    struct buffer keys = {0};
    for (const struct size_key *key = SIZE_KEYS; key->key; key++)
        if (size_key_applies(key, operation)) {
            buffer_append_text(&keys, key->key);
            buffer_append_text(&keys, " ");
        }
    if (operation_has_window(operation))
        buffer_append_text(&keys, "kernel stride padding dilation out_height out_width ");
    if (operation->kind == OPERATOR_CONV_TRANSPOSE)
        buffer_append_text(&keys, "output_padding ");
    if (operation->kind == OPERATOR_ATTENTION)
        buffer_append_text(&keys, "causal ");
    buffer_append_text(&keys, "op dtype input output ");
    if (OPERATOR_TRAITS[operation->kind].has_weights || operation_form(operation) == FORM_LOOKUP ||
        json_array_size(json_object_get(json, "inputs")) > 1)
        buffer_append_text(&keys, "weights ");
    buffer_append_text(&keys, other_keys);
    bool ok = buffer_check(&keys, error) && json_keys_check(json, buffer_text(&keys), error);
    buffer_release(&keys);
    return ok;
}

static bool read_kind(const json_t *json, enum operator_kind *kind, struct error *error) {
    const char *name = json_string_value(json_object_get(json, "op"));
    if (operator_kind_find(text_of(name), kind))
        return true;
    struct buffer names = {0};
    for (size_t i = 0; i < OPERATOR_KIND_COUNT; i++)
        buffer_printf_item(&names, "%s", OPERATOR_TRAITS[i].name);
    error_set(error, "unknown operator \"%.120s\"; the operators are %s", name,
              buffer_text(&names));
    buffer_release(&names);
    return false;
}

bool operation_from_json(struct operation *operation, const json_t *json, const char *other_keys,
                         struct error *error) {
    *operation = (struct operation){0};
    return read_kind(json, &operation->kind, error) &&
           check_keys(json, operation, other_keys, error) && read_types(json, operation, error) &&
           read_sizes(json, operation, error) &&
           (!operation_has_window(operation) || read_window(json, operation, error)) &&
           operation_complete(operation, error);
}
