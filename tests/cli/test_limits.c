/* Past a limit of docs/reference/limits.md, the refusal names it; at the limit, all is well. */
#include <string.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "tests/support/run.h"

#define EVENTS "core,kind,name,cycle,value\n"

/* A file of `head`, `opening` and `closing` each `count` times around `middle`, and `tail`. */
struct pattern {
    const char *command; /* that reads it */
    const char *head, *opening, *middle, *closing, *tail;
    size_t limit;
    const char *refusal;
};

static const struct pattern PATTERNS[] = {
    {"pack", EVENTS, "0,begin,a,0,\n", "", "0,end,a,0,\n", "", LIMIT_NESTING, "1024 deep"},
    {"pack", EVENTS "0,exec,", "a", "", "", ",0,1\n", LIMIT_NAME_BYTES, "4096 bytes"},
    {"pack", "", "a title\n", EVENTS "0,exec,a,0,1\n", "", "", LIMIT_TITLE_ROWS, "header"},
    {"record", "region a\n", "loop 1\n", "add r1, r1, r2\n", "end\n", "end\n",
     LIMIT_PROGRAM_NESTING - 1, "128"},
    {"record", "{\"operators\": [", "{\"name\": \"a\", \"operators\": [",
     "{\"op\": \"matmul\", \"m\": 1, \"n\": 1, \"k\": 1}", "]}", "]}", LIMIT_WORKLOAD_NESTING,
     "48"},
};

static const char *write_pattern(const struct pattern *pattern, size_t count) {
    struct buffer text = {0};
    buffer_append_text(&text, pattern->head);
    for (size_t i = 0; i < count; i++)
        buffer_append_text(&text, pattern->opening);
    buffer_append_text(&text, pattern->middle);
    for (size_t i = 0; i < count; i++)
        buffer_append_text(&text, pattern->closing);
    buffer_append_text(&text, pattern->tail);
    write_bytes("input", text.bytes, text.size);
    buffer_release(&text);
    return "input";
}

static void each_limit_is_exact(void **state) {
    (void)state;
    for (const struct pattern *pattern = PATTERNS; pattern < PATTERNS + COUNT_OF(PATTERNS);
         pattern++) {
        RUN_OK("qtrace", pattern->command, write_pattern(pattern, pattern->limit));
        RUN_OK("qprof", "summarize", "run.qtr");
        assert_refused(pattern->refusal, "qtrace", pattern->command,
                       write_pattern(pattern, pattern->limit + 1));
    }
}

static void the_last_core_is_the_last(void **state) {
    (void)state;
    RUN_OK("qtrace", "pack", write_text("input", EVENTS "65535,exec,a,0,1\n"));
    assert_refused("input:2", "qtrace", "pack", write_text("input", EVENTS "65536,exec,a,0,1\n"));
    assert_refused("cores", "qtrace", "record", "--set", "cores=65537");
}

static void four_thousand_cores_are_simulated_and_summed(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", write_text("input", "Layer,M,N,K\na,4096,256,64\n"), "--set",
           "cores=4096");
    json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    assert_int_equal(count_at(summary, "cores"), 4096);
    assert_int_equal(count_at(summary, "total.amounts.macs"), 4096 * 256 * 64);
}

static void a_line_without_end_is_refused(void **state) {
    (void)state;
    char *line = keep(malloc(LIMIT_LINE_BYTES + 100));
    memset(line, 'a', LIMIT_LINE_BYTES + 100);
    memcpy(line, EVENTS, sizeof EVENTS - 1); // NOLINT(bugprone-not-null-terminated-result): a file
    assert_refused("input:2", "qtrace", "pack", write_bytes("input", line, LIMIT_LINE_BYTES + 100));
}

static void a_workload_of_absurd_size_is_refused(void **state) {
    (void)state;
    assert_refused("input:2", "qtrace", "record",
                   write_text("input", "Layer,M,N,K\na,2000000001,1,1\n"));
    assert_refused("input:2", "qtrace", "record",
                   write_text("input", "Layer,M,N,K\na,2000000000,2000000000,2000000000\n"));
    assert_refused(
        "instructions", "qtrace", "record",
        write_text("input", "loop 2000000000\nloop 2000000000\nadd r1, r1, r2\nend\nend\n"));
}

static void json_of_countless_values_is_refused_before_it_is_parsed(void **state) {
    (void)state;
    static const struct pattern VALUES = {
        .head = "[{\"TotalCycles\": 1}", .opening = ",1", .middle = "", .closing = "", .tail = "]"};
    assert_refused("10000000 values", "qprof", "summarize",
                   write_pattern(&VALUES, LIMIT_JSON_VALUES));
}

static void a_compressed_input_cannot_fill_the_disk(void **state) {
    (void)state;
    /* A zstd frame of 512 MiB in 16 KiB: each block is 128 KiB of one repeated line feed. */
    struct buffer frame = {0};
    buffer_append(&frame, "\x28\xB5\x2F\xFD\x00\x38", 6);
    for (int i = 0; i < 1 << 12; i++)
        buffer_append(&frame, "\x02\x00\x10\n", 4);
    write_bytes("input", frame.bytes, frame.size);
    buffer_release(&frame);
    assert_refused("2000 times its size", "qprof", "summarize", "input");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_limit_is_exact),
        cmocka_unit_test(the_last_core_is_the_last),
        cmocka_unit_test(four_thousand_cores_are_simulated_and_summed),
        cmocka_unit_test(a_line_without_end_is_refused),
        cmocka_unit_test(a_workload_of_absurd_size_is_refused),
        cmocka_unit_test(json_of_countless_values_is_refused_before_it_is_parsed),
        cmocka_unit_test(a_compressed_input_cannot_fill_the_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
