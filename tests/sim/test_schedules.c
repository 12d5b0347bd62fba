/* That schedules use the machine as an architect would expect. */
#include "tests/sim/simulated.h"

/* With one large tile, all of the output would be stored after the last weight had arrived. */
static void more_ocm_does_not_tempt_a_slower_plan(void **state) {
    (void)state;
    struct trial trial = {.text =
                              "[{\"op\": \"conv\", \"height\": 15, \"width\": 15, \"channels\": "
                              "1024, \"filters\": 2048, \"kernel\": 1, \"stride\": 2}]"};
    int64_t roomy = total_cycles(simulate(trial));
    trial.settings = WORDS("ocm_bytes=256kB");
    assert_true(roomy <= total_cycles(simulate(trial)));
}

static void few_rows_are_split_by_columns(void **state) {
    (void)state;
    const struct profile *profile = simulate((struct trial){.text = "Layer,M,N,K\nfc,1,4096,1024"});
    assert_int_equal(total_amount(profile, AMOUNT_EXT_LOAD_BYTES), 4096 * 1024 + 4 * 1024);
    assert_int_equal(measured(profile, 1, EVENT_STALL, "CORE_SYNC"), 0);
    /* A core's quarter of the weights takes 43,691 cycles to arrive. */
    assert_in_range(total_cycles(profile), 43691, 43691 * 11 / 10);
}

static void a_row_longer_than_ocm_is_read_twice(void **state) {
    (void)state;
    const struct profile *profile = simulate(
        (struct trial){.text = "[{\"op\": \"softmax\", \"columns\": 150000, \"dtype\": \"int32\"}]",
                       .settings = WORDS("ocm_bytes=256kB")});
    assert_int_equal(total_amount(profile, AMOUNT_EXT_LOAD_BYTES), 2 * 600000);
    assert_int_equal(total_amount(profile, AMOUNT_EXT_STORE_BYTES), 600000);
}

static double cycles_with(const char *keys, const char *const *settings) {
    return (double)total_cycles(
        simulate((struct trial){.text = text_printf("[{%s}]", keys), .settings = settings}));
}

#define GLOBAL_POOL                                                                                \
    "\"op\": \"average_pool\", \"height\": 56, \"width\": 56, \"channels\": 96, \"kernel\": 56"
#define ONE_HEAD_DECODE                                                                            \
    "\"op\": \"attention\", \"queries\": 1, \"keys\": 8192, \"heads\": 8, \"kv_heads\": 1, "       \
    "\"head_dim\": 128"

static void more_cores_or_elements_are_hardly_ever_slower(void **state) {
    (void)state;
    static const char *const OPERATORS[] = {
        GLOBAL_POOL,
        ONE_HEAD_DECODE,
        "\"op\": \"average_pool\", \"height\": 7, \"width\": 7, \"channels\": 2048, \"kernel\": 7",
        "\"op\": \"conv\", \"height\": 28, \"width\": 28, \"channels\": 128, \"filters\": 128, "
        "\"kernel\": 3, \"padding\": 1, \"groups\": 32",
        "\"op\": \"conv\", \"height\": 10, \"width\": 10, \"channels\": 336, \"filters\": 39, "
        "\"kernel\": 5, \"padding\": 2",
        "\"op\": \"attention\", \"queries\": 171, \"heads\": 8, \"kv_heads\": 2, \"head_dim\": 64",
    };
    static const char *const SWEEPS[][6] = {
        {"cores=2", "cores=3", "cores=4", "cores=5", "cores=6", "cores=7"},
        {"pe_rows=4", "pe_rows=8", "pe_rows=12", "pe_rows=16", "pe_rows=32", "pe_rows=64"}};
    for (size_t i = 0; i < COUNT_OF(OPERATORS) * COUNT_OF(SWEEPS); i++) {
        const char *keys = OPERATORS[i / COUNT_OF(SWEEPS)];
        const char *const *sweep = SWEEPS[i % COUNT_OF(SWEEPS)];
        double least = cycles_with(keys, WORDS(sweep[0]));
        for (size_t step = 1; step < COUNT_OF(SWEEPS[0]); step++) {
            double cycles = cycles_with(keys, WORDS(sweep[step]));
            if (cycles > 1.05 * least)
                stop_test(__FILE__, __LINE__, "%s is slower with %s", keys, sweep[step]);
            least = MIN(least, cycles);
        }
    }
}

static void a_global_pool_uses_every_core(void **state) {
    (void)state;
    const struct profile *profile = simulate((struct trial){.text = "[{" GLOBAL_POOL "}]"});
    assert_int_equal(total_amount(profile, AMOUNT_EXT_LOAD_BYTES), 56 * 56 * 96);
    assert_int_equal(measured(profile, 1, EVENT_STALL, "CORE_SYNC"), 0);
    /* A core's quarter of the input takes 3,136 cycles to arrive. */
    assert_in_range(total_cycles(profile), 3136, 3 * 3136);
}

static void decoding_one_head_splits_its_cache(void **state) {
    (void)state;
    const struct profile *profile = simulate((struct trial){.text = "[{" ONE_HEAD_DECODE "}]"});
    int64_t outputs = 8 * 128, cache = 2 * 8192 * 128, parts = 4 * outputs * 4;
    assert_int_equal(total_amount(profile, AMOUNT_MACS), 8 * cache);
    assert_int_equal(total_amount(profile, AMOUNT_EXT_LOAD_BYTES), cache + 4 * outputs + parts);
    assert_int_equal(total_amount(profile, AMOUNT_EXT_STORE_BYTES), parts + outputs);
    /* A core's quarter of the cache takes 21,846 cycles to arrive. */
    assert_in_range(total_cycles(profile), 21846, 21846 * 3 / 2);
}

static void an_embedding_waits_for_external_memory(void **state) {
    (void)state;
    const struct profile *profile = simulate((struct trial){
        .text = "[{\"op\": \"embedding\", \"rows\": 96, \"columns\": 4096, \"dtype\": \"int32\"}]",
        .settings = WORDS("kernels.replicate_embedding=false")});
    int64_t bytes = 96 * 4096 * 4;
    assert_int_equal(total_amount(profile, AMOUNT_EXT_STORE_BYTES), bytes);
    assert_in_range(measured(profile, 1, EVENT_STALL, "EXT_STORE"), bytes / 24, bytes / 20);
    assert_int_equal(measured(profile, 1, EVENT_STALL, "LOAD"), 0);
}

static void a_mac_unit_wider_than_ocm_can_feed_still_runs(void **state) {
    (void)state;
    struct trial trial = {.text = "Layer,M,N,K\nfc,1,1000,4096",
                          .settings = WORDS("macs_per_pe=4096")};
    assert_int_equal(total_amount(simulate(trial), AMOUNT_MACS), 4096000);
}

static void a_deep_product_with_few_outputs_splits_its_depth(void **state) {
    (void)state;
    const struct profile *profile = simulate((struct trial){.text = "Layer,M,N,K\nfc,4,4,400000"});
    /* Each core reads a quarter of both operands, and stores 16 sums of 4 bytes for the merge. */
    assert_int_equal(total_amount(profile, AMOUNT_EXT_LOAD_BYTES), 8 * 400000 + 4 * 64);
    assert_int_equal(total_amount(profile, AMOUNT_EXT_STORE_BYTES), 4 * 64 + 16);
}

static void cores_stay_idle_where_they_would_only_compete(void **state) {
    (void)state;
    /* Every core that takes part loads the gains, which are as large as a row. */
    const struct profile *profile = simulate((struct trial){
        .text = "[{\"op\": \"rms_norm\", \"rows\": 4, \"columns\": 4096, \"dtype\": \"int32\"}]",
        .settings = WORDS("dram_gbps=1")});
    assert_int_equal(total_amount(profile, AMOUNT_EXT_LOAD_BYTES), (4 + 1) * 4096 * 4);
}

static void decoding_nearly_fills_a_shared_memory(void **state) {
    (void)state;
    static const char *const CORES[] = {"cores=4", "cores=16"};
    for (size_t i = 0; i < COUNT_OF(CORES); i++) {
        const struct profile *profile =
            simulate((struct trial){.text = read_file(source_path("samples/qwen3_8b.json"), NULL),
                                    .settings = WORDS("dram_gbps=48", CORES[i]),
                                    .options = {.tokens = 1024, .decode = true, .layers = 1}});
        /* The layer's weights and its cache of 1,024 keys and values, at a byte each. */
        double needed = 4096.0 * (2 * 4096 + 2 * 1024 + 3 * 12288) + 2 * 1024 * 1024;
        assert_near(needed / 48 / (double)total_cycles(profile), 0.9, 0.1);
    }
}

static void like_work_takes_like_time(void **state) {
    (void)state;
#define GROUPED                                                                                    \
    "\"op\": \"conv\", \"height\": 12, \"width\": 12, \"channels\": 768, \"filters\": 768, "       \
    "\"kernel\": 3, \"padding\": 1, "
#define LINE "\"op\": \"depthwise\", \"channels\": 64, "
#define POINTWISE "\"op\": \"conv\", \"channels\": 48, \"filters\": 96, \"kernel\": 1, "
#define ROWS(op, columns)                                                                          \
    "\"op\": \"" op "\", \"dtype\": \"int32\", \"rows\": 48, \"columns\": " columns
    static const char *const PAIRS[][2] = {
        {GROUPED "\"groups\": 48", GROUPED "\"groups\": 384"},
        {LINE "\"height\": 1, \"width\": 5000, \"kernel\": [1, 25]",
         LINE "\"height\": 5000, \"width\": 1, \"kernel\": [25, 1]"},
        {POINTWISE "\"height\": 30, \"width\": 30",
         POINTWISE "\"height\": 180, \"width\": 180, \"stride\": 6"},
        {ROWS("softmax", "256"), ROWS("softmax", "257")},
        /* The first just fills the registers, with its gains and its output. */
        {ROWS("rms_norm", "87381"), ROWS("rms_norm", "87382")},
    };
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++) {
        double ratio = cycles_with(PAIRS[i][0], NULL) / cycles_with(PAIRS[i][1], NULL);
        if (ratio > 1.5 || ratio < 1 / 1.5)
            stop_test(__FILE__, __LINE__, "%s takes %.2f times its like", PAIRS[i][0], ratio);
    }
}

static int64_t instructions_with(const char *text, const char *setting) {
    return total_amount(
        simulate((struct trial){.text = text, .settings = WORDS("cores=1", setting)}),
        AMOUNT_INSTRUCTIONS);
}

static void fitted_overheads_are_settings(void **state) {
    (void)state;
    /* One MAC instruction, and one word for each PE. */
    const char *product = "Layer,M,N,K\nfc,1,1,16";
    const char *lookup = "[{\"op\": \"embedding\", \"columns\": 256}]";
    assert_int_equal(instructions_with(product, "kernels.mac_overhead_instructions=7") -
                         instructions_with(product, "kernels.mac_overhead_instructions=0"),
                     7);
    assert_int_equal(instructions_with(lookup, "kernels.embedding_overhead_predicates=7") -
                         instructions_with(lookup, "kernels.embedding_overhead_predicates=0"),
                     7);
}

static void only_the_number_of_pes_matters(void **state) {
    (void)state;
    const char *keys = "\"op\": \"matmul\", \"m\": 100, \"n\": 30, \"k\": 500";
    assert_near(cycles_with(keys, WORDS("pe_rows=2", "pe_columns=128")), cycles_with(keys, NULL),
                0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_ocm_does_not_tempt_a_slower_plan),
        cmocka_unit_test(few_rows_are_split_by_columns),
        cmocka_unit_test(a_row_longer_than_ocm_is_read_twice),
        cmocka_unit_test(more_cores_or_elements_are_hardly_ever_slower),
        cmocka_unit_test(a_mac_unit_wider_than_ocm_can_feed_still_runs),
        cmocka_unit_test(a_global_pool_uses_every_core),
        cmocka_unit_test(decoding_one_head_splits_its_cache),
        cmocka_unit_test(an_embedding_waits_for_external_memory),
        cmocka_unit_test(a_deep_product_with_few_outputs_splits_its_depth),
        cmocka_unit_test(cores_stay_idle_where_they_would_only_compete),
        cmocka_unit_test(decoding_nearly_fills_a_shared_memory),
        cmocka_unit_test(like_work_takes_like_time),
        cmocka_unit_test(fitted_overheads_are_settings),
        cmocka_unit_test(only_the_number_of_pes_matters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
