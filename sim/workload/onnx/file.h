/* An ONNX file as it is written: graphs and functions whose nodes refer to values by name. */
#pragma once

#include "sim/workload/onnx/model.h"
#include "sim/workload/onnx/wire.h"

/* A string's number in the model's `names`. */
typedef uint32_t onnx_name;
enum { EMPTY_NAME = 0 };
typedef ARRAY(onnx_name) onnx_name_list;
typedef ARRAY(struct onnx_attribute) onnx_attribute_list;

struct written_node {
    onnx_name name, type, domain, overload, scopes;
    onnx_name_list inputs, outputs;
    onnx_attribute_list attributes;
};

/* A fixed size; or, if that is negative, a symbol, which may be empty. */
struct written_size {
    int64_t size;
    onnx_name symbol;
};

struct written_input {
    onnx_name name;
    enum onnx_type type; /* ONNX_UNDEFINED if it is not a tensor */
    bool has_shape;
    ARRAY(struct written_size) sizes;
};

struct written_initializer {
    onnx_name name;
    struct onnx_value *value;
};

/* A graph, or the inside of a function. */
struct onnx_body {
    ARRAY(struct written_node) nodes; /* each after those whose outputs are its inputs */
    ARRAY(struct written_input) inputs;
    ARRAY(struct written_initializer) initializers;
    onnx_name_list outputs;
};

struct onnx_function {
    struct onnx_body body;
    onnx_attribute_list defaults;
    int opset; /* 0 if it states none */
};

struct onnx_file {
    struct onnx_body graph;
    int opset;
    ARRAY(struct onnx_function) functions;
    struct names function_keys; /* numbered as `functions` */
};

/* What it reads lies in the model's arena and names. Release the file whatever this returns. */
bool onnx_file_read(struct onnx_file *file, struct onnx_model *model, const struct source *source,
                    struct error *error);
void onnx_file_release(struct onnx_file *file);

/* The function that a node calls, or NULL. */
const struct onnx_function *onnx_file_function(const struct onnx_file *file,
                                               const struct written_node *node);

static inline struct text onnx_name_text(const struct onnx_model *model, onnx_name name) {
    return (struct text){model->names.list.items[name].text, model->names.list.items[name].size};
}

/* For file.c: */

/* A TensorProto, or a SparseTensorProto, as a constant. `name` is left at its name's bytes. */
struct onnx_value *onnx_tensor_read(struct wire *wire, struct wire_span message, bool is_sparse,
                                    struct wire_span *name, struct arena *arena);

/* The number that the bits of an element stand for. */
double onnx_number_of_bits(enum onnx_type type, uint64_t bits);

/* Puts each node after those that it reads, and keeps the file's order where that is so already. */
bool onnx_body_sort(struct onnx_body *body, const struct onnx_model *model, struct error *error);
