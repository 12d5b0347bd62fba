/* What a summary shows first, how it folds regions, and that tables fit a terminal. */
#include <glob.h>
#include <string.h>

#include "tests/cli/sketch.h"
#include "tests/cli/terminal_run.h"

/* Forty layers of 1,000 cycles, an odd one of 1,500, and a chain of 500. */
static const char *layers(void) {
    const char *text = "[stem [conv MAC=500 ] ] [layer.40 [a MAC=1100 ] [b MAC=400 ] ]";
    for (int i = 0; i < 40; i++)
        text = text_printf("%s [layer.%d [a MAC=600 ] [b ~LOAD=400 ] ]", text, i);
    return sketch("layers.qtr", text, "");
}

static void equal_layers_and_chains_take_one_line(void **state) {
    (void)state;
    const char *text = RUN_OK("qprof", "summarize", layers()).out;
    assert_contains(text, "\nlayer.0 (40 alike: 95%) "); /* 40,000 of 42,000 */
    assert_contains(text, "\nlayer.40 ");
    assert_contains(text, "\nstem/conv ");
    assert_lacks(text, "\nlayer.1 ");
    assert_contains(text, "all 125 regions");
    assert_contains(strstr(text, "\nFindings\n"), "\nRegion ");
    assert_lacks(text, "Load/math");
}

static void the_rest_comes_on_request(void **state) {
    (void)state;
    const char *text = RUN_OK("qprof", "summarize", layers(), "--all").out;
    assert_contains(text, "\nlayer.39 ");
    assert_contains(text, "\n  conv ");
    assert_contains(text, "Load/math");
    assert_contains(text, "\nExec ");
    assert_lacks(text, "left out");
    assert_contains(RUN_OK("qprof", "summarize", "layers.qtr", "--top", "50").out, "\nlayer.39 ");
    assert_contains(RUN_OK("qprof", "summarize", "layers.qtr", "-r", "layer.7").out, "\n  b ");
}

static void only_what_is_the_same_is_folded(void **state) {
    (void)state;
    const char *text = "[outer MAC=50 [inner MAC=50 ] ]";
    for (int i = 0; i < 20; i++)
        text =
            text_printf("%s [x%d ~LOAD=100 ] [x%d ~DIV=100 ] [y%d ~DIV=100 ]", text, i, 20 + i, i);
    text = RUN_OK("qprof", "summarize", sketch("mixed.qtr", text, "")).out;
    assert_contains(text, "\nx0 (20 alike: 33%) ");
    assert_contains(text, "\nx20 (20 alike: 33%) ");
    assert_contains(text, "\ny0 (20 alike: 33%) ");
    assert_contains(text, "\n  inner ");
}

static void kernels_are_ranked_within_their_parents(void **state) {
    (void)state;
    const char *text =
        RUN_OK("qprof", "summarize", source_path("samples/profiles/pytorch_trace.json")).out;
    assert_contains(text, "\n  backward");
    assert_contains(strstr(text, "\n  backward"), "\n  forward");
}

static void every_sample_fits(void **state) {
    (void)state;
    glob_t found;
    assert_int_equal(glob(source_path("samples/profiles/*"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_summary_fits(found.gl_pathv[i]);
    globfree(&found);
    RUN_OK("qtrace", "record", "-o", "base.qtr");
    RUN_OK("qtrace", "record", "-o", "new.qtr", "--set", "cores=2");
    assert_summary_fits("base.qtr");
    RUN_ON_TERMINAL(80, "qprof", "summarize", "base.qtr", "new.qtr", "--per-core", "--counters");
    RUN_ON_TERMINAL(80, "qprof", "roofline", "base.qtr");
    assert_contains(RUN_ON_TERMINAL(80, "qprof", "diff", "base.qtr", "new.qtr"),
                    "Change  Main cause");
}

static void many_devices_and_cores_fit(void **state) {
    (void)state;
    const char *tasks = "Device_id,Name,Start Time(us),Duration(us)\n";
    const char *cores = "block_id,sub_block_id,aiv_time(us),aiv_total_cycles,aiv_vec_ratio\n";
    for (int i = 0; i < 70; i++) {
        tasks = text_printf("%s%d,task%d,0,%d\n", tasks, i, i, 1 + i);
        cores = text_printf("%s%d,vector0,%d,%d000,0.5\n", cores, i, 1 + i, 1 + i);
    }
    assert_summary_fits(write_text("devices.csv", tasks));
    assert_contains(RUN_OK("qprof", "summarize", "devices.csv").out, "and 62 more");
    assert_summary_fits(write_text("cores.csv", cores));
    assert_contains(RUN_OK("qprof", "summarize", "cores.csv").out, "69:vector0, most");
}

static void a_run_without_totals_has_no_blank_line_for_them(void **state) {
    (void)state;
    write_text("l2.csv", "Core ID,read_local_l2_hit\nCore0,4\nCore1,6\n");
    assert_lacks(RUN_OK("qprof", "summarize", "l2.csv").out, "\n\n\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_layers_and_chains_take_one_line),
        cmocka_unit_test(the_rest_comes_on_request),
        cmocka_unit_test(only_what_is_the_same_is_folded),
        cmocka_unit_test(kernels_are_ranked_within_their_parents),
        cmocka_unit_test(every_sample_fits),
        cmocka_unit_test(many_devices_and_cores_fit),
        cmocka_unit_test(a_run_without_totals_has_no_blank_line_for_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
