/* Constant folding: the elements of small tensors, such as those of shape arithmetic. Doubles hold
 * every size exactly, and the caller rounds each result to the output's type. */
#include <math.h>

#include "sim/workload/onnx/infer/rules.h"

/* A place in a tensor. */
struct place {
    int64_t at[LIMIT_ONNX_RANK];
};

static struct place place_of(const struct onnx_shape *shape, int64_t offset) {
    struct place place = {0};
    for (int axis = shape->rank; axis-- > 0; offset /= shape->sizes[axis])
        place.at[axis] = offset % shape->sizes[axis];
    return place;
}

/* -1 if the place is outside the shape. */
static int64_t offset_of(const struct onnx_shape *shape, const struct place *place) {
    int64_t offset = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (place->at[axis] < 0 || place->at[axis] >= shape->sizes[axis])
            return -1;
        offset = offset * shape->sizes[axis] + place->at[axis];
    }
    return offset;
}

static bool read_at(const struct onnx_value *value, const struct place *place, double *number) {
    int64_t offset = offset_of(&value->shape, place);
    if (offset >= 0)
        *number = value->numbers[offset];
    return offset >= 0;
}

/* The element of an input that is broadcast or tiled to an offset of the output. */
static double repeated(const struct onnx_value *input, const struct onnx_value *output,
                       int64_t offset) {
    struct place wide = place_of(&output->shape, offset), place = {0};
    double number = NAN;
    for (int axis = 0, extra = output->shape.rank - input->shape.rank;
         extra >= 0 && axis < input->shape.rank; axis++)
        place.at[axis] = wide.at[extra + axis] % MAX(input->shape.sizes[axis], 1);
    read_at(input, &place, &number);
    return number;
}

/* An index that may count from the end of an axis. */
static int64_t index_along(const struct onnx_value *data, int axis, double index) {
    return onnx_to_integer(index) + (index < 0 ? data->shape.sizes[axis] : 0);
}

static int64_t count_of(const struct onnx_value *value) {
    return onnx_elements(&value->shape);
}

/* Inference has passed, so the helpers that it shares with folding cannot fail here. */
#define NO_ERROR (&(struct error){0})

bool fold_copy(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    if (count_of(node->inputs[0]) != count_of(output))
        return false;
    memcpy(numbers, node->inputs[0]->numbers, (size_t)count_of(output) * sizeof *numbers);
    return true;
}

bool fold_fill(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    const struct onnx_attribute *attribute = onnx_attribute(node, "value");
    const struct onnx_value *value = attribute ? attribute->tensor : NULL;
    if (value && (!value->numbers || count_of(value) != 1))
        return false;
    for (int64_t i = 0, count = count_of(output); i < count; i++)
        numbers[i] = value ? value->numbers[0] : 0;
    return true;
}

bool fold_range(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    double start = argument_of(node, 0, "start").numbers[0];
    double delta = argument_of(node, 2, "delta").numbers[0];
    for (int64_t i = 0, count = count_of(output); i < count; i++)
        numbers[i] = start + (double)i * delta;
    return true;
}

bool fold_repeat(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    for (int64_t i = 0, count = count_of(output); i < count; i++)
        numbers[i] = repeated(node->inputs[0], output, i);
    return true;
}

static double apply_unary(enum onnx_operator type, double a) {
    switch (type) {
    case ONNX_Abs:
        return fabs(a);
    case ONNX_Neg:
        return -a;
    case ONNX_Sign:
        return COMPARE(a, 0);
    case ONNX_Ceil:
        return ceil(a);
    case ONNX_Floor:
        return floor(a);
    case ONNX_Round:
        return nearbyint(a);
    case ONNX_Sqrt:
        return sqrt(a);
    case ONNX_Reciprocal:
        return 1 / a;
    case ONNX_Exp:
        return exp(a);
    case ONNX_Log:
        return log(a);
    case ONNX_Not:
        return a == 0;
    case ONNX_Relu:
        return MAX(a, 0);
    default:
        return a;
    }
}

static double apply_binary(const struct onnx_node *node, double a, double b) {
    switch (node->type) {
    case ONNX_Add:
    case ONNX_Sum:
    case ONNX_ReduceSum:
        return a + b;
    case ONNX_Sub:
        return a - b;
    case ONNX_Mul:
    case ONNX_ReduceProd:
        return a * b;
    case ONNX_Div:
        return a / b;
    case ONNX_Mod:
        return onnx_integer(node, "fmod", 0) ? fmod(a, b) : a - b * floor(a / b);
    case ONNX_Pow:
        return pow(a, b);
    case ONNX_And:
        return a != 0 && b != 0;
    case ONNX_Or:
        return a != 0 || b != 0;
    case ONNX_Xor:
        return (a != 0) != (b != 0);
    case ONNX_Min:
    case ONNX_ReduceMin:
        return MIN(a, b);
    case ONNX_Max:
    case ONNX_ReduceMax:
        return MAX(a, b);
    case ONNX_Equal:
        return a == b;
    case ONNX_Less:
        return a < b;
    case ONNX_LessOrEqual:
        return a <= b;
    case ONNX_Greater:
        return a > b;
    case ONNX_GreaterOrEqual:
        return a >= b;
    default:
        return NAN;
    }
}

bool fold_each(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    if (onnx_attribute(node, "axis") || node->input_count > LIMIT_ONNX_RANK)
        return false; /* broadcasting as before opset 7; or no shape arithmetic */
    for (int64_t i = 0, count = count_of(output); i < count; i++) {
        numbers[i] = apply_unary(node->type, repeated(node->inputs[0], output, i));
        for (size_t input = 1; input < node->input_count && node->inputs[input]; input++)
            numbers[i] = apply_binary(node, numbers[i], repeated(node->inputs[input], output, i));
    }
    return true;
}

bool fold_where(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    for (int64_t i = 0, count = count_of(output); i < count; i++)
        numbers[i] =
            repeated(node->inputs[repeated(node->inputs[0], output, i) != 0 ? 1 : 2], output, i);
    return true;
}

bool fold_clip(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    struct argument least = argument_of(node, 1, "min"), most = argument_of(node, 2, "max");
    for (int64_t i = 0, count = count_of(output); i < count; i++) {
        numbers[i] = MAX(node->inputs[0]->numbers[i], least.count ? least.numbers[0] : -INFINITY);
        numbers[i] = MIN(numbers[i], most.count ? most.numbers[0] : INFINITY);
    }
    return true;
}

bool fold_reduce(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    const struct onnx_value *input = node->inputs[0];
    struct onnx_shape kept = input->shape;
    struct axes axes;
    (void)output;
    reduced_axes_of(node, &axes, NO_ERROR);
    for (int i = 0; i < axes.count; i++)
        kept.sizes[axes.items[i]] = 1;
    for (int64_t i = 0, count = count_of(input); i < count; i++) {
        struct place place = place_of(&input->shape, i);
        bool is_first = true;
        for (int j = 0; j < axes.count; j++) {
            is_first &= place.at[axes.items[j]] == 0;
            place.at[axes.items[j]] = 0;
        }
        double *result = &numbers[offset_of(&kept, &place)];
        *result = is_first ? input->numbers[i] : apply_binary(node, *result, input->numbers[i]);
    }
    return count_of(input) > 0;
}

bool fold_cumulative_sum(const struct onnx_node *node, const struct onnx_value *output,
                         double *numbers) {
    if (output->shape.rank != 1 || onnx_integer(node, "exclusive", 0) ||
        onnx_integer(node, "reverse", 0))
        return false;
    for (int64_t i = 0, count = count_of(output); i < count; i++)
        numbers[i] = node->inputs[0]->numbers[i] + (i ? numbers[i - 1] : 0);
    return true;
}

bool fold_transpose(const struct onnx_node *node, const struct onnx_value *output,
                    double *numbers) {
    struct axes order;
    bool ok = permutation_of(node, &order, NO_ERROR);
    for (int64_t i = 0, count = count_of(output); ok && i < count; i++) {
        struct place moved = place_of(&output->shape, i), place = {0};
        for (int axis = 0; axis < order.count; axis++)
            place.at[order.items[axis]] = moved.at[axis];
        ok = read_at(node->inputs[0], &place, &numbers[i]);
    }
    return ok;
}

bool fold_concat(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    int axis;
    infer_axis(onnx_integer(node, "axis", 1), output->shape.rank, &axis, NO_ERROR);
    int64_t written = 0, start = 0;
    for (size_t input = 0; input < node->input_count; input++) {
        const struct onnx_value *part = node->inputs[input];
        for (int64_t i = 0, count = count_of(part); i < count; i++, written++) {
            struct place place = place_of(&part->shape, i);
            place.at[axis] += start;
            int64_t offset = offset_of(&output->shape, &place);
            if (offset < 0)
                return false;
            numbers[offset] = part->numbers[i];
        }
        start += count_of(part) ? part->shape.sizes[axis] : 0;
    }
    return written == count_of(output);
}

/* Copies the elements at `starts` plus multiples of `steps`. Those outside the input are left. */
static bool copy_strided(const struct onnx_value *input, const struct onnx_value *output,
                         const int64_t *starts, const int64_t *steps, double *numbers) {
    bool is_inside = true;
    for (int64_t i = 0, count = count_of(output); i < count; i++) {
        struct place place = place_of(&output->shape, i);
        for (int axis = 0; axis < output->shape.rank; axis++)
            place.at[axis] = starts[axis] + place.at[axis] * (steps ? steps[axis] : 1);
        is_inside &= read_at(input, &place, &numbers[i]);
    }
    return is_inside;
}

bool fold_slice(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    struct slice slice;
    return slice_of(node, &slice, NO_ERROR) &&
           copy_strided(node->inputs[0], output, slice.starts, slice.steps, numbers);
}

bool fold_split(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    struct place start = {0};
    int axis;
    axis_of(node, 0, &axis, NO_ERROR);
    for (size_t i = 0; node->outputs[i] != output; i++)
        start.at[axis] += node->outputs[i]->shape.sizes[axis];
    return copy_strided(node->inputs[0], output, start.at, NULL, numbers);
}

bool fold_pad(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    struct argument value = argument_of(node, 2, "value");
    struct text mode = onnx_text(node, "mode");
    struct padding padding;
    padding_of(node, &padding, NO_ERROR);
    for (int axis = 0; axis < output->shape.rank; axis++)
        padding.before[axis] *= -1;
    for (int64_t i = 0, count = count_of(output); i < count; i++)
        numbers[i] = value.count ? value.numbers[0] : 0;
    copy_strided(node->inputs[0], output, padding.before, NULL, numbers);
    return mode.size == 0 || text_equals(mode, text_of("constant"));
}

bool fold_gather(const struct onnx_node *node, const struct onnx_value *output, double *numbers) {
    const struct onnx_value *data = node->inputs[0], *indices = node->inputs[1];
    int axis;
    axis_of(node, 0, &axis, NO_ERROR);
    int64_t inner = onnx_product(&data->shape, axis + 1, data->shape.rank);
    int64_t length = data->shape.sizes[axis], picks = count_of(indices);
    for (int64_t i = 0, count = count_of(output); i < count; i++) {
        int64_t index = index_along(data, axis, indices->numbers[i / inner % picks]);
        if (index < 0 || index >= length)
            return false;
        numbers[i] = data->numbers[(i / inner / picks * length + index) * inner + i % inner];
    }
    return true;
}

/* The offset in the data that element `i` of the indices points to, or -1. */
static int64_t element_offset(const struct onnx_node *node, int64_t i) {
    const struct onnx_value *data = node->inputs[0], *indices = node->inputs[1];
    struct place place = place_of(&indices->shape, i);
    int axis;
    if (!axis_of(node, 0, &axis, NO_ERROR))
        return -1;
    place.at[axis] = index_along(data, axis, indices->numbers[i]);
    return offset_of(&data->shape, &place);
}

bool fold_gather_elements(const struct onnx_node *node, const struct onnx_value *output,
                          double *numbers) {
    for (int64_t i = 0, count = count_of(output); i < count; i++) {
        int64_t offset = element_offset(node, i);
        if (offset < 0)
            return false;
        numbers[i] = node->inputs[0]->numbers[offset];
    }
    return true;
}

/* Copies the data, and then stores each update where `locate` says. */
static bool scatter(const struct onnx_node *node, const struct onnx_value *output, double *numbers,
                    int64_t (*locate)(const struct onnx_node *, int64_t)) {
    struct text reduction = onnx_text(node, "reduction");
    for (int64_t i = 0, count = count_of(output); i < count; i++)
        numbers[i] = node->inputs[0]->numbers[i];
    for (int64_t i = 0, count = count_of(node->inputs[2]); i < count; i++) {
        int64_t offset = locate(node, i);
        if (offset < 0)
            return false;
        numbers[offset] = node->inputs[2]->numbers[i];
    }
    return reduction.size == 0 || text_equals(reduction, text_of("none"));
}

bool fold_scatter_elements(const struct onnx_node *node, const struct onnx_value *output,
                           double *numbers) {
    return count_of(node->inputs[1]) == count_of(node->inputs[2]) &&
           scatter(node, output, numbers, element_offset);
}

/* For ScatterND, the offset in the data of update `i`, or -1. */
static int64_t slice_offset(const struct onnx_node *node, int64_t i) {
    const struct onnx_value *data = node->inputs[0], *indices = node->inputs[1];
    int64_t depth = indices->shape.rank ? indices->shape.sizes[indices->shape.rank - 1] : 0;
    if (depth < 1 || depth > data->shape.rank)
        return -1;
    int64_t inner = onnx_product(&data->shape, (int)depth, data->shape.rank);
    if (i / inner >= count_of(indices) / depth)
        return -1;
    struct place place = place_of(&data->shape, i % inner);
    for (int axis = 0; axis < depth; axis++)
        place.at[axis] = index_along(data, axis, indices->numbers[i / inner * depth + axis]);
    return offset_of(&data->shape, &place);
}

bool fold_scatter_nd(const struct onnx_node *node, const struct onnx_value *output,
                     double *numbers) {
    return scatter(node, output, numbers, slice_offset);
}
