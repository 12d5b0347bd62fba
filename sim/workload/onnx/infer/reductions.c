/* Reductions and searches. Where a search's result depends on data, it takes its largest size. */
#include "sim/workload/onnx/infer/rules.h"

bool reduced_axes_of(const struct onnx_node *node, struct axes *axes, struct error *error) {
    int rank = node->inputs[0]->shape.rank;
    return axes_of(argument_of(node, 1, "axes"), rank,
                   onnx_integer(node, "noop_with_empty_axes", 0) ? 0 : rank, axes, error);
}

static bool set_reduced(struct inference *in, enum onnx_type type, const struct axes *axes) {
    const struct onnx_shape *old = shape_of(in, 0);
    struct onnx_shape shape = {0};
    for (int axis = 0; axis < old->rank; axis++)
        if (!axes->has[axis] || onnx_integer(in->node, "keepdims", 1))
            onnx_shape_add(&shape, axes->has[axis] ? 1 : old->sizes[axis]);
    return set_output(in, 0, type, &shape);
}

bool infer_reduce(struct inference *in) {
    struct axes axes;
    return reduced_axes_of(in->node, &axes, in->error) && set_reduced(in, type_of(in, 0), &axes);
}

bool infer_arg_reduce(struct inference *in) {
    struct axes axes;
    return axes_of(argument_of(in->node, SIZE_MAX, "axis"), shape_of(in, 0)->rank, 1, &axes,
                   in->error) &&
           set_reduced(in, ONNX_INT64, &axes);
}

bool infer_loss(struct inference *in) {
    bool keeps_each = text_equals(onnx_text(in->node, "reduction"), text_of("none"));
    return set_result(in, keeps_each ? shape_of(in, 1) : SCALAR) &&
           set_output(in, 1, type_of(in, 0), shape_of(in, 0));
}

bool infer_top_k(struct inference *in) {
    struct onnx_shape shape = *shape_of(in, 0);
    struct argument k = argument_of(in->node, 1, "k");
    int axis;
    if (!axis_of(in->node, -1, &axis, in->error))
        return false;
    if (k.count != 1)
        return FAIL(in->error, "\"k\" must be one number");
    in->is_upper_bound = k.unknown;
    if (k.numbers)
        shape.sizes[axis] = MIN(integer_at(k, 0), shape.sizes[axis]);
    return set_result(in, &shape) && set_output(in, 1, ONNX_INT64, &shape);
}

/* How many of an input's first `count` elements are not zero; at most, if they are unknown. */
static int64_t count_non_zero(struct inference *in, size_t input, int64_t count) {
    const double *numbers = small_numbers_of(in->node->inputs[input]);
    int64_t zeros = 0;
    in->is_upper_bound = !numbers;
    for (int64_t i = 0; numbers && i < count; i++)
        zeros += numbers[i] == 0;
    return count - zeros;
}

bool infer_non_zero(struct inference *in) {
    const struct onnx_shape *shape = shape_of(in, 0);
    return set_output(in, 0, ONNX_INT64,
                      SHAPE(MAX(shape->rank, 1), count_non_zero(in, 0, onnx_elements(shape))));
}

/* The input's shape and its `axis`; without that attribute, the input is flattened. */
static bool searched_axis(struct inference *in, struct onnx_shape *shape, int *axis) {
    bool has_axis = onnx_attribute(in->node, "axis");
    *shape = has_axis ? *shape_of(in, 0) : *SHAPE(onnx_elements(shape_of(in, 0)));
    *axis = 0;
    return !has_axis || axis_of(in->node, 0, axis, in->error);
}

bool infer_compress(struct inference *in) {
    struct onnx_shape shape;
    int axis;
    if (!searched_axis(in, &shape, &axis))
        return false;
    shape.sizes[axis] =
        count_non_zero(in, 1, MIN(shape.sizes[axis], onnx_elements(shape_of(in, 1))));
    return set_result(in, &shape);
}

bool infer_unique(struct inference *in) {
    struct onnx_shape shape;
    int axis;
    if (!searched_axis(in, &shape, &axis))
        return false;
    in->is_upper_bound = true;
    for (size_t i = 1; i <= 3; i++)
        set_output(in, i, ONNX_INT64, SHAPE(shape.sizes[axis]));
    return set_result(in, &shape);
}

/* The scores are batch × classes × boxes. */
bool infer_suppression(struct inference *in) {
    struct argument most = argument_of(in->node, 2, "max_output_boxes_per_class");
    const struct onnx_shape *scores = shape_of(in, 1);
    if (!need_rank(in->node, 0, 3, 3, in->error) || !need_rank(in->node, 1, 3, 3, in->error))
        return false;
    int64_t kept = most.unknown ? INT32_MAX : most.count ? MAX(integer_at(most, 0), 0) : 0;
    in->is_upper_bound = true;
    return set_output(in, 0, ONNX_INT64,
                      SHAPE(onnx_product(scores, 0, 2) * MIN(kept, scores->sizes[2]), 3));
}
