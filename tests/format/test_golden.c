/* Traces as released versions wrote them. Never write these files again: add one for each version.
 */
#include "format/trace/record.h"
#include "tests/support/run.h"

static void each_version_gives_its_events(void **state) {
    (void)state;
    for (int version = 1; version <= TRACE_VERSION; version++) {
        const char *stem = source_path(text_printf("tests/format/golden/v%d", version));
        assert_string_equal(RUN_OK("qprof", "dump", text_printf("%s.qtr", stem)).out,
                            read_file(text_printf("%s.csv", stem), NULL));
    }
}

/* Worked out by hand from v1.csv. */
static void version_1_gives_its_summary(void **state) {
    (void)state;
    static const struct {
        const char *path;
        int64_t count;
    } EXPECTED[] = {
        {"cores", 2},
        {"total.cycles", 71000},
        {"total.core_cycles", 71000 - 2 + 950},
        {"total.unattributed", 3 + 2 + 93 + 43},
        {"total.buckets.compute", 70000},
        {"total.buckets.mac", 400},
        {"total.buckets.data_external", 600},
        {"total.buckets.other", 807},
        {"total.amounts.my, own", 7},
        {"regions.0.calls", 2},
        {"regions.0.cycles", 902 + 70000},
        {"regions.0.amounts.ext_load_bytes", 5000000000},
        {"regions.1.depth", 1},
        {"regions.1.busy.DMA_IN", 600},
        {"regions.2.cycles", 3},
    };
    json_t *summary =
        RUN_JSON("qprof", "summarize", source_path("tests/format/golden/v1.qtr"), "--json");
    for (size_t i = 0; i < COUNT_OF(EXPECTED); i++)
        assert_int_equal(count_at(summary, EXPECTED[i].path), EXPECTED[i].count);
    assert_string_equal(text_at(summary, "machine"), "qc-p");
    assert_string_equal(text_at(summary, "regions.1.path"), "conv/1/卷积 \"a\"");
    assert_near(number_at(summary, "total.seconds"), 71000e-9, 1e-15);
    assert_near(number_at(summary, "regions.0.memory_bound.pipes"), 2, 0);
    assert_true(json_is_true(json_at(summary, "regions.2.outlived")));
}

/* Worked out by hand from v2.csv. */
static void version_2_gives_its_summary(void **state) {
    (void)state;
    json_t *summary =
        RUN_JSON("qprof", "summarize", source_path("tests/format/golden/v2.qtr"), "--json");
    assert_int_equal(count_at(summary, "total.core_cycles"), 2650 - 4 + 70000);
    assert_int_equal(count_at(summary, "total.amounts.macs"), 3 * (7 + 2 * 64));
    assert_int_equal(count_at(summary, "total.busy.DMA_OUT"), 3 * 50);
    assert_int_equal(count_at(summary, "regions.0.cycles"), 2650 - 5);
    assert_int_equal(count_at(summary, "regions.1.calls"), 3);
    assert_int_equal(count_at(summary, "regions.1.cycles"), 3 * 630);
    assert_int_equal(count_at(summary, "regions.1.stall.EXT_LOAD"), 3 * 2 * 8);
    assert_true(json_is_true(json_at(summary, "regions.1.outlived")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_version_gives_its_events),
        cmocka_unit_test(version_1_gives_its_summary),
        cmocka_unit_test(version_2_gives_its_summary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
