/* Real exports of Nsight Compute, against figures that were worked out without our code. */
#include <string.h>

#include "tests/cli/edits.h"

static const char *data(const char *name) {
    return shared_path(text_printf("data/gpu/%s", name));
}

static void check_kernel(const json_t *row, const json_t *expected) {
    static const char *const COUNTS[][2] = {{"calls", "launches"},
                                            {"cycles", "cycles"},
                                            {"amounts.ext_load_bytes", "dram_read_bytes"},
                                            {"amounts.ext_store_bytes", "dram_write_bytes"}};
    assert_non_null(expected);
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++)
        assert_int_equal(json_integer_value(json_at(row, COUNTS[i][0])),
                         json_integer_value(json_at(expected, COUNTS[i][1])));
    assert_near(number_at(row, "seconds") * 1e9, number_at(expected, "duration_ns"), 0.01);
    json_t *shares = json_at(expected, "stall_shares");
    if (json_is_object(shares))
        assert_near(number_at(row, "stall.wait") / number_at(row, "stall.long_scoreboard"),
                    number_at(shares, "wait") / number_at(shares, "long_scoreboard"), 1e-3);
}

static void every_export_gives_its_figures(void **state) {
    (void)state;
    json_t *files = parse_json(read_file(data("expected.json"), NULL)), *entry, *row;
    const char *name;
    size_t checked = 0, i;
    json_object_foreach (files, name, entry) {
        json_t *kernels = json_at(entry, "oracle.by_name");
        if (!kernels)
            continue;
        json_t *regions = json_at(RUN_JSON("qprof", "summarize", data(name), "--json"), "regions");
        assert_int_equal(json_array_size(regions), json_object_size(kernels));
        json_array_foreach (regions, i, row)
            check_kernel(row, json_object_get(kernels, text_at(row, "name")));
        checked++;
    }
    assert_int_equal(checked, 5);
}

static void the_tuned_convolution_no_longer_fills_the_load_queue(void **state) {
    (void)state;
    json_t *diff = RUN_JSON("qprof", "diff", data("ncu_raw_conv_before.csv.gz"),
                            data("ncu_raw_conv_after.csv.gz"), "--json");
    assert_near(number_at(diff, "total.speedup"), 4.8, 0.01);
    assert_string_equal(text_at(diff, "total.cause.name"), "lg_throttle");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_export_gives_its_figures),
        cmocka_unit_test(the_tuned_convolution_no_longer_fills_the_load_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
