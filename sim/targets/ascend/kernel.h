/* One operator's work on an Ascend chip, as tiles that are dealt to the cores in turn. Schedules
 * fill it in; it can then be estimated for a plan, or written as a program. */
#pragma once

#include "sim/plan/plan.h"
#include "sim/targets/ascend/chip.h"

/* Bytes of global memory, by their route. */
struct route_bytes {
    uint64_t at[ROUTES];
    uint64_t tiles;        /* of tensors, that they make up; each costs one start-up */
    uint64_t strided_rows; /* of those tiles, that lie apart in memory and need a request each */
};

static inline uint64_t route_bytes_total(const struct route_bytes *bytes) {
    return bytes->at[LEVEL_DRAM] + bytes->at[LEVEL_L2] + bytes->at[ROUTE_WORKSPACE];
}

/* The part of the start-ups that falls on one route, which goes by its bytes. */
static inline uint64_t route_startup(const struct chip *chip, const struct route_bytes *bytes,
                                     size_t route) {
    double cycles = (double)bytes->tiles * chip->global_startup_cycles +
                    (double)bytes->strided_rows * chip->strided_row_cycles;
    return scale_up((uint64_t)cycles, bytes->at[route], route_bytes_total(bytes));
}

/* `count` passes, each of which loads a buffer, computes on it, and stores. */
struct stage {
    uint64_t count;
    struct route_bytes load, store;
    uint64_t cycles, macs;
    /* On a cube core: the parts in which a pass goes from L1 through L0A and L0B, and its bytes. */
    uint64_t slices, l0_bytes[2];
};

enum { MOST_STAGES = 4 };

/* Equal tiles. They are dealt from the core after the one that got the phase's previous tile. */
struct job {
    enum core_kind cores;
    uint32_t phase; /* a barrier lies between two phases */
    uint64_t tiles;
    uint64_t setup_cycles; /* of the scalar unit, before each tile; no pipe works meanwhile */
    struct stage stages[MOST_STAGES];
};

struct ascend_kernel {
    const struct chip *chip;
    const struct fused_operation *fused;
    enum launch_kind launch;
    enum cube_type mac_type;
    double cold; /* the part of its external inputs that is not in L2 when it starts */
    uint32_t phase;
    ARRAY(struct job) jobs;
    struct error *error;
    bool failed;
};

/* Empties the kernel, and starts it for its `fused`. */
void ascend_kernel_start(struct ascend_kernel *kernel, enum launch_kind launch);

/* Adds a job to the current phase, unless it has no tiles. */
void ascend_kernel_add(struct ascend_kernel *kernel, struct job job);

/* Bytes that a kernel reads or writes in all, and the part of them that goes to or from HBM. */
struct flow {
    double bytes, hbm_bytes;
};

/* Reading an input `times` over. Only the first time can miss L2. */
struct flow flow_of_input(const struct ascend_kernel *kernel, size_t input, double times);
struct flow flow_of_output(const struct ascend_kernel *kernel);

/* A temporary tensor in global memory, written once or read once. What L2 cannot hold spills. */
struct flow flow_of_temporary(const struct chip *chip, double bytes);

static inline void flow_add(struct flow *sum, struct flow flow) {
    sum->bytes += flow.bytes;
    sum->hbm_bytes += flow.hbm_bytes;
}

/* A part of a flow, from 0 to 1, with the flow's own mix of levels, as so many tiles. */
struct route_bytes flow_part(struct flow flow, double part, uint64_t tiles);

/* An estimate of the cycles after the launch, which takes the pipes of a tile to overlap fully. */
double ascend_kernel_work_cycles(const struct ascend_kernel *kernel);

/* The cycles before its work starts. The host prepares one attention while the chip runs another,
 * so a chip that is the quicker of the two also waits for the difference. */
double ascend_kernel_launch_cycles(const struct ascend_kernel *kernel, double work_cycles);
