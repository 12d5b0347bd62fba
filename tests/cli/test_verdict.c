#include "tests/cli/edits.h"
#include "tests/cli/exported.h"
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

static void stated_peaks_hold_each_type(void **state) {
    (void)state;
    sketch("run.qtr", "[a +macs=500 +macs.fp16=500 MAC=100 ] [b +macs=100 +macs.fp8=100 MAC=100 ]",
           "mac_peaks.fp16=20");
    assert_refused("no peak", "qprof", "roofline", "run.qtr");
    struct result filled =
        RUN_OK("qprof", "roofline", "run.qtr", "--json", "--set", "mac_peaks.fp8=2");
    assert_near(number_at(parse_json(filled.out), "regions.1.use.mac_array"), 0.5, 1e-12);
    assert_lacks(filled.err, "embeds its machine");
    struct result kept = RUN_OK("qprof", "roofline", "run.qtr", "--json", "--set",
                                "mac_peaks.fp16=5", "--set", "mac_peaks.fp8=2");
    assert_near(number_at(parse_json(kept.out), "regions.0.use.mac_array"), 0.25, 1e-12);
    assert_contains(kept.err, "embeds its machine");
}

static void the_timeline_holds_macs_to_their_own_peak(void **state) {
    (void)state;
    struct exported wide = EXPORT(sketch("run.qtr", "MAC=100 +macs=800 +macs.fp16=800", MACHINE));
    assert_near(number_at(exported_find(&wide, "C", "MAC use"), "args.% of peak"), 50, 0);
    struct exported other = EXPORT(sketch("run.qtr", "MAC=100 +macs=800 +macs.posit=800", MACHINE));
    assert_near(number_at(exported_find(&other, "C", "MAC use"), "args.MACs/cycle"), 8, 0);
}

static void the_share_of_a_stall_is_of_the_core_cycles(void **state) {
    (void)state;
    sketch("run.qtr", "[a COMPUTE=40 ~DIV=60 ] | [a COMPUTE=90 ]", "");
    const json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    assert_string_equal(text_at(summary, "findings.0.name"), "DIV");
    assert_near(number_at(summary, "findings.0.share"), 60 / 190.0, 1e-12);
}

static void pipes_give_the_header_the_table_and_the_findings_one_answer(void **state) {
    (void)state;
    /* The mean of the scalar pipes is above that of the inbound ones, but no scalar pipe is full.
     */
    write_text("tasks.csv",
               "Name,Duration(us),aic_total_cycles,aic_mac_ratio,aic_scalar_ratio,aic_mte2_ratio,"
               "aiv_total_cycles,aiv_vec_ratio,aiv_scalar_ratio,aiv_mte2_ratio\na,9,1000,0.2,0.5,0."
               "9,2000,0.1,0.5,0.1\n");
    const char *text = RUN_OK("qprof", "summarize", "tasks.csv").out;
    assert_contains(text, "bound by external memory");
    assert_contains(text, "mte2 90%");
    write_text("idle.csv",
               "Name,Duration(us),vec_ratio,scalar_ratio,mte2_ratio\na,9,0.1,0.3,0.2\n");
    text = RUN_OK("qprof", "summarize", "idle.csv").out;
    assert_contains(text, "nothing dominates: the busiest pipe is scalar at 30%, the next at 20%");
    assert_lacks(text, "holds it back");
}

static void a_pipe_that_the_file_lacks_is_not_called_idle(void **state) {
    (void)state;
    const json_t *summary = SUMMARY("Name,Duration(us),vec_ratio\na,9,0.75\n");
    assert_string_equal(text_at(summary, "findings.0.text"),
                        "a keeps the vec pipe busy for 75% of its cycles; without that work the "
                        "run is at most 4.00× faster.");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(peaks_follow_the_mix_of_types),
        cmocka_unit_test(only_external_memory_is_memory),
        cmocka_unit_test(vector_work_is_a_finding),
        cmocka_unit_test(stated_peaks_hold_each_type),
        cmocka_unit_test(the_timeline_holds_macs_to_their_own_peak),
        cmocka_unit_test(the_share_of_a_stall_is_of_the_core_cycles),
        cmocka_unit_test(pipes_give_the_header_the_table_and_the_findings_one_answer),
        cmocka_unit_test(a_pipe_that_the_file_lacks_is_not_called_idle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
