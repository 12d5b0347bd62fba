#include "sim/graph/fusion.h"

/* What a kernel has used of its room for an epilogue. */
struct epilogue_size {
    uint8_t steps, operands;
};

/* A rotation pairs each value with another of its row, which may lie in another tile. */
static bool can_be_epilogue(const struct graph_operator *reader) {
    return operation_form(&reader->operation) == FORM_ELEMENTWISE &&
           reader->operation.kind != OPERATOR_ROTARY && reader->input_count <= 2;
}

/* A lookup or a move computes nothing, so it has no loop to add to. */
static bool can_have_epilogue(const struct operation *operation) {
    return operation_form(operation) != FORM_LOOKUP && operation_form(operation) != FORM_MOVE;
}

/* Whether an operator can take this input straight from the kernel that makes it. */
static bool can_fuse(const struct fusion *fusion, tensor_id id, size_t input) {
    const struct graph *graph = fusion->graph;
    const struct graph_operator *operators = graph->operators.items, *reader = &operators[id];
    if (reader->inputs[input].from != FROM_OPERATOR)
        return false;
    tensor_id tensor = reader->inputs[input].tensor, head = fusion->links[tensor].head;
    uint64_t elements = operation_output_elements(&operators[tensor].operation);
    /* The kernel runs where its head stands, so the other input must be ready by then. */
    struct edge other = reader->inputs[1 - input];
    bool is_ready = reader->input_count == 1 || other.from != FROM_OPERATOR ||
                    fusion->links[other.tensor].head < head;
    return is_ready && operators[tensor].reader_count == 1 && !operators[tensor].is_output &&
           can_have_epilogue(&operators[head].operation) &&
           graph_group_of(graph, head)->boundary == graph_group_of(graph, id)->boundary &&
           elements == operation_input_elements(&reader->operation, input) &&
           elements == operation_output_elements(&reader->operation);
}

static void fuse(struct fusion *fusion, struct epilogue_size *sizes, tensor_id id) {
    const struct graph_operator *reader = &fusion->graph->operators.items[id];
    for (size_t input = 0; input < reader->input_count; input++) {
        if (!can_fuse(fusion, id, input))
            continue;
        struct fusion_link *producer = &fusion->links[reader->inputs[input].tensor];
        struct epilogue_size *size = &sizes[producer->head];
        bool adds_operand = reader->input_count == 2;
        if (size->steps == MOST_EPILOGUE_STEPS ||
            size->operands + adds_operand > MOST_OPERANDS - MOST_INPUTS)
            continue;
        size->steps++;
        size->operands += adds_operand;
        producer->next = id;
        fusion->links[id].head = producer->head;
        return;
    }
}

bool fusion_init(struct fusion *fusion, const struct graph *graph, bool enabled,
                 struct error *error) {
    size_t count = graph->operators.count;
    *fusion = (struct fusion){graph, allocate(count, sizeof *fusion->links, error)};
    struct epilogue_size *sizes = fusion->links ? allocate(count, sizeof *sizes, error) : NULL;
    if (!sizes)
        return false;
    for (tensor_id id = 0; id < count; id++) {
        fusion->links[id] = (struct fusion_link){id, NO_TENSOR};
        if (enabled && can_be_epilogue(&graph->operators.items[id]))
            fuse(fusion, sizes, id);
    }
    free(sizes);
    return true;
}

void fusion_release(struct fusion *fusion) {
    free(fusion->links);
}

static void add_operand(const struct graph *graph, struct fused_kernel *kernel, tensor_id id,
                        size_t input) {
    const struct graph_operator *reader = &graph->operators.items[id];
    uint32_t index = kernel->fused.input_count++;
    kernel->edges[index] = reader->inputs[input];
    kernel->readers[index] = id;
    kernel->fused.inputs[index] = (struct tensor_use){
        .storage = graph_input_storage(graph, id, input),
        .elements = operation_input_elements(&reader->operation, input),
        .role = reader->inputs[input].from == FROM_WEIGHTS ? OPERAND_WEIGHTS : OPERAND_ACTIVATIONS};
}

void fusion_get_kernel(const struct fusion *fusion, tensor_id head, struct fused_kernel *kernel) {
    const struct graph *graph = fusion->graph;
    const struct graph_operator *operators = graph->operators.items;
    struct fused_operation *fused = &kernel->fused;
    *kernel = (struct fused_kernel){.fused.operation = operators[head].operation, .output = head};
    for (size_t input = 0; input < operators[head].input_count; input++)
        add_operand(graph, kernel, head, input);
    fused->own_input_count = fused->input_count;
    fused->stands_alone = operator_stands_alone(&operators[head]);
    for (tensor_id id; (id = fusion->links[kernel->output].next) != NO_TENSOR;) {
        struct epilogue_step *step = &fused->epilogue[fused->epilogue_count++];
        step->kind = operators[id].operation.kind;
        if (operators[id].input_count == 2) {
            step->input = fused->input_count;
            add_operand(graph, kernel, id, operators[id].inputs[0].tensor == kernel->output);
        }
        kernel->output = id;
    }
    fused->operation.output = operators[kernel->output].operation.output;
    fused->output = (struct tensor_use){.storage = fused->operation.output,
                                        .elements = operation_output_elements(&fused->operation)};
}
