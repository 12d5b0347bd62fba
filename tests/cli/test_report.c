#include <qtrace.h>
#include <string.h>

#include "tests/cli/exported.h"

#define REPORT(...) (RUN_OK("qprof", "report", __VA_ARGS__), read_file("report.html", NULL))

static int record(void **state) {
    (void)state;
    need_program("gnuplot");
    const char *workload = source_path("samples/small_cnn.csv");
    RUN_OK("qtrace", "record", workload, "-o", "base.qtr");
    RUN_OK("qtrace", "record", workload, "-o", "new.qtr", "--set", "ext_read_gbps=4");
    return 0;
}

static void one_page_has_it_all_and_fetches_nothing(void **state) {
    (void)state;
    const char *page = REPORT("base.qtr");
    assert_contains(page, "<h2>Findings</h2>");
    assert_contains(page, "data-key=");
    assert_contains(page, "ariaSort");
    assert_int_equal(occurrences(page, "<figure class=\"wide\""), 4);
    assert_int_equal(occurrences(page, "</svg>"), 8);
    assert_lacks(page, "<?xml");
    assert_lacks(page, "src=");
    assert_lacks(page, "@import");
    assert_int_equal(occurrences(page, "href="),
                     occurrences(page, "href=\"#") + occurrences(page, "href='#"));
    struct result piped =
        expect_status(0, RUN_PIPED("base.qtr", "qprof", "report", "-", "-o", "-"));
    assert_contains(piped.out, "Buckets over time");
}

static void two_runs_start_with_the_findings(void **state) {
    (void)state;
    const char *page = REPORT("base.qtr", "new.qtr");
    assert_int_equal(occurrences(page, "<figure class=\"wide\""), 5);
    assert_contains(page, "ext_read_gbps");
    assert_true(strstr(page, "× slower</h2>") < strstr(page, "<header class=\"base"));
    assert_true(strstr(page, "<h2>Findings") < strstr(page, "<h1>What changed"));
}

static void a_section_that_cannot_be_given_is_explained(void **state) {
    (void)state;
    const char *page = REPORT(sample_path("ascend_op_summary.csv"));
    assert_int_equal(occurrences(page, "<figure class=\"wide\""), 1);
    assert_int_equal(occurrences(page, "” is left out: "), 3);
    assert_contains(page, "counts no stall cycles");
    assert_lacks(page, "href=\"#roofline\"");
}

static void without_gnuplot_there_are_still_tables(void **state) {
    (void)state;
    struct result result = RUN_OK("env", "PATH=nowhere", build_path("qprof"), "report", "base.qtr");
    const char *page = read_file("report.html", NULL);
    assert_contains(result.err, "no charts, since gnuplot is not installed");
    assert_contains(page, "no charts, since gnuplot is not installed");
    assert_contains(page, "<table>");
    assert_lacks(page, "<svg");
    assert_lacks(page, "#timeline");
}

static void an_incomplete_input_is_marked(void **state) {
    (void)state;
    size_t size;
    const char *bytes = read_file("base.qtr", &size);
    struct result result =
        expect_status(3, RUN("qprof", "report", write_bytes("cut.qtr", bytes, size - 1)));
    assert_int_equal(occurrences(result.err, "no end marker"), 1);
    assert_contains(read_file("report.html", NULL), "no end marker");
    assert_contains(read_file("report.html", NULL), "(INCOMPLETE)</h2>");
}

/* Each name, and how SVG holds it. */
static const char *const NAMES[][2] = {
    {"it's \"so\"", ">it's \"so\"<"},
    {"'", ">'<"},
    {"\";print 1;#", ">\";print 1;#<"},
    {"`touch ran`", ">`touch ran`<"},
    {"@ARG0 a_b^{c}", ">@ARG0 a_b^{c}<"},
    {"<script>x</script>", ">&lt;script>x&lt;/script><"},
    {"=1+1 100%s\\", ">=1+1 100%s\\<"},
    {"two\nlines", ">two\\nlines<"},
    {"卷积", ">卷积<"},
    {"&#x3c;]]>", ">&amp;\u2060#x3c;]]\u2060><"},
};

static void record_names(const char *path, uint64_t cycles) {
    qtrace_error error;
    qtrace_writer *writer = qtrace_open(path, &(qtrace_options){.workload = NAMES[5][0]}, &error);
    qtrace_core *core = qtrace_get_core(writer, 0);
    for (uint64_t i = 0; i < COUNT_OF(NAMES); i++) {
        qtrace_id site = qtrace_define(writer, QTRACE_SITE, NAMES[i][0]);
        qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, NAMES[i][0]), i * cycles);
        qtrace_slice_at(core, qtrace_define(writer, QTRACE_STALL, NAMES[i][0]), i * cycles, cycles,
                        site, site);
        qtrace_slice(core, qtrace_define(writer, QTRACE_BUSY, NAMES[i][0]), i * cycles, cycles);
        qtrace_amount(core, qtrace_define(writer, QTRACE_AMOUNT, "macs"), i * cycles, 100U << i);
        qtrace_end(core, (i + 1) * cycles);
    }
    assert_ok(qtrace_close(writer, &error));
}

static void names_stay_text_everywhere(void **state) {
    (void)state;
    record_names("`touch ran`.qtr", 100);
    record_names("longer.qtr", 150);
    const char *page = REPORT("`touch ran`.qtr", "longer.qtr", "--machine", "qc-n");
    struct exported exported = EXPORT("longer.qtr");
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        assert_true(occurrences(page, NAMES[i][1]) >= 4);
        assert_non_null(exported_find(&exported, "X", NAMES[i][0]));
    }
    assert_int_equal(occurrences(page, "<script"), 2);
    assert_false(file_exists("ran"));
    assert_contains(read_file("out.json", NULL), "\"site\":\"卷积\",\"waits_for\":\"卷积\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_page_has_it_all_and_fetches_nothing),
        cmocka_unit_test(two_runs_start_with_the_findings),
        cmocka_unit_test(a_section_that_cannot_be_given_is_explained),
        cmocka_unit_test(without_gnuplot_there_are_still_tables),
        cmocka_unit_test(an_incomplete_input_is_marked),
        cmocka_unit_test(names_stay_text_everywhere),
    };
    return cmocka_run_group_tests(tests, record, NULL);
}
