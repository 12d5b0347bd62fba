/* Expected values are worked out by hand from the rows of each table. */
#include <string.h>
#include <sys/stat.h>

#include "tests/cli/edits.h"

#define DETAILS                                                                                    \
    "\"ID\",\"Process ID\",\"Kernel Name\",\"Section Name\",\"Metric Name\",\"Metric Unit\","      \
    "\"Metric Value\",\"Rule Name\"\n"
#define ROW(id, label, unit, value)                                                                \
    "\"" id "\",\"1\",\"k(a, b)\",\"Section\",\"" label "\",\"" unit "\",\"" value "\"\n"
#define CYCLES_AND_ISSUE(id)                                                                       \
    ROW(id, "Elapsed Cycles", "cycle", "1,000")                                                    \
    ROW(id, "SM Active Cycles", "cycle", "900.00") ROW(id, "One or More Eligible", "%", "50.00")
#define PIPE(id, name, value)                                                                      \
    ROW(id, "sm__pipe_" name "_cycles_active.avg.pct_of_peak_sustained_elapsed", "%", value)

static void the_raw_page_gives_cycles_stalls_and_work(void **state) {
    (void)state;
    json_t *summary = SUMMARY(sample_text("nsight_raw.csv")), *axpy = json_at(summary, "regions.0");
    assert_string_equal(text_at(summary, "machine"), "Example GPU");
    assert_int_equal(count_at(summary, "total.cycles"), 700000);
    assert_near(number_at(summary, "total.seconds"), 700e-6, 1e-15);
    assert_int_equal(count_at(axpy, "calls"), 2);
    assert_int_equal(count_at(axpy, "exec.issue"), 28500);
    assert_int_equal(count_at(axpy, "stall.long_scoreboard"), 256500 * 36 / 40);
    assert_int_equal(count_at(axpy, "stall.idle_sm"), 15000);
    assert_int_equal(count_at(axpy, "unattributed"), 0);
    assert_int_equal(count_at(axpy, "amounts.macs"), 80 * 300000);
    assert_int_equal(count_at(axpy, "amounts.ext_load_bytes"), 180000000);
    assert_near(number_at(axpy, "use.dram"), 0.9, 1e-9);
    assert_string_equal(text_at(axpy, "verdict"), "memory");
    assert_string_equal(text_at(summary, "regions.1.verdict"), "compute");
    json_t *occupancy = json_object_get(json_at(axpy, "counters"),
                                        "sm__warps_active.avg.pct_of_peak_sustained_active");
    assert_near(json_number_value(occupancy), (80 + 2 * 95) / 3.0, 1e-9);
}

static void the_roofline_uses_the_files_own_peaks(void **state) {
    (void)state;
    json_t *roofline = RUN_JSON("qprof", "roofline", sample_path("nsight_raw.csv"), "--json");
    assert_near(number_at(roofline, "core_peaks.mac_array"), 4000, 0);
    /* Reads and writes share 1,000 bytes a cycle. */
    assert_near(number_at(roofline, "regions.0.efficiency"), 0.9, 1e-9);
    assert_near(number_at(roofline, "regions.1.efficiency"), 0.4, 1e-9);
}

static void numbers_follow_any_locale(void **state) {
    (void)state;
    static const char *const SPELLINGS[][2] = {
        {"8,579,187.65", "262,144"},
        {"8.579.187,65", "262.144"},
        {"8 579 187,65", "262 144"},
        {"8'579'187.65", "262'144"},
        {"85,79,187.65", "2,62,144"},
        {"8579187,65", "262144"},
        {"8\u202F579\u202F187,65", "262\u00A0144"},
    };
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        json_t *total = json_at(
            SUMMARY(text_printf("ID,Kernel Name,gpc__cycles_elapsed.max,gpu__time_duration.sum,"
                                "x__y.sum\n,,cycle,ms,\n0,k,\"%s\",7.829888,\"%s\"\n",
                                SPELLINGS[i][1], SPELLINGS[i][0])),
            "total");
        assert_int_equal(count_at(total, "cycles"), 262144);
        assert_near(number_at(total, "seconds"), 7.829888e-3, 1e-15);
        assert_near(json_number_value(json_object_get(json_at(total, "counters"), "x__y.sum")),
                    8579187.65, 1e-6);
    }
}

static void labels_and_names_mean_the_same(void **state) {
    (void)state;
    static const char *const REASONS[] = {
        ROW("0", "Stall LG Throttle", "inst", "4") ROW("0", "Stall Wait", "inst", "1")
            ROW("0", "Selected", "inst", "1"),
        ROW("0", "Stall (smsp__average_warps_issue_stalled_lg_throttle_per_issue_active.ratio)", "",
            "8") ROW("0", "smsp__average_warps_issue_stalled_wait_per_issue_active.ratio", "", "2"),
        ROW("0", "smsp__pcsamp_warps_issue_stalled_lg_throttle_not_issued", "warp", "400 (1; 399)")
            ROW("0", "smsp__pcsamp_warps_issue_stalled_wait_not_issued", "warp", "100")
                ROW("0", "smsp__pcsamp_warps_issue_stalled_wait", "warp", "900"),
    };
    for (size_t i = 0; i < COUNT_OF(REASONS); i++) {
        json_t *summary = SUMMARY(text_printf("%s%s", DETAILS CYCLES_AND_ISSUE("0"), REASONS[i]));
        assert_int_equal(count_at(summary, "total.stall.lg_throttle"), 360);
        assert_int_equal(count_at(summary, "total.buckets.compute"), 450 + 90);
    }
}

static void reasons_that_are_not_listed_keep_their_share(void **state) {
    (void)state;
    json_t *summary = SUMMARY(DETAILS CYCLES_AND_ISSUE("0") ROW(
        "0", "smsp__warp_issue_stalled_barrier_per_warp_active.pct", "%", "20"));
    assert_int_equal(count_at(summary, "total.stall.barrier"), 90);
    assert_int_equal(count_at(summary, "total.stall.no_issue"), 360);
    assert_said(0, DETAILS CYCLES_AND_ISSUE("0"), "ncu --set full");
}

static void the_math_stall_follows_the_busiest_pipe(void **state) {
    (void)state;
#define LAUNCH(id, tensor)                                                                         \
    CYCLES_AND_ISSUE(id)                                                                           \
    ROW(id, "Stall Math Pipe Throttle", "inst", "1") PIPE(id, "tensor", tensor) PIPE(id, "fma", "9")
    json_t *summary = SUMMARY(DETAILS LAUNCH("0", "80") LAUNCH("1", "0"));
    assert_int_equal(count_at(summary, "total.stall.math_pipe_throttle"), 450);
    assert_int_equal(count_at(summary, "total.buckets.mac"), 450);
    assert_int_equal(count_at(summary, "total.buckets.compute"), 3 * 450);
    assert_string_equal(text_at(SUMMARY(DETAILS LAUNCH("0", "80")), "total.verdict"), "mac");
}

static void a_tensor_path_and_its_parts_count_once(void **state) {
    (void)state;
    json_t *summary = SUMMARY(
        DETAILS CYCLES_AND_ISSUE("0")
            ROW("0", "sm__ops_path_tensor_src_fp16_dst_fp32.sum", "", "600")
                ROW("0", "sm__ops_path_tensor_src_fp16.sum", "", "800")
                    ROW("0", "sm__ops_path_tensor_src_int8.sum.per_cycle_elapsed", "", "4"));
    assert_int_equal(count_at(summary, "total.amounts.macs"), 400 + 2000);
}

static void a_summary_multiplies_by_the_invocations(void **state) {
    (void)state;
    json_t *summary =
        SUMMARY("Process ID,Kernel Name,Grid Size,Invocations,Section Name,Metric Name,Metric Unit,"
                "Minimum,Maximum,Average\n"
                "1,k,8,3,GPU,Duration,usecond,1.00,4.00,2.50\n1,k,16,2,GPU,Duration,ns,9,11,10\n");
    assert_int_equal(count_at(summary, "regions.0.calls"), 5);
    assert_near(number_at(summary, "total.seconds"), 7520e-9, 1e-18);
    assert_near(number_at(summary, "regions.0.least_call_seconds"), 9e-9, 1e-18);
    assert_near(number_at(summary, "regions.0.greatest_call_seconds"), 4e-6, 1e-18);
    assert_null_at(summary, "total.cycles");
}

static void other_output_may_lie_around_the_table(void **state) {
    (void)state;
    const char *clean =
        DETAILS ROW("0", "Duration", "us", "2.00") ROW("1", "Duration", "us", "3.00");
    const char *noisy = replace_first(clean, "\"1\",\"1\"",
                                      "  No NVLink here.\n\n\"0\",\"1\",\"2\"\n"
                                      "\"0\",\"1\",\"k(a, b)\",\"Rules\",\"\",\"\",\"\",\"Slow\"\n"
                                      "\"1\",\"1\"");
    for (int i = 0; i < 300; i++)
        noisy = text_printf("==PROF== Profiling \"k\" - %d: 0%%, 50%%\n%s", i, noisy);
    assert_same_summary(noisy, clean);
}

static void a_failed_launch_has_no_time(void **state) {
    (void)state;
    const char *text =
        DETAILS ROW("0", "Duration", "us", "-nan") ROW("1", "Duration", "us", "3.00");
    assert_near(number_at(SUMMARY(text), "total.seconds"), 3e-6, 1e-18);
    assert_said(0, text, "no duration is given for 1");
}

static void a_cut_file_is_incomplete(void **state) {
    (void)state;
    assert_said(3, text_before(sample_text("nsight_raw.csv"), "200.0"), "cut short");
    assert_said(3, DETAILS CYCLES_AND_ISSUE("0") ROW("1", "Elapsed Cycles", "cycle", "5"),
                "cut short");
}

static void tables_that_would_be_misread_are_refused(void **state) {
    (void)state;
    const char *raw = sample_text("nsight_raw.csv");
    assert_said(2, text_printf("%s%s", raw, raw), ":6: a second header");
    assert_said(2, "ID,Kernel Name,gpu__time_duration.sum\n0,k,5\n", "row of units is missing");
    assert_said(2, DETAILS ROW("0", "Duration", "", "1"), ":2: the duration's unit");
    assert_said(2, replace_first(raw, "Example GPU", "Other GPU"), "another model of GPU");
    assert_said(2,
                DETAILS ROW("0", "Duration", "us", "1") ROW("1", "Duration", "us", "1")
                    ROW("0", "Elapsed Cycles", "cycle", "1"),
                ":4: this launch has rows further up");
}

static void a_folder_stands_for_the_profile_in_it(void **state) {
    (void)state;
    assert_int_equal(mkdir("out", 0777) | mkdir("out/m5out", 0777) | mkdir("empty", 0777), 0);
    write_text("out/m5out/config.json", "{}");
    write_text("out/m5out/stats.txt", sample_text("gem5_stats.txt"));
    struct result result = RUN_OK("qprof", "summarize", "out", "--json");
    assert_contains(result.err, "reading out/m5out/stats.txt");
    assert_int_equal(count_at(parse_json(result.out), "total.cycles"), 17000);
    assert_refused("input", "qprof", "export", "out", "-o", "out/m5out/stats.txt");
    assert_refused("none of these", "qprof", "summarize", "empty");

    write_text("out/stats.txt", sample_text("gem5_stats.txt"));
    assert_int_equal(json_array_size(RUN_JSON("qprof", "summarize", "out", "--json")), 2);
    assert_refused("holds 2 profiles", "qprof", "diff", "out", "out/m5out");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_raw_page_gives_cycles_stalls_and_work),
        cmocka_unit_test(the_roofline_uses_the_files_own_peaks),
        cmocka_unit_test(numbers_follow_any_locale),
        cmocka_unit_test(labels_and_names_mean_the_same),
        cmocka_unit_test(reasons_that_are_not_listed_keep_their_share),
        cmocka_unit_test(the_math_stall_follows_the_busiest_pipe),
        cmocka_unit_test(a_tensor_path_and_its_parts_count_once),
        cmocka_unit_test(a_summary_multiplies_by_the_invocations),
        cmocka_unit_test(other_output_may_lie_around_the_table),
        cmocka_unit_test(a_failed_launch_has_no_time),
        cmocka_unit_test(a_cut_file_is_incomplete),
        cmocka_unit_test(tables_that_would_be_misread_are_refused),
        cmocka_unit_test(a_folder_stands_for_the_profile_in_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
