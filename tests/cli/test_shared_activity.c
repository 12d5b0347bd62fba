/* Devices' time in vendors' real files. */
#include "base/array.h"
#include "tests/support/run.h"

static const json_t *summarize(const char *relative) {
    return RUN_JSON("qprof", "summarize", shared_path(relative), "--json");
}

static void a_table_and_a_trace_of_one_run_agree(void **state) {
    (void)state;
    const json_t *table = summarize("data/ascend/kernel_details_level1_rank0.csv");
    const json_t *trace = summarize("data/gpu/ascend_trace_view.json.gz");
    assert_near(number_at(table, "total.seconds"), 0.1366, 0.00005);
    assert_near(number_at(table, "activity.idle_seconds"), 0.0257, 0.00005);
    assert_int_equal(count_at(table, "activity.tasks"), 191);
    assert_int_equal(count_at(trace, "activity.tasks"), 191);
    /* The table prints durations to the nanosecond, and the trace has further digits. */
    static const char *const KEYS[] = {"activity.task_seconds", "activity.compute_seconds",
                                       "activity.communication_seconds",
                                       "activity.exposed_communication_seconds"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        assert_near(number_at(table, KEYS[i]), number_at(trace, KEYS[i]), 191e-9);
}

/* Its first collective lasts 73,475.168 µs, and the other rank's 79,089.52. */
static void the_later_rank_is_the_straggler(void **state) {
    (void)state;
    const json_t *ranks =
        RUN_JSON("qprof", "summarize", shared_path("data/ascend/kernel_details_level1_rank0.csv"),
                 shared_path("data/ascend/kernel_details_level1_rank1.csv"), "--json");
    assert_string_equal(text_at(ranks, "1.findings.0.kind"), "straggler");
    assert_contains(text_at(ranks, "1.findings.0.text"), "wait 5.62 ms");
}

static void a_small_model_waits_for_launches(void **state) {
    (void)state;
    assert_contains(
        text_at(summarize("data/gpu/kineto_h100_bert_shapes.json.gz"), "findings.0.text"),
        "is idle 92% of the time, waiting for launches");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_and_a_trace_of_one_run_agree),
        cmocka_unit_test(the_later_rank_is_the_straggler),
        cmocka_unit_test(a_small_model_waits_for_launches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
