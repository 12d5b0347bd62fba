/* Operators in which each output depends on the inputs at its own place. */
#include "sim/targets/chimera/routines.h"
#include "sim/targets/chimera/streaming.h"

#define LOAD_TWO_INPUTS "cp r1, [p0]\ncp r10, [p2]\nadd p0, p0, 4\nadd p2, p2, 4\n"

/* The instructions for one tile: `before`, then a sigmoid and `after_sigmoid` if it has those. */
struct recipe {
    unsigned inputs;
    const char *before;
    const char *after_sigmoid;
};

/* The two are brought to one binary point, and the sum saturates. */
const struct recipe ADD_RECIPE = {2,
                                  LOAD_TWO_INPUTS
                                  "mul r1, r1, r24\nround r1, r1\nmul r10, r10, r25\n"
                                  "round r10, r10\nadd r2, r1, r10\nclip r2, r2, r22, r23\n",
                                  NULL};
const struct recipe MULTIPLY_RECIPE = {
    2, LOAD_TWO_INPUTS "mul r2, r1, r10\nround r2, r2\nclip r2, r2, r22, r23\n", NULL};
const struct recipe RELU_RECIPE = {1, ROUTINE_LOAD_INPUT "max r2, r1, 0\n", NULL};
const struct recipe SILU_RECIPE = {1, ROUTINE_LOAD_INPUT, "mul r2, r2, r1\nround r2, r2\n"};
/* As x × sigmoid(1.702 x). */
const struct recipe GELU_RECIPE = {1,
                                   "cp r10, [p0]\nadd p0, p0, 4\nmul r1, r10, r24\nround r1, r1\n",
                                   "mul r2, r2, r10\nround r2, r2\n"};
const struct recipe SWIGLU_RECIPE = {
    2, LOAD_TWO_INPUTS, "mul r2, r2, r1\nround r2, r2\nmul r2, r2, r10\nround r2, r2\n"};
/* Each channel has its own smoothing factor and zero point. */
const struct recipe QUANTISE_RECIPE = {1,
                                       ROUTINE_LOAD_INPUT
                                       "cp r3, [p2]\ncp r4, [p4]\nadd p2, p2, 4\nadd p4, p4, 4\n"
                                       "mul r2, r1, r3\nround r2, r2\nadd r2, r2, r4\n",
                                       NULL};
/* x cos θ ± y sin θ, with θ from CORDIC rotations. */
const struct recipe ROTARY_RECIPE = {1,
                                     ROUTINE_LOAD_INPUT
                                     "nnb east, r1\ncp r3, [p2]\nadd p2, p2, 4\nloop 4\n"
                                     "crdcr r1, r1, r3\ncrdcr r1, r1, east\ncrdcr r1, r1, r3\n"
                                     "crdcr r1, r1, east\nend\nmul r2, r1, r24\nround r2, r2\n",
                                     NULL};

static void compute(struct kernel *kernel, const struct streaming *streaming, uint64_t items) {
    (void)items;
    const struct operation *operation = streaming->operation;
    const struct recipe *recipe = streaming->recipe;
    kernel_write(kernel, recipe->before);
    if (recipe->after_sigmoid) {
        routine_sigmoid(kernel);
        kernel_write(kernel, recipe->after_sigmoid);
    }
    /* A ReLU's output is in range already, if it is as wide as the input. */
    bool in_range = operation->kind == OPERATOR_RELU &&
                    storage_bits(operation->input) == storage_bits(operation->output);
    routine_store_output(kernel, !in_range && storage_bits(operation->output) < WORD_BITS);
}

bool elementwise_write(const struct operation *operation, const struct recipe *recipe,
                       struct kernel *kernel) {
    struct streaming streaming = {
        .operation = operation,
        .items = operation->rows * operation->columns,
        .tile_items = kernel->pe_count,
        .item_inputs = recipe->inputs,
        .recipe = recipe,
        .item_outputs = 1,
        .compute = compute,
    };
    return streaming_write(&streaming, kernel);
}
