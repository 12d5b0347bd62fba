#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/run.h"

static json_t *summary(void) {
    return RUN_JSON("qprof", "summarize", "run.qtr", "--json");
}

static void the_example_mixes_mac_and_memory_bound_layers(void **state) {
    (void)state;
    RUN_OK("qtrace", "record");
    json_t *json = summary(), *region;
    assert_int_equal(count_at(json, "cores"), 4);
    assert_int_equal(count_at(json, "total.unattributed"), 0);
    size_t index, memory_bound = 0, mac_bound = 0;
    json_array_foreach (json_at(json, "regions"), index, region) {
        memory_bound += number_at(region, "memory_bound.pipes") > 2;
        mac_bound += count_at(region, "buckets.mac") * 3 > count_at(region, "core_cycles");
    }
    assert_true(memory_bound >= 3 && mac_bound >= 2);
}

static void every_sample_records(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", source_path("samples/encoder.json"));
    assert_int_equal(count_at(summary(), "regions.1.calls"), 4);
    RUN_OK("qtrace", "record", source_path("samples/tiny_llama.json"), "--tokens", "8", "--decode");
    assert_contains(RUN_OK("qprof", "summarize", "run.qtr").out, "\nlm_head ");
    expect_status(0, RUN_PIPED(source_path("samples/small_cnn.csv"), "qtrace", "record", "-"));
    assert_int_equal(count_at(summary(), "regions.5.amounts.macs"), 4096 * 1000);
}

static void double_buffering_hides_the_transfers(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", source_path("samples/naive.qasm"));
    json_t *naive = summary();
    RUN_OK("qtrace", "record", source_path("samples/double_buffered.qasm"));
    json_t *buffered = summary();
    assert_int_equal(count_at(naive, "total.amounts.macs"),
                     count_at(buffered, "total.amounts.macs"));
    assert_true(count_at(buffered, "total.stall.EXT_LOAD") * 50 <
                count_at(naive, "total.stall.EXT_LOAD"));
    assert_true(count_at(buffered, "total.cycles") * 3 < count_at(naive, "total.cycles") * 2);
}

static void emitted_assembly_records_the_same_cycles(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", "--set", "cores=3");
    json_t *direct = summary();
    write_text("example.qasm", RUN_OK("qtrace", "record", "--set", "cores=3", "--emit-asm").out);
    RUN_OK("qtrace", "record", "--set", "cores=3", "example.qasm");
    json_t *region;
    size_t i;
    json_array_foreach (json_at(direct, "regions"), i, region) { /* assembly has no operators */
        json_object_set(region, "type", json_null());
        json_object_set(region, "shape", json_null());
    }
    assert_true(json_equal(json_at(direct, "regions"), json_at(summary(), "regions")));
    assert_refused("cannot hold --iterations", "qtrace", "record", write_text("k.s", "s_nop 0\n"),
                   "--machine", "gfx1010", "--iterations", "2", "--emit-asm");
}

static void a_stall_names_the_line_that_it_waited_for(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", write_text("k.qasm", "mul r1, r2, r3 ; slow\n\nadd r4, r1, r1\n"));
    assert_contains(RUN_OK("qprof", "dump", "run.qtr").out,
                    "0,stall,MUL,1,2,\"k.qasm:3: add r4, r1, r1\",\"k.qasm:1: mul r1, r2, r3\"");
}

static void bad_input_leaves_the_old_trace_alone(void **state) {
    (void)state;
    write_text("kept.qtr", "old");
    write_text("late.csv", "Layer,M,N,K\na,1,1,1\nb,1,x,1\n");
    assert_refused("late.csv:3: N is \"x\"", "qtrace", "record", "-o", "kept.qtr", "late.csv");
    assert_refused("does not fit", "qtrace", "record", "-o", "kept.qtr", "--set", "ocm_bytes=4");
    assert_refused("unknown machine key", "qtrace", "record", "-o", "kept.qtr", "--set", "ocm=1");
    assert_refused("qc-n, qc-p, qc-u", "qtrace", "record", "-o", "kept.qtr", "--machine", "qc-x");
    assert_refused("absent.csv", "qtrace", "record", "-o", "kept.qtr", "absent.csv");
    assert_refused("standard output", "qtrace", "record", "-o", "kept.qtr", "--emit-asm");
    assert_string_equal(read_file("kept.qtr", NULL), "old");
    assert_false(file_exists("kept.qtr.old"));
}

static void what_is_not_simulated_is_noted(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"Layer,M,N,K,\na,1,1,1,2:4,\n", "sparsity saves nothing"},
        {"Layer,M,N,K\na,1,1,1\nb,\n", "a name and no sizes"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(RUN_OK("qtrace", "record", write_text("noted.csv", CASES[i][0])).err,
                        CASES[i][1]);
    write_text("dense.csv", "Layer,M,N,K,Sparsity,Batch\na,1,1,1,1:1,1\n");
    assert_lacks(RUN_OK("qtrace", "record", "dense.csv").err, "note");
}

static void a_trace_holds_no_folder_names(void **state) {
    (void)state;
    require(mkdir("private", 0700) == 0);
    write_text("private/kernel.qasm", "nop\n");
    write_text("private/mine.json", "{\"base\": \"qc-n\"}");
    RUN_OK("qtrace", "record", "private/kernel.qasm", "--machine=private/mine.json");
    const char *facts = RUN_OK("qprof", "check", "run.qtr").out;
    assert_contains(facts, "record kernel.qasm --machine=mine.json");
    assert_lacks(facts, "private");
    assert_lacks(RUN_OK("qprof", "dump", "run.qtr").out, "private");
}

/* The flows fall ever further behind, so there is no steady state. */
static const char UNSTEADY[] = "loop 100000000000\nflow.load 4kB\nend\n";

static void check_stops(const char *workload, const char *option) {
    unlink("long.qtr");
    assert_refused("No space left", "qtrace", "record", workload, option, "-o", "/dev/full");
    pid_t child = run_start(-1, -1, WORDS("qtrace", "record", workload, option, "-o", "long.qtr"));
    size_t size = 0;
    while (size < 10000 && usleep(10000) == 0)
        if (file_exists("long.qtr"))
            read_file("long.qtr", &size);
    kill(child, SIGINT);
    assert_int_not_equal(run_wait(child).status, 0);
    json_t *json =
        parse_json(expect_status(3, RUN("qprof", "summarize", "long.qtr", "--json")).out);
    assert_int_equal(count_at(json, "total.unattributed"), 0);
}

static void a_long_run_stops_when_asked_or_when_the_disk_is_full(void **state) {
    (void)state;
    check_stops(write_text("long.csv", "Layer,M,N,K\nlong,400000,100000,100000\n"), "--no-skip");
    check_stops(write_text("long.qasm", UNSTEADY), "--threads=2");
}

/* Most of the instructions are skipped at once, which must not hide the slow rest. */
static void a_long_run_says_so_at_its_start(void **state) {
    (void)state;
    write_text("late.qasm", text_printf("loop 100000000000000\nnop\nend\n%s", UNSTEADY));
    pid_t child = run_start(-1, -1, WORDS("qtrace", "record", "late.qasm"));
    size_t size = 0;
    for (int tries = 0; size == 0 && tries < 2000 && usleep(10000) == 0; tries++)
        read_file(".stderr", &size);
    kill(child, SIGINT);
    const char *said = expect_status(3, run_wait(child)).err;
    assert_contains(said, "warning: this run will take an estimated");
    assert_contains(said, "and write");
}

static void a_printed_machine_can_be_edited_and_used(void **state) {
    (void)state;
    assert_contains(RUN_OK("qtrace", "machines").out, "16,384");
    write_text("mine.json", RUN_OK("qtrace", "machines", "qc-n", "--set", "cores=2").out);
    RUN_OK("qtrace", "record", "--machine", "mine.json", source_path("samples/small_cnn.csv"));
    json_t *from_file = summary();
    assert_int_equal(count_at(from_file, "cores"), 2);
    write_text("based.json", "{\"base\": \"qc-n\", \"cores\": 2}");
    RUN_OK("qtrace", "record", "--machine", "based.json", source_path("samples/small_cnn.csv"));
    assert_true(json_equal(json_at(from_file, "total"), json_at(summary(), "total")));
    assert_refused("needs a machine's name", "qtrace", "machines", "--set", "cores=2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_mixes_mac_and_memory_bound_layers),
        cmocka_unit_test(every_sample_records),
        cmocka_unit_test(double_buffering_hides_the_transfers),
        cmocka_unit_test(emitted_assembly_records_the_same_cycles),
        cmocka_unit_test(a_stall_names_the_line_that_it_waited_for),
        cmocka_unit_test(bad_input_leaves_the_old_trace_alone),
        cmocka_unit_test(what_is_not_simulated_is_noted),
        cmocka_unit_test(a_trace_holds_no_folder_names),
        cmocka_unit_test(a_long_run_stops_when_asked_or_when_the_disk_is_full),
        cmocka_unit_test(a_long_run_says_so_at_its_start),
        cmocka_unit_test(a_printed_machine_can_be_edited_and_used),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
