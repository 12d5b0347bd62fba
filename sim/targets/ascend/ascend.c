/* The Ascend family. Of the tilings that a schedule offers, the one with the lowest estimate runs.
 */
#include <inttypes.h>
#include <math.h>

#include "sim/targets/ascend/schedules.h"
#include "sim/targets/ascend/writer.h"
#include "sim/targets/assembly.h"
#include "sim/targets/pipes/pipes.h"
#include "sim/targets/target.h"

extern const struct embedded_file ASCEND_DEFAULTS[];

struct lowering {
    struct program *program;
    struct chip chip;
    struct ascend_kernel kernel;
    struct plan_cache plans;
    struct buffer assembly;
};

static const struct ascend_schedule *schedule_of(const struct operation *operation) {
    switch (operation_form(operation)) {
    case FORM_MATMUL:
    case FORM_CONVOLUTION:
        return &ASCEND_MATMUL;
    case FORM_ATTENTION:
        return &ASCEND_ATTENTION;
    case FORM_DEPTHWISE:
    case FORM_POOL:
    case FORM_LOOKUP:
    case FORM_ROWWISE:
    case FORM_ELEMENTWISE:
    case FORM_MOVE:
        break;
    }
    return &ASCEND_VECTOR;
}

/* Every core reaches all of L2. So to placement the chip is one core, which holds whole tensors. */
static void set_shares(const struct fused_operation *fused, struct plan *plan) {
    for (size_t i = 0; i < SPLIT_DIMENSIONS; i++)
        plan->split.extents[i] = plan->split.parts[i] = 1;
    for (size_t i = 0; i < fused->input_count; i++)
        plan->inputs[i] = share_of_rows(&fused->inputs[i], 1, 1, true);
    plan->output = share_of_rows(&fused->output, 1, 1, true);
}

static bool make_plan(void *context, const struct fused_operation *fused, struct plan *plan,
                      struct error *error) {
    struct lowering *lowering = context;
    struct ascend_kernel *kernel = &lowering->kernel;
    kernel->fused = fused;
    kernel->error = error;
    const struct plan *known = plan_cache_find(&lowering->plans, fused);
    *plan = known ? *known : (struct plan){.cycles = INFINITY};
    if (known)
        return true;
    const struct ascend_schedule *schedule = schedule_of(&fused->operation);
    for (struct tiling tiling = {0}; schedule->next(kernel, &tiling) && !kernel->failed;) {
        double cycles =
            schedule->build(kernel, &tiling) ? ascend_kernel_work_cycles(kernel) : INFINITY;
        if (cycles < plan->cycles) {
            plan->cycles = cycles;
            plan->tiling = tiling;
        }
    }
    plan->cycles += ascend_kernel_launch_cycles(kernel, plan->cycles);
    set_shares(fused, plan);
    return !kernel->failed && plan_cache_add(&lowering->plans, fused, plan, error);
}

static bool lower(void *context, const struct fused_operation *fused, struct text *assembly,
                  struct error *error) {
    struct lowering *lowering = context;
    struct ascend_kernel *kernel = &lowering->kernel;
    struct plan plan;
    if (!make_plan(lowering, fused, &plan, error))
        return false;
    if (isinf(plan.cycles) || !schedule_of(&fused->operation)->build(kernel, &plan.tiling))
        return FAIL(error, "even its smallest tile does not fit in the machine's buffers; raise "
                           "l0a_bytes, l0b_bytes, l0c_bytes, l1_bytes or ub_bytes");
    lowering->assembly.size = 0;
    if (kernel->failed ||
        !ascend_write(kernel, lowering->program, assembly ? &lowering->assembly : NULL, error))
        return false;
    if (assembly)
        *assembly = (struct text){lowering->assembly.bytes, lowering->assembly.size};
    return true;
}

static void close_lowering(void *context) {
    struct lowering *lowering = context;
    free(lowering->kernel.jobs.items);
    plan_cache_release(&lowering->plans);
    buffer_release(&lowering->assembly);
    free(lowering);
}

static void *open_lowering(struct program *program, struct error *error) {
    struct lowering *lowering = allocate(1, sizeof *lowering, error);
    if (!lowering || !chip_read(&lowering->chip, program->model->machine, error)) {
        free(lowering);
        return NULL;
    }
    lowering->program = program;
    lowering->kernel.chip = &lowering->chip;
    return lowering;
}

static void describe(const void *context, struct buffer *comment) {
    const struct core_figures *cores = ((const struct lowering *)context)->chip.cores;
    buffer_printf(comment, "; Scheduled for %" PRIu64 " cube cores and %" PRIu64 " vector cores.\n",
                  cores[CUBE_CORE].count, cores[VECTOR_CORE].count);
}

const struct target ASCEND_TARGET = {
    .name = "Ascend",
    .own_class = "l1_to_l0a",
    .foreign_keys = "pe_rows|pe_columns|macs_per_pe|mac_steps|pe_register_bytes|ocm_bytes|"
                    "ocm_bytes_per_cycle|ext_read_gbps|ext_write_gbps",
    .defaults = ASCEND_DEFAULTS,
    .rate_likeness = pipes_rate_likeness,
    .read = pipes_read,
    .tensor_memory = "l2_bytes",
    .open = open_lowering,
    .plan = make_plan,
    .lower = lower,
    .close = close_lowering,
    .describe = describe,
    .quote = assembly_quote,
};
