#include "sim/targets/chimera/matmul_plan.h"

#include <math.h>

/* Rough cycles, beside those of the MACs and the bytes, for each MAC instruction, each group of
 * columns, each step and each tile of outputs. */
static const double MAC_OVERHEAD = 11, GROUP_OVERHEAD = 8, STEP_OVERHEAD = 100, STORE_OVERHEAD = 12;

uint64_t matmul_operand_bytes(const struct matmul *shape, enum axis axis, uint64_t size,
                              uint64_t depth) {
    const struct operation *operation = shape->operation;
    if (axis == AXIS_COLUMNS)
        return bytes_of(size * depth, storage_bits(operation->weights));
    if (!shape->channels)
        return bytes_of(size * depth, storage_bits(operation->input));
    uint64_t inputs = window_inputs(&operation->window, size) * shape->channels;
    return bytes_of(scale_up(inputs, depth, shape->depth), storage_bits(operation->input));
}

uint64_t matmul_array_bytes(const struct matmul *shape, uint64_t rows, uint64_t depth) {
    return MIN(matmul_operand_bytes(shape, AXIS_ROWS, rows, depth),
               bytes_of(rows * depth, storage_bits(shape->operation->input)));
}

/* The counts and costs that follow from a tile size, over one core's share. */
struct tiling {
    uint64_t counts[2], steps;        /* tiles along each axis, and along the depth */
    uint64_t chunk[2];                /* bytes of an operand for one step */
    double core_cycles, store_cycles; /* to multiply all tiles, and to put them in OCM */
};

static struct tiling measure(const struct matmul_plan *plan, const struct kernel *kernel) {
    const struct matmul *shape = &plan->shape;
    const struct pe_layout *layout = &plan->product.layout;
    uint64_t rows = plan->tile[AXIS_ROWS], columns = plan->tile[AXIS_COLUMNS];
    struct tiling tiling = {
        .counts = {divide_up(shape->rows, rows), divide_up(shape->columns, columns)},
        .steps = divide_up(shape->depth, plan->tile_depth),
        .chunk = {matmul_operand_bytes(shape, AXIS_ROWS, rows, plan->tile_depth),
                  matmul_operand_bytes(shape, AXIS_COLUMNS, columns, plan->tile_depth)},
    };
    unsigned passes = mac_passes(plan->product.left_bits, plan->product.right_bits);
    double dot =
        (double)divide_up(shape->depth * passes, kernel->macs_per_pe) +
        MAC_OVERHEAD * passes_along(shape->depth, plan->tile_depth, mac_depth(kernel, passes)) +
        GROUP_OVERHEAD * (double)tiling.steps;
    double groups = passes_along(shape->columns, columns, layout->columns);
    double multiplying = dot * groups * passes_along(shape->rows, rows, layout->rows);
    double streaming =
        STREAMED_BYTE_CYCLES * (double)tiling.counts[AXIS_ROWS] *
        (double)matmul_operand_bytes(shape, AXIS_COLUMNS, shape->columns, shape->depth);
    /* Nothing overlaps the first group of each step. */
    double exposed = streaming * (double)tiling.counts[AXIS_COLUMNS] / groups;
    double loading = LOADED_BYTE_CYCLES * (double)matmul_array_bytes(shape, rows, shape->depth) *
                     (double)shape->rows / (double)rows * (double)tiling.counts[AXIS_COLUMNS];
    double steps = (double)tiling.counts[0] * (double)tiling.counts[1] * (double)tiling.steps;
    tiling.core_cycles =
        fmax(multiplying, streaming - exposed) + exposed + loading + STEP_OVERHEAD * steps;
    double outputs = (double)shape->rows * (double)shape->columns;
    tiling.store_cycles =
        outputs * (STORE_OVERHEAD / (double)kernel->pe_count +
                   LOADED_BYTE_CYCLES * storage_bits(shape->operation->output) / 8);
    return tiling;
}

/* An operand that could stay in OCM: the extra bytes that it takes, and the loads that it saves. */
struct cache_choice {
    double bytes, saving;
};

static bool keep(struct matmul_plan *plan, struct cache_choice cache_choice, uint64_t capacity) {
    bool keeps =
        cache_choice.saving > 0 && cache_choice.bytes <= (double)(capacity - plan->ocm_bytes);
    if (keeps)
        plan->ocm_bytes += (uint64_t)cache_choice.bytes;
    return keeps;
}

/* Keeps in OCM what fits, the greater saving first. */
static void choose_kept(struct matmul_plan *plan, const struct tiling *tiling, uint64_t capacity) {
    enum axis outer = plan->outer, inner = matmul_inner_axis(plan);
    double outer_tiles = (double)tiling->counts[outer], inner_tiles = (double)tiling->counts[inner];
    double panel_bytes = (double)tiling->chunk[outer] * (double)tiling->steps;
    double inner_bytes = (double)tiling->chunk[inner] * (double)tiling->steps * inner_tiles;
    struct cache_choice panel = {panel_bytes - (double)tiling->chunk[outer],
                                 panel_bytes * outer_tiles * (inner_tiles - 1)};
    struct cache_choice whole_inner = {inner_bytes - (double)tiling->chunk[inner],
                                       inner_bytes * (outer_tiles - 1)};
    if (whole_inner.saving > panel.saving) {
        plan->keeps_inner = keep(plan, whole_inner, capacity);
        plan->keeps_panel = keep(plan, panel, capacity);
    } else {
        plan->keeps_panel = keep(plan, panel, capacity);
        plan->keeps_inner = keep(plan, whole_inner, capacity);
    }
}

/* An operand that stays in OCM is loaded only by the first tile of a loop. A tile is first or
 * later in each of two loops, which makes four kinds. */
static const struct {
    bool later_inner, later_outer;
} TILE_KINDS[] = {{false, false}, {true, false}, {false, true}, {true, true}};

/* A step takes the longer of its own work and the next step's fetch. Tiles are taken at their mean
 * size. */
static double estimate(const struct matmul_plan *plan, const struct tiling *tiling) {
    enum axis outer = plan->outer, inner = matmul_inner_axis(plan);
    const double extents[] = {(double)plan->shape.rows, (double)plan->shape.columns};
    double counts[2], fetches[2], steps = (double)tiling->steps;
    for (enum axis axis = AXIS_ROWS; axis <= AXIS_COLUMNS; axis++) {
        counts[axis] = (double)tiling->counts[axis];
        fetches[axis] = EXTERNAL_BYTE_CYCLES * (double)tiling->chunk[axis] *
                        (extents[axis] / counts[axis] / (double)plan->tile[axis]) *
                        ((double)plan->shape.depth / steps / (double)plan->tile_depth);
    }
    double work = tiling->core_cycles / counts[0] / counts[1] / steps;
    double store = tiling->store_cycles / counts[0] / counts[1];
    double cycles = 0, fetching = 0, last_wait = 0;
    for (size_t kind = 0; kind < COUNT_OF(TILE_KINDS); kind++) {
        bool later_inner = TILE_KINDS[kind].later_inner, later_outer = TILE_KINDS[kind].later_outer;
        double tiles =
            (later_inner ? counts[inner] - 1 : 1) * (later_outer ? counts[outer] - 1 : 1);
        double fetch = (later_inner && plan->keeps_panel ? 0 : fetches[outer]) +
                       (later_outer && plan->keeps_inner ? 0 : fetches[inner]);
        cycles += tiles * ((steps - 1) * fmax(work, fetch) + fmax(work + store, fetch));
        fetching += tiles * steps * fetch;
        if (tiles > 0)
            last_wait = fmax(fetch - work - store, 0);
    }
    /* Nothing hides the first fetch or the last store, and the last step has nothing to fetch. */
    double ends =
        EXTERNAL_BYTE_CYCLES *
        (double)(tiling->chunk[0] + tiling->chunk[1] +
                 bytes_of(plan->store_outputs, storage_bits(plan->shape.operation->output)));
    return cycles + (ends - last_wait) / (double)plan->shape.batch +
           TIE_BREAK_FACTOR * (fetching + tiling->core_cycles);
}

struct search {
    const struct kernel *kernel;
    struct matmul_plan trial, best;
    double least;
};

/* False if the tile does not fit. */
static bool try_tile(struct search *search) {
    const struct kernel *kernel = search->kernel;
    struct matmul_plan *plan = &search->trial;
    uint64_t rows = plan->tile[AXIS_ROWS], columns = plan->tile[AXIS_COLUMNS];
    if (product_registers(&plan->product, rows, columns, plan->tile_depth) > kernel->register_bytes)
        return false;
    unsigned bits = storage_bits(plan->shape.operation->output);
    struct tiling tiling = measure(plan, kernel);
    uint64_t step_bytes = tiling.chunk[AXIS_ROWS] + tiling.chunk[AXIS_COLUMNS];
    uint64_t buffers = 2 * step_bytes + product_store_bytes(kernel, rows * columns, bits);
    if (buffers > kernel->ocm_bytes)
        return false;
    plan->store_outputs = product_store_outputs(kernel, rows * columns, bits);
    for (enum axis outer = AXIS_ROWS; outer <= AXIS_COLUMNS; outer++) {
        plan->outer = outer;
        plan->ocm_bytes = buffers;
        choose_kept(plan, &tiling, kernel->ocm_bytes);
        double cost = estimate(plan, &tiling);
        if (cost < search->least) {
            search->least = cost;
            search->best = *plan;
        }
    }
    return true;
}

/* Tries depths that double from that of one MAC instruction. False if none fits. */
static bool try_depths(struct search *search) {
    struct matmul_plan *plan = &search->trial;
    unsigned passes = mac_passes(plan->product.left_bits, plan->product.right_bits);
    uint64_t whole = mac_depth(search->kernel, passes);
    /* Less than a whole MAC instruction is only for when that does not fit. */
    plan->tile_depth = MIN(whole, plan->shape.depth);
    while (!try_tile(search)) {
        if (plan->tile_depth <= 1)
            return false;
        plan->tile_depth -= plan->tile_depth / 2;
    }
    for (bool fits = plan->tile_depth == whole; fits && plan->tile_depth < plan->shape.depth;) {
        plan->tile_depth = MIN(2 * plan->tile_depth, plan->shape.depth);
        fits = try_tile(search);
    }
    return true;
}

/* 1, 2, 3, 4, 6, 8, 12… */
static uint64_t next_count(uint64_t count) {
    return (count & (count - 1)) == 0 ? divide_up(count * 3, 2) : count / 3 * 4;
}

/* Tries ever more outputs in each PE, until the tile is whole or too large. False if none fits. */
static bool try_columns(struct search *search) {
    struct matmul_plan *plan = &search->trial;
    for (uint64_t count = 1;; count = next_count(count)) {
        plan->tile[AXIS_COLUMNS] = MIN(count * plan->product.layout.columns, plan->shape.columns);
        if (!try_depths(search))
            return count > 1;
        if (plan->tile[AXIS_COLUMNS] == plan->shape.columns)
            return true;
    }
}

static void try_layout(struct search *search, struct pe_layout layout) {
    struct matmul_plan *plan = &search->trial;
    plan->product.layout = layout;
    for (uint64_t count = 1;; count *= 2) {
        plan->tile[AXIS_ROWS] = MIN(count * layout.rows, plan->shape.rows);
        if (!try_columns(search) || plan->tile[AXIS_ROWS] == plan->shape.rows)
            return;
    }
}

bool matmul_plan(struct matmul_plan *plan, const struct matmul *shape,
                 const struct kernel *kernel) {
    const struct operation *operation = shape->operation;
    struct search search = {
        .kernel = kernel,
        .trial = {.shape = *shape,
                  .product = {.left_bits = storage_bits(operation->input),
                              .right_bits = storage_bits(operation->weights),
                              .slides = shape->channels && shape->depth > shape->channels}},
        .least = INFINITY,
    };
    for (struct pe_layout layout = pe_layout_first(kernel); layout.rows;
         layout = pe_layout_next(kernel, layout))
        try_layout(&search, layout);
    *plan = search.best;
    return search.least < INFINITY;
}
