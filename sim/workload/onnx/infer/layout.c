/* Operators that view, move or pick elements. */
#include "sim/workload/onnx/infer/rules.h"

bool infer_reshape(struct inference *in) {
    const struct onnx_shape *old = shape_of(in, 0);
    struct onnx_shape stated, shape;
    if (!need_shape(in, 1, "shape", &stated))
        return false;
    shape = stated;
    int open_axis = -1;
    bool is_valid = true;
    int64_t product = 1, elements = onnx_elements(old);
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t *size = &shape.sizes[axis];
        if (*size == 0 && axis < old->rank && !onnx_integer(in->node, "allowzero", 0))
            *size = old->sizes[axis];
        if (*size == -1 && open_axis < 0)
            open_axis = axis;
        else
            is_valid &= *size >= 0 && !__builtin_mul_overflow(product, *size, &product);
    }
    if (is_valid && open_axis >= 0) {
        shape.sizes[open_axis] = product ? elements / product : 0;
        product *= shape.sizes[open_axis];
    }
    /* A bound need not divide evenly. */
    if (!is_valid || (product != elements && !in->node->inputs[0]->is_upper_bound))
        return FAIL(in->error, "%s cannot be reshaped to %s", onnx_shape_text(old).text,
                    onnx_shape_text(&stated).text);
    return set_result(in, &shape);
}

bool infer_flatten(struct inference *in) {
    const struct onnx_shape *old = shape_of(in, 0);
    int axis = old->rank;
    return (onnx_integer(in->node, "axis", 1) == axis || axis_of(in->node, 1, &axis, in->error)) &&
           set_result(in, SHAPE(onnx_product(old, 0, axis), onnx_product(old, axis, old->rank)));
}

bool infer_squeeze(struct inference *in) {
    const struct onnx_value *input = in->node->inputs[0];
    struct onnx_shape shape = {0};
    struct axes axes;
    if (!axes_of(argument_of(in->node, 1, "axes"), input->shape.rank, 0, &axes, in->error))
        return false;
    for (int axis = 0; axis < input->shape.rank; axis++) {
        int64_t size = input->shape.sizes[axis];
        if (axes.has[axis] && size != 1 && !input->is_upper_bound)
            return FAIL(in->error, "axis %d of %s is not 1", axis,
                        onnx_shape_text(&input->shape).text);
        if (axes.count ? !axes.has[axis] : size != 1)
            onnx_shape_add(&shape, size);
    }
    return set_result(in, &shape);
}

bool infer_unsqueeze(struct inference *in) {
    const struct onnx_shape *old = shape_of(in, 0);
    struct argument added = argument_of(in->node, 1, "axes");
    struct axes axes;
    if (added.count > (size_t)(LIMIT_ONNX_RANK - old->rank))
        return FAIL(in->error, "its shape is over the limit of %d axes", LIMIT_ONNX_RANK);
    struct onnx_shape shape = {old->rank + (int)added.count, {0}};
    if (!axes_of(added, shape.rank, 0, &axes, in->error))
        return false;
    for (int axis = 0, next = 0; axis < shape.rank; axis++)
        shape.sizes[axis] = axes.has[axis] ? 1 : old->sizes[next++];
    return set_result(in, &shape);
}

bool permutation_of(const struct onnx_node *node, struct axes *order, struct error *error) {
    int rank = node->inputs[0]->shape.rank;
    if (!axes_of(argument_of(node, SIZE_MAX, "perm"), rank, 0, order, error))
        return false;
    if (order->count == 0)
        for (; order->count < rank; order->count++)
            order->items[order->count] = rank - 1 - order->count;
    return order->count == rank ||
           FAIL(error, "\"perm\" has %d axes, and its input %d", order->count, rank);
}

bool infer_transpose(struct inference *in) {
    struct onnx_shape shape = {0};
    struct axes order;
    if (!permutation_of(in->node, &order, in->error))
        return false;
    for (int i = 0; i < order.count; i++)
        onnx_shape_add(&shape, shape_of(in, 0)->sizes[order.items[i]]);
    return set_result(in, &shape);
}

/* Joins the inputs from `first`, `step` apart. PyTorch lets an empty tensor of any shape join. */
static bool concatenate(struct inference *in, size_t first, size_t step) {
    const struct onnx_node *node = in->node;
    size_t widest = first;
    for (size_t i = first; i < node->input_count; i += step) {
        if (!need_rank(node, i, 1, ANY_RANK, in->error))
            return false;
        if (onnx_elements(shape_of(in, widest)) == 0 &&
            (onnx_elements(shape_of(in, i)) > 0 ||
             shape_of(in, i)->rank > shape_of(in, widest)->rank))
            widest = i;
    }
    struct onnx_shape shape = *shape_of(in, widest);
    int axis;
    if (!infer_axis(onnx_integer(node, "axis", 1), shape.rank, &axis, in->error))
        return false;
    int64_t length = 0;
    for (size_t i = first; i < node->input_count; i += step) {
        const struct onnx_shape *part = shape_of(in, i);
        bool is_bound = node->inputs[i]->is_upper_bound || node->inputs[widest]->is_upper_bound;
        bool fits = part->rank == shape.rank;
        for (int other = 0; fits && other < shape.rank; other++)
            fits = other == axis || part->sizes[other] == shape.sizes[other] || is_bound;
        if (fits)
            length += part->sizes[axis];
        else if (onnx_elements(part) > 0)
            return fail_mismatch(node, i, widest, in->error);
    }
    shape.sizes[axis] = length;
    return set_output(in, 0, type_of(in, widest), &shape);
}

bool infer_concat(struct inference *in) {
    return concatenate(in, 0, 1);
}

bool infer_qlinear_concat(struct inference *in) {
    return concatenate(in, 2, 3);
}

bool infer_split(struct inference *in) {
    struct onnx_shape shape = *shape_of(in, 0);
    struct argument parts;
    int axis;
    if (!axis_of(in->node, 0, &axis, in->error) || !need_argument(in, 1, "split", 0, &parts))
        return false;
    size_t count = in->node->output_count;
    if (parts.count && parts.count != count)
        return FAIL(in->error, "it has %zu sizes for %zu outputs", parts.count, count);
    int64_t whole = shape.sizes[axis], left = whole;
    int64_t even = (whole + (int64_t)count - 1) / (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        shape.sizes[axis] = parts.count ? integer_at(parts, i) : MIN(even, left);
        left -= shape.sizes[axis];
        set_output(in, i, type_of(in, 0), &shape);
    }
    return left == 0 || in->node->inputs[0]->is_upper_bound ||
           FAIL(in->error, "its parts add up to %" PRId64 ", and the axis has %" PRId64,
                whole - left, whole);
}

bool slice_of(const struct onnx_node *node, struct slice *slice, struct error *error) {
    struct argument starts = argument_of(node, 1, "starts"), ends = argument_of(node, 2, "ends");
    struct argument steps = argument_of(node, 4, "steps");
    struct axes axes;
    *slice = (struct slice){.shape = node->inputs[0]->shape};
    for (int axis = 0; axis < slice->shape.rank; axis++)
        slice->steps[axis] = 1;
    if (!axes_of(argument_of(node, 3, "axes"), slice->shape.rank,
                 (int)MIN(starts.count, LIMIT_ONNX_RANK), &axes, error))
        return false;
    if (starts.count != (size_t)axes.count || ends.count != starts.count ||
        (steps.count && steps.count != starts.count))
        return FAIL(error, "its starts, ends, axes and steps differ in number");
    if (steps.unknown)
        return infer_fail_unknown(steps.unknown, "its shape", error);
    slice->is_upper_bound = starts.unknown || ends.unknown;
    for (size_t i = 0; i < starts.count; i++) {
        int axis = axes.items[i];
        int64_t size = slice->shape.sizes[axis], step = steps.count ? integer_at(steps, i) : 1;
        if (step == 0)
            return FAIL(error, "its step is 0");
        int64_t farthest = step > 0 ? INT32_MAX : -INT32_MAX;
        int64_t start = starts.unknown ? -farthest : integer_at(starts, i);
        int64_t end = ends.unknown ? farthest : integer_at(ends, i);
        int64_t last = step > 0 ? size : size - 1;
        start = MIN(MAX(start < 0 ? start + size : start, 0), last);
        end = MIN(MAX(end < 0 ? end + size : end, step > 0 ? 0 : -1), last);
        slice->starts[axis] = start;
        slice->steps[axis] = step;
        slice->shape.sizes[axis] = MAX((end - start + step + (step > 0 ? -1 : 1)) / step, 0);
    }
    return true;
}

bool infer_slice(struct inference *in) {
    struct slice slice;
    if (!slice_of(in->node, &slice, in->error))
        return false;
    in->is_upper_bound = slice.is_upper_bound;
    return set_result(in, &slice.shape);
}

bool infer_expand(struct inference *in) {
    struct onnx_shape shape;
    return need_shape(in, 1, "shape", &shape) && broadcast(in, &shape, shape_of(in, 0)) &&
           set_result(in, &shape);
}

bool infer_tile(struct inference *in) {
    struct onnx_shape shape;
    if (!need_shape(in, 1, "repeats", &shape))
        return false;
    if (!need_rank(in->node, 0, shape.rank, shape.rank, in->error))
        return false;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.sizes[axis] *= shape_of(in, 0)->sizes[axis];
    return set_result(in, &shape);
}

bool padding_of(const struct onnx_node *node, struct padding *padding, struct error *error) {
    struct argument pads = argument_of(node, 1, "pads");
    int rank = node->inputs[0]->shape.rank;
    struct axes axes;
    *padding = (struct padding){0};
    if (pads.unknown)
        return infer_fail_unknown(pads.unknown, "its shape", error);
    if (!axes_of(argument_of(node, 3, "axes"), rank, rank, &axes, error))
        return false;
    size_t count = (size_t)axes.count;
    if (pads.count != 2 * count)
        return FAIL(error, "it has %zu pads for %zu axes", pads.count, count);
    for (size_t i = 0; i < count; i++) {
        padding->before[axes.items[i]] = integer_at(pads, i);
        padding->after[axes.items[i]] = integer_at(pads, count + i);
    }
    return true;
}

bool infer_pad(struct inference *in) {
    struct onnx_shape shape = *shape_of(in, 0);
    struct padding padding;
    if (!padding_of(in->node, &padding, in->error))
        return false;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.sizes[axis] += padding.before[axis] + padding.after[axis];
    return set_result(in, &shape);
}

bool infer_center_crop_pad(struct inference *in) {
    struct onnx_shape shape = *shape_of(in, 0);
    struct argument sizes;
    struct axes axes;
    if (!axes_of(argument_of(in->node, SIZE_MAX, "axes"), shape.rank, shape.rank, &axes,
                 in->error) ||
        !need_argument(in, 1, "shape", (size_t)axes.count, &sizes))
        return false;
    for (int i = 0; i < axes.count; i++)
        shape.sizes[axes.items[i]] = integer_at(sizes, (size_t)i);
    return set_result(in, &shape);
}

/* Gives the block's side, which must divide the channels or else the height and the width. */
static bool need_block(struct inference *in, bool divides_channels, int64_t *side) {
    const int64_t *sizes = shape_of(in, 0)->sizes;
    *side = onnx_integer(in->node, "blocksize", 0);
    return need_rank(in->node, 0, 4, 4, in->error) &&
           ((*side > 0 && *side <= UINT16_MAX &&
             (divides_channels ? sizes[1] % (*side * *side) == 0
                               : sizes[2] % *side == 0 && sizes[3] % *side == 0)) ||
            FAIL(in->error, "a blocksize of %" PRId64 " does not fit %s", *side,
                 onnx_shape_text(shape_of(in, 0)).text));
}

bool infer_depth_to_space(struct inference *in) {
    const int64_t *old = shape_of(in, 0)->sizes;
    int64_t side;
    return need_block(in, true, &side) &&
           set_result(in, SHAPE(old[0], old[1] / side / side, old[2] * side, old[3] * side));
}

bool infer_space_to_depth(struct inference *in) {
    const int64_t *old = shape_of(in, 0)->sizes;
    int64_t side;
    return need_block(in, false, &side) &&
           set_result(in, SHAPE(old[0], old[1] * side * side, old[2] / side, old[3] / side));
}

bool infer_col2im(struct inference *in) {
    struct onnx_shape image, block, shape = *shape_of(in, 0);
    if (!need_rank(in->node, 0, 3, 3, in->error) || !need_shape(in, 1, "image_shape", &image) ||
        !need_shape(in, 2, "block_shape", &block))
        return false;
    for (int axis = 0; axis < block.rank; axis++)
        shape.sizes[1] /= MAX(block.sizes[axis], 1);
    shape.rank = 2;
    shape_add_axes(&shape, &image, 0, image.rank);
    return set_result(in, &shape);
}

/* The data's shape, with the indices' in place of one axis. */
static struct onnx_shape gathered(const struct onnx_shape *data, int axis,
                                  const struct onnx_shape *indices) {
    struct onnx_shape shape = {0};
    shape_add_axes(&shape, data, 0, axis);
    shape_add_axes(&shape, indices, 0, indices->rank);
    shape_add_axes(&shape, data, axis + 1, data->rank);
    return shape;
}

bool infer_gather(struct inference *in) {
    int axis;
    if (!axis_of(in->node, 0, &axis, in->error))
        return false;
    struct onnx_shape shape = gathered(shape_of(in, 0), axis, shape_of(in, 1));
    return set_result(in, &shape);
}

/* A table of uint8 holds several narrower numbers in each byte. */
bool infer_gather_quantised(struct inference *in) {
    struct onnx_shape table = *shape_of(in, 0);
    int axis;
    if (!infer_axis(onnx_integer(in->node, "gather_axis", 0), table.rank, &axis, in->error))
        return false;
    if (type_of(in, 0) == ONNX_UINT8)
        table.sizes[table.rank - 1] *= 8 / MAX(onnx_integer(in->node, "bits", 4), 1);
    struct onnx_shape shape = gathered(&table, axis, shape_of(in, 1));
    return set_output(in, 0, type_of(in, 2), &shape);
}

bool infer_gather_elements(struct inference *in) {
    int axis, rank = shape_of(in, 0)->rank;
    return axis_of(in->node, 0, &axis, in->error) &&
           need_rank(in->node, 1, rank, rank, in->error) && set_result(in, shape_of(in, 1));
}

bool infer_gather_nd(struct inference *in) {
    const struct onnx_shape *data = shape_of(in, 0), *indices = shape_of(in, 1);
    if (!need_rank(in->node, 1, 1, ANY_RANK, in->error))
        return false;
    int64_t used = onnx_integer(in->node, "batch_dims", 0) + indices->sizes[indices->rank - 1];
    if (used < 0 || used > data->rank)
        return fail_mismatch(in->node, 1, 0, in->error);
    struct onnx_shape shape = {0};
    shape_add_axes(&shape, indices, 0, indices->rank - 1);
    shape_add_axes(&shape, data, (int)used, data->rank);
    return set_result(in, &shape);
}

bool infer_one_hot(struct inference *in) {
    const struct onnx_shape *indices = shape_of(in, 0);
    struct onnx_shape shape = {0};
    struct argument depth;
    int axis;
    if (!need_argument(in, 1, "depth", 1, &depth) ||
        !infer_axis(onnx_integer(in->node, "axis", -1), indices->rank + 1, &axis, in->error))
        return false;
    shape_add_axes(&shape, indices, 0, axis);
    onnx_shape_add(&shape, integer_at(depth, 0));
    shape_add_axes(&shape, indices, axis, indices->rank);
    return set_output(in, 0, type_of(in, 2), &shape);
}
