/* Diffs of vendors' profiles: numbered regions, durations, pipes and counters. */
#include "tests/cli/sketch.h"

static void numbered_regions_are_aligned_by_content(void **state) {
    (void)state;
    static const unsigned BASE[][2] = {{900, 100}, {50, 400}, {3000, 0}, {10, 70}};
    static const unsigned NEW[][2] = {{900, 110}, {7000, 7000}, {50, 300}, {3100, 0}, {10, 70}};
    sketch_numbered("base.json", BASE, COUNT_OF(BASE));
    sketch_numbered("new.json", NEW, COUNT_OF(NEW));
    json_t *diff = RUN_JSON("qprof", "diff", "base.json", "new.json", "--json");
    static const int64_t DELTAS[] = {10, -100, 100, 0, 14000};
    for (size_t i = 0; i < COUNT_OF(DELTAS); i++)
        assert_int_equal(count_at(diff, text_printf("regions.%zu.delta.cycles", i)), DELTAS[i]);
    assert_string_equal(text_at(diff, "regions.1.new.path"), "region: 3 / 5");
    assert_string_equal(text_at(diff, "regions.4.path"), "region: 2 / 5");
    assert_string_equal(text_at(diff, "regions.4.status"), "added");
    const char *table = RUN_OK("qprof", "diff", "new.json", "base.json").out;
    assert_contains(table, "aligned by content");
    assert_contains(table, "Removed: region: 2 / 5\n");
    assert_contains(table, "\nregion: 3 / 5 → #2 ");
    assert_contains(RUN_OK("qprof", "diff", "base.json", sketch("run.qtr", "[conv MAC=5 ]", ""),
                           "--match", "order")
                        .out,
                    "\n#1 → conv ");
}

/* Every region changes a little, so that nothing can be paired just for being equal. */
static void thousands_of_regions_are_aligned(void **state) {
    (void)state;
    enum { REGIONS = 2000 };
    static unsigned base[REGIONS][2], new[2 * REGIONS][2];
    static size_t places[REGIONS];
    uint64_t seed = 7;
    size_t count = 0;
    for (size_t i = 0; i < REGIONS; i++) {
        if (i % 100 == 3) {
            new[count][0] = 1;
            new[count++][1] = 500000;
        }
        for (size_t k = 0; k < 2; k++) {
            base[i][k] = 1000 + (unsigned)random_below(&seed, 50000);
            new[count][k] = base[i][k] + 1 + (unsigned)random_below(&seed, 5);
        }
        places[i] = i % 500 == 250 ? 0 : ++count;
    }
    json_t *diff =
        RUN_JSON("qprof", "diff", sketch_numbered("base.json", (const unsigned(*)[2])base, REGIONS),
                 sketch_numbered("new.json", (const unsigned(*)[2]) new, count), "--json");
    for (size_t i = 0; i < REGIONS; i++) {
        const json_t *row = json_array_get(json_at(diff, "regions"), i);
        if (places[i] == 0)
            assert_string_equal(text_at(row, "status"), "removed");
        else
            assert_string_equal(text_at(row, "new.path"),
                                text_printf("region: %zu / %zu", places[i], count));
    }
}

#define TASKS "Op Name,OP Type,Task Duration(us),total_cycles,vec_ratio,mte2_ratio\n"

static void tasks_are_compared_by_duration_with_their_pipes(void **state) {
    (void)state;
    write_text("base.csv", TASKS "add1,Add,40,1000,0.3,0.9\nadd2,Add,10,1000,0.2,0.1\n"
                                 "sync,Wait,50,N/A,N/A,N/A\n");
    write_text("new.csv", TASKS "add1,Add,20,500,0.6,0.4\nadd2,Add,10,1000,N/A,0.1\n"
                                "sync,Wait,50,N/A,N/A,N/A\nsync,Wait,30,N/A,N/A,N/A\n");
    json_t *diff = RUN_JSON("qprof", "diff", "base.csv", "new.csv", "--json", "--fail-above", "10");
    assert_string_equal(text_at(diff, "basis"), "seconds");
    assert_near(number_at(diff, "total.percent"), 10, 1e-9);
    assert_true(json_is_null(json_at(diff, "total.delta.stall")));
    assert_int_equal(count_at(diff, "regions.0.delta.busy.mte2"), -700);
    assert_string_equal(text_at(diff, "regions.0.cause.name"), "mte2");
    assert_near(number_at(diff, "regions.0.use.vec.delta"), 0.3, 1e-12);
    assert_true(json_is_null(json_at(diff, "regions.1.delta.busy.vec")));
    assert_true(json_is_null(json_at(diff, "regions.2.delta.core_cycles")));
    const char *table = RUN_OK("qprof", "diff", "base.csv", "new.csv").out;
    assert_contains(table, "Largest change: sync, 50.0 µs → 80.0 µs");
    assert_contains(table, "calls 1 → 2");
    expect_status(1, RUN("qprof", "diff", "base.csv", "new.csv", "--fail-above", "9"));
    diff = RUN_JSON("qprof", "diff", "base.csv", "new.csv", "--json", "--group-by", "type");
    assert_string_equal(text_at(diff, "regions.0.path"), "Add");
    assert_near(number_at(diff, "regions.0.percent"), -40, 1e-9);
}

static void a_pipe_that_another_source_lacks_is_unknown_there(void **state) {
    (void)state;
    write_text("base.csv", TASKS "add,Add,40,1000,0.3,0.9\n");
    sketch("run.qtr", "[add @DMA_IN=5 MAC=9 ]", "clock_ghz=1");
    json_t *diff = RUN_JSON("qprof", "diff", "base.csv", "run.qtr", "--json");
    assert_true(json_is_null(json_at(diff, "total.delta.busy.mte2")));
    assert_true(json_is_null(json_at(diff, "total.delta.busy.DMA_IN")));
    assert_true(json_is_null(json_at(diff, "regions.0.cause")));
}

static void blocks_are_compared_in_cycles_unless_their_clocks_differ(void **state) {
    (void)state;
#define BLOCKS "block_id,sub_block_id,aiv_time(us),aiv_total_cycles,aiv_vec_ratio\n0,vector0,"
    write_text("base.csv", BLOCKS "10,18000,0.5\n");
    write_text("longer.csv", BLOCKS "20,36000,0.5\n");
    write_text("slower.csv", BLOCKS "20,18000,0.5\n");
    assert_contains(RUN_OK("qprof", "diff", "base.csv", "longer.csv").out,
                    "18,000 → 36,000 cycles");
    assert_contains(
        expect_status(1, RUN("qprof", "diff", "base.csv", "slower.csv", "--fail-above", "50")).out,
        "The clocks differ (1.8 and 0.9 GHz)");
}

static void a_task_that_loses_its_duration_is_no_gain(void **state) {
    (void)state;
    write_text("base.csv", TASKS "a,Add,40,1000,0.3,0.9\nb,Add,10,1000,0.2,0.1\n");
    write_text("new.csv", TASKS "a,Add,40,1000,0.3,0.9\nb,Add,N/A,N/A,N/A,N/A\n");
    const char *table =
        expect_status(1, RUN("qprof", "diff", "base.csv", "new.csv", "--fail-above", "5")).out;
    assert_contains(table, "1. Region b, 10.0 µs → –");
    assert_lacks(table, "(outside");
    RUN_OK("qprof", "diff", "new.csv", "new.csv", "--fail-above", "0");

    write_text("new.csv",
               TASKS "a,Add,9,1000,0.3,0.9\na,Add,N/A,N/A,N/A,N/A\nb,Add,10,1000,0.2,0.1\n");
    table = expect_status(1, RUN("qprof", "diff", "base.csv", "new.csv", "--fail-above", "5")).out;
    assert_contains(table, "no duration for 1 of its calls");
    expect_status(1, RUN("qprof", "diff", "base.csv", "new.csv", "--fail-above", "5", "-r", "a"));
    RUN_OK("qprof", "diff", "base.csv", "new.csv", "--fail-above", "5", "-r", "b");
}

static void ratios_alone_are_compared_but_cannot_be_gated(void **state) {
    (void)state;
    write_text("base.csv", "Core ID,vec_ratio,mte2_ratio\nCore0,0.2,0.5\n");
    write_text("new.csv", "Core ID,vec_ratio,mte2_ratio\nCore0,0.7,0.5\n");
    assert_contains(RUN_OK("qprof", "diff", "base.csv", "new.csv").out, "20.0%    70.0%   +50.0");
    assert_refused("needs cycles or time", "qprof", "diff", "base.csv", "new.csv", "--fail-above",
                   "5");
}

static void cycles_and_durations_need_a_clock_between_them(void **state) {
    (void)state;
    const char *tasks = write_text("tasks.csv", "Name,Type,Duration(us)\na,Add,2\n");
    sketch("run.qtr", "[a MAC=1000 ]", "");
    assert_refused("clock_ghz", "qprof", "diff", "run.qtr", tasks);
    json_t *diff = RUN_JSON("qprof", "diff", "run.qtr", tasks, "--set", "clock_ghz=1", "--json");
    assert_near(number_at(diff, "regions.0.percent"), 100, 1e-9);

    const char *kernel = write_text("kernel.s", "v_add_f32 v0, v1, v2\n");
    RUN_OK("qtrace", "record", kernel, "--machine", "gfx1010");
    assert_refused("give the clock with --set clock_ghz", "qprof", "diff", "run.qtr", tasks);
    RUN_OK("qtrace", "record", kernel, "--machine", "gfx1010", "--set", "clock_ghz=1");
    RUN_OK("qprof", "diff", "run.qtr", tasks);
}

static void counters_are_compared_when_asked_for(void **state) {
    (void)state;
    sketch("base.qtr", "[a MAC=100 +instructions=50 +vector_ops=10 ]", "");
    sketch("new.qtr", "[a MAC=80 +instructions=60 +vector_ops=8 ]", "");
    json_t *diff = RUN_JSON("qprof", "diff", "base.qtr", "new.qtr", "--json", "--counters", "i*");
    assert_int_equal(json_object_size(json_at(diff, "total.counters")), 1);
    assert_near(number_at(diff, "regions.0.counters.ipc.delta"), 0.25, 0);
    const char *table = RUN_OK("qprof", "diff", "base.qtr", "new.qtr").out;
    assert_lacks(table, "IPC");
    assert_contains(RUN_OK("qprof", "diff", "base.qtr", "new.qtr", "--counters").out, "\nipc ");
    assert_contains(RUN_OK("qprof", "diff", "base.qtr", "new.qtr", "--counters", "--csv").out,
                    "\ntotal,,,matched,counter,vpc,0.1,0.1,0,1.25,exec,MAC,-20\n");
}

static void any_two_samples_can_be_compared(void **state) {
    (void)state;
    static const char *const SAMPLES[] = {
        "ascend_core_utilization.csv", "ascend_kernel_details.csv", "ascend_pipe_utilization.csv",
        "chimera_console.log",         "chimera_profile.json",      "gem5_stats.txt"};
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        const char *base = sample_path(SAMPLES[i]);
        assert_lacks(RUN_OK("qprof", "diff", base, base).out, "Main cause");
        for (size_t k = 0; k < i; k++) {
            const char *new = sample_path(SAMPLES[k]);
            assert_contains(RUN_OK("qprof", "diff", base, new, "--set", "clock_ghz=1").out, new);
            RUN_JSON("qprof", "diff", new, base, "--set", "clock_ghz=1", "--json", "--counters");
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbered_regions_are_aligned_by_content),
        cmocka_unit_test(thousands_of_regions_are_aligned),
        cmocka_unit_test(tasks_are_compared_by_duration_with_their_pipes),
        cmocka_unit_test(a_pipe_that_another_source_lacks_is_unknown_there),
        cmocka_unit_test(blocks_are_compared_in_cycles_unless_their_clocks_differ),
        cmocka_unit_test(a_task_that_loses_its_duration_is_no_gain),
        cmocka_unit_test(ratios_alone_are_compared_but_cannot_be_gated),
        cmocka_unit_test(cycles_and_durations_need_a_clock_between_them),
        cmocka_unit_test(counters_are_compared_when_asked_for),
        cmocka_unit_test(any_two_samples_can_be_compared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
