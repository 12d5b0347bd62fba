/* How the cores share a matrix product. */
#include <math.h>

#include "sim/targets/chimera/matmul_plan.h"

/* The passes of the array that a share takes, in its best layout. */
static uint64_t array_passes(const struct kernel *kernel, uint64_t rows, uint64_t columns) {
    uint64_t least = UINT64_MAX;
    for (struct pe_layout layout = pe_layout_first(kernel); layout.rows;
         layout = pe_layout_next(kernel, layout))
        least = MIN(least, divide_up(rows, layout.rows) * divide_up(columns, layout.columns));
    return least;
}

/* Ranks a share of batch × rows × columns in rough cycles, as if it were one tile. */
static double share_cost(const struct kernel *kernel, const struct matmul *shape,
                         const uint64_t *share) {
    static const double PRODUCT_OVERHEAD = 250, PASS_OVERHEAD = 25, CYCLES_PER_MAC_STEP = 1.8;
    const struct operation *operation = shape->operation;
    uint64_t rows = share[1], columns = share[2];
    uint64_t steps = divide_up(
        shape->depth * mac_passes(storage_bits(operation->input), storage_bits(operation->weights)),
        kernel->macs_per_pe);
    uint64_t moved = matmul_array_bytes(shape, rows, shape->depth) +
                     bytes_of(rows * columns, storage_bits(operation->output));
    double work = PRODUCT_OVERHEAD + LOADED_BYTE_CYCLES * (double)moved +
                  (double)array_passes(kernel, rows, columns) *
                      (PASS_OVERHEAD + CYCLES_PER_MAC_STEP * (double)steps);
    double fetch = EXTERNAL_BYTE_CYCLES *
                   (double)(matmul_operand_bytes(shape, AXIS_ROWS, rows, shape->depth) +
                            matmul_operand_bytes(shape, AXIS_COLUMNS, columns, shape->depth));
    return (double)share[0] * (fmax(work, fetch) + TIE_BREAK_FACTOR * (work + fetch));
}

struct core_split matmul_split(const struct kernel *kernel, const struct matmul *shape) {
    uint64_t batch = shape->batch, rows = shape->rows, columns = shape->columns;
    struct core_split best = {{batch, rows, columns}, {batch, rows, columns}};
    double least = INFINITY;
    /* Skips a count of cores if a larger one leaves as many for the next dimension. */
    for (uint64_t product_cores = 1; product_cores <= kernel->cores; product_cores++) {
        uint64_t batch_cores = kernel->cores / product_cores;
        product_cores = kernel->cores / batch_cores;
        for (uint64_t column_cores = 1; column_cores <= product_cores; column_cores++) {
            uint64_t row_cores = product_cores / column_cores;
            column_cores = product_cores / row_cores;
            uint64_t share[SPLIT_DIMENSIONS] = {divide_up(batch, batch_cores),
                                                divide_up(rows, row_cores),
                                                divide_up(columns, column_cores)};
            double cost = share_cost(kernel, shape, share);
            if (cost < least) {
                least = cost;
                memcpy(best.parts, share, sizeof share);
            }
            if (column_cores == 1 && rows / row_cores >= kernel->pe_count)
                break;
        }
    }
    return best;
}
