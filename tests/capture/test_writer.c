#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/run.h"
#include "tests/support/script.h"

/* A writer with one region open since cycle 0, and a MAC slice up to cycle 10. */
struct started {
    qtrace_writer *writer;
    qtrace_core *core;
    qtrace_id conv, mac, dma, macs;
};

static struct started start(void) {
    struct started run = {.writer = qtrace_open("run.qtr", NULL, NULL)};
    run.conv = qtrace_define(run.writer, QTRACE_REGION, "conv");
    run.mac = qtrace_define(run.writer, QTRACE_EXEC, "MAC");
    run.dma = qtrace_define(run.writer, QTRACE_BUSY, "DMA");
    run.macs = qtrace_define(run.writer, QTRACE_AMOUNT, "macs");
    run.core = qtrace_get_core(run.writer, 3);
    qtrace_begin(run.core, run.conv, 0);
    qtrace_slice(run.core, run.mac, 0, 10);
    return run;
}

static json_t *expect_incomplete(const char *note) {
    json_t *summary =
        parse_json(expect_status(3, RUN("qprof", "summarize", "run.qtr", "--json")).out);
    assert_true(json_is_false(json_at(summary, "complete")));
    assert_contains(text_at(summary, "notes.0"), note);
    assert_int_equal(count_at(summary, "regions.0.exec.MAC"), 10);
    return summary;
}

/* The first misuse is the one reported, and the file keeps what came before it. */
#define expect_misuse(call, words)                                                                 \
    do {                                                                                           \
        struct started run = start();                                                              \
        call;                                                                                      \
        check_misuse(run, words);                                                                  \
    } while (0)

static void check_misuse(struct started run, const char *words) {
    qtrace_error error;
    assert_true(qtrace_failed(run.writer));
    qtrace_slice(run.core, 0, 0, 0);
    assert_false(qtrace_close(run.writer, &error));
    assert_contains(error.message, words);
    assert_int_equal(error.system_error, 0);
    expect_incomplete(words);
}

static void events_out_of_order_are_named(void **state) {
    (void)state;
    expect_misuse(qtrace_slice(run.core, run.mac, 9, 1),
                  "core 3: exec 'MAC' is at cycle 9, but the core has reached cycle 10");
    expect_misuse(qtrace_begin(run.core, run.conv, 9), "begin 'conv' is at cycle 9");
    expect_misuse(qtrace_end(run.core, 9), "end 'conv' is at cycle 9");
    expect_misuse((qtrace_end(run.core, 10), qtrace_end(run.core, 11)), "none is open");
    expect_misuse(qtrace_slice(run.core, run.dma, UINT64_MAX, 1), "passes 64 bits");
}

static void ids_of_the_wrong_kind_are_named(void **state) {
    (void)state;
    expect_misuse(qtrace_slice(run.core, run.conv, 10, 1), "not the id of an exec category");
    expect_misuse(qtrace_slice(run.core, run.dma + 1, 10, 1), "not the id of an exec category");
    expect_misuse(qtrace_begin(run.core, run.mac, 10), "not the id of a region");
    expect_misuse(qtrace_amount(run.core, run.macs + 1, 10, 1), "not the id of an amount");
    expect_misuse(qtrace_slice_at(run.core, run.mac, 10, 1, 0, run.mac), "not the id of a site");
}

static void limits_are_named(void **state) {
    (void)state;
    expect_misuse(qtrace_define(run.writer, QTRACE_EXEC, ""), "must not be empty");
    expect_misuse(qtrace_define(run.writer, QTRACE_EXEC, NULL), "must not be empty");
    expect_misuse(qtrace_define(run.writer, 77, "x"), "77 is not a qtrace_kind");
    expect_misuse(qtrace_define(run.writer, QTRACE_SITE, text_printf("%4097s", "")), "4096 bytes");
    expect_misuse(qtrace_get_core(run.writer, LIMIT_CORES), "limit of 65536 cores");
    expect_misuse(for (int i = 0; i < LIMIT_NESTING; i++) qtrace_begin(run.core, run.conv, 10),
                  "more than 1024 deep");
    expect_misuse(for (int i = 0; i < LIMIT_CATEGORIES; i++)
                      qtrace_define(run.writer, QTRACE_STALL, text_printf("%d", i)),
                  "at most 16000 categories");
}

static void a_misuse_costs_only_its_own_event(void **state) {
    (void)state;
    struct started run = start();
    qtrace_slice(run.core, run.mac, 9, 5);
    qtrace_begin(run.core, 0, 10);
    qtrace_amount(run.core, run.macs, 10, 7);
    qtrace_end(run.core, 10); /* of the refused begin */
    assert_false(qtrace_flush(run.writer, NULL));
    qtrace_slice(run.core, run.dma, 10, 2);
    qtrace_end(run.core, 8);
    qtrace_slice(run.core, run.mac, 20, 1);
    assert_false(qtrace_close(run.writer, NULL));
    expect_incomplete("3 events were left out or moved");
    assert_contains(expect_status(3, RUN("qprof", "dump", "run.qtr")).out,
                    "3,exec,MAC,0,10\n3,amount,macs,10,7\n3,busy,DMA,10,2\n3,end,conv,10,\n3,exec,"
                    "MAC,20,1\n# incomplete");
}

static void a_malformed_description_costs_no_event(void **state) {
    (void)state;
    static const qtrace_options OPTIONS[] = {{.machine = "{oops"},
                                             {.machine = "{\"clock_ghz\": \"fast\"}"},
                                             {.machine = "{\"buckets\": 3}"},
                                             {.buckets = ""},
                                             {.buckets = "[1]"}};
    for (size_t i = 0; i < COUNT_OF(OPTIONS); i++) {
        qtrace_writer *writer = qtrace_open("run.qtr", &OPTIONS[i], NULL);
        qtrace_slice(qtrace_get_core(writer, 0), qtrace_define(writer, QTRACE_EXEC, "MAC"), 0, 8);
        assert_true(qtrace_close(writer, NULL));
        assert_contains(RUN_OK("qprof", "dump", "run.qtr").out, "0,exec,MAC,0,8");
        expect_status(3, RUN("qprof", "summarize", "run.qtr"));
        expect_status(3, RUN("qprof", "diff", "run.qtr", "run.qtr", "--fail-above", "1"));
        json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--json", "--set",
                                   "clock_ghz=2", "--buckets", write_text("map.json", "{}"));
        assert_contains(text_at(summary, "notes.0"), "read without it");
        assert_near(number_at(summary, "total.seconds"), 4e-9, 1e-18);
    }
}

static void a_forked_child_fails_and_harms_nothing(void **state) {
    (void)state;
    struct started run = start();
    pid_t child = fork();
    if (child == 0) {
        qtrace_error error;
        for (uint64_t cycle = 10; cycle < 2000000; cycle++)
            qtrace_slice(run.core, run.mac, cycle, 1);
        _exit(!qtrace_failed(run.writer) || qtrace_flush(run.writer, NULL) ||
              qtrace_close(run.writer, &error) || !strstr(error.message, "forked child"));
    }
    assert_int_equal(run_wait(child).status, 0);
    qtrace_end(run.core, 10);
    assert_true(qtrace_close(run.writer, NULL));
    assert_int_equal(
        count_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json"), "total.exec.MAC"), 10);
}

static void a_region_left_open_fails_the_close(void **state) {
    (void)state;
    qtrace_error error;
    assert_false(qtrace_close(start().writer, &error));
    assert_contains(error.message, "the region 'conv', begun at cycle 0, never ends");
    expect_incomplete("never ends");
}

static void an_interrupted_run_ends_its_regions_and_says_so(void **state) {
    (void)state;
    assert_true(qtrace_close_interrupted(start().writer, NULL));
    assert_int_equal(count_at(expect_incomplete("interrupted"), "regions.0.cycles"), 10);
    assert_contains(expect_status(3, RUN("qprof", "dump", "run.qtr")).out, "3,end,conv,10,\n");
}

static void a_flushed_trace_can_be_read_while_it_is_written(void **state) {
    (void)state;
    struct started run = start();
    assert_true(qtrace_flush(run.writer, NULL));
    expect_incomplete("still being written");
    qtrace_slice(run.core, run.mac, 10, 5);
    qtrace_end(run.core, 15);
    assert_true(qtrace_close(run.writer, NULL));
    assert_int_equal(
        count_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json"), "total.exec.MAC"), 15);
}

static void a_flushed_trace_survives_kill_9(void **state) {
    (void)state;
    pid_t child = fork();
    if (child == 0) {
        qtrace_flush_core(start().core, NULL);
        raise(SIGKILL);
    }
    assert_int_equal(run_wait(child).status, 128 + SIGKILL);
    expect_incomplete("cut short");
}

static void after_a_failed_open_every_call_is_harmless(void **state) {
    (void)state;
    qtrace_error error;
    qtrace_writer *writer = qtrace_open("missing/run.qtr", NULL, &error);
    qtrace_core *core = qtrace_get_core(writer, 0);
    qtrace_id id = qtrace_define(writer, QTRACE_EXEC, "MAC");
    qtrace_begin(core, id, 0);
    qtrace_slice(core, id, 0, 1);
    qtrace_amount(core, id, 0, 1);
    qtrace_end(core, 1);
    assert_false(qtrace_flush(writer, &error) || qtrace_close(writer, &error));
    assert_string_equal(error.message, "cannot create missing/run.qtr: No such file or directory");
}

static void the_largest_numbers_are_kept(void **state) {
    (void)state;
    struct started run = start();
    qtrace_amount(run.core, run.macs, UINT64_MAX, UINT64_MAX);
    qtrace_slice(run.core, run.dma, 0, UINT64_MAX);
    qtrace_end(run.core, UINT64_MAX);
    assert_true(qtrace_close(run.writer, NULL));
    assert_contains(RUN_OK("qprof", "dump", "run.qtr").out,
                    "3,amount,macs,18446744073709551615,18446744073709551615\n"
                    "3,busy,DMA,0,18446744073709551615\n3,end,conv,18446744073709551615,\n");
    assert_refused("passes 64 bits", "qprof", "summarize", "run.qtr");
}

static void a_slow_run_reaches_the_file_unasked(void **state) {
    (void)state;
    struct started run = start();
    for (int tries = 0; !strstr(expect_status(3, RUN("qprof", "dump", "run.qtr")).out, "MAC");
         tries++) {
        require(tries < 1000 && usleep(100000) == 0);
        qtrace_amount(run.core, run.macs, 10, 1);
    }
    expect_incomplete("still being written");
    assert_true(qtrace_close_interrupted(run.writer, NULL));
}

static void a_second_writer_leaves_the_file_alone(void **state) {
    (void)state;
    struct started run = start();
    qtrace_error error;
    assert_true(qtrace_flush(run.writer, NULL));
    assert_null(qtrace_open("run.qtr", NULL, &error));
    assert_contains(error.message, "cannot create run.qtr: another run is writing it");
    assert_refused("another run is writing it", "qtrace", "record");
    assert_false(file_exists("run.qtr.old"));
    qtrace_end(run.core, 10);
    assert_true(qtrace_close(run.writer, NULL));
    RUN_OK("qprof", "check", "run.qtr");
}

static void an_index_of_several_records_is_read(void **state) {
    (void)state;
    enum { CORES = 1000, ROUNDS = 30 };
    qtrace_writer *writer = qtrace_open("run.qtr", NULL, NULL);
    qtrace_id mac = qtrace_define(writer, QTRACE_EXEC, "MAC");
    for (uint64_t round = 0; round < ROUNDS; round++) {
        for (uint32_t core = 0; core < CORES; core++)
            qtrace_slice(qtrace_get_core(writer, core), mac, round << 40, 1);
        qtrace_flush(writer, NULL);
    }
    assert_true(qtrace_close(writer, NULL));
    assert_int_equal(
        count_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json"), "total.exec.MAC"),
        CORES * ROUNDS);
}

static void an_operator_has_an_id_for_each_shape(void **state) {
    (void)state;
    qtrace_writer *writer = qtrace_open("run.qtr", NULL, NULL);
    qtrace_core *core = qtrace_get_core(writer, 0);
    qtrace_id ids[] = {qtrace_define_operator(writer, "fc", "matmul", "1x2", "relu"),
                       qtrace_define_operator(writer, "fc", "matmul", "3x4", "relu"),
                       qtrace_define(writer, QTRACE_REGION, "fc")};
    require(ids[0] != ids[1] && ids[0] != ids[2] && ids[1] != ids[2]);
    assert_int_equal(qtrace_define_operator(writer, "fc", "matmul", "1x2", "relu"), ids[0]);
    require(qtrace_define_operator(writer, "unused", NULL, NULL, NULL));
    for (uint64_t i = 0; i < 3; i++) {
        qtrace_begin(core, ids[i], 10 * i);
        qtrace_end(core, 10 * i + 7);
    }
    require(qtrace_store_workload(writer, "[]") && !qtrace_store_workload(writer, "[]"));
    require(qtrace_close(writer, NULL));
    json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    assert_int_equal(count_at(summary, "regions.0.cycles"), 21);
    assert_string_equal(text_at(summary, "regions.0.fused"), "relu");
    expect_misuse(qtrace_define_operator(run.writer, "fc", "a\nb", NULL, NULL), "one line");
    expect_misuse(qtrace_define_operator(run.writer, NULL, "a", NULL, NULL), "must not be empty");
    assert_int_equal(qtrace_define_operator(NULL, "fc", "a", "b", "c"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_out_of_order_are_named),
        cmocka_unit_test(ids_of_the_wrong_kind_are_named),
        cmocka_unit_test(limits_are_named),
        cmocka_unit_test(an_operator_has_an_id_for_each_shape),
        cmocka_unit_test(a_misuse_costs_only_its_own_event),
        cmocka_unit_test(a_malformed_description_costs_no_event),
        cmocka_unit_test(a_forked_child_fails_and_harms_nothing),
        cmocka_unit_test(a_region_left_open_fails_the_close),
        cmocka_unit_test(an_interrupted_run_ends_its_regions_and_says_so),
        cmocka_unit_test(a_flushed_trace_can_be_read_while_it_is_written),
        cmocka_unit_test(a_flushed_trace_survives_kill_9),
        cmocka_unit_test(after_a_failed_open_every_call_is_harmless),
        cmocka_unit_test(the_largest_numbers_are_kept),
        cmocka_unit_test(a_slow_run_reaches_the_file_unasked),
        cmocka_unit_test(a_second_writer_leaves_the_file_alone),
        cmocka_unit_test(an_index_of_several_records_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
