/* Depthwise convolution and pooling. Each PE makes one output, and gets its window from its
 * neighbours, so an input goes to the array only once. */
#include "sim/targets/chimera/routines.h"
#include "sim/targets/chimera/streaming.h"

/* A large window, as in global pooling, is shared by as many PEs as leave each so many inputs. */
enum { LEAST_POOLED_INPUTS = 16 };

static uint64_t filter_area(const struct sliding_window *window) {
    return window->filter_height * window->filter_width;
}

static uint64_t input_bytes(const struct streaming *streaming, uint64_t items) {
    const struct operation *operation = streaming->operation;
    const struct sliding_window *window = &operation->window;
    uint64_t bytes = bytes_of(window_inputs(window, items), storage_bits(operation->input));
    if (operation->kind != OPERATOR_DEPTHWISE)
        return bytes;
    uint64_t planes = divide_up(items, window->out_height * window->out_width);
    return bytes + bytes_of(planes * operation->filters * filter_area(window),
                            storage_bits(operation->weights));
}

static void compute_depthwise(struct kernel *kernel, const struct streaming *streaming,
                              uint64_t items) {
    const struct operation *operation = streaming->operation;
    /* A move brings a word: four 8-bit neighbours in a row of the window. */
    uint64_t words =
        divide_up(operation->window.filter_width * storage_bits(operation->input), WORD_BITS);
    kernel_write(kernel, ROUTINE_LOAD_INPUT);
    kernel_loop(kernel, operation->window.filter_height * words, "nnbr r1, r1\n");
    size_t start = kernel->text.size;
    routine_dot(kernel, items, filter_area(&operation->window), storage_bits(operation->input),
                storage_bits(operation->weights), "cp r2, [p2]\n");
    kernel_write(kernel, "accsumsh8 r2, r0\n");
    routine_store_output(kernel, storage_bits(operation->output) < WORD_BITS);
    kernel_repeat(kernel, start, operation->filters);
}

/* The inputs of a window that no other shares. They lie in the registers of its own PEs. */
static uint64_t own_height(const struct sliding_window *window) {
    return MIN(window->stride_down, window->filter_height);
}

static uint64_t own_width(const struct sliding_window *window) {
    return MIN(window->stride_across, window->filter_width);
}

/* How many PEs share a window of a pool. */
static uint64_t pes_per_window(const struct kernel *kernel, const struct sliding_window *window) {
    uint64_t wanted = own_height(window) * own_width(window) / LEAST_POOLED_INPUTS;
    return kernel->pe_count / divide_up(kernel->pe_count, MAX(wanted, 1));
}

/* A window is separable: what it shares with others is taken first along its rows, then down its
 * columns. */
static void compute_pool(struct kernel *kernel, const struct streaming *streaming, uint64_t items) {
    (void)items;
    const struct operation *operation = streaming->operation;
    const struct sliding_window *window = &operation->window;
    bool is_max = operation->kind == OPERATOR_MAX_POOL;
    uint64_t pe_count = pes_per_window(kernel, window);
    kernel_loop(kernel, divide_up(own_height(window) * own_width(window), pe_count),
                is_max ? "max r2, r2, [p0]\nadd p0, p0, 4\n" : "add r2, r2, [p0]\nadd p0, p0, 4\n");
    routine_reduce(kernel, pe_count, is_max ? "max" : "add");
    kernel_loop(kernel,
                window->filter_height - own_height(window) + window->filter_width -
                    own_width(window),
                is_max ? "nnb east, r2\nmax r2, r2, east\n" : "nnb east, r2\nadd r2, r2, east\n");
    routine_store_output(kernel, !is_max || storage_bits(operation->input) !=
                                                storage_bits(operation->output));
}

bool planar_write(const struct operation *operation, struct kernel *kernel) {
    bool is_depthwise = operation->kind == OPERATOR_DEPTHWISE;
    struct streaming streaming = {
        .operation = operation,
        .items = operation->batch * operation->channels * operation->window.out_height *
                 operation->window.out_width,
        .tile_items =
            kernel->pe_count / (is_depthwise ? 1 : pes_per_window(kernel, &operation->window)),
        .item_outputs = is_depthwise ? operation->filters : 1,
        .input_bytes = input_bytes,
        .compute = is_depthwise ? compute_depthwise : compute_pool,
    };
    return streaming_write(&streaming, kernel);
}
