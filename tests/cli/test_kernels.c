/* Groups, rooflines and diffs of profiles that list kernels. */
#include <string.h>

#include "base/buffer.h"
#include "tests/cli/edits.h"

/* An operator, and the kernels that it launches: a name and a duration in microseconds each. */
struct launch {
    const char *type, *dims;
    struct {
        const char *name;
        int duration;
    } kernels[2];
};

#define SLICE                                                                                      \
    ",{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":1,\"ts\":%d,\"dur\":%d,"     \
    "\"args\":{%s}}"

/* Each step runs the launches, which end with a null type. Kernels follow each other without gaps.
 */
static const char *write_trace(const char *path, int steps, const struct launch *launches) {
    struct buffer text = {0};
    buffer_append_text(&text, "{\"deviceProperties\":[{\"id\":0,\"name\":\"NVIDIA "
                              "A100-SXM4-40GB\"}],\"traceEvents\":[{}");
    for (int step = 0, clock = 100000, id = 0; step < steps; step++) {
        int host = 1000 * step;
        buffer_printf(&text, SLICE, "user_annotation", text_printf("ProfilerStep#%d", step), 9,
                      host, 900, "");
        for (const struct launch *at = launches; at->type; at++, host += 20) {
            buffer_printf(
                &text, SLICE, "cpu_op", at->type, 9, host + 1, 10,
                text_printf("\"Input Dims\":%s,\"Input type\":[\"float\",\"float\"]", at->dims));
            for (int i = 0; i < 2 && at->kernels[i].name; i++) {
                const char *link = text_printf("\"correlation\":%d", ++id);
                buffer_printf(&text, SLICE, "cuda_runtime", "cudaLaunchKernel", 9, host + 2 + 3 * i,
                              2, link);
                buffer_printf(&text, SLICE, "kernel", at->kernels[i].name, 0, clock,
                              at->kernels[i].duration, link);
                clock += at->kernels[i].duration;
            }
        }
    }
    buffer_append_text(&text, "]}");
    write_text(path, buffer_text(&text));
    buffer_release(&text);
    return path;
}

#define SQUARE "[[1000,1000],[1000,1000]]"
#define THIN "[[1,1000],[1000,1000]]"
static const struct launch MODEL[] = {
    {"aten::mm", SQUARE, {{"gemm_tf32<128>", 30}, {"reduce", 10}}},
    {"aten::mm", THIN, {{"gemv", 5}}},
    {"aten::sort", "[[1000]]", {{"radix", 20}}},
    {0},
};

static json_t *row_with(const json_t *json, const char *key, const char *text) {
    json_t *row;
    size_t i;
    json_array_foreach (json_at(json, "regions"), i, row)
        if (strcmp(text_at(row, key), text) == 0)
            return row;
    stop_test(__FILE__, __LINE__, "no row has the %s %s", key, text);
}

static json_t *grouped(const char *command, const char *file, const char *grouping) {
    return RUN_JSON("qprof", command, file, "--json", "--group-by", grouping);
}

static void groups_count_an_operator_once(void **state) {
    (void)state;
    const char *trace = write_trace("run.json", 2, MODEL);
    json_t *summary = grouped("summarize", trace, "type"),
           *row = row_with(summary, "path", "aten::mm");
    assert_int_equal(json_array_size(json_at(summary, "regions")), 2);
    assert_int_equal(count_at(row, "calls"), 4);
    assert_near(number_at(row, "least_call_seconds"), 5e-6, 1e-15);
    assert_near(number_at(row, "mean_call_seconds"), 22.5e-6, 1e-15);
    assert_near(number_at(row, "greatest_call_seconds"), 40e-6, 1e-15);
    assert_int_equal(count_at(row, "amounts.macs"), 2 * 1001000000LL);
    row = row_with(grouped("summarize", trace, "shape"), "path", "aten::mm (1x1000, 1000x1000)");
    assert_near(number_at(row, "seconds"), 10e-6, 1e-15);
    summary = grouped("summarize", trace, "name");
    assert_int_equal(json_array_size(json_at(summary, "regions")), 4);
    assert_int_equal(count_at(row_with(summary, "path", "reduce"), "amounts.macs"), 500000000);
    summary = RUN_JSON("qprof", "summarize", trace, "--json");
    assert_near(number_at(row_with(summary, "path", "ProfilerStep"), "least_call_seconds"), 65e-6,
                1e-15);
    assert_int_equal(count_at(summary, "total.amounts.macs"), 2 * 1001000000LL);
}

static void our_own_traces_group_by_their_operators(void **state) {
    (void)state;
    write_text("model.json", "{\"operators\":["
                             "{\"name\":\"a\",\"op\":\"matmul\",\"m\":64,\"k\":64,\"n\":64},"
                             "{\"name\":\"b\",\"op\":\"matmul\",\"m\":64,\"k\":64,\"n\":64},"
                             "{\"name\":\"c\",\"op\":\"matmul\",\"m\":32,\"k\":64,\"n\":64}]}");
    RUN_OK("qtrace", "record", "model.json", "-o", "model.qtr");
    json_t *tree = RUN_JSON("qprof", "summarize", "model.qtr", "--json");
    json_t *types = grouped("summarize", "model.qtr", "type"),
           *shapes = grouped("summarize", "model.qtr", "shape");
    assert_true(json_equal(json_at(types, "total"), json_at(tree, "total")));
    assert_int_equal(count_at(row_with(types, "path", "matmul"), "calls"), 3);
    assert_int_equal(count_at(types, "regions.0.amounts.macs"), 160 * 64 * 64);
    assert_int_equal(json_array_size(json_at(shapes, "regions")), 2);
    assert_int_equal(count_at(shapes, "regions.0.core_cycles"),
                     count_at(row_with(tree, "name", "a"), "core_cycles") +
                         count_at(row_with(tree, "name", "b"), "core_cycles"));
    assert_int_equal(json_array_size(json_at(grouped("summarize", "model.qtr", "name"), "regions")),
                     3);
}

static void a_roofline_needs_only_time(void **state) {
    (void)state;
    const char *trace = write_trace("run.json", 2, MODEL);
    json_t *roofline = grouped("roofline", trace, "shape");
    json_t *square = json_at(roofline, "regions.0"), *thin = json_at(roofline, "regions.1");
    assert_true(json_is_true(json_at(square, "estimated")));
    assert_near(number_at(square, "flops_per_second"), 2e9 / 40e-6, 1e3);
    assert_near(number_at(square, "efficiency"), 2e9 / 40e-6 / 156e12, 1e-6);
    assert_near(number_at(thin, "efficiency"), 4 * 1002000 / 5e-6 / 1555e9, 1e-6);
    assert_null_at(roofline, "regions.2.macs");
    assert_near(number_at(RUN_JSON("qprof", "roofline", trace, "--json", "--group-by", "shape",
                                   "--machine", "h100-sxm"),
                          "regions.1.efficiency"),
                4 * 1002000 / 5e-6 / 3350e9, 1e-6);
    assert_contains(RUN_OK("qprof", "roofline", trace, "--set", "dram_gbps=900").out, "900 GB/s");
    assert_contains(RUN_OK("qprof", "summarize", trace).out, "going by");
    write_text("part.json", replace_all(read_file(trace, NULL), SQUARE, "[]"));
    roofline = grouped("roofline", "part.json", "name");
    assert_null_at(roofline, "total.efficiency");
    assert_near(number_at(row_with(roofline, "path", "gemv"), "bytes_per_second"),
                4 * 1002000 / 5e-6, 1);
    write_text("other.json", replace_first(read_file(trace, NULL), "SXM4", "PCIE"));
    assert_refused("A100-PCIE-40GB, whose peaks are not known", "qprof", "roofline", "other.json");
    assert_refused("classes", "qtrace", "record", "--machine", "h100-sxm", "-o", "none.qtr");
}

#define ASCEND                                                                                     \
    "Step Id,Name,Type,Duration(us),Input Shapes,Input Data Types,Output Shapes,Output Data "      \
    "Types\n"
#define PRODUCT ",MatMul,10,\"\"\"4,8;8,6\"\"\",FLOAT16;FLOAT16,\"\"\"4,6\"\"\",FLOAT16\n"

static void ascend_tables_have_shapes_and_steps(void **state) {
    (void)state;
    write_text("base.csv", ASCEND "1,MatMul1" PRODUCT "1,Foo,Sort,5,N/A,N/A,N/A,N/A\n");
    write_text("new.csv", ASCEND "7,Bar,Scan,5,N/A,N/A,N/A,N/A\n7,Product9" PRODUCT
                                 "8,Bar,Scan,5,N/A,N/A,N/A,N/A\n8,Product9" PRODUCT);
    json_t *row = row_with(grouped("summarize", "new.csv", "shape"), "path", "MatMul (4x8, 8x6)");
    assert_int_equal(count_at(row, "amounts.macs"), 2 * 4 * 8 * 6);
    assert_int_equal(count_at(row, "amounts.ext_load_bytes"), 2 * 2 * (32 + 48));
    json_t *diff = RUN_JSON("qprof", "diff", "base.csv", "new.csv", "--json", "--fail-above", "0");
    assert_string_equal(text_at(row_with(diff, "path", "MatMul1"), "paired_by"), "operator");
    assert_string_equal(text_at(row_with(diff, "path", "Foo"), "status"), "removed");
    assert_null(json_at(diff, "total.delta.amounts.macs"));
}

static void renamed_kernels_pair_and_steps_divide(void **state) {
    (void)state;
    static const struct launch TUNED[] = {
        {"aten::mm", SQUARE, {{"gemm_tf32<256>", 40}, {"reduce", 10}}},
        {"aten::mm", THIN, {{"dot", 5}}},
        {"aten::sort", "[[1000]]", {{"split", 10}, {"merge", 10}}},
        {0},
    };
    write_trace("base.json", 2, MODEL);
    write_trace("longer.json", 5, MODEL);
    write_trace("tuned.json", 1, TUNED);
    assert_contains(RUN_OK("qprof", "diff", "base.json", "longer.json", "--fail-above", "0").out,
                    "Time per step 65.0 µs → 65.0 µs: no change");
    struct result result = expect_status(
        1, RUN("qprof", "diff", "base.json", "tuned.json", "--fail-above", "10", "--json"));
    json_t *diff = parse_json(result.out),
           *row = row_with(diff, "path", "ProfilerStep/aten::mm/gemm_tf32<128>");
    assert_near(number_at(diff, "total.percent"), 100.0 * 10 / 65, 1e-9);
    assert_near(number_at(diff, "activity.compute_seconds.delta"), 10e-6, 1e-15);
    assert_string_equal(text_at(row, "paired_by"), "bare_name");
    assert_near(number_at(row, "speedup"), 0.75, 1e-12);
    assert_string_equal(text_at(row_with(diff, "path", "ProfilerStep/aten::mm/gemv"), "new.path"),
                        "ProfilerStep/aten::mm/dot");
    assert_string_equal(text_at(row_with(diff, "path", "ProfilerStep/aten::sort/radix"), "status"),
                        "removed");
    assert_contains(RUN_OK("qprof", "diff", "base.json", "tuned.json").out,
                    "Paired by operator: ProfilerStep/aten::mm/gemv → dot");
}

/* Each step is a kernel of 120 microseconds, and then a pause. */
static void write_paused_steps(const char *trace, const char *table, int steps, int pause) {
    const char *events = "[{}", *rows = "Step Id,Name,Start Time(us),Duration(us)\n";
    for (int step = 0; step < steps; step++) {
        int start = step * (120 + pause);
        const char *link = text_printf("\"correlation\":%d", step + 1);
        events = text_printf("%s" SLICE SLICE SLICE, events, "user_annotation",
                             text_printf("ProfilerStep#%d", step), 9, start, 120 + pause, "",
                             "cuda_runtime", "cudaLaunchKernel", 9, start + 1, 2, link, "kernel",
                             "gemm", 0, start + 5, 120, link);
        rows = text_printf("%s%d,gemm,%d,120\n", rows, step, start + 5);
    }
    write_text(trace, text_printf("%s]", events));
    write_text(table, rows);
}

static void equal_steps_with_pauses_take_equal_time(void **state) {
    (void)state;
    write_paused_steps("1.json", "1.csv", 1, 380);
    write_paused_steps("2.json", "2.csv", 2, 380);
    write_paused_steps("5.json", "5.csv", 5, 380);
    write_paused_steps("slow.json", "slow.csv", 5, 480);
    for (int i = 0; i < 2; i++) {
        const char *kind = i ? "csv" : "json", *two = text_printf("2.%s", kind),
                   *five = text_printf("5.%s", kind);
        assert_contains(RUN_OK("qprof", "diff", two, five, "--fail-above", "0").out,
                        "Time per step 500 µs → 500 µs: no change");
        const char *out = RUN_OK("qprof", "diff", text_printf("1.%s", kind), five).out;
        assert_contains(out, "Time per step 120 µs → 120 µs: no change");
        assert_contains(out, "per step, without the idle time");
        json_t *diff = RUN_JSON("qprof", "diff", two, text_printf("slow.%s", kind), "--json");
        assert_near(number_at(diff, "total.percent"), 20, 1e-9);
        assert_near(number_at(diff, "activity.idle_seconds.delta"), 100e-6, 1e-15);
        assert_near(number_at(diff, "activity.compute_seconds.delta"), 0, 0);
    }
}

/* The sort, which takes 20 of a step's 65 microseconds, has no estimate. */
static void a_partial_estimate_says_what_it_covers(void **state) {
    (void)state;
    json_t *summary = RUN_JSON("qprof", "summarize", write_trace("run.json", 2, MODEL), "--json");
    assert_near(number_at(summary, "estimated_share"), 45.0 / 65, 1e-9);
}

static void without_operators_position_pairs(void **state) {
    (void)state;
    write_text("base.csv", "Name,Duration(us)\nfirst,1\nold,8\nsame,1\ngone,2\n");
    write_text("new.csv", "Name,Duration(us)\nextra,3\nfirst,1\nnew,4\nsame,1\n");
    json_t *diff = RUN_JSON("qprof", "diff", "base.csv", "new.csv", "--json");
    assert_string_equal(text_at(row_with(diff, "path", "old"), "paired_by"), "position");
    assert_string_equal(text_at(row_with(diff, "path", "old"), "new.path"), "new");
    assert_string_equal(text_at(row_with(diff, "path", "gone"), "status"), "removed");
    assert_string_equal(text_at(row_with(diff, "path", "extra"), "status"), "added");
}

static void nsight_groups_by_bare_name_and_grid(void **state) {
    (void)state;
    write_text("ncu.csv",
               "\"ID\",\"Kernel Name\",\"Block Size\",\"Grid Size\",\"gpu__time_duration.sum\"\n"
               "\"\",\"\",\"\",\"\",\"us\"\n"
               "\"0\",\"void scan<1>(int)\",\"(32, 1, 1)\",\"(8, 1, 1)\",\"3\"\n"
               "\"1\",\"void scan<2>(int)\",\"(32, 1, 1)\",\"(9, 1, 1)\",\"7\"\n");
    json_t *row = row_with(grouped("summarize", "ncu.csv", "type"), "path", "scan");
    assert_near(number_at(row, "least_call_seconds"), 3e-6, 1e-15);
    assert_near(number_at(row, "greatest_call_seconds"), 7e-6, 1e-15);
    assert_string_equal(text_at(grouped("summarize", "ncu.csv", "shape"), "regions.1.path"),
                        "scan (grid (9, 1, 1), block (32, 1, 1))");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_count_an_operator_once),
        cmocka_unit_test(our_own_traces_group_by_their_operators),
        cmocka_unit_test(a_roofline_needs_only_time),
        cmocka_unit_test(ascend_tables_have_shapes_and_steps),
        cmocka_unit_test(renamed_kernels_pair_and_steps_divide),
        cmocka_unit_test(equal_steps_with_pauses_take_equal_time),
        cmocka_unit_test(a_partial_estimate_says_what_it_covers),
        cmocka_unit_test(without_operators_position_pairs),
        cmocka_unit_test(nsight_groups_by_bare_name_and_grid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
