/* What the files that turn an ONNX model's nodes into operators share. */
#pragma once

#include "sim/graph/graph.h"
#include "sim/workload/onnx/lower/regions.h"

/* Where a value's data lies. A view is the tensor that it looks at. So is a DequantizeLinear's
 * output, whose readers take the quantised data. */
struct tensor {
    struct edge edge;
    struct storage storage;
    uint64_t elements;              /* that a reader takes; 0 if it is empty or omitted */
    const struct onnx_value *scale; /* with which it was last dequantised, if any */
};

struct lowering;
typedef void lowering_rule(struct lowering *lowering);

/* How a node is lowered: a row of operator_table.h, or a pattern that ends at the node. */
struct recipe {
    lowering_rule *lower;
    enum operator_kind kind; /* of its main operator */
    /* A letter for each input, which says what it is:
     *
     *   x y u  data, in order        w  weights        s z  the weights' scale and zero point
     *   b      a bias or a shift     r  a residual     c n  the cosines and sines of a rotation
     *   k v    keys and values       m  a mask         i    indices        .  costs nothing
     *
     * Capitals after a space are flags: D quantises x as it runs, and G ends with a GELU. */
    const char *roles;
};

/* Nodes that run as one. It stands at the last of them, and takes the place of that node. */
struct match {
    struct recipe recipe;
    const char *name; /* of its region; NULL for the node's own */
    struct onnx_value *inputs[MOST_INPUTS];
    struct operation sizes;                /* those that only the inner nodes tell */
    const struct onnx_node *quantisers[3]; /* of attention's Q, K and V, where it skips one */
};

struct value_state {
    struct tensor tensor;
    bool is_needed;  /* by a node that runs */
    bool is_counted; /* among the parameters */
};

/* A failure is remembered, and nothing is added after it. So a rule need not check each step. */
struct lowering {
    struct graph *graph;
    struct value_state *values;
    struct regions regions;
    ARRAY(const struct onnx_value *) uncounted; /* scratch space */
    struct buffer name;                         /* scratch space */
    uint64_t parameters;                        /* read since the last operator was added */
    struct error *error;
    bool failed;

    /* The node being lowered. */
    const struct onnx_node *node;
    const struct match *match; /* or NULL */
    const struct recipe *recipe;
    struct onnx_value *const *inputs;
    size_t input_count;
};

/* Sizes. A missing value has no elements, and a missing axis has size 1. */

static inline uint64_t elements_of(const struct onnx_value *value) {
    return value ? (uint64_t)onnx_elements(&value->shape) : 0;
}

/* A negative axis counts from the end. */
static inline uint64_t size_at(const struct onnx_value *value, int64_t axis) {
    axis += axis < 0 ? value->shape.rank : 0;
    return axis >= 0 && axis < value->shape.rank ? (uint64_t)value->shape.sizes[axis] : 1;
}

/* 0 if the divisor is, which graph_add() then refuses as a size. */
static inline uint64_t quotient(uint64_t dividend, uint64_t divisor) {
    return divisor ? dividend / divisor : 0;
}

static inline uint64_t count_attribute(const struct onnx_node *node, const char *name,
                                       int64_t otherwise) {
    int64_t count = onnx_integer(node, name, otherwise);
    return (uint64_t)MAX(count, 0);
}

static inline struct tensor tensor_part(struct tensor tensor, uint64_t elements) {
    tensor.elements = MIN(tensor.elements, elements);
    return tensor;
}

/* tensors.c: the node's inputs and outputs. */

void lowering_fail(struct lowering *lowering, const char *format, ...) PRINTF_LIKE(2, 3);

/* TYPE_NONE for strings and complex numbers. */
struct storage storage_of_value(const struct onnx_value *value);

/* With the scale and zero point that each group of its `elements` has. Either may be NULL. */
struct storage storage_with_scales(enum data_type type, uint64_t elements,
                                   const struct onnx_value *scale, const struct onnx_value *zero);

/* A value as it lies in external memory before the model runs. */
struct tensor tensor_stored(const struct onnx_value *value);

/* The input that has a role, or NULL. */
const struct onnx_value *input_value(const struct lowering *lowering, char role);
bool has_flag(const struct lowering *lowering, char flag);

/* The tensor of a value, which may be NULL. Reading it also counts the parameters behind it. */
struct tensor tensor_peek(const struct lowering *lowering, const struct onnx_value *value);
struct tensor tensor_read(struct lowering *lowering, const struct onnx_value *value);
struct tensor input_tensor(struct lowering *lowering, char role);

/* Weights with the scales of roles s and z. */
struct tensor input_weights(struct lowering *lowering, char role);

/* Weights packed into bytes, which are really `elements` values of `bits` each. */
struct tensor packed_weights(struct lowering *lowering, const struct onnx_value *packed,
                             uint64_t elements, uint64_t bits, const struct onnx_value *scale);

/* The node's first output, and the type in which it is stored. */
static inline const struct onnx_value *result_value(const struct lowering *lowering) {
    return lowering->node->outputs[0];
}
struct storage result_storage(const struct lowering *lowering);

/* Makes the tensor one of the node's outputs, if it has that many; or all of them. */
void give_output(struct lowering *lowering, size_t index, struct tensor tensor);
void give_result(struct lowering *lowering, struct tensor tensor);

/* emit.c: adding operators. */

/* Gives a list of tensors to a function that takes a pointer and a count. */
#define TENSORS(...)                                                                               \
    (const struct tensor[]){__VA_ARGS__}, COUNT_OF(((const struct tensor[]){__VA_ARGS__}))

/* The types that it reads are those of the inputs, and its output has the first's unless the
 * operation states one. An empty input is left out or, if the kind needs it, is a constant. */
struct tensor emit(struct lowering *lowering, struct operation operation,
                   const struct tensor *inputs, size_t count);

/* An operation on so many elements, in rows of `columns`. */
struct operation on_rows(enum operator_kind kind, uint64_t elements, uint64_t columns,
                         struct storage output);

/* An operation that gives as many elements as the node's first output, in its type. */
struct operation on_result(const struct lowering *lowering, enum operator_kind kind);

/* An elementwise step, which keeps the tensor's size and type. */
struct tensor emit_unary(struct lowering *lowering, enum operator_kind kind, struct tensor tensor);

/* The same with a second operand. If that is empty there is no step. */
struct tensor emit_binary(struct lowering *lowering, enum operator_kind kind, struct tensor tensor,
                          struct tensor operand);

/* A step to another type, unless the tensor has that type already. */
struct tensor emit_conversion(struct lowering *lowering, enum operator_kind kind,
                              struct tensor tensor, struct storage to);

/* Finds the tensor's range, and quantises it to 8 bits. */
struct tensor emit_dynamic_quantise(struct lowering *lowering, struct tensor tensor);

/* Fetches `elements` of a table, in runs of `columns`. */
struct tensor emit_lookup(struct lowering *lowering, struct tensor table, struct tensor indices,
                          uint64_t elements, uint64_t columns);

/* The tensor must reach external memory. */
void emit_store(struct lowering *lowering, struct tensor tensor);

/* products.c: multiplies role x by the weights, with the steps before and after that the roles and
 * attributes ask for. The operation's `output` is the type of the last step. */
struct tensor emit_product(struct lowering *lowering, struct operation operation,
                           struct tensor weights);

/* rowwise.c: the length of the rows that a softmax node works on. */
uint64_t softmax_columns(const struct onnx_node *node);

/* The inputs of an attention operator. */
enum { QUERIES, KEYS, VALUES, FIRST_MASK };

/* attention.c: the operation of a node with these sizes. */
struct operation attention_sizes(const struct onnx_node *node, const struct onnx_attention *sizes);

/* The rules, by file. */
lowering_rule lower_view, lower_move, lower_transpose, lower_concat, lower_split, lower_gather,
    lower_packed_gather;
lowering_rule lower_elementwise, lower_variadic, lower_power, lower_cast, lower_split_gelu,
    lower_quantise, lower_dequantise, lower_dynamic_quantise, lower_batch_norm, lower_rotary;
lowering_rule lower_reduce, lower_along_axis, lower_norm, lower_channel_norm, lower_embed_norm,
    lower_search, lower_suppression, lower_loss, lower_fourier;
lowering_rule lower_matmul, lower_packed_matmul, lower_einsum, lower_conv, lower_pool;
lowering_rule lower_recurrent, lower_experts;
lowering_rule lower_attention, lower_matched_attention;
