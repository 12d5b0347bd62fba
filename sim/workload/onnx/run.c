/* Runs a graph's or a function's nodes in order, and keeps what each name stands for. */
#include "sim/workload/onnx/builder.h"
#include "sim/workload/onnx/infer/infer.h"

static bool run_operator(struct builder *builder, const struct call *call, enum onnx_operator type,
                         const struct written_node *written) {
    struct onnx_node *node = builder_start_node(builder, call, type, call->input_count,
                                                call->output_count, written->outputs.items);
    if (!node)
        return false;
    for (size_t i = 0; i < call->input_count; i++) {
        if (call->inputs[i].is_sequence)
            return FAIL(builder->error, "input %zu is a sequence, and must be a tensor", i);
        node->inputs[i] = call->inputs[i].tensor;
    }
    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i] = operand_of(node->outputs[i]);
    return builder_finish_node(builder, call, node);
}

static bool run_function(struct builder *builder, const struct call *call,
                         const struct onnx_function *function) {
    const struct onnx_function *outer = builder->function;
    const struct call *outer_caller = builder->caller;
    builder->function = function;
    builder->caller = call;
    bool ok = builder_run(builder, &function->body, call->inputs, call->input_count, call->outputs,
                          call->output_count);
    builder->function = outer;
    builder->caller = outer_caller;
    return ok;
}

/* Inside a function, a node's name follows the call's, and attributes may refer to the call's. */
static bool adopt_from_caller(struct builder *builder, struct onnx_node *node) {
    const struct onnx_node *caller = &builder->caller->node;
    const struct onnx_node defaults = {.attributes = builder->function->defaults.items,
                                       .attribute_count = builder->function->defaults.count};
    struct onnx_attribute *attributes =
        BUILDER_ALLOCATE(builder, struct onnx_attribute, node->attribute_count);
    if (!attributes)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < node->attribute_count; i++) {
        const struct onnx_attribute *written = &node->attributes[i], *found = written;
        if (written->reference.size && !(found = onnx_attribute(caller, written->reference.bytes)))
            found = onnx_attribute(&defaults, written->reference.bytes);
        if (found) {
            attributes[count] = *found;
            attributes[count++].name = written->name;
        }
    }
    node->attributes = attributes;
    node->attribute_count = count;
    node->opset = builder->function->opset ? builder->function->opset : caller->opset;
    if (caller->name.size == 0)
        return true;
    text_take(&node->name, "/");
    size_t size = caller->name.size + 1 + node->name.size;
    char *path = BUILDER_ALLOCATE(builder, char, size + 1);
    if (!path)
        return false;
    memcpy(path, caller->name.bytes, caller->name.size);
    path[caller->name.size] = '/';
    memcpy(path + caller->name.size + 1, node->name.bytes, node->name.size);
    node->name = (struct text){path, size};
    return true;
}

static bool look_up(struct builder *builder, const onnx_name *names, size_t count,
                    struct operand *operands) {
    for (size_t i = 0; i < count; i++) {
        operands[i] = builder->operands[names[i]];
        if (!operands[i].is_defined && names[i] != EMPTY_NAME)
            return FAIL(builder->error, "\"%.*s\" is no input, initializer or node's output",
                        TEXT_SHOWN(onnx_name_text(builder->model, names[i])));
    }
    return builder_count_work(builder, &builder->names_bound, count, LIMIT_ONNX_VALUES,
                              "uses of values");
}

static bool bind(struct builder *builder, onnx_name name, struct operand operand) {
    if (!builder_count_work(builder, &builder->names_bound, 1, LIMIT_ONNX_VALUES,
                            "uses of values") ||
        (builder->depth > 1 && !ARRAY_PUSH(&builder->hidden, builder->error,
                                           (struct hidden_operand){name, builder->operands[name]})))
        return false;
    operand.is_defined = true;
    if (name != EMPTY_NAME)
        builder->operands[name] = operand;
    return true;
}

static bool dispatch(struct builder *builder, const struct call *call,
                     const struct written_node *written) {
    struct text domain = onnx_name_text(builder->model, written->domain);
    struct text type_name = onnx_name_text(builder->model, written->type);
    enum onnx_operator type;
    if (call->output_count == 0)
        return FAIL(builder->error, "it has no output");
    if (infer_find_operator(domain, type_name, &type)) {
        if (type != ONNX_Identity || call->input_count != 1 || call->inputs[0].tensor)
            return run_operator(builder, call, type, written);
        call->outputs[0] = call->inputs[0]; /* a sequence, or an empty optional */
        return true;
    }
    const struct onnx_function *function = onnx_file_function(&builder->file, written);
    if (function)
        return run_function(builder, call, function);
    control_function *control = domain.size ? NULL : control_find(type_name);
    return control ? control(builder, call)
                   : FAIL(builder->error, "the operator %.*s%s%.*s is not supported",
                          TEXT_SHOWN(domain), domain.size ? "." : "", TEXT_SHOWN(type_name));
}

/* A value that a call made, perhaps deep inside it, takes the name that the call gives it. */
static bool name_output(struct builder *builder, struct onnx_value *value, onnx_name name,
                        size_t first_made) {
    if (!value || value->index < first_made)
        return true;
    value->name = onnx_name_text(builder->model, name);
    return builder_apply_dimension(builder, value);
}

static bool run_node(struct builder *builder, const struct written_node *written) {
    const struct onnx_model *model = builder->model;
    struct call call = {
        .node = {.name = onnx_name_text(model, written->name),
                 .scopes = onnx_name_text(model, written->scopes),
                 .opset = builder->file.opset,
                 .attributes = written->attributes.items,
                 .attribute_count = written->attributes.count},
        .input_count = written->inputs.count,
        .output_count = written->outputs.count,
    };
    call.inputs =
        allocate(call.input_count + call.output_count, sizeof *call.inputs, builder->error);
    if (!call.inputs)
        return false;
    call.outputs = call.inputs + call.input_count;
    size_t first_made = model->values.count;
    bool ok = !builder->function || adopt_from_caller(builder, &call.node);
    call.label = call.node.name.size || call.output_count == 0
                     ? call.node.name
                     : onnx_name_text(model, written->outputs.items[0]);
    ok = ok && builder_count_work(builder, &builder->nodes_run, 1, LIMIT_ONNX_NODES, "nodes") &&
         look_up(builder, written->inputs.items, call.input_count, call.inputs) &&
         dispatch(builder, &call, written);
    for (size_t i = 0; ok && i < call.output_count; i++)
        ok = name_output(builder, call.outputs[i].tensor, written->outputs.items[i], first_made) &&
             bind(builder, written->outputs.items[i], call.outputs[i]);
    free(call.inputs);
    if (ok || builder->is_located)
        return ok;
    builder->is_located = true;
    return FAIL_AT(builder->error, "node \"%.*s\" (%.*s)", TEXT_SHOWN(call.label),
                   TEXT_SHOWN(onnx_name_text(model, written->type)));
}

static bool run_body(struct builder *builder, const struct onnx_body *body,
                     const struct operand *inputs, size_t input_count) {
    for (size_t i = 0; i < body->inputs.count; i++)
        if (!bind(builder, body->inputs.items[i].name,
                  i < input_count ? inputs[i] : (struct operand){0}))
            return false;
    for (size_t i = 0; i < body->initializers.count; i++) {
        const struct written_initializer *initializer = &body->initializers.items[i];
        /* Every pass of a loop shares one value. */
        if ((initializer->value->index == NO_INDEX &&
             !builder_register_value(builder, initializer->value,
                                     onnx_name_text(builder->model, initializer->name))) ||
            !bind(builder, initializer->name, operand_of(initializer->value)))
            return false;
    }
    for (size_t i = 0; i < body->nodes.count; i++)
        if (!run_node(builder, &body->nodes.items[i]))
            return false;
    return true;
}

bool builder_run(struct builder *builder, const struct onnx_body *body,
                 const struct operand *inputs, size_t input_count, struct operand *outputs,
                 size_t output_count) {
    if (input_count > body->inputs.count || output_count > body->outputs.count)
        return FAIL(builder->error,
                    "its body has %zu inputs and %zu outputs, and needs %zu and %zu",
                    body->inputs.count, body->outputs.count, input_count, output_count);
    if (builder->depth > LIMIT_ONNX_NESTING)
        return FAIL(builder->error, "over the limit of %d graphs and functions inside one another",
                    LIMIT_ONNX_NESTING);
    size_t outside = builder->hidden.count;
    builder->depth++;
    bool ok = run_body(builder, body, inputs, input_count) &&
              look_up(builder, body->outputs.items, output_count, outputs);
    builder->depth--;
    while (builder->hidden.count > outside) {
        const struct hidden_operand *hidden = &builder->hidden.items[--builder->hidden.count];
        builder->operands[hidden->name] = hidden->operand;
    }
    return ok;
}
