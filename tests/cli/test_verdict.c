#include "tests/cli/sketch.h"

/* 64 MACs of 8 bits a cycle, and so 16 of 16 bits. */
static const char MACHINE[] = "pe_rows=4 pe_columns=4 macs_per_pe=4 clock_ghz=1 ext_read_gbps=8";

static void peaks_follow_the_mix_of_types(void **state) {
    (void)state;
    sketch("run.qtr", "[a +macs=800 +macs.fp16=800 MAC=100 ] [b +macs=6400 MAC=100 ]", MACHINE);
    const json_t *roofline = RUN_JSON("qprof", "roofline", "run.qtr", "--json");
    assert_near(number_at(roofline, "regions.0.efficiency"), 0.5, 1e-12);
    assert_near(number_at(roofline, "total.efficiency"), 0.75, 1e-12);
}

static void only_external_memory_is_memory(void **state) {
    (void)state;
    sketch("run.qtr",
           "[a +macs=64 MAC=20 ~LOAD=80 ] [b +macs=64 MAC=20 ~EXT_LOAD=80 ] "
           "[c +ext_load_bytes=800 COMPUTE=100 ]",
           MACHINE);
    static const char *const COMMANDS[] = {"summarize", "roofline"};
    for (size_t i = 0; i < 2; i++) {
        const json_t *json = RUN_JSON("qprof", COMMANDS[i], "run.qtr", "--json");
        assert_string_equal(text_at(json, "regions.0.verdict"), "data_ocm");
        assert_string_equal(text_at(json, "regions.1.verdict"), "memory");
        assert_string_equal(text_at(json, "regions.2.verdict"), "memory");
    }
}

static void vector_work_is_a_finding(void **state) {
    (void)state;
    sketch("run.qtr", "[mm +macs=3840 MAC=60 ] [act +vector_ops=320 COMPUTE=40 ]", MACHINE);
    const json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    assert_string_equal(text_at(summary, "findings.0.kind"), "vector");
    assert_near(number_at(summary, "findings.0.share"), 0.4, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peaks_follow_the_mix_of_types),
        cmocka_unit_test(only_external_memory_is_memory),
        cmocka_unit_test(vector_work_is_a_finding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
