/* Matmul, and convolution as a matmul whose rows are windows. A core goes over its batch, two axes
 * of tiles and the depth, and prefetches the next step's operands. */
#include "sim/targets/chimera/matmul_plan.h"
#include "sim/targets/chimera/schedules.h"

enum { LEVEL_BATCH, LEVEL_OUTER, LEVEL_INNER, LEVEL_DEPTH, LEVELS };

/* The state of every loop at one step. */
struct position {
    uint64_t sizes[LEVELS];
    bool is_first[LEVELS];
};

struct loop_nest {
    const struct matmul_plan *plan;
    uint64_t extents[LEVELS], tiles[LEVELS];
    struct tile_loop loops[LEVELS];
};

/* The position with the loops from `level` inward at their start. */
static struct position position_from(const struct loop_nest *nest, size_t level) {
    struct position position;
    for (size_t i = 0; i < LEVELS; i++) {
        position.sizes[i] = i < level ? nest->loops[i].size : MIN(nest->tiles[i], nest->extents[i]);
        position.is_first[i] = i >= level || nest->loops[i].index == 0;
    }
    return position;
}

static uint64_t loaded_bytes(const struct matmul_plan *plan, struct position at) {
    uint64_t bytes = 0, depth = at.sizes[LEVEL_DEPTH];
    if (!plan->keeps_panel || at.is_first[LEVEL_INNER])
        bytes += matmul_operand_bytes(&plan->shape, plan->outer, at.sizes[LEVEL_OUTER], depth);
    if (!plan->keeps_inner || at.is_first[LEVEL_OUTER])
        bytes += matmul_operand_bytes(&plan->shape, matmul_inner_axis(plan), at.sizes[LEVEL_INNER],
                                      depth);
    return bytes;
}

static uint64_t next_loaded_bytes(const struct loop_nest *nest) {
    for (size_t level = LEVELS; level-- > 0;) {
        if (nest->loops[level].next_size == 0)
            continue;
        struct position next = position_from(nest, level + 1);
        next.sizes[level] = nest->loops[level].next_size;
        next.is_first[level] = false;
        return loaded_bytes(nest->plan, next);
    }
    return 0;
}

static void write_step(struct kernel *kernel, const struct loop_nest *nest) {
    const struct matmul_plan *plan = nest->plan;
    struct position at = position_from(nest, LEVELS);
    uint64_t rows = at.sizes[plan->outer == AXIS_ROWS ? LEVEL_OUTER : LEVEL_INNER];
    uint64_t columns = at.sizes[plan->outer == AXIS_ROWS ? LEVEL_INNER : LEVEL_OUTER];
    uint64_t depth = at.sizes[LEVEL_DEPTH];
    kernel_prefetch(kernel, loaded_bytes(plan, at), next_loaded_bytes(nest));
    kernel_load_array(kernel, matmul_array_bytes(&plan->shape, rows, depth));
    product_multiply(kernel, &plan->product, rows, columns, depth);
    if (nest->loops[LEVEL_DEPTH].next_size == 0)
        product_store(kernel, rows * columns, plan->store_outputs,
                      storage_bits(plan->shape.operation->output));
}

static void write_level(struct kernel *kernel, struct loop_nest *nest, size_t level) {
    if (level == LEVELS) {
        write_step(kernel, nest);
        return;
    }
    nest->loops[level] =
        tile_loop_start_pipelined(kernel, nest->extents[level], nest->tiles[level]);
    while (tile_loop_next(&nest->loops[level]))
        write_level(kernel, nest, level + 1);
}

static void write_share(struct kernel *kernel, const void *context, const uint64_t *share) {
    const struct matmul_plan *plan = context;
    const uint64_t *sizes = share + 1; /* by axis */
    struct loop_nest nest = {
        .plan = plan,
        .extents = {share[0], sizes[plan->outer], sizes[matmul_inner_axis(plan)],
                    plan->shape.depth},
        .tiles = {1, plan->tile[plan->outer], plan->tile[matmul_inner_axis(plan)],
                  plan->tile_depth},
    };
    kernel_write_number(kernel, "alloc ", plan->ocm_bytes);
    kernel_prefetch(kernel, 0, loaded_bytes(plan, position_from(&nest, 0)));
    write_level(kernel, &nest, 0);
}

static bool write_product(struct matmul shape, struct kernel *kernel) {
    struct core_split split = matmul_split(kernel, &shape);
    shape.batch = split.parts[0];
    shape.rows = split.parts[1];
    shape.columns = split.parts[2];
    struct matmul_plan plan;
    if (!matmul_plan(&plan, &shape, kernel))
        return false;
    kernel_split(kernel, &split, write_share, &plan);
    return true;
}

bool matmul_write(const struct operation *operation, struct kernel *kernel) {
    return write_product((struct matmul){.operation = operation,
                                         .batch = operation->batch,
                                         .rows = operation->rows,
                                         .columns = operation->columns,
                                         .depth = operation->depth},
                         kernel);
}

bool convolution_write(const struct operation *operation, struct kernel *kernel) {
    const struct sliding_window *window = &operation->window;
    uint64_t channels = operation->channels / operation->groups;
    if (channels == 1 && operation->groups > 1) {
        struct operation depthwise = *operation;
        depthwise.kind = OPERATOR_DEPTHWISE;
        depthwise.filters = operation->filters / operation->groups;
        return planar_write(&depthwise, kernel);
    }
    return write_product(
        (struct matmul){.operation = operation,
                        .batch = operation->groups,
                        .rows = operation->batch * window->out_height * window->out_width,
                        .columns = operation->filters / operation->groups,
                        .depth = window->filter_height * window->filter_width * channels,
                        .channels = channels},
        kernel);
}
