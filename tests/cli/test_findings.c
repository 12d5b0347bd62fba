#include <string.h>

#include "base/buffer.h"
#include "tests/cli/sketch.h"

static json_t *findings_of(const char *words, const char *settings) {
    return json_at(RUN_JSON("qprof", "summarize", sketch("run.qtr", words, settings), "--json"),
                   "findings");
}

static void expect_finding(const json_t *finding, const char *kind, int64_t core_cycles,
                           double speedup) {
    assert_string_equal(text_at(finding, "kind"), kind);
    assert_near(number_at(finding, "core_cycles"), (double)core_cycles, 0);
    assert_near(number_at(finding, "speedup"), speedup, 1e-9);
    assert_true(*text_at(finding, "next_step"));
}

static void a_stall_is_named_with_its_region_and_its_bound(void **state) {
    (void)state;
    json_t *findings = findings_of("[conv3 COMPUTE=59 ~EXT_LOAD=41 ] [rest COMPUTE=175 ]", "");
    assert_int_equal(json_array_size(findings), 1);
    expect_finding(json_at(findings, "0"), "stall", 41, 275 / 234.0);
    assert_string_equal(text_at(findings, "0.text"),
                        "conv3 waits on external loads (EXT_LOAD) for 41% of its cycles; without "
                        "that wait the run is at most 1.18× faster.");
    assert_contains(RUN_OK("qprof", "summarize", "run.qtr").out, "Findings\n1. conv3 waits on");
    assert_contains(RUN_OK("qprof", "summarize", "run.qtr").out, "faster.\n   Next: prefetch");
    assert_contains(text_at(findings_of("[a MAC=3 ~DIV=997 ]", ""), "0.text"), "for 99.7% of");
}

static void at_most_five_are_given_and_the_largest_first(void **state) {
    (void)state;
    json_t *findings =
        findings_of("[a ~A=10 ~B=60 ~C=30 ~D=20 ~E=50 ~F=40 ] [b ~C=40 COMPUTE=750 ]", "");
    assert_int_equal(json_array_size(findings), 5);
    static const char *const NAMES[] = {"C", "B", "E", "F", "D"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        assert_string_equal(text_at(json_array_get(findings, i), "name"), NAMES[i]);
    assert_contains(text_at(findings, "0.text"),
                    "The run waits on C for 7.0% of its cycles, led by b (57% of");
    findings = json_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json", "-r", "b"), "findings");
    assert_int_equal(json_array_size(findings), 1);
    expect_finding(json_at(findings, "0"), "stall", 40, 1000 / 960.0);
    assert_int_equal(json_array_size(findings_of("[a COMPUTE=1000 ~DIV=9 ]", "")), 0);
}

static const json_t *find_kind(const json_t *findings, const char *kind) {
    size_t i;
    json_t *finding;
    json_array_foreach (findings, i, finding)
        if (strcmp(text_at(finding, "kind"), kind) == 0)
            return finding;
    stop_test(__FILE__, __LINE__, "no finding of the kind %s", kind);
}

/* In each run, ending core 0's stall truly takes 200 cycles down to 100; a mean over the two cores
 * would promise only 150. */
static void the_bound_holds_when_one_core_holds_up_the_others(void **state) {
    (void)state;
    static const char *const RUNS[] = {
        "[a ~LOAD=100 MAC=100 ] | [a MAC=100 ~CORE_SYNC=100 ]",
        "[a ~LOAD=100 MAC=100 ] | [a MAC=100 ]",
        "[a ~LOAD=100 ] [b MAC=100 ] | [a MAC=100 ] [b ~CORE_SYNC=100 ]",
    };
    for (size_t i = 0; i < COUNT_OF(RUNS); i++)
        expect_finding(find_kind(findings_of(RUNS[i], ""), "stall"), "stall", 100, 2);
}

enum { CORES = 3, STEPS = 6 };

/* Cores stall and then work in each step, and meet at a barrier after some. Returns the run's
 * cycles, with the stalls of the regions in the mask `spared` taken away. */
static unsigned play(uint64_t seed, unsigned spared, struct buffer words[CORES]) {
    unsigned now[CORES] = {0}, latest = 0;
    for (size_t step = 0; step < STEPS; step++) {
        unsigned region = (unsigned)random_below(&seed, 3);
        bool barrier = random_below(&seed, 2), alike = random_below(&seed, 3) == 0;
        unsigned stall = 0, work = 0;
        for (size_t core = 0; core < CORES; core++) {
            if (core == 0 || !alike) {
                stall = (unsigned)(random_below(&seed, 2) * random_below(&seed, 900));
                stall += step == 0 ? 400 : 0; /* so that there is a finding */
                work = 1 + (unsigned)random_below(&seed, 500);
            }
            now[core] += (spared >> region & 1 ? 0 : stall) + work;
            latest = MAX(latest, now[core]);
            buffer_printf(&words[core], "[%u ~LOAD=%u MAC=%u ", region, stall, work);
        }
        for (size_t core = 0; core < CORES; core++) {
            buffer_printf(&words[core], "~CORE_SYNC=%u ] ", barrier ? latest - now[core] : 0);
            now[core] = barrier ? latest : now[core];
        }
    }
    return latest;
}

static void no_run_gains_more_than_its_bound(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct buffer words[CORES] = {{0}};
        unsigned cycles = play(seed, 0, words);
        const json_t *stall =
            find_kind(findings_of(text_printf("%s| %s| %s", buffer_text(&words[0]),
                                              buffer_text(&words[1]), buffer_text(&words[2])),
                                  ""),
                      "stall");
        unsigned spared =
            count_at(stall, "regions") > 1 ? ~0U : 1U << (*text_at(stall, "path") - '0');
        assert_true(cycles <= (number_at(stall, "speedup") + 1e-9) * play(seed, spared, words));
        for (size_t core = 0; core < CORES; core++)
            buffer_release(&words[core]);
    }
}

static void imbalance_elsewhere_does_not_loosen_the_bound(void **state) {
    (void)state;
    json_t *findings = findings_of("[a ~LOAD=20 MAC=80 ] [b MAC=100 ] | "
                                   "[a ~LOAD=20 MAC=80 ] [b MAC=40 ~CORE_SYNC=60 ]",
                                   "");
    expect_finding(json_at(findings, "0"), "imbalance", 60, 200 / 170.0);
    assert_contains(text_at(findings, "0.text"), "idle for 30% of the cycles of b;");
    expect_finding(json_at(findings, "1"), "stall", 40, 200 / 180.0);
}

static void only_cores_that_really_idle_count_as_imbalance(void **state) {
    (void)state;
    json_t *findings = findings_of(
        "[a MAC=100 ] [b MAC=100 ] | [a MAC=10 ] [b MAC=10 ] | [a MAC=10 ] [b MAC=10 ]", "");
    expect_finding(json_at(findings, "0"), "imbalance", 360, 200 / 80.0);
    assert_contains(text_at(findings, "0.text"), "idle for 60% of the run's cycles, led by a");
    findings = findings_of("[a MAC=100 ] [b MAC=50 ] | [a MAC=50 ] [b MAC=70 ]", "");
    expect_finding(json_at(findings, "0"), "imbalance", 30, 150 / 135.0);
    findings = findings_of("[a MAC=50 ] [b MAC=50 ] | [a MAC=50 ]", "");
    assert_contains(text_at(findings, "0.text"), "idle for 25% of the run's cycles; with");
}

static void overlap_gains_no_more_than_the_shorter_of_work_and_transfer(void **state) {
    (void)state;
    json_t *findings = findings_of("[a @DMA_IN=80 ~EXT_LOAD=80 COMPUTE=20 ]", "");
    expect_finding(json_at(findings, "1"), "overlap", 20, 1.25);
    findings = findings_of("[a +ext_load_bytes=160 ~EXT_LOAD=80 COMPUTE=20 ]",
                           "clock_ghz=1 ext_read_gbps=2");
    expect_finding(json_at(findings, "1"), "overlap", 20, 1.25);
    findings = findings_of("[a @DMA_IN=80 COMPUTE=70 ~EXT_LOAD=10 ]", "");
    assert_int_equal(json_array_size(findings), 1);
}

static void poor_use_of_the_array_tells_padding_from_idling(void **state) {
    (void)state;
    static const char MACHINE[] = "pe_rows=2 pe_columns=5 macs_per_pe=1";
    json_t *findings = findings_of("[a +macs=250 @MAC_ARRAY=100 ~MEU=100 ]", MACHINE);
    assert_int_equal(json_array_size(findings), 1);
    expect_finding(json_at(findings, "0"), "mac_use", 75, 4);
    assert_contains(text_at(findings, "0.next_step"), "75% of its work is padding");
    findings = findings_of("[a +macs=250 @MAC_ARRAY=25 ~MEU=25 COMPUTE=75 ]", MACHINE);
    assert_contains(text_at(findings, "0.text"), "a uses only 25% of the MAC array's peak");
    assert_contains(text_at(findings, "0.next_step"), "overlap transfers");
    assert_int_equal(json_array_size(findings_of("[a +macs=650 ~MEU=100 ]", MACHINE)), 0);
}

static void only_a_wait_for_a_full_link_is_blamed_on_bandwidth(void **state) {
    (void)state;
    static const char MACHINE[] = "clock_ghz=1 ext_read_gbps=1 ext_write_gbps=1";
    json_t *findings = findings_of("[a +ext_load_bytes=90 ~EXT_LOAD=90 ~EXT_STORE=10 ]", MACHINE);
    assert_contains(text_at(findings, "0.next_step"), "add bandwidth");
    assert_contains(text_at(findings, "1.next_step"), "store in the background");
    findings = findings_of(
        "[a +ext_load_bytes=90 ~EXT_LOAD=90 ] [b ~EXT_LOAD=80 ] [c ~EXT_LOAD=80 ]", MACHINE);
    assert_contains(text_at(findings, "0.next_step"), "prefetch");
}

static void tasks_are_judged_by_their_time_and_their_pipes(void **state) {
    (void)state;
    write_text("tasks.csv", "Op Name,OP Type,Task Duration(us),total_cycles,vec_ratio,mte2_ratio\n"
                            "load,Add,40,1000,0.3,0.9\n"
                            "idle,Add,10,1000,0.2,0.1\n"
                            "sync,Wait,50,N/A,N/A,N/A\n");
    json_t *findings = json_at(RUN_JSON("qprof", "summarize", "tasks.csv", "--json"), "findings");
    assert_contains(text_at(findings, "0.text"), "sync takes 50% of the run's time, in 1 call;");
    assert_string_equal(text_at(findings, "0.next_step"), "make it faster or call it less often");
    assert_string_equal(text_at(findings, "1.name"), "mte2");
    assert_near(number_at(findings, "1.share"), 0.4 * (0.9 - 0.3), 1e-12);
    assert_string_equal(text_at(findings, "2.kind"), "idle_pipes");
    assert_near(number_at(findings, "2.share"), 0.1 * (1 - 0.2), 1e-12);
}

static void a_bucket_map_can_describe_its_own_stalls(void **state) {
    (void)state;
    write_text("map.json", "{\"WaitsOn\": {\"Q\": \"the queue\"}, \"Advice\": {\"Q\": \"wait\"}}");
    sketch("run.qtr", "[a ~Q=1 MAC=1 ]", "");
    const char *table = RUN_OK("qprof", "summarize", "run.qtr", "--buckets", "map.json").out;
    assert_contains(table, "a waits on the queue (Q) for 50%");
    assert_contains(table, "wait.\n");
    assert_refused("Advice.Q must be text", "qprof", "summarize", "run.qtr", "--buckets",
                   write_text("map.json", "{\"Advice\": {\"Q\": 1}}"));
}

static void wide_types_cost_extra_passes(void **state) {
    (void)state;
    const char *machine = "pe_rows=1 pe_columns=1 macs_per_pe=4";
    json_t *findings =
        findings_of("[a COMPUTE=20 @MAC_ARRAY=80 ~MEU=80 +macs=80 +macs.16x16=80 ]", machine);
    expect_finding(json_at(findings, "0"), "wide_types", 60, 100 / 40.0);
    assert_contains(text_at(findings, "0.text"), "a spends 60% of its cycles on extra passes");
    assert_contains(text_at(findings, "0.text"), "take 4 passes");
    assert_int_equal(
        json_array_size(findings_of("[a COMPUTE=20 @MAC_ARRAY=80 ~MEU=80 +macs=320 ]", machine)),
        0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wide_types_cost_extra_passes),
        cmocka_unit_test(a_stall_is_named_with_its_region_and_its_bound),
        cmocka_unit_test(at_most_five_are_given_and_the_largest_first),
        cmocka_unit_test(the_bound_holds_when_one_core_holds_up_the_others),
        cmocka_unit_test(no_run_gains_more_than_its_bound),
        cmocka_unit_test(imbalance_elsewhere_does_not_loosen_the_bound),
        cmocka_unit_test(only_cores_that_really_idle_count_as_imbalance),
        cmocka_unit_test(overlap_gains_no_more_than_the_shorter_of_work_and_transfer),
        cmocka_unit_test(poor_use_of_the_array_tells_padding_from_idling),
        cmocka_unit_test(only_a_wait_for_a_full_link_is_blamed_on_bandwidth),
        cmocka_unit_test(tasks_are_judged_by_their_time_and_their_pipes),
        cmocka_unit_test(a_bucket_map_can_describe_its_own_stalls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
