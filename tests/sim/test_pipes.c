/* Decoupled pipes. Every expected figure is worked out by hand. */
#include "analyze/metrics/roofline.h"
#include "analyze/metrics/verdict.h"
#include "tests/sim/simulated.h"

/* Core 0 is a cube core, and cores 1 and 2 are vector cores. Dispatch takes a cycle. */
static const char MACHINE[] =
    "{\"clock_ghz\": 1, \"cores\": 1, \"flag_depth\": 2, \"vector_peak\": 8,"
    " \"mac_types\": [\"fp16\"], \"mac_peaks\": {\"fp16\": 100},"
    " \"core_types\": {"
    "  \"cube\": {\"main\": \"mac\", \"pipes\": [\"scalar\", \"mte2\", \"mte1\", \"mac\"]},"
    "  \"vector\": {\"count\": 2, \"main\": \"vec\","
    "              \"pipes\": [\"scalar\", \"mte2\", \"vec\", \"mte3\"]}},"
    " \"pipes\": {\"scalar\": {}, \"mte2\": {}, \"mte1\": {}, \"mac\": {}, \"vec\": {}, \"mte3\": "
    "{}},"
    " \"transfers\": {\"in\": {\"bytes_per_cycle\": 10, \"amount\": \"ext_load_bytes\"},"
    "               \"hit\": {\"bytes_per_cycle\": 10, \"amount\": \"l2_load_bytes\"},"
    "               \"out\": {\"bytes_per_cycle\": 10, \"amount\": \"ext_store_bytes\"}},"
    " \"classes\": {\"launch\": {\"stall\": \"LAUNCH\"},"
    "  \"load\": {\"pipe\": \"mte2\", \"transfer\": \"in\"}, \"move\": {\"pipe\": \"mte1\"},"
    "  \"store\": {\"pipe\": \"mte3\", \"transfer\": \"out\"},"
    "  \"mmad\": {\"pipe\": \"mac\", \"exec\": \"MAC\"},"
    "  \"vadd\": {\"pipe\": \"vec\", \"exec\": \"COMPUTE\", \"vector\": true}}}";

static struct trial trial_of(const char *text, const char *const *settings) {
    write_text("pipes.json", MACHINE);
    return (struct trial){.text = text, .machine = "pipes.json", .settings = settings};
}

static const struct profile *on_cube(const char *text, const char *const *settings) {
    return simulate(trial_of(text_printf("cores cube\n%send\n", text), settings));
}

static int64_t stall(const struct profile *profile, const char *name) {
    return measured(profile, WHOLE_RUN, EVENT_STALL, name);
}

static int64_t busy(const struct profile *profile, const char *name) {
    return measured(profile, WHOLE_RUN, EVENT_BUSY, name);
}

#define HAND_OVER(from, to) "set " from " " to " 0\nwait " from " " to " 0\n"

static void pipes_overlap_unless_a_flag_orders_them(void **state) {
    (void)state;
    /* The load runs from 1 to 101, and the product from 2 to 32. */
    const struct profile *profile = on_cube("load 1000\nmmad macs=3000 type=fp16\n", NULL);
    assert_int_equal(total_cycles(profile), 101);
    assert_int_equal(measured(profile, WHOLE_RUN, EVENT_EXEC, "MAC"), 30);
    assert_int_equal(stall(profile, "scalar"), 2);
    assert_int_equal(stall(profile, "mte2"), 69);
    assert_int_equal(busy(profile, "mte2"), 100);
    assert_int_equal(busy(profile, "scalar"), 2);
    assert_int_equal(total_amount(profile, "macs"), 3000);
    assert_int_equal(total_amount(profile, "macs.fp16"), 3000);
    assert_int_equal(total_amount(profile, "ext_load_bytes"), 1000);

    profile = on_cube("load 1000\n" HAND_OVER("mte2", "mac") "mmad cycles=30\n", NULL);
    assert_int_equal(total_cycles(profile), 131);
    assert_int_equal(stall(profile, "scalar"), 1);
    assert_int_equal(stall(profile, "mte2"), 100);
}

static void start_up_holds_a_pipe_and_latency_does_not(void **state) {
    (void)state;
    const char *text = "load 100\nload 100\n" HAND_OVER("mte2", "mac") "mmad cycles=5\n";
    const struct profile *profile = on_cube(text, WORDS("classes.load.startup=7"));
    assert_int_equal(total_cycles(profile), 1 + 2 * 17 + 5);
    assert_int_equal(busy(profile, "mte2"), 34);
    profile = on_cube(text, WORDS("classes.load.latency=7"));
    assert_int_equal(total_cycles(profile), 1 + 20 + 7 + 5);
    assert_int_equal(busy(profile, "mte2"), 20);
}

static void a_full_queue_holds_up_the_other_pipes(void **state) {
    (void)state;
    const char *text = "repeat 3\nload 100\nend\nmmad cycles=100\n";
    assert_int_equal(total_cycles(on_cube(text, NULL)), 4 + 100);
    /* The third load is dispatched once the first has ended, at 11. */
    const struct profile *profile = on_cube(text, WORDS("pipes.mte2.depth=2"));
    assert_int_equal(total_cycles(profile), 11 + 2 + 100);
    assert_int_equal(stall(profile, "mte2"), 9);
}

static const char *buffered(unsigned buffers, uint64_t passes) {
    return text_printf(
        "repeat %u\nset mac mte2 0\nend\nrepeat %ju\nwait mac mte2 0\nload 400\n" HAND_OVER(
            "mte2", "mac") "mmad cycles=60\nset mac mte2 0\nend\n",
        buffers, (uintmax_t)passes);
}

/* The loops are too long to run without skipping. */
static void a_second_buffer_hides_the_loads(void **state) {
    (void)state;
    const int64_t passes = 1000000000000;
    assert_int_equal(total_cycles(on_cube(buffered(1, passes), NULL)), 1 + passes * (40 + 60));
    const struct profile *profile = on_cube(buffered(2, passes), NULL);
    assert_int_equal(total_cycles(profile), 1 + 40 + passes * 60);
    assert_int_equal(stall(profile, "mte2"), 40);
}

static void a_wait_is_blamed_on_what_held_the_awaited_pipe(void **state) {
    (void)state;
    const struct profile *profile =
        on_cube("load 1000\n" HAND_OVER("mte2", "mte1") "move cycles=20\n" HAND_OVER(
                    "mte1", "mac") "mmad cycles=5\n",
                NULL);
    assert_int_equal(total_cycles(profile), 1 + 100 + 20 + 5);
    assert_int_equal(stall(profile, "scalar"), 2);
    assert_int_equal(stall(profile, "mte2"), 99);
    assert_int_equal(stall(profile, "mte1"), 20);
}

static void the_dispatcher_can_wait_and_launch(void **state) {
    (void)state;
    const struct profile *profile = on_cube(
        "launch cycles=500\nload 100\n" HAND_OVER("mte2", "scalar") "move cycles=3\n", NULL);
    assert_int_equal(total_cycles(profile), 1 + 500 + 1 + 10 + 1 + 3);
    assert_int_equal(stall(profile, "LAUNCH"), 500);
    assert_int_equal(busy(profile, "scalar"), 3);
}

static int64_t cycles_of(const char *text, const char *const *settings) {
    return total_cycles(simulate(trial_of(text, settings)));
}

static void cores_share_the_levels_that_they_use(void **state) {
    (void)state;
    const char *const *levels = WORDS("dram_gbps=12", "l2_gbps=24");
    assert_int_equal(cycles_of("cores 0\nload 1200\nend\n", levels), 1 + 120);
    assert_int_equal(cycles_of("cores vector\nload 1200\nend\n", levels), 1 + 200);
    assert_int_equal(cycles_of("load 1200\n", levels), 1 + 300);
    assert_int_equal(cycles_of("load 1200\n", WORDS("dram_gbps=12", "dram_efficiency=0.5")),
                     1 + 600);
    assert_int_equal(cycles_of("load 1200 transfer=hit\n", levels), 1 + 150);
    /* The cube core reads from L2, so it takes none of the others' DRAM. */
    assert_int_equal(
        cycles_of("cores 0\nload 1200 transfer=hit\nend\ncores 1-2\nload 1200\nend\n", levels),
        1 + 200);
    /* Two pipes of a core draw on one share. */
    assert_int_equal(cycles_of("cores vector\nload 1200\nstore 1200\nend\n", levels), 1 + 400);
    /* A store that must wait does not hold up a later load: that ends at 402, and the store runs
     * from 1,001. */
    assert_int_equal(cycles_of("cores vector\nvadd cycles=1000\n" HAND_OVER(
                                   "vec", "mte3") "store 1200\nload 1200\nend\n",
                               levels),
                     1001 + 200);
}

static double ratio(const struct profile *profile, const char *region, const char *key) {
    return rates_by_key(profile, &profile->regions.items[region_named(profile, region)].row, key);
}

static const char *verdict_in(const struct profile *profile, const char *name) {
    const struct region *region = &profile->regions.items[region_named(profile, name)];
    return verdict_key(verdict_of(profile, region, &region->row));
}

/* The cube core takes 100 cycles, and then the vector cores 200. */
static const char IN_TURN[] = "region all\nregion product\ncores cube\nload 190\n" HAND_OVER(
    "mte2", "mac") "mmad macs=8000 type=fp16\nend\nsync\nend\n"
                   "region sum\ncores vector\nload 1490\n" HAND_OVER(
                       "mte2", "vec") "vadd ops=400\nend\nsync\nend\nend\n";

static void a_pipe_is_rated_against_the_cores_that_have_it(void **state) {
    (void)state;
    const struct profile *profile = simulate(trial_of(IN_TURN, NULL));
    const struct row *whole = profile_total(profile);
    assert_int_equal(whole->cycles, 300);
    assert_int_equal(whole->core_cycles, 100 + 2 * 200);
    assert_int_equal(metrics_breakdown(profile, whole).unattributed, 0);
    assert_int_equal(metrics_breakdown(profile, whole).buckets[BUCKET_DATA_EXTERNAL], 19 + 2 * 149);
    assert_near(whole->imbalance, 1, 1e-12);
    assert_near(ratio(profile, "product", "mac_ratio"), 0.8, 1e-12);
    assert_near(ratio(profile, "product", "mte2_ratio"), 0.19, 1e-12);
    assert_true(isnan(ratio(profile, "product", "vec_ratio")));
    assert_near(ratio(profile, "all", "mac_ratio"), 0.8, 1e-12);
    assert_near(ratio(profile, "all", "vec_ratio"), 0.25, 1e-12);
    assert_near(ratio(profile, "all", "mte2_ratio"), (19 + 2 * 149) / 500.0, 1e-12);
    uint32_t sum = region_named(profile, "sum");
    assert_near(metrics_memory_bound(profile, &profile->regions.items[sum].row).pipes, 149 / 50.0,
                1e-12);
    assert_near(roofline_of_region(profile, WHOLE_RUN).use[RESOURCE_MAC], 80 / 300.0, 1e-12);
    assert_near(roofline_of_region(profile, WHOLE_RUN).use[RESOURCE_VECTOR], 50 / 300.0, 1e-12);
    assert_string_equal(verdict_in(profile, "product"), "mac");
    assert_string_equal(verdict_in(profile, "sum"), "memory");
    /* Without the sum's wait, the run would take 151 of its 300 cycles. */
    const char *summary = expect_status(0, RUN("qprof", "summarize", "trial.qtr")).out;
    assert_contains(summary, "1.99× faster");
    assert_lacks(summary, "mbalance");
}

static void only_cores_of_one_type_can_be_out_of_balance(void **state) {
    (void)state;
    const char *text =
        "region both\ncores cube\nload 9990\nend\ncores vector\nvadd cycles=99\nend\n%ssync\nend\n";
    const struct profile *profile = simulate(trial_of(text_printf(text, ""), NULL));
    assert_int_equal(stall(profile, "OTHER_CORES"), 2 * 900);
    assert_near(profile_total(profile)->imbalance, 1, 1e-12);
    assert_string_equal(verdict_in(profile, "both"), "memory");
    assert_lacks(expect_status(0, RUN("qprof", "summarize", "trial.qtr")).out, "mbalance");

    profile = simulate(trial_of(text_printf(text, "cores 2\nvadd cycles=800\nend\n"), NULL));
    assert_int_equal(stall(profile, "CORE_SYNC"), 800);
    assert_int_equal(stall(profile, "OTHER_CORES"), 2 * 100);
    assert_near(profile_total(profile)->imbalance, (1000 + 2 * 900) / (1000 + 100 + 900.0), 1e-12);
    assert_contains(expect_status(0, RUN("qprof", "summarize", "trial.qtr")).out, "Imbalance");
}

static void views_by_site_agree_with_the_summary(void **state) {
    (void)state;
    simulate(trial_of(IN_TURN, NULL));
    const char *sites = expect_status(0, RUN("qprof", "hotspots", "trial.qtr", "--csv")).out;
    assert_contains(sites, "load 1490,2,2,0.004,"); /* on two cores, of 500 core cycles */
    assert_lacks(sites, "IDLE");
    const char *units = expect_status(0, RUN("qprof", "pipeline", "trial.qtr")).out;
    assert_contains(units, "80.0%\n");
    assert_contains(units, "25.0%\n");
}

/* Twice the cores share DRAM, at 2.5 bytes a cycle for each vector core. */
static void a_sweep_gives_what_a_trace_does(void **state) {
    (void)state;
    const char *table = expect_status(0, RUN("qtrace", "sweep", write_text("turn.qasm", IN_TURN),
                                             "-m", write_text("pipes.json", MACHINE), "--set",
                                             "dram_gbps=10", "--vary", "cores=1,2", "--csv"))
                            .out;
    assert_contains(table, text_printf(",%d,", 100 + 1 + 298 + 50));
    assert_contains(table, text_printf(",%d,", 1 + 38 + 80 + 1 + 596 + 50));
    assert_contains(table, "memory");
}

static void misused_flags_and_pipes_are_clear_errors(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"load 1\ncores 0\nwait mte2 mac 3\nend\n",
         ":3: wait mte2 mac 3: the pipes would deadlock: mac waits for flag 3 from mte2"},
        {"cores 0\nset mac mte2 0\nrepeat 1000000000\nload 1\nwait mac mte2 0\nend\nend\n",
         ":5: wait mac mte2 0: the pipes would deadlock"},
        {"load 1\nset scalar mte2 0\nkernel\nwait scalar mte2 0\n", "would deadlock"},
        {"load 1\nrepeat 3\nset scalar mte2 1\nend\n", "is set more than 2 times"},
        {"load 1\nmmad cycles=1\n", ":2: vector cores have no pipe mac"},
        {"load 1\ncores 0-1\nset vec mte2 0\nend\n", ":3: cube cores have no pipe vec"},
        {"load 1\nset mte2 mte9 0\n", "no pipe \"mte9\""},
        {"load 1\nset mte2 mac\n", "a flag is the pipe that sets it"},
        {"load 1\nload\n", "load needs a size"},
        {"load 1\nlaunch 4\n", "takes no size"},
        {"load 1\nlod 4\n", "unknown instruction \"lod\"; the machine's classes are launch, load"},
        {"load 1\ncores scalar\nend\n", "not one of the machine's core_types"},
        {"cores 0\nmmad macs=101 type=fp16 cycles=1\nend\n", "these MACs take 2 cycles"},
        {"cores 0\nmmad macs=100\nend\n", "needs a type="},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_refused(CASES[i][1], "qtrace", "record", write_text("bad.qasm", CASES[i][0]), "-m",
                       write_text("pipes.json", MACHINE));
}

static void keys_that_would_have_no_effect_are_refused(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"classes.load.blocks=true", "classes.load: \"blocks\" is for a machine without"},
        {"classes.load.stall=X", "blamed on the class's pipe"},
        {"classes.load.pipe=scalar", "scalar dispatches"},
        {"classes.move.pipe=mac", "\"exec\" is missing"},
        {"classes.launch.transfer=in", "\"transfer\" needs a \"pipe\""},
        {"core_types.cube.main=vec", "core_types.cube: \"main\" must be one of its"},
        {"transfers.in.port=DMA", "has no \"port\""},
        {"transfers.in.rate=dram_gbps", "give one"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(refusal(trial_of("load 1\n", WORDS(CASES[i][0]))), CASES[i][1]);
    assert_contains(
        refusal((struct trial){.text = "nop\n", .settings = WORDS("classes.alu.pipe=vec")}),
        "\"pipe\" is for a machine with \"pipes\"");
    assert_contains(refusal((struct trial){.text = IN_TURN}), "is for a machine with pipes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pipes_overlap_unless_a_flag_orders_them),
        cmocka_unit_test(start_up_holds_a_pipe_and_latency_does_not),
        cmocka_unit_test(a_full_queue_holds_up_the_other_pipes),
        cmocka_unit_test(a_second_buffer_hides_the_loads),
        cmocka_unit_test(a_wait_is_blamed_on_what_held_the_awaited_pipe),
        cmocka_unit_test(the_dispatcher_can_wait_and_launch),
        cmocka_unit_test(cores_share_the_levels_that_they_use),
        cmocka_unit_test(a_pipe_is_rated_against_the_cores_that_have_it),
        cmocka_unit_test(only_cores_of_one_type_can_be_out_of_balance),
        cmocka_unit_test(views_by_site_agree_with_the_summary),
        cmocka_unit_test(a_sweep_gives_what_a_trace_does),
        cmocka_unit_test(misused_flags_and_pipes_are_clear_errors),
        cmocka_unit_test(keys_that_would_have_no_effect_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
