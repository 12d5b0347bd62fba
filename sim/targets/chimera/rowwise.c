/* Operators that need a whole row. A row lies across a layout's columns of PEs, and each operator
 * goes over it to gather statistics, and again to apply them.
 *
 * A plan's dimensions are the rows and the columns. Or else it streams the elements twice, for
 * rows that are too long to hold or too few to share; it then has no layout. */
#include <math.h>

#include "sim/plan/layout.h"
#include "sim/targets/chimera/streaming.h"

static void write_gather(struct kernel *kernel, const struct streaming *streaming, uint64_t items) {
    (void)streaming;
    (void)items;
    switch (kernel->fused->operation.kind) {
    case OPERATOR_SOFTMAX:
        /* A running maximum, and the sum of exponentials below it. */
        kernel_write(kernel, ROUTINE_LOAD_INPUT "max r11, r11, r1\nsub r2, r1, r11\n");
        routine_exp(kernel);
        kernel_write(kernel, "add r8, r8, r2\n");
        break;
    case OPERATOR_LAYER_NORM:
        kernel_write(kernel,
                     ROUTINE_LOAD_INPUT "add r11, r11, r1\nmul r2, r1, r1\nadd r8, r8, r2\n");
        break;
    case OPERATOR_RMS_NORM:
        kernel_write(kernel, ROUTINE_LOAD_INPUT "mul r2, r1, r1\nadd r8, r8, r2\n");
        break;
    case OPERATOR_SORT: {
        /* A bitonic network: each value meets one other in each of its stages. */
        uint64_t levels = halvings(kernel->fused->operation.columns);
        kernel_write(kernel, ROUTINE_LOAD_INPUT);
        kernel_loop(kernel, levels * (levels + 1) / 2,
                    "nnb east, r1\ncmplt r3, r1, east\nxor r3, r3, r24\ncsel r1, r3, r1, east\n");
        break;
    }
    default:
        kernel_write(kernel, ROUTINE_LOAD_INPUT "add r8, r8, r1\n");
    }
}

/* Combines the statistics of the PEs that share a row. */
static void write_combine(struct kernel *kernel, uint64_t pe_count) {
    enum operator_kind kind = kernel->fused->operation.kind;
    if (kind == OPERATOR_SOFTMAX || kind == OPERATOR_LAYER_NORM)
        routine_reduce(kernel, pe_count, kind == OPERATOR_SOFTMAX);
    if (kind != OPERATOR_SORT)
        routine_reduce(kernel, pe_count, false);
    if (kind == OPERATOR_SOFTMAX)
        kernel_write(kernel, "div r8, r19, r8\n");
    else if (OPERATOR_TRAITS[kind].has_weights)
        routine_sqrt(kernel);
}

/* A divide, since a fixed-point reciprocal would lose the small rows' precision. */
#define NORMALISE "div r2, r1, r8\ncp r3, [p2]\nadd p2, p2, 4\nmul r2, r2, r3\n"

static void write_apply(struct kernel *kernel, const struct streaming *streaming, uint64_t items) {
    (void)streaming;
    (void)items;
    switch (kernel->fused->operation.kind) {
    case OPERATOR_SOFTMAX:
        kernel_write(kernel, ROUTINE_LOAD_INPUT "sub r1, r1, r11\ncp r2, r1\n");
        routine_exp(kernel);
        kernel_write(kernel, "mul r2, r2, r8\n");
        break;
    case OPERATOR_LAYER_NORM:
        kernel_write(kernel, ROUTINE_LOAD_INPUT "sub r1, r1, r11\n" NORMALISE
                                                "cp r3, [p4]\nadd p4, p4, 4\nadd r2, r2, r3\n");
        break;
    case OPERATOR_RMS_NORM:
        kernel_write(kernel, ROUTINE_LOAD_INPUT NORMALISE);
        break;
    case OPERATOR_SCAN:
        kernel_write(kernel, ROUTINE_LOAD_INPUT "add r8, r8, r1\ncp r2, r8\n");
        break;
    case OPERATOR_SORT:
        kernel_write(kernel, ROUTINE_LOAD_INPUT "cp r2, r1\n");
        break;
    default:
        kernel_write(kernel, "cp r2, r8\n");
    }
    recipe_finish_output(kernel, false);
}

static uint64_t row_outputs(const struct fused_operation *fused) {
    return fused->output.elements / fused->operation.rows;
}

static void write_rows(struct kernel *kernel, const struct streaming *streaming, uint64_t items) {
    uint64_t columns = kernel->fused->operation.columns, pe_count = streaming->item_parts;
    size_t start = kernel_mark(kernel);
    write_gather(kernel, streaming, items);
    kernel_repeat(kernel, start, divide_up(columns, pe_count));
    write_combine(kernel, MIN(columns, pe_count));
    start = kernel_mark(kernel);
    write_apply(kernel, streaming, items);
    kernel_repeat(kernel, start, divide_up(streaming->item_outputs, pe_count));
}

static struct traffic read_input(const struct kernel *kernel, const struct streaming *streaming,
                                 uint64_t items) {
    const struct tensor_use *input = &kernel->fused->inputs[0];
    return traffic_of(input, scale_up(input->elements, items, streaming->items));
}

/* A norm's gains, and a layer norm's shifts, for so many columns. */
static struct traffic read_weights(const struct fused_operation *fused, uint64_t columns) {
    const struct tensor_use *weights = &fused->inputs[1];
    if (!OPERATOR_TRAITS[fused->operation.kind].has_weights)
        return (struct traffic){0};
    return traffic_of(weights, scale_up(weights->elements, columns, fused->operation.columns));
}

static struct streaming describe_rows(const struct kernel *kernel, struct pe_layout layout) {
    const struct fused_operation *fused = kernel->fused;
    return (struct streaming){.items = fused->operation.rows,
                              .tile_items = layout.rows,
                              .item_outputs = row_outputs(fused),
                              .once = read_weights(fused, fused->operation.columns),
                              .once_copies = layout.rows - 1,
                              .item_parts = layout.columns,
                              .read = read_input,
                              .compute = write_rows};
}

static struct traffic read_with_weights(const struct kernel *kernel,
                                        const struct streaming *streaming, uint64_t items) {
    return traffic_sum(read_input(kernel, streaming, items), read_weights(kernel->fused, items));
}

static struct streaming describe_gather(const struct kernel *kernel) {
    const struct operation *operation = &kernel->fused->operation;
    return (struct streaming){.items = operation->rows * operation->columns,
                              .tile_items = kernel->pe_count,
                              .unit = operation->columns,
                              .is_merged = operation->kind == OPERATOR_REDUCE,
                              .read = read_input,
                              .compute = write_gather};
}

/* The second pass of a reduction has only the rows' statistics to store. */
static bool write_two_passes(struct kernel *kernel, struct plan *plan) {
    const struct fused_operation *fused = kernel->fused;
    struct streaming gather = describe_gather(kernel), apply = gather;
    if (!streaming_write(kernel, &gather, plan))
        return false;
    size_t start = kernel_mark(kernel);
    write_combine(kernel, kernel->pe_count);
    kernel_repeat(kernel, start, divide_up(plan->split.parts[0], fused->operation.columns));
    if (fused->operation.kind == OPERATOR_REDUCE)
        return streaming_write_merge(
            kernel, plan, divide_up(fused->operation.columns, plan->split.parts[0]), false);
    apply.item_outputs = 1;
    apply.read = read_with_weights;
    apply.compute = write_apply;
    return streaming_write(kernel, &apply, plan);
}

static bool write_plan(struct kernel *kernel, struct plan *plan) {
    if (!plan->tiling.layout.rows)
        return write_two_passes(kernel, plan);
    struct streaming streaming = describe_rows(kernel, plan->tiling.layout);
    return streaming_write(kernel, &streaming, plan);
}

static void search_layouts(struct kernel *kernel) {
    const struct operation *operation = &kernel->fused->operation;
    struct plan plan = streaming_plan(operation->rows);
    plan.split.extents[1] = plan.split.parts[1] = operation->columns;
    struct pe_layouts layouts =
        pe_layouts_for(kernel->pe_count, operation->rows, operation->columns);
    for (size_t i = layouts.count; i-- > 0;) {
        plan.tiling.layout = layouts.items[i];
        struct streaming streaming = describe_rows(kernel, plan.tiling.layout);
        streaming_search(&ROWWISE_SCHEDULE, kernel, &streaming, plan);
    }
}

static void search(struct kernel *kernel) {
    const struct fused_operation *fused = kernel->fused;
    uint64_t columns = fused->operation.columns;
    bool must_hold = fused->parts[1] == columns || columns == 1;
    if (must_hold || !fused->parts[0])
        search_layouts(kernel);
    /* A sort's stages would each need a pass, so that is only a last resort. */
    if (must_hold || (fused->operation.kind == OPERATOR_SORT && isfinite(kernel->best.cycles)))
        return;
    struct streaming gather = describe_gather(kernel);
    streaming_search(&ROWWISE_SCHEDULE, kernel, &gather, streaming_plan(gather.items));
}

static uint64_t share(const struct kernel *kernel, struct plan *plan) {
    const struct fused_operation *fused = kernel->fused;
    uint64_t part = plan->split.parts[0], whole = plan->split.extents[0];
    for (uint32_t i = 0; i < kernel->sides.first; i++)
        plan->inputs[i] = share_of_rows(&fused->inputs[i], i ? whole : part, whole, i == 0);
    if (!plan->tiling.layout.rows && fused->operation.kind == OPERATOR_REDUCE)
        return streaming_share_merge(kernel, plan);
    plan->output = share_of_rows(&fused->output, part, whole, true);
    return plan->output.elements;
}

const struct schedule ROWWISE_SCHEDULE = {search, share, write_plan};
