/* Operators on the vector cores, which stream tiles through UB. */
#include <math.h>

#include "sim/plan/window.h"
#include "sim/targets/ascend/schedules.h"

/* The instructions that go over each element: plain ones such as add; slow ones, which are exp,
 * ln, sqrt and div; and reductions along a row. They are counted from the usual formulas. */
static const struct recipe {
    uint8_t plain, slow, reductions;
    bool is_narrow; /* it works on fp16 as it is; others convert to fp32 and back */
} RECIPES[OPERATOR_KIND_COUNT] = {
    [OPERATOR_DEPTHWISE] = {1, 0, 0, true}, /* these three, for each tap of the window */
    [OPERATOR_MAX_POOL] = {1, 0, 0, true},
    [OPERATOR_AVERAGE_POOL] = {1, 0, 0, true},
    [OPERATOR_ADD] = {1, 0, 0, true},
    [OPERATOR_MULTIPLY] = {1, 0, 0, true},
    [OPERATOR_DIVIDE] = {0, 1, 0, true},
    [OPERATOR_MAXIMUM] = {1, 0, 0, true},
    [OPERATOR_COMPARE] = {1, 0, 0, true},
    [OPERATOR_SELECT] = {1, 0, 0, true},
    [OPERATOR_POWER] = {1, 2, 0, false},  /* exp(y ln x) */
    [OPERATOR_SWIGLU] = {3, 2, 0, false}, /* y × silu(x) */
    [OPERATOR_RELU] = {1, 0, 0, true},
    [OPERATOR_CLIP] = {2, 0, 0, true},
    [OPERATOR_SIGMOID] = {3, 2, 0, false}, /* 1 ÷ (1 + exp(−x)) */
    [OPERATOR_TANH] = {5, 2, 0, false},
    [OPERATOR_SILU] = {2, 2, 0, false},
    [OPERATOR_GELU] = {15, 1, 0, false}, /* x (1 + erf(x ÷ √2)) ÷ 2 */
    [OPERATOR_EXP] = {0, 1, 0, true},
    [OPERATOR_LOG] = {0, 1, 0, true},
    [OPERATOR_SQRT] = {0, 1, 0, true},
    [OPERATOR_ERF] = {12, 1, 0, false},  /* a quotient of polynomials */
    [OPERATOR_TRIG] = {14, 0, 0, false}, /* range reduction and a polynomial */
    [OPERATOR_NEGATE] = {1, 0, 0, true},
    [OPERATOR_QUANTISE] = {2, 0, 0, false},
    [OPERATOR_CAST] = {1, 0, 0, true},
    [OPERATOR_ROTARY] = {4, 0, 0, false},
    [OPERATOR_BATCH_NORM] = {2, 0, 0, false},
    [OPERATOR_RMS_NORM] = {3, 0, 1, false},
    [OPERATOR_LAYER_NORM] = {5, 0, 2, false},
    [OPERATOR_SOFTMAX] = {1, 2, 2, false},
    [OPERATOR_REDUCE] = {0, 0, 1, false},
    [OPERATOR_SCAN] = {6, 0, 1, false}, /* an add for each doubling across 64 lanes */
    [OPERATOR_SORT] = {0, 1, 0, false}, /* for each round of merging */
    [OPERATOR_TRANSPOSE] = {1, 0, 0, true},
    [OPERATOR_RESIZE] = {1, 0, 0, true},
};

enum { WIDE_BITS = 32, CONVERSIONS = 2, SCRATCH_BYTES = 8 /* two fp32 values an element */ };

double vector_element_cycles(const struct chip *chip, enum operator_kind kind,
                             enum data_type type) {
    const struct recipe *recipe = &RECIPES[kind];
    double cycles = recipe->plain + recipe->slow * chip->slow_repeat_cycles +
                    recipe->reductions * chip->reduce_repeat_cycles;
    unsigned bits = data_type_bits(type);
    /* The unit has no arithmetic on bf16, nor on anything narrower than 16 bits. */
    unsigned lane_bits = MAX(bits, recipe->is_narrow && type != TYPE_BF16 ? 16 : WIDE_BITS);
    if (cycles > 0 && lane_bits != bits && kind != OPERATOR_CAST)
        cycles += CONVERSIONS;
    return cycles * lane_bits / (8 * chip->repeat_bytes);
}

static uint64_t units_in_buffer(const struct chip *chip, const struct vector_work *work) {
    double unit_bytes = 2 * (work->load.bytes + work->store.bytes) / (double)work->units +
                        SCRATCH_BYTES * (double)work->unit_elements;
    return (uint64_t)(chip->ub_bytes / unit_bytes);
}

static void add_tiles(struct ascend_kernel *kernel, const struct vector_work *work, uint64_t tiles,
                      uint64_t units) {
    double part = (double)units / (double)work->units;
    struct stage pass = {.count = 1,
                         .load = flow_part(work->load, part, 1),
                         .store = flow_part(work->store, part, 1),
                         .cycles = (uint64_t)ceil((double)units * work->unit_cycles),
                         .macs = units * work->unit_macs};
    ascend_kernel_add(kernel, (struct job){.cores = VECTOR_CORE, .tiles = tiles, .stages = {pass}});
}

bool vector_add_work(struct ascend_kernel *kernel, struct vector_work work) {
    const struct chip *chip = kernel->chip;
    uint64_t most = units_in_buffer(chip, &work);
    if (most == 0)
        return false;
    /* Every core gets as many tiles, but none gets less than one repeat's elements. */
    uint64_t lanes = (uint64_t)chip->repeat_bytes * 8 / WIDE_BITS;
    uint64_t share = MAX(divide_up(work.units, chip->cores[VECTOR_CORE].count),
                         MIN(lanes / work.unit_elements, work.units));
    uint64_t tile = divide_up(share, divide_up(share, most));
    add_tiles(kernel, &work, work.units / tile, tile);
    add_tiles(kernel, &work, work.units % tile > 0, work.units % tile);
    return true;
}

/* Adds the epilogue's arithmetic, and its other operands. */
static void add_epilogue(const struct ascend_kernel *kernel, struct vector_work *work) {
    const struct fused_operation *fused = kernel->fused;
    double outputs = (double)fused->output.elements / (double)work->units;
    for (const struct epilogue_step *step = fused->epilogue;
         step < fused->epilogue + fused->epilogue_count; step++)
        work->unit_cycles +=
            outputs * vector_element_cycles(kernel->chip, step->kind, fused->output.storage.type);
    for (size_t i = fused->own_input_count; i < fused->input_count; i++)
        flow_add(&work->load, flow_of_input(kernel, i, 1));
}

/* Pixels that a stride steps over are not read. Those that neighbouring tiles share are few, and
 * count once. */
static void set_window(const struct ascend_kernel *kernel, struct vector_work *work,
                       double *times) {
    const struct operation *operation = &kernel->fused->operation;
    const struct sliding_window *whole = &operation->window;
    struct sliding_window read = window_without_skipped(*whole);
    *times = (double)(read.height * read.width) / (double)(whole->height * whole->width);
    work->unit_macs = operation_macs(operation) / work->units;
    work->unit_cycles *= (double)(whole->filter_height * whole->filter_width);
}

/* Cuts units that UB cannot hold into pieces: a tap each if they have MACs, or else an element. */
static void cut_units(const struct chip *chip, struct vector_work *work) {
    if (units_in_buffer(chip, work) > 0)
        return;
    double loaded = work->load.bytes / (double)work->units * 8 / WIDE_BITS;
    uint64_t pieces =
        work->unit_macs ? work->unit_macs : MAX(work->unit_elements, (uint64_t)loaded);
    work->units *= pieces;
    work->unit_cycles /= (double)pieces;
    work->unit_macs /= pieces;
    work->unit_elements = 1;
}

static bool build(struct ascend_kernel *kernel, const struct tiling *tiling) {
    (void)tiling;
    const struct fused_operation *fused = kernel->fused;
    const struct operation *operation = &fused->operation;
    const struct chip *chip = kernel->chip;
    ascend_kernel_start(kernel, LAUNCH_VECTOR);
    struct vector_work work = {
        .units = fused->output.elements,
        .unit_elements = 1,
        .unit_cycles = vector_element_cycles(chip, operation->kind, operation->input.type),
        .store = flow_of_output(kernel)};
    double times = 1;
    if (operation_has_window(operation))
        set_window(kernel, &work, &times);
    for (size_t i = 0; i < fused->own_input_count; i++)
        flow_add(&work.load, flow_of_input(kernel, i, i == 0 ? times : 1));
    if (operation_form(operation) == FORM_ROWWISE) {
        /* The sorter merges four runs at a time. */
        double rounds =
            operation->kind == OPERATOR_SORT ? 1 + halvings(operation->columns) / 2.0 : 1;
        work.units = operation->rows;
        work.unit_elements = operation->columns;
        work.unit_cycles *= rounds * (double)operation->columns;
        /* A row that UB cannot hold is read once for its sums, and again for its outputs. */
        if (units_in_buffer(chip, &work) == 0 && operation->kind != OPERATOR_REDUCE)
            work.load.bytes += flow_of_input(kernel, 0, 1).bytes;
    }
    add_epilogue(kernel, &work);
    cut_units(chip, &work);
    return vector_add_work(kernel, work);
}

/* There is one tiling, which follows from UB's size. */
static bool next(const struct ascend_kernel *kernel, struct tiling *tiling) {
    (void)kernel;
    return tiling->sizes[0]++ == 0;
}

const struct ascend_schedule ASCEND_VECTOR = {next, build};

/* On its way out of L0C a result can get a bias and a scale for each column, a ReLU and a new type.
 */
static bool cube_does_epilogue(const struct fused_operation *fused) {
    const struct operation *operation = &fused->operation;
    uint64_t columns = MAX(operation->columns, operation->filters);
    for (const struct epilogue_step *step = fused->epilogue;
         step < fused->epilogue + fused->epilogue_count; step++) {
        bool by_column = (step->kind == OPERATOR_ADD || step->kind == OPERATOR_MULTIPLY) &&
                         fused->inputs[step->input].elements <= columns &&
                         fused->inputs[step->input].role == OPERAND_WEIGHTS;
        if (!by_column && step->kind != OPERATOR_RELU && step->kind != OPERATOR_CAST &&
            step->kind != OPERATOR_QUANTISE && step->kind != OPERATOR_BATCH_NORM)
            return false;
    }
    return true;
}

static struct flow cube_results(const struct ascend_kernel *kernel) {
    const struct fused_operation *fused = kernel->fused;
    unsigned bits = MAX(storage_bits(fused->operation.input), 16);
    return flow_of_temporary(kernel->chip, (double)bytes_of(fused->output.elements, bits));
}

struct flow epilogue_cube_store(const struct ascend_kernel *kernel, struct flow *load) {
    const struct fused_operation *fused = kernel->fused;
    if (!cube_does_epilogue(fused))
        return cube_results(kernel);
    for (size_t i = fused->own_input_count; i < fused->input_count; i++)
        flow_add(load, flow_of_input(kernel, i, 1));
    return flow_of_output(kernel);
}

bool epilogue_add_phase(struct ascend_kernel *kernel) {
    if (cube_does_epilogue(kernel->fused))
        return true;
    struct vector_work work = {.units = kernel->fused->output.elements,
                               .unit_elements = 1,
                               .load = cube_results(kernel),
                               .store = flow_of_output(kernel)};
    add_epilogue(kernel, &work);
    kernel->phase++;
    return vector_add_work(kernel, work);
}
