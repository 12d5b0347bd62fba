/* How a core tiles its share of a matrix product.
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

/* The most promising plans, by a rough estimate. */
void matmul_shortlist(struct kernel *kernel, const struct matmul *matmul, struct shortlist *plans);
