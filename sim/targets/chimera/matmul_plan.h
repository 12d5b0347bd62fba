/* Chooses how a matrix product is split over cores, and how each core tiles its share. */
#pragma once

#include "sim/graph/operation.h"
#include "sim/targets/chimera/product.h"

/* The weight of total work in a cost, so that of two equally fast plans the leaner one wins. */
#define TIE_BREAK_FACTOR 0.25

/* `batch` products of rows × depth by depth × columns. */
struct matmul {
    const struct operation *operation;
    uint64_t batch, rows, columns, depth;
    uint64_t channels; /* of each pixel, if the rows are a convolution's outputs; or 0 */
};

enum axis { AXIS_ROWS, AXIS_COLUMNS };

struct matmul_plan {
    struct matmul shape; /* of the largest share */
    struct product product;
    uint64_t tile[2], tile_depth;
    enum axis outer;
    /* Whether OCM keeps the outer operand's panel while the inner loop runs, and the whole inner
     * operand while the outer loop runs. What is not kept is loaded again. */
    bool keeps_panel, keeps_inner;
    uint64_t store_outputs, ocm_bytes;
};

static inline enum axis matmul_inner_axis(const struct matmul_plan *plan) {
    return plan->outer == AXIS_ROWS ? AXIS_COLUMNS : AXIS_ROWS;
}

/* The external bytes of `size` rows of the left operand, or columns of the right, over `depth`. */
uint64_t matmul_operand_bytes(const struct matmul *shape, enum axis axis, uint64_t size,
                              uint64_t depth);

/* The bytes of the left operand that go to the array for a tile. */
uint64_t matmul_array_bytes(const struct matmul *shape, uint64_t rows, uint64_t depth);

/* Splits batch × rows × columns over the cores: by batch, then by rows while each core has enough
 * to fill its array, and otherwise as leaves the least to do and to load. */
struct core_split matmul_split(const struct kernel *kernel, const struct matmul *shape);

/* False if no tile fits. */
bool matmul_plan(struct matmul_plan *plan, const struct matmul *shape, const struct kernel *kernel);
