/* Which operators run in the epilogue of the one that makes their input. It does not depend on the
 * machine. A kernel is an operator, its head, with those that are fused into it. */
#pragma once

#include "sim/graph/fused_operation.h"
#include "sim/graph/graph.h"

struct fusion_link {
    tensor_id head; /* itself, unless it is fused into another */
    tensor_id next; /* in the head's epilogue, or NO_TENSOR */
};

struct fusion {
    const struct graph *graph;
    struct fusion_link *links; /* by operator */
};

/* If it is not `enabled`, each operator is a kernel. Release it whatever this returns. */
bool fusion_init(struct fusion *fusion, const struct graph *graph, bool enabled,
                 struct error *error);
void fusion_release(struct fusion *fusion);

static inline bool fusion_is_head(const struct fusion *fusion, tensor_id id) {
    return fusion->links[id].head == id;
}

/* A kernel with every tensor in external memory, and where its operands come from. */
struct fused_kernel {
    struct fused_operation fused;
    struct edge edges[MOST_OPERANDS];
    tensor_id readers[MOST_OPERANDS]; /* the operator that reads each */
    tensor_id output;
};

void fusion_get_kernel(const struct fusion *fusion, tensor_id head, struct fused_kernel *kernel);
