/* An ONNX model with its inputs bound: a flat list of nodes, each after those that it reads, and
 * the type and shape of every value. Functions are inlined, an If is replaced by one branch, loops
 * are unrolled, and sequences are resolved to their tensors. So only the operators of
 * operator_table.h remain. Weights are never read. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/limits.h"
#include "base/names.h"
#include "base/notes.h"
#include "base/source.h"
#include "base/text/text.h"
#include "sim/workload/options.h"

/* Numbered as in TensorProto.DataType. */
enum onnx_type {
    ONNX_UNDEFINED,
    ONNX_FLOAT,
    ONNX_UINT8,
    ONNX_INT8,
    ONNX_UINT16,
    ONNX_INT16,
    ONNX_INT32,
    ONNX_INT64,
    ONNX_STRING,
    ONNX_BOOL,
    ONNX_FLOAT16,
    ONNX_DOUBLE,
    ONNX_UINT32,
    ONNX_UINT64,
    ONNX_COMPLEX64,
    ONNX_COMPLEX128,
    ONNX_BFLOAT16,
    ONNX_FLOAT8E4M3FN,
    ONNX_FLOAT8E4M3FNUZ,
    ONNX_FLOAT8E5M2,
    ONNX_FLOAT8E5M2FNUZ,
    ONNX_UINT4,
    ONNX_INT4,
    ONNX_FLOAT4E2M1,
    ONNX_FLOAT8E8M0,
    ONNX_TYPE_COUNT
};

extern const struct onnx_type_info {
    const char *name;
    unsigned bits;
    bool is_float, is_signed;
} ONNX_TYPES[ONNX_TYPE_COUNT];

/* ONNX_UNDEFINED if no type has that number. */
enum onnx_type onnx_type_of(int64_t number);

/* Whether a constant of the type can have `numbers`: integers of 8 bits or more, and floats of 16
 * or more. */
bool onnx_type_is_folded(enum onnx_type type);

enum { ONNX_NEWEST_OPSET = 23 };

/* ONNX_Conv, ONNX_MS_FastGelu and so on. */
enum onnx_operator {
#define STANDARD(name, ...) ONNX_##name,
#define MICROSOFT(name, ...) ONNX_MS_##name,
#include "sim/workload/onnx/operator_table.h"
    ONNX_OPERATOR_COUNT
};

/* In a model, each size is from 0 to LIMIT_DIMENSION, and the product of those above 0 is within
 * LIMIT_OPERATOR_ELEMENTS. */
struct onnx_shape {
    int rank;
    int64_t sizes[LIMIT_ONNX_RANK];
};

/* Adds an axis. One too many leaves a rank that onnx_value_check refuses. */
void onnx_shape_add(struct onnx_shape *shape, int64_t size);

/* Such as "1x3x224x224". A temporary lasts through the call in whose arguments it stands. */
struct onnx_shape_text {
    char text[LIMIT_ONNX_RANK * 21 + 1];
} onnx_shape_text(const struct onnx_shape *shape);

int64_t onnx_elements(const struct onnx_shape *shape);

/* The product of the sizes of axes `first` up to, but not including, `end`. */
int64_t onnx_product(const struct onnx_shape *shape, int first, int end);

/* A tensor. Values, nodes and all that they point to stay in place until the model is released. */
struct onnx_value {
    struct text name;
    uint32_t index; /* in the model's list */
    enum onnx_type type;
    struct onnx_shape shape;
    const double *numbers;      /* the elements of a small constant, where known; otherwise NULL */
    struct onnx_node *producer; /* NULL for an input or an initializer */
    struct onnx_node **readers; /* in order; a node that reads it twice is here twice */
    uint32_t reader_count;
    bool is_input, is_initializer, is_output;
    bool is_constant;    /* it follows from weights and shapes alone, not from the inputs' data */
    bool is_upper_bound; /* its shape depends on data, and is the largest possible */
};

/* Fails unless it has a type, and a shape within the limits. */
bool onnx_value_check(const struct onnx_value *value, struct error *error);

/* A number as an integer, held within ±INT32_MAX. That is past every size, and a product of two
 * cannot overflow. */
int64_t onnx_to_integer(double number);

struct onnx_attribute {
    struct text name, text;
    const double *numbers; /* an integer or a float, or a list of them */
    size_t count;
    const struct onnx_value *tensor;
    const struct onnx_body *graph;
    struct text reference; /* in a function's body: the attribute of the call that stands here */
};

struct onnx_node {
    enum onnx_operator type;
    uint32_t index;     /* in the model's list */
    int opset;          /* of the standard domain */
    struct text name;   /* may be empty. Inside a function it starts with the call's name and '/' */
    struct text scopes; /* its metadata "pkg.torch.onnx.name_scopes", or empty */
    struct onnx_value **inputs, **outputs; /* NULL for an omitted input; never for an output */
    size_t input_count, output_count;      /* there is at least one output */
    const struct onnx_attribute *attributes;
    size_t attribute_count;
    bool is_constant; /* as all its outputs are, so it need not run */
    bool is_foldable; /* its outputs would have `numbers` if its inputs had */
};

struct onnx_model {
    ARRAY(struct onnx_node *) nodes;
    ARRAY(struct onnx_value *) values, inputs, outputs;
    struct names names;
    struct arena arena;
};

/* Whether the file starts as an ONNX model does, or is named as one. */
bool onnx_recognises(const struct source *source);

/* The options bind the inputs. A dimension may also name a value of one element, and gives its
 * number. Adds to `notes` where a shape or a branch depends on data. Errors name the file. Release
 * the model whatever this returns. */
bool onnx_model_read(struct onnx_model *model, const struct source *source,
                     const struct workload_options *options, struct notes *notes,
                     struct error *error);
void onnx_model_release(struct onnx_model *model);

/* As the file spells it, without the domain. */
const char *onnx_operator_name(enum onnx_operator type);

/* Puts `node "NAME" (Conv): ` before the error's message, and returns false. A node without a name
 * goes by its first output's. */
bool onnx_fail_at(const struct onnx_node *node, struct error *error);

/* NULL if the node has no such input. The first `inputs` of the operator's row are never NULL. */
static inline struct onnx_value *onnx_input(const struct onnx_node *node, size_t index) {
    return index < node->input_count ? node->inputs[index] : NULL;
}

/* NULL, `otherwise` or an empty text if the node has no such attribute. Integers are as
 * onnx_to_integer gives them. */
const struct onnx_attribute *onnx_attribute(const struct onnx_node *node, const char *name);
double onnx_float(const struct onnx_node *node, const char *name, double otherwise);
int64_t onnx_integer(const struct onnx_node *node, const char *name, int64_t otherwise);
int64_t onnx_integer_at(const struct onnx_node *node, const char *name, size_t index,
                        int64_t otherwise);
struct text onnx_text(const struct onnx_node *node, const char *name);

/* The window of a convolution or a pool along each spatial axis, with auto_pad resolved. */
struct onnx_window {
    int rank;
    struct onnx_window_axis {
        int64_t input, output, kernel, stride, dilation, pad_before, pad_after;
    } axes[LIMIT_ONNX_RANK];
};

/* For any convolution, transposed or not, or pool, global or not, of a model. `weights` is NULL for
 * a pool. It honours ONNX Runtime's `channels_last`. */
bool onnx_window(const struct onnx_node *node, const struct onnx_value *weights,
                 struct onnx_window *window, struct error *error);

/* An Einsum's indices: the letters, then the axes of an ellipsis. Bit i of a mask is index i. */
struct onnx_einsum {
    int64_t sizes[64];
    uint64_t inputs[LIMIT_ONNX_EINSUM_INPUTS], output; /* masks. Broadcast axes are left out */
    struct onnx_shape output_shape;
};

bool onnx_einsum(const struct onnx_node *node, struct onnx_einsum *einsum, struct error *error);

/* The sizes of Attention, and of ONNX Runtime's Attention, QAttention, MultiHeadAttention and
 * GroupQueryAttention, whatever the layout of their inputs. `keys` includes `past`. */
struct onnx_attention {
    int64_t batch, heads, kv_heads, queries, keys, past, head_size, value_size;
    int64_t cache_length; /* of the keys and values that it gives back; at least `keys` */
};

bool onnx_attention(const struct onnx_node *node, struct onnx_attention *sizes,
                    struct error *error);
