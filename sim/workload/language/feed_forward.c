/* A layer's MLP, or its router and experts. */
#include <math.h>

#include "sim/workload/language/builder.h"

struct mlp {
    const struct product_types *types; /* by enum mlp_part */
    uint64_t width;
    struct projection shape; /* with what all of its projections have in common */
};

static struct mlp mlp_of(const struct decoder_builder *builder, enum module first, uint64_t width) {
    return (struct mlp){
        &builder->layer->types[first], width, {.has_bias = builder->decoder->mlp_bias}};
}

static struct matrix project(struct decoder_builder *builder, struct matrix *input, struct mlp mlp,
                             enum mlp_part part, uint64_t columns) {
    mlp.shape.types = mlp.types[part];
    mlp.shape.columns = columns;
    struct matrix output = build_projection(builder, input, mlp.shape);
    return builder->decoder->clamps_gate && part != MLP_DOWN
               ? build_unary(builder, OPERATOR_CLIP, output)
               : output;
}

/* The gate and up projections are one product, unless their types differ. */
static struct matrix expand(struct decoder_builder *builder, struct matrix *input, struct mlp mlp) {
    enum operator_kind activation = builder->decoder->activation;
    if (!builder->decoder->gated)
        return build_unary(builder, activation, project(builder, input, mlp, MLP_UP, mlp.width));
    bool is_joint = memcmp(&mlp.types[MLP_GATE], &mlp.types[MLP_UP], sizeof *mlp.types) == 0;
    struct matrix gate = project(builder, input, mlp, MLP_GATE, mlp.width * (is_joint ? 2 : 1));
    gate.columns = mlp.width;
    struct matrix up = is_joint ? gate : project(builder, input, mlp, MLP_UP, mlp.width);
    if (activation == OPERATOR_SILU)
        return build_binary(builder, OPERATOR_SWIGLU, gate, up);
    return build_binary(builder, OPERATOR_MULTIPLY, build_unary(builder, activation, gate), up);
}

static struct matrix run_mlp(struct decoder_builder *builder, struct matrix *input,
                             struct mlp mlp) {
    struct matrix inner = expand(builder, input, mlp);
    return project(builder, &inner, mlp, MLP_DOWN, input->columns);
}

static struct matrix build_dense(struct decoder_builder *builder, struct matrix input) {
    const struct decoder *decoder = builder->decoder;
    struct mlp mlp = mlp_of(builder, MODULE_MLP, decoder->mlp_width);
    build_open(builder,
               !decoder->gated                        ? "up_projection"
               : decoder->activation == OPERATOR_SILU ? "gate_up_swiglu"
                                                      : "gate_up",
               1);
    struct matrix inner = expand(builder, &input, mlp);
    build_next(builder, "quantise");
    inner = build_conversion(builder, &inner, mlp.types[MLP_DOWN].input);
    build_next(builder, "down_projection");
    return project(builder, &inner, mlp, MLP_DOWN, decoder->hidden);
}

/* The expected number, if each token picks its experts evenly and independently. */
static uint64_t experts_touched(const struct decoder *decoder, uint64_t tokens) {
    double experts = (double)decoder->experts;
    double missed = pow(1 - (double)decoder->chosen_experts / experts, (double)tokens);
    return (uint64_t)llround(experts * (1 - missed));
}

/* The experts that are touched share the tokens as evenly as can be: some take one more than the
 * others. Each result is weighted, and added to its token's sum in external memory. */
static struct matrix build_routed(struct decoder_builder *builder, struct matrix *input,
                                  struct matrix ranking) {
    const struct decoder *decoder = builder->decoder;
    uint64_t touched = experts_touched(decoder, input->rows);
    uint64_t picks = input->rows * decoder->chosen_experts, fuller = picks % touched;
    struct mlp mlp = mlp_of(builder, MODULE_EXPERT, decoder->expert_width);
    struct matrix operand = build_conversion(builder, input, mlp.types[MLP_GATE].input);
    struct matrix sums = {.id = NO_TENSOR, .storage = builder->precision->activation};
    for (uint64_t extra = 0; extra <= (fuller > 0); extra++) {
        mlp.shape.matrices = extra ? fuller : touched - fuller;
        mlp.shape.idle = extra ? 0 : decoder->experts - touched;
        uint64_t rows = mlp.shape.matrices * (picks / touched + extra);
        struct matrix gathered = matrix_view(operand, rows, decoder->hidden);
        struct matrix weighted =
            build_binary(builder, OPERATOR_MULTIPLY, run_mlp(builder, &gathered, mlp),
                         matrix_view(ranking, rows, 1));
        build_binary(builder, OPERATOR_ADD, weighted, matrix_view(sums, rows, decoder->hidden));
    }
    return matrix_view(sums, input->rows, decoder->hidden);
}

static struct matrix build_shared(struct decoder_builder *builder, struct matrix *input) {
    const struct decoder *decoder = builder->decoder;
    struct mlp mlp = mlp_of(builder, MODULE_SHARED, decoder->shared_width);
    if (!decoder->scales_shared)
        return run_mlp(builder, input, mlp);
    struct projection gate = {.types = builder->layer->types[MODULE_SHARED_SCALE], .columns = 1};
    struct matrix scale =
        build_unary(builder, OPERATOR_SIGMOID, build_projection(builder, input, gate));
    return build_binary(builder, OPERATOR_MULTIPLY, run_mlp(builder, input, mlp), scale);
}

static struct matrix build_experts(struct decoder_builder *builder, struct matrix input) {
    const struct decoder *decoder = builder->decoder;
    struct projection router = {.types = builder->layer->types[MODULE_ROUTER],
                                .columns = decoder->experts,
                                .has_bias = decoder->mlp_bias};
    build_open(builder, "router", 1);
    struct matrix scores =
        build_unary(builder, OPERATOR_SOFTMAX, build_projection(builder, &input, router));
    struct matrix ranking = build_unary(builder, OPERATOR_SORT, scores);
    build_next(builder, "experts");
    struct matrix routed = build_routed(builder, &input, ranking);
    if (!decoder->shared_width)
        return routed;
    build_next(builder, "shared_experts");
    return build_binary(builder, OPERATOR_ADD, build_shared(builder, &input), routed);
}

struct matrix build_feed_forward(struct decoder_builder *builder, struct matrix input) {
    struct matrix output =
        (builder->layer->form.has_experts ? build_experts : build_dense)(builder, input);
    build_close(builder);
    return output;
}
