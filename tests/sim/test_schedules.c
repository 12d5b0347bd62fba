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
            if (cycles > 1.1 * least)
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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
