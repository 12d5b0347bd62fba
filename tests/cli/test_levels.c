/* Levels, a user's own amounts and waits for flows in a summary, with figures worked by hand. */
#include <string.h>

#include "tests/support/run.h"

static const char *pack(const char *events) {
    RUN_OK("qtrace", "pack",
           write_text("events.csv", text_printf("core,kind,name,cycle,value\n%s", events)), "-o",
           "run.qtr");
    return "run.qtr";
}

/* On core 0 the queue holds 2 for 40 cycles, 7 for 80 and -1 for 80. On core 1 it holds 10 from
 * cycle 50 to 100. */
static const char QUEUE[] =
    "0,level,queue,120,-1\n0,level,queue,0,2\n"
    "0,begin,a,0,\n0,exec,MAC,0,100\n0,amount,packets,0,1234\n0,end,a,100,\n"
    "0,begin,b,100,\n0,exec,MAC,100,100\n0,end,b,200,\n0,level,queue,40,7\n"
    "1,begin,a,0,\n1,exec,MAC,0,100\n1,level,queue,50,10\n1,end,a,100,\n";

static void expect_level(const json_t *json, const char *path, double mean, double most) {
    assert_near(number_at(json_at(json, path), "mean"), mean, 1e-9);
    assert_near(number_at(json_at(json, path), "max"), most, 0);
}

static void a_level_has_a_mean_and_a_maximum_by_region(void **state) {
    (void)state;
    json_t *json = RUN_JSON("qprof", "summarize", pack(QUEUE), "--json", "--per-core");
    expect_level(json, "total.levels.queue", (80 + 560 - 80 + 500) / 250.0, 10);
    expect_level(json, "regions.0.levels.queue", (80 + 420 + 500) / 150.0, 10);
    expect_level(json, "regions.1.levels.queue", (140 - 80) / 100.0, 7);
    const char *csv = RUN_OK("qprof", "summarize", "run.qtr", "--csv", "--per-core").out;
    assert_contains(csv, ",levels.queue.mean,levels.queue.max");
    assert_contains(csv, ",2.8,7"); /* core 0 in the whole run */
    assert_contains(csv, ",10,10");
}

static void tables_show_levels_and_own_amounts(void **state) {
    (void)state;
    const char *text = RUN_OK("qprof", "summarize", pack(QUEUE)).out;
    assert_contains(text, "packets  queue mean  queue max");
    assert_contains(text, "1,234");
    assert_contains(text, "4.24 ");
    RUN_OK("qprof", "report", "run.qtr", "-o", "report.html");
    assert_contains(read_file("report.html", NULL), "queue mean");
    assert_null(strstr(RUN_OK("qprof", "summarize", pack("0,exec,MAC,0,9\n")).out, "Level"));
}

/* Core 0 makes a tile in 600 cycles. Core 1 waits for it, and then works for 400. */
static json_t *findings_of(const char *wait, int sent) {
    const char *events = text_printf(
        "0,begin,load,0,\n0,exec,COMPUTE,0,600\n0,end,load,600,\n0,flow_out,tile,%d,7\n"
        "%s1,flow_in,tile,600,7\n1,begin,use,600,\n1,exec,COMPUTE,600,400\n1,end,use,1000,\n",
        sent, wait);
    return json_at(RUN_JSON("qprof", "summarize", pack(events), "--json"), "findings");
}

static void a_consumer_waits_for_its_producer(void **state) {
    (void)state;
    static const char *const WAITS[] = {"", "1,stall,CORE_SYNC,0,600\n"};
    for (size_t i = 0; i < COUNT_OF(WAITS); i++) {
        json_t *findings = findings_of(WAITS[i], 600);
        assert_int_equal(json_array_size(findings), 1);
        assert_string_equal(text_at(findings, "0.kind"), "producer");
        assert_near(number_at(findings, "0.core_cycles"), 600, 0);
        assert_contains(text_at(findings, "0.text"),
                        "Core 1 waits for its producer, core 0 (in load), for 60% of the run, on "
                        "the flow tile");
    }
}

static void a_flow_that_was_ready_causes_no_wait(void **state) {
    (void)state;
    json_t *findings = findings_of("1,stall,CORE_SYNC,0,600\n", 0);
    assert_int_equal(json_array_size(findings), 1);
    assert_string_equal(text_at(findings, "0.kind"), "imbalance");
}

static void the_simulator_records_what_a_kernel_allocates(void **state) {
    (void)state;
    write_text("k.qasm", "alloc 1000\nregion small\nnop\nend\nrepeat 100000\nregion big\n"
                         "alloc 500\nnop\nend\nend\nregion after\nnop\nend\n");
    RUN_OK("qtrace", "record", "k.qasm", "-o", "run.qtr");
    json_t *json = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    expect_level(json, "regions.0.levels.ocm_bytes", 1000, 1000);
    expect_level(json, "regions.1.levels.ocm_bytes", 1500, 1500);
    expect_level(json, "regions.2.levels.ocm_bytes", 1000, 1000);
}

/* Emitted assembly has the same kernels, but none of the tensors that stay on chip between them. */
static void tensors_on_chip_count_as_ocm_in_use(void **state) {
    (void)state;
    write_text("net.json", read_file(source_path("samples/tiny_llama.json"), NULL));
    RUN_OK("qtrace", "record", "net.json", "--tokens", "16", "-o", "run.qtr");
    json_t *direct = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    RUN_OK("qtrace", "record", "net.json", "--tokens", "16", "--no-skip", "-o", "run.qtr");
    assert_true(
        json_equal(json_at(direct, "regions"),
                   json_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json"), "regions")));
    write_text("net.qasm",
               RUN_OK("qtrace", "record", "net.json", "--tokens", "16", "--emit-asm").out);
    RUN_OK("qtrace", "record", "net.qasm", "-o", "run.qtr");
    json_t *kernels = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    assert_true(number_at(direct, "total.levels.ocm_bytes.mean") >
                number_at(kernels, "total.levels.ocm_bytes.mean"));
    assert_true(number_at(direct, "total.levels.ocm_bytes.max") <= 2 << 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_has_a_mean_and_a_maximum_by_region),
        cmocka_unit_test(tables_show_levels_and_own_amounts),
        cmocka_unit_test(a_consumer_waits_for_its_producer),
        cmocka_unit_test(a_flow_that_was_ready_causes_no_wait),
        cmocka_unit_test(the_simulator_records_what_a_kernel_allocates),
        cmocka_unit_test(tensors_on_chip_count_as_ocm_in_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
