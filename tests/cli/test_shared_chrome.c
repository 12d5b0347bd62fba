/* Real Chrome traces, against the figures that another reader took from them. */
#include <math.h>
#include <string.h>

#include "tests/support/run.h"

static int64_t nanoseconds(const json_t *json, const char *path) {
    return llround(number_at(json, path) * 1e9);
}

/* The other reader leaves out Ascend's collectives; the vendor's own figure stands for them. */
static void check_trace(const char *name, const json_t *expected) {
    json_t *json =
        RUN_JSON("qprof", "summarize", "--json", shared_path(text_printf("data/gpu/%s", name)));
    json_t *oracle = json_at(expected, "oracle"), *ours = json_at(json, "activity");
    assert_int_equal(nanoseconds(json, "total.seconds"), count_at(oracle, "with_memory.span_ns"));
    assert_int_equal(nanoseconds(ours, "compute_seconds"), count_at(oracle, "compute_busy_ns"));
    if (json_at(expected, "vendor.communication_us")) {
        assert_int_equal(count_at(ours, "tasks"), count_at(oracle, "kernels") + 4);
        assert_int_equal(nanoseconds(ours, "communication_seconds"),
                         llround(number_at(expected, "vendor.communication_us") * 1e3));
        return;
    }
    assert_int_equal(count_at(ours, "tasks"), count_at(oracle, "kernels"));
    assert_int_equal(nanoseconds(ours, "task_seconds"), count_at(oracle, "kernel_ns"));
    assert_int_equal(nanoseconds(ours, "busy_seconds"), count_at(oracle, "with_memory.busy_ns"));
    assert_int_equal(nanoseconds(ours, "communication_seconds"), count_at(oracle, "comm_busy_ns"));
}

static void every_trace_has_the_expected_figures(void **state) {
    (void)state;
    json_t *all = parse_json(read_file(shared_path("data/gpu/expected.json"), NULL)), *expected;
    const char *name;
    size_t checked = 0;
    json_object_foreach (all, name, expected) {
        if (strstr(name, ".json")) {
            check_trace(name, expected);
            checked++;
        }
    }
    assert_true(checked >= 7);
}

static void an_operator_has_the_time_of_its_kernels(void **state) {
    (void)state;
    json_t *json = RUN_JSON("qprof", "summarize", "--json", "--region", "aten::addmm",
                            shared_path("data/gpu/kineto_h100_bert_shapes.json.gz"));
    assert_int_equal(count_at(json, "regions.0.calls"), 26);
    assert_int_equal(nanoseconds(json, "regions.0.seconds"), 197598);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_trace_has_the_expected_figures),
        cmocka_unit_test(an_operator_has_the_time_of_its_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
