/* The functions that operator_table.h names, and what they are written with. */
#pragma once

#include <inttypes.h>

#include "sim/workload/onnx/infer/infer.h"

/* Sets the outputs that the operator has. The caller checks them against the limits. */
typedef bool inference_rule(struct inference *in);

/* Fills in the elements of a small output, where those of all inputs are known and inference has
 * passed. False if they stay unknown, as after a division by zero. */
typedef bool folding_rule(const struct onnx_node *node, const struct onnx_value *output,
                          double *numbers);

#define STANDARD(name, inputs, inference, ...) inference_rule inference;
#define MICROSOFT STANDARD
#include "sim/workload/onnx/operator_table.h" // NOLINT(readability-redundant-declaration)

folding_rule fold_clip, fold_concat, fold_copy, fold_cumulative_sum, fold_each, fold_fill,
    fold_gather, fold_gather_elements, fold_pad, fold_range, fold_reduce, fold_repeat,
    fold_scatter_elements, fold_scatter_nd, fold_slice, fold_split, fold_transpose, fold_where;

/* Shape arithmetic needs a few elements. Larger constants are followed by their shapes alone. */
enum { MOST_FOLDED_ELEMENTS = 128 };

static inline const double *small_numbers_of(const struct onnx_value *value) {
    return onnx_elements(&value->shape) <= MOST_FOLDED_ELEMENTS ? value->numbers : NULL;
}

static inline const struct onnx_shape *shape_of(const struct inference *in, size_t input) {
    return &in->node->inputs[input]->shape;
}

static inline enum onnx_type type_of(const struct inference *in, size_t input) {
    return in->node->inputs[input]->type;
}

#define SHAPE(...)                                                                                 \
    (&(struct onnx_shape){(int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), {__VA_ARGS__}})
#define SCALAR (&(struct onnx_shape){0})

/* Adds the axes of `from` from `first` up to, but not including, `end`. */
void shape_add_axes(struct onnx_shape *shape, const struct onnx_shape *from, int first, int end);

/* Does nothing if the node lacks that output. Always true. */
bool set_output(struct inference *in, size_t index, enum onnx_type type,
                const struct onnx_shape *shape);

/* Sets the first output, with the first input's type. */
bool set_result(struct inference *in, const struct onnx_shape *shape);

/* Fails unless the input is present and has from `least` to `most` axes. */
bool need_rank(const struct onnx_node *node, size_t input, int least, int most,
               struct error *error);
enum { ANY_RANK = LIMIT_ONNX_RANK };

/* Fails, showing the shapes of two inputs that do not fit together. */
bool fail_mismatch(const struct onnx_node *node, size_t first, size_t second, struct error *error);

/* Widens `shape` so that `other` broadcasts to it. */
bool broadcast(struct inference *in, struct onnx_shape *shape, const struct onnx_shape *other);

/* A list of numbers that an operator takes, such as axes. */
struct argument {
    const double *numbers; /* NULL if it is not given, or not known */
    size_t count;
    const struct onnx_value *unknown; /* the input, if its elements are not known */
};

/* From the attribute of that name, as in early opsets; otherwise from the input. */
struct argument argument_of(const struct onnx_node *node, size_t input, const char *name);

/* The same; but fails if it is not known. With `least`, it fails too if it has fewer numbers. */
bool need_argument(struct inference *in, size_t input, const char *name, size_t least,
                   struct argument *argument);

static inline int64_t integer_at(struct argument argument, size_t index) {
    return onnx_to_integer(argument.numbers[index]);
}

/* An argument that is a whole shape. */
bool need_shape(struct inference *in, size_t input, const char *name, struct onnx_shape *shape);

/* Distinct axes, from 0. If the argument is not given they are the first `otherwise`. */
struct axes {
    int count, items[LIMIT_ONNX_RANK];
    bool has[LIMIT_ONNX_RANK];
};

bool axes_of(struct argument argument, int rank, int otherwise, struct axes *axes,
             struct error *error);

/* The node's `axis` attribute, among the axes of its first input. */
bool axis_of(const struct onnx_node *node, int64_t otherwise, int *axis, struct error *error);

/* What both inference and folding must work out. */

struct slice {
    struct onnx_shape shape;
    int64_t starts[LIMIT_ONNX_RANK], steps[LIMIT_ONNX_RANK];
    bool is_upper_bound;
};

bool slice_of(const struct onnx_node *node, struct slice *slice, struct error *error);

struct padding {
    int64_t before[LIMIT_ONNX_RANK], after[LIMIT_ONNX_RANK];
};

bool padding_of(const struct onnx_node *node, struct padding *padding, struct error *error);
bool permutation_of(const struct onnx_node *node, struct axes *order, struct error *error);
bool reduced_axes_of(const struct onnx_node *node, struct axes *axes, struct error *error);
