/* Matrix products on the array, for matmul, convolution and attention.
 *
 * The outputs of a tile stay in the PEs' registers until they are whole. The left operand's rows
 * are loaded into the PEs that need them; the right operand streams past on the flow mesh, a group
 * of columns at a time, while the MAC unit works on the group before. */
#pragma once

#include "sim/plan/layout.h"
#include "sim/targets/chimera/streaming.h"

struct product {
    struct pe_layout layout;
    struct storage left, right;
    bool slides; /* the left operand is a convolution's window, passed on between neighbours */
};

/* The register bytes that a PE needs for a tile whose columns belong to so many products. */
uint64_t product_registers(const struct product *product, uint64_t products, uint64_t rows,
                           uint64_t columns, uint64_t depth);

/* Adds a tile's product to its accumulators. The left operand is in the array already. */
void product_multiply(struct kernel *kernel, const struct product *product, uint64_t rows,
                      uint64_t columns, uint64_t depth);

/* Stores a tile's outputs, a buffer at a time: as partial sums, or after the epilogue. */
void product_store(struct kernel *kernel, const struct tiling *tiling, uint64_t outputs,
                   bool is_partial);

/* Offers the kernel's best plan again with ever smaller buffers, while that helps. With those, the
 * writing of a tile starts sooner. */
void product_try_smaller_stores(const struct schedule *schedule, struct kernel *kernel);

/* The most outputs in one of those buffers. */
uint64_t product_buffer_outputs(const struct kernel *kernel, uint64_t outputs, bool is_partial);

/* The OCM that a tile's outputs need: their two buffers, and those of the side operands. */
uint64_t product_store_bytes(const struct kernel *kernel, uint64_t outputs, bool is_partial);

static inline const struct tensor_use *product_output(const struct kernel *kernel,
                                                      bool is_partial) {
    return is_partial ? &PARTIAL_SUMS : &kernel->fused->output;
}

/* Side operands are read where the outputs become whole. */
static inline struct traffic product_sides(const struct kernel *kernel, uint64_t outputs,
                                           bool is_partial) {
    return is_partial ? (struct traffic){0} : side_traffic(&kernel->sides, outputs);
}

/* What the parts of a product take on this machine, for a first ranking of plans. */
struct product_costs {
    uint64_t mac_depth;
    double depth_steps; /* of the MAC unit, for each unit of depth */
    double step;        /* cycles of one of those */
    double instruction; /* what else each MAC instruction takes */
    bool overlaps;      /* those two go on at the same time */
    double pass;        /* what else each pass of the array takes */
    double jump;        /* at the end of a loop's pass */
    double stores[2];   /* to put a word of each PE in the output; by `is_partial` */
    struct link flow, load, store;
};

struct product_costs product_measure(struct kernel *kernel, const struct product *product);

/* The cycles of one pass of the array over `depth`. */
double product_pass_cycles(const struct product_costs *costs, uint64_t depth);
