/* Turns a file's graphs into a model's flat list of nodes, by running them on shapes. */
#pragma once

#include "base/buffer.h"
#include "sim/workload/onnx/file.h"

/* What a name stands for: a tensor, a sequence of tensors, or nothing, as an omitted input does. */
struct operand {
    struct onnx_value *tensor;
    struct onnx_value **elements;
    size_t count;
    bool is_sequence, is_defined;
};

static inline struct operand operand_of(struct onnx_value *tensor) {
    return (struct operand){.tensor = tensor, .is_defined = true};
}

/* A written node, with its names looked up. */
struct call {
    struct onnx_node node; /* only its name, opset and attributes */
    struct text label;     /* for messages: its name, or else its first output's */
    struct operand *inputs, *outputs;
    size_t input_count, output_count;
};

/* What a --dim has been used for. */
enum dimension_use { DIMENSION_UNUSED, DIMENSION_IS_SYMBOL, DIMENSION_IS_VALUE };

struct builder;

/* Runs a graph or a function. It must have at least `output_count` outputs. */
typedef bool body_runner(struct builder *builder, const struct onnx_body *body,
                         const struct operand *inputs, size_t input_count, struct operand *outputs,
                         size_t output_count);

struct builder {
    body_runner *run; /* through which control flow runs its subgraphs */
    struct onnx_model *model;
    struct onnx_file file;
    struct notes *notes;
    struct error *error;

    const struct workload_options *options;
    enum dimension_use *dimension_uses;
    struct buffer symbol_list; /* the inputs' symbols, for a message */

    struct operand *operands; /* by name */
    ARRAY(struct hidden_operand {
        onnx_name name;
        struct operand operand;
    })
    hidden; /* what names stood for outside the bodies that are running */
    const struct onnx_function *function; /* the innermost that is running, or NULL */
    const struct call *caller;            /* of that function */
    int depth;
    size_t nodes_run, names_bound;
    bool is_located; /* the error names its node already */

    /* For notes on what depends on data. */
    size_t bound_count, guessed_branch_count;
    struct text first_bound, first_guessed_condition;
    const struct onnx_value *assumed_positions;
    int64_t cache_length;
};

#define BUILDER_ALLOCATE(builder, type, count)                                                     \
    ((type *)arena_allocate(&(builder)->model->arena, count, sizeof(type), (builder)->error))

/* builder.c */

/* Adds `more` to a count, and fails if that passes its limit. */
bool builder_count_work(struct builder *builder, size_t *count, size_t more, size_t limit,
                        const char *what);

/* Adds a value that exists already to the model. */
bool builder_register_value(struct builder *builder, struct onnx_value *value, struct text name);

/* Adds a value to the model. It has no type yet. */
struct onnx_value *builder_add_value(struct builder *builder, struct text name);

/* Adds a constant of one element and no axes. */
struct onnx_value *builder_add_scalar(struct builder *builder, enum onnx_type type, double number);

/* Makes a node and its outputs; `output_names` may be NULL. Set its inputs, and then finish it,
 * which infers its outputs and adds it to the model. */
struct onnx_node *builder_start_node(struct builder *builder, const struct call *call,
                                     enum onnx_operator type, size_t input_count,
                                     size_t output_count, const onnx_name *output_names);
bool builder_finish_node(struct builder *builder, const struct call *call, struct onnx_node *node);

/* Adds a node that stands for part of a call, and has its name. Its one attribute is `axis`, which
 * also serves as `axes`. */
struct onnx_node *builder_add_step(struct builder *builder, const struct call *call,
                                   enum onnx_operator type, struct onnx_value *const *inputs,
                                   size_t input_count, size_t output_count, int64_t axis);

/* Counts a node whose work depends on data, and is taken at its largest. */
void builder_count_bound(struct builder *builder, const struct call *call);

/* run.c */

body_runner builder_run;

/* inputs.c */

/* Makes the main graph's inputs. Those that are initializers too are left undefined. */
bool builder_make_inputs(struct builder *builder, struct operand *inputs);

/* If a --dim names this value, and it has one element, that becomes its number. */
bool builder_apply_dimension(struct builder *builder, struct onnx_value *value);

/* Fails if a --dim named nothing. */
bool builder_check_dimensions(const struct builder *builder);

/* control.c */

/* Sets the call's outputs. */
typedef bool control_function(struct builder *builder, const struct call *call);

/* For If, Loop, Scan and the operators on sequences and optionals; otherwise NULL. */
control_function *control_find(struct text type);
