/* One use of an operator: its shapes and data types. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Every operator: its kind, its spellings in a workload, and the syntax of its entry in an operator
 * list (workload/operator_list.c). A new row fails to compile until each target lowers it. */
/* clang-format off */
#define OPERATORS(ROW) \
    ROW(OPERATOR_MATMUL, "matmul|gemm|linear|fc|dense|fully_connected|bmm", MATMUL) \
    ROW(OPERATOR_CONVOLUTION, "conv|conv2d|convolution|pointwise|pw", CONVOLUTION) \
    ROW(OPERATOR_DEPTHWISE, "depthwise|depthwise_conv|depthwise_conv2d|dw_conv|dw", DEPTHWISE) \
    ROW(OPERATOR_MAX_POOL, "max_pool|max_pool2d", POOL) \
    ROW(OPERATOR_AVERAGE_POOL, "average_pool|avg_pool|avg_pool2d", POOL) \
    ROW(OPERATOR_ADD, "add", MATRIX) \
    ROW(OPERATOR_MULTIPLY, "multiply|mul", MATRIX) \
    ROW(OPERATOR_RELU, "relu", MATRIX) \
    ROW(OPERATOR_SILU, "silu", MATRIX) \
    ROW(OPERATOR_GELU, "gelu", MATRIX) \
    ROW(OPERATOR_SWIGLU, "swiglu", MATRIX) \
    ROW(OPERATOR_QUANTISE, "quantise|quantize", MATRIX) \
    ROW(OPERATOR_ROTARY, "rotary|rope", MATRIX) \
    ROW(OPERATOR_EMBEDDING, "embedding", EMBEDDING) \
    ROW(OPERATOR_RMS_NORM, "rms_norm", WEIGHTED) \
    ROW(OPERATOR_LAYER_NORM, "layer_norm", WEIGHTED) \
    ROW(OPERATOR_SOFTMAX, "softmax", MATRIX) \
    ROW(OPERATOR_ATTENTION, "attention", ATTENTION)

#define OPERATOR_KIND(kind, spellings, syntax) kind,
enum operator_kind { OPERATORS(OPERATOR_KIND) };
/* clang-format on */

/* A filter that slides over a plane. */
struct sliding_window {
    uint64_t height, width, filter_height, filter_width, stride_down, stride_across;
    uint64_t gaps_down, gaps_across; /* inputs that a dilated filter spans and skips */
    uint64_t out_height, out_width;
};

/* Every size that its kind uses is from 1 to LIMIT_DIMENSION. */
struct operation {
    enum operator_kind kind;
    unsigned input_bits, weight_bits, output_bits;
    uint64_t batch;
    uint64_t rows, columns, depth; /* M, N and K of a matmul; the first two, of any matrix */
    struct sliding_window window;
    uint64_t channels, filters, groups; /* depthwise, `filters` is those of each channel */
    uint64_t queries, keys, heads, kv_heads, head_size;
};

/* Fails if a count of its elements, bits or MACs might not fit in 64 bits. */
bool operation_check_size(const struct operation *operation, struct error *error);
