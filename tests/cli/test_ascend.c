#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "tests/cli/edits.h"

static void repeats_add_up_with_ratios_weighted_by_cycles(void **state) {
    (void)state;
    json_t *summary = SUMMARY(sample_text("ascend_op_summary.csv"));
    json_t *fc1 = json_at(summary, "regions.0");
    assert_int_equal(count_at(fc1, "calls"), 2);
    assert_int_equal(count_at(fc1, "core_cycles"), 100000);
    assert_near(number_at(fc1, "seconds"), 55e-6, 1e-18);
    assert_near(number_at(fc1, "use.mac"), 0.8 * 0.8 + 0.2 * 0.3, 1e-12);
    assert_near(number_at(fc1, "counters.icache_miss_rate"), 0.8 * 0.002 + 0.2 * 0.012, 1e-12);
    assert_near(number_at(fc1, "memory_bound.pipes"), 0.66 / 0.7, 1e-12);
    assert_int_equal(count_at(fc1, "busy.mte2"), 66000);
    static const char *const UNKNOWN[] = {"cycles",  "exec",         "stall",
                                          "buckets", "unattributed", "memory_bound.buckets"};
    for (size_t i = 0; i < COUNT_OF(UNKNOWN); i++)
        assert_null_at(fc1, UNKNOWN[i]);
}

static void what_is_not_there_is_not_zero(void **state) {
    (void)state;
    const char *clean = sample_text("ascend_op_summary.csv");
    json_t *summary = SUMMARY(clean);
    assert_null_at(summary, "regions.3.memory_bound.pipes"); /* a copy, with a zero denominator */
    assert_string_equal(text_at(summary, "regions.3.verdict"), "memory");
    assert_null_at(summary, "regions.4.use.vec");
    assert_null_at(summary, "regions.4.core_cycles");
    assert_null_at(summary, "total.verdict"); /* most of the time has no counters */
    summary = SUMMARY(replace_first(clean, "80000,0.05", "80000,N/A"));
    assert_near(number_at(summary, "regions.0.use.vec"), 0.05, 1e-12);
    assert_said(0, replace_first(clean, "42.5", "N/A"), "no duration is given for 1 of the tasks");
}

static void each_ratio_refers_to_its_own_kind_of_core(void **state) {
    (void)state;
    json_t *summary = SUMMARY(sample_text("ascend_kernel_details.csv"));
    assert_null_at(summary, "regions.0.use.vec");
    assert_near(number_at(summary, "regions.1.memory_bound.pipes"), 0.8 / 0.2, 1e-12);
    json_t *mixed = json_at(summary, "regions.2");
    assert_near(number_at(mixed, "use.mac"), 0.5, 1e-12);
    assert_near(number_at(mixed, "use.mte2"), (0.4 * 180 + 0.1 * 360) / 540, 1e-12);
    assert_near(number_at(mixed, "counters.aic_mte2_ratio"), 0.4, 1e-12);
    assert_near(number_at(mixed, "memory_bound.pipes"), (0.4 * 180 + 0.1 * 360) / (0.6 * 360),
                1e-12);
}

static void tasks_group_by_type(void **state) {
    (void)state;
    const char *tasks = sample_path("ascend_op_summary.csv");
    json_t *summary = RUN_JSON("qprof", "summarize", tasks, "--json", "--group-by", "type");
    assert_string_equal(text_at(summary, "regions.0.name"), "MatMul");
    assert_int_equal(count_at(summary, "regions.0.calls"), 3);
    assert_near(number_at(summary, "regions.0.use.mac"), (64 + 6 + 28) / 140.0, 1e-12);
    assert_refused("no operator types", "qprof", "summarize", "--group-by", "type",
                   sample_path("gem5_stats.txt"));
}

static void durations_alone_rank_and_diff(void **state) {
    (void)state;
    write_text("base.csv", "Name,Duration(us)\nshort,1.5\nlong,30\nshort,2.5\n");
    write_text("new.csv", "Name,Duration(ns)\nshort,4000\nlong,45000\n");
    const char *table = RUN_OK("qprof", "summarize", "base.csv").out;
    assert_contains(strstr(table, "long"), "short ×2");
    json_t *diff = RUN_JSON("qprof", "diff", "base.csv", "new.csv", "--json");
    assert_near(number_at(diff, "regions.1.delta.seconds"), 15e-6, 1e-18);
    expect_status(1, RUN("qprof", "diff", "base.csv", "new.csv", "--fail-above", "40"));
}

static void a_row_may_be_a_core_or_a_block(void **state) {
    (void)state;
    json_t *cores = SUMMARY(sample_text("ascend_core_utilization.csv"));
    assert_int_equal(count_at(cores, "cores"), 2);
    assert_near(number_at(cores, "total.memory_bound.pipes"), 0.9, 1e-12);
    assert_near(number_at(cores, "total.per_core.0.memory_bound.pipes"), 1.5, 1e-12);
    assert_null_at(cores, "total.core_cycles");
    assert_null_at(cores, "total.busy");
    cores = SUMMARY("Core ID,mac_ratio,mte2_ratio,fixpipe_ratio\nCore0,0.5,0.25,0.1\n");
    assert_near(number_at(cores, "total.memory_bound.pipes"), 0.5, 1e-12);
    assert_near(number_at(cores, "total.use.fixpipe"), 0.1, 1e-12);

    json_t *blocks = SUMMARY(sample_text("ascend_pipe_utilization.csv"));
    assert_int_equal(count_at(blocks, "total.cycles"), 180000);
    assert_string_equal(text_at(blocks, "total.per_core.1.core_name"), "0:vector0");
    /* From the time columns: the ratios say 0.4 and 0.1. */
    assert_near(number_at(blocks, "total.per_core.0.use.mac"), 40.0 / 80, 1e-12);
    assert_near(number_at(blocks, "total.use.vec"), 10.0 / 20, 1e-12);
}

static void a_table_of_cores_is_drawn_core_by_core(void **state) {
    (void)state;
    const char *cores = sample_path("ascend_core_utilization.csv");
    write_text("other.csv", "Core ID,vec_ratio\nCore7,0.5\nCore1,0.25\n");
    RUN_OK("qprof", "plot", "breakdown", cores, "other.csv", "-o", "cores.gp");
    assert_contains(read_file("cores.gp", NULL), "Pipe use by core");
    assert_contains(read_file("cores.gp", NULL), "Core1");
}

static void the_table_shows_pipes_side_by_side(void **state) {
    (void)state;
    const char *tasks = sample_path("ascend_op_summary.csv");
    const char *table = RUN_OK("qprof", "summarize", tasks, "--all").out;
    assert_contains(table, "vec    mac  scalar   mte1   mte2   mte3  icache\n");
    assert_contains(table, "0.500  0.000   0.200  0.000  0.750  0.300   0.010\n");
    assert_contains(table, "53.5% of it in tasks without counters");
    const char *sheet = RUN_OK("qprof", "summarize", tasks, "--csv").out;
    assert_contains(sheet, "use.mte3,counters.icache_miss_rate,");
    assert_contains(sheet, ",0.5,0,0.2,0,0.75,0.3,0.01,");
}

static void any_way_of_saving_gives_the_same(void **state) {
    (void)state;
    const char *clean = sample_text("ascend_kernel_details.csv");
    const char *semicolons = replace_all(clean, ",", ";");
    const char *const FILES[] = {
        text_printf("\xEF\xBB\xBF%s", replace_all(clean, "\n", "\r\n")),
        semicolons,
        replace_all(semicolons, ".", ","),
        text_printf("sep=;\n%s", semicolons),
        replace_all(clean, ",", "\t"),
        replace_all(clean, ",", " ,\u00A0"),
        replace_all(replace_all(clean, "aic_", "AIC "), "Duration(us)", "task duration (µs)"),
        replace_all(replace_all(clean, "_ratio", "_exe_ratio"), "aic_mac", "aic_cube"),
        wrap_lines(clean, "extra,", ",more,"),
        text_printf("My profile, 2 January\n\n,,\n%s,,,\n\n", clean),
        replace_all(clean, "N/A", ""),
        wrap_lines(clean, "\033[32m", "\033[0m"),
        wrap_lines(replace_all(clean, ",", "\",\""), "\"", "\""),
        replace_all(clean, "0.75", "75%"),
        replace_all(clean, "144000", "\"144,000\""),
    };
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        assert_same_summary(FILES[i], clean);
    assert_same_summary("mac_ratio,Duration(us),Name\n0.5,2,a\n",
                        "Name,Duration(us),mac_ratio\na,2,0.5\n");
}

static void a_row_of_totals_is_no_task(void **state) {
    (void)state;
    static const char *const TABLES[] = {"Id,Name,Type,Duration(us)\n1,Sum,Sum,2\nTotal,,,2\n",
                                         "Name,Duration(us)\nSum,2\nTotal,2\n",
                                         "Name,Duration(us)\nSum,2\n,2\n",
                                         "Name,Duration(us)\nSum,2\n合计,2\n"};
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        assert_near(number_at(SUMMARY(TABLES[i]), "total.seconds"), 2e-6, 1e-18);
        assert_said(0, TABLES[i], "line 3: the row is a total");
    }
}

static void a_broken_counter_costs_only_the_counters(void **state) {
    (void)state;
    const char *broken =
        replace_first(sample_text("ascend_op_summary.csv"), "80000", "7000000000000");
    assert_said(0, broken, "line 2: total_cycles is \"7000000000000\"; that cannot fit");
    json_t *summary = SUMMARY(broken);
    assert_int_equal(count_at(summary, "regions.0.core_cycles"), 20000);
    assert_near(number_at(summary, "regions.0.seconds"), 55e-6, 1e-18);
    assert_near(number_at(summary, "regions.0.use.mac"), 0.3, 1e-12);
}

static void a_damaged_row_is_named_and_left_out(void **state) {
    (void)state;
    const char *clean = sample_text("ascend_op_summary.csv");
    struct result shifted = summarize_text(replace_first(clean, "Gelu,", ""));
    assert_contains(expect_status(3, shifted).err,
                    "line 3: the header has 16 cells and the row 15");
    assert_int_equal(count_at(parse_json(shifted.out), "total.core_cycles"), 165000 - 20000);
    assert_said(3, replace_first(clean, "Gelu,", "Ge,lu,"), "its columns are shifted");
    assert_said(3, text_before(clean, "107.0"),
                "line 7: the header has 16 cells and the row 3, so the file is cut");
    assert_said(3, replace_first(clean, "11.25", "#REF!"),
                "line 3: Task Duration(us) is \"#REF!\"");
    assert_said(3, replace_first(sample_text("ascend_pipe_utilization.csv"), "80.0,", ""),
                "line 2");
}

static void what_is_ambiguous_is_refused(void **state) {
    (void)state;
    const char *clean = sample_text("ascend_op_summary.csv");
    assert_said(2, text_printf("%s%s", clean, clean), "input:8: a second header");
    assert_said(2, "Name;Duration(us);mac_ratio\na;2,780;0.5\n", "\"2,780\"; that is ambiguous");
    assert_said(2, replace_first(clean, "(us)", "(days)"),
                "input:1: an Ascend table needs the columns");
    assert_said(2, "Duration(us),Name\n", "a header but no rows");
    assert_said(2, "Core ID,mac_ratio\nCore0,0.5\nCore0,0.5\n", "input:3: core Core0 comes twice");
}

static void random_tasks_give_the_naive_sums(void **state) {
    (void)state;
    enum { NAMES = 7 };
    struct {
        double cycles, counted, busy, microseconds;
    } sums[NAMES] = {{0}};
    struct buffer table = {0};
    uint64_t seed = 5;
    buffer_append_text(&table, "Op Name,Task Duration(us),total_cycles,mte2_ratio\n");
    for (unsigned row = 0; row < 20000; row++) {
        unsigned name = row < NAMES ? row : (unsigned)random_below(&seed, NAMES);
        unsigned cycles = (unsigned)random_below(&seed, 100000),
                 ratio = (unsigned)random_below(&seed, 1100);
        buffer_printf(&table, "t%u,%u.25,%u,", name, cycles / 1000, cycles);
        buffer_printf(&table, ratio < 1000 ? "0.%03u\n" : "N/A\n", ratio);
        sums[name].microseconds += floor(cycles / 1000.0) + 0.25;
        sums[name].cycles += cycles;
        sums[name].counted += ratio < 1000 ? cycles : 0;
        sums[name].busy += ratio < 1000 ? cycles * (ratio / 1000.0) : 0;
    }
    json_t *regions = json_at(SUMMARY(buffer_text(&table)), "regions");
    buffer_release(&table);
    for (size_t i = 0; i < NAMES; i++) {
        json_t *region = json_array_get(regions, i);
        assert_int_equal(count_at(region, "core_cycles"), (int64_t)sums[i].cycles);
        assert_near(number_at(region, "seconds"), sums[i].microseconds / 1e6, 1e-12);
        assert_near(number_at(region, "use.mte2"), sums[i].busy / sums[i].counted, 1e-12);
    }
}

static void memory_bound_is_the_quotient_of_the_ratios_shown(void **state) {
    (void)state;
    json_t *summary = SUMMARY("Name,Duration(us),total_cycles,vec_ratio,mte2_ratio\n"
                              "a,1,100,0.5,0.4\na,3,300,N/A,0.2\n");
    assert_near(number_at(summary, "total.memory_bound.pipes"), 0.25 / 0.5, 1e-12);
}

static void each_kind_of_core_gets_its_own_row(void **state) {
    (void)state;
    write_text("mixed.csv", "Name,Duration(us),aic_total_cycles,aic_mac_ratio,aic_mte2_ratio,"
                            "aiv_total_cycles,aiv_vec_ratio,aiv_mte2_ratio\n"
                            "a,1,100,0.9,0.2,900,0.05,0.3\n");
    const char *table = RUN_OK("qprof", "summarize", "mixed.csv", "--all").out;
    assert_contains(table, "3.22  mac 90%\n"); /* (20 + 270) / 90 */
    assert_contains(table, "\na\n  cube cores, 10%        –  0.900  0.200\n"
                           "  vector cores, 90%  0.050      –  0.300\n");
}

static void cycles_and_durations_never_weigh_together(void **state) {
    (void)state;
    const char *lacking = "Name,Duration(us),aic_total_cycles,aic_mte2_ratio,aiv_mte2_ratio\n"
                          "a,1,9000,0.2,0.4\n";
    assert_said(0, lacking, "no column of total cycles");
    assert_null_at(SUMMARY(lacking), "total.busy");
    assert_near(number_at(SUMMARY(lacking), "total.use.mte2"), 0.3, 1e-12);
    json_t *summed = SUMMARY("Name,Duration(us),aic_total_cycles,aiv_total_cycles,total_cycles\n"
                             "a,1,10,20,30\n");
    assert_int_equal(count_at(summed, "total.core_cycles"), 30);
}

static void other_groups_of_metrics_are_counters(void **state) {
    (void)state;
    json_t *counters = json_at(
        SUMMARY(
            "Name,Duration(us),aiv_total_cycles,aiv_ub_read_bw(GB/s),aiv_l0c_write_bw_cube(GB/s),"
            "aiv_vec_bank_cflt_ratio,aiv_r0_read_cache_hit\n"
            "a,1,100,400,8,0.1,7\na,3,300,80,N/A,0.5,5\n"),
        "total.counters");
    assert_near(number_at(counters, "aiv_ub_read_bw(GB/s)"), 160, 1e-9);
    assert_near(number_at(counters, "l0c_write_bw_cube(GB/s)"), 8, 1e-12);
    assert_near(number_at(counters, "vec_bank_cflt_ratio"), 0.4, 1e-12);
    assert_near(number_at(counters, "aiv_r0_read_cache_hit"), 12, 0);
}

static void a_shifted_row_is_seen_though_a_spreadsheet_filled_it_up(void **state) {
    (void)state;
    const char *header = "Name,Task Type,Start,Duration(us),total_cycles,vec_time(us),vec_ratio\n"
                         "a,AI_CORE,9,2,100,0.5,\n";
    assert_int_equal(count_at(SUMMARY(header), "total.core_cycles"), 100);
    assert_said(3, text_printf("%sb,11,2,100,1,0.25,\n", header),
                "line 3: the row's figures do not fit");
    assert_said(3, text_printf("%sb,11,2,100,1,0.25,N/A\n", header), "columns are shifted");
    assert_said(3, text_printf("%sb,AI_CORE,2,100,0.5,0.25,\n", header), "columns are shifted");
}

static void several_devices_are_never_added_silently(void **state) {
    (void)state;
    const char *one = "Device_id,Op Name,Task Duration(us)\n0,卷积,1\n0,池化,2\n";
    assert_lacks(summarize_text(one).err, "devices");
    assert_string_equal(text_at(SUMMARY(one), "regions.1.name"), "池化");
    assert_said(0, text_printf("%s1,卷积,1\n", one), "several devices are added together");
}

static void the_table_is_short_and_rounds_no_share_to_nothing(void **state) {
    (void)state;
    const char *tasks = "Name,Duration(us),vec_ratio\n";
    for (int i = 1; i <= 30; i++)
        tasks = text_printf("%st%d,%d,0.004\n", tasks, i, i);
    const char *table = RUN_OK("qprof", "summarize", write_text("many.csv", tasks)).out;
    assert_contains(table, "all 30 regions");
    assert_contains(table, "\nt7 ");
    assert_lacks(table, "\nt6 ");
    assert_contains(table, "vec 0.4%\n");
    assert_lacks(RUN_OK("qprof", "summarize", "many.csv", "--top", "30").out, "left out");
}

static void statistics_and_other_columns_are_read(void **state) {
    (void)state;
    json_t *summary =
        SUMMARY("OP Type,Core Type,Count,Total Time(us)\nA,AI_CORE,3,30\nA,MIX_AIC,2,50\n");
    assert_int_equal(count_at(summary, "regions.0.calls"), 5);
    assert_near(number_at(summary, "total.seconds"), 80e-6, 1e-15);
    summary = SUMMARY(
        "block_id,aiv_total_cycles,aiv_vec_int16_ratio,aiv_vec_fops\n0,100,0.2,7\n1,300,0.6,8\n");
    assert_near(number_at(summary, "total.counters.vec_fops"), 15, 0);
    assert_near(number_at(summary, "total.counters.vec_int16_ratio"), 0.5, 1e-12);
    summary = SUMMARY("Core ID,read_local_l2_hit\nCore0,4\nCore1,6\nAverage,5\n");
    assert_near(number_at(summary, "total.counters.read_local_l2_hit"), 10, 0);
    assert_said(0, "Name,Duration(us),aicore_time(us),total_cycles,mac_ratio\na,50,300,900,0.1\n",
                "broken");
}

static void the_busiest_pipe_is_one_kind_of_cores(void **state) {
    (void)state;
    const char *mixed = summarize_text("Name,Duration(us),aic_total_cycles,aic_mac_ratio,aic_mte2_"
                                       "ratio,aiv_total_cycles,aiv_vec_ratio,aiv_mte2_ratio\n"
                                       "a,50,1000,0.2,0.9,3000,0.05,0.05\n")
                            .out;
    assert_contains(mixed, "\"pipe\"");
    assert_null(strstr(mixed, "idle_pipes"));
    assert_null(strstr(summarize_text("block_id,aic_cube_ratio\n0,0.1\n").out, "idle_pipes"));
}

static void collectives_pair_whatever_their_groups_numbers(void **state) {
    (void)state;
    write_text("base.csv", "Name,Duration(us)\nhcom_send__123_0_1,10\nhcom_send__456_0_1,30\n");
    write_text("new.csv", "Name,Duration(us)\nhcom_send__900_0_1,11\nhcom_send__007_0_1,35\n");
    json_t *diff = RUN_JSON("qprof", "diff", "base.csv", "new.csv", "--json");
    assert_int_equal(json_array_size(json_at(diff, "regions")), 2);
    assert_near(number_at(diff, "regions.1.delta.seconds"), 5e-6, 1e-18);
}

static void a_padded_row_is_told_by_its_pipes(void **state) {
    (void)state;
    const char *header = "Name,Duration(us),aicore_time(us),total_cycles,vec_time(us),vec_ratio,"
                         "mte2_time(us),mte2_ratio,memory_bound\n"
                         "a,5,4,4000,1,0.25,2,0.5,N/A\n";
    assert_near(number_at(SUMMARY(header), "total.use.mte2"), 0.5, 0);
    /* Without the vec ratio, and without the core time of a task that has no vector work. */
    assert_said(3, text_printf("%sb,5,4,4000,1,2,0.5,2,N/A\n", header), "line 3: the row's");
    assert_said(3, text_printf("%sb,5,4000,0,0,2,0.5,0,\n", header), "line 3: the row's");
}

static void a_percent_sign_under_a_title_in_percent_changes_nothing(void **state) {
    (void)state;
    const char *plain = "OP Type,Count,Total Time(us),Ratio(%)\nGemm,1,3,75\nNorm,1,1,25\n";
    assert_near(number_at(SUMMARY(plain), "regions.0.counters.Ratio(%)"), 75, 0);
    assert_same_summary(replace_first(plain, "75", "75%"), plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(collectives_pair_whatever_their_groups_numbers),
        cmocka_unit_test(the_busiest_pipe_is_one_kind_of_cores),
        cmocka_unit_test(statistics_and_other_columns_are_read),
        cmocka_unit_test(repeats_add_up_with_ratios_weighted_by_cycles),
        cmocka_unit_test(what_is_not_there_is_not_zero),
        cmocka_unit_test(each_ratio_refers_to_its_own_kind_of_core),
        cmocka_unit_test(tasks_group_by_type),
        cmocka_unit_test(durations_alone_rank_and_diff),
        cmocka_unit_test(a_row_may_be_a_core_or_a_block),
        cmocka_unit_test(a_table_of_cores_is_drawn_core_by_core),
        cmocka_unit_test(the_table_shows_pipes_side_by_side),
        cmocka_unit_test(any_way_of_saving_gives_the_same),
        cmocka_unit_test(a_row_of_totals_is_no_task),
        cmocka_unit_test(a_broken_counter_costs_only_the_counters),
        cmocka_unit_test(a_damaged_row_is_named_and_left_out),
        cmocka_unit_test(what_is_ambiguous_is_refused),
        cmocka_unit_test(random_tasks_give_the_naive_sums),
        cmocka_unit_test(memory_bound_is_the_quotient_of_the_ratios_shown),
        cmocka_unit_test(each_kind_of_core_gets_its_own_row),
        cmocka_unit_test(cycles_and_durations_never_weigh_together),
        cmocka_unit_test(other_groups_of_metrics_are_counters),
        cmocka_unit_test(a_shifted_row_is_seen_though_a_spreadsheet_filled_it_up),
        cmocka_unit_test(several_devices_are_never_added_silently),
        cmocka_unit_test(the_table_is_short_and_rounds_no_share_to_nothing),
        cmocka_unit_test(a_padded_row_is_told_by_its_pipes),
        cmocka_unit_test(a_percent_sign_under_a_title_in_percent_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
