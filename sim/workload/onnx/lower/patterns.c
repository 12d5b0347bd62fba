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
#define ONE_OF(...) PATTERN(.test = IS_ONE_OF, .parts = {__VA_ARGS__})
#define NUMBER(value) PATTERN(.test = IS_SCALAR, .number = (value))
#define SCALAR NUMBER(0)
#define ANY PATTERN(.test = IS_ANY)
#define X PATTERN(.variable = DATA)
#define GAIN PATTERN(.test = IS_CONSTANT, .variable = SECOND)
#define SHIFT PATTERN(.test = IS_CONSTANT, .variable = THIRD)
#define COSINES PATTERN(.variable = SECOND)
#define SINES PATTERN(.variable = THIRD)

/* The mean square of v, plus ε; 1 ÷ its root; and v divided by that root. */
#define VARIANCE(v)                                                                                \
    NODE(Add,                                                                                      \
         PATTERN(.test = IS_NODE, .type = ONNX_ReduceMean, .variable = STATISTIC,                  \
                 .parts = {ONE_OF(NODE(Pow, v, NUMBER(2)), NODE(Mul, v, v))}),                     \
         SCALAR)
#define INVERSE_ROOT(v)                                                                            \
    ONE_OF(NODE(Reciprocal, NODE(Sqrt, v)), NODE(Div, SCALAR, NODE(Sqrt, v)),                      \
           NODE(Pow, v, NUMBER(-0.5)))
#define NORMALISED(v)                                                                              \
    ONE_OF(NODE(Div, v, NODE(Sqrt, VARIANCE(v))), NODE(Mul, INVERSE_ROOT(VARIANCE(v)), v))

#define MEAN SHARED(ReduceMean, X)
#define CENTRED SHARED(Sub, X, MEAN)
/* TensorFlow multiplies x and its mean by one factor. */
#define FACTOR SHARED(Mul, INVERSE_ROOT(VARIANCE(CENTRED)), GAIN)
#define LAYER_NORM                                                                                 \
    ONE_OF(NODE(Add, NODE(Mul, NORMALISED(CENTRED), GAIN), SHIFT),                                 \
           NODE(Mul, NORMALISED(CENTRED), GAIN), NORMALISED(CENTRED),                              \
           NODE(Add, NODE(Mul, FACTOR, X), NODE(Sub, SHIFT, NODE(Mul, MEAN, FACTOR))))
#define RMS_NORM ONE_OF(NODE(Mul, NORMALISED(X), GAIN), NORMALISED(X))

/* x × ½ × (1 + erf(x ÷ √2)), multiplied in any order; or with tanh of a cubic in place of erf. */
#define SCALED(v) ONE_OF(NODE(Mul, v, SCALAR), NODE(Div, v, SCALAR))
#define CUBE ONE_OF(NODE(Pow, X, NUMBER(3)), NODE(Mul, NODE(Mul, X, X), X))
#define CUBIC                                                                                      \
    ONE_OF(SCALED(NODE(Add, SCALED(CUBE), X)),                                                     \
           NODE(Mul, SCALED(X), NODE(Add, NODE(Mul, SCALED(X), X), SCALAR)))
#define GATE NODE(Add, ONE_OF(NODE(Erf, SCALED(X)), NODE(Tanh, CUBIC)), SCALAR)
#define GELU                                                                                       \
    ONE_OF(SCALED(NODE(Mul, GATE, X)), NODE(Mul, GATE, SCALED(X)), NODE(Mul, SCALED(GATE), X),     \
           NODE(Mul, NODE(Sigmoid, SCALED(X)), X))

/* The halves of a row change places, or its neighbouring values do, and one changes sign. */
#define HALF ONE_OF(SHARED(Slice, X), SHARED(Split, X))
#define TURNED                                                                                     \
    ONE_OF(NODE(Concat, NODE(Neg, HALF), HALF),                                                    \
           NODE(Reshape, NODE(Concat, NODE(Unsqueeze, NODE(Neg, HALF)), NODE(Unsqueeze, HALF))))
#define ROTARY                                                                                     \
    ONE_OF(NODE(Add, NODE(Mul, TURNED, SINES), NODE(Mul, X, COSINES)),                             \
           NODE(Concat, NODE(Sub, NODE(Mul, HALF, COSINES), NODE(Mul, HALF, SINES)),               \
                NODE(Add, NODE(Mul, HALF, COSINES), NODE(Mul, HALF, SINES))))

/* Dynamic quantisation turns integer sums back into floats, with the product of two scales. */
#define SUMS(name) PATTERN(.test = IS_NODE, .type = ONNX_##name, .variable = DATA)
#define RESCALE                                                                                    \
    NODE(Mul, NODE(Cast, ONE_OF(SUMS(MatMulInteger), SUMS(ConvInteger))),                          \
         SHARED(Mul, SHARED(DynamicQuantizeLinear, ANY), PATTERN(.test = IS_CONSTANT)))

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
