#include "sim/targets/chimera/recipes.h"

/* `before`, then a longer routine and `after` if it has those. */
struct recipe {
    const char *before;
    void (*routine)(struct kernel *kernel);
    const char *after;
};

static void write_power(struct kernel *kernel) {
    routine_log(kernel);
    kernel_write(kernel, "mul r2, r2, r10\nround r2, r2\n");
    routine_exp(kernel);
}

#define NEGATED "sub r2, 0, r1\n"
/* Both tanh x and erf x are 2 × sigmoid(c x) − 1, for some c. */
#define SCALED_SIGMOID                                                                             \
    { "mul r2, r1, r24\nround r2, r2\n", routine_sigmoid, "shl r2, r2, 1\nsub r2, r2, r19\n" }

/* A kind that is not here, such as a cast or a move, only passes its input on. */
static const struct recipe RECIPES[OPERATOR_KIND_COUNT] = {
    /* The two are brought to one binary point, and the sum saturates. */
    [OPERATOR_ADD] = {"mul r1, r1, r24\nround r1, r1\nmul r10, r10, r25\nround r10, r10\n"
                      "add r2, r1, r10\nclip r2, r2, r22, r23\n",
                      NULL, NULL},
    [OPERATOR_MULTIPLY] = {"mul r2, r1, r10\nround r2, r2\nclip r2, r2, r22, r23\n", NULL, NULL},
    [OPERATOR_DIVIDE] = {"div r2, r1, r10\nclip r2, r2, r22, r23\n", NULL, NULL},
    [OPERATOR_MAXIMUM] = {"max r2, r1, r10\n", NULL, NULL},
    [OPERATOR_COMPARE] = {"cmplt r2, r1, r10\n", NULL, NULL},
    [OPERATOR_SELECT] = {"cp r3, [p4]\nadd p4, p4, 4\ncsel r2, r1, r10, r3\n", NULL, NULL},
    [OPERATOR_POWER] = {"cp r2, r1\n", write_power, NULL},
    [OPERATOR_SWIGLU] = {NEGATED, routine_sigmoid,
                         "mul r2, r2, r1\nround r2, r2\nmul r2, r2, r10\nround r2, r2\n"},
    [OPERATOR_RELU] = {"max r2, r1, 0\n", NULL, NULL},
    [OPERATOR_CLIP] = {"clip r2, r1, r24, r25\n", NULL, NULL},
    [OPERATOR_SIGMOID] = {NEGATED, routine_sigmoid, NULL},
    [OPERATOR_TANH] = SCALED_SIGMOID,
    [OPERATOR_SILU] = {NEGATED, routine_sigmoid, "mul r2, r2, r1\nround r2, r2\n"},
    /* As x × sigmoid(1.702 x). */
    [OPERATOR_GELU] = {"mul r2, r1, r24\nround r2, r2\n"
                       "sub r2, 0, r2\n",
                       routine_sigmoid, "mul r2, r2, r1\nround r2, r2\n"},
    [OPERATOR_EXP] = {"cp r2, r1\n", routine_exp, NULL},
    [OPERATOR_LOG] = {"cp r2, r1\n", routine_log, NULL},
    [OPERATOR_SQRT] = {"cp r8, r1\n", routine_sqrt, "cp r2, r8\n"},
    [OPERATOR_ERF] = SCALED_SIGMOID,
    [OPERATOR_TRIG] = {"cp r3, r1\ncp r1, r19\n", routine_rotate, NULL},
    [OPERATOR_NEGATE] = {NEGATED, NULL, NULL},
    /* Each channel has its own smoothing factor and zero point. */
    [OPERATOR_QUANTISE] = {"cp r3, [p2]\ncp r4, [p4]\nadd p2, p2, 4\nadd p4, p4, 4\n"
                           "mul r2, r1, r3\nround r2, r2\nadd r2, r2, r4\n",
                           NULL, NULL},
    /* x cos θ ± y sin θ, where y is a neighbour's. */
    [OPERATOR_ROTARY] = {"nnb east, r1\ncp r3, [p2]\nadd p2, p2, 4\n", routine_rotate, NULL},
    [OPERATOR_BATCH_NORM] = {"cp r3, [p4]\nadd p4, p4, 4\nmul r2, r1, r10\nround r2, r2\n"
                             "add r2, r2, r3\n",
                             NULL, NULL},
};

void recipe_write(struct kernel *kernel, enum operator_kind kind) {
    const struct recipe *recipe = &RECIPES[kind];
    kernel_write(kernel, recipe->before ? recipe->before : "cp r2, r1\n");
    if (recipe->routine)
        recipe->routine(kernel);
    if (recipe->after)
        kernel_write(kernel, recipe->after);
}

void recipe_finish_output(struct kernel *kernel, bool in_range) {
    const struct fused_operation *fused = kernel->fused;
    for (size_t i = 0; i < fused->epilogue_count; i++) {
        kernel_write(kernel,
                     fused->epilogue[i].input ? "cp r1, r2\n" ROUTINE_LOAD_OTHER : "cp r1, r2\n");
        recipe_write(kernel, fused->epilogue[i].kind);
    }
    unsigned bits = storage_bits(fused->output.storage);
    in_range = in_range && !fused->epilogue_count && bits == storage_bits(fused->operation.input);
    routine_store_output(kernel, !in_range && bits < WORD_BITS);
}
