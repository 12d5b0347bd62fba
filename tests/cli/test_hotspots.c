/* qprof hotspots and qprof pipeline, on a user's own trace whose figures are counted by hand. */
#include <qtrace.h>

#include "format/trace/trace.h"
#include "tests/support/run.h"

/* Core 0 runs a set-up and two passes of a loop; core 1 runs four passes, with no wait. */
static const char *record_two_cores(void) {
    write_text("events.csv", "core,kind,name,cycle,value,site,waits_for\n"
                             "0,exec,ALU,0,2,set up,\n"
                             "0,begin,loop,2,,,\n"
                             "0,exec,MEM,2,1,k.c:7: load,\n"
                             "0,busy,port,2,6,k.c:7: load,\n"
                             "0,stall,DATA,3,5,k.c:8: add,k.c:7: load\n"
                             "0,exec,ALU,8,1,k.c:8: add,\n"
                             "0,exec,MEM,9,1,k.c:7: load,\n"
                             "0,busy,port,9,4,k.c:7: load,\n"
                             "0,stall,DATA,10,3,k.c:8: add,k.c:7: load\n"
                             "0,exec,ALU,13,1,k.c:8: add,\n"
                             "0,end,loop,14,,,\n"
                             "0,stall,IDLE,16,4,,\n"
                             "1,begin,loop,0,,,\n"
                             "1,exec,ALU,0,1,k.c:8: add,\n"
                             "1,exec,ALU,1,1,k.c:8: add,\n"
                             "1,exec,ALU,2,1,k.c:8: add,\n"
                             "1,exec,ALU,3,1,k.c:8: add,\n"
                             "1,end,loop,4,,,\n");
    RUN_OK("qtrace", "pack", "events.csv", "-o", "own.qtr");
    return "own.qtr";
}

static void hotspots_ranks_sites_and_names_what_they_wait_for(void **state) {
    (void)state;
    const json_t *json = RUN_JSON("qprof", "hotspots", record_two_cores(), "--json");
    assert_int_equal(count_at(json, "cycles"), 20);
    assert_int_equal(count_at(json, "core_cycles"), 24);
    assert_int_equal(count_at(json, "unattributed"), 2);
    assert_int_equal(count_at(json, "instructions"), 9);
    assert_true(json_is_true(json_at(json, "instructions_are_slices")));
    assert_int_equal(count_at(json, "sites.0.line"), 8);
    assert_string_equal(text_at(json, "sites.0.text"), "add");
    assert_int_equal(count_at(json, "sites.0.executions"), 6);
    assert_int_equal(count_at(json, "sites.0.cycles"), 14);
    assert_int_equal(count_at(json, "sites.0.stall.DATA"), 8);
    assert_string_equal(text_at(json, "sites.0.waits_for.0.site"), "k.c:7: load");
    assert_int_equal(count_at(json, "sites.0.waits_for.0.times"), 2);
    assert_true(json_is_null(json_at(json, "sites.1.site")));
    assert_true(json_is_null(json_at(json, "sites.2.line")));
    assert_int_equal(count_at(json, "sites.3.caused"), 8);

    const char *table = RUN_OK("qprof", "hotspots", "own.qtr", "--top", "1").out;
    assert_contains(table, "waits for k.c:7: load");
    assert_contains(table, "3 more, with 33.3% of the cycles");
    assert_contains(
        RUN_OK("qprof", "hotspots", "own.qtr", "--csv", "--core", "0").out,
        "waits_for,stall.DATA,stall.IDLE\nk.c:8: add,2,10,0.5,2,8,0,DATA,k.c:7: load,8,0\n");
}

static void iterations_come_from_each_cores_executions(void **state) {
    (void)state;
    const char *trace = record_two_cores();
    assert_int_equal(count_at(RUN_JSON("qprof", "pipeline", trace, "--json"), "iterations"), 1);
    const json_t *json = RUN_JSON("qprof", "pipeline", trace, "--json", "--region", "lo*");
    assert_int_equal(count_at(json, "iterations"), 2);
    assert_true(json_is_true(json_at(json, "iterations_are_inferred")));
    assert_near(number_at(json, "cycles_per_iteration"), (12 + 4) / 4.0, 0);
    assert_near(number_at(json, "ipc"), 8 / 16.0, 0);
    assert_near(number_at(json, "units.port.per_iteration"), 10 / 4.0, 0);
    assert_near(number_at(json, "units.port.use"), 10 / 16.0, 0);
    assert_near(number_at(json, "sites.0.pressure.port"), 5, 0);
    assert_int_equal(count_at(json, "timeline.0.issue"), 2);
    assert_contains(RUN_OK("qprof", "pipeline", trace, "--csv", "--region", "loop").out,
                    "pressure.port\n(iteration),2,16,2.5\nk.c:7: load,2,2,5\n");
}

static void the_iterations_that_were_recorded_are_not_guessed(void **state) {
    (void)state;
    write_text("k.qasm", "region four\nrepeat 4\nadd r0, r1, r2\nend\nend\n"
                         "region six\nrepeat 6\nadd r0, r1, r2\nend\nend\n");
    RUN_OK("qtrace", "record", "k.qasm", "--iterations", "3");
    const char *page = RUN_OK("qprof", "pipeline", "run.qtr").out;
    assert_contains(page, "\n3 iterations, each of 10 instructions");
    assert_contains(page, "--region picks one, such as 'four' or 'six'");
    assert_contains(RUN_OK("qprof", "pipeline", "run.qtr", "--region", "six").out,
                    "\n18 iterations (inferred from the executions)");
}

static void units_head_their_columns_if_their_names_fit(void **state) {
    (void)state;
    assert_contains(RUN_OK("qprof", "pipeline", record_two_cores()).out, "per execution  port\n");
    write_text("wide.csv", text_printf("core,kind,name,cycle,value,site\n0,exec,A,0,1,a\n"
                                       "0,busy,u%070d,0,1,a\n",
                                       7));
    RUN_OK("qtrace", "pack", "wide.csv");
    const char *page = RUN_OK("qprof", "pipeline", "run.qtr").out;
    assert_contains(page, "per execution  [0]\n");
    assert_contains(page, " 1 instruction (exec slices), IPC 1.000; stalled for 0.0% of the time");
}

static void a_region_that_a_unit_outlives_has_no_use(void **state) {
    (void)state;
    write_text("ahead.csv",
               "core,kind,name,cycle,value,site\n0,begin,ahead,0,,\n0,exec,A,0,1,fetch\n"
               "0,busy,port,0,8,fetch\n0,end,ahead,1,,\n");
    RUN_OK("qtrace", "pack", "ahead.csv");
    assert_near(number_at(RUN_JSON("qprof", "pipeline", "run.qtr", "--json"), "units.port.use"), 1,
                0);
    const json_t *json = RUN_JSON("qprof", "pipeline", "run.qtr", "--json", "--region", "ahead");
    assert_true(json_is_null(json_at(json, "units.port.use")));
    assert_near(number_at(json, "units.port.per_iteration"), 8, 0);
}

static void the_timeline_has_a_character_for_each_cycle(void **state) {
    (void)state;
    const char *page = RUN_OK("qprof", "pipeline", record_two_cores()).out;
    assert_contains(page, "    0  II        .");
    assert_contains(page, "    2  . Iuuuuu  .");
    assert_contains(page, "    8  .  =====I .");
    assert_contains(page, "   16  .         .     ====.");
    assert_contains(page, "(IDLE)");
    write_text("k.s", "v_nop\nv_rcp_f32 v0, v1\nv_mov_b32 v2, v0");
    RUN_OK("qtrace", "record", "k.s", "--machine", "gfx1010");
    assert_contains(RUN_OK("qprof", "pipeline", "run.qtr").out,
                    "3: v_mov_b32 v2, v0      9    2\n");
}

static void a_timeline_goes_on_past_work_that_began_before_it(void **state) {
    (void)state;
    assert_contains(
        RUN_OK("qprof", "pipeline", record_two_cores(), "--from", "4", "--top", "1").out,
        "It goes on with --from 9;");
}

static void a_window_cuts_the_figures_at_its_edges(void **state) {
    (void)state;
    const char *trace = record_two_cores();
    const json_t *json =
        RUN_JSON("qprof", "pipeline", trace, "--json", "--from", "5", "--to", "11");
    assert_int_equal(count_at(json, "core_cycles"), 6);
    assert_int_equal(count_at(json, "instructions"), 2);
    assert_int_equal(count_at(json, "units.port.busy"), 3 + 2);
    assert_true(json_is_null(json_at(json, "sites.0.pressure.port")));
    assert_true(json_is_null(json_at(json, "iterations")));
    json =
        RUN_JSON("qprof", "pipeline", trace, "--json", "--core", "1", "--from", "1", "--top", "2");
    assert_int_equal(count_at(json, "timeline_core"), 1);
    assert_true(json_is_true(json_at(json, "timeline_cut")));
    assert_int_equal(count_at(json, "cycles"), 2);
    assert_string_equal(
        RUN_OK("qprof", "pipeline", trace, "--csv", "--from", "13", "--to", "14").out,
        "row,core,kind,name,cycle,value,site,waits_for\n0,0,exec,ALU,13,1,k.c:8: add,\n");
}

/* One region of several blocks, with a slice at every hundredth cycle and a gap after each. */
static void record_long_trace(void) {
    qtrace_writer *writer = qtrace_open("long.qtr", NULL, NULL);
    qtrace_core *core = qtrace_get_core(writer, 0);
    qtrace_id work = qtrace_define(writer, QTRACE_EXEC, "COMPUTE");
    qtrace_id site = qtrace_define(writer, QTRACE_SITE, "step");
    uint64_t seed = 1, cycle = 0;
    qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, "all"), 0);
    for (; cycle < 20000000; cycle += 100)
        qtrace_slice_at(core, work, cycle, 1 + random_below(&seed, 90), site, 0);
    qtrace_end(core, cycle);
    require(qtrace_close(writer, NULL));
}

static void a_window_may_start_or_end_between_two_blocks(void **state) {
    (void)state;
    record_long_trace();
    struct error error;
    struct source source;
    struct trace trace;
    assert_ok(source_open(&source, "long.qtr", &error) && trace_open(&trace, &source, &error));
    require(trace.catalog.blocks.count > 1);
    int gap = (int)trace.catalog.blocks.items[1].summary.first_cycle - 5;
    trace_close(&trace);
    source_close(&source);
    for (int from = gap - 1000; from <= gap; from += 1000) {
        const char *first = text_printf("%d", from), *end = text_printf("%d", from + 1000);
        const json_t *whole =
            RUN_JSON("qprof", "hotspots", "long.qtr", "--json", "--from", first, "--to", end);
        const json_t *region = RUN_JSON("qprof", "hotspots", "long.qtr", "--json", "--from", first,
                                        "--to", end, "-r", "all");
        assert_int_equal(count_at(whole, "cycles"), 1000);
        assert_int_equal(count_at(region, "cycles"), 1000);
    }
}

static void damage_outside_a_window_is_never_read(void **state) {
    (void)state;
    record_long_trace();
    size_t size;
    char *bytes = read_file("long.qtr", &size);
    bytes[size / 2] ^= 1;
    write_bytes("long.qtr", bytes, size);

    RUN_OK("qprof", "pipeline", "long.qtr", "--from", "1000");
    RUN_OK("qprof", "hotspots", "long.qtr", "--from", "19999000");
    assert_contains(expect_status(3, RUN("qprof", "hotspots", "long.qtr")).err, "is missing");
    const json_t *json =
        parse_json(expect_status(3, RUN("qprof", "pipeline", "long.qtr", "--json")).out);
    assert_true(json_is_false(json_at(json, "complete")));
    assert_true(json_is_null(json_at(json, "iterations")));
}

static void a_site_of_any_text_stays_text_within_the_page(void **state) {
    (void)state;
    write_text("odd.csv",
               text_printf("core,kind,name,cycle,value,site\n0,exec,A,123456789012,1,=\033[2J\n"
                           "0,busy,U,123456789012,1,=\033[2J\n0,exec,A,123456789013,1,%0300d\n",
                           7));
    RUN_OK("qtrace", "pack", "odd.csv", "-o", "odd.qtr");
    static const char *const COMMANDS[] = {"hotspots", "pipeline"};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        const char *page = RUN_OK("qprof", COMMANDS[i], "odd.qtr").out;
        assert_lacks(page, "\033");
        for (size_t columns = 0; *page; page++) {
            columns = *page == '\n' ? 0 : columns + ((*page & 0xc0) != 0x80);
            assert_in_range(columns, 0, 100);
        }
        assert_contains(RUN_OK("qprof", COMMANDS[i], "odd.qtr", "--csv").out, "'=");
    }
}

static void what_cannot_be_shown_is_refused_with_its_cause(void **state) {
    (void)state;
    const char *trace = record_two_cores();
    assert_refused("no region's name or path matches 'x'", "qprof", "hotspots", trace, "-r", "x");
    assert_refused("has nothing in the cycles", "qprof", "pipeline", trace, "--from", "99");
    assert_refused("has nothing in the cycles", "qprof", "pipeline", trace, "--core", "2");
    assert_refused("has nothing in the cycles", "qprof", "hotspots", trace, "--core", "2-3");
    write_text("bare.csv", "core,kind,name,cycle,value\n0,exec,A,0,1\n");
    RUN_OK("qtrace", "pack", "bare.csv", "-o", "bare.qtr");
    assert_refused("has no sites", "qprof", "hotspots", "bare.qtr");
    assert_refused("needs the events of a .qtr trace", "qprof", "pipeline",
                   write_text("profile.json", "{\"ExecCycles\": {}}"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hotspots_ranks_sites_and_names_what_they_wait_for),
        cmocka_unit_test(iterations_come_from_each_cores_executions),
        cmocka_unit_test(a_region_that_a_unit_outlives_has_no_use),
        cmocka_unit_test(the_timeline_has_a_character_for_each_cycle),
        cmocka_unit_test(a_window_cuts_the_figures_at_its_edges),
        cmocka_unit_test(the_iterations_that_were_recorded_are_not_guessed),
        cmocka_unit_test(units_head_their_columns_if_their_names_fit),
        cmocka_unit_test(a_timeline_goes_on_past_work_that_began_before_it),
        cmocka_unit_test(a_window_may_start_or_end_between_two_blocks),
        cmocka_unit_test(damage_outside_a_window_is_never_read),
        cmocka_unit_test(a_site_of_any_text_stays_text_within_the_page),
        cmocka_unit_test(what_cannot_be_shown_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
