/* What shapes a workload, besides its file. All zero is no option. */
#pragma once

#include "sim/graph/types.h"

enum { MOST_INPUT_RANK = 8 };

/* --dim NAME=N */
struct dimension_option {
    struct text name;
    uint64_t size; /* may be 0, as for an empty cache */
};

/* --shape INPUT=1x3x224x224 */
struct shape_option {
    struct text input;
    uint64_t sizes[MOST_INPUT_RANK];
    size_t rank;
};

struct workload_options {
    uint64_t iterations; /* of the whole workload; 0 is one */
    bool no_fuse;
    /* The type of everything, of the weights of products, and of keys and values. */
    struct storage dtype, weights, kv;

    /* For a language model's config, and an error with anything else. */
    uint64_t tokens, layers;
    bool decode;
    /* Sequences of a language model, or the size of an ONNX model's batch symbol. */
    uint64_t batch;

    /* For an ONNX model, and an error with anything else. No name is given twice. */
    const struct dimension_option *dimensions;
    const struct shape_option *shapes;
    size_t dimension_count, shape_count;
};
