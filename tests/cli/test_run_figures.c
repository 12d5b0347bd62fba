/* What a run's length, its units' use and its workload's options are, through the programs. */
#include "tests/support/run.h"

static void pack(const char *rows, const char *trace) {
    write_text("events.csv", text_printf("core,kind,name,cycle,value\n%s", rows));
    RUN_OK("qtrace", "pack", "events.csv", "-o", trace);
}

static void cores_that_run_in_turn_take_longer(void **state) {
    (void)state;
    pack("0,exec,MAC,10,70\n1,exec,MAC,10,70\n", "together.qtr");
    pack("0,exec,MAC,10,70\n1,exec,MAC,80,70\n", "in_turn.qtr");
    json_t *total =
        json_object_get(RUN_JSON("qprof", "summarize", "in_turn.qtr", "--json"), "total");
    assert_int_equal(count_at(total, "cycles"), 140);
    assert_int_equal(count_at(total, "core_cycles"), 140);
    expect_status(1, RUN("qprof", "diff", "together.qtr", "in_turn.qtr", "--fail-above", "50"));
}

static void options_notes_and_bandwidth_are_shown(void **state) {
    (void)state;
    write_text("config.json",
               "{\"model_type\":\"mistral\",\"hidden_size\":64,\"intermediate_size\":128,"
               "\"num_hidden_layers\":1,\"num_attention_heads\":2,\"vocab_size\":100,\"sliding_"
               "window\":8}");
    RUN_OK("qtrace", "record", "config.json", "--tokens", "4", "-o", "short.qtr");
    RUN_OK("qtrace", "record", "config.json", "--tokens", "16", "--set", "cores=8", "-o",
           "long.qtr");
    json_t *run = RUN_JSON("qprof", "summarize", "long.qtr", "--json");
    assert_int_equal(count_at(json_object_get(run, "options"), "tokens"), 16);
    assert_contains(RUN_OK("qprof", "summarize", "long.qtr").out,
                    "(tokens 16) on qc-p, 8 cores at 1 GHz, 192 GB/s in total");
    const char *sheet = RUN_OK("qprof", "summarize", "long.qtr", "--csv").out;
    assert_contains(sheet, ",options.tokens,");
    assert_contains(sheet, "sliding window");
    const char *diff = RUN_OK("qprof", "diff", "short.qtr", "long.qtr", "--markdown").out;
    assert_contains(diff, "tokens 4 → 16");
    assert_contains(diff, "doubles: 96 → 192 GB/s");
    assert_contains(diff, "sliding window");
    assert_contains(RUN_OK("qprof", "diff", "short.qtr", "long.qtr", "--csv").out,
                    ",option,tokens,4,16,");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cores_that_run_in_turn_take_longer),
                                       cmocka_unit_test(options_notes_and_bandwidth_are_shown)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
