/* Operators in which each output depends on the inputs at its own place. */
#include "sim/targets/chimera/pass.h"
#include "sim/targets/chimera/routines.h"

#define TAKE_TWO "cp r1, [p0]\ncp r10, [p2]\nadd p0, p0, 4\nadd p2, p2, 4\n"

struct recipe {
    unsigned inputs;
    const char *before;
    const char *after_sigmoid; /* NULL if it needs none */
};

static const struct recipe RECIPES[] = {
    /* The two are brought to one binary point, and the sum saturates. */
    [OPERATOR_ADD] = {2,
                      TAKE_TWO "mul r1, r1, r24\nround r1, r1\nmul r10, r10, r25\n"
                               "round r10, r10\nadd r2, r1, r10\nclip r2, r2, r22, r23\n",
                      NULL},
    [OPERATOR_MULTIPLY] = {2, TAKE_TWO "mul r2, r1, r10\nround r2, r2\nclip r2, r2, r22, r23\n",
                           NULL},
    [OPERATOR_RELU] = {1, ROUTINE_TAKE "max r2, r1, 0\n", NULL},
    [OPERATOR_SILU] = {1, ROUTINE_TAKE, "mul r2, r2, r1\nround r2, r2\n"},
    /* As x × sigmoid(1.702 x). */
    [OPERATOR_GELU] = {1, "cp r10, [p0]\nadd p0, p0, 4\nmul r1, r10, r24\nround r1, r1\n",
                       "mul r2, r2, r10\nround r2, r2\n"},
    [OPERATOR_SWIGLU] = {2, TAKE_TWO,
                         "mul r2, r2, r1\nround r2, r2\nmul r2, r2, r10\nround r2, r2\n"},
    /* Each channel has its own smoothing factor and zero point. */
    [OPERATOR_QUANTISE] = {1,
                           ROUTINE_TAKE "cp r3, [p2]\ncp r4, [p4]\nadd p2, p2, 4\nadd p4, p4, 4\n"
                                        "mul r2, r1, r3\nround r2, r2\nadd r2, r2, r4\n",
                           NULL},
    /* x cos θ ± y sin θ, with θ from CORDIC rotations. */
    [OPERATOR_ROTARY] = {1,
                         ROUTINE_TAKE "nnb east, r1\ncp r3, [p2]\nadd p2, p2, 4\nloop 4\n"
                                      "crdcr r1, r1, r3\ncrdcr r1, r1, east\ncrdcr r1, r1, r3\n"
                                      "crdcr r1, r1, east\nend\nmul r2, r1, r24\nround r2, r2\n",
                         NULL},
};

static void compute(struct kernel *kernel, const struct pass *pass, uint64_t items) {
    (void)items;
    const struct operation *operation = pass->operation;
    const struct recipe *recipe = &RECIPES[operation->kind];
    kernel_write(kernel, recipe->before);
    if (recipe->after_sigmoid) {
        routine_sigmoid(kernel);
        kernel_write(kernel, recipe->after_sigmoid);
    }
    /* A ReLU's output is in range already, if it is as wide as the input. */
    bool in_range =
        operation->kind == OPERATOR_RELU && operation->input_bits == operation->output_bits;
    routine_put(kernel, !in_range && operation->output_bits < WORD_BITS);
}

bool elementwise_write(const struct operation *operation, struct kernel *kernel) {
    struct pass pass = {
        .operation = operation,
        .items = operation->rows * operation->columns,
        .grain = kernel->elements,
        .item_inputs = RECIPES[operation->kind].inputs,
        .item_outputs = 1,
        .compute = compute,
    };
    return pass_write(&pass, kernel);
}
