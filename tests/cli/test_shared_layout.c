/* The summaries of real profiles and models fit a screen. */
#include <glob.h>
#include <string.h>

#include "tests/cli/terminal_run.h"

static void real_profiles_fit(void **state) {
    (void)state;
    glob_t found;
    assert_int_equal(
        glob(text_printf("%s/{gpu/*,ascend/*,gem5/gpu*,chimera/*}", shared_path("data")),
             GLOB_BRACE, NULL, &found),
        0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!strstr(found.gl_pathv[i], "expected.json"))
            assert_summary_fits(found.gl_pathv[i]);
    globfree(&found);
}

static void a_real_model_fits(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", shared_path("data/onnx/bert_base.onnx"), "--dim", "seq=8");
    assert_summary_fits("run.qtr");
    assert_contains(RUN_ON_TERMINAL(80, "qprof", "summarize", "run.qtr"), "(12 alike: ");
    RUN_ON_TERMINAL(80, "qprof", "roofline", "run.qtr");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_profiles_fit),
        cmocka_unit_test(a_real_model_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
