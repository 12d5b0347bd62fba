#include <string.h>

#include "tests/cli/sketch.h"

#define GATE(...) RUN("qprof", "diff", "--fail-above", "10", __VA_ARGS__)

static int pack(void **state) {
    (void)state;
    sketch("base.qtr",
           "[net [conv MAC=400 ~EXT_LOAD=300 +ext_load_bytes=900 ] [pool COMPUTE=100 ] BRANCH=20 ] "
           "[old COMPUTE=150 ] .=30",
           "clock_ghz=1 ocm_bytes=2MB ext_read_gbps=24");
    sketch("new.qtr",
           "[fresh COMPUTE=60 ] "
           "[net [conv MAC=410 ~EXT_LOAD=50 +ext_load_bytes=300 ] [pool COMPUTE=100 ] BRANCH=25 ] "
           "~DRAIN=131",
           "clock_ghz=1 ocm_bytes=2097152 ext_read_gbps=96");
    return 0;
}

static void expect_row(const json_t *row, const char *path, const char *status, int64_t delta,
                       int64_t own) {
    assert_string_equal(text_at(row, "path"), path);
    assert_string_equal(text_at(row, "status"), status);
    assert_int_equal(count_at(row, "delta.core_cycles"), delta);
    assert_int_equal(count_at(row, "own_core_cycles"), own);
}

static void the_changes_are_those_worked_out_by_hand(void **state) {
    (void)state;
    json_t *diff = RUN_JSON("qprof", "diff", "base.qtr", "new.qtr", "--json");
    assert_int_equal(count_at(diff, "total.delta.cycles"), 776 - 970);
    assert_near(number_at(diff, "total.percent"), -20, 1e-12);
    assert_near(number_at(diff, "total.speedup"), 1.25, 1e-12);
    assert_int_equal(count_at(diff, "total.delta.buckets.compute"), 60 - 150 + 5 + 131);
    assert_int_equal(count_at(diff, "total.delta.stall.EXT_LOAD"), -250);
    assert_int_equal(count_at(diff, "total.delta.amounts.ext_load_bytes"), -600);
    expect_row(json_at(diff, "regions.0"), "net", "matched", -235, 5);
    assert_string_equal(text_at(diff, "regions.0.cause.name"), "BRANCH");
    expect_row(json_at(diff, "regions.1"), "net/conv", "matched", -240, -240);
    assert_string_equal(text_at(diff, "regions.1.cause.name"), "EXT_LOAD");
    expect_row(json_at(diff, "regions.2"), "net/pool", "matched", 0, 0);
    expect_row(json_at(diff, "regions.3"), "old", "removed", -150, -150);
    expect_row(json_at(diff, "regions.4"), "fresh", "added", 60, 60);
    assert_true(json_is_null(json_at(diff, "regions.4.percent")));
    assert_int_equal(count_at(diff, "outside.own_core_cycles"), 131);
    assert_int_equal(json_object_size(json_at(diff, "settings")), 1);
    assert_string_equal(text_at(diff, "settings.ext_read_gbps.new"), "96");
}

static void the_table_leads_with_the_headline_and_ranks_the_regions(void **state) {
    (void)state;
    const char *table = RUN_OK("qprof", "diff", "base.qtr", "new.qtr").out;
    static const char HEADLINE[] = "970 → 776 cycles: -194 (-20.0%), 1.25× faster\n";
    assert_memory_equal(table, HEADLINE, sizeof HEADLINE - 1);
    static const char *const IN_ORDER[] = {"Main cause: EXT_LOAD stall",
                                           "Settings: ext_read_gbps 24 → 96\n",
                                           "\nRegions that changed most\n",
                                           "\nnet/conv ",
                                           "\nold ",
                                           "\n(outside any region) ",
                                           "\nfresh ",
                                           "\nnet * ",
                                           "Added: fresh",
                                           "Removed: old",
                                           "\nCore cycles by bucket\n",
                                           "\ndata_external ",
                                           "\ncompute ",
                                           "\nmac ",
                                           "\nEXT_LOAD ",
                                           "\nCOMPUTE ",
                                           "\nTotals\n",
                                           "\next_load_bytes "};
    const char *rest = table;
    for (size_t i = 0; i < COUNT_OF(IN_ORDER); i++) {
        assert_contains(rest, IN_ORDER[i]);
        rest = strstr(rest, IN_ORDER[i]);
    }
    assert_lacks(table, "net/pool");
    assert_contains(RUN_OK("qprof", "diff", "base.qtr", "new.qtr", "--top", "2", "--markdown").out,
                    "| (3 more) |  |  |  | +196 |");
    const char *csv = RUN_OK("qprof", "diff", "base.qtr", "new.qtr", "--csv").out;
    assert_contains(csv, ",base,new,delta,speedup,cause.kind,cause.name,cause.delta\n");
    assert_contains(csv, "\ntotal,,,matched,cycles,,970,776,-194,1.25,stall,EXT_LOAD,-250\n");
    assert_contains(csv, "\nregion,net/conv,net/conv,matched,stall,EXT_LOAD,300,50,-250,");
}

static void what_did_not_change_has_no_row(void **state) {
    (void)state;
    assert_string_equal(strstr(RUN_OK("qprof", "diff", "base.qtr", "base.qtr").out, "\n\nNo"),
                        "\n\nNo region changed.\n");
    const char *table =
        RUN_OK("qprof", "diff", sketch("a.qtr", "[a @U=9 @V=9 MAC=99000 ~DIV=900 ~LOAD=100 ]", ""),
               sketch("b.qtr", "[a @U=9 @V=8 MAC=99000 ~DIV=900 ~LOAD=103 ]", ""), "--markdown")
            .out;
    assert_contains(table, "+3 (+0.003%)");
    assert_contains(table, "| (2 unchanged) | 99,900 | 99,900 | 0 |");
    assert_contains(table, "| (1 unchanged) | 900 | 900 | 0 |");
    assert_contains(table, "| V |");
    assert_lacks(table, "| U |");
    assert_lacks(table, "| mac |");
}

static void a_filter_confines_the_tables_but_not_the_total(void **state) {
    (void)state;
    json_t *diff = RUN_JSON("qprof", "diff", "base.qtr", "new.qtr", "--json", "-r", "conv");
    assert_int_equal(json_array_size(json_at(diff, "regions")), 1);
    assert_int_equal(count_at(diff, "total.delta.cycles"), -194);
    const char *table = RUN_OK("qprof", "diff", "base.qtr", "new.qtr", "-r", "conv").out;
    assert_contains(table, "700 → 460 cycles");
    assert_lacks(table, "DRAIN");
}

static void a_slash_in_a_name_is_no_nesting(void **state) {
    (void)state;
    json_t *diff = RUN_JSON("qprof", "diff", sketch("flat.qtr", "[a/b MAC=5 ]", ""),
                            sketch("deep.qtr", "[a [b MAC=7 ] ]", ""), "--json");
    expect_row(json_at(diff, "regions.0"), "a/b", "removed", -5, -5);
    expect_row(json_at(diff, "regions.1"), "a", "added", 7, 0);
    expect_row(json_at(diff, "regions.2"), "a/b", "added", 7, 7);
    assert_contains(text_at(diff, "notes.0"), "--match order");
}

static void order_pairs_the_innermost_regions(void **state) {
    (void)state;
    json_t *diff = RUN_JSON(
        "qprof", "diff", sketch("four.qtr", "[x MAC=500 ] [y MAC=80 ] [z MAC=150 ] [w MAC=7 ]", ""),
        "base.qtr", "--match", "order", "--json");
    expect_row(json_at(diff, "regions.0"), "x", "matched", 200, 200);
    assert_string_equal(text_at(diff, "regions.0.new.path"), "net/conv");
    expect_row(json_at(diff, "regions.1"), "y", "matched", 20, 20);
    expect_row(json_at(diff, "regions.3"), "w", "removed", -7, -7);
    assert_int_equal(count_at(diff, "outside.own_core_cycles"), 20);
    assert_string_equal(text_at(diff, "outside.cause.name"), "BRANCH");
    assert_refused("name|order", "qprof", "diff", "base.qtr", "new.qtr", "--match", "size");
}

static void other_clocks_compare_time_and_other_cores_are_named(void **state) {
    (void)state;
    sketch("slow.qtr", "[a MAC=1000 ]", "clock_ghz=1");
    sketch("fast.qtr", "[a MAC=600 ~EXT_LOAD=600 ] | [a MAC=400 ]", "clock_ghz=2");
    json_t *diff = RUN_JSON("qprof", "diff", "slow.qtr", "fast.qtr", "--json", "--fail-above", "0");
    assert_string_equal(text_at(diff, "basis"), "seconds");
    assert_near(number_at(diff, "total.percent"), -40, 1e-9);
    assert_int_equal(count_at(diff, "total.delta.cycles"), 200);
    assert_int_equal(count_at(diff, "total.delta.core_cycles"), 600);
    const char *table = RUN_OK("qprof", "diff", "slow.qtr", "fast.qtr").out;
    assert_contains(table, "Time 1.00 µs → 600 ns: -400 ns (-40.0%), 1.67× faster");
    assert_contains(table, "1 core in the base and 2 in the new run");
    assert_contains(table, "-40.0%  -400 ns           +600  EXT_LOAD");
    table = RUN_OK("qprof", "diff", "slow.qtr", sketch("bare.qtr", "[a MAC=900 ]", "")).out;
    assert_contains(table, "1,000 → 900 cycles");
    assert_contains(table, "The new run has no clock, so cycles are compared");
}

static void work_that_moves_between_cores_is_a_cause(void **state) {
    (void)state;
    const char *table =
        RUN_OK("qprof", "diff", sketch("even.qtr", "[a MAC=100 ] | [a MAC=100 ]", ""),
               sketch("uneven.qtr", "[a MAC=135 ] | [a MAC=45 ]", ""))
            .out;
    assert_contains(table, "Main cause: work moved between cores");
    assert_contains(table, "-20  imbalance 1.00 → 1.50");
    table = RUN_OK("qprof", "diff", "even.qtr",
                   sketch("uneven.qtr", "[a MAC=150 ] | [a MAC=50 ~DIV=1 ]", ""))
                .out;
    assert_contains(table, "Main cause: work moved between cores");
    table = RUN_OK("qprof", "diff", sketch("one.qtr", "[a MAC=200 ] | [b ]", ""), "even.qtr").out;
    assert_contains(table, "cores 1 → 2");
}

static void the_gate_passes_up_to_its_very_limit(void **state) {
    (void)state;
    sketch("1000.qtr", "[a MAC=500 ] [b MAC=500 ]", "");
    sketch("1070.qtr", "[a MAC=600 ] [b MAC=470 ]", "");
    assert_contains(RUN_OK("qprof", "diff", "1000.qtr", "1070.qtr", "--fail-above", "7%").out,
                    "Gate passed");
    struct result result =
        expect_status(1, RUN("qprof", "diff", "1000.qtr", "1070.qtr", "--fail-above", "6.99"));
    assert_contains(result.out, "Gate FAILED");
    RUN_OK("qprof", "diff", "1000.qtr", "1070.qtr", "--fail-above", "0", "-r", "b");
    result = expect_status(
        1, RUN("qprof", "diff", "1000.qtr", "1070.qtr", "--fail-above", "10", "-r", "*", "--json"));
    assert_int_equal(count_at(parse_json(result.out), "gate.checked"), 2);
    assert_string_equal(text_at(parse_json(result.out), "gate.failures.0"), "a");
    assert_refused("'c'", "qprof", "diff", "1000.qtr", "1070.qtr", "--fail-above", "10", "-r", "b",
                   "-r", "c");
}

static void the_gate_does_not_pass_what_it_cannot_compare(void **state) {
    (void)state;
    RUN_OK("qtrace", "pack", write_text("none.csv", "core,kind,name,cycle,value\n"), "-o",
           "none.qtr");
    assert_contains(expect_status(2, GATE("base.qtr", "none.qtr")).err, "no work at all");
    assert_contains(expect_status(1, GATE("base.qtr", "new.qtr", "-r", "fresh")).out,
                    "Region fresh (added)");
    assert_contains(expect_status(1, GATE("base.qtr", "new.qtr", "-r", "old")).out,
                    "Region old (not in the new run)");
    expect_status(0, GATE("base.qtr", "new.qtr", "-r", "[on]??"));
    assert_contains(expect_status(1, GATE("base.qtr", "new.qtr", "-r", "net", "-r", "old")).out,
                    "1 of 2 regions did not meet the limit of +10% in cycles");
    expect_status(1, GATE(sketch("empty.qtr", "[a ]", ""), "new.qtr"));
    expect_status(0, GATE("empty.qtr", "empty.qtr"));
    size_t size;
    const char *bytes = read_file("new.qtr", &size);
    write_bytes("cut.qtr", bytes, size - 1);
    assert_contains(expect_status(3, GATE("base.qtr", "cut.qtr")).out, "Gate NOT PASSED");
    expect_status(3, GATE("cut.qtr", "base.qtr"));
}

static void the_gate_holds_added_regions_to_those_removed(void **state) {
    (void)state;
    sketch("before.qtr", "[net [conv1 MAC=100 ] [conv2 MAC=100 ] ]", "");
    sketch("moved.qtr", "[model [conv1 MAC=100 ] [conv2 MAC=120 ] ]", "");
    assert_contains(expect_status(0, GATE("before.qtr", "moved.qtr", "-r", "conv*")).out,
                    "4 are in only one of the runs");
    expect_status(1, GATE("before.qtr", "moved.qtr", "-r", "conv2"));
    sketch("renamed.qtr", "[net [conv1 MAC=10 ] [conv_2 MAC=111 ] ]", "");
    expect_status(1, GATE("before.qtr", "renamed.qtr", "-r", "conv*"));
}

static void the_gate_checks_every_region_that_a_glob_names(void **state) {
    (void)state;
    sketch("outer.qtr", "[conv_block [conv1 MAC=100 ] [pool MAC=100 ] ]", "");
    sketch("inner.qtr", "[conv_block [conv1 MAC=150 ] [pool MAC=50 ] ]", "");
    assert_contains(expect_status(1, GATE("outer.qtr", "inner.qtr", "-r", "conv*")).out,
                    "1. Region conv_block/conv1, 100 → 150");
    expect_status(0, GATE("outer.qtr", "inner.qtr", "-r", "conv_*"));
}

static void the_largest_counts_do_not_wrap(void **state) {
    (void)state;
    sketch("huge.qtr", "[a MAC=9223372036854775807 ]", "");
    sketch("tiny.qtr", "[a ]", "");
    json_t *diff = RUN_JSON("qprof", "diff", "huge.qtr", "tiny.qtr", "--json");
    assert_int_equal(count_at(diff, "regions.0.delta.exec.MAC"), -INT64_MAX);
    assert_contains(RUN_OK("qprof", "diff", "huge.qtr", "tiny.qtr").out,
                    "9,223,372,036,854,775,807 → 0 cycles: -9,223,372,036,854,775,807");
#define ONLY(total, exec)                                                                          \
    "[{\"name\": \"default\", \"data\": {\"TotalCycles\": " total                                  \
    ", \"ExecCycles\": {\"MAC\": " exec "}, \"StallCycles\": {}}}]"
    assert_refused("64 bits", "qprof", "diff",
                   write_text("over.json", ONLY("0", "9000000000000000000")),
                   write_text("under.json", ONLY("9000000000000000000", "0")));
}

static void the_gate_by_order_misses_no_cycle(void **state) {
    (void)state;
    sketch("before.qtr", "[a [x MAC=10 ] ]", "clock_ghz=1");
    sketch("after.qtr", "[a [y MAC=10 ] BRANCH=90 ]", "clock_ghz=1");
    assert_contains(
        expect_status(2, GATE("before.qtr", "after.qtr", "--match", "order", "-r", "a")).err,
        "'a' has cycles outside its innermost regions");
    expect_status(0, GATE("before.qtr", "after.qtr", "--match", "order", "-r", "x"));
    expect_status(0, GATE("before.qtr", "before.qtr", "--match", "order", "-r", "a"));
}

static void order_pairs_at_the_depth_where_the_counts_agree(void **state) {
    (void)state;
    sketch("flat.qtr", "[p MAC=1 ] [q MAC=20 ] [r MAC=300 ]", "");
    sketch("deep.qtr", "[a MAC=2 ] [b [c [x MAC=10 ] [y MAC=12 ] ] [d MAC=303 ] ]", "");
    json_t *diff = RUN_JSON("qprof", "diff", "flat.qtr", "deep.qtr", "--match", "order", "--json");
    assert_int_equal(json_array_size(json_at(diff, "regions")), 3);
    for (int i = 0; i < 3; i++)
        assert_int_equal(count_at(diff, text_printf("regions.%d.delta.cycles", i)), i + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_pairs_at_the_depth_where_the_counts_agree),
        cmocka_unit_test(the_changes_are_those_worked_out_by_hand),
        cmocka_unit_test(the_table_leads_with_the_headline_and_ranks_the_regions),
        cmocka_unit_test(a_filter_confines_the_tables_but_not_the_total),
        cmocka_unit_test(a_slash_in_a_name_is_no_nesting),
        cmocka_unit_test(order_pairs_the_innermost_regions),
        cmocka_unit_test(other_clocks_compare_time_and_other_cores_are_named),
        cmocka_unit_test(work_that_moves_between_cores_is_a_cause),
        cmocka_unit_test(the_gate_passes_up_to_its_very_limit),
        cmocka_unit_test(the_gate_does_not_pass_what_it_cannot_compare),
        cmocka_unit_test(what_did_not_change_has_no_row),
        cmocka_unit_test(the_gate_holds_added_regions_to_those_removed),
        cmocka_unit_test(the_gate_checks_every_region_that_a_glob_names),
        cmocka_unit_test(the_gate_by_order_misses_no_cycle),
        cmocka_unit_test(the_largest_counts_do_not_wrap),
    };
    return cmocka_run_group_tests(tests, pack, NULL);
}
