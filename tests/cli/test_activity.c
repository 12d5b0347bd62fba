/* Tasks with start times, through Ascend's tables. Expected values are worked out by hand. */
#include "base/array.h"
#include "tests/support/run.h"

#define HEADER                                                                                     \
    "Device_id,Stream ID,Op Name,OP Type,Task Type,Task Start Time(us),Task Duration(us)\n"
#define MATMUL(device, start, duration) #device ",2,mm,MatMul,AI_CORE," #start "," #duration "\n"
#define REDUCE(device, start, duration)                                                            \
#device ",N/A,hcom_allReduce__7_0_1,hcom_allReduce_,HCCL," #start "," #duration "\n"
#define TWIN(device, start, duration)                                                              \
#device ",5,AivKernel,hcom_allReduce_,COMMUNICATION," #start "," #duration "\n"

/* Compute 0–40 and 100–120, communication 30–70. */
static const char RUN_OF_120[] = HEADER MATMUL(0, 600, 20) REDUCE(0, 530, 40) MATMUL(0, 500, 40);

static const json_t *summarize(const char *table) {
    return RUN_JSON("qprof", "summarize", write_text("tasks.csv", table), "--json");
}

static void assert_microseconds(const json_t *json, const char *path, double expected) {
    assert_near(number_at(json, path) * 1e6, expected, 1e-9);
}

static void the_run_is_the_span_of_its_tasks(void **state) {
    (void)state;
    const json_t *json = summarize(RUN_OF_120);
    assert_microseconds(json, "total.seconds", 120);
    assert_microseconds(json, "regions.0.seconds", 60);
    assert_int_equal(count_at(json, "activity.tasks"), 3);
    assert_microseconds(json, "activity.task_seconds", 100);
    assert_microseconds(json, "activity.busy_seconds", 90);
    assert_microseconds(json, "activity.compute_seconds", 60);
    assert_microseconds(json, "activity.communication_seconds", 40);
    assert_microseconds(json, "activity.exposed_communication_seconds", 30);
    assert_microseconds(json, "devices.0.idle_seconds", 30);
    assert_true(json_is_null(json_at(json, "activity.host_wait_seconds")));
    struct result text = RUN_OK("qprof", "summarize", "tasks.csv");
    assert_contains(text.out, "NPU 0 is idle 25% of the time;");
    assert_contains(text.out, "NPU 0 spends 25% of the time on communication");
    assert_string_equal(text.err, "");
    assert_contains(RUN_OK("qprof", "summarize", "tasks.csv", "--csv").out,
                    "activity.idle_seconds");
}

static void start_times_keep_every_digit(void **state) {
    (void)state;
    const json_t *json = summarize(HEADER "0,2,a,A,AI_CORE,1736408883704643.212\t,1.001\n"
                                          "0.0,2.0,b,B,AI_CORE,1736408883704644.214\t,1\n");
    assert_microseconds(json, "activity.idle_seconds", 0.001);
    assert_microseconds(json, "total.seconds", 2.002);
    assert_int_equal(json_array_size(json_at(json, "devices")), 1);
}

static void losing_overlap_fails_the_gate(void **state) {
    (void)state;
    write_text("base.csv", HEADER MATMUL(0, 0, 80) REDUCE(0, 20, 60));
    write_text("new.csv", HEADER MATMUL(0, 0, 80) REDUCE(0, 80, 60));
    assert_contains(
        expect_status(1, RUN("qprof", "diff", "base.csv", "new.csv", "--fail-above", "5")).out,
        "Main cause: exposed communication, +60.0 µs of a net +60.0 µs");
    const json_t *json = RUN_JSON("qprof", "diff", "base.csv", "new.csv", "--json");
    assert_microseconds(json, "activity.exposed_communication_seconds.delta", 60);
    assert_microseconds(json, "new.activity.busy_seconds", 140);
}

static void a_task_that_lost_its_duration_fails_the_gate(void **state) {
    (void)state;
    write_text("base.csv", HEADER MATMUL(0, 0, 80) REDUCE(0, 80, 60));
    write_text("new.csv", HEADER MATMUL(0, 0, 80) REDUCE(0, 80, NA));
    expect_status(1, RUN("qprof", "diff", "base.csv", "new.csv", "--fail-above", "5"));
}

static void a_span_is_never_compared_with_a_sum(void **state) {
    (void)state;
    write_text("base.csv", "Name,Duration(us)\nmm,60\nhcom_allReduce__9_0_1,40\n");
    struct result result =
        RUN_OK("qprof", "diff", "base.csv", write_text("new.csv", RUN_OF_120), "--fail-above", "0");
    assert_contains(result.out, "100 µs → 100 µs");
    assert_contains(result.err, "base.csv has no start times");
}

static void a_collective_and_its_kernel_count_once(void **state) {
    (void)state;
    const json_t *json = summarize(HEADER TWIN(0, 11, 28) REDUCE(0, 10, 30) MATMUL(0, 0, 10));
    assert_int_equal(count_at(json, "activity.tasks"), 2);
    assert_microseconds(json, "activity.task_seconds", 40);
    /* At another time, or on another device, it is a collective of its own. */
    json = summarize(HEADER REDUCE(0, 10, 30) TWIN(0, 50, 7) TWIN(1, 10, 30));
    assert_microseconds(json, "activity.task_seconds", 67);
    assert_microseconds(json, "activity.communication_seconds", 37);
    json = summarize("Name,Duration(us)\nAivKernel,30\nhcom_allReduce__7_0_1,30\n");
    assert_microseconds(json, "total.seconds", 30);
}

static void unusable_start_times_leave_sums(void **state) {
    (void)state;
    static const struct {
        const char *table, *note;
    } CASES[] = {
        {HEADER MATMUL(0, 100, 3) MATMUL(0, NA, 4), "tasks.csv:3"},
        {HEADER MATMUL(0, 1.73641E+15, 3) MATMUL(0, 1.73642E+15, 4), "tasks.csv:2"},
        {HEADER MATMUL(0, 1e30, 3) MATMUL(0, 5, 4), "tasks.csv:2"},
        {HEADER MATMUL(0, 0, 3) MATMUL(0, 0, 4), "the same start time"},
        {HEADER MATMUL(0, 0, 3) MATMUL(0, 1736408883704643.212, 4), "a start time of 0"},
        {HEADER MATMUL(0, 1736408883704640, 3) MATMUL(0, 1736408883704800, 4), "rounded"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const json_t *json = summarize(CASES[i].table);
        assert_true(json_is_null(json_at(json, "activity")));
        assert_microseconds(json, "total.seconds", 7);
        assert_contains(text_at(json, "notes.0"), CASES[i].note);
        assert_contains(text_at(json, "notes.0"), "not wall time");
    }
}

/* Rank 1 computes for 30 µs longer, and the others wait for it in the collective. */
#define RANK_0 MATMUL(0, 0, 50) REDUCE(0, 50, 50)
#define RANK_1 MATMUL(1, 0, 80) REDUCE(1, 80, 20)
#define RANK_2 MATMUL(2, 0, 50) REDUCE(2, 50, 50)

static void the_straggler_is_named(void **state) {
    (void)state;
    const json_t *json = summarize(HEADER RANK_0 RANK_1 RANK_2);
    assert_string_equal(text_at(json, "findings.0.kind"), "straggler");
    assert_contains(text_at(json, "findings.0.text"), "NPU 1 is a straggler");
    assert_near(number_at(json, "findings.0.share"), 0.3, 1e-12);
    assert_microseconds(json, "devices.1.compute_seconds", 80);

    write_text("0.csv", HEADER RANK_0);
    write_text("1.csv", HEADER RANK_1);
    assert_contains(RUN_OK("qprof", "summarize", "0.csv", "1.csv").out,
                    "NPU 1 of 1.csv is a straggler");
    json = RUN_JSON("qprof", "summarize", "0.csv", "1.csv", "--json");
    assert_string_equal(text_at(json, "1.findings.0.kind"), "straggler");
    assert_string_not_equal(text_at(json, "0.findings.0.kind"), "straggler");
}

static void no_straggler_is_made_up(void **state) {
    (void)state;
    write_text("0.csv", HEADER RANK_0);
    write_text("later.csv", HEADER MATMUL(1, 9000, 80) REDUCE(1, 9080, 20));
    assert_lacks(RUN_OK("qprof", "summarize", "0.csv", "later.csv").out, "straggler");
    write_text("turns.csv", HEADER RANK_0 RANK_1 MATMUL(0, 100, 80) REDUCE(0, 180, 20)
                                MATMUL(1, 100, 50) REDUCE(1, 150, 50));
    assert_lacks(RUN_OK("qprof", "summarize", "turns.csv").out, "straggler");
}

static void tasks_are_events(void **state) {
    (void)state;
    write_text("tasks.csv", RUN_OF_120);
    assert_contains(RUN_OK("qprof", "dump", "tasks.csv").out,
                    "0,begin,mm,100000,\n0,exec,compute,100000,20000\n0,end,mm,120000,\n"
                    "1,begin,hcom_allReduce__7_0_1,30000,\n1,exec,communication,30000,40000\n");
    RUN_OK("qprof", "export", "tasks.csv", "--from", "35us", "--to", "90us", "-o", "out.json");
    const char *timeline = read_file("out.json", NULL);
    assert_contains(timeline, "NPU 0, stream 2");
    assert_contains(timeline, "NPU 0, collectives");
    assert_int_equal(occurrences(timeline, "\"name\":\"mm\""), 1);
    RUN_OK("qprof", "plot", "timeline", "tasks.csv", "-o", "chart.gp");
    assert_contains(read_file("chart.gp", NULL), "Tasks running");
    assert_refused("counts no cycles", "qprof", "export", "tasks.csv", "--time", "cycles");
}

static void overlapping_tasks_of_one_stream_keep_their_times(void **state) {
    (void)state;
    write_text("tasks.csv", HEADER MATMUL(0, 0, 10) MATMUL(0, 5, 10) MATMUL(0, 10, 2));
    const char *events = RUN_OK("qprof", "dump", "tasks.csv").out;
    assert_contains(events, "0,exec,compute,10000,2000\n");
    assert_contains(events, "1,exec,compute,5000,10000\n");
}

static void a_damaged_table_gives_an_incomplete_dump(void **state) {
    (void)state;
    write_text("tasks.csv", HEADER MATMUL(0, 0, 10) "0,2,mm\n" MATMUL(0, 50, 10));
    assert_contains(expect_status(3, RUN("qprof", "dump", "tasks.csv")).out, "# incomplete");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_run_is_the_span_of_its_tasks),
        cmocka_unit_test(start_times_keep_every_digit),
        cmocka_unit_test(losing_overlap_fails_the_gate),
        cmocka_unit_test(a_task_that_lost_its_duration_fails_the_gate),
        cmocka_unit_test(a_span_is_never_compared_with_a_sum),
        cmocka_unit_test(a_collective_and_its_kernel_count_once),
        cmocka_unit_test(unusable_start_times_leave_sums),
        cmocka_unit_test(the_straggler_is_named),
        cmocka_unit_test(no_straggler_is_made_up),
        cmocka_unit_test(tasks_are_events),
        cmocka_unit_test(overlapping_tasks_of_one_stream_keep_their_times),
        cmocka_unit_test(a_damaged_table_gives_an_incomplete_dump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
