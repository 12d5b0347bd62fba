/* What an operator computes: its kind, sizes and data types. */
#pragma once

#include "sim/graph/types.h"

/* Kinds of one form have the same sizes, and a target schedules them alike. */
enum operator_form {
    FORM_MATMUL,      /* batch products of rows × depth by depth × columns */
    FORM_CONVOLUTION, /* batch, window, channels, filters and groups */
    FORM_DEPTHWISE,   /* batch, window, channels, and the filters of each channel */
    FORM_POOL,        /* batch, window and channels */
    FORM_ATTENTION,   /* batch, queries, keys, heads and their sizes; reads Q, K and V */
    FORM_LOOKUP,      /* fetches rows × columns of a table, which is its first input */
    FORM_ELEMENTWISE, /* rows × columns outputs, each from the inputs at its own place */
    FORM_ROWWISE,     /* rows × columns inputs, of which an output needs a whole row */
    FORM_MOVE,        /* rows × columns outputs, which are inputs in another order */
};

/* Sets of forms, with a bit for each. */
enum {
    WINDOW_FORMS = 1 << FORM_CONVOLUTION | 1 << FORM_DEPTHWISE | 1 << FORM_POOL,
    MATRIX_FORMS = 1 << FORM_LOOKUP | 1 << FORM_ELEMENTWISE | 1 << FORM_ROWWISE | 1 << FORM_MOVE,
};

/* Every operator: its kind, its spellings in a workload, its form, how many inputs it has, and
 * whether those after the first are weights, unless a workload says otherwise. */
/* clang-format off */
#define OPERATORS(ROW) \
    ROW(OPERATOR_MATMUL, "matmul", "|gemm|linear|fc|dense|fully_connected|bmm", FORM_MATMUL, 2, true) \
    ROW(OPERATOR_CONVOLUTION, "conv", "|conv2d|convolution|pointwise|pw", FORM_CONVOLUTION, 2, true) \
    ROW(OPERATOR_DEPTHWISE, "depthwise", "|depthwise_conv|depthwise_conv2d|dw_conv|dw", FORM_DEPTHWISE, 2, true) \
    ROW(OPERATOR_MAX_POOL, "max_pool", "|max_pool2d", FORM_POOL, 1, false) \
    ROW(OPERATOR_AVERAGE_POOL, "average_pool", "|avg_pool|avg_pool2d", FORM_POOL, 1, false) \
    ROW(OPERATOR_CONV_TRANSPOSE, "conv_transpose", "|conv_transpose2d|deconv", FORM_CONVOLUTION, 2, true) \
    ROW(OPERATOR_ATTENTION, "attention", "", FORM_ATTENTION, 3, true) \
    ROW(OPERATOR_EMBEDDING, "embedding", "|gather", FORM_LOOKUP, 1, false) \
    ROW(OPERATOR_ADD, "add", "|subtract|sub", FORM_ELEMENTWISE, 2, false) \
    ROW(OPERATOR_MULTIPLY, "multiply", "|mul", FORM_ELEMENTWISE, 2, false) \
    ROW(OPERATOR_DIVIDE, "divide", "|div", FORM_ELEMENTWISE, 2, false) \
    ROW(OPERATOR_MAXIMUM, "maximum", "|max|minimum|min", FORM_ELEMENTWISE, 2, false) \
    ROW(OPERATOR_COMPARE, "compare", "", FORM_ELEMENTWISE, 2, false) \
    ROW(OPERATOR_SELECT, "select", "|where", FORM_ELEMENTWISE, 3, false) \
    ROW(OPERATOR_POWER, "power", "|pow", FORM_ELEMENTWISE, 2, false) \
    ROW(OPERATOR_SWIGLU, "swiglu", "", FORM_ELEMENTWISE, 2, false) \
    ROW(OPERATOR_RELU, "relu", "", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_CLIP, "clip", "|clamp|relu6", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_SIGMOID, "sigmoid", "", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_TANH, "tanh", "", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_SILU, "silu", "|swish", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_GELU, "gelu", "", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_EXP, "exp", "", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_LOG, "log", "", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_SQRT, "sqrt", "", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_ERF, "erf", "", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_TRIG, "trig", "|sin|cos", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_NEGATE, "negate", "|neg|abs", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_QUANTISE, "quantise", "|quantize", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_CAST, "cast", "", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_ROTARY, "rotary", "|rope", FORM_ELEMENTWISE, 1, false) \
    ROW(OPERATOR_BATCH_NORM, "batch_norm", "", FORM_ELEMENTWISE, 2, true) \
    ROW(OPERATOR_RMS_NORM, "rms_norm", "", FORM_ROWWISE, 2, true) \
    ROW(OPERATOR_LAYER_NORM, "layer_norm", "", FORM_ROWWISE, 2, true) \
    ROW(OPERATOR_SOFTMAX, "softmax", "", FORM_ROWWISE, 1, false) \
    ROW(OPERATOR_REDUCE, "reduce", "", FORM_ROWWISE, 1, false) \
    ROW(OPERATOR_SCAN, "scan", "|cumsum", FORM_ROWWISE, 1, false) \
    ROW(OPERATOR_SORT, "sort", "", FORM_ROWWISE, 1, false) \
    ROW(OPERATOR_COPY, "copy", "", FORM_MOVE, 1, false) \
    ROW(OPERATOR_TRANSPOSE, "transpose", "", FORM_MOVE, 1, false) \
    ROW(OPERATOR_CONCAT, "concat", "", FORM_MOVE, 1, false) \
    ROW(OPERATOR_RESIZE, "resize", "", FORM_MOVE, 1, false)

#define OPERATOR_KIND(kind, ...) kind,
enum operator_kind { OPERATORS(OPERATOR_KIND) OPERATOR_KIND_COUNT };
/* clang-format on */

struct operator_traits {
    const char *name, *spellings;
    enum operator_form form;
    uint32_t input_count;
    bool has_weights;
};

extern const struct operator_traits OPERATOR_TRAITS[OPERATOR_KIND_COUNT];

/* The kind of operator that a name stands for, if any. */
bool operator_kind_find(struct text name, enum operator_kind *kind);

enum { MOST_INPUTS = 8 };

/* A filter that slides over a plane. In a transposed convolution it slides over the output. */
struct sliding_window {
    uint64_t height, width, filter_height, filter_width, stride_down, stride_across;
    uint64_t gaps_down, gaps_across; /* inputs that a dilated filter spans and skips */
    uint64_t out_height, out_width;
};

/* The step between a filter's taps. */
static inline uint64_t window_dilation(uint64_t filter, uint64_t gaps) {
    return filter > 1 ? gaps / (filter - 1) + 1 : 1;
}

/* It has no padding, so that operations can be compared and hashed as bytes. In a graph, every
 * size that its form uses is from 1 to LIMIT_DIMENSION, `batch` is at least 1, and others are 0. */
struct operation {
    enum operator_kind kind;
    uint32_t causal; /* 1 or 0 */
    /* In attention, `weights` is the type of the keys and values. */
    struct storage input, weights, output;
    uint64_t batch;
    /* M, N and K of a matmul; the first two, of any matrix. `reduce` gives a value for each row,
     * and `batch_norm` has a scale and a shift for each column. */
    uint64_t rows, columns, depth;
    struct sliding_window window;
    uint64_t channels, filters, groups;
    uint64_t queries, keys, heads, kv_heads, head_size, value_size;
    uint64_t sliding_window; /* the keys that a query sees, or 0 for all */
    /* The elements that it reads of each input, where the sizes do not imply them: a broadcast, a
     * part of a concat, the source of a resize, or attention's mask. 0 is as implied. */
    uint64_t input_elements[MOST_INPUTS];
};

static inline enum operator_form operation_form(const struct operation *operation) {
    return OPERATOR_TRAITS[operation->kind].form;
}

static inline bool operation_has_window(const struct operation *operation) {
    return WINDOW_FORMS >> operation_form(operation) & 1;
}

/* One of its sizes, by its offsetof(). */
static inline uint64_t *operation_size(struct operation *operation, size_t offset) {
    return (uint64_t *)(void *)((char *)operation + offset);
}

/* Fills in what may be left at 0 (batch, groups, kv_heads, value_size, and the types of weights
 * and output), and clears what the form does not use. Fails if a size is out of range, or if a
 * count of its elements, bits or MACs might not fit in 64 bits. */
bool operation_complete(struct operation *operation, struct error *error);

uint64_t operation_input_elements(const struct operation *operation, size_t input);
uint64_t operation_output_elements(const struct operation *operation);

/* Padding and masked positions count, as frameworks count them. */
uint64_t operation_macs(const struct operation *operation);
