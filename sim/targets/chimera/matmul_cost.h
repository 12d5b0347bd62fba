/* How a core tiles its share of a matrix product, and roughly what that costs.
 *
 * A tile has several products of the batch only if each is whole in it. OCM may keep the outer
 * operand's panel while the inner loop runs, and the whole inner operand while the outer loop runs.
 * What is not kept is loaded again. */
#pragma once

#include "sim/plan/matmul.h"
#include "sim/targets/chimera/product.h"

static inline unsigned matmul_inner(const struct tiling *tiling) {
    return tiling->outer == MATMUL_ROWS ? MATMUL_COLUMNS : MATMUL_ROWS;
}

static inline bool matmul_is_partial(const struct plan *plan) {
    return plan->split.parts[MATMUL_DEPTH] < plan->split.extents[MATMUL_DEPTH];
}

struct product matmul_product(const struct matmul *matmul, struct pe_layout layout);

/* The bytes of the left operand that go to the array for a tile. */
uint64_t matmul_array_bytes(const struct matmul *matmul, const uint64_t *sizes);

/* The side operands that a share reads before its first tile. */
struct traffic matmul_sides_once(const struct kernel *kernel, const struct matmul *matmul,
                                 const struct plan *plan, const uint64_t *share);

/* What follows from a split alone, for one core. */
struct share_costs {
    bool is_partial;
    struct link fetch, write;
    double bytes[2];    /* of each operand, once */
    double fetching[2]; /* cycles to fetch those */
    double side_fetching, writing;
    double storing, streaming; /* cycles to put the outputs in OCM, and the right operand by once */
    double buffer_latency;     /* of each buffer of outputs */
    double fixed;              /* the first load's and the last store's latency, and any merge */
    double row_pixels;         /* that a convolution reads for each output, over the whole share */
    uint64_t once_bytes;       /* of side operands that stay in OCM */
    double factor;             /* above 1 for a split that is less welcome */
};

struct matmul_cost {
    struct kernel *kernel;
    const struct matmul *matmul;
    struct product product;
    struct product_costs costs;
    struct plan trial; /* what is being rated */
    struct share_costs share;
};

/* Call it whenever the trial's split has changed. */
void matmul_cost_split(struct matmul_cost *cost);

/* The cost of the share if it were one tile of so many passes of the array. No tiling is cheaper.
 */
double matmul_cost_bound(const struct matmul_cost *cost, uint64_t passes);

/* Chooses the order of the loops and what OCM keeps, for the trial's layout and sizes. Gives the
 * cost, which is infinite if the tile does not fit. */
double matmul_cost_tile(struct matmul_cost *cost);

/* As in struct schedule. */
uint64_t matmul_share(const struct kernel *kernel, struct plan *plan);
bool matmul_write(struct kernel *kernel, struct plan *plan);
