/* Matrix products on the array, for matmul, convolution and attention.
 *
 * The outputs of a tile stay in the PEs' registers until they are whole. The left operand's rows
 * are loaded into the PEs that need them; the right operand streams past on the flow mesh, a group
 * of columns at a time, while the MAC unit works on the group before. */
#pragma once

#include "sim/operators/routines.h"

enum { ACCUMULATOR_BYTES = 4 };

/* The array as `rows` × `columns` PEs, each with one output at a time. */
struct layout {
    uint64_t rows, columns;
};

struct product {
    struct layout layout;
    unsigned left_bits, right_bits;
    bool slides; /* the left operand is a convolution's window, passed on between neighbours */
};

/* The layouts to choose from: all PEs down the rows, then half as many, down to one. The one
 * after the last has no rows. */
struct layout layout_first(const struct kernel *kernel);
struct layout layout_next(const struct kernel *kernel, struct layout layout);

/* The register bytes that a PE needs for a tile. */
uint64_t product_registers(const struct product *product, uint64_t rows, uint64_t columns,
                           uint64_t depth);

/* Adds a tile's product to its accumulators. The left operand is in the array already. */
void product_multiply(struct kernel *kernel, const struct product *product, uint64_t rows,
                      uint64_t columns, uint64_t depth);

/* The outputs that product_store() puts in one OCM buffer, and those two buffers' bytes. */
uint64_t product_piece(const struct kernel *kernel, uint64_t outputs, unsigned bits);
uint64_t product_store_room(const struct kernel *kernel, uint64_t outputs, unsigned bits);

/* Scales a tile's accumulators and sends them to external memory, `piece` at a time. */
void product_store(struct kernel *kernel, uint64_t outputs, uint64_t piece, unsigned bits);

/* Splits batch × rows × columns over the cores: by batch, then by rows while each core has enough
 * to fill its array, and otherwise as leaves the least to do and to load. */
struct grid product_split(const struct kernel *kernel, uint64_t batch, uint64_t rows,
                          uint64_t columns);
