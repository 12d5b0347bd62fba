/* Matmul, and convolution as a matmul whose rows are windows. A core goes over its batch, two axes
 * of tiles and the depth, and prefetches the next step's operands. Where cores split the depth, a
 * second pass adds up their partial sums. */
#include "sim/targets/chimera/matmul_cost.h"

/* The state of every loop at one step, by dimension. */
struct position {
    uint64_t sizes[SPLIT_DIMENSIONS];
    bool is_first[SPLIT_DIMENSIONS];
};

struct loop_nest {
    struct matmul matmul;
    const struct plan *plan;
    struct product product;
    const uint64_t *share;
    unsigned dimensions[SPLIT_DIMENSIONS]; /* by level, from the outermost */
    struct tile_loop loops[SPLIT_DIMENSIONS];
};

/* The position with the loops from `level` inward at their start. */
static struct position position_from(const struct loop_nest *nest, size_t level) {
    struct position position;
    for (size_t i = 0; i < SPLIT_DIMENSIONS; i++) {
        unsigned dimension = nest->dimensions[i];
        position.sizes[dimension] =
            i < level ? nest->loops[i].size
                      : MIN(nest->plan->tiling.sizes[dimension], nest->share[dimension]);
        position.is_first[dimension] = i >= level || nest->loops[i].index == 0;
    }
    return position;
}

/* A left operand that is kept keeps its halo too, so a tile fetches only its part of the share. */
static uint64_t new_left_inputs(const struct loop_nest *nest, struct position at) {
    uint64_t rows = at.sizes[MATMUL_ROWS];
    at.sizes[MATMUL_ROWS] = nest->share[MATMUL_ROWS];
    return scale_up(matmul_inputs(&nest->matmul, MATMUL_LEFT, at.sizes, true), rows,
                    nest->share[MATMUL_ROWS]);
}

/* A tile's side operands come with its first step. */
static uint64_t fetched_bytes(const struct kernel *kernel, const struct loop_nest *nest,
                              struct position at) {
    const struct matmul *matmul = &nest->matmul;
    uint64_t bytes = 0;
    for (unsigned i = MATMUL_LEFT; i <= MATMUL_RIGHT; i++) {
        bool is_kept = nest->plan->tiling.keeps[i];
        if (is_kept && !at.is_first[i == MATMUL_LEFT ? MATMUL_COLUMNS : MATMUL_ROWS])
            continue;
        uint64_t elements = is_kept && i == MATMUL_LEFT ? new_left_inputs(nest, at)
                                                        : matmul_inputs(matmul, i, at.sizes, true);
        bytes += traffic_of(&kernel->fused->inputs[i], elements).fetched;
    }
    if (at.is_first[MATMUL_DEPTH])
        bytes +=
            product_sides(kernel, matmul_outputs(matmul, at.sizes), matmul_is_partial(nest->plan))
                .fetched;
    return bytes;
}

static uint64_t next_fetched_bytes(const struct kernel *kernel, const struct loop_nest *nest) {
    for (size_t level = SPLIT_DIMENSIONS; level-- > 0;) {
        if (nest->loops[level].next_size == 0)
            continue;
        struct position next = position_from(nest, level + 1);
        next.sizes[nest->dimensions[level]] = nest->loops[level].next_size;
        next.is_first[nest->dimensions[level]] = false;
        return fetched_bytes(kernel, nest, next);
    }
    return 0;
}

static void write_step(struct kernel *kernel, const struct loop_nest *nest) {
    struct position at = position_from(nest, SPLIT_DIMENSIONS);
    kernel_prefetch(kernel, fetched_bytes(kernel, nest, at), next_fetched_bytes(kernel, nest));
    kernel_load_array(kernel, matmul_array_bytes(&nest->matmul, at.sizes));
    product_multiply(kernel, &nest->product, at.sizes[MATMUL_ROWS],
                     at.sizes[MATMUL_BATCH] * at.sizes[MATMUL_COLUMNS], at.sizes[MATMUL_DEPTH]);
    if (nest->loops[SPLIT_DIMENSIONS - 1].next_size == 0)
        product_store(kernel, &nest->plan->tiling, matmul_outputs(&nest->matmul, at.sizes),
                      matmul_is_partial(nest->plan));
}

static void write_level(struct kernel *kernel, struct loop_nest *nest, size_t level) {
    if (level == SPLIT_DIMENSIONS) {
        write_step(kernel, nest);
        return;
    }
    unsigned dimension = nest->dimensions[level];
    nest->loops[level] = tile_loop_start_pipelined(kernel, nest->share[dimension],
                                                   nest->plan->tiling.sizes[dimension]);
    while (tile_loop_next(&nest->loops[level]))
        write_level(kernel, nest, level + 1);
}

static void write_share(struct kernel *kernel, const void *context, const uint64_t *share) {
    const struct plan *plan = context;
    struct loop_nest nest = {.matmul = matmul_of(kernel->fused),
                             .plan = plan,
                             .share = share,
                             .dimensions = {MATMUL_BATCH, plan->tiling.outer,
                                            matmul_inner(&plan->tiling), MATMUL_DEPTH}};
    nest.product = matmul_product(&nest.matmul, plan->tiling.layout);
    struct traffic once = matmul_sides_once(kernel, &nest.matmul, plan, share);
    kernel_begin_share(kernel, plan->tile_ocm_bytes, once,
                       fetched_bytes(kernel, &nest, position_from(&nest, 0)));
    write_level(kernel, &nest, 0);
}

bool matmul_write(struct kernel *kernel, struct plan *plan) {
    kernel_split(kernel, &plan->split, write_share, plan);
    return !matmul_is_partial(plan) ||
           streaming_write_merge(kernel, plan, split_count(&plan->split, MATMUL_DEPTH), false);
}

uint64_t matmul_share(const struct kernel *kernel, struct plan *plan) {
    struct matmul matmul = matmul_of(kernel->fused);
    matmul_shares(&matmul, plan);
    return matmul_is_partial(plan) ? streaming_share_merge(kernel, plan)
                                   : matmul_outputs(&matmul, plan->split.parts);
}
