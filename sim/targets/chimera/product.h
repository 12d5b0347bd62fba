/* Matrix products on the array, for matmul, convolution and attention.
 *
 * The outputs of a tile stay in the PEs' registers until they are whole. The left operand's rows
 * are loaded into the PEs that need them; the right operand streams past on the flow mesh, a group
 * of columns at a time, while the MAC unit works on the group before. */
#pragma once

#include "sim/targets/chimera/routines.h"

enum { ACCUMULATOR_BYTES = 4 };

/* Rough cycles for a byte on the flow mesh, into the array, and from external memory. Plans are
 * ranked by such costs, and no reported figure comes from them. They are constants, not the
 * machine's own, so that a plan does not change with a bandwidth. */
#define STREAMED_BYTE_CYCLES (1.0 / 128)
#define LOADED_BYTE_CYCLES (1.0 / 32)
#define EXTERNAL_BYTE_CYCLES (1.0 / 24)

/* The array as `rows` × `columns` PEs, each with one output at a time. */
struct pe_layout {
    uint64_t rows, columns;
};

struct product {
    struct pe_layout layout;
    unsigned left_bits, right_bits;
    bool slides; /* the left operand is a convolution's window, passed on between neighbours */
};

/* The layouts to choose from: all PEs down the rows, then half as many, down to one. The one
 * after the last has no rows. */
struct pe_layout pe_layout_first(const struct kernel *kernel);
struct pe_layout pe_layout_next(const struct kernel *kernel, struct pe_layout layout);

/* How many passes the array makes along one axis, on which it has `pe_count` PEs. */
double passes_along(uint64_t extent, uint64_t tile, uint64_t pe_count);

/* The register bytes that a PE needs for a tile. */
uint64_t product_registers(const struct product *product, uint64_t rows, uint64_t columns,
                           uint64_t depth);

/* Adds a tile's product to its accumulators. The left operand is in the array already. */
void product_multiply(struct kernel *kernel, const struct product *product, uint64_t rows,
                      uint64_t columns, uint64_t depth);

/* The outputs that product_store() puts in one OCM buffer, and those two buffers' bytes. */
uint64_t product_store_outputs(const struct kernel *kernel, uint64_t outputs, unsigned bits);
uint64_t product_store_bytes(const struct kernel *kernel, uint64_t outputs, unsigned bits);

/* Scales a tile's accumulators and stores them in external memory, `store_outputs` at a time. */
void product_store(struct kernel *kernel, uint64_t outputs, uint64_t store_outputs, unsigned bits);
