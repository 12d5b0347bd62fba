/* Norms and softmax. A row lies across the array; several do if they are short. Each operator goes
 * over a row to gather statistics, and again to apply them. */
#include "sim/targets/chimera/routines.h"
#include "sim/targets/chimera/streaming.h"

static void write_gather(struct kernel *kernel, const struct streaming *streaming, uint64_t items) {
    (void)items;
    kernel_write(kernel, ROUTINE_LOAD_INPUT);
    if (streaming->operation->kind == OPERATOR_SOFTMAX) {
        /* A running maximum, and the sum of exponentials below it. */
        kernel_write(kernel, "max r11, r11, r1\nsub r2, r1, r11\n");
        routine_exp(kernel);
        kernel_write(kernel, "add r8, r8, r2\n");
        return;
    }
    if (streaming->operation->kind == OPERATOR_LAYER_NORM)
        kernel_write(kernel, "add r11, r11, r1\n");
    kernel_write(kernel, "mul r2, r1, r1\nadd r8, r8, r2\n");
}

/* Combines the statistics of the PEs that share a row. */
static void write_combine(struct kernel *kernel, const struct operation *operation) {
    uint64_t pe_count = MIN(operation->columns, kernel->pe_count);
    if (operation->kind != OPERATOR_RMS_NORM)
        routine_reduce(kernel, pe_count, operation->kind == OPERATOR_SOFTMAX ? "max" : "add");
    routine_reduce(kernel, pe_count, "add");
    if (operation->kind == OPERATOR_SOFTMAX)
        kernel_write(kernel, "div r8, r19, r8\n");
    else
        routine_sqrt(kernel);
}

static void write_apply(struct kernel *kernel, const struct streaming *streaming, uint64_t items) {
    (void)items;
    enum operator_kind kind = streaming->operation->kind;
    kernel_write(kernel, ROUTINE_LOAD_INPUT);
    if (kind != OPERATOR_RMS_NORM)
        kernel_write(kernel, "sub r1, r1, r11\n");
    if (kind == OPERATOR_SOFTMAX) {
        kernel_write(kernel, "cp r2, r1\n");
        routine_exp(kernel);
        kernel_write(kernel, "mul r2, r2, r8\n");
    } else {
        /* A divide, since a fixed-point reciprocal would lose the small rows' precision. */
        kernel_write(kernel, "div r2, r1, r8\ncp r3, [p2]\nadd p2, p2, 4\nmul r2, r2, r3\n");
    }
    if (kind == OPERATOR_LAYER_NORM)
        kernel_write(kernel, "cp r3, [p4]\nadd p4, p4, 4\nadd r2, r2, r3\n");
    routine_store_output(kernel, storage_bits(streaming->operation->output) < WORD_BITS);
}

static void write_rows(struct kernel *kernel, const struct streaming *streaming, uint64_t items) {
    uint64_t tiles = divide_up(streaming->operation->columns, kernel->pe_count);
    size_t start = kernel->text.size;
    write_gather(kernel, streaming, items);
    kernel_repeat(kernel, start, tiles);
    write_combine(kernel, streaming->operation);
    start = kernel->text.size;
    write_apply(kernel, streaming, items);
    kernel_repeat(kernel, start, tiles);
}

/* A norm's gains, and a layer norm's biases, for so many columns. */
static uint64_t weight_bytes(const struct operation *operation, uint64_t columns) {
    uint64_t vectors = operation->kind == OPERATOR_SOFTMAX    ? 0
                       : operation->kind == OPERATOR_RMS_NORM ? 1
                                                              : 2;
    return bytes_of(vectors * columns, storage_bits(operation->weights));
}

static uint64_t bytes_with_weights(const struct streaming *streaming, uint64_t items) {
    return bytes_of(items, storage_bits(streaming->operation->input)) +
           weight_bytes(streaming->operation, items);
}

/* For rows too long to hold: two passes, each of which reads the input. */
static bool write_streamed(const struct operation *operation, struct kernel *kernel) {
    struct streaming gather = {
        .operation = operation,
        .items = operation->rows * operation->columns,
        .tile_items = kernel->pe_count,
        .item_inputs = 1,
        .compute = write_gather,
    };
    struct streaming apply = gather;
    apply.item_outputs = 1;
    apply.input_bytes = bytes_with_weights;
    apply.compute = write_apply;
    if (!streaming_write(&gather, kernel))
        return false;
    size_t start = kernel->text.size;
    write_combine(kernel, operation);
    kernel_repeat(kernel, start, divide_up(operation->rows, kernel->cores));
    return streaming_write(&apply, kernel);
}

bool rowwise_write(const struct operation *operation, struct kernel *kernel) {
    struct streaming streaming = {
        .operation = operation,
        .items = operation->rows,
        .tile_items = MAX(kernel->pe_count / operation->columns, 1),
        .item_inputs = operation->columns,
        .item_outputs = operation->columns,
        .fixed_bytes = weight_bytes(operation, operation->columns),
        .compute = write_rows,
    };
    return streaming_write(&streaming, kernel) || write_streamed(operation, kernel);
}
