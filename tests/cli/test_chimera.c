#include <string.h>

#include "tests/cli/edits.h"

#define CORE_0 "[PROFILE_KGVCID_{00:00}] "
#define CORE_1 "[PROFILE_KGVCID_{00:01}] "

static void a_profile_has_its_regions_and_a_whole_run(void **state) {
    (void)state;
    json_t *summary = SUMMARY(sample_text("chimera_profile.json"));
    assert_int_equal(json_array_size(json_at(summary, "regions")), 3);
    assert_string_equal(text_at(summary, "regions.2.name"), "region: 3 / 3");
    assert_int_equal(count_at(summary, "total.cycles"), 10000 + 4000 + 6000 + 200);
    assert_int_equal(count_at(summary, "regions.0.buckets.mac"), 400 + 5200);
    assert_int_equal(count_at(summary, "regions.0.exec.BRANCH"), 100);
    assert_int_equal(count_at(summary, "regions.0.stall.BRANCH"), 300);
    assert_int_equal(count_at(summary, "total.amounts.ext_store_bytes"), 4096);
    assert_null_at(summary, "total.seconds");
    assert_null_at(summary, "total.busy");
    summary = RUN_JSON("qprof", "summarize", "input", "--json", "--set", "clock_ghz=2");
    assert_near(number_at(summary, "total.seconds"), 10.1e-6, 1e-15);
}

static void a_profile_may_pass_through_other_tools(void **state) {
    (void)state;
    const char *clean = sample_text("chimera_profile.json");
    assert_same_summary(text_printf("\xEF\xBB\xBF%s", replace_all(clean, "\n", "\r\n")), clean);
    assert_same_summary(replace_all(clean, ": 5200", ": 5200.0"), clean);
    assert_same_summary(replace_all(clean, ": 5200", ": \"5200\""), clean);
    assert_same_summary(
        replace_all(clean, "\"data\": {", "\"x\": 1, \"Data\": {\"y\": {\"z\": \"\"},"), clean);
    assert_same_summary(replace_all(clean, "\"default\"", "\" Default \""), clean);
}

static void a_bad_profile_is_refused_with_the_cause(void **state) {
    (void)state;
    const char *clean = sample_text("chimera_profile.json");
    assert_said(2, text_before(clean, "\"default\""), "the file is cut short");
    assert_said(2, replace_all(clean, ": 5200", ": -1"),
                "entry 1: StallCycles: MEU must be a whole");
    assert_said(2, replace_first(clean, "TotalCycles", "Other"), "entry 1: TotalCycles is missing");
    assert_said(2, replace_all(clean, "region: 1 / 3", "default"), "entry 4: a second run");
    assert_said(2, "{\"TotalCycles\": 1}", "is a list of entries");
    assert_said(3,
                "[{\"name\": \"a\", \"data\": {\"TotalCycles\": 1, \"ExecCycles\": {}, "
                "\"StallCycles\": {}}}]",
                "\"default\", is missing");
}

static void a_log_has_every_core(void **state) {
    (void)state;
    json_t *summary = SUMMARY(sample_text("chimera_console.log"));
    assert_int_equal(count_at(summary, "cores"), 2);
    assert_int_equal(count_at(summary, "total.cycles"), 15220);
    assert_int_equal(count_at(summary, "total.core_cycles"), 14420 + 15220);
    assert_int_equal(count_at(summary, "regions.0.unattributed"), 20);
    /* Core 1 comes first in the log. */
    assert_string_equal(text_at(summary, "regions.0.per_core.0.core_name"), "00:00");
    assert_int_equal(count_at(summary, "regions.0.per_core.0.stall.EXT_LOAD"), 1800);
    assert_int_equal(count_at(summary, "regions.0.per_core.1.stall.EXT_LOAD"), 2200);
}

static void a_log_may_over_count(void **state) {
    (void)state;
    json_t *summary = SUMMARY(replace_all(sample_text("chimera_console.log"), "= 8610", "= 8500"));
    assert_int_equal(count_at(summary, "regions.0.per_core.0.unattributed"), -100);
}

static void a_log_may_come_from_any_console(void **state) {
    (void)state;
    const char *clean = sample_text("chimera_console.log");
    assert_same_summary(replace_all(clean, "\n", "\r\n"), clean);
    assert_same_summary(wrap_lines(clean, "2026-01-02T03:04:05.678Z [job] ", "  "), clean);
    assert_same_summary(wrap_lines(clean, "\033[1;32m", "\033[0m\033[K"), clean);
    assert_same_summary(replace_all(clean, "[PROFILE", "[\033[1mPROFILE"), clean);
    assert_same_summary(wrap_lines(clean, "      \"", "\\n\","), clean);
    for (int width = 65500; width < 65540; width += 8) /* the first tag lies across two reads */
        assert_contains(summarize_text(text_printf("%*s", width, CORE_0)).err, "no line of the");
    assert_same_summary(text_printf("%300000s\n%s", "a long build", clean), clean);
    assert_same_summary(text_printf("host --cycleTimeNS 1.0\n%s", clean), clean);
}

static void cores_may_be_interleaved(void **state) {
    (void)state;
    static const char *const LINES[][2] = {
        {"Profile: a", "Profile: a"},
        {"TotalCycles = 5", "TotalCycles = 7"},
        {"ExecCycles[MAC] = 5", "StallCycles[MEU] = 6"},
        {"Profile: default", "ExecCycles[MAC] = 1"},
        {"TotalCycles = 9", "Profile: default"},
        {"ExecCycles[MAC] = 9", "TotalCycles = 8"},
    };
    const char *log = "";
    for (size_t i = 0; i < COUNT_OF(LINES); i++)
        log = text_printf("%s" CORE_0 "%s\n" CORE_1 "%s\n", log, LINES[i][0], LINES[i][1]);
    json_t *summary = SUMMARY(log);
    assert_int_equal(count_at(summary, "regions.0.exec.MAC"), 6);
    assert_int_equal(count_at(summary, "regions.0.cycles"), 7);
    assert_int_equal(count_at(summary, "total.exec.MAC"), 9);
    assert_int_equal(count_at(summary, "total.core_cycles"), 17);
}

static void a_log_that_lost_lines_is_incomplete(void **state) {
    (void)state;
    const char *clean = sample_text("chimera_console.log");
    struct result cut = summarize_text(text_before(clean, CORE_0 "Total execution"));
    assert_contains(expect_status(3, cut).err, "the sum of the regions stands in");
    assert_true(json_is_false(json_at(parse_json(cut.out), "complete")));
    assert_int_equal(count_at(parse_json(cut.out), "total.cycles"), 9010 + 6010);
    assert_said(3, text_before(clean, "\nDone"), "the log ends inside this line");
    assert_said(3, text_before(clean, CORE_1 "ExtBytes[LOAD] = 196608"), "cut short after this");
    assert_said(3, strstr(clean, CORE_1 "TotalCycles"), "line 1: the log starts after");
    assert_said(3, strstr(clean, CORE_0 "Profile"), "3 entries for 2 regions on 2 cores");
    assert_said(3, replace_first(clean, CORE_0 "Profile: region: 2 / 2\n", ""), "comes twice");
    assert_said(3, replace_first(clean, "= 5200", "= 52warning"), "line 7: the value is not");
    assert_said(3, replace_first(clean, "00:01}]     Exec", "00:Exec"), "the tag is damaged");
}

static void two_runs_are_never_added_silently(void **state) {
    (void)state;
    const char *clean = sample_text("chimera_console.log");
    const char *unfinished = text_before(clean, CORE_0 "Total execution");
    assert_said(2, text_printf("%s%s", clean, clean), "input:61: a second run starts here");
    assert_said(3, text_printf("%s%s", unfinished, clean), "parts of two runs");
    assert_said(2, text_printf("%s[SDK-CLI] : Executing on QC-P\n%s", unfinished, clean),
                "a second run starts here");
}

static void an_unknown_file_gets_the_list_of_formats(void **state) {
    (void)state;
    static const char *const FILES[] = {"", "a,b\n1,2\n", "{\"a\": 1}", "\xFF\xFEx"};
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        assert_said(
            2, FILES[i],
            "qprof reads: qtrace trace, Chrome trace, Chimera profile.json, Chimera console");
    assert_said(2, FILES[3], "is UTF-16 text; save it as UTF-8");
}

static void cores_may_share_a_line(void **state) {
    (void)state;
    const char *clean = sample_text("chimera_console.log");
    assert_same_summary(replace_all(clean, "\n[PROFILE", "[PROFILE"), clean);
    assert_said(3, replace_first(clean, CORE_1 "    Exec", CORE_0 CORE_1 "    Exec"), "mixed up");
}

static void the_last_lines_of_a_log_are_not_the_whole_run(void **state) {
    (void)state;
    const char *tail = CORE_1 "Profile: default\n" CORE_1 "TotalCycles = 8\n";
    assert_said(3, tail, "only 1 of the cores 0 to 1");
    assert_int_equal(count_at(SUMMARY(replace_all(tail, "00:01", "00:00")), "total.cycles"), 8);
}

static void clusters_are_told_apart(void **state) {
    (void)state;
    json_t *summary = SUMMARY(replace_all(sample_text("chimera_console.log"), "00:01", "01:00"));
    assert_string_equal(text_at(summary, "total.per_core.1.core_name"), "01:00");
    assert_int_equal(count_at(summary, "total.per_core.1.cycles"), 15220);
}

static void a_small_stall_is_not_shown_as_none(void **state) {
    (void)state;
    write_text("calm.log", CORE_0 "Profile: default\n" CORE_0 "TotalCycles = 1000\n" CORE_0
                                  "StallCycles[MEU] = 4\n");
    assert_contains(RUN_OK("qprof", "summarize", "calm.log").out, "MEU 0.4%\n");
}

static void the_tail_of_a_log_is_incomplete(void **state) {
    (void)state;
    const char *tail = "[PROFILE_KGVCID_{00:00}] Profile: default\n"
                       "[PROFILE_KGVCID_{00:00}] TotalCycles = 70\n"
                       "[SDK-CLI] : Execution completed.\n";
    assert_said(3, tail, "it lacks its start");
    const char *whole = text_printf("[SDK-CLI] : Executing on QC-P simulator\n%s", tail);
    assert_int_equal(count_at(SUMMARY(whole), "total.cycles"), 70);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_profile_has_its_regions_and_a_whole_run),
        cmocka_unit_test(a_profile_may_pass_through_other_tools),
        cmocka_unit_test(a_bad_profile_is_refused_with_the_cause),
        cmocka_unit_test(a_log_has_every_core),
        cmocka_unit_test(a_log_may_over_count),
        cmocka_unit_test(a_log_may_come_from_any_console),
        cmocka_unit_test(cores_may_be_interleaved),
        cmocka_unit_test(a_log_that_lost_lines_is_incomplete),
        cmocka_unit_test(two_runs_are_never_added_silently),
        cmocka_unit_test(an_unknown_file_gets_the_list_of_formats),
        cmocka_unit_test(cores_may_share_a_line),
        cmocka_unit_test(the_last_lines_of_a_log_are_not_the_whole_run),
        cmocka_unit_test(clusters_are_told_apart),
        cmocka_unit_test(a_small_stall_is_not_shown_as_none),
        cmocka_unit_test(the_tail_of_a_log_is_incomplete),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
