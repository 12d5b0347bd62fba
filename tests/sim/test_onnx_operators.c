/* The operators and forms that ONNX 1.12's own tests lack, and the errors of all. */
#include "base/buffer.h"
#include "tests/sim/onnx_reading.h"

struct operator_case {
    int opset;
    const char *inputs; /* joined by "; ". Each is an input, unless it says "const" */
    const char *node, *expected;
};

static const char *run_case(const struct operator_case *one) {
    struct buffer text = {0};
    buffer_printf(&text, "opset %d\n", one->opset);
    for (struct text rest = text_of(one->inputs); rest.size;) {
        struct text input = text_trim(text_take_until(&rest, ';'));
        bool is_constant = text_take(&input, "const ");
        buffer_printf(&text, "%s %.*s\n", is_constant ? "const" : "input", TEXT_SHOWN(input));
    }
    buffer_printf(&text, "%s\n", one->node);
    for (struct text rest = text_until(text_of(one->node), '='); rest.size;) {
        struct text output = text_trim(text_take_until(&rest, ','));
        if (output.size)
            buffer_printf(&text, "output %.*s\n", TEXT_SHOWN(output));
    }
    const char *outputs = outputs_of(buffer_text(&text), "");
    buffer_release(&text);
    return outputs;
}

/* The expected types and shapes are those that ONNX Runtime 1.26 computed. */
static const struct operator_case RUN_BY_ONNX_RUNTIME[] = {
    {17, "x float[2,5,8]; b float[8]", "y = com.microsoft.FastGelu(x, b)", "float[2,5,8]"},
    {17, "x float[2,5,8]", "y = com.microsoft.QuickGelu(x)", "float[2,5,8]"},
    {17, "x float[2,5,8]", "y = com.microsoft.Gelu(x)", "float[2,5,8]"},
    {17, "x float[2,5,8]; b float[8]", "y = com.microsoft.BiasGelu(x, b)", "float[2,5,8]"},
    {17, "x float[2,5,8]; g float[8]", "y = SimplifiedLayerNormalization(x, g) axis=-1",
     "float[2,5,8]"},
    {17, "x float[2,5,8]; g float[8]",
     "y, , , sum = com.microsoft.SkipLayerNormalization(x, x, g, g)", "float[2,5,8]; float[2,5,8]"},
    {17, "x float[2,5,8]; g float[8]",
     "y, , , sum = com.microsoft.SkipSimplifiedLayerNormalization(x, x, g)",
     "float[2,5,8]; float[2,5,8]"},
    {17, "i int32[2,5]; w float[9,8]; g float[8]",
     "y, mask, sum = com.microsoft.EmbedLayerNormalization(i, , w, w, , g, g)",
     "float[2,5,8]; int32[2]; float[2,5,8]"},
    {17, "a float[2,3,7,5]; b float[3,4,7]",
     "y = com.microsoft.FusedMatMul(a, b) transA=1 transB=1", "float[2,3,5,4]"},
    {17, "a float[5,2,3,7]; b float[4,2,3,7]",
     "y = com.microsoft.FusedMatMul(a, b) transBatchA=1 transBatchB=1 transB=1", "float[2,3,5,4]"},
    {17, "a float[5,7]; b float[4,7]",
     "y = com.microsoft.FusedGemm(a, b) transB=1 activation=\"Relu\"", "float[5,4]"},
    {17, "x float[1,4,9,9]; w float[6,2,3,3]",
     "y = com.microsoft.FusedConv(x, w) group=2 strides=[2,2] activation=\"Relu\"",
     "float[1,6,4,4]"},
    {17, "x uint8[1,9,7,4]", "y = com.microsoft.NhwcMaxPool(x) kernel_shape=[3,2] strides=[2,2]",
     "uint8[1,4,3,4]"},
    {17, "x float[2,5,8]; w float[8,28]; b float[28]",
     "y = com.microsoft.Attention(x, w, b) num_heads=2 qkv_hidden_sizes=[8,8,12]", "float[2,5,12]"},
    {17, "x float[2,5,8]; w float[8,24]; b float[24]; p float[2,2,2,3,4]",
     "y, present = com.microsoft.Attention(x, w, b, , p) num_heads=2",
     "float[2,5,8]; float[2,2,2,8,4]"},
    {17,
     "x uint8[2,5,8]; w int8[8,24]; b float[24]; p float[2,2,2,3,4]; const s float[] = 0.5; const "
     "z uint8[] = 0; const zi int8[] = 0",
     "y, present = com.microsoft.QAttention(x, w, b, s, s, , z, zi, p) num_heads=2",
     "float[2,5,8]; float[2,2,2,8,4]"},
    {17, "q float[2,5,8]; k float[2,7,8]; v float[2,7,12]",
     "y = com.microsoft.MultiHeadAttention(q, k, v) num_heads=2", "float[2,5,12]"},
    {17, "q float[2,5,8]; k float[2,2,7,4]",
     "y = com.microsoft.MultiHeadAttention(q, k, k) num_heads=2", "float[2,5,8]"},
    {17, "q float[2,1,8]; p float[2,2,7,4]",
     "y, pk, pv = com.microsoft.MultiHeadAttention(q, q, q, , , , p, p) num_heads=2",
     "float[2,1,8]; float[2,2,8,4]; float[2,2,8,4]"},
    {17,
     "q float[1,1,32]; k float[1,1,16]; p float[1,2,7,8]; const n int32[1] = 7; const t int32[] = "
     "8",
     "y, pk, pv = com.microsoft.GroupQueryAttention(q, k, k, p, p, n, t) num_heads=4 "
     "kv_num_heads=2",
     "float[1,1,32]; float[1,2,8,8]; float[1,2,8,8]"},
    {17, "q float[1,1,64]; p float[1,2,20,8]; const n int32[1] = 7; const t int32[] = 8",
     "y, pk, pv = com.microsoft.GroupQueryAttention(q, , , p, p, n, t) num_heads=4 kv_num_heads=2",
     "float[1,1,32]; float[1,2,20,8]; float[1,2,20,8]"},
    {17, "x float[2,5,16]; i int64[2,5]; c float[9,4]",
     "y = com.microsoft.RotaryEmbedding(x, i, c, c)", "float[2,5,16]"},
    {17, "x float[2,5,64]; w uint8[6,2,16]; s float[12]",
     "y = com.microsoft.MatMulNBits(x, w, s) K=64 N=6 bits=4 block_size=32", "float[2,5,6]"},
    {17, "x float[2,5,64]; w uint8[192]; s float[6]",
     "y = com.microsoft.MatMulBnb4(x, w, s) K=64 N=6 block_size=64 quant_type=1", "float[2,5,6]"},
    {17, "w uint8[9,16]; i int64[2,5]; s float[9,2]",
     "y = com.microsoft.GatherBlockQuantized(w, i, s) block_size=16", "float[2,5,32]"},
    {17, "x float[2,5,8]; w int8[8,3]; const s float[] = 0.5",
     "y = com.microsoft.DynamicQuantizeMatMul(x, w, s)", "float[2,5,3]"},
    {17, "x uint8[2,5,8]; w int8[8,3]; const s float[] = 0.5",
     "y = com.microsoft.MatMulIntegerToFloat(x, w, s, s)", "float[2,5,3]"},
    {17,
     "x uint8[5,8]; w int8[3,8]; const s float[] = 0.5; const z uint8[] = 0; const zi int8[] = 0",
     "y = com.microsoft.QGemm(x, s, z, w, s, zi) transB=1", "float[5,3]"},
    {17,
     "x uint8[5,8]; w int8[8,3]; const s float[] = 0.5; const z uint8[] = 0; const zi int8[] = 0",
     "y = com.microsoft.QGemm(x, s, z, w, s, zi, , s, z)", "uint8[5,3]"},
    {17,
     "x float[5,2,8]; w int8[1,8,12]; r int8[1,3,12]; const s float[1] = 1; const z int8[1] = 0",
     "y, h, c = com.microsoft.DynamicQuantizeLSTM(x, w, r, , , , , , s, z, s, z) hidden_size=3",
     "float[5,1,2,3]; float[1,2,3]; float[1,2,3]"},
    {17, "a uint8[5,1]; b uint8[2,1,3]; const s float[] = 0.5; const z uint8[] = 0",
     "y = com.microsoft.QLinearMul(a, s, z, b, s, z, s, z)", "uint8[2,5,3]"},
    {17, "a uint8[5,1]; b uint8[5,3]; const s float[] = 0.5; const z uint8[] = 0",
     "y = com.microsoft.QLinearConcat(s, z, a, s, z, b, s, z) axis=1", "uint8[5,4]"},
    {17, "c bool[4,1,1]; a uint8[5,1]; b uint8[3]; const s float[] = 0.5; const z uint8[] = 0",
     "y = com.microsoft.QLinearWhere(c, a, s, z, b, s, z, s, z)", "uint8[4,5,3]"},
    {17, "x uint8[5,3]; const s float[] = 0.5; const z uint8[] = 0",
     "y = com.microsoft.QLinearSigmoid(x, s, z, s, z)", "uint8[5,3]"},
    {17, "x uint8[5,3]; const s float[] = 0.5; const z uint8[] = 0",
     "y = com.microsoft.QLinearSoftmax(x, s, z, s, z) axis=1 opset=13", "uint8[5,3]"},
    {17, "x uint8[1,9,7,4]; const s float[] = 0.5; const z uint8[] = 0",
     "y = com.microsoft.QLinearGlobalAveragePool(x, s, z, s, z) channels_last=1", "uint8[1,1,1,4]"},
    {17, "x uint8[1,4,9,7]; const s float[] = 0.5; const z uint8[] = 0",
     "y = com.microsoft.QLinearAveragePool(x, s, z, s, z) kernel_shape=[2,2] strides=[2,2] "
     "ceil_mode=1",
     "uint8[1,4,5,4]"},
    {9, "x float[1,2,10,5]; const s float[4] = 1,1,1.7,2.5", "y = Upsample(x, s)",
     "float[1,2,17,12]"},
    {10, "x float[1,2,10,5]; const s float[4] = 1,1,0.7,2.5", "y = Resize(x, s)",
     "float[1,2,7,12]"},
    {17, "x float[1,2,9,9]; r float[3,5]", "y = MaxRoiPool(x, r) pooled_shape=[2,4]",
     "float[3,2,2,4]"},
    {17, "x float[3,5]", "y = Multinomial(x) sample_size=4", "int32[3,4]"},
    {17, "x float[3,5]", "y = RandomNormalLike(x) dtype=11", "double[3,5]"},
    {18, "x float[2,7]", "a, b, c = Split(x) axis=1 num_outputs=3",
     "float[2,3]; float[2,3]; float[2,1]"},
    {18, "x float[2,7,3]; const p int64[2] = 1,-3; const a int64[1] = -2", "y = Pad(x, p, , a)",
     "float[2,5,3]"},
    {18, "x float[2,7,3]; const s int64[2] = 4,9", "y = CenterCropPad(x, s) axes=[1,2]",
     "float[2,4,9]"},
    {18, "x float[1,12,9]; const i int64[2] = 4,4; const b int64[2] = 2,2", "y = Col2Im(x, i, b)",
     "float[1,3,4,4]"},
    {18, "x float[1,2,6,10]; const s int64[2] = 4,4",
     "y = Resize(x, , , s) axes=[2,3] keep_aspect_ratio_policy=\"not_larger\"", "float[1,2,2,4]"},
    {18, "x float[2,7,3]", "y = ReduceSum(x) noop_with_empty_axes=1", "float[2,7,3]"},
    {19, "x float[1,2,5,5]",
     "y = AveragePool(x) kernel_shape=[2,2] strides=[2,2] pads=[1,1,1,1] ceil_mode=1",
     "float[1,2,3,3]"},
    {19, "x float[1,2,5,5]; w float[3,2,2,2]; o float[1,8,4,4]", "y = DeformConv(x, w, o)",
     "float[1,3,4,4]"},
    {20, "t float[2,2,3]; const s int64[4] = 2,3,5,6", "y = AffineGrid(t, s)", "float[2,5,6,2]"},
    {20, "x float[1,6,10,1]; const a int64[] = 1", "y = DFT(x, , a) onesided=1", "float[1,4,10,2]"},
    {21, "x float[2,6,3]; g float[6]", "y = GroupNormalization(x, g, g) num_groups=2",
     "float[2,6,3]"},
    {21, "x float[2,6]; const s float[] = 1", "y = QuantizeLinear(x, s) output_dtype=3",
     "int8[2,6]"},
    {23, "x float[2,5,8]; g float[5,8]", "y = RMSNormalization(x, g) axis=1", "float[2,5,8]"},
    {23, "q float[2,5,16]; k float[2,3,8]; v float[2,3,6]; pk float[2,2,7,4]; pv float[2,2,7,3]",
     "y, k2, v2, scores = Attention(q, k, v, , pk, pv) q_num_heads=4 kv_num_heads=2",
     "float[2,5,12]; float[2,2,10,4]; float[2,2,10,3]; float[2,4,5,10]"},
    {23, "q float[2,4,5,8]; k float[2,2,3,8]; v float[2,2,3,6]", "y = Attention(q, k, v)",
     "float[2,4,5,6]"},
};

/* It runs these only on a GPU, so they are worked out from the operators' schemas. */
static const struct operator_case FROM_SCHEMAS[] = {
    {17, "x float16[2,5,8]; b float16[8]", "y = com.microsoft.BiasSplitGelu(x, b)",
     "float16[2,5,4]"},
    {17, "x float[1,9,7,4]; w float[6,3,2,4]", "y = com.microsoft.NhwcConv(x, w)",
     "float[1,7,6,6]"},
    {17, "x float[1,9,7,4]; g float[4]",
     "y, sum = com.microsoft.SkipGroupNorm(x, g, g, x) groups=2", "float[1,9,7,4]; float[1,9,7,4]"},
    {17, "q float[2,5,4,3,8]", "y = com.microsoft.MultiHeadAttention(q) num_heads=4",
     "float[2,5,32]"},
    {17, "q float[2,5,32]; k float[2,7,4,2,8]",
     "y = com.microsoft.MultiHeadAttention(q, k) num_heads=4", "float[2,5,32]"},
};

static void check_cases(const struct operator_case *cases, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_string_equal(text_printf("%s: %s", cases[i].node, run_case(&cases[i])),
                            text_printf("%s: %s", cases[i].node, cases[i].expected));
}

static void fused_and_newer_operators_have_their_shapes(void **state) {
    (void)state;
    check_cases(RUN_BY_ONNX_RUNTIME, COUNT_OF(RUN_BY_ONNX_RUNTIME));
    check_cases(FROM_SCHEMAS, COUNT_OF(FROM_SCHEMAS));
}

static void constants_fold_as_their_types_compute(void **state) {
    (void)state;
    static const struct operator_case CASES[] = {
        {17, "const a int64[3] = 7,-7,6; const b int64[] = 2", "y = Div(a, b)",
         "int64[3] = 3,-3,3"},
        {17, "const a int64[] = 7; const b int64[] = 0", "y = Div(a, b)", "int64[]"},
        {17, "const a int64[2] = 7,-7; const b int64[] = 3", "y = Mod(a, b)", "int64[2] = 1,2"},
        {17, "const a float16[2] = 2.5,-0.75", "y = Cast(a) to=6", "int32[2] = 2,0"},
        {17, "const a int32[] = -300", "y = Cast(a) to=3", "int8[]"},
        {17,
         "const a int64[4] = 1,2,3,4; const s int64[1] = -1; const e int64[1] = "
         "-9223372036854775807; const z int64[1] = 0",
         "y = Slice(a, s, e, z, s)", "int64[4] = 4,3,2,1"},
        {17, "const a int64[2] = 5,6; const p int64[2] = 1,2", "y = Pad(a, p)",
         "int64[5] = 0,5,6,0,0"},
        {17, "const a int64[2,2] = 1,2,3,4; const i int64[1,1] = -1; const u int64[1,2] = 8,9",
         "y = ScatterND(a, i, u)", "int64[2,2] = 1,2,8,9"},
        {17, "", "y = Constant() value_ints=[4,5]", "int64[2] = 4,5"},
    };
    check_cases(CASES, COUNT_OF(CASES));
}

static void sizes_that_depend_on_data_take_their_largest(void **state) {
    (void)state;
    static const struct operator_case CASES[] = {
        {17, "x float[2,5]", "y = NonZero(x)", "int64[2,10]"},
        {17, "x float[2,5]; k int64[1]", "y, i = TopK(x, k)", "float[2,5]; int64[2,5]"},
        {17, "x float[2,5]", "y = Unique(x)", "float[10]"},
        {17, "x float[2,5]; c bool[3]", "y = Compress(x, c) axis=1", "float[2,3]"},
        {17, "x float[9,5]; const s int64[1] = 2; e int64[1]", "y = Slice(x, s, e)", "float[7,5]"},
        {17, "b float[2,50,4]; s float[2,3,50]; const m int64[] = 10",
         "y = NonMaxSuppression(b, s, m)", "int64[60,3]"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(
            run_case(&CASES[i]),
            text_printf("%s\nSizes depend on the data at 1 node, \"y\".", CASES[i].expected));
}

static void a_node_that_cannot_run_is_refused_with_the_cause(void **state) {
    (void)state;
    static const struct operator_case CASES[] = {
        {17, "x float[2]", "y = Frobnicate(x)",
         "model.onnx: node \"y\" (Frobnicate): the operator Frobnicate is not supported"},
        {17, "x float[2]", "y = acme.Relu(x)", "the operator acme.Relu is not supported"},
        {17, "x float[2]", "y = FastGelu(x)", "the operator FastGelu is not supported"},
        {17, "x float[2]", "y = Add(x)", "input 1 is missing"},
        {17, "x float[2]", "y = Add(x, w)", "\"w\" is no input, initializer or node's output"},
        {17, "x float[2]", "y, z = Relu(x)", "output 1"},
        {17, "a float[2,3]; b float[4]", "y = Add(a, b)", "the shapes 2x3 and 4 do not broadcast"},
        {17, "a float[2,3]; b float[4,5]", "y = MatMul(a, b)",
         "\"a\" is 2x3, which does not fit \"b\", 4x5"},
        {17, "x float[1,3,8,8]; w float[4,2,3,3]", "y = Conv(x, w)", "does not fit \"w\", 4x2x3x3"},
        {17, "x float[1,3,2,2]; w float[4,3,3,3]", "y = Conv(x, w)",
         "its window of 3 is larger than its padded input of 2"},
        {17, "x float[1,3,8,8]", "y = MaxPool(x) kernel_shape=[2,2] strides=[0,1]", "strides"},
        {17, "x float[2,3]; const s int64[2] = 4,-1", "y = Reshape(x, s)",
         "2x3 cannot be reshaped to 4x-1"},
        {17, "x float[2,3]; s int64[2]", "y = Reshape(x, s)", "depends on the data in \"s\""},
        {17, "x float[2,3]", "y = Softmax(x) axis=2", "axis 2 is outside a tensor of 2 axes"},
        {17, "x float[2,3]", "y = Transpose(x) perm=[1,1]", "axis 1 is named twice"},
        {17, "a float[2,3]; b float[3,3]", "y = Concat(a, b) axis=1", "does not fit"},
        {17, "a float[2,3]", "y = Einsum(a, a) equation=\"ij,jk->ik\"", "does not fit its inputs"},
        {17, "const s int64[1] = 2000000001", "y = ConstantOfShape(s)", "limit of 2000000000"},
        {17, "const s int64[3] = 1000000,1000000,1000000", "y = ConstantOfShape(s)",
         "limit of 2^56 elements"},
        {17, "a float[1,1,1,1,1,1,1]; i int64[1,1,1,1,1,1,1]", "y = Gather(a, i)",
         "limit of 12 axes"},
        {17, "a float[2]", "y = Einsum(a, a, a, a, a, a, a, a, a) equation=\"i,i,i,i,i,i,i,i,i\"",
         "limit of 8 inputs"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(run_case(&CASES[i]), CASES[i].expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fused_and_newer_operators_have_their_shapes),
        cmocka_unit_test(constants_fold_as_their_types_compute),
        cmocka_unit_test(sizes_that_depend_on_data_take_their_largest),
        cmocka_unit_test(a_node_that_cannot_run_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
