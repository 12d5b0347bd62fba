#include <string.h>

#include "base/array.h"
#include "tests/support/run.h"

#define SWEEP(...) RUN_JSON("qtrace", "sweep", "--json", __VA_ARGS__)

static void write_network(void) {
    write_text("net.csv", "Layer,M,N,K\na,64,96,700\nb,3,500,400\n");
}

/* A letter for each design: P is Pareto, - is not, and ? is left open. */
static const char *marks_of(const json_t *sweep) {
    const char *marks = "";
    for (size_t i = 0; i < json_array_size(json_at(sweep, "designs")); i++) {
        const json_t *mark = json_at(sweep, text_printf("designs.%zu.pareto", i));
        marks = text_printf("%s%c", marks,
                            json_is_true(mark)    ? 'P'
                            : json_is_false(mark) ? '-'
                                                  : '?');
    }
    return marks;
}

static void csv_has_the_keys_and_then_the_figures(void **state) {
    (void)state;
    write_text("k.qasm", "loop 1000\nadd r1, r2, r3\nend\n");
    RUN_OK("qtrace", "record", "k.qasm");
    int cycles = (int)count_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json"), "total.cycles");
    const char *csv = RUN_OK("qtrace", "sweep", "k.qasm", "--vary", "ocm_bytes= 2MB, 1MB", "--vary",
                             "clock_ghz=1,2", "--csv")
                          .out;
    assert_contains(csv, "ocm_bytes,clock_ghz,cycles,seconds,verdict,pareto,reason\n2097152,1,");
    assert_contains(csv, text_printf("\n1048576,2,%d,", cycles));
    assert_contains(csv, ",compute,false,\n1048576,1,");
    assert_contains(csv, ",compute,true,\n1048576,2,");
}

/* The program only divides, so that just the divider and the clock matter. */
static void pareto_knows_what_costs_more(void **state) {
    (void)state;
    write_text("k.qasm", "loop 100\ndiv r1, r1, r2\nend\n");
    static const char *const CASES[][3] = {
        {"ext_read_gbps=48,12,24", "clock_ghz=1,2", "--PP--"},
        {"classes.divide.latency=40,80", "classes.multiply.latency=2,9,4", "-P--P-"},
        {"queues.qls.depth=8,2", "kernels.reload_weight=0.1,0.2", "--PP"},
        {"machine=qc-u,qc-n,qc-p", "cores=2,1", "---P--"},
        {"iterations=1,2", "cores=1,2", "P-P-"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(marks_of(SWEEP("k.qasm", "--vary", CASES[i][0], "--vary", CASES[i][1])),
                            CASES[i][2]);
    /* A DRAM without a limit is the larger; fewer cores do not make up for more OCM. */
    write_text("limited.json", "{\"base\": \"qc-p\", \"dram_gbps\": 50}");
    write_text("other.json", "{\"base\": \"qc-p\", \"cores\": 2, \"ocm_bytes\": \"4MB\"}");
    assert_string_equal(marks_of(SWEEP("k.qasm", "--vary", "machine=qc-p,limited.json,other.json")),
                        "-PP");
}

static bool beats(const json_t *design, const json_t *other) {
    bool no_more = true;
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(design, "settings"), key, value)
        no_more &= json_number_value(value) <= number_at(other, text_printf("settings.%s", key));
    return no_more && design != other &&
           number_at(design, "seconds") <= number_at(other, "seconds");
}

static void pareto_agrees_with_comparing_every_pair(void **state) {
    (void)state;
    write_network();
    json_t *sweep = SWEEP("net.csv", "--vary", "cores=3,1,2,7", "--vary", "ocm_bytes=4MB,64kB,1MB",
                          "--vary", "dram_gbps=200,10,30", "--vary", "clock_ghz=1,0.5");
    json_t *designs = json_at(sweep, "designs");
    const char *marks = marks_of(sweep);
    assert_int_equal(strlen(marks), 72);
    assert_true(strchr(marks, 'P') && strchr(marks, '-'));
    for (size_t i = 0; marks[i]; i++) {
        bool is_beaten = false;
        for (size_t k = 0; marks[k]; k++)
            is_beaten |= beats(json_array_get(designs, k), json_array_get(designs, i));
        assert_int_equal(marks[i], is_beaten ? '-' : 'P');
    }
}

static void within_keeps_what_meets_the_deadline(void **state) {
    (void)state;
    write_network();
    int cycles = (int)count_at(SWEEP("net.csv", "--vary", "cores=2"), "designs.0.cycles");
    json_t *kept = SWEEP("net.csv", "--vary", "cores=1,2,4", "--vary", "ocm_bytes=1,2MB",
                         "--within", text_printf("%dns", cycles));
    assert_string_equal(marks_of(kept), "PP");
    assert_int_equal(count_at(kept, "designs.0.cycles"), cycles);
    struct result none = RUN_OK("qtrace", "sweep", "net.csv", "--vary", "cores=2", "--within",
                                "1ns", "-o", "none.svg");
    assert_contains(none.out, "1 design, 0 within 1 ns; the fastest takes ");
    assert_contains(none.err, "none.svg is not written");
}

static void without_vary_each_resource_is_doubled(void **state) {
    (void)state;
    write_text("k.qasm", "loop 100\ndiv r1, r1, r2\nend\n");
    json_t *sweep = SWEEP("k.qasm", "--set", "dram_gbps=50");
    assert_int_equal(json_array_size(json_at(sweep, "designs")), 15);
    assert_true(json_is_null(json_at(sweep, "designs.0.doubled")));
    assert_string_equal(text_at(sweep, "designs.1.doubled"), "clock_ghz");
    assert_true(number_at(sweep, "designs.1.speedup") == 2);
    assert_true(number_at(sweep, "designs.2.speedup") == 1);
    assert_contains(RUN_OK("qtrace", "sweep", "k.qasm").out, "ocm_bytes 2MB → 4MB");
}

static void a_design_that_cannot_run_is_a_row(void **state) {
    (void)state;
    write_network();
    json_t *sweep = SWEEP("net.csv", "--vary", "machine=gfx1010,qc-p", "--vary", "ocm_bytes=1,1MB");
    assert_string_equal(marks_of(sweep), "---P");
    assert_contains(text_at(sweep, "designs.1.reason"), "run only assembly");
    assert_contains(text_at(sweep, "designs.2.reason"), "OCM");
    assert_true(json_is_null(json_at(sweep, "designs.2.cycles")));
    assert_contains(RUN_OK("qtrace", "sweep", "net.csv", "--vary", "ocm_bytes=1").out,
                    "cannot run: net.csv:2");
    /* Options that the workload refuses, and a program that only one machine reads. */
    assert_string_equal(marks_of(SWEEP("net.csv", "--vary", "decode=true,false")), "-P");
    write_text("k.s", "v_add_f32 v0, v1, v2\n");
    assert_string_equal(marks_of(SWEEP("k.s", "--vary", "machine=qc-p,gfx1010")), "-P");
}

static void a_machine_without_a_clock_competes_in_cycles(void **state) {
    (void)state;
    write_text("k.s", "v_add_f32 v0, v1, v2\n");
    json_t *sweep = SWEEP("k.s", "-m", "gfx1010", "--vary", "retire_cycles=1,5", "--vary",
                          "cores=1,2", "-o", "k.svg");
    assert_string_equal(marks_of(sweep), "P-P-");
    assert_contains(read_file("k.svg", NULL), ">Cycles<");
    assert_contains(RUN_OK("qtrace", "sweep", "k.s", "-m", "gfx1010", "--within", "1s").err,
                    "set clock_ghz");
}

static void slips_are_refused_before_the_work(void **state) {
    (void)state;
    write_network();
    static const char *const CASES[][3] = {
        {"--vary=cores", "-j1", "write KEY=A,B"},
        {"--vary=cores=1,,2", "-j1", "a value is missing"},
        {"--vary=core=1,2", "-j1", "--vary core: unknown machine key \"core\""},
        {"--vary=cores=1,0", "-j1", "cores must be a whole number"},
        {"--vary=ocm_bytes=1MB,1024kB", "-j1", "1024kB is given twice"},
        {"--vary=cores=1", "--vary=cores=2", "varied twice"},
        {"--vary=tokens=512,1,024", "-j1", "write 1,024 as 1024"},
        {"--vary=tokens=1,2", "-j1", "are for a language model"},
        {"--vary=dtype=int8,int9", "-j1", "--dtype must be"},
        {"--vary=no_fuse=yes", "-j1", "true or false"},
        {"--vary=no_fuse=false", "--no-fuse", "not both"},
        {"--vary=machine=qc-p,qc-x", "-j1", "no machine or file \"qc-x\""},
        {"--vary=cores=1", "--shard=0/2", "from 1 to N"},
        {"--vary=cores=1", "--shard=3/2", "from 1 to N"},
        {"--shard=1/2", "-j1", "give one with --vary"},
        {"--within=5", "-j1", "it must be a time"},
        {"--json", "--csv", "not both"},
        {"-o", "rows.csv", "must end in .svg"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_refused(CASES[i][2], "qtrace", "sweep", "net.csv", CASES[i][0], CASES[i][1]);
}

static void charts_are_bars_or_dots(void **state) {
    (void)state;
    write_network();
    write_text("a`&<b.json", "{\"base\": \"qc-n\"}");
    RUN_OK("qtrace", "sweep", "net.csv", "--vary", "machine=qc-p,a`&<b.json", "-o", "few.svg");
    assert_contains(read_file("few.svg", NULL), "machine a`&amp;&lt;b.json");
    RUN_OK("qtrace", "sweep", "net.csv", "--vary", "cores=1,2,3,4,5,6", "--vary",
           "ext_read_gbps=1,2,4,8,16,32", "-o", "many.svg");
    assert_contains(read_file("many.svg", NULL), ">ext_read_gbps<");
}

static const char *count_to(int last) {
    const char *list = "1";
    for (int i = 2; i <= last; i++)
        list = text_printf("%s,%d", list, i);
    return list;
}

/* The warning shows that the sweep is under way. */
static void a_long_sweep_warns_and_can_be_interrupted(void **state) {
    (void)state;
    write_network();
    struct result result =
        RUN("bash", "-c",
            text_printf("mkfifo said; %s sweep net.csv -j1 --json --vary cores=%s --vary "
                        "ext_read_gbps=%s --vary clock_ghz=%s 2> said & exec < said; read line; "
                        "echo \"$line\" >&2; kill -INT $!; cat >&2; wait $!",
                        build_path("qtrace"), count_to(100), count_to(100), count_to(100)));
    expect_status(3, result);
    assert_contains(result.err, "warning: this sweep will take an estimated ");
    assert_contains(result.err, "note: interrupted");
    json_t *sweep = parse_json(result.out);
    assert_true(json_is_false(json_at(sweep, "complete")));
    assert_true(count_at(sweep, "designs.0.cycles") > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(csv_has_the_keys_and_then_the_figures),
        cmocka_unit_test(pareto_knows_what_costs_more),
        cmocka_unit_test(pareto_agrees_with_comparing_every_pair),
        cmocka_unit_test(within_keeps_what_meets_the_deadline),
        cmocka_unit_test(without_vary_each_resource_is_doubled),
        cmocka_unit_test(a_design_that_cannot_run_is_a_row),
        cmocka_unit_test(a_machine_without_a_clock_competes_in_cycles),
        cmocka_unit_test(slips_are_refused_before_the_work),
        cmocka_unit_test(charts_are_bars_or_dots),
        cmocka_unit_test(a_long_sweep_warns_and_can_be_interrupted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
