/* Adds operators to the graph, in the region of the node being lowered. */
#include "sim/workload/onnx/lower/lowering.h"

/* The node's main operator has its name, and another has one such as "TopK.copy". The elementwise
 * steps around a larger operator have short names, since a kernel's name lists them. */
static struct text name_operator(struct lowering *lowering, const struct operator_spec *spec) {
    enum operator_kind kind = spec->operation.kind, main_kind = lowering->recipe->kind;
    bool is_elementwise = OPERATOR_TRAITS[kind].form == FORM_ELEMENTWISE;
    bool has_main_form = OPERATOR_TRAITS[kind].form == OPERATOR_TRAITS[main_kind].form;
    if (kind != main_kind && kind == OPERATOR_ADD && spec->inputs[1].from == FROM_WEIGHTS)
        return text_of("bias");
    if (is_elementwise && !has_main_form)
        return text_of(OPERATOR_TRAITS[kind].name);
    struct buffer *name = &lowering->name;
    name->size = 0;
    if (lowering->match && lowering->match->name)
        buffer_append_text(name, lowering->match->name);
    else
        regions_append_name(lowering->node, name);
    if (is_elementwise ? kind != main_kind : !has_main_form)
        buffer_printf(name, ".%s", OPERATOR_TRAITS[kind].name);
    const char *bytes = buffer_text(name);
    return (struct text){bytes, name->size};
}

static void connect_inputs(struct lowering *lowering, struct operator_spec *spec,
                           const struct tensor *inputs, size_t count) {
    struct operation *operation = &spec->operation;
    const struct operator_traits *traits = &OPERATOR_TRAITS[operation->kind];
    const struct tensor constant = {
        .edge = {FROM_WEIGHTS, NO_TENSOR},
        .storage = count && inputs[0].elements ? inputs[0].storage : result_storage(lowering),
        .elements = 1};
    for (size_t i = 0; i < MAX(count, traits->input_count); i++) {
        bool is_given = i < count && inputs[i].elements;
        if (!is_given && i >= traits->input_count)
            continue;
        const struct tensor *input = is_given ? &inputs[i] : &constant;
        if (!input->storage.type)
            lowering_fail(lowering, "strings and complex numbers cannot be simulated");
        if (i == 0)
            operation->input = input->storage;
        else if (!operation->weights.type &&
                 (traits->has_weights || input->edge.from == FROM_WEIGHTS))
            operation->weights = input->storage;
        operation->input_elements[spec->input_count] = input->elements;
        spec->inputs[spec->input_count++] = input->edge;
    }
}

struct tensor emit(struct lowering *lowering, struct operation operation,
                   const struct tensor *inputs, size_t count) {
    struct operator_spec spec = {.operation = operation, .weight_count = lowering->parameters};
    tensor_id id = NO_TENSOR;
    lowering->parameters = 0;
    connect_inputs(lowering, &spec, inputs, count);
    spec.name = name_operator(lowering, &spec);
    lowering->failed = lowering->failed || !buffer_check(&lowering->name, lowering->error) ||
                       !regions_enter(&lowering->regions, lowering->node, lowering->error) ||
                       !graph_add(lowering->graph, &spec, &id, lowering->error);
    if (lowering->failed)
        return (struct tensor){0};
    const struct operation *added = &lowering->graph->operators.items[id].operation;
    return (struct tensor){.edge = edge_from(id),
                           .storage = added->output,
                           .elements = operation_output_elements(added)};
}

struct operation on_rows(enum operator_kind kind, uint64_t elements, uint64_t columns,
                         struct storage output) {
    return (struct operation){
        .kind = kind, .rows = quotient(elements, columns), .columns = columns, .output = output};
}

/* For a step that takes no notice of rows. They are as long as the result's, if those fit. */
static struct operation on_elements(const struct lowering *lowering, enum operator_kind kind,
                                    uint64_t elements, struct storage output) {
    uint64_t columns = size_at(result_value(lowering), -1);
    return on_rows(kind, elements, columns && elements % columns == 0 ? columns : elements, output);
}

struct operation on_result(const struct lowering *lowering, enum operator_kind kind) {
    return on_elements(lowering, kind, elements_of(result_value(lowering)),
                       result_storage(lowering));
}

struct tensor emit_unary(struct lowering *lowering, enum operator_kind kind, struct tensor tensor) {
    return emit(lowering, on_elements(lowering, kind, tensor.elements, tensor.storage), &tensor, 1);
}

struct tensor emit_binary(struct lowering *lowering, enum operator_kind kind, struct tensor tensor,
                          struct tensor operand) {
    if (!operand.elements)
        return tensor;
    return emit(lowering, on_elements(lowering, kind, tensor.elements, tensor.storage),
                TENSORS(tensor, tensor_part(operand, tensor.elements)));
}

struct tensor emit_conversion(struct lowering *lowering, enum operator_kind kind,
                              struct tensor tensor, struct storage to) {
    if (tensor.storage.type == to.type)
        return tensor;
    return emit(lowering, on_elements(lowering, kind, tensor.elements, to), &tensor, 1);
}

struct tensor emit_dynamic_quantise(struct lowering *lowering, struct tensor tensor) {
    struct operation rows = on_rows(OPERATOR_REDUCE, tensor.elements,
                                    size_at(input_value(lowering, 'x'), -1), tensor.storage);
    struct tensor ranges = emit(lowering, rows, &tensor, 1);
    rows.kind = OPERATOR_QUANTISE;
    rows.output = storage_of(TYPE_UINT8);
    return emit(lowering, rows, TENSORS(tensor, ranges));
}

struct tensor emit_lookup(struct lowering *lowering, struct tensor table, struct tensor indices,
                          uint64_t elements, uint64_t columns) {
    table.elements = elements;
    /* A lookup's own cost covers indices that lie ready in memory. */
    struct tensor rows =
        emit(lowering, on_rows(OPERATOR_EMBEDDING, elements, columns, table.storage),
             (struct tensor[]){table, indices}, indices.edge.from == FROM_OPERATOR ? 2 : 1);
    rows.scale = table.scale;
    return rows;
}

void emit_store(struct lowering *lowering, struct tensor tensor) {
    if (tensor.edge.from == FROM_OPERATOR)
        graph_mark_output(lowering->graph, tensor.edge.tensor);
}
