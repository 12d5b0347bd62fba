#include "base/text/short_name.h"
#include "tests/support/support.h"

static const char *shortened(const char *name) {
    struct buffer out = {0};
    buffer_append_text(&out, "<");
    short_name_append(&out, name);
    const char *text = text_printf("%s", buffer_text(&out));
    buffer_release(&out);
    assert_int_equal(*text, '<');
    return text + 1;
}

static void what_tells_kernels_apart_stays(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"aten::addmm"},
        {"Memcpy DtoH (Device -> Pinned)"},
        {"encoder.layers.11.attention.output.projection (fused with the residual)"},
        {"void scale<float, 4>(float*, int)", "scale<float, 4>"},
        {"void my::(anonymous namespace)::tile<(int)32, my::Half>(my::Half const*)",
         "tile<32, Half>"},
        {"ncclKernel_AllGather_RING_LL_Sum_int8_t(ncclDevComm*, unsigned long, ncclWork*)",
         "ncclKernel_AllGather_RING_LL_Sum_int8_t"},
        {"autograd::engine::evaluate_function: my::ReluBackward0",
         "evaluate_function: ReluBackward0"},
        {"void ops::vectorized_pointwise_kernel<4, ops::Binary<float, float, ops::Times<float> >, "
         "std::array<char*, 3ul> >(int, ops::Binary<float, float, ops::Times<float> >)",
         "vectorized_pointwise_kernel<Binary<Times>>"},
        {"void ops::each<ops::swish(ops::Iterator&)::{lambda()#2}::operator()() "
         "const::{lambda(float)#1}>(int)",
         "each<swish>"},
        {"aten::_scaled_dot_product_efficient_attention [2, 8, 64]",
         "_scaled_dot_product_efficient_attention [2, 8, 64]"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(shortened(CASES[i][0]), CASES[i][CASES[i][1] != NULL]);
}

static void any_name_comes_out_short_and_with_whole_characters(void **state) {
    (void)state;
    static const char *const PIECES[] = {"<", ">", "(", ")", "::", "{",   "}",         ",",
                                         " ", "é", "7", "x", "[",  "int", "::operator"};
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        struct buffer name = {0};
        buffer_append_text(&name, round % 2 ? "void k" : "k");
        for (uint64_t count = random_below(&seed, 400); count > 0; count--)
            buffer_append_text(&name, PIECES[random_below(&seed, COUNT_OF(PIECES))]);
        const char *text = shortened(buffer_text(&name));
        assert_in_range(strlen(text), 1, SHORT_NAME_BYTES);
        assert_int_equal(occurrences(text, "\xC3"), occurrences(text, "é"));
        buffer_release(&name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_tells_kernels_apart_stays),
        cmocka_unit_test(any_name_comes_out_short_and_with_whole_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
