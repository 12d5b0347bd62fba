/* How an Ascend chip runs each form of operator. */
#pragma once

#include "sim/targets/ascend/kernel.h"

struct ascend_schedule {
    /* Steps to the next tiling to try, from all zero. False after the last. */
    bool (*next)(const struct ascend_kernel *kernel, struct tiling *tiling);
    /* Starts the kernel and adds its jobs. False if the tiles do not fit the buffers. */
    bool (*build)(struct ascend_kernel *kernel, const struct tiling *tiling);
};

extern const struct ascend_schedule ASCEND_MATMUL, /* and convolutions */
    ASCEND_ATTENTION, ASCEND_VECTOR;

/* The cube multiplies blocks that are this many elements high and wide. */
enum { CUBE_SIDE = 16 };

/* One pass of a cube core over rows × depth by depth × columns, without its load and store. It has
 * no slices if L0A, L0B or L0C cannot hold the least part of it. */
struct stage cube_pass(const struct ascend_kernel *kernel, uint64_t rows, uint64_t columns,
                       uint64_t depth);

/* Work for the vector cores: `units` that each need one core, such as elements or rows. */
struct vector_work {
    uint64_t units, unit_elements, unit_macs;
    double unit_cycles;
    struct flow load, store;
};

/* Adds it in tiles that fit UB twice. False if not even one unit does. */
bool vector_add_work(struct ascend_kernel *kernel, struct vector_work work);

/* The vector unit's cycles for each element of an operator. */
double vector_element_cycles(const struct chip *chip, enum operator_kind kind, enum data_type type);

/* A cube core cannot reach UB. If the epilogue needs the vector cores, the cube's results go to
 * global memory, and a later phase reads them back. The first of these gives what the cube cores
 * store, and adds to `load` what they read for the epilogue; the second adds that phase. */
struct flow epilogue_cube_store(const struct ascend_kernel *kernel, struct flow *load);
bool epilogue_add_phase(struct ascend_kernel *kernel);
