#include "sim/plan/matmul.h"

#include "sim/plan/split.h"

/* Products that share their right operand are one product with more rows. */
static struct matmul from_matmul(const struct fused_operation *fused) {
    const struct operation *operation = &fused->operation;
    uint64_t matrix = operation->depth * operation->columns;
    uint64_t batch = divide_up(fused->inputs[MATMUL_RIGHT].elements, matrix);
    if (operation->batch % batch != 0)
        batch = operation->batch;
    return (struct matmul){.fused = fused,
                           .extents = {batch, operation->batch / batch * operation->rows,
                                       operation->columns, operation->depth}};
}

struct matmul matmul_of(const struct fused_operation *fused) {
    const struct operation *operation = &fused->operation;
    if (operation->kind == OPERATOR_MATMUL)
        return from_matmul(fused);
    const struct sliding_window *window = &operation->window;
    uint64_t groups = operation->groups, area = window->filter_height * window->filter_width;
    uint64_t channels = operation->channels / groups, filters = operation->filters / groups;
    if (operation->kind == OPERATOR_CONV_TRANSPOSE)
        return (struct matmul){.fused = fused,
                               .extents = {groups,
                                           operation->batch * window->height * window->width,
                                           area * filters, channels}};
    return (struct matmul){.fused = fused,
                           .extents = {groups,
                                       operation->batch * window->out_height * window->out_width,
                                       filters, area * channels},
                           .channels = channels,
                           .window = window_without_skipped(*window)};
}

uint64_t matmul_inputs(const struct matmul *matmul, unsigned operand, const uint64_t *sizes,
                       bool with_halo) {
    uint64_t products = sizes[MATMUL_BATCH], rows = sizes[MATMUL_ROWS], depth = sizes[MATMUL_DEPTH];
    if (operand == MATMUL_RIGHT)
        return products * depth * sizes[MATMUL_COLUMNS];
    if (!matmul->channels)
        return products * depth * rows;
    uint64_t pixels = (with_halo ? window_inputs : window_own_inputs)(&matmul->window, rows);
    return scale_up(products * pixels * matmul->channels, depth, matmul->extents[MATMUL_DEPTH]);
}

uint64_t matmul_halo_bytes(const struct matmul *matmul) {
    return storage_bytes(matmul->fused->inputs[MATMUL_LEFT].storage,
                         window_shared_inputs(&matmul->window) * matmul->channels);
}

static uint64_t sum_count(const uint64_t *sizes) {
    return sizes[MATMUL_BATCH] * sizes[MATMUL_ROWS] * sizes[MATMUL_COLUMNS];
}

uint64_t matmul_outputs(const struct matmul *matmul, const uint64_t *sizes) {
    if (matmul->fused->operation.kind != OPERATOR_CONV_TRANSPOSE)
        return sum_count(sizes);
    return scale_up(matmul->fused->output.elements, sum_count(sizes), sum_count(matmul->extents));
}

/* The share of a matrix whose own dimensions are `down` and `across`, and which a core needs again
 * for each part of the third. Groups lie side by side, and a matmul's batch one after another. */
static struct tensor_share share_matrix(const struct matmul *matmul, const struct core_split *split,
                                        const struct tensor_use *use, uint64_t elements,
                                        const unsigned dimensions[3]) {
    unsigned down = dimensions[0], across = dimensions[1];
    bool is_grouped = matmul->fused->operation.kind != OPERATOR_MATMUL;
    bool is_one_block =
        split->parts[MATMUL_BATCH] == 1 || split_count(split, is_grouped ? across : down) == 1;
    return share_of(use, elements,
                    split->extents[across] * (is_grouped ? split->extents[MATMUL_BATCH] : 1),
                    split->parts[across] * (is_grouped ? split->parts[MATMUL_BATCH] : 1),
                    is_one_block && split_count(split, dimensions[2]) == 1);
}

void matmul_shares(const struct matmul *matmul, struct plan *plan) {
    static const unsigned DIMENSIONS[][3] = {{MATMUL_ROWS, MATMUL_DEPTH, MATMUL_COLUMNS},
                                             {MATMUL_DEPTH, MATMUL_COLUMNS, MATMUL_ROWS},
                                             {MATMUL_ROWS, MATMUL_COLUMNS, MATMUL_DEPTH}};
    const struct fused_operation *fused = matmul->fused;
    const struct core_split *split = &plan->split;
    for (unsigned i = MATMUL_LEFT; i <= MATMUL_RIGHT; i++)
        plan->inputs[i] = share_matrix(matmul, split, &fused->inputs[i],
                                       matmul_inputs(matmul, i, split->parts, true), DIMENSIONS[i]);
    plan->output = share_matrix(matmul, split, &fused->output, matmul_outputs(matmul, split->parts),
                                DIMENSIONS[2]);
    /* Neighbours share a halo, and a window that steps over pixels reads no block at all. */
    const struct sliding_window *window = &fused->operation.window;
    if (matmul_inputs(matmul, MATMUL_LEFT, split->parts, true) >
            matmul_inputs(matmul, MATMUL_LEFT, split->parts, false) ||
        (matmul->channels && memcmp(window, &matmul->window, sizeof *window) != 0))
        plan->inputs[MATMUL_LEFT].elements = 0;
    if (fused->operation.kind == OPERATOR_CONV_TRANSPOSE &&
        (window->filter_height + window->gaps_down > window->stride_down ||
         split_count(split, MATMUL_COLUMNS) > 1))
        plan->output.elements = 0;
}
