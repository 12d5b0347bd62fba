/* The Chimera family. A schedule writes an operator as .qasm text, which is then assembled. */
#include <inttypes.h>

#include "sim/targets/chimera/assembly/assembler.h"
#include "sim/targets/chimera/schedules.h"
#include "sim/targets/target.h"

extern const struct embedded_file CHIMERA_DEFAULTS[];

struct lowering {
    struct kernel kernel;
    struct assembler assembler;
};

static bool schedule(const struct operation *operation, struct kernel *kernel) {
    switch (operation->kind) {
    case OPERATOR_MATMUL:
        return matmul_write(operation, kernel);
    case OPERATOR_CONVOLUTION:
        return convolution_write(operation, kernel);
    case OPERATOR_DEPTHWISE:
    case OPERATOR_MAX_POOL:
    case OPERATOR_AVERAGE_POOL:
        return planar_write(operation, kernel);
    case OPERATOR_RMS_NORM:
    case OPERATOR_LAYER_NORM:
    case OPERATOR_SOFTMAX:
        return rowwise_write(operation, kernel);
    case OPERATOR_ATTENTION:
        return attention_write(operation, kernel);
    case OPERATOR_EMBEDDING:
        return embedding_write(operation, kernel);
    case OPERATOR_ADD:
        return elementwise_write(operation, &ADD_RECIPE, kernel);
    case OPERATOR_MULTIPLY:
        return elementwise_write(operation, &MULTIPLY_RECIPE, kernel);
    case OPERATOR_RELU:
        return elementwise_write(operation, &RELU_RECIPE, kernel);
    case OPERATOR_SILU:
        return elementwise_write(operation, &SILU_RECIPE, kernel);
    case OPERATOR_GELU:
        return elementwise_write(operation, &GELU_RECIPE, kernel);
    case OPERATOR_SWIGLU:
        return elementwise_write(operation, &SWIGLU_RECIPE, kernel);
    case OPERATOR_QUANTISE:
        return elementwise_write(operation, &QUANTISE_RECIPE, kernel);
    case OPERATOR_ROTARY:
        return elementwise_write(operation, &ROTARY_RECIPE, kernel);
    default:
        return false;
    }
}

static bool lower(void *context, const struct fused_operation *fused, struct text *assembly,
                  struct error *error) {
    struct lowering *lowering = context;
    struct kernel *kernel = &lowering->kernel;
    kernel->text.size = 0;
    if (!schedule(&fused->operation, kernel))
        return FAIL(error,
                    "even its smallest tile does not fit in the machine's %" PRIu64
                    " bytes of OCM and %" PRIu64
                    " bytes of registers a PE; raise ocm_bytes or pe_register_bytes",
                    kernel->ocm_bytes, kernel->register_bytes);
    *assembly = (struct text){kernel->text.bytes, kernel->text.size};
    return buffer_check(&kernel->text, error) &&
           assembler_add(&lowering->assembler, *assembly, error);
}

static void close_lowering(void *context) {
    struct lowering *lowering = context;
    buffer_release(&lowering->kernel.text);
    assembler_release(&lowering->assembler);
    free(lowering);
}

static void *open_lowering(struct program *program, struct error *error) {
    struct lowering *lowering = allocate(1, sizeof *lowering, error);
    if (!lowering || (kernel_init(&lowering->kernel, program->model, error) &&
                      assembler_init(&lowering->assembler, program, error)))
        return lowering;
    close_lowering(lowering);
    return NULL;
}

static void describe(const void *context, struct buffer *comment) {
    const struct kernel *kernel = &((const struct lowering *)context)->kernel;
    buffer_printf(comment,
                  "; Scheduled for %" PRIu64 " cores, each with %" PRIu64 " PEs and %" PRIu64
                  " bytes of OCM.\n",
                  kernel->cores, kernel->pe_count, kernel->ocm_bytes);
}

const struct target CHIMERA_TARGET = {
    .name = "Chimera",
    .own_class = "flow_setup",
    .defaults = CHIMERA_DEFAULTS,
    .rate_likeness = assembler_rate_likeness,
    .read = assembler_read,
    .open = open_lowering,
    .lower = lower,
    .close = close_lowering,
    .describe = describe,
    .quote = statement_quote,
};
