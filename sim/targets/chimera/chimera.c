/* The Chimera family. A schedule writes an operator's program for each plan that looks promising,
 * and the quickest of those is kept. */
#include <inttypes.h>
#include <math.h>

#include "sim/targets/assembly.h"
#include "sim/targets/chimera/schedules.h"
#include "sim/targets/target.h"

extern const struct embedded_file CHIMERA_DEFAULTS[];

struct lowering {
    struct kernel kernel;
    struct plan_cache plans;
    uint64_t ocm_bytes;
    struct buffer assembly;
};

static const struct schedule *schedule_of(const struct operation *operation) {
    switch (operation_form(operation)) {
    case FORM_CONVOLUTION:
        if (operation->kind == OPERATOR_CONVOLUTION && operation->groups > 1 &&
            operation->groups == operation->channels)
            return &PLANAR_SCHEDULE;
        return &MATMUL_SCHEDULE;
    case FORM_MATMUL:
        return &MATMUL_SCHEDULE;
    case FORM_DEPTHWISE:
    case FORM_POOL:
        return &PLANAR_SCHEDULE;
    case FORM_ATTENTION:
        return &ATTENTION_SCHEDULE;
    case FORM_LOOKUP:
        return &EMBEDDING_SCHEDULE;
    case FORM_ROWWISE:
        return &ROWWISE_SCHEDULE;
    case FORM_ELEMENTWISE:
    case FORM_MOVE:
        break;
    }
    return &ELEMENTWISE_SCHEDULE;
}

static bool make_plan(void *context, const struct fused_operation *fused, struct plan *plan,
                      struct error *error) {
    struct lowering *lowering = context;
    const struct plan *known = plan_cache_find(&lowering->plans, fused);
    if (known) {
        *plan = *known;
        return true;
    }
    struct kernel *kernel = &lowering->kernel;
    const struct schedule *schedule = schedule_of(&fused->operation);
    kernel_start(kernel, fused, true, error);
    schedule->search(kernel);
    *plan = kernel->best;
    if (isfinite(plan->cycles))
        side_shares(&kernel->sides, schedule->share(kernel, plan), plan);
    return !kernel->failed && plan_cache_add(&lowering->plans, fused, plan, error);
}

static bool lower(void *context, const struct fused_operation *fused, struct text *assembly,
                  struct error *error) {
    struct lowering *lowering = context;
    struct kernel *kernel = &lowering->kernel;
    struct plan plan;
    if (!make_plan(lowering, fused, &plan, error))
        return false;
    kernel_start(kernel, fused, false, error);
    if (isinf(plan.cycles) || !schedule_of(&fused->operation)->write(kernel, &plan))
        return FAIL(error,
                    "even its smallest tile does not fit in the machine's %" PRIu64
                    " bytes of OCM and %" PRIu64
                    " bytes of registers a PE; raise ocm_bytes or pe_register_bytes",
                    lowering->ocm_bytes, kernel->register_bytes);
    if (kernel->failed || !listing_add_to_program(&kernel->listing, error))
        return false;
    if (!assembly)
        return true;
    lowering->assembly.size = 0;
    listing_print(&kernel->listing, &lowering->assembly);
    *assembly = (struct text){lowering->assembly.bytes, lowering->assembly.size};
    return buffer_check(&lowering->assembly, error);
}

static void close_lowering(void *context) {
    struct lowering *lowering = context;
    kernel_release(&lowering->kernel);
    plan_cache_release(&lowering->plans);
    buffer_release(&lowering->assembly);
    free(lowering);
}

static void *open_lowering(struct program *program, struct error *error) {
    struct lowering *lowering = allocate(1, sizeof *lowering, error);
    if (!lowering || (kernel_init(&lowering->kernel, program, error) &&
                      model_setting(program->model, "ocm_bytes", &lowering->ocm_bytes, error)))
        return lowering;
    close_lowering(lowering);
    return NULL;
}

static void describe(const void *context, struct buffer *comment) {
    const struct lowering *lowering = context;
    buffer_printf(comment,
                  "; Scheduled for %" PRIu64 " cores, each with %" PRIu64 " PEs and %" PRIu64
                  " bytes of OCM.\n",
                  lowering->kernel.cores, lowering->kernel.pe_count, lowering->ocm_bytes);
}

const struct target CHIMERA_TARGET = {
    .name = "Chimera",
    .own_class = "flow_setup",
    .foreign_keys = "l0a_bytes|l0b_bytes|l0c_bytes|l1_bytes|ub_bytes|l2_bytes",
    .defaults = CHIMERA_DEFAULTS,
    .rate_likeness = assembler_rate_likeness,
    .read = assembler_read,
    .tensor_memory = "ocm_bytes",
    .open = open_lowering,
    .plan = make_plan,
    .lower = lower,
    .close = close_lowering,
    .describe = describe,
    .quote = assembly_quote,
};
