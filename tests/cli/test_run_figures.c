/* What a run's length, its units' use and its workload's options are, through the programs. */
#include <string.h>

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

static void a_language_model_has_tokens_per_second(void **state) {
    (void)state;
    const char *config = source_path("samples/tiny_llama.json");
    RUN_OK("qtrace", "record", config, "--tokens", "8", "--batch", "3", "--iterations", "2");
    json_t *run = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    assert_near(number_at(run, "tokens_per_second") * number_at(run, "total.seconds"), 48, 1e-9);
    RUN_OK("qtrace", "record", config, "--tokens", "8", "--batch", "3", "--decode", "--dtype",
           "bfloat16", "--weights", "int4/128", "--kv", "fp8");
    run = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    assert_near(number_at(run, "tokens_per_second") * number_at(run, "total.seconds"), 3, 1e-9);
    const char *text = RUN_OK("qprof", "summarize", "run.qtr").out;
    assert_contains(text, "dtype bf16, weights int4/128, kv fp8)");
    assert_contains(text, " tokens/s");
    RUN_OK("qtrace", "record", config, "--tokens", "8", "--layers", "1");
    run = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    assert_true(json_is_null(json_object_get(run, "tokens_per_second")));
}

static void options_notes_and_bandwidth_are_shown(void **state) {
    (void)state;
    write_text("config.json",
               "{\"model_type\":\"mistral\",\"hidden_size\":64,\"intermediate_size\":128,"
               "\"num_key_value_heads\":2,"
               "\"num_hidden_layers\":1,\"num_attention_heads\":2,\"vocab_size\":100,\"sliding_"
               "window\":8}");
    RUN_OK("qtrace", "record", "config.json", "--tokens", "4", "-o", "short.qtr");
    RUN_OK("qtrace", "record", "config.json", "--tokens", "16", "--set", "cores=8", "-o",
           "long.qtr");
    json_t *run = RUN_JSON("qprof", "summarize", "long.qtr", "--json");
    assert_int_equal(count_at(json_object_get(run, "options"), "tokens"), 16);
    assert_contains(RUN_OK("qprof", "summarize", "long.qtr").out,
                    "(tokens 16, dtype int8, weights int8, kv int8) on qc-p, 8 cores at 1 GHz, 192"
                    "\nGB/s in total");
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

static void a_role_is_busy_while_any_of_its_units_is(void **state) {
    (void)state;
    write_text("map.json", "{\"Units\": {\"A\": \"inbound\", \"B\": \"inbound\"}}");
    for (uint64_t seed = 1; seed <= 8; seed++) {
        enum { CYCLES = 100, REGIONS = 2 };
        uint64_t random = seed;
        bool busy[REGIONS * CYCLES] = {0};
        const char *rows = "";
        for (unsigned from = 0; from < REGIONS * CYCLES; from += CYCLES) {
            rows = text_printf("%s0,begin,r%u,%u,\n", rows, from, from);
            for (int i = 0; i < 6; i++) {
                unsigned start = from + (unsigned)random_below(&random, 60),
                         cycles = 1 + (unsigned)random_below(&random, 40);
                rows = text_printf("%s0,busy,%c,%u,%u\n", rows, "AB"[i % 2], start, cycles);
                memset(busy + start, true, cycles);
            }
            rows =
                text_printf("%s0,exec,MAC,%u,%d\n0,end,,%u,\n", rows, from, CYCLES, from + CYCLES);
        }
        pack(rows, "run.qtr");
        double cycles[REGIONS] = {0};
        for (size_t i = 0; i < COUNT_OF(busy); i++)
            cycles[i / CYCLES] += busy[i];
        json_t *run = RUN_JSON("qprof", "summarize", "run.qtr", "--json", "--per-core", "--buckets",
                               "map.json");
        assert_near(number_at(run, "regions.0.counters.inbound_ratio"), cycles[0] / CYCLES, 1e-12);
        assert_near(number_at(run, "regions.1.per_core.0.counters.inbound_ratio"),
                    cycles[1] / CYCLES, 1e-12);
        assert_near(number_at(run, "total.counters.inbound_ratio"),
                    (cycles[0] + cycles[1]) / (REGIONS * CYCLES), 1e-12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(cores_that_run_in_turn_take_longer),
                                       cmocka_unit_test(a_language_model_has_tokens_per_second),
                                       cmocka_unit_test(options_notes_and_bandwidth_are_shown),
                                       cmocka_unit_test(a_role_is_busy_while_any_of_its_units_is)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
