/* Convolutions, pools and resampling. */
#include <math.h>

#include "sim/workload/onnx/infer/rules.h"

static bool is_channels_last(const struct onnx_node *node) {
    return node->type == ONNX_MS_NhwcConv || node->type == ONNX_MS_NhwcMaxPool ||
           onnx_integer(node, "channels_last", 0);
}

static bool is_global(const struct onnx_node *node) {
    return strstr(onnx_operator_name(node->type), "Global") != NULL;
}

static int64_t divide_up(int64_t dividend, int64_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

/* An odd total puts the extra one last, except under SAME_LOWER. */
static void share_padding(struct onnx_window_axis *axis, int64_t total, struct text auto_pad) {
    total = MAX(total, 0);
    axis->pad_before = text_equals(auto_pad, text_of("SAME_LOWER")) ? total - total / 2 : total / 2;
    axis->pad_after = total - axis->pad_before;
}

static bool size_axis(const struct onnx_node *node, struct onnx_window_axis *axis, size_t index,
                      size_t rank, struct error *error) {
    struct text auto_pad = onnx_text(node, "auto_pad");
    bool is_same = text_match(auto_pad, "SAME_UPPER|SAME_LOWER");
    int64_t span = (axis->kernel - 1) * axis->dilation + 1;
    if (axis->kernel < 1 || axis->stride < 1 || axis->dilation < 1 || span > LIMIT_DIMENSION ||
        axis->pad_before < 0 || axis->pad_after < 0)
        return FAIL(error,
                    "its kernel, strides and dilations must be from 1 to %d, and its pads "
                    "at least 0",
                    LIMIT_DIMENSION);
    if (node->type == ONNX_ConvTranspose || node->type == ONNX_MaxUnpool) {
        int64_t full = (axis->input - 1) * axis->stride + span +
                       onnx_integer_at(node, "output_padding", index, 0);
        struct argument stated = argument_of(node, SIZE_MAX, "output_shape");
        axis->output = stated.count >= rank ? integer_at(stated, stated.count - rank + index)
                       : is_same            ? axis->input * axis->stride
                                            : full - axis->pad_before - axis->pad_after;
        if (is_same || stated.count >= rank)
            share_padding(axis, full - axis->output, auto_pad);
        return true;
    }
    if (is_same) {
        axis->output = divide_up(axis->input, axis->stride);
        share_padding(axis, (axis->output - 1) * axis->stride + span - axis->input, auto_pad);
        return true;
    }
    int64_t room = axis->input + axis->pad_before + axis->pad_after - span;
    bool rounds_up = onnx_integer(node, "ceil_mode", 0);
    if (room < (rounds_up ? 1 - axis->stride : 0))
        return FAIL(error, "its window of %" PRId64 " is larger than its padded input of %" PRId64,
                    span, room + span);
    axis->output = (rounds_up ? divide_up(room, axis->stride) : room / axis->stride) + 1;
    /* A window that would start in the last padding is dropped. */
    axis->output -=
        rounds_up && (axis->output - 1) * axis->stride >= axis->input + axis->pad_before;
    return true;
}

bool onnx_window(const struct onnx_node *node, const struct onnx_value *weights,
                 struct onnx_window *window, struct error *error) {
    if (!need_rank(node, 0, 3, ANY_RANK, error))
        return false;
    const struct onnx_shape *input = &node->inputs[0]->shape;
    size_t rank = (size_t)input->rank - 2, first = is_channels_last(node) ? 1 : 2;
    bool has_pads = !text_match(onnx_text(node, "auto_pad"), "VALID");
    window->rank = (int)rank;
    for (size_t i = 0; i < rank; i++) {
        int64_t size = input->sizes[first + i];
        window->axes[i] = (struct onnx_window_axis){
            .input = size,
            .kernel = weights
                          ? weights->shape.sizes[(node->type == ONNX_MS_NhwcConv ? 1 : 2) + i]
                          : onnx_integer_at(node, "kernel_shape", i, is_global(node) ? size : 0),
            .stride = onnx_integer_at(node, "strides", i, 1),
            .dilation = onnx_integer_at(node, "dilations", i, 1),
            .pad_before = has_pads ? onnx_integer_at(node, "pads", i, 0) : 0,
            .pad_after = has_pads ? onnx_integer_at(node, "pads", rank + i, 0) : 0,
        };
        if (!size_axis(node, &window->axes[i], i, rank, error))
            return false;
    }
    return true;
}

static int channel_axis(const struct onnx_node *node) {
    return is_channels_last(node) ? node->inputs[0]->shape.rank - 1 : 1;
}

/* The input's shape, with the window's outputs along the spatial axes. */
static bool slide_window(struct inference *in, const struct onnx_value *weights,
                         struct onnx_shape *shape) {
    struct onnx_window window;
    if (!onnx_window(in->node, weights, &window, in->error))
        return false;
    *shape = *shape_of(in, 0);
    for (int i = 0; i < window.rank; i++)
        shape->sizes[(is_channels_last(in->node) ? 1 : 2) + i] = window.axes[i].output;
    return true;
}

static bool convolve(struct inference *in, size_t weights_input, enum onnx_type type) {
    const struct onnx_node *node = in->node;
    const int64_t *weights = shape_of(in, weights_input)->sizes;
    int rank = shape_of(in, 0)->rank;
    struct onnx_shape shape;
    if (!need_rank(node, weights_input, rank, rank, in->error) ||
        !slide_window(in, node->inputs[weights_input], &shape))
        return false;
    int64_t groups = onnx_integer(node, "group", 1), *channels = &shape.sizes[channel_axis(node)];
    int64_t grouped = weights[node->type == ONNX_MS_NhwcConv ? rank - 1 : 1] * groups;
    bool is_transposed = node->type == ONNX_ConvTranspose;
    if (groups < 1 || weights[0] % groups != 0 ||
        *channels != (is_transposed ? weights[0] : grouped))
        return fail_mismatch(node, 0, weights_input, in->error);
    *channels = is_transposed ? grouped : weights[0];
    return set_output(in, 0, type, &shape);
}

bool infer_conv(struct inference *in) {
    return convolve(in, 1, type_of(in, 0));
}

bool infer_integer_conv(struct inference *in) {
    return convolve(in, 1, ONNX_INT32);
}

bool infer_qlinear_conv(struct inference *in) {
    return convolve(in, 3, type_of(in, 7));
}

bool infer_pool(struct inference *in) {
    struct onnx_shape shape;
    return slide_window(in, NULL, &shape) && set_result(in, &shape) &&
           set_output(in, 1, ONNX_INT64, &shape);
}

bool infer_unpool(struct inference *in) {
    struct onnx_shape shape;
    return slide_window(in, NULL, &shape) &&
           (!onnx_input(in->node, 2) || need_shape(in, 2, "output_shape", &shape)) &&
           set_result(in, &shape);
}

/* The one scale that makes the image fit inside the sizes, or cover them. */
static double common_scale(const struct onnx_shape *shape, const struct axes *axes,
                           struct argument sizes, bool fits_inside) {
    double scale = fits_inside ? INFINITY : 0;
    for (int i = 0; i < axes->count; i++) {
        double own = sizes.numbers[i] / (double)MAX(shape->sizes[axes->items[i]], 1);
        scale = fits_inside ? MIN(scale, own) : MAX(scale, own);
    }
    return scale;
}

/* Upsample, and Resize at opset 10, have no region of interest before their scales. */
bool infer_resize(struct inference *in) {
    struct onnx_shape shape = *shape_of(in, 0);
    struct argument sizes, scales = {0};
    struct axes axes;
    if (!axes_of(argument_of(in->node, SIZE_MAX, "axes"), shape.rank, shape.rank, &axes,
                 in->error) ||
        !need_argument(in, 3, "sizes", 0, &sizes) ||
        (!sizes.count &&
         !need_argument(in, in->node->input_count > 2 ? 2 : 1, "scales", 0, &scales)))
        return false;
    if (sizes.count + scales.count != (size_t)axes.count)
        return FAIL(in->error, "it has %zu sizes or scales for %d axes", sizes.count + scales.count,
                    axes.count);
    unsigned policy =
        text_match(onnx_text(in->node, "keep_aspect_ratio_policy"), "not_larger|not_smaller");
    double common = sizes.count ? common_scale(&shape, &axes, sizes, policy == 1) : 0;
    for (int i = 0; i < axes.count; i++) {
        int64_t *size = &shape.sizes[axes.items[i]];
        /* Runtimes multiply in single precision, in which 10 × 0.7 is 7. */
        *size = onnx_to_integer(scales.count ? floorf((float)*size * (float)scales.numbers[i])
                                : policy     ? floor((double)*size * common + 0.5)
                                             : sizes.numbers[i]);
    }
    return set_result(in, &shape);
}

bool infer_grid_sample(struct inference *in) {
    struct onnx_shape shape = *shape_of(in, 0);
    int rank = shape.rank;
    if (!need_rank(in->node, 0, 3, ANY_RANK, in->error) ||
        !need_rank(in->node, 1, rank, rank, in->error))
        return false;
    shape.rank = 2;
    shape_add_axes(&shape, shape_of(in, 1), 1, rank - 1);
    return set_result(in, &shape);
}

bool infer_affine_grid(struct inference *in) {
    struct onnx_shape image;
    if (!need_shape(in, 1, "size", &image))
        return false;
    struct onnx_shape shape = *SHAPE(image.sizes[0]);
    shape_add_axes(&shape, &image, 2, image.rank);
    onnx_shape_add(&shape, image.rank - 2);
    return set_result(in, &shape);
}

static bool pool_regions(struct inference *in, int64_t height, int64_t width) {
    return need_rank(in->node, 0, 4, 4, in->error) && need_rank(in->node, 1, 2, 2, in->error) &&
           set_result(in,
                      SHAPE(shape_of(in, 1)->sizes[0], shape_of(in, 0)->sizes[1], height, width));
}

bool infer_roi_align(struct inference *in) {
    return pool_regions(in, onnx_integer(in->node, "output_height", 1),
                        onnx_integer(in->node, "output_width", 1));
}

bool infer_roi_pool(struct inference *in) {
    return pool_regions(in, onnx_integer_at(in->node, "pooled_shape", 0, -1),
                        onnx_integer_at(in->node, "pooled_shape", 1, -1));
}
