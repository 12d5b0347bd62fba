/* Depthwise convolution and pooling. Each PE makes one output, and gets its window from its
 * neighbours, so an input goes to the array only once. A layout's columns of PEs share a
 * window of a pool. */
#include "sim/plan/layout.h"
#include "sim/plan/window.h"
#include "sim/targets/chimera/streaming.h"

static uint64_t filter_area(const struct sliding_window *window) {
    return window->filter_height * window->filter_width;
}

static bool is_pool(const struct kernel *kernel) {
    return operation_form(&kernel->fused->operation) == FORM_POOL;
}

static struct traffic read_windows(const struct kernel *kernel, const struct streaming *streaming,
                                   uint64_t items) {
    const struct tensor_use *inputs = kernel->fused->inputs;
    struct sliding_window window = window_without_skipped(kernel->fused->operation.window);
    struct traffic read = traffic_of(&inputs[0], window_inputs(&window, items));
    if (is_pool(kernel))
        return read;
    uint64_t weights =
        divide_up(items, streaming->unit) * streaming->item_outputs * filter_area(&window);
    return traffic_sum(read, traffic_of(&inputs[1], weights));
}

static void compute_depthwise(struct kernel *kernel, const struct streaming *streaming,
                              uint64_t items) {
    const struct operation *operation = &kernel->fused->operation;
    const struct sliding_window *window = &operation->window;
    /* A move brings a word: four 8-bit neighbours along whichever side the plane is laid out. */
    unsigned bits = storage_bits(operation->input);
    uint64_t words = MIN(window->filter_height * divide_up(window->filter_width * bits, WORD_BITS),
                         window->filter_width * divide_up(window->filter_height * bits, WORD_BITS));
    kernel_write(kernel, ROUTINE_LOAD_INPUT);
    kernel_loop(kernel, words, "nnbr r1, r1\n");
    size_t start = kernel_mark(kernel);
    routine_dot(kernel, items, filter_area(window), bits, storage_bits(operation->weights),
                "cp r2, [p2]\n", 0);
    kernel_write(kernel, "accsumsh8 r2, r0\n");
    recipe_finish_output(kernel, false);
    kernel_repeat(kernel, start, streaming->item_outputs);
}

/* The inputs of a window that no other shares. They lie in the registers of its own PEs. */
static uint64_t own_height(const struct sliding_window *window) {
    return MIN(window->stride_down, window->filter_height);
}

static uint64_t own_width(const struct sliding_window *window) {
    return MIN(window->stride_across, window->filter_width);
}

/* A window is separable: what it shares with others is taken first along its rows, then down its
 * columns. */
static void compute_pool(struct kernel *kernel, const struct streaming *streaming, uint64_t items) {
    (void)items;
    const struct operation *operation = &kernel->fused->operation;
    const struct sliding_window *window = &operation->window;
    bool is_max = operation->kind == OPERATOR_MAX_POOL;
    uint64_t pe_count = streaming->item_parts;
    kernel_loop(kernel, divide_up(own_height(window) * own_width(window), pe_count),
                is_max ? "max r2, r2, [p0]\nadd p0, p0, 4\n" : "add r2, r2, [p0]\nadd p0, p0, 4\n");
    routine_reduce(kernel, pe_count, is_max);
    kernel_loop(kernel,
                window->filter_height - own_height(window) + window->filter_width -
                    own_width(window),
                is_max ? "nnb east, r2\nmax r2, r2, east\n" : "nnb east, r2\nadd r2, r2, east\n");
    recipe_finish_output(kernel, is_max);
}

static uint64_t window_count(const struct operation *operation) {
    return operation->batch * operation->channels * operation->window.out_height *
           operation->window.out_width;
}

static struct streaming describe(const struct kernel *kernel, struct pe_layout layout) {
    const struct operation *operation = &kernel->fused->operation;
    return (struct streaming){.items = window_count(operation),
                              .tile_items = layout.rows,
                              .item_outputs =
                                  kernel->fused->output.elements / window_count(operation),
                              .unit = operation->window.out_height * operation->window.out_width,
                              .item_parts = layout.columns,
                              .read = read_windows,
                              .compute = is_pool(kernel) ? compute_pool : compute_depthwise};
}

static void search(struct kernel *kernel) {
    const struct operation *operation = &kernel->fused->operation;
    const struct sliding_window *window = &operation->window;
    struct plan plan = streaming_plan(window_count(operation));
    struct pe_layouts layouts =
        pe_layouts_for(kernel->pe_count, window_count(operation),
                       is_pool(kernel) ? own_height(window) * own_width(window) : 1);
    for (size_t i = 0; i < layouts.count; i++) {
        plan.tiling.layout = layouts.items[i];
        struct streaming streaming = describe(kernel, plan.tiling.layout);
        streaming_search(&PLANAR_SCHEDULE, kernel, &streaming, plan);
    }
}

/* Cores have whole images, or some channels of the one image, or parts that line up with nothing.
 */
static uint64_t share(const struct kernel *kernel, struct plan *plan) {
    const struct fused_operation *fused = kernel->fused;
    const struct operation *operation = &fused->operation;
    struct streaming streaming = describe(kernel, plan->tiling.layout);
    uint64_t items = plan->split.parts[0], planes = divide_up(items, streaming.unit);
    uint64_t channels = operation->channels, part = MIN(planes, channels);
    bool exclusive =
        items % streaming.unit == 0 && (operation->batch == 1 || planes % channels == 0);
    plan->inputs[0] = share_of(&fused->inputs[0], window_inputs(&operation->window, items),
                               channels, part, exclusive);
    if (!is_pool(kernel))
        plan->inputs[1] =
            share_of_rows(&fused->inputs[1], MIN(planes + !exclusive, channels), channels, false);
    plan->output =
        share_of(&fused->output, items * streaming.item_outputs, channels * streaming.item_outputs,
                 part * streaming.item_outputs, exclusive);
    return items * streaming.item_outputs;
}

static bool write_plan(struct kernel *kernel, struct plan *plan) {
    struct streaming streaming = describe(kernel, plan->tiling.layout);
    return streaming_write(kernel, &streaming, plan);
}

const struct schedule PLANAR_SCHEDULE = {search, share, write_plan};
