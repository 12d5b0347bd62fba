/* The manual's calibration commands, on the vendor's own log. */
#include "tests/support/run.h"

static void the_diff_pairs_all_nine_regions_within_a_tenth(void **state) {
    (void)state;
    const char *log = shared_path("data/chimera/qwen3_decoder.log");
    RUN_OK("qtrace", "record", source_path("samples/qwen3_8b.json"), "--tokens", "1024", "--layers",
           "1");
    json_t *vendor = RUN_JSON("qprof", "summarize", log, "--json");
    json_t *diff = RUN_JSON("qprof", "diff", log, "run.qtr", "--match", "order", "--json");
    assert_int_equal(json_array_size(json_at(diff, "regions")), 9);
    assert_near(number_at(diff, "total.delta.cycles") / number_at(vendor, "total.cycles"), 0, 0.05);
    for (int i = 0; i < 9; i++) {
        const char *row = text_printf("regions.%d", i);
        assert_string_equal(text_at(json_at(diff, row), "status"), "matched");
        assert_near(number_at(json_at(diff, row), "delta.cycles") /
                        number_at(json_at(vendor, row), "cycles"),
                    0, 0.1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_diff_pairs_all_nine_regions_within_a_tenth)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
