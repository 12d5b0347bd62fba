/* What single ONNX nodes become: their kinds, MACs, types, parameters and regions. */
#include "tests/sim/onnx_lowered.h"
#include "tests/support/run.h"

static const struct node_case {
    const char *text, *kinds;
    int macs, parameters;
} NODES[] = {
    /* Windows */
    {"input x float[2,4,50]\n weight w float[6,4,3]\n weight b float[6]\n"
     "y = Conv(x, w, b) dilations=[2]",
     "conv add", 2 * 6 * 46 * 4 * 3, 72 + 6},
    {"input x float[1,4,5,6,7]\n weight w float[8,2,3,3,3]\n y = Conv(x, w) group=2", "conv",
     8 * 3 * 4 * 5 * 2 * 27, 8 * 2 * 27},
    {"input x float[1,4,8,8]\n weight w float[8,1,3,3]\n y = Conv(x, w) group=4", "depthwise",
     8 * 36 * 9, 72},
    {"input x float[1,4,3,5,5]\n weight w float[4,6,3,3,3]\n"
     "y = ConvTranspose(x, w) strides=[2,2,2]",
     "conv_transpose", 4 * 75 * 6 * 27, 24 * 27},
    {"input x float[1,2,4,4]\n weight w float[3,2,1,1]\n input z float[1,3,4,4]\n"
     "y = com.microsoft.FusedConv(x, w, , z) activation=\"Relu\"",
     "conv add relu", 48 * 2, 6},
    {"input x float[1,4,6,6,6]\n y = MaxPool(x) kernel_shape=[2,2,2]", "max_pool", 0, 0},
    {"input x float[1,2,512,512]\n y = GlobalAveragePool(x)", "reduce", 0, 0},
    /* Products */
    {"input x float[3,1,4,5]\n input z float[2,5,6]\n y = MatMul(x, z)", "matmul", 6 * 24 * 5, 0},
    {"input x float[4,5]\n weight w float[5]\n y = MatMul(x, w)", "matmul", 20, 5},
    {"input x float[5,4]\n weight w float[6,5]\n y = Gemm(x, w) transA=1 transB=1", "matmul", 120,
     30},
    {"input x float[2,3,4]\n input z float[2,4,5]\n y = Einsum(x, z) equation=\"bij,bjk->bki\"",
     "matmul", 120, 0},
    {"input x float[2,3]\n y = Einsum(x) equation=\"ij->i\"", "reduce", 0, 0},
    {"input x float[7,2,5]\n weight w float[2,12,5]\n weight r float[2,12,3]\n"
     "y = LSTM(x, w, r) direction=\"bidirectional\"",
     "matmul matmul add sigmoid multiply multiply add tanh multiply", 7 * 2 * (120 + 72), 192},
    {"input x float[2,7,5]\n weight w float[1,3,5]\n weight r float[1,3,3]\n"
     "y = RNN(x, w, r) layout=1",
     "matmul matmul add tanh", 7 * 2 * (15 + 9), 24},
    {"input x float[5,8]\n input r float[5,4]\n weight a float[4,8,6]\n weight b float[4,6,8]\n"
     "y = com.microsoft.MoE(x, r, a, , b) k=2 activation_type=\"gelu\"",
     "softmax sort matmul gelu matmul matmul gelu matmul reduce", 5 * 2 * 96, 4 * 96},
    /* Attention in one node */
    {"input x float[2,5,8]\n weight w float[8,24]\n weight b float[24]\n"
     "y = com.microsoft.Attention(x, w, b) num_heads=2",
     "matmul add attention", 10 * 192 + 2 * 2 * 25 * 8, 216},
    {"input x float[1,1,32]\n input k float[1,1,16]\n input v float[1,1,16]\n"
     "input pk float[1,2,9,8]\n input pv float[1,2,9,8]\n"
     "y, nk, nv = com.microsoft.GroupQueryAttention(x, k, v, pk, pv) num_heads=4 kv_num_heads=2 "
     "do_rotary=1",
     "rotary rotary attention", 4 * 10 * 16, 0},
    /* Rows */
    {"input x float[2,8]\n input s float[2,8]\n weight g float[8]\n weight b float[8]\n"
     "y = com.microsoft.SkipLayerNormalization(x, s, g, b)",
     "add layer_norm", 0, 16},
    {"input x float[1,3,4,4]\n weight a float[3]\n weight b float[3]\n weight m float[3]\n"
     "weight v float[3]\n y = BatchNormalization(x, a, b, m, v)",
     "batch_norm", 0, 6},
    {"input x float[1,64,1]\n const step int64[] = 4\n weight w float[8]\n y = STFT(x, step, w)",
     "multiply rotary rotary rotary", 0, 0},
    {"input x float[4,9]\n const k int64[1] = 2\n y, i = TopK(x, k)", "sort copy", 0, 0},
    /* Views and moves */
    {"input x float[1,4,6]\n const s int64[2] = 6,4\n a = Transpose(x) perm=[1,0,2]\n"
     "b = Reshape(a, s)\n c = Cast(b) to=1\n d = Dropout(c)\n y = Transpose(d)",
     "transpose", 0, 0},
    {"input x float[2,3]\n input e float[0,3]\n c = Concat(e, x) axis=0\n y = Relu(c)", "relu", 0,
     0},
    {"input x float[2,3]\n y = Concat(x, x, x, x, x, x, x, x, x, x) axis=0", "concat concat", 0, 0},
    {"input x float[2,4]\n y, z = Split(x) axis=1", "copy copy", 0, 0},
    {"input x float[1,1,2,2]\n const s float[4] = 1,1,2,2\n y = Resize(x, , s)", "resize", 0, 0},
    /* Constants are free, but for their products; and tied weights count once */
    {"input x float[3,4]\n weight w float[4]\n e = Exp(w)\n y = Add(x, e)", "add", 0, 4},
    {"input x float[3,4]\n weight a float[3,1]\n weight b float[1,4]\n"
     "c = MatMul(a, b)\n y = Add(x, c)",
     "matmul add", 12, 7},
    {"input i int64[3]\n weight w float[10,4]\n e = Gather(w, i)\n"
     "t = Transpose(w)\n y = MatMul(e, t)",
     "embedding matmul", 120, 40},
    /* What nothing reads still runs */
    {"input x float[3]\n unused = Exp(x)\n y = Relu(x)", "exp relu", 0, 0},
};

static void nodes_give_their_operators_macs_and_parameters(void **state) {
    (void)state;
    for (const struct node_case *node = NODES; node < NODES + COUNT_OF(NODES); node++) {
        const struct graph *graph = graph_of(text_printf("%s\n output y", node->text));
        assert_string_equal(
            text_printf("%s: %d, %d", kinds_in(graph), (int)graph->macs, (int)graph->weight_count),
            text_printf("%s: %d, %d", node->kinds, node->macs, node->parameters));
    }
}

#define assert_storage(storage, name) assert_string_equal(storage_name(storage).text, name)

static void quantised_data_stays_narrow_between_quantisers(void **state) {
    (void)state;
    const struct graph *graph = graph_of("input x float[1,4,8,8]\n"
                                         "weight w int8[6,4,3,3]\n"
                                         "weight ws float[6]\n"
                                         "const s float[] = 0.5\n"
                                         "const z uint8[] = 0\n"
                                         "q = QuantizeLinear(x, s, z)\n"
                                         "d = DequantizeLinear(q, s, z)\n"
                                         "dw = DequantizeLinear(w, ws) axis=0\n"
                                         "c = Conv(d, dw)\n"
                                         "cq = QuantizeLinear(c, s, z)\n"
                                         "cd = DequantizeLinear(cq, s, z)\n"
                                         "t = Transpose(cd)\n"
                                         "tq = QuantizeLinear(t, s, z)\n"
                                         "y = DequantizeLinear(tq, s, z)\n"
                                         "output y\n");
    assert_string_equal(kinds_in(graph), "quantise conv quantise transpose cast");
    assert_storage(operation_at(graph, 1)->input, "uint8");
    assert_storage(operation_at(graph, 1)->weights, "int8/36:32");
    assert_storage(operation_at(graph, 3)->output, "uint8");
    assert_storage(operation_at(graph, 4)->output, "fp32");
    assert_int_equal(graph->weight_count, 6 * 36);
}

static void qlinear_nodes_sum_in_32_bits(void **state) {
    (void)state;
    const struct graph *graph = graph_of("input x uint8[1,4,8,8]\n"
                                         "weight w int8[6,4,1,1]\n"
                                         "weight b int32[6]\n"
                                         "const s float[] = 0.5\n"
                                         "const z uint8[] = 0\n"
                                         "y = QLinearConv(x, s, z, w, s, z, s, z, b)\n"
                                         "output y\n");
    assert_string_equal(kinds_in(graph), "conv add quantise");
    assert_storage(operation_at(graph, 0)->weights, "int8");
    assert_storage(operation_at(graph, 0)->output, "int32");
    assert_storage(operation_at(graph, 2)->output, "uint8");
}

static const char *packed_product(int bits) {
    return text_printf(
        "input x float16[3,64]\n"
        "weight w uint8[10,2,16]\n"
        "weight s float16[20]\n"
        "weight z uint8[10]\n"
        "q: y = com.microsoft.MatMulNBits(x, w, s, z) K=64 N=10 block_size=32 bits=%d\n"
        "output y\n",
        bits);
}

static void packed_weights_have_their_real_size(void **state) {
    (void)state;
    const struct graph *graph = graph_of(packed_product(4));
    assert_int_equal(storage_bytes(operation_at(graph, 0)->weights, 640), 320 + 40 + 10);
    assert_int_equal(graph->weight_count, 640);
}

static void what_cannot_run_is_refused(void **state) {
    (void)state;
    assert_refused("node \"q\" (MatMulNBits): its weights have 2 bits", "qtrace", "inspect",
                   onnx_write("a.onnx", packed_product(2)));
    assert_refused("node \"odd\"", "qtrace", "record",
                   onnx_write("a.onnx", "input x float[2,2]\n odd: y = Det(x)\n output y"));
    assert_refused("nothing to run", "qtrace", "record",
                   onnx_write("a.onnx", "input x float[2]\n y = Identity(x)\n output y"));
}

static const char *paths_of(const char *nodes) {
    return paths_in(graph_of(text_printf("input x float[4,4]\n"
                                         "weight block.0.fc.weight float[4,4]\n"
                                         "weight block.1.fc.bias float[4]\n"
                                         "weight val_7 float[4,4]\n"
                                         "%s\n"
                                         "output y\n",
                                         nodes)));
}

static void regions_follow_the_modules(void **state) {
    (void)state;
    assert_string_equal(paths_of("/a/a.0/Exp: /a/a.1/Exp_output_0 = Exp(x)\n"
                                 "made: b = Abs(/a/a.1/Exp_output_0)\n"
                                 "Fused_0: /a/a.1/Neg_output_0 = Neg(b)\n"
                                 "/Relu: y = Relu(/a/a.1/Neg_output_0)\n"),
                        "a/a.0/Exp a/made a/a.1/Fused_0 Relu");
    assert_string_equal(paths_of("in ['', 'a', 'a.0', 'a.0.act', 'exp']; node_exp: a = Exp(x)\n"
                                 "in ['', 'relu']; node_relu: y = Relu(a)\n"),
                        "a/a.0/act/exp relu");
    assert_string_equal(paths_of("net/dense/Relu;net/dense/BiasAdd: y = Relu(x)"),
                        "net/dense/Relu");
}

static void without_paths_the_weights_name_the_modules(void **state) {
    (void)state;
    assert_string_equal(
        paths_of("a = MatMul(x, block.0.fc.weight)\n"
                 "b = Relu(a)\n"
                 "c = MatMul(b, val_7)\n"
                 "y = Add(c, block.1.fc.bias)\n"),
        "block/block.0/fc/MatMul_0 block/Relu_1 block/block.1/fc/MatMul_2 block/block.1/fc/Add_3");
    assert_string_equal(
        paths_of("a = MatMul(x, val_7)\n b = Relu(a)\n y = Add(b, block.1.fc.bias)"),
        "MatMul_0 Relu_1 Add_2");
}

static void the_sample_is_made_from_its_text(void **state) {
    (void)state;
    const char *made = onnx_write(build_path("tiny_vit.onnx"),
                                  read_file(source_path("samples/tiny_vit.txt"), NULL));
    if (RUN("cmp", made, source_path("samples/tiny_vit.onnx")).status != 0)
        fail_msg("the sample is out of date; copy %s over it", made);
    RUN_OK("qtrace", "record", made, "--batch", "2");
    enum { TOKENS = 256, WIDTH = 128 };
    assert_int_equal(
        count_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json"), "total.amounts.macs"),
        2 * (64 * 64 * 32 * 27 + TOKENS * WIDTH * (512 + 12 * WIDTH + 2 * TOKENS) + 10 * WIDTH));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_give_their_operators_macs_and_parameters),
        cmocka_unit_test(quantised_data_stays_narrow_between_quantisers),
        cmocka_unit_test(qlinear_nodes_sum_in_32_bits),
        cmocka_unit_test(packed_weights_have_their_real_size),
        cmocka_unit_test(what_cannot_run_is_refused),
        cmocka_unit_test(regions_follow_the_modules),
        cmocka_unit_test(without_paths_the_weights_name_the_modules),
        cmocka_unit_test(the_sample_is_made_from_its_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
