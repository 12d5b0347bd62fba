#include "tests/cli/edits.h"

static void a_trace_has_the_same_measures(void **state) {
    (void)state;
    const char *events = read_file(source_path("samples/events.csv"), NULL);
    write_text("events.csv",
               replace_first(events, "0,exec",
                             "0,busy,PE_ARRAY,40,16\n0,amount,vector_ops,40,960\n0,exec"));
    RUN_OK("qtrace", "pack", "events.csv");
    json_t *layer = json_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json"), "regions.0");
    assert_near(number_at(layer, "counters.ipc"), 200.0 / 320, 1e-12);
    assert_near(number_at(layer, "counters.vpc"), 3, 1e-12);
    assert_near(number_at(layer, "counters.inbound_ratio"), 120.0 / 320, 1e-12);
    assert_near(number_at(layer, "counters.vec_ratio"), 0.05, 1e-12);
    assert_near(number_at(layer, "use.DMA_IN"), 120.0 / 320, 1e-12);
    assert_null(json_at(layer, "counters.mac_ratio"));
    const char *table = RUN_OK("qprof", "summarize", "run.qtr", "--all", "--counters").out;
    assert_contains(table, "Pipe ratios: inbound 37.5%, vector 5.0%");
    assert_contains(table, "DMA_IN    inbound          120  37.5%");
    assert_contains(table, "layer1       0.625000    3       0.375000   0.050000");
}

static void a_region_that_its_units_outlive_has_no_ratios(void **state) {
    (void)state;
    RUN_OK(
        "qtrace", "pack",
        write_text("events.csv",
                   "core,kind,name,cycle,value\n0,begin,a,0,\n0,busy,DMA_IN,0,50\n0,end,a,10,\n"));
    json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    assert_null_at(summary, "regions.0.use.DMA_IN");
    assert_null_at(summary, "regions.0.counters.inbound_ratio");
    assert_near(number_at(summary, "total.use.DMA_IN"), 1, 0);
}

static void the_glob_is_optional(void **state) {
    (void)state;
    const char *file = write_text("stats.txt", sample_text("gem5_stats.txt"));
    const char *all = RUN_OK("qprof", "summarize", file, "--counters").out;
    assert_contains(all, "Whole run");
    assert_contains(all, "completedWfs");
    assert_string_equal(RUN_OK("qprof", "summarize", "--counters", file).out, all);
    assert_string_equal(RUN_OK("qprof", "summarize", "--counters", "--top", "60", file).out, all);
    assert_contains(RUN_PIPED(file, "qprof", "summarize", "--counters", "-").out, "completedWfs");
    const char *some = RUN_OK("qprof", "summarize", "--counters", "LDS*", file).out;
    assert_contains(some, "ldsBankAccesses");
    assert_lacks(some, "completedWfs");
    assert_string_equal(RUN_OK("qprof", "summarize", "--counters=LDS*", file).out, some);
    json_t *summary = RUN_JSON("qprof", "summarize", file, "--counters", "?pc", "--json");
    assert_int_equal(json_object_size(json_at(summary, "total.counters")), 2);
    assert_refused("no counter's name matches 'x*'", "qprof", "summarize", file, "--counters",
                   "x*");
}

static void many_counters_stand_one_to_a_row(void **state) {
    (void)state;
    const char *file = write_text("stats.txt", sample_text("gem5_stats.txt"));
    assert_contains(
        RUN_OK("qprof", "summarize", file, "--counters", "--per-core", "--region", "dump 2").out,
        "dump 2     core 0     core 1\n");
    assert_contains(RUN_OK("qprof", "summarize", file, file, "--counters").out,
                    "stats.txt  stats.txt\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_has_the_same_measures),
        cmocka_unit_test(a_region_that_its_units_outlive_has_no_ratios),
        cmocka_unit_test(the_glob_is_optional),
        cmocka_unit_test(many_counters_stand_one_to_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
