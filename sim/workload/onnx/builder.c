#include "sim/workload/onnx/builder.h"

#include "sim/workload/onnx/infer/infer.h"

bool builder_register_value(struct builder *builder, struct onnx_value *value, struct text name) {
    struct onnx_model *model = builder->model;
    value->name = name;
    value->index = (uint32_t)model->values.count;
    return ARENA_PUSH(&model->arena, &model->values, builder->error, value);
}

struct onnx_value *builder_add_value(struct builder *builder, struct text name) {
    struct onnx_value *value = BUILDER_ALLOCATE(builder, struct onnx_value, 1);
    return value && builder_register_value(builder, value, name) ? value : NULL;
}

struct onnx_value *builder_add_scalar(struct builder *builder, enum onnx_type type, double number) {
    double *numbers = BUILDER_ALLOCATE(builder, double, 1);
    struct onnx_value *value = numbers ? builder_add_value(builder, text_of("")) : NULL;
    if (value) {
        *numbers = number;
        value->type = type;
        value->numbers = numbers;
        value->is_initializer = value->is_constant = true;
    }
    return value;
}

void builder_count_bound(struct builder *builder, const struct call *call) {
    if (builder->bound_count++ == 0)
        builder->first_bound = call->label;
}

bool builder_count_work(struct builder *builder, size_t *count, size_t more, size_t limit,
                        const char *what) {
    return (*count += more) <= limit ||
           FAIL(builder->error,
                "with functions inlined and loops unrolled, the model is over the limit of %zu %s",
                limit, what);
}

struct onnx_node *builder_start_node(struct builder *builder, const struct call *call,
                                     enum onnx_operator type, size_t input_count,
                                     size_t output_count, const onnx_name *output_names) {
    struct onnx_node *node = BUILDER_ALLOCATE(builder, struct onnx_node, 1);
    if (!node)
        return NULL;
    *node = call->node;
    node->type = type;
    node->input_count = input_count;
    node->output_count = output_count;
    if (!(node->inputs = BUILDER_ALLOCATE(builder, struct onnx_value *, input_count)) ||
        !(node->outputs = BUILDER_ALLOCATE(builder, struct onnx_value *, output_count)))
        return NULL;
    for (size_t i = 0; i < output_count; i++) {
        struct text name =
            output_names ? onnx_name_text(builder->model, output_names[i]) : call->node.name;
        if (!(node->outputs[i] = builder_add_value(builder, name)))
            return NULL;
        node->outputs[i]->producer = node;
    }
    return node;
}

bool builder_finish_node(struct builder *builder, const struct call *call, struct onnx_node *node) {
    struct onnx_model *model = builder->model;
    struct inference inference = {.node = node, .arena = &model->arena, .error = builder->error};
    if (!infer_node(&inference))
        return false;
    if (inference.is_upper_bound)
        builder_count_bound(builder, call);
    node->index = (uint32_t)model->nodes.count;
    return ARENA_PUSH(&model->arena, &model->nodes, builder->error, node);
}

struct onnx_node *builder_add_step(struct builder *builder, const struct call *call,
                                   enum onnx_operator type, struct onnx_value *const *inputs,
                                   size_t input_count, size_t output_count, int64_t axis) {
    struct onnx_node *node = NULL;
    struct onnx_attribute *attribute = NULL;
    double *number = NULL;
    if (!builder_count_work(builder, &builder->nodes_run, output_count, LIMIT_ONNX_NODES,
                            "nodes") ||
        !(node = builder_start_node(builder, call, type, input_count, output_count, NULL)) ||
        !(attribute = BUILDER_ALLOCATE(builder, struct onnx_attribute, 1)) ||
        !(number = BUILDER_ALLOCATE(builder, double, 1)))
        return NULL;
    *number = (double)axis;
    bool takes_list = type == ONNX_Squeeze || type == ONNX_Unsqueeze;
    *attribute = (struct onnx_attribute){text_of(takes_list ? "axes" : "axis"), text_of(""), number,
                                         .count = 1};
    node->attributes = attribute;
    node->attribute_count = 1;
    for (size_t i = 0; i < input_count; i++)
        node->inputs[i] = inputs[i];
    return builder_finish_node(builder, call, node) ? node : NULL;
}
