/* Matmuls and convolutions on the cube cores. A tile of the output stays in L0C while its operands
 * pass through two buffers in L1, and from there in slices through two in L0A and L0B. */
#include "sim/plan/matmul.h"

#include <math.h>

#include "sim/targets/ascend/schedules.h"

enum { SUM_BYTES = 4, MOST_TILE_SIDE = 512 };

static uint64_t round_up(uint64_t value, uint64_t step) {
    return divide_up(value, step) * step;
}

/* The depth that the cube takes in one cycle; and never less than 32 bytes of it. */
static uint64_t block_depth(const struct ascend_kernel *kernel) {
    return 256 / CUBE_TYPES[kernel->mac_type].bits;
}

struct stage cube_pass(const struct ascend_kernel *kernel, uint64_t rows, uint64_t columns,
                       uint64_t depth) {
    const struct chip *chip = kernel->chip;
    uint64_t sides[] = {round_up(rows, CUBE_SIDE), round_up(columns, CUBE_SIDE)};
    uint64_t block = block_depth(kernel), blocks = divide_up(depth, block), most_blocks = blocks;
    struct stage pass = {.count = 1, .macs = rows * columns * depth};
    for (size_t i = 0; i < 2; i++) {
        uint64_t block_bytes = bytes_of(sides[i] * block, CUBE_TYPES[kernel->mac_type].bits);
        most_blocks = MIN(most_blocks, (uint64_t)chip->l0_bytes[i] / 2 / block_bytes);
        pass.l0_bytes[i] = blocks * block_bytes;
    }
    if (most_blocks && (double)(sides[0] * sides[1] * SUM_BYTES) <= chip->l0c_bytes)
        pass.slices = divide_up(blocks, most_blocks);
    pass.cycles = (uint64_t)ceil((double)(sides[0] * sides[1] * blocks * block) /
                                 chip->mac_peaks[kernel->mac_type]);
    return pass;
}

/* Sides are multiples of 16: each up to 128, and then fewer. */
static bool next_side(uint64_t *side, uint64_t extent) {
    if (*side >= MIN(extent, MOST_TILE_SIDE))
        return false;
    *side += *side < 128 ? CUBE_SIDE : *side < 256 ? 2 * CUBE_SIDE : 128;
    return true;
}

static bool next(const struct ascend_kernel *kernel, struct tiling *tiling) {
    struct matmul matmul = matmul_of(kernel->fused);
    uint64_t *sizes = tiling->sizes;
    if (sizes[MATMUL_ROWS] && next_side(&sizes[MATMUL_COLUMNS], matmul.extents[MATMUL_COLUMNS]))
        return true;
    sizes[MATMUL_COLUMNS] = CUBE_SIDE;
    return next_side(&sizes[MATMUL_ROWS], matmul.extents[MATMUL_ROWS]);
}

struct product {
    struct ascend_kernel *kernel;
    struct matmul matmul;
    uint64_t depth;          /* of one pass */
    struct flow operands[2]; /* as all tiles read them; the left has any bias too */
    double elements[2];      /* that all tiles span, of each operand */
    struct flow store;
};

/* The cube needs operands of one type, so the vector cores first convert one that is narrower. */
static bool read_operand(struct product *product, unsigned operand, double times) {
    struct ascend_kernel *kernel = product->kernel;
    const struct tensor_use *use = &kernel->fused->inputs[operand];
    unsigned bits = CUBE_TYPES[kernel->mac_type].bits;
    product->operands[operand] = flow_of_input(kernel, operand, times);
    if (storage_bits(use->storage) >= bits)
        return true;
    struct flow wide = flow_of_temporary(kernel->chip, (double)bytes_of(use->elements, bits));
    product->operands[operand] = (struct flow){wide.bytes * times, wide.hbm_bytes};
    /* One instruction converts, and one scales. */
    double cycles = 2 * vector_element_cycles(kernel->chip, OPERATOR_MULTIPLY, TYPE_FP16);
    return vector_add_work(kernel, (struct vector_work){.units = use->elements,
                                                        .unit_elements = 1,
                                                        .unit_cycles = cycles,
                                                        .load = flow_of_input(kernel, operand, 1),
                                                        .store = wide});
}

/* The smaller operand stays in L2, a panel at a time, and the larger passes once for each panel. */
static void add_panels(struct product *product) {
    const struct fused_operation *fused = product->kernel->fused;
    double bytes[2], products = (double)product->matmul.extents[MATMUL_BATCH];
    for (size_t i = 0; i < 2; i++)
        bytes[i] = (double)storage_bytes(fused->inputs[i].storage, fused->inputs[i].elements);
    bool larger = bytes[MATMUL_RIGHT] > bytes[MATMUL_LEFT];
    double panels = ceil(bytes[!larger] / products / product->kernel->chip->l2_bytes);
    struct flow *flow = &product->operands[larger];
    flow->hbm_bytes = fmin(flow->hbm_bytes + (panels - 1) * bytes[larger], flow->bytes);
}

static bool read_operands(struct product *product, const uint64_t *sides) {
    const struct matmul *matmul = &product->matmul;
    const uint64_t *extents = matmul->extents;
    uint64_t tile[SPLIT_DIMENSIONS] = {1, sides[0], sides[1], extents[MATMUL_DEPTH]};
    for (unsigned i = 0; i < 2; i++) {
        double spanned = (double)extents[MATMUL_BATCH] * (double)extents[MATMUL_ROWS + i] *
                         (double)divide_up(extents[MATMUL_COLUMNS - i], sides[1 - i]);
        product->elements[i] = spanned * (double)extents[MATMUL_DEPTH];
        /* A convolution's pixels lie in L1 once, and are unfolded on their way to L0A. */
        double read = spanned / (double)sides[i] * (double)matmul_inputs(matmul, i, tile, true);
        if (!read_operand(product, i, read / (double)matmul->fused->inputs[i].elements))
            return false;
    }
    add_panels(product);
    return true;
}

static struct stage pass_of(const struct product *product, const uint64_t *sides, uint64_t depth) {
    struct stage pass = cube_pass(product->kernel, sides[0], sides[1], depth);
    struct flow load = {0};
    for (size_t i = 0; i < 2; i++) {
        double part = (double)(sides[i] * depth) / product->elements[i];
        flow_add(&load, (struct flow){product->operands[i].bytes * part,
                                      product->operands[i].hbm_bytes * part});
    }
    pass.load = flow_part(load, 1, 2);
    return pass;
}

static void add_tiles(const struct product *product, uint64_t tiles, const uint64_t *sides) {
    const uint64_t *extents = product->matmul.extents;
    uint64_t earlier = (extents[MATMUL_DEPTH] - 1) / product->depth;
    if (tiles == 0)
        return;
    struct job job = {
        .cores = CUBE_CORE,
        .tiles = tiles * extents[MATMUL_BATCH],
        .stages = {pass_of(product, sides, product->depth),
                   pass_of(product, sides, extents[MATMUL_DEPTH] - earlier * product->depth)}};
    job.stages[0].count = earlier;
    double sums = (double)extents[MATMUL_BATCH] * (double)extents[MATMUL_ROWS] *
                  (double)extents[MATMUL_COLUMNS];
    job.stages[1].store = flow_part(product->store, (double)(sides[0] * sides[1]) / sums, 1);
    ascend_kernel_add(product->kernel, job);
}

/* The deepest pass of which L1 holds two, as a power of two of blocks; or 0. */
static uint64_t deepest_pass(const struct ascend_kernel *kernel, const uint64_t *sides) {
    uint64_t span = round_up(sides[0], CUBE_SIDE) + round_up(sides[1], CUBE_SIDE);
    uint64_t block_bytes = bytes_of(span * block_depth(kernel), CUBE_TYPES[kernel->mac_type].bits);
    uint64_t blocks = (uint64_t)kernel->chip->l1_bytes / 2 / block_bytes;
    return blocks ? MIN(power_below(blocks + 1) * block_depth(kernel),
                        (uint64_t)kernel->chip->most_pass_depth)
                  : 0;
}

static bool build(struct ascend_kernel *kernel, const struct tiling *tiling) {
    const struct fused_operation *fused = kernel->fused;
    struct product product = {.kernel = kernel, .matmul = matmul_of(fused)};
    const uint64_t *extents = &product.matmul.extents[MATMUL_ROWS];
    uint64_t sides[] = {MIN(tiling->sizes[MATMUL_ROWS], extents[0]),
                        MIN(tiling->sizes[MATMUL_COLUMNS], extents[1])};
    ascend_kernel_start(kernel, LAUNCH_CUBE);
    kernel->mac_type =
        MAX(kernel->mac_type, cube_type_of(fused->inputs[MATMUL_RIGHT].storage.type));
    product.depth = deepest_pass(kernel, sides);
    if (!product.depth || !cube_pass(kernel, sides[0], sides[1], 1).slices ||
        !read_operands(&product, sides))
        return false;
    kernel->phase++;
    product.store = epilogue_cube_store(kernel, &product.operands[MATMUL_LEFT]);
    for (size_t i = 2; i < fused->own_input_count; i++)
        flow_add(&product.operands[MATMUL_LEFT], flow_of_input(kernel, i, 1));
    /* Whole tiles; then those at the right edge, at the lower edge and in the corner. */
    for (unsigned edges = 0; edges < 4; edges++) {
        uint64_t tile[2], tiles = 1;
        for (size_t i = 0; i < 2; i++) {
            bool is_edge = edges >> (1 - i) & 1;
            tile[i] = is_edge ? extents[i] % sides[i] : sides[i];
            tiles *= is_edge ? tile[i] > 0 : extents[i] / sides[i];
        }
        add_tiles(&product, tiles, tile);
    }
    return epilogue_add_phase(kernel);
}

const struct ascend_schedule ASCEND_MATMUL = {next, build};
