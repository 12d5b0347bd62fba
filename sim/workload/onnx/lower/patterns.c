/* Norms, activations, rotations and rescalings, as trees of nodes. */
#include "sim/workload/onnx/lower/patterns.h"

enum { MOST_SKIPPED_NODES = 6 };

static bool is_float_cast(const struct onnx_node *node) {
    return (node->type == ONNX_Cast || node->type == ONNX_CastLike ||
            node->type == ONNX_Identity) &&
           ONNX_TYPES[node->inputs[0]->type].is_float &&
           ONNX_TYPES[node->outputs[0]->type].is_float;
}

bool only_changes_precision(const struct onnx_node *node) {
    return is_float_cast(node) || node->type == ONNX_QuantizeLinear ||
           node->type == ONNX_DequantizeLinear;
}

static struct onnx_value *skip_back(struct onnx_value *value,
                                    bool (*skips)(const struct onnx_node *)) {
    for (int i = 0; i < MOST_SKIPPED_NODES && value->producer && skips(value->producer); i++)
        value = value->producer->inputs[0];
    return value;
}

/* What a pattern binds. The first three are the inputs of its match. */
enum variable { UNBOUND, DATA, SECOND, THIRD, STATISTIC, VARIABLE_COUNT };

struct bindings {
    struct onnx_value *values[VARIABLE_COUNT];
};

struct pattern {
    enum { IS_ANY, IS_CONSTANT, IS_SCALAR, IS_NODE, IS_ONE_OF } test;
    enum onnx_operator type;        /* of a node */
    bool is_shared;                 /* a node that more than one other may read */
    double number;                  /* of a scalar; 0 for any */
    enum variable variable;         /* a variable is the same value wherever it stands */
    const struct pattern *parts[4]; /* a node's first inputs, or the choices */
};

#define PATTERN(...) (&(const struct pattern){__VA_ARGS__})
#define NODE(name, ...) PATTERN(.test = IS_NODE, .type = ONNX_##name, .parts = {__VA_ARGS__})
#define SHARED(name, ...)                                                                          \
    PATTERN(.test = IS_NODE, .type = ONNX_##name, .is_shared = true, .parts = {__VA_ARGS__})
#define BOUND(as, name, ...)                                                                       \
    PATTERN(.test = IS_NODE, .type = ONNX_##name, .variable = (as), .parts = {__VA_ARGS__})

/* Names a choice of patterns. Keep each shallow: clang-tidy's time is exponential in the nesting.
 */
#define ONE_OF(name, ...)                                                                          \
    static const struct pattern name[] = {{.test = IS_ONE_OF, .parts = {__VA_ARGS__}}}

static const struct pattern ANY[] = {{.test = IS_ANY}}, CONSTANT[] = {{.test = IS_CONSTANT}};
static const struct pattern SCALAR[] = {{.test = IS_SCALAR}};
static const struct pattern TWO[] = {{.test = IS_SCALAR, .number = 2}};
static const struct pattern THREE[] = {{.test = IS_SCALAR, .number = 3}};
static const struct pattern MINUS_HALF[] = {{.test = IS_SCALAR, .number = -0.5}};
static const struct pattern X[] = {{.variable = DATA}};
static const struct pattern GAIN[] = {{.test = IS_CONSTANT, .variable = SECOND}};
static const struct pattern SHIFT[] = {{.test = IS_CONSTANT, .variable = THIRD}};
static const struct pattern COSINES[] = {{.variable = SECOND}}, SINES[] = {{.variable = THIRD}};

/* Defines v_NORMALISED: v divided by the root of its mean square plus ε. */
#define NORMALISATION(v)                                                                           \
    ONE_OF(v##_SQUARE, NODE(Pow, v, TWO), NODE(Mul, v, v));                                        \
    ONE_OF(v##_VARIANCE, NODE(Add, BOUND(STATISTIC, ReduceMean, v##_SQUARE), SCALAR));             \
    ONE_OF(v##_ROOT, NODE(Sqrt, v##_VARIANCE));                                                    \
    ONE_OF(v##_INVERSE_ROOT, NODE(Reciprocal, v##_ROOT), NODE(Div, SCALAR, v##_ROOT),              \
           NODE(Pow, v##_VARIANCE, MINUS_HALF));                                                   \
    ONE_OF(v##_NORMALISED, NODE(Div, v, v##_ROOT), NODE(Mul, v##_INVERSE_ROOT, v))

NORMALISATION(X);
ONE_OF(RMS_NORM, NODE(Mul, X_NORMALISED, GAIN), X_NORMALISED);

ONE_OF(MEAN, SHARED(ReduceMean, X));
ONE_OF(CENTRED, SHARED(Sub, X, MEAN));
NORMALISATION(CENTRED);
ONE_OF(GAINED, NODE(Mul, CENTRED_NORMALISED, GAIN));
/* TensorFlow multiplies x and its mean by one factor. */
ONE_OF(FACTOR, SHARED(Mul, CENTRED_INVERSE_ROOT, GAIN));
ONE_OF(OFFSET, NODE(Sub, SHIFT, NODE(Mul, MEAN, FACTOR)));
ONE_OF(LAYER_NORM, NODE(Add, GAINED, SHIFT), GAINED, CENTRED_NORMALISED,
       NODE(Add, NODE(Mul, FACTOR, X), OFFSET));

/* x × ½ × (1 + erf(x ÷ √2)), multiplied in any order; or with tanh of a cubic in place of erf. */
#define SCALED(name, v) ONE_OF(name, NODE(Mul, v, SCALAR), NODE(Div, v, SCALAR))
SCALED(SCALED_X, X);
ONE_OF(CUBE, NODE(Pow, X, THREE), NODE(Mul, X_SQUARE, X));
ONE_OF(CUBE_AND_X, NODE(Add, NODE(Mul, CUBE, SCALAR), X));
ONE_OF(QUADRATIC, NODE(Add, NODE(Mul, SCALED_X, X), SCALAR));
ONE_OF(CUBIC, NODE(Mul, CUBE_AND_X, SCALAR), NODE(Mul, SCALED_X, QUADRATIC));
ONE_OF(CURVE, NODE(Erf, SCALED_X), NODE(Tanh, CUBIC));
ONE_OF(GATE, NODE(Add, CURVE, SCALAR));
SCALED(SCALED_GATE, GATE);
SCALED(SCALED_PRODUCT, NODE(Mul, GATE, X));
ONE_OF(GELU, SCALED_PRODUCT, NODE(Mul, GATE, SCALED_X), NODE(Mul, SCALED_GATE, X),
       NODE(Mul, NODE(Sigmoid, SCALED_X), X));

/* The halves of a row change places, or its neighbouring values do, and one changes sign. */
ONE_OF(HALF, SHARED(Slice, X), SHARED(Split, X));
ONE_OF(NEGATED, NODE(Neg, HALF));
ONE_OF(PAIRED, NODE(Concat, NODE(Unsqueeze, NEGATED), NODE(Unsqueeze, HALF)));
ONE_OF(TURNED, NODE(Concat, NEGATED, HALF), NODE(Reshape, PAIRED));
ONE_OF(FIRST_HALF, NODE(Sub, NODE(Mul, HALF, COSINES), NODE(Mul, HALF, SINES)));
ONE_OF(SECOND_HALF, NODE(Add, NODE(Mul, HALF, COSINES), NODE(Mul, HALF, SINES)));
ONE_OF(ROTARY, NODE(Add, NODE(Mul, TURNED, SINES), NODE(Mul, X, COSINES)),
       NODE(Concat, FIRST_HALF, SECOND_HALF));

/* Dynamic quantisation turns integer sums back into floats, with the product of two scales. */
ONE_OF(SUMS, BOUND(DATA, MatMulInteger, ANY), BOUND(DATA, ConvInteger, ANY));
ONE_OF(SCALES, SHARED(Mul, SHARED(DynamicQuantizeLinear, ANY), CONSTANT));
ONE_OF(RESCALE, NODE(Mul, NODE(Cast, SUMS), SCALES));

/* The first that fits is taken. */
static const struct {
    const struct pattern *pattern;
    const char *name;
    struct recipe recipe;
} PATTERNS[] = {
    {LAYER_NORM, "LayerNorm", {lower_norm, OPERATOR_LAYER_NORM, "xwb"}},
    {RMS_NORM, "RMSNorm", {lower_norm, OPERATOR_RMS_NORM, "xw"}},
    {GELU, "Gelu", {lower_elementwise, OPERATOR_GELU, "x"}},
    {NODE(Mul, NODE(Sigmoid, X), X), "SiLU", {lower_elementwise, OPERATOR_SILU, "x"}},
    {NODE(Mul, NODE(HardSigmoid, X), X), "HardSwish", {lower_elementwise, OPERATOR_SILU, "x"}},
    {NODE(Mul, NODE(Tanh, NODE(Softplus, X)), X), "Mish", {lower_elementwise, OPERATOR_GELU, "x"}},
    {ROTARY, "Rotary", {lower_rotary, OPERATOR_ROTARY, "xcn"}},
    {RESCALE, "Rescale", {lower_elementwise, OPERATOR_QUANTISE, "x"}},
};

static bool fits(const struct pattern *pattern, struct onnx_value *value, bool is_last,
                 struct bindings *bound);

static bool inputs_fit(const struct pattern *pattern, const struct onnx_node *node, bool swapped,
                       struct bindings *bound) {
    struct bindings tried = *bound;
    for (size_t i = 0; i < COUNT_OF(pattern->parts) && pattern->parts[i]; i++)
        if (!fits(pattern->parts[i], onnx_input(node, swapped ? 1 - i : i), false, &tried))
            return false;
    *bound = tried;
    return true;
}

/* A value inside a pattern is not stored, so nothing outside may read it. */
static bool node_fits(const struct pattern *pattern, struct onnx_value *value, bool is_last,
                      struct bindings *bound) {
    value = is_last ? value : skip_back(value, only_changes_precision);
    const struct onnx_node *node = value->producer;
    return node && node->type == pattern->type && !node->is_constant &&
           (is_last || pattern->is_shared || only_reader(value)) &&
           (inputs_fit(pattern, node, false, bound) ||
            ((node->type == ONNX_Add || node->type == ONNX_Mul) &&
             inputs_fit(pattern, node, true, bound)));
}

static bool passes_test(const struct pattern *pattern, struct onnx_value *value, bool is_last,
                        struct bindings *bound) {
    switch (pattern->test) {
    case IS_ANY:
        return true;
    case IS_CONSTANT:
        return value->is_constant;
    case IS_SCALAR:
        return is_scalar_constant(value) &&
               (pattern->number == 0 || !value->numbers || value->numbers[0] == pattern->number);
    case IS_NODE:
        return node_fits(pattern, value, is_last, bound);
    case IS_ONE_OF:
        for (size_t i = 0; i < COUNT_OF(pattern->parts) && pattern->parts[i]; i++)
            if (fits(pattern->parts[i], value, is_last, bound))
                return true;
    }
    return false;
}

static bool fits(const struct pattern *pattern, struct onnx_value *value, bool is_last,
                 struct bindings *bound) {
    if (!value || !passes_test(pattern, value, is_last, bound))
        return false;
    struct onnx_value **variable = &bound->values[pattern->variable];
    if (pattern->variable == UNBOUND || !*variable) {
        *variable = value;
        return true;
    }
    return skip_back(*variable, only_changes_precision) == skip_back(value, only_changes_precision);
}

bool match_pattern(const struct onnx_node *last, struct match *match) {
    for (size_t i = 0; i < COUNT_OF(PATTERNS); i++) {
        struct bindings bound = {0};
        if (!fits(PATTERNS[i].pattern, last->outputs[0], true, &bound))
            continue;
        /* A kernel widens its input itself. */
        struct onnx_value *data = skip_back(bound.values[DATA], is_float_cast);
        if (elements_of(data) != elements_of(last->outputs[0]))
            continue;
        *match = (struct match){
            .recipe = PATTERNS[i].recipe,
            .name = PATTERNS[i].name,
            .inputs = {data, bound.values[SECOND], bound.values[THIRD]},
            .sizes.columns = quotient(elements_of(data), elements_of(bound.values[STATISTIC]))};
        return true;
    }
    return false;
}
