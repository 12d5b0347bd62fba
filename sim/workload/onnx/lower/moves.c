/* Views, and nodes that move data without computing on it. A move keeps quantised data as it is. */
#include "sim/workload/onnx/lower/lowering.h"

void lower_view(struct lowering *lowering) {
    give_result(lowering, tensor_peek(lowering, input_value(lowering, 'x')));
}

/* Whether a node that selects or repeats elements leaves all of them where they are. */
static bool keeps_everything(const struct lowering *lowering) {
    const struct onnx_node *node = lowering->node;
    const struct onnx_value *steps = onnx_input(node, 4);
    bool is_forward = !steps || steps->numbers;
    for (uint64_t i = 0; is_forward && i < elements_of(steps); i++)
        is_forward = steps->numbers[i] > 0;
    bool selects = node->type == ONNX_Expand || node->type == ONNX_Tile || node->type == ONNX_Pad ||
                   (node->type == ONNX_Slice && is_forward) ||
                   (node->type == ONNX_Gather && elements_of(node->inputs[1]) == 1);
    return selects && elements_of(node->inputs[0]) == elements_of(node->outputs[0]);
}

void lower_move(struct lowering *lowering) {
    enum { RESAMPLED_NEIGHBOURS = 4 };
    if (keeps_everything(lowering)) {
        lower_view(lowering);
        return;
    }
    struct operation move = on_result(lowering, lowering->recipe->kind);
    struct tensor data = tensor_part(input_tensor(lowering, 'x'),
                                     elements_of(result_value(lowering)) *
                                         (move.kind == OPERATOR_RESIZE ? RESAMPLED_NEIGHBOURS : 1));
    if (data.scale)
        move.output = data.storage;
    struct tensor moved = emit(
        lowering, move, TENSORS(data, input_tensor(lowering, 'y'), input_tensor(lowering, 'i')));
    moved.scale = data.scale;
    give_result(lowering, moved);
}

/* Moving axes of size 1 is a view. */
void lower_transpose(struct lowering *lowering) {
    const struct onnx_value *input = input_value(lowering, 'x');
    bool is_in_order = true;
    int64_t last = -1;
    for (int i = 0; i < input->shape.rank; i++) {
        int64_t axis =
            onnx_integer_at(lowering->node, "perm", (size_t)i, input->shape.rank - 1 - i);
        if (size_at(input, axis) > 1) {
            is_in_order = is_in_order && axis > last;
            last = axis;
        }
    }
    (is_in_order ? lower_view : lower_move)(lowering);
}

/* The parts are every input from x on, or every third where each has a scale and a zero point. */
void lower_concat(struct lowering *lowering) {
    size_t first = strcspn(lowering->recipe->roles, "x"), step = first ? 3 : 1, count = 0;
    struct tensor parts[MOST_INPUTS], joined = {0};
    struct storage storage = {0};
    size_t left = 0;
    for (size_t i = first; i < lowering->input_count; i += step) {
        struct tensor part = tensor_peek(lowering, lowering->inputs[i]);
        if (!part.elements)
            continue;
        storage = left++ == 0 || storage_equals(storage, part.storage) ? part.storage
                                                                       : result_storage(lowering);
        joined = part;
    }
    /* With more parts than an operator has inputs, several write their shares to external memory.
     */
    bool is_shared = left > MOST_INPUTS, is_view = left == 1;
    uint64_t elements = 0;
    for (size_t i = first; !is_view && i < lowering->input_count; i += step) {
        if (!(parts[count] = tensor_read(lowering, lowering->inputs[i])).elements)
            continue;
        elements += parts[count++].elements;
        if (--left > 0 && count < MOST_INPUTS)
            continue;
        uint64_t columns = is_shared ? elements : size_at(result_value(lowering), -1);
        joined = emit(lowering, on_rows(OPERATOR_CONCAT, elements, columns, storage), parts, count);
        elements = count = 0;
    }
    if (is_shared)
        joined.edge = edge_from(NO_TENSOR);
    give_result(lowering, joined);
}

void lower_split(struct lowering *lowering) {
    struct tensor whole = input_tensor(lowering, 'x');
    for (size_t i = 0; i < lowering->node->output_count; i++) {
        const struct onnx_value *output = lowering->node->outputs[i];
        struct tensor part = tensor_part(whole, elements_of(output));
        if (part.elements && part.elements < whole.elements)
            part = emit(lowering,
                        on_rows(OPERATOR_COPY, part.elements, size_at(output, -1), whole.storage),
                        &part, 1);
        part.scale = whole.scale;
        give_output(lowering, i, part);
    }
}

/* The neighbouring elements that one index fetches. */
static uint64_t run_length(const struct onnx_node *node, const char *axis_name) {
    const struct onnx_shape *table = &node->inputs[0]->shape;
    int64_t axis = onnx_integer(node, axis_name, 0);
    int64_t indexed = (axis < 0 ? axis + table->rank : axis) + 1;
    if (node->type == ONNX_GatherElements)
        indexed = table->rank;
    if (node->type == ONNX_GatherND)
        indexed = onnx_integer(node, "batch_dims", 0) + (int64_t)size_at(node->inputs[1], -1);
    return (uint64_t)onnx_product(table, (int)indexed, table->rank);
}

/* With constant indices it is a slice. */
void lower_gather(struct lowering *lowering) {
    if (input_value(lowering, 'i')->is_constant && keeps_everything(lowering)) {
        lower_view(lowering);
        return;
    }
    struct tensor table = input_tensor(lowering, 'x');
    struct tensor indices = tensor_peek(lowering, input_value(lowering, 'i'));
    uint64_t elements = elements_of(result_value(lowering));
    if (indices.edge.from != FROM_WEIGHTS) {
        give_result(lowering, emit_lookup(lowering, table, indices, elements,
                                          run_length(lowering->node, "axis")));
        return;
    }
    struct operation copy = on_result(lowering, OPERATOR_COPY);
    copy.output = table.storage;
    struct tensor slice = emit(lowering, copy, TENSORS(tensor_part(table, elements)));
    slice.scale = table.scale;
    give_result(lowering, slice);
}

void lower_packed_gather(struct lowering *lowering) {
    const struct onnx_value *packed = input_value(lowering, 'x');
    uint64_t bits = count_attribute(lowering->node, "bits", 4);
    uint64_t packing = packed->type == ONNX_UINT8 ? quotient(8, bits) : 1;
    struct tensor table = packed_weights(lowering, packed, elements_of(packed) * packing, bits,
                                         input_value(lowering, 's'));
    uint64_t run = run_length(lowering->node, "gather_axis");
    struct tensor rows =
        emit_lookup(lowering, table, input_tensor(lowering, 'i'),
                    elements_of(result_value(lowering)), run > 1 ? run * packing : 1);
    give_result(lowering, emit_conversion(lowering, OPERATOR_CAST, rows, result_storage(lowering)));
}
