/* Operators in which each output depends on the inputs at its own place, and those that only move
 * values. A move passes through the array, which puts the values in their new order. */
#include "sim/targets/chimera/streaming.h"

static void compute(struct kernel *kernel, const struct streaming *streaming, uint64_t items) {
    (void)streaming;
    (void)items;
    enum operator_kind kind = kernel->fused->operation.kind;
    bool is_move = operation_form(&kernel->fused->operation) == FORM_MOVE;
    uint32_t inputs = OPERATOR_TRAITS[kind].input_count;
    kernel_write(kernel, inputs > 1 ? ROUTINE_LOAD_INPUT ROUTINE_LOAD_OTHER : ROUTINE_LOAD_INPUT);
    recipe_write(kernel, kind);
    /* A sum or a maximum of many inputs takes them one after another. */
    for (uint32_t i = inputs; inputs > 1 && i < kernel->fused->own_input_count; i++) {
        kernel_write(kernel, "cp r1, r2\n" ROUTINE_LOAD_OTHER);
        recipe_write(kernel, kind);
    }
    recipe_finish_output(kernel, is_move || kind == OPERATOR_RELU || kind == OPERATOR_CLIP ||
                                     kind == OPERATOR_MAXIMUM || kind == OPERATOR_SELECT);
}

/* A move reads each of its inputs once. */
static struct traffic read_moved(const struct kernel *kernel, const struct streaming *streaming,
                                 uint64_t items) {
    struct traffic sum = {0};
    for (uint32_t i = 0; i < kernel->sides.first; i++) {
        const struct tensor_use *use = &kernel->fused->inputs[i];
        sum = traffic_sum(sum, traffic_of(use, scale_up(use->elements, items, streaming->items)));
    }
    return sum;
}

static struct streaming describe(const struct kernel *kernel) {
    return (struct streaming){.items = kernel->fused->output.elements,
                              .tile_items = kernel->pe_count,
                              .item_outputs = 1,
                              .unit = kernel->fused->operation.columns,
                              .read = read_moved,
                              .compute = compute};
}

static void search(struct kernel *kernel) {
    struct streaming streaming = describe(kernel);
    streaming_search(&ELEMENTWISE_SCHEDULE, kernel, &streaming, streaming_plan(streaming.items));
}

static uint64_t share(const struct kernel *kernel, struct plan *plan) {
    const struct fused_operation *fused = kernel->fused;
    uint64_t part = plan->split.parts[0], whole = plan->split.extents[0];
    for (uint32_t i = 0; i < kernel->sides.first; i++)
        plan->inputs[i] = share_of_rows(&fused->inputs[i], part, whole,
                                        fused->operation.kind != OPERATOR_TRANSPOSE);
    plan->output = share_of_rows(&fused->output, part, whole, true);
    return part;
}

static bool write_plan(struct kernel *kernel, struct plan *plan) {
    struct streaming streaming = describe(kernel);
    return streaming_write(kernel, &streaming, plan);
}

const struct schedule ELEMENTWISE_SCHEDULE = {search, share, write_plan};
