/* Operators that keep or broadcast their inputs' shapes: arithmetic, casts and normalisation. */
#include "sim/workload/onnx/infer/rules.h"

bool infer_same(struct inference *in) {
    return set_result(in, shape_of(in, 0));
}

bool infer_along_axis(struct inference *in) {
    int axis;
    return axis_of(in->node, -1, &axis, in->error) && infer_same(in);
}

bool infer_dropout(struct inference *in) {
    return infer_same(in) &&
           set_output(in, 1, in->node->opset < 10 ? type_of(in, 0) : ONNX_BOOL, shape_of(in, 0));
}

bool infer_cast(struct inference *in) {
    return set_output(in, 0, onnx_type_of(onnx_integer(in->node, "to", 0)), shape_of(in, 0));
}

bool infer_cast_like(struct inference *in) {
    in->node->is_constant = in->node->inputs[0]->is_constant;
    return set_output(in, 0, type_of(in, 1), shape_of(in, 0));
}

bool infer_split_gelu(struct inference *in) {
    struct onnx_shape shape = *shape_of(in, 0);
    if (!need_rank(in->node, 0, 1, ANY_RANK, in->error))
        return false;
    shape.sizes[shape.rank - 1] /= 2;
    return set_result(in, &shape);
}

static bool broadcast_all(struct inference *in, enum onnx_type type) {
    struct onnx_shape shape = *shape_of(in, 0);
    /* Before opset 7 the second input was fitted to the first, by other rules. */
    bool is_early = onnx_integer(in->node, "broadcast", 0);
    for (size_t i = 1; i < in->node->input_count; i++)
        if (!need_rank(in->node, i, 0, ANY_RANK, in->error) ||
            (!is_early && !broadcast(in, &shape, shape_of(in, i))))
            return false;
    return set_output(in, 0, type, &shape);
}

bool infer_broadcast(struct inference *in) {
    return broadcast_all(in, type_of(in, 0));
}

bool infer_predicate(struct inference *in) {
    return broadcast_all(in, ONNX_BOOL);
}

bool infer_where(struct inference *in) {
    return broadcast_all(in, type_of(in, 1));
}

/* In quantised forms each tensor is followed by its scale and its zero point. */
bool infer_qlinear_broadcast(struct inference *in) {
    struct onnx_shape shape = *shape_of(in, 0);
    return need_rank(in->node, 3, 0, ANY_RANK, in->error) &&
           broadcast(in, &shape, shape_of(in, 3)) && set_result(in, &shape);
}

bool infer_qlinear_where(struct inference *in) {
    struct onnx_shape shape = *shape_of(in, 0);
    return need_rank(in->node, 4, 0, ANY_RANK, in->error) &&
           broadcast(in, &shape, shape_of(in, 1)) && broadcast(in, &shape, shape_of(in, 4)) &&
           set_output(in, 0, type_of(in, 1), &shape);
}

/* An attribute of 0 is one that is not given. */
static enum onnx_type output_type(const struct inference *in, enum onnx_type otherwise) {
    int64_t stated = onnx_integer(in->node, "output_dtype", 0);
    return stated ? onnx_type_of(stated) : otherwise;
}

bool infer_quantise(struct inference *in) {
    enum onnx_type type = onnx_input(in->node, 2) ? type_of(in, 2) : output_type(in, ONNX_UINT8);
    return set_output(in, 0, type, shape_of(in, 0));
}

bool infer_dequantise(struct inference *in) {
    return set_output(in, 0, output_type(in, type_of(in, 1)), shape_of(in, 0));
}

bool infer_dynamic_quantise(struct inference *in) {
    return set_output(in, 0, ONNX_UINT8, shape_of(in, 0)) &&
           set_output(in, 1, ONNX_FLOAT, SCALAR) && set_output(in, 2, ONNX_UINT8, SCALAR);
}

/* The outputs after the first are statistics for training, one for each channel. */
bool infer_batch_norm(struct inference *in) {
    for (size_t i = 1; i <= 4; i++)
        set_output(in, i, type_of(in, 3), shape_of(in, 3));
    return need_rank(in->node, 0, 1, ANY_RANK, in->error) && infer_same(in);
}

/* SkipGroupNorm also gives the sum that it normalised. */
bool infer_channel_norm(struct inference *in) {
    return need_rank(in->node, 0, 2, ANY_RANK, in->error) && infer_same(in) &&
           set_output(in, 1, type_of(in, 0), shape_of(in, 0));
}

/* Outputs 1 and 2 are the mean and the inverse deviation. */
bool infer_layer_norm(struct inference *in) {
    struct onnx_shape statistics = *shape_of(in, 0);
    enum onnx_type type = onnx_type_of(onnx_integer(in->node, "stash_type", ONNX_FLOAT));
    int axis;
    if (!axis_of(in->node, -1, &axis, in->error))
        return false;
    for (; axis < statistics.rank; axis++)
        statistics.sizes[axis] = 1;
    return infer_same(in) && set_output(in, 1, type, &statistics) &&
           set_output(in, 2, type, &statistics);
}

bool infer_skip_layer_norm(struct inference *in) {
    return infer_layer_norm(in) && set_output(in, 3, type_of(in, 0), shape_of(in, 0));
}

/* It takes token ids and, as input 2, the table of words. It also gives each sequence's length, and
 * the sum that it normalised. */
bool infer_embed_layer_norm(struct inference *in) {
    if (!need_rank(in->node, 0, 2, 2, in->error) || !need_rank(in->node, 2, 2, 2, in->error))
        return false;
    struct onnx_shape shape = *shape_of(in, 0);
    onnx_shape_add(&shape, shape_of(in, 2)->sizes[1]);
    return set_output(in, 0, type_of(in, 2), &shape) &&
           set_output(in, 1, ONNX_INT32, SHAPE(shape.sizes[0])) &&
           set_output(in, 2, type_of(in, 2), &shape);
}
