/* Operators that exporters write as several nodes are found by their edges. */
#include "tests/sim/onnx_lowered.h"

/* Statements that give y, from an input x and some constants. */
static const struct graph *graph_of_nodes(const char *nodes) {
    return graph_of(text_printf("opset 14\n"
                                "input x float[2,8,16]\n"
                                "input cos float[8,16]\n"
                                "input sin float[8,16]\n"
                                "weight gain float[16]\n"
                                "weight shift float[16]\n"
                                "const k float[] = 0.5\n"
                                "const two float[] = 2\n"
                                "const three float[] = 3\n"
                                "const start int64[1] = 0\n"
                                "const middle int64[1] = 8\n"
                                "const end int64[1] = 16\n"
                                "const axis int64[1] = -1\n"
                                "%s\n"
                                "output y\n",
                                nodes));
}

#define assert_nodes(nodes, kinds) assert_string_equal(kinds_in(graph_of_nodes(nodes)), kinds)

#define DEVIATION                                                                                  \
    "m = ReduceMean(x) axes=[-1]\n c = Sub(x, m)\n p = Pow(c, two)\n"                              \
    "v = ReduceMean(p) axes=[-1]\n e = Add(v, k)\n d = Sqrt(e)\n"

static void layer_norms_are_matched(void **state) {
    (void)state;
    const struct graph *graph =
        graph_of_nodes(DEVIATION "n = Div(c, d)\n g = Mul(gain, n)\n y = Add(g, shift)");
    assert_string_equal(kinds_in(graph), "layer_norm");
    assert_int_equal(operation_at(graph, 0)->columns, 16);
    assert_int_equal(graph->weight_count, 32);
    assert_nodes(DEVIATION "y = Div(c, d)", "layer_norm");
    assert_nodes(DEVIATION "r = Reciprocal(d)\n"
                           "f = Mul(r, gain)\n"
                           "a = Mul(x, f)\n"
                           "b = Mul(m, f)\n"
                           "s = Sub(shift, b)\n"
                           "y = Add(a, s)\n",
                 "layer_norm");
}

static void rms_norms_take_their_casts_in(void **state) {
    (void)state;
    const struct graph *graph = graph_of("input h float16[4,32]\n"
                                         "weight gain float16[32]\n"
                                         "const one float[] = 1\n"
                                         "x = Cast(h) to=1\n"
                                         "p = Mul(x, x)\n"
                                         "v = ReduceMean(p) axes=[-1]\n"
                                         "e = Add(one, v)\n"
                                         "d = Sqrt(e)\n"
                                         "r = Div(one, d)\n"
                                         "n = Mul(x, r)\n"
                                         "c = Cast(n) to=10\n"
                                         "y = Mul(gain, c)\n"
                                         "output y\n");
    assert_string_equal(kinds_in(graph), "rms_norm");
    assert_int_equal(operation_at(graph, 0)->input.type, TYPE_FP16);
    assert_int_equal(operation_at(graph, 0)->output.type, TYPE_FP16);
}

static void activations_are_matched_in_any_order(void **state) {
    (void)state;
    static const char ERF[] = "d = Div(x, k)\n e = Erf(d)\n g = Add(e, k)\n";
    assert_nodes(text_printf("%s m = Mul(x, g)\n y = Mul(m, k)", ERF), "gelu");
    assert_nodes(text_printf("%s m = Mul(k, g)\n y = Mul(x, m)", ERF), "gelu");
    assert_nodes("h = Mul(x, k)\n"
                 "p = Pow(x, three)\n"
                 "q = Mul(p, k)\n"
                 "a = Add(x, q)\n"
                 "b = Mul(a, k)\n"
                 "t = Tanh(b)\n"
                 "g = Add(t, k)\n"
                 "y = Mul(h, g)\n",
                 "gelu");
    assert_nodes("m = Mul(x, k)\n s = Sigmoid(m)\n y = Mul(x, s)", "gelu");
    assert_nodes("s = Sigmoid(x)\n y = Mul(x, s)", "silu");
    assert_nodes("s = HardSigmoid(x)\n y = Mul(s, x)", "silu");
    assert_nodes("s = Softplus(x)\n t = Tanh(s)\n y = Mul(x, t)", "gelu");
}

static void what_only_resembles_a_pattern_runs_node_by_node(void **state) {
    (void)state;
    assert_nodes("s = Sigmoid(x)\n y = Mul(cos, s)", "sigmoid multiply");
    assert_nodes("s = Sigmoid(x)\n y = Mul(x, s)\n output s", "sigmoid multiply");
    assert_nodes("p = Pow(x, three)\n"
                 "v = ReduceMean(p) axes=[-1]\n"
                 "e = Add(v, k)\n"
                 "d = Sqrt(e)\n"
                 "y = Div(x, d)\n",
                 "power reduce add sqrt divide");
}

static void rotations_are_matched(void **state) {
    (void)state;
    static const char HALVES[] =
        "a = Slice(x, start, middle, axis)\n b = Slice(x, middle, end, axis)\n";
    assert_nodes(text_printf("%s n = Neg(b)\n"
                             "t = Concat(n, a) axis=-1\n"
                             "p = Mul(x, cos)\n"
                             "q = Mul(t, sin)\n"
                             "y = Add(p, q)\n",
                             HALVES),
                 "rotary");
    assert_nodes(text_printf("%s weight c float[8,8]\n"
                             "weight s float[8,8]\n"
                             "ac = Mul(a, c)\n"
                             "bs = Mul(b, s)\n"
                             "bc = Mul(b, c)\n"
                             "as = Mul(a, s)\n"
                             "p = Sub(ac, bs)\n"
                             "q = Add(bc, as)\n"
                             "y = Concat(p, q) axis=-1\n",
                             HALVES),
                 "rotary");
}

/* 8 heads of 16 share 2 of keys and values. 4 queries meet 12 cached keys and 4 new ones. */
#define GROUPED_HEADS                                                                              \
    "input q float[1,8,4,16]\n input k float[1,2,4,16]\n input v float[1,2,4,16]\n"                \
    "input pk float[1,2,12,16]\n input pv float[1,2,12,16]\n input mask float[1,1,4,16]\n"         \
    "const at int64[1] = 2\n const wide int64[5] = 1,2,4,16,16\n const all int64[4] = 1,8,16,16\n" \
    "k1 = Concat(pk, k) axis=-2\n v1 = Concat(pv, v) axis=-2\n"                                    \
    "k2 = Unsqueeze(k1, at)\n v2 = Unsqueeze(v1, at)\n"                                            \
    "k3 = Expand(k2, wide)\n v3 = Expand(v2, wide)\n"                                              \
    "k4 = Reshape(k3, all)\n v4 = Reshape(v3, all)\n output k1, v1\n"
#define SCORES                                                                                     \
    "const scale float[] = 0.25\n kt = Transpose(k4) perm=[0,1,3,2]\n qs = Mul(q, scale)\n"        \
    "s = MatMul(qs, kt)\n masked = Add(mask, s)\n p = Softmax(masked) axis=-1\n"

enum { ATTENTION_MACS = 8 * 4 * 16 * (16 + 16) };

static void assert_grouped(const char *text) {
    const struct graph *graph = graph_of(text);
    assert_string_equal(kinds_in(graph), "concat concat attention");
    assert_int_equal(graph->macs, ATTENTION_MACS);
    assert_int_equal(operation_at(graph, 2)->kv_heads, 2);
    assert_int_equal(operation_input_elements(operation_at(graph, 2), 3), 4 * 16);
    assert_true(graph->operators.items[0].is_output);
}

static void attention_keeps_its_heads_grouped(void **state) {
    (void)state;
    assert_grouped(GROUPED_HEADS SCORES "y = MatMul(p, v4)\n output y");
    assert_grouped(GROUPED_HEADS SCORES "nan = IsNaN(p)\n"
                                        "safe = Where(nan, scale, p)\n"
                                        "y = MatMul(safe, v4)\n"
                                        "output y\n");
    assert_grouped("opset 23\n" GROUPED_HEADS "y = Attention(q, k4, v4, mask)\n output y");
}

static void scores_that_are_kept_are_computed_apart(void **state) {
    (void)state;
    const struct graph *graph = graph_of(GROUPED_HEADS SCORES "y = MatMul(p, v4)\n output y, p");
    assert_string_equal(kinds_in(graph),
                        "concat concat copy copy transpose multiply matmul add softmax matmul");
    assert_int_equal(graph->macs, ATTENTION_MACS);
}

static void quantised_attention_quantises_each_head_once(void **state) {
    (void)state;
    const struct graph *graph = graph_of(GROUPED_HEADS "const s float[] = 0.1\n"
                                                       "const z int8[] = 0\n"
                                                       "kt = Transpose(k4) perm=[0,1,3,2]\n"
                                                       "kq = QuantizeLinear(kt, s, z)\n"
                                                       "kd = DequantizeLinear(kq, s, z)\n"
                                                       "a = MatMul(q, kd)\n"
                                                       "aq = QuantizeLinear(a, s, z)\n"
                                                       "ad = DequantizeLinear(aq, s, z)\n"
                                                       "p = Softmax(ad) axis=-1\n"
                                                       "y = MatMul(p, v4)\n"
                                                       "output y\n");
    assert_string_equal(kinds_in(graph), "concat concat quantise attention");
    assert_int_equal(operation_output_elements(operation_at(graph, 2)), 2 * 16 * 16);
    assert_int_equal(operation_at(graph, 3)->weights.type, TYPE_INT8);
}

static void dynamic_quantisation_rescales_in_one_step(void **state) {
    (void)state;
    const struct graph *graph = graph_of_nodes("weight w int8[16,4]\n"
                                               "q, s, z = DynamicQuantizeLinear(x)\n"
                                               "both = Mul(s, k)\n"
                                               "i = MatMulInteger(q, w, z)\n"
                                               "f = Cast(i) to=1\n"
                                               "y = Mul(f, both)\n");
    assert_string_equal(kinds_in(graph), "reduce quantise matmul quantise");
    assert_int_equal(operation_at(graph, 2)->input.type, TYPE_UINT8);
    assert_int_equal(operation_at(graph, 2)->output.type, TYPE_INT32);
    assert_int_equal(operation_at(graph, 3)->output.type, TYPE_FP32);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layer_norms_are_matched),
        cmocka_unit_test(rms_norms_take_their_casts_in),
        cmocka_unit_test(activations_are_matched_in_any_order),
        cmocka_unit_test(what_only_resembles_a_pattern_runs_node_by_node),
        cmocka_unit_test(rotations_are_matched),
        cmocka_unit_test(attention_keeps_its_heads_grouped),
        cmocka_unit_test(scores_that_are_kept_are_computed_apart),
        cmocka_unit_test(quantised_attention_quantises_each_head_once),
        cmocka_unit_test(dynamic_quantisation_rescales_in_one_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
