/* Matrix products, recurrent layers and Fourier transforms. */
#include "sim/workload/onnx/infer/rules.h"

/* An operand of a product, as a stack of matrices. ONNX Runtime's transBatch moves the first axis
 * to the last but one. */
static struct onnx_shape as_matrices(const struct onnx_node *node, size_t input, bool is_left) {
    const struct onnx_shape *stored = &node->inputs[input]->shape;
    if (stored->rank == 1)
        return is_left ? *SHAPE(1, stored->sizes[0]) : *SHAPE(stored->sizes[0], 1);
    struct onnx_shape shape = *stored;
    int64_t *rows = &shape.sizes[shape.rank - 2], *columns = rows + 1;
    if (onnx_integer(node, is_left ? "transBatchA" : "transBatchB", 0)) {
        memcpy(shape.sizes, stored->sizes + 1, (size_t)(shape.rank - 2) * sizeof *shape.sizes);
        *rows = stored->sizes[0];
    }
    if (onnx_integer(node, is_left ? "transA" : "transB", 0)) {
        *columns = *rows;
        *rows = stored->sizes[stored->rank - 1];
    }
    return shape;
}

static bool multiply(struct inference *in, size_t right_input, enum onnx_type type) {
    if (!need_rank(in->node, 0, 1, ANY_RANK, in->error) ||
        !need_rank(in->node, right_input, 1, ANY_RANK, in->error))
        return false;
    struct onnx_shape left = as_matrices(in->node, 0, true);
    struct onnx_shape right = as_matrices(in->node, right_input, false);
    left.rank -= 2;
    right.rank -= 2;
    int64_t rows = left.sizes[left.rank], columns = right.sizes[right.rank + 1];
    if (left.sizes[left.rank + 1] != right.sizes[right.rank])
        return fail_mismatch(in->node, 0, right_input, in->error);
    if (!broadcast(in, &left, &right))
        return false;
    if (shape_of(in, 0)->rank > 1)
        onnx_shape_add(&left, rows);
    if (shape_of(in, right_input)->rank > 1)
        onnx_shape_add(&left, columns);
    return set_output(in, 0, type, &left);
}

bool infer_matmul(struct inference *in) {
    return multiply(in, 1, type_of(in, 0));
}

bool infer_integer_matmul(struct inference *in) {
    return multiply(in, 1, ONNX_INT32);
}

bool infer_scaled_matmul(struct inference *in) {
    return multiply(in, 1, type_of(in, 2));
}

bool infer_qlinear_matmul(struct inference *in) {
    return multiply(in, 3, type_of(in, 7));
}

bool infer_gemm(struct inference *in) {
    return need_rank(in->node, 0, 2, 2, in->error) && need_rank(in->node, 1, 2, 2, in->error) &&
           infer_matmul(in);
}

/* Without a zero point for it, the output is not quantised. */
bool infer_qgemm(struct inference *in) {
    return need_rank(in->node, 0, 2, 2, in->error) && need_rank(in->node, 3, 2, 2, in->error) &&
           multiply(in, 3, onnx_input(in->node, 8) ? type_of(in, 8) : ONNX_FLOAT);
}

/* The weights are packed bytes, and attributes give their real sizes. */
bool infer_packed_matmul(struct inference *in) {
    struct onnx_shape shape = *shape_of(in, 0);
    int64_t depth = onnx_integer(in->node, "K", -1), columns = onnx_integer(in->node, "N", -1);
    bool is_backward = !onnx_integer(in->node, "transB", 1);
    if (!need_rank(in->node, 0, 1, ANY_RANK, in->error))
        return false;
    if (shape.sizes[shape.rank - 1] != (is_backward ? columns : depth))
        return FAIL(in->error,
                    "its input is %s, which does not fit K = %" PRId64 " and N = %" PRId64,
                    onnx_shape_text(&shape).text, depth, columns);
    shape.sizes[shape.rank - 1] = is_backward ? depth : columns;
    return set_result(in, &shape);
}

/* An Einsum's indices: A to Z, a to z, and then an ellipsis's axes from its last. */
enum { LETTERS = 26, FIRST_ELLIPSIS_INDEX = 2 * LETTERS };
_Static_assert(FIRST_ELLIPSIS_INDEX + LIMIT_ONNX_RANK <= 64, "an index is a bit of a mask");

/* Gives the index of each axis. An ellipsis fills the term up to `rank` axes; or, if that is
 * negative, stands for `ellipsis_rank`. */
static bool read_term(struct text term, int rank, int ellipsis_rank, struct onnx_shape *indices) {
    int letters = 0;
    for (size_t i = 0; i < term.size; i++)
        letters += term.bytes[i] != '.' && term.bytes[i] != ' ';
    *indices = (struct onnx_shape){0};
    for (bool has_ellipsis = false; term.size;) {
        char letter = term.bytes[0];
        if (!has_ellipsis && (has_ellipsis = text_take(&term, "..."))) {
            for (int left = rank < 0 ? ellipsis_rank : rank - letters; left > 0; left--)
                onnx_shape_add(indices, FIRST_ELLIPSIS_INDEX + left - 1);
            continue;
        }
        term = text_after(term, 1);
        if (letter >= 'A' && letter <= 'Z')
            onnx_shape_add(indices, letter - 'A');
        else if (letter >= 'a' && letter <= 'z')
            onnx_shape_add(indices, LETTERS + letter - 'a');
        else if (letter != ' ')
            return false;
    }
    return rank < 0 ? indices->rank <= LIMIT_ONNX_RANK : indices->rank == rank;
}

/* Counts in `uses` how often each index stands among the inputs. */
static bool read_einsum_inputs(const struct onnx_node *node, struct text terms,
                               struct onnx_einsum *einsum, int *uses) {
    for (size_t i = 0; i < node->input_count; i++) {
        struct onnx_shape indices;
        if (!node->inputs[i] ||
            !read_term(text_take_until(&terms, ','), node->inputs[i]->shape.rank, 0, &indices))
            return false;
        for (int axis = 0; axis < indices.rank; axis++) {
            int64_t index = indices.sizes[axis], size = node->inputs[i]->shape.sizes[axis];
            if (uses[index]++ == 0 || einsum->sizes[index] == 1)
                einsum->sizes[index] = size;
            else if (size != 1 && size != einsum->sizes[index])
                return false;
            einsum->inputs[i] |= (uint64_t)(size != 1) << index;
        }
    }
    return terms.size == 0;
}

static bool read_equation(const struct onnx_node *node, struct text equation,
                          struct onnx_einsum *einsum) {
    struct text terms = text_until(equation, '-'), result = text_after(equation, terms.size);
    int uses[COUNT_OF(einsum->sizes)] = {0}, ellipsis_rank = 0;
    struct onnx_shape indices;
    if (!read_einsum_inputs(node, terms, einsum, uses))
        return false;
    while (ellipsis_rank < LIMIT_ONNX_RANK && uses[FIRST_ELLIPSIS_INDEX + ellipsis_rank])
        ellipsis_rank++;
    bool is_explicit = text_take(&result, "->");
    if (!read_term(is_explicit ? result : text_of("..."), -1, ellipsis_rank, &indices))
        return false;
    /* By default the result has the letters that stand once, in order. */
    for (int index = 0; !is_explicit && index < FIRST_ELLIPSIS_INDEX; index++)
        if (uses[index] == 1)
            onnx_shape_add(&indices, index);
    if (indices.rank > LIMIT_ONNX_RANK)
        return false;
    for (int axis = 0; axis < indices.rank; axis++) {
        int64_t index = indices.sizes[axis];
        if (!uses[index] || einsum->output >> index & 1)
            return false;
        einsum->output |= (uint64_t)1 << index;
        onnx_shape_add(&einsum->output_shape, einsum->sizes[index]);
    }
    return true;
}

bool onnx_einsum(const struct onnx_node *node, struct onnx_einsum *einsum, struct error *error) {
    struct text equation = onnx_text(node, "equation");
    *einsum = (struct onnx_einsum){0};
    if (node->input_count > LIMIT_ONNX_EINSUM_INPUTS)
        return FAIL(error, "it is over the limit of %d inputs", LIMIT_ONNX_EINSUM_INPUTS);
    return read_equation(node, equation, einsum) ||
           FAIL(error, "the equation \"%.*s\" does not fit its inputs", TEXT_SHOWN(equation));
}

bool infer_einsum(struct inference *in) {
    struct onnx_einsum einsum;
    return onnx_einsum(in->node, &einsum, in->error) && set_result(in, &einsum.output_shape);
}

/* The outputs are every step's state, the last state and, for an LSTM, the last cell. */
bool infer_recurrent(struct inference *in) {
    for (size_t i = 0; i < 3; i++)
        if (!need_rank(in->node, i, 3, 3, in->error))
            return false;
    const int64_t *input = shape_of(in, 0)->sizes, *weights = shape_of(in, 1)->sizes;
    int inner = in->node->type == ONNX_MS_DynamicQuantizeLSTM ? 1 : 2;
    int64_t directions = weights[0], hidden = shape_of(in, 2)->sizes[inner];
    if (weights[inner] != input[2])
        return fail_mismatch(in->node, 0, 1, in->error);
    bool is_batch_first = onnx_integer(in->node, "layout", 0);
    const struct onnx_shape last = is_batch_first ? *SHAPE(input[0], directions, hidden)
                                                  : *SHAPE(directions, input[1], hidden);
    return set_result(in, is_batch_first ? SHAPE(input[0], input[1], directions, hidden)
                                         : SHAPE(input[0], directions, input[1], hidden)) &&
           set_output(in, 1, type_of(in, 0), &last) && set_output(in, 2, type_of(in, 0), &last);
}

/* The last axis holds a real number, or a complex one's two parts. */
bool infer_dft(struct inference *in) {
    struct onnx_shape shape = *shape_of(in, 0);
    struct argument length, stated;
    int axis;
    if (!need_rank(in->node, 0, 2, ANY_RANK, in->error) ||
        !need_argument(in, 1, "dft_length", 0, &length) ||
        !need_argument(in, 2, "axis", 0, &stated) ||
        !infer_axis(stated.count           ? integer_at(stated, 0)
                    : in->node->opset < 20 ? 1
                                           : -2,
                    shape.rank, &axis, in->error))
        return false;
    bool is_one_sided = onnx_integer(in->node, "onesided", 0);
    bool gives_real = is_one_sided && onnx_integer(in->node, "inverse", 0);
    int64_t *size = &shape.sizes[axis];
    *size = length.count ? integer_at(length, 0) : gives_real ? 2 * (*size - 1) : *size;
    if (is_one_sided && !gives_real)
        *size = *size / 2 + 1;
    shape.sizes[shape.rank - 1] = gives_real ? 1 : 2;
    return set_result(in, &shape);
}

bool infer_stft(struct inference *in) {
    const int64_t *signal = shape_of(in, 0)->sizes;
    const struct onnx_value *window = onnx_input(in->node, 2);
    struct argument step, stated;
    if (!need_rank(in->node, 0, 2, 3, in->error) || !need_argument(in, 1, "frame_step", 1, &step) ||
        !need_argument(in, 3, "frame_length", 0, &stated))
        return false;
    int64_t length = stated.count ? integer_at(stated, 0)
                     : window     ? onnx_elements(&window->shape)
                                  : signal[1];
    if (integer_at(step, 0) < 1 || length < 1 || length > signal[1])
        return FAIL(in->error, "frames of %" PRId64 " at steps of %" PRId64 " do not fit %s",
                    length, integer_at(step, 0), onnx_shape_text(shape_of(in, 0)).text);
    return set_result(in,
                      SHAPE(signal[0], (signal[1] - length) / integer_at(step, 0) + 1,
                            onnx_integer(in->node, "onesided", 1) ? length / 2 + 1 : length, 2));
}
