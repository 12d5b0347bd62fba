#include <string.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "tests/cli/sketch.h"

#define MACHINE "clock_ghz=1 pe_rows=4 pe_columns=4 macs_per_pe=4 ext_read_gbps=8 ext_write_gbps=8"
#define SCRIPT(...)                                                                                \
    (RUN_OK("qprof", "plot", "-o", "chart.gp", __VA_ARGS__), read_file("chart.gp", NULL))

static const char *const CHARTS[] = {"breakdown", "stalls", "roofline", "timeline", "diff"};

static int record(void **state) {
    (void)state;
    need_program("gnuplot");
    sketch("base.qtr",
           "[conv ~EXT_LOAD=30 +ext_load_bytes=160 [tile MAC=50 +macs=1600 +ext_load_bytes=100 ] ] "
           "[copy ~LOAD=15 .=5 ]",
           MACHINE);
    sketch("new.qtr",
           "[conv ~EXT_LOAD=10 +ext_load_bytes=80 [tile MAC=25 +macs=1600 +ext_load_bytes=50 ] ] "
           "[copy ~LOAD=15 .=5 ] [pool COMPUTE=5 ]",
           MACHINE);
    return 0;
}

static void every_chart_comes_in_every_format(void **state) {
    (void)state;
    static const char *const FORMATS[][2] = {
        {"a.svg", "<?xml"}, {"a.PNG", "\x89PNG"}, {"a.pdf", "%PDF"}};
    for (size_t chart = 0; chart < COUNT_OF(CHARTS); chart++) {
        const char *other = strcmp(CHARTS[chart], "timeline") == 0 ? "--threads=1" : "new.qtr";
        for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
            RUN_OK("qprof", "plot", CHARTS[chart], "base.qtr", other, "-o", FORMATS[i][0]);
            assert_memory_equal(read_file(FORMATS[i][0], NULL), FORMATS[i][1], 4);
        }
        RUN_OK("qprof", "plot", CHARTS[chart], "base.qtr", other, "-o", "a.gp");
        /* In the C locale gnuplot warns of any UTF-8 script, though it draws the same. */
        struct result drawn =
            RUN_OK("env", "LC_ALL=C.UTF-8", "gnuplot", "--default-settings", "a.gp");
        assert_string_equal(drawn.out, read_file("a.svg", NULL));
        assert_string_equal(drawn.err, "");
    }
}

/* A box is its left, right, top, bottom and colour; row n is at y = n. */
static void a_breakdown_stacks_each_region_without_those_inside(void **state) {
    (void)state;
    const char *script = SCRIPT("breakdown", "base.qtr");
    assert_contains(script, "\n0 30 -0.36 0.36 0xD55E00\n0 50 0.64 1.36 0x0072B2\n"
                            "0 15 1.64 2.36 0xE69F00\n15 20 1.64 2.36 0xDDDDDD\nEND");
    assert_contains(script, "\"conv (own)\"");
    assert_contains(script, "\"conv/tile\"");
    assert_contains(script, "\"50.0%\"");
    assert_contains(script, "\"Core cycles\"");
    script = SCRIPT("breakdown", "base.qtr", "new.qtr", "--region", "tile");
    assert_contains(script, "\n0 50 -0.39 -0.02 0x0072B2\n0 25 0.02 0.39 0x0072B2\nEND");
    assert_contains(script, "\"−50.0%\"");
}

static void stalls_are_ranked(void **state) {
    (void)state;
    assert_contains(SCRIPT("stalls", "base.qtr"),
                    "\n0 30 -0.36 0.36 0xD55E00\n0 15 0.64 1.36 0xE69F00\nEND");
    assert_contains(SCRIPT("stalls", "new.qtr"),
                    "\n0 15 -0.36 0.36 0xE69F00\n0 10 0.64 1.36 0xD55E00\nEND");
    assert_lacks(SCRIPT("stalls", "base.qtr", "--region", "copy"), "EXT_LOAD");
}

static void a_waterfall_reaches_the_same_total_twice(void **state) {
    (void)state;
    const char *script = SCRIPT("diff", "base.qtr", "new.qtr");
    assert_contains(script, "\n0 5 -0.36 0.36 0x56B4E9\n-20 5 0.64 1.36 0x0072B2\n"
                            "-40 -20 1.64 2.36 0xD55E00\n-40 0 2.64 3.36 0x333333\n"
                            "-25 0 4.64 5.36 0x0072B2\n-45 -25 5.64 6.36 0xD55E00\n"
                            "-45 -40 6.64 7.36 0x56B4E9\n-40 0 7.64 8.36 0x333333\nEND");
    assert_contains(script, "\"pool (added)\"");
    assert_int_equal(occurrences(script, "\"−40 (−40.0% of the run)\""), 2);
    assert_contains(SCRIPT("diff", "base.qtr", "base.qtr"), "\"0 (0.0% of the run)\"");
}

static void a_roofline_labels_its_roofs_and_joins_two_runs(void **state) {
    (void)state;
    const char *script = SCRIPT("roofline", "base.qtr");
    assert_contains(script, "set logscale xy");
    assert_contains(script, "\"MAC array: 64 MACs/cycle\"");
    assert_contains(script, "\"external reads: 8 B/cycle\"");
    assert_contains(script, "set arrow from 8, 64 to "); /* the ridge */
    assert_contains(script, "\"tile\"");
    assert_contains(script, "Left out: 1 with no operations");
    assert_int_equal(occurrences(script, "head filled"), 0);
    assert_int_equal(occurrences(SCRIPT("roofline", "base.qtr", "new.qtr"), "head filled"), 2);
    sketch("other.qtr", "[added MAC=10 +macs=10 +ext_load_bytes=1 ]", MACHINE);
    assert_int_equal(occurrences(SCRIPT("roofline", "base.qtr", "other.qtr"), "head filled"), 1);
}

static void shares_over_time_are_the_mean_of_the_cores(void **state) {
    (void)state;
    sketch("two.qtr", "[a MAC=40 ] [b ~LOAD=40 ] | COMPUTE=20 .=40 MAC=20", "");
    const char *script = SCRIPT("timeline", "two.qtr");
    assert_contains(script, "\n0 50 100 100 100 100 100\n");
    assert_contains(script, "\n30 0 50 50 50 50 50\n");
    assert_contains(script, "\n70 0 50 50 100 100 100\n");
    assert_contains(script, "\"b\"");
    script = SCRIPT("timeline", "two.qtr", "--from", "50", "--core", "0");
    assert_contains(script, "END\n50 0 0 0 100 100 100\n");
    assert_lacks(script, "\"a\"");
}

static void calls_in_a_row_share_one_name(void **state) {
    (void)state;
    sketch("calls.qtr", "[in MAC=9 ] [layer MAC=9 ] [layer MAC=9 ] [layer MAC=9 ] [out MAC=9 ]",
           "");
    const char *script = SCRIPT("timeline", "calls.qtr");
    assert_int_equal(occurrences(script, "\"layer"), 1);
    assert_contains(script, "\"layer ×3\"");
    assert_int_equal(occurrences(script, "set arrow"), 2);
}

static void figures_are_written_as_in_print(void **state) {
    (void)state;
    sketch("slow.qtr", "[a MAC=200000 ] [b COMPUTE=10 ]", "");
    sketch("fast.qtr", "[a MAC=198500 ] [b COMPUTE=14 ]", "");
    const char *script = SCRIPT("diff", "slow.qtr", "fast.qtr");
    assert_contains(script, "'−1,000' -1000");
    assert_contains(script, "\"+4 (+0.002% of the run)\"");
    assert_contains(SCRIPT("timeline", "slow.qtr", "--from", "100000", "--to", "100300"),
                    "'100,050' 100050");
}

static void captions_tell_runs_apart_and_mark_estimates(void **state) {
    (void)state;
    sketch("narrow.qtr", "[a MAC=9 ]", "ext_read_gbps=8");
    sketch("wide.qtr", "[a MAC=5 ]", "ext_read_gbps=16");
    assert_contains(SCRIPT("breakdown", "narrow.qtr", "wide.qtr"), "ext_read_gbps 8 → 16");
    assert_lacks(SCRIPT("stalls", "base.qtr"), "estimates");
    assert_contains(SCRIPT("stalls", sample_path("gem5_stats.txt")),
                    "stalls by cause are estimates");
}

static void many_regions_become_the_largest_and_the_rest(void **state) {
    (void)state;
    struct buffer words = {0};
    for (int i = 1; i <= 300; i++)
        buffer_printf(&words, "[r%d MAC=%d ] ", i, i);
    const char *script = SCRIPT("breakdown", sketch("many.qtr", buffer_text(&words), ""));
    buffer_release(&words);
    assert_contains(script, "END\n0 300 -0.36");
    assert_contains(script, "\"(mean of 270 others)\"");
    assert_contains(script, "\n0 135.5 29.64 30.36 0x0072B2\nEND");
    assert_contains(SCRIPT("breakdown", "many.qtr", "--top", "0"), "\"r1\"");
}

static void pipes_stand_side_by_side_and_durations_alone(void **state) {
    (void)state;
    write_text("pipes.csv",
               "Op Name,Task Duration(us),aicore_time(us),total_cycles,mac_ratio,mte2_ratio\n"
               "long,20,20,20000,0.5,1\nshort,10,10,10000,N/A,0.5\n");
    const char *script = SCRIPT("breakdown", "pipes.csv");
    assert_contains(script, "\n2 2.45 -0.36 0.36 0x0072B2\n");
    assert_contains(script, "\n3 3.9 -0.36 0.36 0xD55E00\n");
    assert_contains(script, "\n0 0.9 0.64 1.36 0x5B6B7D\n3 3.9 0.64 1.36 0xEFEFEF\n3 3.45 0.64");
    write_text("times.csv", "Op Name,Task Duration(us)\nlong,20\nshort,10\n");
    script = SCRIPT("breakdown", "times.csv");
    assert_contains(script, "\"Time (µs)\"");
    assert_contains(script, "\n0 2e-05 -0.36 0.36 ");
    assert_contains(SCRIPT("diff", "times.csv", "pipes.csv"), "Change in time");
}

static void what_is_missing_is_named(void **state) {
    (void)state;
    write_text("chart.svg", "old");
    assert_refused("counts no stall cycles", "qprof", "plot", "stalls",
                   sample_path("ascend_op_summary.csv"));
    assert_refused("only a trace has that", "qprof", "plot", "timeline",
                   sample_path("gem5_stats.txt"));
    assert_refused("--machine", "qprof", "plot", "roofline", sample_path("chimera_profile.json"));
    assert_refused("needs two runs", "qprof", "plot", "diff", "base.qtr");
    assert_refused("of one run", "qprof", "plot", "timeline", "base.qtr", "new.qtr");
    assert_refused("timeline chart only", "qprof", "plot", "stalls", "base.qtr", "--from", "3");
    assert_refused("choose from", "qprof", "plot", "pie", "base.qtr");
    assert_refused(".svg, .png, .pdf or .gp", "qprof", "plot", "stalls", "base.qtr", "-o", "a.jpg");
    assert_string_equal(read_file("chart.svg", NULL), "old");
}

static void an_incomplete_input_is_marked_in_the_chart(void **state) {
    (void)state;
    size_t size;
    const char *bytes = read_file("base.qtr", &size);
    write_bytes("cut.qtr", bytes, size - 1);
    for (size_t chart = 0; chart < COUNT_OF(CHARTS); chart++) {
        expect_status(3, RUN("qprof", "plot", CHARTS[chart], "cut.qtr", "-o", "chart.gp",
                             strcmp(CHARTS[chart], "diff") == 0 ? "new.qtr" : "--threads=1"));
        assert_contains(read_file("chart.gp", NULL), "INCOMPLETE");
    }
}

static void a_missing_or_failing_gnuplot_keeps_the_old_chart(void **state) {
    (void)state;
    const char *qprof = build_path("qprof");
    require(mkdir("bin", 0700) == 0);
    write_text("chart.svg", "old");
    assert_refused("gnuplot is not installed", "env", "PATH=bin", qprof, "plot", "stalls",
                   "base.qtr");
    RUN_OK("env", "PATH=bin", qprof, "plot", "stalls", "base.qtr", "-o", "chart.gp");
    require(chmod(write_text("bin/gnuplot", "#!/bin/sh\necho '<svg'; echo no room >&2\n"), 0700) ==
            0);
    assert_refused("did not finish the chart: no room", "env", "PATH=bin", qprof, "plot", "stalls",
                   "base.qtr");
    assert_string_equal(read_file("chart.svg", NULL), "old");
}

static void a_long_caption_goes_on_in_another_line(void **state) {
    (void)state;
    const char *name =
        "a_name_as_long_as_those_that_a_sweep_over_many_settings_gives_to_each_of_its_traces.qtr";
    RUN_OK("qtrace", "record", "-o", name, "--set", "ext_read_gbps=100");
    RUN_OK("qprof", "plot", "stalls", name, "-o", "chart.gp");
    const char *script = read_file("chart.gp", NULL);
    assert_contains(script, name);
    assert_contains(script, "total");
    assert_lacks(script, "…");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_chart_comes_in_every_format),
        cmocka_unit_test(a_breakdown_stacks_each_region_without_those_inside),
        cmocka_unit_test(stalls_are_ranked),
        cmocka_unit_test(a_waterfall_reaches_the_same_total_twice),
        cmocka_unit_test(a_roofline_labels_its_roofs_and_joins_two_runs),
        cmocka_unit_test(shares_over_time_are_the_mean_of_the_cores),
        cmocka_unit_test(calls_in_a_row_share_one_name),
        cmocka_unit_test(figures_are_written_as_in_print),
        cmocka_unit_test(captions_tell_runs_apart_and_mark_estimates),
        cmocka_unit_test(many_regions_become_the_largest_and_the_rest),
        cmocka_unit_test(pipes_stand_side_by_side_and_durations_alone),
        cmocka_unit_test(what_is_missing_is_named),
        cmocka_unit_test(an_incomplete_input_is_marked_in_the_chart),
        cmocka_unit_test(a_missing_or_failing_gnuplot_keeps_the_old_chart),
        cmocka_unit_test(a_long_caption_goes_on_in_another_line),
    };
    return cmocka_run_group_tests(tests, record, NULL);
}
