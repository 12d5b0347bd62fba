/* Operators that make a tensor from attributes, shapes or chance. */
#include <math.h>

#include "sim/workload/onnx/infer/rules.h"

static enum onnx_type type_attribute(const struct inference *in, const char *name,
                                     enum onnx_type otherwise) {
    return onnx_type_of(onnx_integer(in->node, name, otherwise));
}

bool infer_constant(struct inference *in) {
    static const struct {
        const char *name;
        enum onnx_type type;
        bool is_list;
    } FORMS[] = {{"value_int", ONNX_INT64, false},
                 {"value_ints", ONNX_INT64, true},
                 {"value_float", ONNX_FLOAT, false},
                 {"value_floats", ONNX_FLOAT, true}};
    const struct onnx_attribute *given = in->node->attribute_count ? in->node->attributes : NULL;
    struct onnx_value *output = in->node->outputs[0];
    if (given && given->tensor) {
        output->numbers = given->tensor->numbers;
        return set_output(in, 0, given->tensor->type, &given->tensor->shape);
    }
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        if (!(given = onnx_attribute(in->node, FORMS[i].name)) ||
            (given->count == 0 && !FORMS[i].is_list))
            continue;
        static const double NO_NUMBERS[1];
        output->numbers = given->count ? given->numbers : NO_NUMBERS;
        return set_output(in, 0, FORMS[i].type,
                          FORMS[i].is_list ? SHAPE((int64_t)given->count) : SCALAR);
    }
    return FAIL(in->error, "it has no numeric value");
}

bool infer_constant_of_shape(struct inference *in) {
    const struct onnx_attribute *value = onnx_attribute(in->node, "value");
    struct onnx_shape shape;
    return need_shape(in, 0, "shape", &shape) &&
           set_output(in, 0, value && value->tensor ? value->tensor->type : ONNX_FLOAT, &shape);
}

/* Makes the output a constant that holds the sizes, of which it has `shape`. */
static bool give_sizes(struct inference *in, const int64_t *sizes, const struct onnx_shape *shape) {
    size_t count = (size_t)onnx_elements(shape);
    double *numbers = arena_allocate(in->arena, count, sizeof *numbers, in->error);
    if (!numbers)
        return false;
    for (size_t i = 0; i < count; i++)
        numbers[i] = (double)sizes[i];
    in->node->outputs[0]->numbers = numbers;
    in->node->is_constant = true;
    return set_output(in, 0, ONNX_INT64, shape);
}

static int64_t clamp_axis(int64_t axis, int rank) {
    return axis < 0 ? MAX(axis + rank, 0) : MIN(axis, rank);
}

bool infer_shape(struct inference *in) {
    const struct onnx_shape *shape = shape_of(in, 0);
    int64_t start = clamp_axis(onnx_integer(in->node, "start", 0), shape->rank);
    int64_t end = clamp_axis(onnx_integer(in->node, "end", shape->rank), shape->rank);
    return give_sizes(in, shape->sizes + start, SHAPE(MAX(end - start, 0)));
}

bool infer_size(struct inference *in) {
    return give_sizes(in, &(int64_t){onnx_elements(shape_of(in, 0))}, SCALAR);
}

bool infer_range(struct inference *in) {
    struct argument start, limit, delta;
    if (!need_argument(in, 0, "start", 1, &start) || !need_argument(in, 1, "limit", 1, &limit) ||
        !need_argument(in, 2, "delta", 1, &delta))
        return false;
    if (delta.numbers[0] == 0)
        return FAIL(in->error, "its step is 0");
    double span = limit.numbers[0] - start.numbers[0];
    double count = ceil((type_of(in, 0) == ONNX_FLOAT ? (float)span : span) / delta.numbers[0]);
    return set_result(in, SHAPE(MAX(onnx_to_integer(count), 0)));
}

bool infer_like(struct inference *in) {
    in->node->is_constant = true;
    return set_output(in, 0, type_attribute(in, "dtype", type_of(in, 0)), shape_of(in, 0));
}

bool infer_random_like(struct inference *in) {
    infer_like(in);
    in->node->is_constant = false;
    return true;
}

bool infer_random(struct inference *in) {
    struct onnx_shape shape;
    in->node->is_constant = false;
    return need_shape(in, 0, "shape", &shape) &&
           set_output(in, 0, type_attribute(in, "dtype", ONNX_FLOAT), &shape);
}

bool infer_multinomial(struct inference *in) {
    in->node->is_constant = false;
    return need_rank(in->node, 0, 2, 2, in->error) &&
           set_output(in, 0, type_attribute(in, "dtype", ONNX_INT32),
                      SHAPE(shape_of(in, 0)->sizes[0], onnx_integer(in->node, "sample_size", 1)));
}

bool infer_signal_window(struct inference *in) {
    struct argument size;
    return need_argument(in, 0, "size", 1, &size) &&
           set_output(in, 0, type_attribute(in, "output_datatype", ONNX_FLOAT),
                      SHAPE(integer_at(size, 0)));
}

bool infer_mel_matrix(struct inference *in) {
    struct argument bins, length;
    return need_argument(in, 0, "num_mel_bins", 1, &bins) &&
           need_argument(in, 1, "dft_length", 1, &length) &&
           set_output(in, 0, type_attribute(in, "output_datatype", ONNX_FLOAT),
                      SHAPE(integer_at(length, 0) / 2 + 1, integer_at(bins, 0)));
}
