/* qtrace fit, on measurements whose right settings are known. */
#include "base/buffer.h"
#include "tests/support/run.h"

static const char *product(int index) {
    return text_printf(
        "{\"op\": \"matmul\", \"m\": %d, \"n\": %d, \"k\": 1024, \"dtype\": \"fp16\"}",
        1 << 2 * (index % 3), 64 << 2 * (index / 3));
}

/* Twelve products in four families, as `qtrace record` times them with one setting changed. */
static const char *measure(const char *machine, const char *setting, const char *other) {
    struct buffer list = {0}, lines = {0};
    for (int i = 0; i < 12; i++)
        buffer_printf_item(&list, "{\"name\": \"p%d\", \"operators\": [%s]}", i, product(i));
    write_text("list.json", text_printf("[%s]", buffer_text(&list)));
    RUN_OK("qtrace", "record", "list.json", "-m", machine, "--set", setting, "--set", other);
    json_t *regions = json_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json"), "regions"),
           *region;
    size_t index;
    int count = 0;
    json_array_foreach (regions, index, region)
        if (count_at(region, "depth") == 0)
            buffer_printf(&lines, "{\"us\": %.6f, \"operator\": %s}\r\n\r\n",
                          number_at(region, "seconds") * 1e6, product(count++));
    assert_int_equal(count, 12);
    write_text("times.jsonl", buffer_text(&lines));
    buffer_release(&list);
    buffer_release(&lines);
    return "times.jsonl";
}

static json_t *fitted_machine(void) {
    return RUN_JSON("qtrace", "machines", "mine.json");
}

static void it_finds_the_settings_that_made_the_times(void **state) {
    (void)state;
    const char *times =
        measure("ascend-910b4", "kernels.cube_launch_us=11", "kernels.global_startup_cycles=400");
    const char *out =
        RUN_OK("qtrace", "fit", times, "-m", "ascend-910b4", "--fit",
               "kernels.global_startup_cycles,  kernels.cube_launch_us", "-o", "mine.json")
            .out;
    assert_contains(out, "kernels.cube_launch_us");
    assert_near(number_at(fitted_machine(), "kernels.cube_launch_us"), 11, 0.2);
    assert_near(number_at(fitted_machine(), "kernels.global_startup_cycles"), 400, 20);
    assert_string_equal(text_at(fitted_machine(), "name"), "ascend-910b4-fitted");
}

static void it_fits_a_chimera_too(void **state) {
    (void)state;
    const char *times = measure("qc-p", "ext_read_gbps=10", "cores=4");
    RUN_OK("qtrace", "fit", times, "--fit", "ext_read_gbps", "-o", "mine.json");
    assert_near(number_at(fitted_machine(), "ext_read_gbps"), 10, 0.3);
}

static void held_out_families_do_not_move_the_fit(void **state) {
    (void)state;
    /* A launch of a millisecond leaves the work itself below one per cent. */
    static const char LINE[] = "{\"class\": \"small\", \"us\": %d, \"operator\": %s}\n";
    write_text("times.jsonl",
               text_printf("%s%s%s%s", text_printf(LINE, 1000, product(0)),
                           text_printf(LINE, 2000, product(3)), text_printf(LINE, 4000, product(4)),
                           text_printf(LINE, 5000, product(5))));
    const char *out =
        RUN_OK("qtrace", "fit", "times.jsonl", "-m", "ascend-910b2", "--hold-out", "--set",
               "kernels.cube_launch_us=1500", "--fit", "kernels.cube_launch_us", "-o", "mine.json")
            .out;
    assert_near(number_at(fitted_machine(), "kernels.cube_launch_us"), 1000, 5);
    /* The errors are 50%, 75% and 80%; and 8,000 of 11,000 µs in all. */
    assert_contains(out, "held out          3         75.0%            79.0%             72.7%");
    out = RUN_OK("qtrace", "fit", "times.jsonl", "-m", "mine.json", "--hold-out", "--csv").out;
    assert_contains(out, "\n2,small,true,0.002,");
}

static void a_sweep_does_not_double_an_efficiency_past_one(void **state) {
    (void)state;
    const char *out =
        RUN_OK("qtrace", "sweep", write_text("one.json", product(0)), "-m", "ascend-910b2").out;
    assert_contains(out, "dram_gbps");
    assert_lacks(out, "cannot run");
}

static void bad_input_is_refused_with_its_line(void **state) {
    (void)state;
    const char *good = text_printf("{\"us\": 5, \"operator\": %s}\n", product(0));
    static const char *const BAD[][2] = {
        {"{\"us\": 0, \"operator\": {\"op\": \"relu\"}}", "bad.jsonl:2: a line needs \"us\""},
        {"{\"us\": 5}", "bad.jsonl:2: a line needs \"operator\""},
        {"{\"us\": 5, \"operator\": {\"op\": \"matmul\"}}", "bad.jsonl:2: "},
        {"{\"us\": 5,", "bad.jsonl:2: each line must be one JSON object"},
    };
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_refused(BAD[i][1], "qtrace", "fit",
                       write_text("bad.jsonl", text_printf("%s%s", good, BAD[i][0])));
    assert_refused("has no measurements", "qtrace", "fit", write_text("bad.jsonl", "\n"));
    write_text("good.jsonl", good);
    assert_refused("cannot be fitted", "qtrace", "fit", "good.jsonl", "--fit", "name");
    assert_refused("run only assembly", "qtrace", "fit", "good.jsonl", "-m", "gfx1010", "--set",
                   "clock_ghz=1");
    expect_status(2, RUN("qtrace", "fit", "good.jsonl", "-o", "good.jsonl"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_settings_that_made_the_times),
        cmocka_unit_test(it_fits_a_chimera_too),
        cmocka_unit_test(held_out_families_do_not_move_the_fit),
        cmocka_unit_test(a_sweep_does_not_double_an_efficiency_past_one),
        cmocka_unit_test(bad_input_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
