/* A matmul or a convolution of any kind, as a batch of matrix products.
 *
 * A convolution's rows are its output pixels, its depth is a window, and its batch is its groups. A
 * transposed one's rows are its input pixels, and its columns are added into overlapping outputs.
 */
#pragma once

#include "sim/plan/plan.h"
#include "sim/plan/window.h"

/* The dimensions of its splits and tiles. */
enum { MATMUL_BATCH, MATMUL_ROWS, MATMUL_COLUMNS, MATMUL_DEPTH };

/* Its first two inputs: rows × depth, and depth × columns. */
enum { MATMUL_LEFT, MATMUL_RIGHT };

struct matmul {
    const struct fused_operation *fused;
    uint64_t extents[SPLIT_DIMENSIONS];
    uint64_t channels; /* of each pixel, if the rows are a convolution's outputs; or 0 */
    struct sliding_window window;
};

struct matmul matmul_of(const struct fused_operation *fused);

/* The input that spans the rows or the columns. */
static inline unsigned matmul_operand(unsigned dimension) {
    return dimension == MATMUL_ROWS ? MATMUL_LEFT : MATMUL_RIGHT;
}

/* The elements of an operand that a tile of `sizes` reads. Without its halo, those that no earlier
 * tile has read. */
uint64_t matmul_inputs(const struct matmul *matmul, unsigned operand, const uint64_t *sizes,
                       bool with_halo);

/* What one row of a convolution's outputs shares with the next. */
uint64_t matmul_halo_bytes(const struct matmul *matmul);

/* The elements of the output that it makes. */
uint64_t matmul_outputs(const struct matmul *matmul, const uint64_t *sizes);

/* Fills in the shares of the first two inputs and of the output. If the depth is split, the
 * output's is that of the partial sums. */
void matmul_shares(const struct matmul *matmul, struct plan *plan);
