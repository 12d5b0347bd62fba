/* Decides which tensors stay in a machine's OCM, and so gives each kernel its final form. */
#pragma once

#include "sim/graph/fusion.h"
#include "sim/plan/plan.h"

/* Weights that stay in OCM are loaded in the first iteration only. */
enum iteration { FIRST_ITERATION, LATER_ITERATION, ITERATION_KINDS };

struct placement_machine {
    uint64_t ocm_bytes; /* of one core */
    /* The target's planner. */
    bool (*plan)(void *context, const struct fused_operation *fused, struct plan *plan,
                 struct error *error);
    void *context;
};

struct placement {
    struct names kernels;                   /* the distinct fused operations, as bytes */
    uint32_t (*kernel_of)[ITERATION_KINDS]; /* by head */
    uint64_t *held_bytes; /* by head: the tensors and weights in each core's OCM while it runs */
    bool keeps_weights;   /* so the first iteration differs from the others */
};

/* The graph runs `iterations` times. Release it whatever this returns. */
bool placement_init(struct placement *placement, const struct fusion *fusion,
                    const struct placement_machine *machine, uint64_t iterations,
                    struct error *error);
void placement_release(struct placement *placement);

/* Equal kernels have the same address. */
static inline const struct fused_operation *
placement_kernel(const struct placement *placement, tensor_id head, enum iteration iteration) {
    return (const void *)placement->kernels.list.items[placement->kernel_of[head][iteration]].text;
}
