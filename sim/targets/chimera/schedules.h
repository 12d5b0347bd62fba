/* How Chimera runs each form of operator. */
#pragma once

#include "sim/targets/chimera/kernel.h"

struct schedule {
    /* Offers plans to the kernel; none if no tile fits. */
    void (*search)(struct kernel *kernel);
    /* Fills in the shares of the output, and of the inputs that are not side operands. Gives the
     * outputs in the largest share. */
    uint64_t (*share)(const struct kernel *kernel, struct plan *plan);
    /* Writes a plan's program, and sets its `tile_ocm_bytes`. False if it does not fit. */
    bool (*write)(struct kernel *kernel, struct plan *plan);
};

extern const struct schedule MATMUL_SCHEDULE, ATTENTION_SCHEDULE, EMBEDDING_SCHEDULE,
    ELEMENTWISE_SCHEDULE, /* and moves */
    PLANAR_SCHEDULE,      /* depthwise and pooling, which take each channel's plane by itself */
    ROWWISE_SCHEDULE;

/* Writes a plan and offers it to the kernel. Gives its cost, which is infinite if it does not
 * fit. */
double schedule_try(const struct schedule *schedule, struct kernel *kernel, struct plan *plan);
