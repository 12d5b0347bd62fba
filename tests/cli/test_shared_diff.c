/* Diffs and rooflines of the vendors' real files. */
#include "tests/support/run.h"

static json_t *diff_of(const char *base, const char *new) {
    return RUN_JSON("qprof", "diff", shared_path(base), shared_path(new), "--json");
}

static void the_tuned_histogram_waits_less_for_memory(void **state) {
    (void)state;
    json_t *diff =
        diff_of("data/gem5/gpu_v24_histogram_naive.txt", "data/gem5/gpu_v24_histogram_opt.txt");
    assert_int_equal(count_at(diff, "total.base.cycles"), 828310);
    assert_int_equal(count_at(diff, "total.new.cycles"), 229460);
    assert_string_equal(text_at(diff, "total.cause.name"), "WaitCnt");
}

static void the_later_addcmul_loads_for_less_time(void **state) {
    (void)state;
    json_t *diff = diff_of("data/ascend/op_summary_310b_addcmul.csv",
                           "data/ascend/op_summary_310b_addcmul_later.csv");
    assert_int_equal(count_at(diff, "total.delta.core_cycles"), 4883 - 8556);
    assert_string_equal(text_at(diff, "regions.0.cause.name"), "mte2");
}

static void two_ranks_differ_in_a_task_that_counts_no_cycles(void **state) {
    (void)state;
    assert_contains(RUN_OK("qprof", "diff",
                           shared_path("data/ascend/kernel_details_level1_rank0.csv"),
                           shared_path("data/ascend/kernel_details_level1_rank1.csv"))
                        .out,
                    "Largest change: hcom_allReduce__586_0_1,");
}

/* The vendor gives 206.158 G MACs for this run. */
static void the_estimate_of_macs_is_near_the_published_count(void **state) {
    (void)state;
    json_t *roofline = RUN_JSON("qprof", "roofline", shared_path("data/chimera/qwen3_decoder.log"),
                                "--machine", "qc-p", "--json");
    assert_near(number_at(roofline, "total.macs_per_cycle") * 45299951 / 206.158e9, 1, 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tuned_histogram_waits_less_for_memory),
        cmocka_unit_test(the_later_addcmul_loads_for_less_time),
        cmocka_unit_test(two_ranks_differ_in_a_task_that_counts_no_cycles),
        cmocka_unit_test(the_estimate_of_macs_is_near_the_published_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
