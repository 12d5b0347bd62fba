#include <math.h>
#include <string.h>

#include "tests/cli/edits.h"

#define BEGIN "---------- Begin Simulation Statistics ----------\n"
#define END "---------- End Simulation Statistics   ----------\n"

/* Each line of `statistics` gets the prefix of one compute unit. */
static const char *dump(int ticks, int final, const char *statistics) {
    return text_printf(BEGIN "sim_ticks %d # Ticks\nfinal_tick %d\n%s" END, ticks, final,
                       wrap_lines(statistics, "system.cpu2.CUs0.", " # A note | with a bar"));
}

static void units_are_cores_and_dumps_are_regions(void **state) {
    (void)state;
    json_t *summary = SUMMARY(sample_text("gem5_stats.txt"));
    assert_int_equal(count_at(summary, "cores"), 2);
    assert_int_equal(count_at(summary, "regions.0.cycles"), 12000);
    assert_int_equal(count_at(summary, "total.cycles"), 12000 + 5000);
    assert_int_equal(count_at(summary, "total.calls"), 1);
    assert_int_equal(count_at(summary, "total.per_core.1.calls"), 1);
    assert_near(number_at(summary, "total.seconds"), 17e-6, 1e-18);
    json_t *unit = json_at(summary, "regions.0.per_core.0");
    assert_int_equal(count_at(unit, "exec.ISSUE"), 2000);
    assert_int_equal(count_at(unit, "stall.WaitCnt"), 8000 * 80 / 100);
    assert_int_equal(count_at(unit, "buckets.data_external"), 6400);
    assert_int_equal(count_at(unit, "unattributed"), 0);
    assert_near(number_at(unit, "use.VectorALU0"), 0.12, 1e-12);
    assert_contains(text_at(summary, "notes.0"), "apportionment");
}

static void formulas_are_computed_again_not_averaged(void **state) {
    (void)state;
    json_t *counters = json_at(SUMMARY(sample_text("gem5_stats.txt")), "total.counters");
    assert_near(number_at(counters, "ipc"), 12000.0 / 33000, 1e-12);
    assert_near(number_at(counters, "vpc"), (4000 * 64 + 8000 * 32) / 33000.0, 1e-12);
    assert_near(number_at(counters, "vALUUtilization"), (1200 * 100 + 3000 * 50) / 4200.0, 1e-9);
    assert_near(number_at(counters, "vALUInstsPerWF"), 140, 1e-12);
    assert_near(number_at(counters, "scalarMemInstsPerKiloInst"), 400.0 / 12, 1e-12);
    /* 200 samples of 2 and 600 of 6. */
    assert_near(number_at(counters, "ldsBankConflictDist::mean"), 5, 1e-12);
    assert_near(number_at(counters, "ldsBankConflictDist::stdev"), sqrt((200 * 9 + 600) / 799.0),
                1e-9);
}

static void shares_of_the_idle_cycles_add_up(void **state) {
    (void)state;
    json_t *total = json_at(
        SUMMARY(dump(1, 1,
                     "totalCycles 11\n"
                     "ExecStage.numCyclesWithInstrIssued 1\nExecStage.numCyclesWithNoIssue 10\n"
                     "ScoreboardCheckStage.stallCycles::WFStop "
                     "900\nScoreboardCheckStage.stallCycles::IBEmpty 3\n"
                     "ScoreboardCheckStage.stallCycles::WaitCnt "
                     "2\nScoreboardCheckStage.stallCycles::VgprBusy 1\n")),
        "total");
    assert_int_equal(count_at(total, "stall.IBEmpty"), 5);
    assert_int_equal(count_at(total, "stall.WaitCnt"), 3);
    assert_int_equal(count_at(total, "stall.VgprBusy"), 2);
}

static void old_names_mean_the_same(void **state) {
    (void)state;
    const char *old = dump(
        1, 1,
        "num_total_cycles 100\nExecStage.num_cycles_with_instr_issued 30\n"
        "ExecStage.num_cycles_with_no_issue 70\nvalu_insts 40\nvalu_insts_per_wf 10\n"
        "num_completed_wfs 4\ntlb_requests 2\ntlb_cycles -9\navg_translation_latency -4.500000\n"
        "vpc nan\nwavefronts00.numInstrExecuted 5\n");
    json_t *total =
        json_at(SUMMARY(replace_first(old, END, "mem.bw::cpu2.CUs7.totalCycles 1\n" END)), "total");
    assert_int_equal(json_array_size(json_at(total, "per_core")), 1);
    assert_int_equal(count_at(total, "stall.NO_ISSUE"), 70);
    assert_null_at(total, "memory_bound.buckets");
    assert_null_at(total, "seconds");
    assert_null_at(total, "counters.vpc");
    assert_near(number_at(total, "counters.avg_translation_latency"), -4.5, 0);
    write_text("new.txt", dump(1, 1, "totalCycles 80\nvALUInsts 40\ncompletedWfs 8\n"));
    const char *sheet =
        RUN_OK("qprof", "summarize", "input", "new.txt", "--csv", "--counters", "vALUInstsPerWF")
            .out;
    assert_contains(sheet, ",counters.valu_insts_per_wf,");
    assert_contains(sheet, ",10,,");
    assert_contains(sheet, ",5,,,,false,,,,,,\n");
}

#define WAITS(samples, mean, least, most)                                                          \
    "wait::samples " #samples "\nwait::mean " #mean "\nwait::min_value " #least                    \
    "\nwait::max_value " #most "\n"

static void a_dump_that_was_not_reset_holds_only_its_own(void **state) {
    (void)state;
    json_t *summary = SUMMARY(text_printf(
        "%s%s%s", dump(10, 15, "totalCycles 100\nnumInstrExecuted 50\n" WAITS(2, 3.000000, 2, 4)),
        dump(30, 35, "totalCycles 140\nnumInstrExecuted 90\n" WAITS(3, 5.000000, 2, 9)),
        dump(5, 40, "totalCycles 0\nnumInstrExecuted 0\n" WAITS(0, nan, 0, 0))));
    assert_int_equal(count_at(summary, "regions.1.cycles"), 40);
    assert_int_equal(count_at(summary, "total.cycles"), 140);
    assert_near(number_at(summary, "regions.1.counters.ipc"), 1, 0);
    assert_near(number_at(summary, "regions.1.counters.wait::mean"), 9, 1e-12);
    assert_null_at(summary, "regions.1.counters.wait::min_value");
    assert_null_at(summary, "regions.2.counters.ipc");
    assert_near(number_at(summary, "total.counters.wait::min_value"), 2, 0);
    assert_near(number_at(summary, "total.counters.wait::max_value"), 9, 0);
}

static void an_unknown_rate_is_never_added(void **state) {
    (void)state;
    json_t *summary = SUMMARY(text_printf("%s%s", dump(1, 1, "totalCycles 1\nhitRate 1\n"),
                                          dump(1, 2, "totalCycles 1\nhitRate 0.500000\n")));
    assert_near(number_at(summary, "regions.1.counters.hitRate"), 0.5, 0);
    assert_null_at(summary, "total.counters.hitRate");
}

static void a_vector_may_be_one_line(void **state) {
    (void)state;
    json_t *counters = json_at(SUMMARY(dump(1, 1,
                                            "totalCycles 1\nlag::bucket_size 10\n"
                                            "lag::min_bucket 0\nlag | 3 75.00% 75.00% | 1 25.00% "
                                            "100.00%\nuse | 7 | 8\nuse::0 2\n")),
                               "total.counters");
    assert_near(number_at(counters, "lag::10-19"), 1, 0);
    assert_near(number_at(counters, "use::0"), 7 + 2, 0);
    assert_near(number_at(counters, "use::1"), 8, 0);
}

static void statistics_may_come_from_any_console(void **state) {
    (void)state;
    const char *clean = sample_text("gem5_stats.txt");
    assert_same_summary(text_printf("\xEF\xBB\xBF%s", replace_all(clean, "\n", "\r\n")), clean);
    assert_same_summary(wrap_lines(clean, "Jan 2 03:04:05 job | ", " "), clean);
    assert_same_summary(replace_all(clean, " ----------", "\u00A0---------- run 1"), clean);
    assert_same_summary(wrap_lines(clean, "\033[36m", "\033[0m"), clean);
    assert_same_summary(replace_all(clean, "          ", "\t"), clean);
    assert_same_summary(text_printf("$ cat stats.txt\n%s$ exit", clean), clean);
}

static void what_is_wrong_is_named(void **state) {
    (void)state;
    const char *clean = sample_text("gem5_stats.txt"), *one = dump(9, 9, "totalCycles 5\n");
    assert_said(3, text_before(clean, "6000\n"), "the file is cut short");
    assert_said(3, strstr(clean, "simTicks"), "the file starts inside a dump");
    assert_said(2, text_printf("%s%s", clean, clean), "a second run starts with this dump");
    assert_said(2, text_printf("%s%s", one, dump(12, 12, "totalCycles 4\n")), "a second run");
    assert_said(2, text_printf("%s%s", text_before(one, END), one),
                "begins inside the dump of line 1");
    assert_said(2, replace_all(clean, "simTicks", "other"), "without simTicks and finalTick");
    assert_said(2, dump(1, 1, "totalCycles 5\ntotalCycles 6\n"),
                "input:5: totalCycles comes twice");
    assert_said(2, dump(1, 1, "totalCycles many\n"), "input:4: the value is \"many\"");
    assert_said(2, dump(1, 1, "totalCycles -5\n"), "totalCycles is -5");
    assert_said(2, BEGIN "simTicks 5\nsystem.cpu.ipc 0.5\n" END, "have no GPU");
}

static void the_full_view_shows_the_main_figures(void **state) {
    (void)state;
    const char *table = RUN_OK("qprof", "summarize", sample_path("gem5_stats.txt"), "--all").out;
    assert_contains(table, "instructions (IPC) 0.364, vector operations (VPC) 15.515");
    assert_contains(table, "utilisation of its lanes 64.3%");
    assert_contains(table, "Instruction mix: vector ALU 70.0%, scalar ALU 15.0%");
    assert_contains(table, "bank conflicts per packet 5");
    assert_lacks(table, "completedWfs");
}

static void a_longer_run_is_no_continuation_if_its_samples_are_others(void **state) {
    (void)state;
    const char *first = dump(10, 10, "totalCycles 10\n" WAITS(4, 3.000000, 2, 4));
    const char *const SECONDS[] = {"totalCycles 20\n" WAITS(3, 3.000000, 2, 4),
                                   "totalCycles 20\n" WAITS(8, 3.000000, 3, 4),
                                   "totalCycles 20\n" WAITS(8, 3.000000, 2, 3)};
    for (size_t i = 0; i < COUNT_OF(SECONDS); i++)
        assert_said(2, text_printf("%s%s", first, dump(20, 20, SECONDS[i])), "a second run");
}

static void units_may_have_any_owner_and_number(void **state) {
    (void)state;
    const char *clean = sample_text("gem5_stats.txt");
    static const char *const NAMES[] = {"cpu1.CUs10.", "cpu1.CUs01.", "gpus1.shader.CUs."};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        json_t *summary = SUMMARY(replace_all(clean, "cpu1.CUs1.", NAMES[i]));
        assert_int_equal(count_at(summary, "cores"), 2);
        assert_int_equal(count_at(summary, "total.core_cycles"), 33000);
    }
}

static void an_absurd_clock_is_no_clock(void **state) {
    (void)state;
    json_t *summary =
        SUMMARY(replace_all(sample_text("gem5_stats.txt"), "1000000000000", "1e-300"));
    assert_true(json_is_null(json_at(summary, "total.seconds")));
}

static void a_full_system_dump_has_a_message_and_active_ticks(void **state) {
    (void)state;
    json_t *summary =
        SUMMARY("---------- Begin Simulation Statistics : warm-up ----------\n"
                "simFreq 1000000000000\nsystem.clk_domain.clock 500\n"
                "system.gpu.shaderActiveTicks 60499\nsystem.gpu.CUs0.totalCycles 100\n" END);
    assert_string_equal(text_at(summary, "regions.0.name"), "dump 1: warm-up");
    assert_int_equal(count_at(summary, "total.cycles"), 120);
    assert_int_equal(count_at(summary, "total.core_cycles"), 100);
    assert_near(number_at(summary, "total.seconds"), 60e-9, 1e-18);
}

static void two_runs_of_one_dump_each_are_refused(void **state) {
    (void)state;
    const char *first = dump(100, 100, "totalCycles 10\n"),
               *next = dump(300, 300, "totalCycles 25\n");
    first = replace_first(first, END, "hostSeconds 2.5\n" END);
    const char *later = replace_first(next, END, "hostSeconds 3.1\n" END);
    assert_int_equal(count_at(SUMMARY(text_printf("%s%s", first, later)), "total.cycles"), 25);
    assert_said(2, text_printf("%s%s", first, replace_first(later, "3.1", "1.9")), "a second run");
    assert_said(2, text_printf("%s%s", first, replace_all(later, "cpu2", "cpu3")), "a second run");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_system_dump_has_a_message_and_active_ticks),
        cmocka_unit_test(units_are_cores_and_dumps_are_regions),
        cmocka_unit_test(formulas_are_computed_again_not_averaged),
        cmocka_unit_test(shares_of_the_idle_cycles_add_up),
        cmocka_unit_test(old_names_mean_the_same),
        cmocka_unit_test(a_dump_that_was_not_reset_holds_only_its_own),
        cmocka_unit_test(an_unknown_rate_is_never_added),
        cmocka_unit_test(a_vector_may_be_one_line),
        cmocka_unit_test(statistics_may_come_from_any_console),
        cmocka_unit_test(what_is_wrong_is_named),
        cmocka_unit_test(the_full_view_shows_the_main_figures),
        cmocka_unit_test(a_longer_run_is_no_continuation_if_its_samples_are_others),
        cmocka_unit_test(units_may_have_any_owner_and_number),
        cmocka_unit_test(an_absurd_clock_is_no_clock),
        cmocka_unit_test(two_runs_of_one_dump_each_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
