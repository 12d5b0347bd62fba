/* Depthwise convolution and pooling. Each PE makes one output, and gets its window from its
 * neighbours, so an input goes to the array only once. */
#include "sim/operators/pass.h"
#include "sim/operators/routines.h"

static uint64_t filter_area(const struct window *window) {
    return window->filter_height * window->filter_width;
}

static uint64_t input_bytes(const struct pass *pass, uint64_t items) {
    const struct operation *operation = pass->operation;
    const struct window *window = &operation->window;
    uint64_t bytes = bytes_of(window_inputs(window, items), operation->input_bits);
    if (operation->kind != OPERATOR_DEPTHWISE)
        return bytes;
    uint64_t planes = divide_up(items, window->out_height * window->out_width);
    return bytes +
           bytes_of(planes * operation->filters * filter_area(window), operation->weight_bits);
}

static void compute_depthwise(struct kernel *kernel, const struct pass *pass, uint64_t items) {
    const struct operation *operation = pass->operation;
    /* A move brings a word: four 8-bit neighbours in a row of the window. */
    uint64_t words = divide_up(operation->window.filter_width * operation->input_bits, 32);
    kernel_write(kernel, "cp r1, [p0]\nadd p0, p0, 4\n");
    kernel_loop(kernel, operation->window.filter_height * words, "nnbr r1, r1\n");
    size_t start = kernel->text.size;
    routine_dot(kernel, items, filter_area(&operation->window),
                mac_passes(operation->input_bits, operation->weight_bits), "cp r2, [p2]\n");
    kernel_write(kernel, "accsumsh8 r2, r0\n");
    routine_put(kernel, operation->output_bits);
    kernel_repeat(kernel, start, operation->filters);
}

/* A window is separable: first along its rows, then down its columns. */
static void compute_pool(struct kernel *kernel, const struct pass *pass, uint64_t items) {
    (void)items;
    const struct operation *operation = pass->operation;
    const struct window *window = &operation->window;
    bool is_max = operation->kind == OPERATOR_MAX_POOL;
    /* Inputs that no other window shares lie in the PE's own registers. */
    uint64_t own =
        MIN(window->stride, window->filter_height) * MIN(window->stride, window->filter_width);
    uint64_t shared = window->filter_height + window->filter_width -
                      MIN(window->stride, window->filter_height) -
                      MIN(window->stride, window->filter_width);
    kernel_loop(kernel, own,
                is_max ? "max r2, r2, [p0]\nadd p0, p0, 4\n" : "add r2, r2, [p0]\nadd p0, p0, 4\n");
    kernel_loop(kernel, shared,
                is_max ? "nnb east, r2\nmax r2, r2, east\n" : "nnb east, r2\nadd r2, r2, east\n");
    bool exact = is_max && operation->input_bits == operation->output_bits;
    routine_put(kernel, exact ? 32 : MIN(operation->output_bits, 16));
}

bool planar_write(const struct operation *operation, struct kernel *kernel) {
    bool is_depthwise = operation->kind == OPERATOR_DEPTHWISE;
    struct pass pass = {
        .operation = operation,
        .items = operation->batch * operation->channels * operation->window.out_height *
                 operation->window.out_width,
        .grain = kernel->elements,
        .item_outputs = is_depthwise ? operation->filters : 1,
        .input_bytes = input_bytes,
        .compute = is_depthwise ? compute_depthwise : compute_pool,
    };
    return pass_write(&pass, kernel);
}
