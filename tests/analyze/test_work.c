/* Work from shapes, against hand calculations; and the devices that have a description. */
#include "analyze/import/shapes/work.h"
#include "analyze/model/groups.h"
#include "format/machine/devices.h"
#include "tests/support/support.h"

#define HALF "c10::Half;c10::Half;c10::Half;c10::Half;c10::Half"
#define FLOAT "FLOAT;FLOAT;FLOAT"

struct example {
    const char *type, *dims, *types, *values, *outputs, *formats, *output_format;
};

static struct text optional(const char *text) {
    return text_of(text ? text : "");
}

static bool estimate(struct work *work, struct example example) {
    struct recorded_call call = {
        text_of(example.type),
        {text_of(example.dims), text_of(example.types), optional(example.formats)},
        {optional(example.outputs), text_of(example.types), optional(example.output_format)},
        optional(example.values)};
    return work_from_shapes(work, &call);
}

static void operators_have_the_work_worked_out_by_hand(void **state) {
    (void)state;
    static const struct {
        double macs, read, written;
        struct example call;
    } CASES[] = {
        {2 * 3 * 5, 2 * (6 + 15), 2 * 10, {"aten::mm", "2,3;3,5", .types = HALF}},
        {7 * 30, 2 * (5 + 42 + 105), 2 * 70, {"aten::baddbmm", "5;7,2,3;7,3,5;;", .types = HALF}},
        /* ResNet's first layer gives 64 × 112 × 112. */
        {118013952,
         2 * (150528 + 9408),
         2 * 802816,
         {"aten::convolution", "1,3,224,224;64,3,7,7;", HALF,
          .values = ";;;[2, 2];[3, 3];[1, 1];False;[0, 0];1"}},
        /* Depthwise and dilated: 8 × 6 × 6. */
        {288 * 9,
         2 * (800 + 72),
         2 * 288,
         {"aten::convolution", "1,8,10,10;8,1,3,3;", HALF, .values = ";;;[1];[0];[2];False;[0];8"}},
        /* Transposed: 6 × 10 × 10. */
        {100 * 96,
         2 * (100 + 384),
         2 * 600,
         {"aten::convolution", "1,4,5,5;4,6,4,4;", HALF,
          .values = ";;;[2, 2];[1, 1];[1, 1];True;[0, 0];1"}},
        {2 * 72 * 36,
         2 * (72 + 100 + 288),
         2 * (100 + 288),
         {"aten::convolution_backward", "1,8,3,3;1,4,5,5;8,4,3,3", HALF,
          .values = ";;;;;;;False;;1;[True, True, False]"}},
        {72 * 36,
         2 * (72 + 100),
         2 * 288,
         {"aten::convolution_backward", "1,8,3,3;1,4,5,5;8,4,3,3", HALF,
          .values = ";;;;;;;False;;1;[False, True, True]"}},
        {2 * 6 * 10 * 20 * 8,
         2 * (480 + 2 * 960),
         2 * 480,
         {"aten::_scaled_dot_product_efficient_attention", "2,3,10,8;2,3,20,8;2,3,20,8",
          .types = HALF}},
        {6 * 10 * 10 * 8,
         2 * 3 * 480,
         2 * 480,
         {"aten::_scaled_dot_product_flash_attention", "2,3,10,8;2,3,10,8;2,3,10,8", HALF,
          .values = ";;;0.;True"}},
        {0, 2 * (4 + 6), 2 * 24, {"aten::add_", "4,1;6;", .types = HALF}},
        {0, 2 * 6, 4 * 6, {"aten::copy_", "6;6;", .types = "float;c10::BFloat16"}},
        /* The weights are packed, and so not listed. */
        {4 * 8 * 6, 4 * (32 + 6 + 48), 4 * 24, {"Gemm", "4,8;6", FLOAT, .outputs = "4,6"}},
        {4 * 8 * 6,
         4 * (32 + 48),
         4 * 24,
         {"MatMulV3", "\"8,4;6,8\"", FLOAT, .outputs = "\"4,6\""}},
        {32 * 48 * 64,
         4 * (32 * 48 + 48 * 64),
         4 * 32 * 64,
         {"MatMulV2", "3,2,16,16;4,3,16,16", FLOAT, NULL, "4,2,16,16", "FRACTAL_NZ;FRACTAL_NZ",
          "FRACTAL_NZ"}},
        {9 * 16 * 8 * 9,
         4 * (200 + 1152),
         4 * 144,
         {"Conv2D", "1,1,5,5,8;9,1,16,8", FLOAT, NULL, "1,2,3,3,8", "NC1HWC0;FRACTAL_Z",
          "NC1HWC0"}},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct work work;
        if (!estimate(&work, CASES[i].call) || work.amounts[WORK_MACS] != CASES[i].macs ||
            work.amounts[WORK_READ] != CASES[i].read ||
            work.amounts[WORK_WRITTEN] != CASES[i].written)
            fail_msg("case %zu, %s", i, CASES[i].call.type);
    }
}

static void what_is_missing_or_senseless_has_no_estimate(void **state) {
    (void)state;
    static const struct example CASES[] = {
        {"aten::linear", "2,3;5,3", .types = HALF},
        {"aten::mm", "2,3;4,5", .types = HALF},
        {"aten::mm", "2,3;3,-1", .types = HALF},
        {"aten::mm", "2,3;3,5", .types = "c10::complex<float>;c10::complex<float>"},
        {"aten::mm", "4000000000,4000000000;4000000000,4000000000", .types = HALF},
        {"aten::add", ";;", .types = HALF},
        {"aten::convolution", "1,3,8,8;4,3,3,3;", .types = HALF},
        {"aten::convolution", "1,3,8,8;4,3,3,3;", HALF, .values = ";;;[0];[0];[1];False;[0];1"},
        {"Conv", "1,3,8,8", FLOAT, .outputs = "1,4,8,8"},
        {"GatherV2", "30000,512;8", FLOAT, .outputs = "8,512"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct work work;
        if (estimate(&work, CASES[i]))
            fail_msg("case %zu, %s", i, CASES[i].type);
    }
}

static void only_the_very_device_has_a_description(void **state) {
    (void)state;
    static const struct {
        const char *name;
        uint64_t gigabytes;
        const char *found;
    } CASES[] = {
        {"NVIDIA H100 80GB HBM3", 85, "h100-sxm"},
        {"A100-SXM4-40GB", 0, "a100-40gb"},
        {"NVIDIA A100-PG509-200", 42, "a100-40gb"},
        {"NVIDIA A100-PG509-200", 85, "a100-80gb"},
        {"AMD Instinct MI300X", 206, "mi300x"},
        {"NVIDIA A100-PG509-200", 0, ""},
        {"NVIDIA A100 80GB PCIe", 85, ""},
        {"NVIDIA H100 PCIe", 85, ""},
        {"NVIDIA H100 NVL", 100, ""},
        {"NVIDIA A100-SXM4-40GB MIG 1g.5gb", 5, ""},
        {"AMD Instinct MI300X", 26, ""}, /* one partition */
        {"", 206, ""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const struct embedded_file *file =
            devices_find(CASES[i].name, CASES[i].gigabytes * 1000000000);
        assert_string_equal(file ? file->name : "", CASES[i].found);
    }
}

static void a_bare_name_is_the_function(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"void at::native::(anonymous namespace)::norm<c10::Half, 4>(int, a::b)", "norm"},
        {"std::enable_if<!(a), void>::type internal::gemvx::kernel<int>(int)", "kernel"},
        {"_ZN7cutlass6KernelINS_4gemmEEEvT_", "Kernel"},
        {"_Z5saxpyifPf", "saxpy"},
        {"Memcpy HtoD (Pageable -> Device)", "Memcpy HtoD"},
        {"sgemm_128x64_nn", "sgemm_128x64_nn"},
        {"(unnamed)", "(unnamed)"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(text_printf("%.*s", TEXT_SHOWN(groups_bare_name(text_of(CASES[i][0])))),
                            CASES[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_have_the_work_worked_out_by_hand),
        cmocka_unit_test(what_is_missing_or_senseless_has_no_estimate),
        cmocka_unit_test(only_the_very_device_has_a_description),
        cmocka_unit_test(a_bare_name_is_the_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
