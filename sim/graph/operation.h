/* One use of an operator: its shapes and data types. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct kernel;
struct operation;

enum operator_kind {
    OPERATOR_MATMUL,
    OPERATOR_CONVOLUTION,
    OPERATOR_DEPTHWISE,
    OPERATOR_MAX_POOL,
    OPERATOR_AVERAGE_POOL,
    OPERATOR_ADD,
    OPERATOR_MULTIPLY,
    OPERATOR_RELU,
    OPERATOR_SILU,
    OPERATOR_GELU,
    OPERATOR_SWIGLU,
    OPERATOR_QUANTISE,
    OPERATOR_ROTARY,
    OPERATOR_EMBEDDING,
    OPERATOR_RMS_NORM,
    OPERATOR_LAYER_NORM,
    OPERATOR_SOFTMAX,
    OPERATOR_ATTENTION,
};

/* A filter that slides over a plane. */
struct window {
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
    struct window window;
    uint64_t channels, filters, groups; /* depthwise, `filters` is those of each channel */
    uint64_t queries, keys, heads, kv_heads, head_size;
};

/* Writes the operation's program for all cores, ending with a barrier. Fails if it cannot fit. */
bool operation_write(const struct operation *operation, struct kernel *kernel, struct error *error);

/* The input pixels that `outputs` neighbouring outputs read, in one plane or several. The parts of
 * a plane never come to less than the plane. */
uint64_t window_inputs(const struct window *window, uint64_t outputs);
