/* Control flow, sequences and optionals, rewritten to plain nodes on tensors. */
#include <inttypes.h>

#include "sim/workload/onnx/builder.h"
#include "sim/workload/onnx/infer/infer.h"

typedef ARRAY(struct onnx_value *) tensor_list;

static struct operand input_of(const struct call *call, size_t index) {
    return index < call->input_count ? call->inputs[index] : (struct operand){0};
}

static bool is_known(const struct onnx_value *value) {
    return value && value->numbers && onnx_elements(&value->shape) == 1;
}

static bool need_tensor(struct builder *builder, struct operand operand) {
    return operand.tensor || FAIL(builder->error, "a tensor is missing, or is a sequence");
}

static bool need_sequence(struct builder *builder, struct operand operand) {
    return operand.is_sequence || FAIL(builder->error, "input 0 must be a sequence");
}

static const struct onnx_body *body_of(struct builder *builder, const struct call *call,
                                       const char *name) {
    const struct onnx_attribute *attribute = onnx_attribute(&call->node, name);
    if (!attribute || !attribute->graph)
        error_set(builder->error, "it lacks the graph \"%s\"", name);
    return attribute ? attribute->graph : NULL;
}

/* A step with one output, or NULL. */
static struct onnx_value *add_step(struct builder *builder, const struct call *call,
                                   enum onnx_operator type, struct onnx_value *const *inputs,
                                   size_t count, int64_t axis) {
    struct onnx_node *node = builder_add_step(builder, call, type, inputs, count, 1, axis);
    return node ? node->outputs[0] : NULL;
}

static bool give_tensor(const struct call *call, size_t index, struct onnx_value *tensor) {
    call->outputs[index] = operand_of(tensor);
    return tensor != NULL;
}

/* Joins tensors along a new axis. */
static struct onnx_value *stack(struct builder *builder, const struct call *call,
                                struct onnx_value *const *tensors, size_t count, int64_t axis) {
    if (count == 0) {
        struct onnx_value *empty = builder_add_scalar(builder, ONNX_FLOAT, 0);
        if (empty)
            onnx_shape_add(&empty->shape, 0);
        return empty;
    }
    struct onnx_value **parts = BUILDER_ALLOCATE(builder, struct onnx_value *, count);
    for (size_t i = 0; parts && i < count; i++)
        if (!(parts[i] = add_step(builder, call, ONNX_Unsqueeze, &tensors[i], 1, axis)))
            return NULL;
    return parts ? add_step(builder, call, ONNX_Concat, parts, count, axis) : NULL;
}

static bool run_if(struct builder *builder, const struct call *call) {
    const struct onnx_value *condition = input_of(call, 0).tensor;
    const struct onnx_body *then_body, *else_body;
    if (!need_tensor(builder, input_of(call, 0)) ||
        !(then_body = body_of(builder, call, "then_branch")) ||
        !(else_body = body_of(builder, call, "else_branch")))
        return false;
    bool holds = then_body->nodes.count >= else_body->nodes.count;
    if (is_known(condition))
        holds = condition->numbers[0] != 0;
    else if (condition->is_input)
        return FAIL(builder->error, "the input \"%.*s\" chooses its branch; give --dim %.*s=0 or 1",
                    TEXT_SHOWN(condition->name), TEXT_SHOWN(condition->name));
    else if (builder->guessed_branch_count++ == 0)
        builder->first_guessed_condition = condition->name;
    return builder->run(builder, holds ? then_body : else_body, NULL, 0, call->outputs,
                        call->output_count);
}

/* What Loop and Scan share. A body takes and gives `carried` values; each of its further outputs is
 * collected over all passes. */
struct unrolling {
    const struct onnx_body *body;
    size_t carried, collected;
    struct operand *inputs, *outputs;
    tensor_list *collections;
};

static bool start_unrolling(struct builder *builder, const struct call *call, size_t carried,
                            struct unrolling *loop) {
    const struct onnx_body *body = body_of(builder, call, "body");
    if (!body)
        return false;
    if (body->outputs.count < carried)
        return FAIL(builder->error, "its body has too few outputs");
    *loop = (struct unrolling){body, carried, .collected = body->outputs.count - carried};
    return (loop->inputs = BUILDER_ALLOCATE(builder, struct operand, call->input_count + 2)) &&
           (loop->outputs = BUILDER_ALLOCATE(builder, struct operand, body->outputs.count)) &&
           (loop->collections = BUILDER_ALLOCATE(builder, tensor_list, loop->collected));
}

/* The carried values stand at `first_carried` among the inputs. */
static bool run_pass(struct builder *builder, const struct unrolling *loop, size_t input_count,
                     size_t first_carried) {
    if (!builder->run(builder, loop->body, loop->inputs, input_count, loop->outputs,
                      loop->body->outputs.count))
        return false;
    memcpy(loop->inputs + first_carried, loop->outputs, loop->carried * sizeof *loop->outputs);
    for (size_t i = 0; i < loop->collected; i++)
        if (!need_tensor(builder, loop->outputs[loop->carried + i]) ||
            !ARENA_PUSH(&builder->model->arena, &loop->collections[i], builder->error,
                        loop->outputs[loop->carried + i].tensor))
            return false;
    return true;
}

static bool finish_unrolling(struct builder *builder, const struct call *call,
                             const struct unrolling *loop, const struct operand *results,
                             size_t result_count) {
    if (call->output_count > result_count + loop->collected)
        return FAIL(builder->error, "it has more outputs than its body");
    for (size_t i = 0; i < MIN(result_count, call->output_count); i++)
        call->outputs[i] = results[i];
    for (size_t i = 0; result_count + i < call->output_count; i++) {
        const tensor_list *list = &loop->collections[i];
        for (size_t j = 0;
             onnx_integer_at(&call->node, "scan_output_directions", i, 0) && j < list->count / 2;
             j++) {
            struct onnx_value *early = list->items[j];
            list->items[j] = list->items[list->count - 1 - j];
            list->items[list->count - 1 - j] = early;
        }
        if (!give_tensor(call, result_count + i,
                         stack(builder, call, list->items, list->count,
                               onnx_integer_at(&call->node, "scan_output_axes", i, 0))))
            return false;
    }
    return true;
}

/* The body takes the pass's number, the condition and the carried values. */
static bool run_loop(struct builder *builder, const struct call *call) {
    const struct onnx_value *most = input_of(call, 0).tensor;
    bool has_condition = input_of(call, 1).tensor, is_bound = false;
    size_t input_count = MAX(call->input_count, 2);
    struct unrolling loop;
    if (!start_unrolling(builder, call, input_count - 1, &loop))
        return false;
    if (most && !is_known(most))
        return infer_fail_unknown(most, "its number of passes", builder->error);
    memcpy(loop.inputs, call->inputs, call->input_count * sizeof *call->inputs);
    if (!has_condition && !(loop.inputs[1].tensor = builder_add_scalar(builder, ONNX_BOOL, 1)))
        return false;
    int64_t passes = most ? onnx_to_integer(most->numbers[0]) : INT32_MAX;
    for (int64_t pass = 0; pass < passes; pass++) {
        const struct onnx_value *condition = loop.inputs[1].tensor;
        if (has_condition && is_known(condition) && condition->numbers[0] == 0)
            break;
        is_bound |= has_condition && !is_known(condition);
        if (is_bound && passes == INT32_MAX)
            return FAIL(builder->error, "it ends when the data says so, and states no maximum; "
                                        "export one pass, or a fixed number of them");
        if (!(loop.inputs[0].tensor = builder_add_scalar(builder, ONNX_INT64, (double)pass)) ||
            !run_pass(builder, &loop, input_count, 1))
            return false;
    }
    if (is_bound)
        builder_count_bound(builder, call);
    return finish_unrolling(builder, call, &loop, loop.inputs + 2, input_count - 2);
}

/* The body takes the carried values, and a slice of each scanned input. */
static bool run_scan(struct builder *builder, const struct call *call) {
    int64_t scanned = onnx_integer(&call->node, "num_scan_inputs", 0), passes = 1;
    if (call->node.opset < 9)
        return FAIL(builder->error, "Scan is supported from opset 9");
    if (scanned < 1 || (size_t)scanned > call->input_count)
        return FAIL(builder->error, "num_scan_inputs is %" PRId64 ", of %zu inputs", scanned,
                    call->input_count);
    struct unrolling loop;
    if (!start_unrolling(builder, call, call->input_count - (size_t)scanned, &loop))
        return false;
    memcpy(loop.inputs, call->inputs, loop.carried * sizeof *call->inputs);
    for (int64_t pass = 0; pass < passes; pass++) {
        for (size_t i = 0; i < (size_t)scanned; i++) {
            struct onnx_value *inputs[2] = {call->inputs[loop.carried + i].tensor};
            int axis;
            if (!need_tensor(builder, call->inputs[loop.carried + i]) ||
                !infer_axis(onnx_integer_at(&call->node, "scan_input_axes", i, 0),
                            inputs[0]->shape.rank, &axis, builder->error))
                return false;
            if (i > 0 && inputs[0]->shape.sizes[axis] != passes)
                return FAIL(builder->error, "its scanned inputs differ in length");
            if ((passes = inputs[0]->shape.sizes[axis]) == 0)
                return FAIL(builder->error, "its scanned input is empty");
            bool backward = onnx_integer_at(&call->node, "scan_input_directions", i, 0);
            if (!(inputs[1] = builder_add_scalar(builder, ONNX_INT64,
                                                 (double)(backward ? passes - 1 - pass : pass))) ||
                !(loop.inputs[loop.carried + i].tensor =
                      add_step(builder, call, ONNX_Gather, inputs, 2, axis)))
                return false;
        }
        if (!run_pass(builder, &loop, call->input_count, 0))
            return false;
    }
    return finish_unrolling(builder, call, &loop, loop.inputs, loop.carried);
}

/* Makes the output a sequence, and returns its elements to be set; or NULL. */
static struct onnx_value **give_sequence(struct builder *builder, const struct call *call,
                                         size_t count) {
    struct onnx_value **elements = BUILDER_ALLOCATE(builder, struct onnx_value *, count);
    call->outputs[0] = (struct operand){.elements = elements, .count = count, .is_sequence = true};
    return elements;
}

static bool construct_sequence(struct builder *builder, const struct call *call) {
    struct onnx_value **elements = give_sequence(builder, call, call->input_count);
    for (size_t i = 0; elements && i < call->input_count; i++) {
        if (!need_tensor(builder, call->inputs[i]))
            return false;
        elements[i] = call->inputs[i].tensor;
    }
    return elements != NULL;
}

/* The place in the sequence that an input gives; by default the last. With `past_end`, the place
 * after the last element is one too. */
static bool find_position(struct builder *builder, const struct call *call, size_t input,
                          bool past_end, size_t *position) {
    const struct onnx_value *given = input_of(call, input).tensor;
    if (!need_sequence(builder, input_of(call, 0)))
        return false;
    if (given && !is_known(given))
        return infer_fail_unknown(given, "its position", builder->error);
    int64_t count = (int64_t)call->inputs[0].count, last = count - !past_end;
    int64_t stated = given ? onnx_to_integer(given->numbers[0]) : last;
    int64_t place = stated < 0 ? stated + count : stated;
    *position = (size_t)place;
    return (place >= 0 && place <= last) ||
           FAIL(builder->error, "position %" PRId64 " is outside a sequence of %" PRId64, stated,
                count);
}

static bool insert_element(struct builder *builder, const struct call *call) {
    size_t position = 0;
    struct operand old = input_of(call, 0);
    struct onnx_value **elements;
    if (!find_position(builder, call, 2, true, &position) ||
        !need_tensor(builder, input_of(call, 1)) ||
        !(elements = give_sequence(builder, call, old.count + 1)))
        return false;
    for (size_t i = 0; i < old.count; i++)
        elements[i + (i >= position)] = old.elements[i];
    elements[position] = call->inputs[1].tensor;
    return true;
}

static bool erase_element(struct builder *builder, const struct call *call) {
    size_t position = 0;
    struct operand old = input_of(call, 0);
    struct onnx_value **elements;
    if (!find_position(builder, call, 1, false, &position) ||
        !(elements = give_sequence(builder, call, old.count - 1)))
        return false;
    for (size_t i = 0; i + 1 < old.count; i++)
        elements[i] = old.elements[i + (i >= position)];
    return true;
}

static bool get_element(struct builder *builder, const struct call *call) {
    size_t position = 0;
    return find_position(builder, call, 1, false, &position) &&
           give_tensor(call, 0, call->inputs[0].elements[position]);
}

static bool get_length(struct builder *builder, const struct call *call) {
    return need_sequence(builder, input_of(call, 0)) &&
           give_tensor(call, 0,
                       builder_add_scalar(builder, ONNX_INT64, (double)call->inputs[0].count));
}

static bool concat_sequence(struct builder *builder, const struct call *call) {
    struct operand sequence = input_of(call, 0);
    int64_t axis = onnx_integer(&call->node, "axis", 0);
    return need_sequence(builder, sequence) &&
           give_tensor(
               call, 0,
               onnx_integer(&call->node, "new_axis", 0)
                   ? stack(builder, call, sequence.elements, sequence.count, axis)
                   : add_step(builder, call, ONNX_Concat, sequence.elements, sequence.count, axis));
}

/* The sizes of parts of `part` elements each, the last of which may be smaller. */
static struct onnx_value *make_part_sizes(struct builder *builder, int64_t whole, int64_t part) {
    if (part < 1 || whole / part > LIMIT_ONNX_NODES) {
        error_set(builder->error, "its parts must not be empty, nor over the limit of %d in number",
                  LIMIT_ONNX_NODES);
        return NULL;
    }
    int64_t count = (whole + part - 1) / part;
    double *numbers = BUILDER_ALLOCATE(builder, double, (size_t)count);
    struct onnx_value *sizes = numbers ? builder_add_scalar(builder, ONNX_INT64, 0) : NULL;
    if (!sizes)
        return NULL;
    for (int64_t i = 0; i < count; i++)
        numbers[i] = (double)MIN(part, whole - i * part);
    sizes->numbers = numbers;
    onnx_shape_add(&sizes->shape, count);
    return sizes;
}

static bool split_to_sequence(struct builder *builder, const struct call *call) {
    struct onnx_value *given = input_of(call, 1).tensor;
    struct onnx_value *inputs[2] = {input_of(call, 0).tensor, given};
    int axis;
    if (!need_tensor(builder, input_of(call, 0)) ||
        !infer_axis(onnx_integer(&call->node, "axis", 0), inputs[0]->shape.rank, &axis,
                    builder->error))
        return false;
    if (given && !given->numbers)
        return infer_fail_unknown(given, "the size of its parts", builder->error);
    if ((!given || given->shape.rank == 0) &&
        !(inputs[1] = make_part_sizes(builder, inputs[0]->shape.sizes[axis],
                                      given ? onnx_to_integer(given->numbers[0]) : 1)))
        return false;
    size_t count = (size_t)onnx_elements(&inputs[1]->shape);
    struct onnx_value **elements = give_sequence(builder, call, count);
    if (!elements || count == 0)
        return elements != NULL;
    struct onnx_node *split = builder_add_step(builder, call, ONNX_Split, inputs, 2, count, axis);
    bool keeps_axis = given || onnx_integer(&call->node, "keepdims", 1);
    for (size_t i = 0; split && i < count; i++)
        if (!(elements[i] =
                  keeps_axis ? split->outputs[i]
                             : add_step(builder, call, ONNX_Squeeze, &split->outputs[i], 1, axis)))
            return false;
    return split != NULL;
}

/* An optional is its element, or nothing. */
static bool pass_on(struct builder *builder, const struct call *call) {
    (void)builder;
    call->outputs[0] = input_of(call, 0);
    return true;
}

static bool has_element(struct builder *builder, const struct call *call) {
    struct operand optional = input_of(call, 0);
    return give_tensor(
        call, 0, builder_add_scalar(builder, ONNX_BOOL, optional.tensor || optional.is_sequence));
}

control_function *control_find(struct text type) {
    static const struct {
        const char *name;
        control_function *run;
    } CONTROLS[] = {
        {"If", run_if},
        {"Loop", run_loop},
        {"Scan", run_scan},
        {"SequenceEmpty", construct_sequence},
        {"SequenceConstruct", construct_sequence},
        {"SequenceInsert", insert_element},
        {"SequenceErase", erase_element},
        {"SequenceAt", get_element},
        {"SequenceLength", get_length},
        {"ConcatFromSequence", concat_sequence},
        {"SplitToSequence", split_to_sequence},
        {"Optional", pass_on},
        {"OptionalGetElement", pass_on},
        {"OptionalHasElement", has_element},
    };
    for (size_t i = 0; i < COUNT_OF(CONTROLS); i++)
        if (text_equals(type, text_of(CONTROLS[i].name)))
            return CONTROLS[i].run;
    return NULL;
}
