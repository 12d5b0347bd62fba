#include "sim/graph/placement.h"

bool placement_init(struct placement *placement, const struct fusion *fusion,
                    const struct placement_machine *machine, bool iterates, struct error *error) {
    (void)iterates;
    size_t count = fusion->graph->operators.count;
    *placement =
        (struct placement){.kernel_of = allocate(count, sizeof *placement->kernel_of, error)};
    if (!placement->kernel_of)
        return false;
    for (tensor_id head = 0; head < count; head++) {
        if (!fusion_is_head(fusion, head))
            continue;
        struct fused_kernel kernel;
        fusion_get_kernel(fusion, head, &kernel);
        kernel.fused.tile_ocm_bytes = machine->ocm_bytes;
        uint32_t *chosen = placement->kernel_of[head];
        if (!names_add(&placement->kernels, 0, (const char *)&kernel.fused, sizeof kernel.fused,
                       &chosen[FIRST_ITERATION], error))
            return false;
        chosen[LATER_ITERATION] = chosen[FIRST_ITERATION];
    }
    return true;
}

void placement_release(struct placement *placement) {
    names_release(&placement->kernels);
    free(placement->kernel_of);
}
