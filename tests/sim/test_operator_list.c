#include "tests/sim/simulated.h"

static void groups_nest_and_repeat(void **state) {
    (void)state;
    struct trial trial = {
        .text =
            "{\"name\": \"net\", \"operators\": [{\"name\": \"block\", \"repeat\": 3, "
            "\"operators\": [{\"repeat\": 2, \"operators\": [{\"name\": \"fc\", \"op\": "
            "\"MatMul\", \"m\": 2, \"n\": 3, \"k\": 5}]}, {\"op\": \"relu\", \"columns\": 6}]}]}",
        .options = {.iterations = 2}};
    int64_t cycles = total_cycles(simulate(trial));
    for (int as_assembly = 0; as_assembly < 2; as_assembly++) {
        const struct profile *profile =
            simulate(as_assembly ? (struct trial){.text = emitted(trial)} : trial);
        assert_int_equal(profile->regions.count, 4);
        const struct region *fc = &profile->regions.items[region_named(profile, "fc")];
        assert_int_equal(fc->parent, region_named(profile, "block"));
        assert_int_equal(fc->row.calls, 12);
        assert_int_equal(profile->regions.items[region_named(profile, "relu")].row.calls, 6);
        assert_int_equal(total_amount(profile, AMOUNT_MACS), 12 * 30);
        assert_int_equal(total_cycles(profile), cycles);
    }
}

static int64_t mac_cycles(const char *types) {
    const char *text =
        text_printf("[{\"op\": \"matmul\", \"m\": 1024, \"n\": 16, \"k\": 256, %s}]", types);
    return measured(simulate((struct trial){.text = text}), WHOLE_RUN, EVENT_BUSY, "MAC_ARRAY");
}

static void wider_operands_take_more_passes(void **state) {
    (void)state;
    assert_int_equal(mac_cycles("\"dtype\": \"int8\""), 1024);
    assert_int_equal(mac_cycles("\"input\": \"fp16\", \"weights\": \"int4\""), 2048);
    assert_int_equal(mac_cycles("\"dtype\": \"int16\""), 4096);
}

static void defaults_are_the_usual_ones(void **state) {
    (void)state;
    const struct profile *profile = simulate((struct trial){
        .text = "[{\"op\": \"quantize\", \"columns\": 100}, {\"op\": \"max_pool\", \"height\": 8, "
                "\"width\": 8, \"channels\": 3, \"kernel\": 2}]"});
    assert_int_equal(measured(profile, 1, EVENT_AMOUNT, AMOUNT_EXT_LOAD_BYTES), 400);
    assert_int_equal(measured(profile, 1, EVENT_AMOUNT, AMOUNT_EXT_STORE_BYTES), 100);
    assert_int_equal(measured(profile, 2, EVENT_AMOUNT, AMOUNT_EXT_STORE_BYTES), 4 * 4 * 3);
}

#define CONV "[{\"op\": \"conv\", \"height\": 4, \"width\": 4, \"channels\": 4, \"filters\": 6, "

static void settings_may_be_written_as_frameworks_write_them(void **state) {
    (void)state;
    static const struct {
        const char *keys;
        int64_t bytes_a_filter;
    } CASES[] = {
        {"\"kernel\": 2, \"padding\": \"same\"", 4 * 4},
        {"\"kernel\": 3, \"padding\": \"SAME\", \"stride\": 3", 2 * 2},
        {"\"kernel\": 2, \"padding\": \"valid\"", 3 * 3},
        {"\"kernel\": [1, 2], \"stride\": [1, 2]", 4 * 2},
        {"\"kernel\": 3, \"padding\": [0, 1, 2, 0]", 4 * 3},
        {"\"kernel\": 2, \"dilation\": [3, 2]", 1 * 2},
        {"\"kernel\": 3, \"out_width\": 7", 2 * 7},
        {"\"kernel\": 1, \"dtype\": \"bfloat16\"", 4 * 4 * 2},
        {"\"kernel\": 1, \"padding\": null, \"stride\": null, \"name\": null", 4 * 4},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct trial trial = {.text = text_printf(CONV "%s}]", CASES[i].keys)};
        assert_int_equal(total_amount(simulate(trial), AMOUNT_EXT_STORE_BYTES),
                         6 * CASES[i].bytes_a_filter);
    }
}

static void faults_are_named_with_their_place(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"{\n\"operators\": [}", "work:2"},
        {"{\"layers\": []}", "neither a workload"},
        {"{\"operators\": []}", "must be a list, and not empty"},
        {"[7]", "operators[0]: an entry needs \"op\""},
        {"[{\"op\": \"fft\"}]", "unknown operator \"fft\"; the operators are matmul, conv"},
        {"[{\"name\": \"a\", \"operators\": [{\"op\": \"matmul\", \"m\": 1, \"n\": 1}]}]",
         "work: operators[0] (a): operators[0]: \"k\" is missing"},
        {"[{\"op\": \"add\", \"columns\": 1, \"row\": 2}]",
         "unknown key \"row\"; the keys here are"},
        {"[{\"op\": \"add\", \"columns\": 1.5}]", "\"columns\" must be a whole number from 1"},
        {"[{\"op\": \"add\", \"columns\": 1, \"repeat\": 0}]", "\"repeat\" must be"},
        {"[{\"op\": \"add\", \"columns\": 1, \"name\": 3}]", "\"name\" must be text"},
        {"[{\"op\": \"add\", \"columns\": 1, \"dtype\": \"int7\"}]", "\"dtype\" must be int4"},
        {CONV "\"kernel\": 1, \"padding\": \"full\"}]", "\"same\" or \"valid\""},
        {CONV "\"kernel\": 3, \"padding\": [1, 1, 1]}]", "[top, left, bottom, right]"},
        {CONV "\"kernel\": 5}]", "larger than the padded input"},
        {CONV "\"kernel\": 1, \"padding\": 1}]", "\"padding\" must be less"},
        {CONV "\"kernel\": 1, \"groups\": 4}]", "\"groups\" must divide"},
        {"[{\"op\": \"attention\", \"queries\": 1, \"heads\": 3, \"kv_heads\": 2, \"head_dim\": "
         "1}]",
         "\"kv_heads\" must divide"},
        {"[{\"repeat\": 2e9, \"operators\": [{\"op\": \"add\", \"columns\": 1e9, \"repeat\": 9}]}]",
         "would run more than"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_contains(refusal((struct trial){.text = CASES[i][0]}), CASES[i][1]);
    const char *deep = "{\"op\": \"add\", \"columns\": 1}";
    for (int i = 0; i < 1 + LIMIT_WORKLOAD_NESTING + 1; i++) /* the outermost is the file */
        deep = text_printf("{\"name\": \"a long name for a level\", \"operators\": [%s]}", deep);
    assert_contains(refusal((struct trial){.text = deep}), "nested more than");
}

static void a_stated_type_is_honoured_or_refused(void **state) {
    (void)state;
    struct trial lookup = {
        .text = "[{\"op\": \"embedding\", \"columns\": 4096, \"weights\": \"fp32\"}]",
        .settings = WORDS("cores=1")};
    assert_int_equal(total_amount(simulate(lookup), AMOUNT_EXT_LOAD_BYTES), 4096 * 4);
    static const char *const CASES[][2] = {
        {"\"relu\", \"weights\": \"fp32\"", "unknown key \"weights\""},
        {"\"embedding\", \"weights\": \"int4\", \"input\": \"int32\"", "give one"},
        {"\"quantise\", \"dtype\": \"int4\"", "ambiguous"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const char *text = text_printf("[{\"columns\": 8, \"op\": %s}]", CASES[i][0]);
        assert_contains(refusal((struct trial){.text = text}), CASES[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_nest_and_repeat),
        cmocka_unit_test(wider_operands_take_more_passes),
        cmocka_unit_test(a_stated_type_is_honoured_or_refused),
        cmocka_unit_test(defaults_are_the_usual_ones),
        cmocka_unit_test(settings_may_be_written_as_frameworks_write_them),
        cmocka_unit_test(faults_are_named_with_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
