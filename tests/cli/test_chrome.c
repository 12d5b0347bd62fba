/* Chrome traces from each producer. Expected times are worked out by hand from the events. */
#include <math.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "tests/support/run.h"

#define SLICE(category, name, pid, tid, ts, dur, args)                                             \
    "{'ph':'X','cat':'" category "','name':'" name "','pid':" #pid ",'tid':" #tid ",'ts':" #ts     \
    ",'dur':" #dur ",'args':{" args "}},\n"
#define HOST(category, name, ts, dur) SLICE(category, name, 1, 1, ts, dur, "")
#define LAUNCH(ts, id) SLICE("cuda_runtime", "launch", 1, 1, ts, 1, "'correlation':" #id)
#define KERNEL(name, ts, dur, id) SLICE("kernel", name, 0, 7, ts, dur, "'correlation':" #id)
#define EVENT(phase, category, name, pid, tid, ts, id)                                             \
    "{'ph':'" phase "','cat':'" category "','name':'" name "','pid':" #pid ",'tid':" #tid          \
    ",'ts':" #ts ",'id':" #id "},\n"
#define PROCESS(pid, name)                                                                         \
    "{'ph':'M','name':'process_name','pid':" #pid ",'args':{'name':'" name "'}},\n"

/* Writes JSON in which ' stands for ". */
static const char *write_json(const char *json) {
    char *text = keep(strdup(json));
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    return write_text("trace.json", text);
}

static const char *write_events(const char *events) {
    return write_json(text_printf("{'traceEvents':[\n%s{}]}", events));
}

static json_t *summary(const char *events) {
    return RUN_JSON("qprof", "summarize", "--json", write_events(events));
}

static int64_t nanoseconds(const json_t *json, const char *path) {
    return llround(number_at(json, path) * 1e9);
}

/* A line for each region: its path, calls and nanoseconds. */
static const char *regions_of(const json_t *json) {
    const char *lines = "";
    size_t i;
    json_t *region;
    json_array_foreach (json_at(json, "regions"), i, region) {
        lines = text_printf("%s%s %ld %ld\n", lines, text_at(region, "path"),
                            (long)count_at(region, "calls"), (long)nanoseconds(region, "seconds"));
    }
    return lines;
}

static void the_sample_divides_its_time_exactly(void **state) {
    (void)state;
    json_t *json = RUN_JSON("qprof", "summarize", "--json", sample_path("pytorch_trace.json"));
    assert_int_equal(count_at(json, "activity.tasks"), 8);
    assert_string_equal(text_at(json, "devices.0.name"), "GPU 0 (rank 0)");
    assert_int_equal(nanoseconds(json, "total.seconds"), 1770000 - 25000);
    assert_int_equal(nanoseconds(json, "activity.compute_seconds"), 2 * (80500 + 14250 + 90000));
    assert_int_equal(nanoseconds(json, "activity.exposed_communication_seconds"), 2 * 200000);
    const char *regions = regions_of(json);
    assert_contains(regions, "ProfilerStep/forward/aten::linear/aten::addmm 2 161000\n");
    assert_contains(regions, "ProfilerStep/backward 2 640000\n");
    assert_contains(regions, "std::array<char*, 2ul>) 2 28500\n");
    assert_contains(RUN_OK("qprof", "summarize", sample_path("pytorch_trace.json"), "--all").out,
                    " vectorized_elementwise_kernel<ReluFunctor> ×2");
}

static void kernels_without_a_launch_or_an_operator_get_rows(void **state) {
    (void)state;
    // clang-format off
    json_t *json = summary(
        KERNEL("late", 900, 5, 1) KERNEL("late", 910, 5, 1) KERNEL("lost", 920, 7, 9)
        KERNEL("replayed", 930, 2, 2) LAUNCH(12, 1) LAUNCH(50, 2)
        HOST("cpu_op", "mm", 11, 5) HOST("cpu_op", "mm", 10, 10) HOST("cpu_op", "view", 30, 1)
        HOST("python_function", "f", 0, 99) SLICE("gpu_user_annotation", "a", 0, 7, 0, 999, ""));
    // clang-format on
    assert_string_equal(regions_of(json), "mm 1 10000\nmm/late 2 10000\n"
                                          "(no launch) 1 7000\n(no launch)/lost 1 7000\n"
                                          "(no operator) 1 2000\n(no operator)/replayed 1 2000\n");
}

static void an_operator_that_overlaps_its_neighbour_is_not_inside_it(void **state) {
    (void)state;
    json_t *json = summary(HOST("cpu_op", "a", 0, 11) HOST("cpu_op", "b", 10, 20) LAUNCH(10.5, 1)
                               KERNEL("k", 40, 1, 1));
    assert_string_equal(regions_of(json), "b 1 1000\nb/k 1 1000\n");
}

static void only_a_backward_pass_joins_an_annotation_of_another_thread(void **state) {
    (void)state;
    // clang-format off
    json_t *json = summary(
        HOST("user_annotation", "ProfilerStep#1", 0, 100) HOST("user_annotation", "wait", 10, 50)
        SLICE("cpu_op", "MmBackward0", 1, 2, 20, 5, "") SLICE("cpu_op", "pin", 1, 3, 20, 5, "")
        SLICE("cuda_driver", "launch", 1, 2, 21, 1, "'correlation':1") KERNEL("k", 30, 1, 1)
        SLICE("cuda_driver", "launch", 1, 3, 21, 1, "'correlation':2") KERNEL("p", 40, 2, 2));
    // clang-format on
    assert_contains(regions_of(json), "ProfilerStep/wait/MmBackward0/k 1 1000\n");
    assert_contains(regions_of(json), "ProfilerStep/pin/p 1 2000\n");
}

static void kineto_is_read_in_its_2021_and_mtia_forms(void **state) {
    (void)state;
    // clang-format off
    json_t *json = summary(
        "{'ph':'X','cat':'Operator','name':'mm','pid':1,'tid':'1','ts':10,'dur':0},"
        SLICE("Runtime", "launch", 1, 1, 10, 0, "'correlation':4")
        "{'ph':'X','cat':'Kernel','name':'k','pid':1,'tid':'stream 7','ts':20,'dur':3,"
        "'args':{'device':2.0,'stream':7,'correlation':4}},"
        SLICE("Memset", "Memset", 1, 7, 30, 1, "'device':2,'correlation':4"));
    assert_string_equal(regions_of(json), "mm 1 4000\nmm/k 1 3000\nmm/Memset 1 1000\n");
    assert_contains(RUN_OK("qprof", "summarize", "trace.json").out, "\nGPU 2 ");
    json = summary(
        HOST("cpu_op", "mm", 0, 9) SLICE("mtia_runtime", "run", 1, 1, 1, 1, "'correlation':4")
        SLICE("mtia_ccp_events", "fc", 9, 4, 10, 5, "'correlation':4")
        SLICE("mtia_ccp_events", "dma_request", 9, 4, 20, 2, "")
        SLICE("mtia_ccp_events", "event_record", 9, 4, 30, 50, ""));
    // clang-format on
    assert_contains(regions_of(json), "mm/fc 1 5000\n");
    assert_int_equal(count_at(json, "activity.tasks"), 1);
    assert_int_equal(nanoseconds(json, "total.seconds"), 12000);
}

static void onnx_runtime_has_nodes_in_runs(void **state) {
    (void)state;
    // clang-format off
    const char *nodes =
        HOST("Session", "session_initialization", 0, 50) HOST("Node", "/a/Conv_fence_before", 61, 0)
        HOST("Session", "model_run", 60, 30) HOST("Node", "/a/Conv_kernel_time", 61, 20);
    // clang-format on
    assert_string_equal(regions_of(summary(nodes)),
                        "model_run 1 20000\nmodel_run//a/Conv 1 20000\n");
    assert_contains(regions_of(summary(text_printf("%s%s", nodes, HOST("Kernel", "k", 95, 3)))),
                    "model_run//a/Conv/k 1 3000\n");
}

static void rocprof_is_timed_in_nanoseconds_and_linked_by_flows(void **state) {
    (void)state;
    // clang-format off
    json_t *json = summary(
        SLICE("", "solve", 0, 5, 10, 20, "'BeginNs':'9010000','EndNs':'9030000'")
        SLICE("", "hipLaunchKernel", 2, 5, 12, 3, "'BeginNs':'9012100','EndNs':'9015700'")
        SLICE("", "k", 6, 1, 40, 1, "'BeginNs':'9040250','EndNs':'9041999'")
        SLICE("", "CopyHostToDevice", 1, 0, 50, 1, "'BeginNs':'9050000','EndNs':'9051000'")
        EVENT("s", "DataFlow", "dep", 2, 5, 15, 3) EVENT("t", "DataFlow", "dep", 6, 1, 40, 3)
        PROCESS(0, "Markers and Ranges") PROCESS(1, "COPY") PROCESS(2, "CPU HIP API")
        PROCESS(6, "GPU0"));
    // clang-format on
    assert_contains(regions_of(json), "solve/k 1 1749\n");
    assert_int_equal(count_at(json, "activity.tasks"), 1);
    assert_int_equal(nanoseconds(json, "total.seconds"), 10750);
}

static void ascend_counts_a_collective_once(void **state) {
    (void)state;
    // clang-format off
    const char *device =
        PROCESS(8, "Ascend Hardware") HOST("cpu_op", "mm", 1736408883733121.480, 9)
        EVENT("s", "async_npu", "to", 1, 1, 1736408883733121.480, 40033060041944727551)
        EVENT("f", "async_npu", "to", 8, 2, 1736408883733200.001, 40033060041944727551)
        SLICE("", "MatMul", 8, 2, 1736408883733200.001, 12.80075, "'Task Type':'AI_CORE'")
        SLICE("", "wait", 8, 2, 1736408883733000, 9999, "'Task Type':'EVENT_WAIT_SQE'")
        SLICE("", "AivKernel", 8, 4, 1736408883733301, 48, "'Task Type':'AI_VECTOR_CORE'");
    json_t *json = summary(text_printf("%s%s", device,
        PROCESS(9, "HCCL") SLICE("", "hcom_allReduce__5_0_1", 9, 0, 1736408883733300, 50, "")
        SLICE("", "Notify_Wait", 9, 1, 1736408883733300, 40, "")
        SLICE("", "SDMA", 8, 4, 1736408883733310, 3, "'Task Type':'SDMA'")));
    // clang-format on
    assert_contains(regions_of(json), "mm/MatMul 1 12801\n");
    assert_contains(regions_of(json), "(inside collectives)/SDMA 1 3000\n");
    assert_int_equal(count_at(json, "activity.tasks"), 2);
    assert_int_equal(nanoseconds(json, "total.seconds"), 149999);
    assert_int_equal(nanoseconds(json, "activity.communication_seconds"), 50000);
    assert_int_equal(nanoseconds(summary(device), "activity.communication_seconds"), 48000);
}

static void a_trace_without_kernels_gives_the_hosts_operators(void **state) {
    (void)state;
    json_t *json = summary(HOST("cpu_op", "linear", 0, 10) HOST("cpu_op", "mm", 1, 6)
                               HOST("cpu_op", "linear", 20, 5) HOST("new_kind", "x", 0, 99));
    assert_string_equal(regions_of(json), "linear 2 15000\nlinear/mm 1 6000\n");
    assert_int_equal(nanoseconds(json, "total.seconds"), 25000);
    const char *notes = RUN_OK("qprof", "summarize", "trace.json").err;
    assert_contains(notes, "has no kernels");
    assert_contains(notes, "such as 'new_kind', are left out: 1");
}

static void any_other_trace_is_nested_slices(void **state) {
    (void)state;
    // clang-format off
    const char *open_array = "\xEF\xBB\xBF["
        EVENT("E", "", "", 1, 1, 1e2, 0) EVENT("B", "", "outer", 1, 1, 0, 0)
        EVENT("B", "", "inner", 1, 1, 10, 0) EVENT("E", "", "", 1, 1, 30, 0)
        HOST("", "inner", 30, 5) SLICE("", "outer", 1, 2, 20, 1, "") PROCESS(1, "GPU 0");
    // clang-format on
    assert_string_equal(
        regions_of(RUN_JSON("qprof", "summarize", "--json", write_json(open_array))),
        "outer 2 101000\nouter/inner 2 25000\n");
    write_json(text_printf("%s%s", open_array, EVENT("B", "", "last", 1, 3, 90, 0)));
    struct result result = expect_status(3, RUN("qprof", "summarize", "--json", "trace.json"));
    assert_contains(regions_of(parse_json(result.out)), "last 1 10000\n");
}

static void our_own_export_reads_back(void **state) {
    (void)state;
    write_text("events.csv", "core,kind,name,cycle,value\n0,begin,layer,0,\n0,exec,MAC,0,30\n"
                             "0,stall,LOAD,30,70\n0,end,layer,100,\n");
    RUN_OK("qtrace", "pack", "events.csv", "-o", "run.qtr");
    RUN_OK("qprof", "export", "run.qtr", "-o", "run.json");
    json_t *json = RUN_JSON("qprof", "summarize", "--json", "run.json");
    assert_string_equal(text_at(json, "regions.2.path"), "layer/LOAD");
    assert_near(number_at(json, "regions.2.seconds") / number_at(json, "total.seconds"), 0.7, 1e-9);
}

static void a_cut_trace_gives_what_it_holds(void **state) {
    (void)state;
    write_json("[" KERNEL("a", 0, 5, 1) KERNEL("b", 10, 5, 2) "{'ph':'X','cat':'kernel','du");
    struct result result = expect_status(3, RUN("qprof", "summarize", "--json", "trace.json"));
    assert_string_equal(regions_of(parse_json(result.out)), "a 1 5000\nb 1 5000\n");
    assert_contains(result.err, "cut short");
    expect_status(3, RUN("qprof", "summarize", write_json("[" KERNEL("a", 0, 5, 1))));
    expect_status(
        3, RUN("qprof", "summarize", write_events(KERNEL("a", 0, 5, 1) KERNEL("b", 9, -1, 2))));
    assert_refused("before its first slice", "qprof", "summarize", write_json("{'traceEvents':[{"));
}

/* Several blocks long, with words that are no JSON in arguments that are not used. */
static void gzip_is_streamed_whole_or_cut(void **state) {
    (void)state;
    enum { KERNELS = 30000 };
    static const char *const RATES[] = {"inf", "-nan", "nan", "N/A", "1.5"};
    gzFile file = gzopen("trace.gz", "wb1");
    require(file);
    gzputs(file, "{\"traceEvents\":[");
    for (int i = 0; i < KERNELS; i++)
        gzprintf(file,
                 "{\"ph\":\"X\",\"args\":{\"a\": %s,\"b\": %s\n},\"cat\":\"kernel\",\"name\":\"k\","
                 "\"ts\":%d,\"dur\":1},",
                 RATES[i % 5], RATES[i / 5 % 5], 2 * i);
    gzputs(file, "{}]}");
    assert_int_equal(gzclose(file), Z_OK);
    json_t *json = parse_json(expect_status(0, RUN("env", "TMPDIR=/nowhere", build_path("qprof"),
                                                   "summarize", "--json", "trace.gz"))
                                  .out);
    assert_int_equal(count_at(json, "activity.tasks"), KERNELS);
    size_t size;
    read_file("trace.gz", &size);
    assert_int_equal(truncate("trace.gz", (off_t)size / 2), 0);
    json = parse_json(
        expect_status(3, RUN_PIPED("trace.gz", "qprof", "summarize", "--json", "-")).out);
    assert_in_range(count_at(json, "activity.tasks"), KERNELS / 3, 2 * KERNELS / 3);
}

static const char *repeated(const char *text, size_t times) {
    struct buffer all = {0};
    while (times-- > 0)
        buffer_append_text(&all, text);
    buffer_text(&all);
    return keep(all.bytes);
}

static void long_names_are_whole_in_json(void **state) {
    (void)state;
    const char *name = text_printf("void gemm<%s4>(int)", repeated("1, ", 3000));
    json_t *json = summary(text_printf(KERNEL("%s", 0, 1, 1), name));
    assert_string_equal(text_at(json, "regions.0.name"), name);
    assert_contains(RUN_OK("qprof", "summarize", "trace.json").out, "\ngemm  ");
}

static void bad_input_is_refused_with_its_place(void **state) {
    (void)state;
    const char *const CASES[][2] = {
        {KERNEL("a", 0, 1, 1) "{'ph' 'X'},", "trace.json:3:9: this is not JSON"},
        {"{'args':{'correlation':nan}},", "trace.json:2:"},
        {PROCESS(1, "empty"), "has no slices"},
        {repeated("[", LIMIT_NESTING), "nested more than 1024 deep"},
        {repeated(HOST("", "a", 0, 1), LIMIT_NESTING + 1), "nested more than 1024 deep"},
        {text_printf(KERNEL("%s", 0, 1, 1), repeated("k", LIMIT_PROFILE_NAME_BYTES + 1)),
         "longer than 1048576 bytes"},
        {text_printf("'%s',", repeated(repeated("k", 1 << 20), 18)), "longer than 16 MiB"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_refused(CASES[i][1], "qprof", "summarize", write_events(CASES[i][0]));
}

static void the_order_of_events_does_not_matter(void **state) {
    (void)state;
    const char *path = sample_path("pytorch_trace.json");
    const char *wanted = regions_of(RUN_JSON("qprof", "summarize", "--json", path));
    char *lines[100], *rest = strstr(read_file(path, NULL), "{\"ph\"");
    size_t count = 0;
    for (char *line; (line = strsep(&rest, "\n")) && *line == '{' && count < COUNT_OF(lines);) {
        strrchr(line, '}')[1] = '\0';
        lines[count++] = line;
    }
    for (uint64_t round = 0, seed = 1; round < 5; round++) {
        const char *events = "";
        for (size_t left = count; left > 0; left--) {
            char **drawn = &lines[random_below(&seed, left)], *line = *drawn;
            *drawn = lines[left - 1];
            events = text_printf("%s%s,\r\n", events, lines[left - 1] = line);
        }
        assert_string_equal(regions_of(summary(events)), wanted);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sample_divides_its_time_exactly),
        cmocka_unit_test(kernels_without_a_launch_or_an_operator_get_rows),
        cmocka_unit_test(an_operator_that_overlaps_its_neighbour_is_not_inside_it),
        cmocka_unit_test(only_a_backward_pass_joins_an_annotation_of_another_thread),
        cmocka_unit_test(kineto_is_read_in_its_2021_and_mtia_forms),
        cmocka_unit_test(onnx_runtime_has_nodes_in_runs),
        cmocka_unit_test(rocprof_is_timed_in_nanoseconds_and_linked_by_flows),
        cmocka_unit_test(ascend_counts_a_collective_once),
        cmocka_unit_test(a_trace_without_kernels_gives_the_hosts_operators),
        cmocka_unit_test(any_other_trace_is_nested_slices),
        cmocka_unit_test(our_own_export_reads_back),
        cmocka_unit_test(a_cut_trace_gives_what_it_holds),
        cmocka_unit_test(gzip_is_streamed_whole_or_cut),
        cmocka_unit_test(long_names_are_whole_in_json),
        cmocka_unit_test(bad_input_is_refused_with_its_place),
        cmocka_unit_test(the_order_of_events_does_not_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
