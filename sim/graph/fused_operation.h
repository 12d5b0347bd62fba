/* What a target plans and lowers: an operation, the elementwise work that is fused into it, and
 * where its tensors lie. It is plain data with no padding, so equal ones can share a plan. */
#pragma once

#include "sim/graph/operation.h"

enum place {
    PLACE_EXTERNAL,
    /* Each core's share lies in its own OCM, outside `tile_ocm_bytes`, and is not moved. */
    PLACE_ON_CHIP,
    /* An input in the first iteration that is PLACE_ON_CHIP in later ones: each core loads its
     * share once, into OCM outside `tile_ocm_bytes`. */
    PLACE_LOADED_ONCE,
};

struct tensor_use {
    struct storage storage;
    uint64_t elements; /* fewer than the output's, if it is broadcast */
    enum place place;
    enum operand_role { OPERAND_ACTIVATIONS, OPERAND_WEIGHTS } role;
};

/* An elementwise operator that is applied to each output before it is stored. */
struct epilogue_step {
    enum operator_kind kind;
    uint32_t input; /* its other operand, in `inputs`; or 0 if it has none */
};

enum { MOST_EPILOGUE_STEPS = 6, MOST_OPERANDS = MOST_INPUTS + 4, SPLIT_DIMENSIONS = 4 };

struct fused_operation {
    struct operation operation;
    /* The operation's own inputs in their order, then those of the epilogue. */
    struct tensor_use inputs[MOST_OPERANDS];
    uint32_t own_input_count, input_count;
    struct epilogue_step epilogue[MOST_EPILOGUE_STEPS];
    uint32_t epilogue_count;
    uint32_t stands_alone;    /* 1 if it neither reads nor feeds another operator; or 0 */
    struct tensor_use output; /* of the last step; `operation.output` has the same type */
    uint64_t tile_ocm_bytes;  /* what the tensors on chip leave of each core's OCM */
    uint64_t most_cores;      /* that it may use; 0 for all */
    /* The split over cores that its plan must have, as in `struct core_split`; or 0 for any. */
    uint64_t parts[SPLIT_DIMENSIONS];
};
