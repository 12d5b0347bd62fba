/* What the rules are written with. */
#include "sim/workload/onnx/infer/rules.h"

void shape_add_axes(struct onnx_shape *shape, const struct onnx_shape *from, int first, int end) {
    for (int axis = first; axis < end; axis++)
        onnx_shape_add(shape, from->sizes[axis]);
}

bool set_output(struct inference *in, size_t index, enum onnx_type type,
                const struct onnx_shape *shape) {
    if (index < in->node->output_count) {
        in->node->outputs[index]->type = type;
        in->node->outputs[index]->shape = *shape;
    }
    return true;
}

bool set_result(struct inference *in, const struct onnx_shape *shape) {
    return set_output(in, 0, type_of(in, 0), shape);
}

bool need_rank(const struct onnx_node *node, size_t input, int least, int most,
               struct error *error) {
    const struct onnx_value *value = onnx_input(node, input);
    if (!value)
        return FAIL(error, "input %zu is missing", input);
    bool is_short = value->shape.rank < least;
    return (!is_short && value->shape.rank <= most) ||
           FAIL(error, "\"%.*s\" is %s, and must have %s%d axes", TEXT_SHOWN(value->name),
                onnx_shape_text(&value->shape).text,
                least == most ? ""
                : is_short    ? "at least "
                              : "at most ",
                is_short ? least : most);
}

bool fail_mismatch(const struct onnx_node *node, size_t first, size_t second, struct error *error) {
    const struct onnx_value *a = node->inputs[first], *b = node->inputs[second];
    return FAIL(error, "\"%.*s\" is %s, which does not fit \"%.*s\", %s", TEXT_SHOWN(a->name),
                onnx_shape_text(&a->shape).text, TEXT_SHOWN(b->name),
                onnx_shape_text(&b->shape).text);
}

bool broadcast(struct inference *in, struct onnx_shape *shape, const struct onnx_shape *other) {
    bool has_bound = false;
    for (size_t i = 0; i < MIN(in->node->input_count, 3); i++)
        has_bound |= in->node->inputs[i] && in->node->inputs[i]->is_upper_bound;
    struct onnx_shape wide = {MAX(shape->rank, other->rank), {0}};
    for (int back = 1; back <= wide.rank; back++) {
        int64_t a = back <= shape->rank ? shape->sizes[shape->rank - back] : 1;
        int64_t b = back <= other->rank ? other->sizes[other->rank - back] : 1;
        /* Two bounds on one size may differ, and then the lower holds. */
        if (a != b && a != 1 && b != 1 && !has_bound)
            return FAIL(in->error, "the shapes %s and %s do not broadcast",
                        onnx_shape_text(shape).text, onnx_shape_text(other).text);
        wide.sizes[wide.rank - back] = a == 1 ? b : b == 1 ? a : MIN(a, b);
    }
    *shape = wide;
    return true;
}

struct argument argument_of(const struct onnx_node *node, size_t input, const char *name) {
    const struct onnx_attribute *attribute = onnx_attribute(node, name);
    const struct onnx_value *value = onnx_input(node, input);
    if (attribute)
        return (struct argument){attribute->numbers, attribute->count, NULL};
    size_t count = value ? (size_t)onnx_elements(&value->shape) : 0;
    return count ? (struct argument){value->numbers, count, value->numbers ? NULL : value}
                 : (struct argument){0};
}

bool need_argument(struct inference *in, size_t input, const char *name, size_t least,
                   struct argument *argument) {
    *argument = argument_of(in->node, input, name);
    if (argument->unknown)
        return infer_fail_unknown(argument->unknown, "its shape", in->error);
    return argument->count >= least ||
           FAIL(in->error, "\"%s\" has %zu numbers, and needs %zu", name, argument->count, least);
}

bool need_shape(struct inference *in, size_t input, const char *name, struct onnx_shape *shape) {
    struct argument sizes;
    if (!need_argument(in, input, name, 0, &sizes))
        return false;
    if (sizes.count > LIMIT_ONNX_RANK)
        return FAIL(in->error, "\"%s\" is over the limit of %d axes", name, LIMIT_ONNX_RANK);
    *shape = (struct onnx_shape){0};
    for (size_t i = 0; i < sizes.count; i++)
        onnx_shape_add(shape, integer_at(sizes, i));
    return true;
}

bool infer_axis(int64_t stated, int rank, int *axis, struct error *error) {
    *axis = (int)(stated < 0 ? stated + rank : stated);
    return (*axis >= 0 && *axis < rank) ||
           FAIL(error, "axis %" PRId64 " is outside a tensor of %d axes", stated, rank);
}

bool axis_of(const struct onnx_node *node, int64_t otherwise, int *axis, struct error *error) {
    return infer_axis(onnx_integer(node, "axis", otherwise), node->inputs[0]->shape.rank, axis,
                      error);
}

bool axes_of(struct argument argument, int rank, int otherwise, struct axes *axes,
             struct error *error) {
    *axes = (struct axes){0};
    if (argument.unknown)
        return infer_fail_unknown(argument.unknown, "its list of axes", error);
    for (size_t i = 0; i < (argument.count ? argument.count : (size_t)otherwise); i++) {
        int axis;
        if (!infer_axis(argument.count ? integer_at(argument, i) : (int64_t)i, rank, &axis, error))
            return false;
        if (axes->has[axis])
            return FAIL(error, "axis %d is named twice", axis);
        axes->has[axis] = true;
        axes->items[axes->count++] = axis;
    }
    return true;
}

/* The input of a node that keeps it from being folded, or NULL. */
static const struct onnx_value *first_unknown_input(const struct onnx_node *node) {
    for (size_t i = 0; node && i < node->input_count; i++)
        if (node->inputs[i] && !node->inputs[i]->numbers)
            return node->inputs[i];
    return NULL;
}

bool infer_fail_unknown(const struct onnx_value *value, const char *what, struct error *error) {
    /* Go back through the shape arithmetic, to the earliest single number that would do. */
    const struct onnx_value *single = NULL, *earliest = value;
    for (const struct onnx_value *step = value;
         step && onnx_elements(&step->shape) <= MOST_FOLDED_ELEMENTS;
         step = step->producer && step->producer->is_foldable ? first_unknown_input(step->producer)
                                                              : NULL) {
        earliest = step;
        single = onnx_elements(&step->shape) == 1 ? step : single;
    }
    if (earliest->is_initializer)
        return FAIL(error,
                    "%s depends on the tensor \"%.*s\", whose elements the file lacks; put its "
                    "external data beside the model",
                    what, TEXT_SHOWN(earliest->name));
    if (single)
        return FAIL(error, "%s depends on the data in \"%.*s\"; give its value with --dim %.*s=N",
                    what, TEXT_SHOWN(single->name), TEXT_SHOWN(single->name));
    return FAIL(error,
                "%s depends on the data in \"%.*s\"; export the model with that as a constant",
                what, TEXT_SHOWN(earliest->name));
}
