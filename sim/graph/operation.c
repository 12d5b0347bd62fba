#include "sim/graph/operation.h"

#include "base/array.h"
#include "base/limits.h"
#include "base/text/number.h"

#define TRAITS(kind, name, others, ...) {name, name others, __VA_ARGS__},
const struct operator_traits OPERATOR_TRAITS[OPERATOR_KIND_COUNT] = {OPERATORS(TRAITS)};

bool operator_kind_find(struct text name, enum operator_kind *kind) {
    for (*kind = 0; *kind < OPERATOR_KIND_COUNT; ++*kind)
        if (text_match(name, OPERATOR_TRAITS[*kind].spellings))
            return true;
    return false;
}

enum {
    MATMULS = 1 << FORM_MATMUL,
    CONVOLUTIONS = 1 << FORM_CONVOLUTION,
    FILTERS = CONVOLUTIONS | 1 << FORM_DEPTHWISE,
    ATTENTIONS = 1 << FORM_ATTENTION,
};

/* Each size, and the forms that use it. */
static const struct {
    size_t offset;
    unsigned forms;
    bool may_be_zero;
} SIZES[] = {
#define AT(field) offsetof(struct operation, field)
    {AT(batch), ~0U, false},
    {AT(rows), MATMULS | MATRIX_FORMS, false},
    {AT(columns), MATMULS | MATRIX_FORMS, false},
    {AT(depth), MATMULS, false},
    {AT(window.height), WINDOW_FORMS, false},
    {AT(window.width), WINDOW_FORMS, false},
    {AT(window.filter_height), WINDOW_FORMS, false},
    {AT(window.filter_width), WINDOW_FORMS, false},
    {AT(window.stride_down), WINDOW_FORMS, false},
    {AT(window.stride_across), WINDOW_FORMS, false},
    {AT(window.gaps_down), WINDOW_FORMS, true},
    {AT(window.gaps_across), WINDOW_FORMS, true},
    {AT(window.out_height), WINDOW_FORMS, false},
    {AT(window.out_width), WINDOW_FORMS, false},
    {AT(channels), WINDOW_FORMS, false},
    {AT(filters), FILTERS, false},
    {AT(groups), CONVOLUTIONS, false},
    {AT(queries), ATTENTIONS, false},
    {AT(keys), ATTENTIONS, false},
    {AT(heads), ATTENTIONS, false},
    {AT(kv_heads), ATTENTIONS, false},
    {AT(head_size), ATTENTIONS, false},
    {AT(value_size), ATTENTIONS, false},
    {AT(sliding_window), ATTENTIONS, true},
#undef AT
};

static bool check_sizes(struct operation *operation, struct error *error) {
    for (size_t i = 0; i < COUNT_OF(SIZES); i++) {
        uint64_t *size = operation_size(operation, SIZES[i].offset);
        if (!(SIZES[i].forms >> operation_form(operation) & 1))
            *size = 0;
        else if (*size > LIMIT_DIMENSION || (*size == 0 && !SIZES[i].may_be_zero))
            return FAIL(error, "the operator has a size of %s; each must be from 1 to %s",
                        number_unsigned(*size).text, number_grouped(LIMIT_DIMENSION).text);
    }
    return true;
}

static bool check_product(const struct operation *operation, struct error *error) {
    const struct sliding_window *window = &operation->window;
    const uint64_t sizes[] = {
        operation->batch,
        operation->rows,
        operation->columns,
        operation->depth,
        MAX(window->height, window->out_height),
        MAX(window->width, window->out_width),
        window->filter_height,
        window->filter_width,
        operation->channels,
        operation->filters,
        operation->queries,
        operation->keys,
        operation->heads,
        MAX(operation->head_size, operation->value_size),
    };
    double product = 1;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        product *= (double)MAX(sizes[i], 1);
    for (size_t i = 0; i < MOST_INPUTS; i++)
        product = MAX(product, (double)operation->input_elements[i]);
    return product <= LIMIT_OPERATOR_ELEMENTS ||
           FAIL(error, "the operator is too large: its sizes multiply to more than 2^56");
}

static uint64_t filter_count(const struct operation *operation) {
    return operation->kind == OPERATOR_DEPTHWISE ? operation->channels * operation->filters
                                                 : operation->filters;
}

/* The weights of a convolution of any kind. */
static uint64_t filter_elements(const struct operation *operation) {
    return operation->window.filter_height * operation->window.filter_width * operation->channels *
           (operation->filters / MAX(operation->groups, 1));
}

uint64_t operation_output_elements(const struct operation *operation) {
    uint64_t pixels = operation->batch * operation->window.out_height * operation->window.out_width;
    switch (operation_form(operation)) {
    case FORM_CONVOLUTION:
    case FORM_DEPTHWISE:
        return pixels * filter_count(operation);
    case FORM_POOL:
        return pixels * operation->channels;
    case FORM_ATTENTION:
        return operation->batch * operation->heads * operation->queries * operation->value_size;
    default:
        return operation->batch * operation->rows *
               (operation->kind == OPERATOR_REDUCE ? 1 : operation->columns);
    }
}

static uint64_t implied_elements(const struct operation *operation, size_t input) {
    const struct operator_traits *traits = &OPERATOR_TRAITS[operation->kind];
    uint64_t batch = operation->batch;
    if (input >= traits->input_count)
        return operation_output_elements(operation);
    switch (traits->form) {
    case FORM_MATMUL:
        return batch * operation->depth * (input ? operation->columns : operation->rows);
    case FORM_CONVOLUTION:
    case FORM_DEPTHWISE:
    case FORM_POOL:
        return input ? filter_elements(operation)
                     : batch * operation->window.height * operation->window.width *
                           operation->channels;
    case FORM_ATTENTION:
        return batch *
               (input ? operation->kv_heads * operation->keys
                      : operation->heads * operation->queries) *
               (input == 2 ? operation->value_size : operation->head_size);
    default:
        /* A norm has a gain for each column, and all but an RMS norm a shift too. */
        if (input && traits->has_weights)
            return operation->columns * (operation->kind == OPERATOR_RMS_NORM ? 1 : 2);
        return operation->rows * operation->columns;
    }
}

uint64_t operation_input_elements(const struct operation *operation, size_t input) {
    uint64_t stated = operation->input_elements[input];
    return stated ? stated : implied_elements(operation, input);
}

uint64_t operation_macs(const struct operation *operation) {
    const struct sliding_window *window = &operation->window;
    switch (operation_form(operation)) {
    case FORM_MATMUL:
        return operation_output_elements(operation) * operation->depth;
    case FORM_CONVOLUTION:
    case FORM_DEPTHWISE:
        return operation->batch * filter_elements(operation) *
               (operation->kind == OPERATOR_CONV_TRANSPOSE
                    ? window->height * window->width
                    : window->out_height * window->out_width);
    case FORM_ATTENTION:
        return operation->batch * operation->heads * operation->queries * operation->keys *
               (operation->head_size + operation->value_size);
    default:
        return 0;
    }
}

/* The gaps of a whole dilation, rounded down. */
static uint64_t even_gaps(uint64_t gaps, uint64_t filter) {
    return (window_dilation(filter, gaps) - 1) * (filter - 1);
}

static void fill_defaults(struct operation *operation) {
    if (!operation->input.type)
        operation->input = storage_of(TYPE_INT8);
    if (!operation->weights.type || operation_form(operation) == FORM_LOOKUP)
        operation->weights = operation->input;
    if (!operation->output.type)
        operation->output = operation->input;
    operation->batch = MAX(operation->batch, 1);
    operation->groups = MAX(operation->groups, 1);
    if (!operation->kv_heads)
        operation->kv_heads = operation->heads;
    if (!operation->value_size)
        operation->value_size = operation->head_size;
    operation->causal = operation->causal && operation->kind == OPERATOR_ATTENTION;
    struct sliding_window *window = &operation->window;
    window->gaps_down = even_gaps(window->gaps_down, window->filter_height);
    window->gaps_across = even_gaps(window->gaps_across, window->filter_width);
}

bool operation_complete(struct operation *operation, struct error *error) {
    fill_defaults(operation);
    if (!check_sizes(operation, error) || !check_product(operation, error))
        return false;
    if (operation->groups &&
        (operation->channels % operation->groups || operation->filters % operation->groups))
        return FAIL(error, "\"groups\" must divide \"channels\" and \"filters\"");
    if (operation->heads && operation->heads % operation->kv_heads)
        return FAIL(error, "\"kv_heads\" must divide \"heads\"");
    if (MATRIX_FORMS >> operation_form(operation) & 1) {
        operation->rows *= operation->batch;
        operation->batch = 1;
    }
    for (size_t i = 0; i < MOST_INPUTS; i++)
        if (operation->input_elements[i] == implied_elements(operation, i))
            operation->input_elements[i] = 0;
    return operation->rows <= LIMIT_DIMENSION || check_sizes(operation, error);
}
