/* The Ascend target's mechanisms, against hand calculations. */
#include "sim/workload/operator_keys.h"
#include "tests/sim/simulated.h"

/* One cube core and two vector cores at 1 GHz, with no fitted costs and no shared limits. */
#define PLAIN                                                                                      \
    "cores=1", "clock_ghz=1", "dram_gbps=1e6", "l2_gbps=1e6", "classes.mmad.startup=0",            \
        "classes.vector.startup=0", "kernels.global_startup_cycles=0", "kernels.cube_launch_us=0", \
        "kernels.vector_launch_us=0", "kernels.attention_launch_us=0",                             \
        "kernels.attention_host_us=0", "kernels.l2_usable_share=1"
#define COLD "kernels.cube_operand_copies=0", "kernels.attention_operand_copies=0"
#define ON_ASCEND(workload, ...)                                                                   \
    simulate((struct trial){                                                                       \
        .text = (workload), .machine = "ascend-910b2", .settings = WORDS(__VA_ARGS__)})

static int64_t busy(const struct profile *profile, const char *pipe) {
    return measured(profile, WHOLE_RUN, EVENT_BUSY, pipe);
}

static const char *matmul(int m, int n, int k, const char *type) {
    return text_printf("{\"op\": \"matmul\", \"m\": %d, \"n\": %d, \"k\": %d, \"dtype\": \"%s\"}",
                       m, n, k, type);
}

static const char *attention(int queries, int keys, const char *more) {
    return text_printf("{\"op\": \"attention\", \"queries\": %d, \"keys\": %d, \"heads\": 1, "
                       "\"head_dim\": 128, \"dtype\": \"fp16\"%s}",
                       queries, keys, more);
}

static void one_block_goes_through_each_pipe_in_turn(void **state) {
    (void)state;
    const struct profile *run =
        ON_ASCEND(matmul(16, 16, 880, "fp16"), PLAIN, COLD, "kernels.cube_launch_us=2");
    /* Each operand has 16 × 880 × 2 = 28,160 bytes, and the output 512. */
    assert_int_equal(busy(run, "mte2"), 2 * 28160 / 110);
    assert_int_equal(busy(run, "mte1"), 28160 / 256 + 28160 / 128);
    assert_int_equal(busy(run, "mac"), 880 / 16);
    assert_int_equal(busy(run, "fixpipe"), 6);
    /* The scalar unit takes a cycle each for the launch and the first load. */
    assert_int_equal(total_cycles(run), 2 + 2000 + 512 + 330 + 55 + 6);
}

static void the_cube_has_a_rate_for_each_type_and_pads_to_its_blocks(void **state) {
    (void)state;
    static const struct {
        const char *type;
        int64_t depth_a_cycle;
    } RATES[] = {{"int4", 64}, {"int8", 32}, {"fp16", 16}, {"bf16", 16}, {"fp8", 16}, {"fp32", 4}};
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        const struct profile *run = ON_ASCEND(matmul(1, 17, 256, RATES[i].type), PLAIN);
        assert_int_equal(busy(run, "mac"), INT64_C(2) * 256 / RATES[i].depth_a_cycle);
        assert_int_equal(total_amount(run, "macs"), 17 * 256);
    }
}

static void double_buffers_hide_the_loads_of_a_large_product(void **state) {
    (void)state;
    const struct profile *run = ON_ASCEND(matmul(1024, 1024, 4096, "fp16"), PLAIN);
    assert_int_equal(busy(run, "mac"), 64 * 64 * 256);
    assert_true(busy(run, "mte2") > busy(run, "mac") * 3 / 4);
    assert_near((double)total_cycles(run), 64 * 64 * 256, 5000);
}

static void cores_share_hbm(void **state) {
    (void)state;
    const struct profile *run =
        ON_ASCEND(matmul(1, 6144, 8192, "fp16"), PLAIN, COLD, "cores=24", "dram_gbps=100");
    int64_t bytes = INT64_C(2) * (6144 + 1) * 8192;
    assert_near((double)total_amount(run, "ext_load_bytes"), (double)bytes, 1000);
    assert_near((double)total_cycles(run), (double)bytes / 100, (double)bytes / 100 * 0.02);
}

static void l2_keeps_the_copies_that_fit(void **state) {
    (void)state;
    /* Three tensors of 2 MB. Six copies take 36 MB. */
    const char *product = matmul(1024, 1024, 1024, "fp16");
    assert_int_equal(total_amount(ON_ASCEND(product, PLAIN, "l2_bytes=36MB"), "ext_load_bytes"), 0);
    assert_near((double)total_amount(ON_ASCEND(product, PLAIN, "l2_bytes=24MB"), "ext_load_bytes"),
                2 << 20, 500);
    assert_near((double)total_amount(ON_ASCEND(product, PLAIN, "l2_bytes=18MB"), "ext_load_bytes"),
                4 << 20, 500);
    assert_near((double)total_amount(ON_ASCEND(product, PLAIN, "l2_bytes=3MB"), "ext_store_bytes"),
                1 << 20, 500);
}

#define LAYER(name, inputs)                                                                        \
    "{\"name\": \"" name "\", \"op\": \"matmul\", \"m\": 16, \"n\": 16, \"k\": 16, "               \
    "\"dtype\": \"fp16\", \"inputs\": [" inputs "]}"

static void a_network_loads_its_weights_and_keeps_its_activations_in_l2(void **state) {
    (void)state;
    const struct profile *run =
        ON_ASCEND("[" LAYER("a", "null") ", " LAYER("b", "\"a\"") "]", PLAIN);
    assert_int_equal(total_amount(run, "ext_load_bytes"), 3 * 512);
    assert_int_equal(total_amount(run, "l2_store_bytes"), 512);
    assert_int_equal(total_amount(run, "l2_load_bytes"), 512);
    assert_int_equal(total_amount(run, "ext_store_bytes"), 512);
}

static void only_some_epilogues_need_the_vector_cores(void **state) {
    (void)state;
    static const char LIST[] =
        "[" LAYER("a", "null") ", {\"op\": \"%s\", \"rows\": 16, "
                               "\"columns\": 16, \"dtype\": \"fp16\", \"inputs\": [\"a\"]}]";
    assert_int_equal(busy(ON_ASCEND(text_printf(LIST, "relu"), PLAIN), "vec"), 0);
    const struct profile *run =
        ON_ASCEND(text_printf(LIST, "exp"), PLAIN, "kernels.slow_repeat_cycles=3");
    assert_int_equal(busy(run, "vec"), 256 / 128 * 3);
    assert_int_equal(total_amount(run, "l2_load_bytes"), 512);
}

static void the_vector_unit_takes_256_bytes_a_cycle(void **state) {
    (void)state;
    static const char ADD[] =
        "{\"op\": \"add\", \"rows\": 64, \"columns\": 128, \"dtype\": \"%s\"}";
    assert_int_equal(busy(ON_ASCEND(text_printf(ADD, "fp16"), PLAIN), "vec"), 64);
    assert_int_equal(busy(ON_ASCEND(text_printf(ADD, "fp32"), PLAIN), "vec"), 128);
    /* To fp32, the add, and back. */
    assert_int_equal(busy(ON_ASCEND(text_printf(ADD, "bf16"), PLAIN), "vec"), 3 * 128);
}

static void attention_skips_masked_blocks(void **state) {
    (void)state;
    int64_t block = INT64_C(2) * 128 * 128 * 128;
    assert_int_equal(total_amount(ON_ASCEND(attention(512, 512, ""), PLAIN), "macs"), 16 * block);
    const struct profile *run = ON_ASCEND(attention(512, 512, ", \"causal\": true"), PLAIN);
    assert_int_equal(total_amount(run, "macs"), (1 + 2 + 3 + 4) * block);
    assert_int_equal(busy(run, "mac"), 10 * block / 4096);
    run = ON_ASCEND(attention(256, 512, ", \"causal\": true"), PLAIN);
    assert_int_equal(total_amount(run, "macs"), (3 + 4) * block);
    run = ON_ASCEND(attention(512, 512, ", \"causal\": true, \"window\": 128"), PLAIN);
    assert_int_equal(total_amount(run, "macs"), (1 + 2 + 2 + 2) * block);
}

static void a_short_attention_waits_for_the_host(void **state) {
    (void)state;
    assert_near((double)total_cycles(
                    ON_ASCEND(attention(1, 128, ""), PLAIN, "kernels.attention_host_us=50")),
                50000, 500);
    int64_t alone = total_cycles(ON_ASCEND(attention(2048, 2048, ""), PLAIN));
    assert_near((double)total_cycles(
                    ON_ASCEND(attention(2048, 2048, ""), PLAIN, "kernels.attention_host_us=50")),
                (double)alone, 0);
}

static void buffers_that_no_tile_fits_are_refused(void **state) {
    (void)state;
    assert_contains(refusal((struct trial){.text = matmul(64, 64, 64, "fp16"),
                                           .machine = "ascend-910b2",
                                           .settings = WORDS("l0c_bytes=512")}),
                    "l0c_bytes");
}

static void another_familys_setting_is_refused(void **state) {
    (void)state;
    static const char *const CASES[][2] = {{"ascend-910b2", "ocm_bytes=4MB"},
                                           {"qc-p", "l1_bytes=1MB"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(refusal((struct trial){.text = matmul(64, 64, 64, "fp16"),
                                               .machine = CASES[i][0],
                                               .settings = WORDS(CASES[i][1])}),
                        "is no setting of");
}

static int random_size(uint64_t *random, int most_bits) {
    return 1 +
           (int)random_below(random, UINT64_C(1) << random_below(random, (uint64_t)most_bits + 1));
}

static const char *random_operator(uint64_t *random, enum operator_kind kind) {
    static const char *const TYPES[] = {"int4", "int8", "fp16", "bf16", "fp32"};
    int a = random_size(random, 9), b = random_size(random, 9), c = random_size(random, 9);
    int small = random_size(random, 2);
    const char *sizes = text_printf("\"rows\": %d, \"columns\": %d", a, b * c);
    enum operator_form form = OPERATOR_TRAITS[kind].form;
    if (form == FORM_MATMUL)
        sizes = text_printf("\"batch\": %d, \"m\": %d, \"n\": %d, \"k\": %d", small, a, b, c);
    if (form == FORM_ATTENTION)
        sizes = text_printf(
            "\"queries\": %d, \"keys\": %d, \"head_dim\": %d, \"heads\": %d, \"kv_heads\": 2", a, b,
            c, 2 * small);
    if (WINDOW_FORMS >> form & 1)
        sizes = text_printf(
            "\"height\": %d, \"width\": 9, \"channels\": %d, \"kernel\": %d, \"stride\": %d%s",
            a + 4, b, small, random_size(random, 2),
            form == FORM_CONVOLUTION ? ", \"filters\": 20" : "");
    return text_printf("{\"op\": \"%s\", %s, \"dtype\": \"%s\"}", OPERATOR_TRAITS[kind].name, sizes,
                       TYPES[random_below(random, COUNT_OF(TYPES))]);
}

static void every_operator_does_its_macs_and_its_assembly_takes_as_long(void **state) {
    (void)state;
    uint64_t random = 14;
    for (int i = 0; i < 3 * OPERATOR_KIND_COUNT; i++) {
        /* Two in three are of the first seven kinds, which have the harder schedules. */
        enum operator_kind kind =
            (enum operator_kind)(i % 3 ? i % (OPERATOR_ATTENTION + 1) : i / 3);
        struct trial trial = {.text = random_operator(&random, kind),
                              .machine = "ascend-910b4",
                              .settings = WORDS(text_printf("cores=%d", random_size(&random, 3)))};
        const struct profile *run = simulate(trial);
        int64_t cycles = total_cycles(run), macs = total_amount(run, "macs");
        struct operation operation = {0};
        struct error error;
        assert_ok(operation_from_json(&operation, parse_json(trial.text), "", &error) &&
                  operation_complete(&operation, &error));
        assert_int_equal(macs, operation_macs(&operation));
        trial.text = emitted(trial);
        assert_int_equal(total_cycles(simulate(trial)), cycles);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_block_goes_through_each_pipe_in_turn),
        cmocka_unit_test(the_cube_has_a_rate_for_each_type_and_pads_to_its_blocks),
        cmocka_unit_test(double_buffers_hide_the_loads_of_a_large_product),
        cmocka_unit_test(cores_share_hbm),
        cmocka_unit_test(l2_keeps_the_copies_that_fit),
        cmocka_unit_test(a_network_loads_its_weights_and_keeps_its_activations_in_l2),
        cmocka_unit_test(only_some_epilogues_need_the_vector_cores),
        cmocka_unit_test(the_vector_unit_takes_256_bytes_a_cycle),
        cmocka_unit_test(attention_skips_masked_blocks),
        cmocka_unit_test(a_short_attention_waits_for_the_host),
        cmocka_unit_test(another_familys_setting_is_refused),
        cmocka_unit_test(buffers_that_no_tile_fits_are_refused),
        cmocka_unit_test(every_operator_does_its_macs_and_its_assembly_takes_as_long),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
