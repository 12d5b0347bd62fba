/* Binding inputs, control flow and functions; and files that are cut, damaged or too large. */
#include <sys/stat.h>

#include "tests/sim/onnx_reading.h"

static const char TWO_INPUTS[] = "input ids int64[batch_size,seq]\n"
                                 "input mask int64[batch_size,past + seq]\n"
                                 "input cache float[batch_size,2,past,4]\n"
                                 "output ids, mask";

static void symbols_are_bound_and_the_batch_defaults_to_one(void **state) {
    (void)state;
    assert_string_equal(outputs_of(TWO_INPUTS, "seq=5,past=0"), "int64[1,5]; int64[1,5]");
    assert_string_equal(outputs_of(TWO_INPUTS, "seq=1,past=7,batch_size=3"),
                        "int64[3,1]; int64[3,8]");
    assert_string_equal(outputs_of(TWO_INPUTS, "seq=1,past=7,past + seq=4"),
                        "int64[1,1]; int64[1,4]");
    assert_string_equal(
        outputs_with(TWO_INPUTS, "seq=1,past=7", (struct workload_options){.batch = 4}),
        "int64[4,1]; int64[4,8]");
    assert_string_equal(
        outputs_of("input x float[2*(h//4) - 1,my-size]\noutput x", "h=19,my-size=6"),
        "float[7,6]");
    static const char *const BATCHES[] = {"N", "unk__12", "s0", "?", "None", "BatchSize"};
    for (size_t i = 0; i < COUNT_OF(BATCHES); i++)
        assert_string_equal(
            outputs_of(text_printf("input x float[%s,3]\noutput x", BATCHES[i]), ""), "float[1,3]");
}

static void one_error_lists_all_that_is_unbound(void **state) {
    (void)state;
    assert_string_equal(
        outputs_of(TWO_INPUTS, ""),
        "model.onnx: some sizes of its inputs are not fixed; give --dim seq=N --dim past=N");
    assert_contains(outputs_of("input x float[frames,N]\ninput y float[?,3,?]\ninput z float", ""),
                    "give --dim frames=N --dim N=N --shape y=1x3xN --shape z=NxN...");
}

static void an_option_that_cannot_be_honoured_is_an_error(void **state) {
    (void)state;
    assert_contains(
        outputs_of(TWO_INPUTS, "seq=1,past=7,width=3"),
        "--dim width: its inputs have no such symbol; they have batch_size, seq, past + seq, past");
    struct workload_options options = {.batch = 4};
    assert_contains(outputs_with("input x float[1,3]", "", options),
                    "--batch: its inputs leave no batch size open");
    assert_contains(outputs_with("input x float[N,3]", "N=2", options), "--batch is 4, but");
}

static void a_shape_sizes_its_input_and_binds_its_symbols(void **state) {
    (void)state;
    const struct shape_option shape = {text_of("x"), {2, 3, 9}, 3};
    struct workload_options options = {.shapes = &shape, .shape_count = 1};
    assert_string_equal(
        outputs_with("input x float[?,3,w]\ninput y int8[w]\noutput x, y", "", options),
        "float[2,3,9]; int8[9]");
    assert_string_equal(outputs_with("input x float\noutput x", "", options), "float[2,3,9]");
    assert_contains(outputs_with("input x float[?,4,?]", "", options),
                    "--shape x: the model fixes axis 1 at 4");
    assert_contains(outputs_with("input x float[?,3]", "", options), "the input has 2 axes");
    assert_contains(outputs_with("input x float[?,3,w]", "w=8", options),
                    "axis 2 is w, which is 8 already");
    assert_contains(outputs_with("input a float[1]\ninput b float[1]", "", options),
                    "the inputs are a, b");
    options.batch = 4;
    assert_contains(outputs_with("input x float[?,3,?]", "", options), "--batch is 4, but");
}

static void a_size_that_comes_from_data_can_be_given(void **state) {
    (void)state;
    static const char MODEL[] = "input %s int64[1,6]\ninput past_key float[1,2,10,4]\n"
                                "const zero int64[] = 0\nconst one int64[] = 1\n"
                                "last = ReduceMax(%s) keepdims=0\nend = Add(last, one)\n"
                                "r = Range(zero, end, one)\ny = Shape(r)\noutput y";
    const char *durations = text_printf(MODEL, "durations", "durations");
    assert_contains(outputs_of(durations, ""), "node \"r\" (Range): its shape depends on the data "
                                               "in \"last\"; give its value with --dim last=N");
    assert_string_equal(outputs_of(durations, "last=41"), "int64[1] = 42");
    assert_contains(outputs_of(text_printf(MODEL, "position_ids", "position_ids"), ""),
                    "int64[1] = 16\nThe input \"position_ids\" is taken to count up from 10");
}

static const char BRANCHES[] = "input x float[2,3]\n%s\n"
                               "graph short\nt = Transpose(x)\noutput t\nend\n"
                               "graph long\nt = Relu(x)\nu = Concat(t, x) axis=0\noutput u\nend\n"
                               "y = If(c) then_branch=<short> else_branch=<long>\noutput y";

static void an_if_runs_one_branch(void **state) {
    (void)state;
    assert_string_equal(outputs_of(text_printf(BRANCHES, "const c bool[] = 1"), ""), "float[3,2]");
    assert_string_equal(outputs_of(text_printf(BRANCHES, "const c bool[] = 0"), ""), "float[4,3]");
    const char *by_input = text_printf(BRANCHES, "input c bool[1]");
    assert_contains(outputs_of(by_input, ""), "give --dim c=0 or 1");
    assert_string_equal(outputs_of(by_input, "c=1"), "float[3,2]");
    const char *by_data = text_printf(BRANCHES, "input f float[]\nc = IsNaN(f)");
    assert_contains(outputs_of(by_data, ""), "float[4,3]\nWhere an If depends on the data");
    assert_string_equal(outputs_of(by_data, "c=1"), "float[3,2]");
}

/* Each pass adds a row, and gives its number. */
static const char *loop_model(const char *most, const char *condition) {
    return text_printf(
        "input x float[1,3]\ninput f float[]\nconst yes bool[] = 1\nconst two int64[] = 2\n"
        "const most int64[] = %s\n"
        "graph body\ninput i\ninput c\ninput rows\nmore = Concat(rows, x) axis=0\n"
        "next = %s\noutput next, more, i\nend\n"
        "y, passes = Loop(most, yes, x) body=<body>\noutput y, passes",
        most, condition);
}

static void loops_are_unrolled(void **state) {
    (void)state;
    assert_string_equal(outputs_of(loop_model("4", "Identity(c)"), ""),
                        "float[5,3]; int64[4] = 0,1,2,3");
    assert_string_equal(outputs_of(loop_model("9", "Less(i, two)"), ""),
                        "float[4,3]; int64[3] = 0,1,2");
    assert_contains(outputs_of(loop_model("2", "IsNaN(f)"), ""),
                    "float[3,3]; int64[2] = 0,1\nSizes depend on the data at 1 node, \"y\"");
    assert_contains(outputs_of(loop_model("9223372036854775807", "IsNaN(f)"), ""),
                    "it ends when the data says so");
    assert_string_equal(
        outputs_of("const x int64[2,3] = 1,2,3,4,5,6\nconst zero int64[2] = 0,0\n"
                   "graph body\ninput sum\ninput column\ns = Add(sum, column)\noutput s, s\nend\n"
                   "total, sums = Scan(zero, x) body=<body> num_scan_inputs=1 scan_input_axes=[1] "
                   "scan_input_directions=[1] scan_output_axes=[1] scan_output_directions=[1]\n"
                   "output total, sums",
                   ""),
        "int64[2] = 6,15; int64[2,3] = 6,5,3,15,11,6");
}

static void sequences_become_their_tensors(void **state) {
    (void)state;
    assert_string_equal(
        outputs_of("const x int64[5] = 1,2,3,4,5\nconst two int64[] = 2\nconst zero int64[] = 0\n"
                   "parts = SplitToSequence(x, two)\nlast = SequenceAt(parts, two)\n"
                   "fewer = SequenceErase(parts)\nmoved = SequenceInsert(fewer, last, zero)\n"
                   "y = ConcatFromSequence(moved) axis=0\nn = SequenceLength(moved)\n"
                   "none = Optional()\nhas = OptionalHasElement(none)\noutput y, n, has, fewer",
                   ""),
        "int64[5] = 5,1,2,3,4; int64[] = 3; bool[] = 0; int64[2] = 1,2; int64[2] = 3,4");
}

static const char FUNCTIONS[] =
    "input x float[2,3]\n"
    "function my.Twice(a, unused) -> x along=0\n/join: x = Concat(a, a) axis=@along\nend\n"
    "function my.Block(x) -> y\n/inner: t = my.Twice(x) along=@outer\n/act: y = Relu(t)\nend\n"
    "/first: p = my.Block(x) outer=1\n/second: q = my.Block(p)\noutput p, q, x";

static void functions_are_inlined_with_their_attributes_and_names(void **state) {
    (void)state;
    assert_string_equal(outputs_of(FUNCTIONS, ""), "float[2,6]; float[4,6]; float[2,3]");
    struct reading reading = reading_of("model.onnx", "", (struct workload_options){0});
    require(reading.model.nodes.count == 4);
    assert_string_equal(reading.model.nodes.items[0]->name.bytes, "/first/inner/join");
    assert_string_equal(reading.model.nodes.items[3]->name.bytes, "/second/act");
    const struct onnx_value *p = reading_find(&reading, "p");
    assert_int_equal(p->reader_count, 2);
    assert_ptr_equal(p->readers[0], reading.model.nodes.items[2]);
    assert_ptr_equal(p->producer, reading.model.nodes.items[1]);
    reading_release(&reading);
}

static void nodes_may_be_out_of_order_but_not_in_a_cycle(void **state) {
    (void)state;
    assert_string_equal(
        outputs_of("input x float[2,3]\nz = Relu(y)\ny = Transpose(x)\noutput z", ""),
        "float[3,2]");
    assert_contains(outputs_of("z = Relu(y)\ny = Relu(z)\noutput z", ""), "the graph has a cycle");
    assert_contains(outputs_of("input x float[2]\ny = Relu(x)\ny = Abs(x)", ""),
                    "\"y\" is the output of two nodes");
}

static void only_small_external_tensors_beside_the_model_are_read(void **state) {
    (void)state;
    static const char MODEL[] =
        "input x float[6]\nweight s int64[2] %s 3\ny = Reshape(x, s)\noutput y";
    static const char DATA[19] = {[3] = 3, [11] = 2};
    assert_contains(outputs_of(text_printf(MODEL, "model.data"), ""),
                    "the tensor \"s\", whose elements the file lacks");
    write_bytes("model.data", DATA, sizeof DATA);
    assert_string_equal(outputs_of(text_printf(MODEL, "model.data"), ""), "float[3,2]");
    require(mkdir("folder", 0700) == 0);
    assert_contains(outputs_of(text_printf(MODEL, "folder/../model.data"), ""), "the file lacks");
    assert_string_equal(outputs_of("embedded w float[30,40]\nembedded b float[2]\noutput w, b", ""),
                        "float[30,40]; float[2] = 0,0");
}

static const char *error_of(const void *bytes, size_t size) {
    struct reading reading =
        reading_of(write_bytes("bad.onnx", bytes, size), "", (struct workload_options){0});
    const char *message = reading.ok ? NULL : text_printf("%s", reading.error.message);
    reading_release(&reading);
    return message;
}

static void a_cut_or_damaged_file_gets_a_clean_error(void **state) {
    (void)state;
    size_t size, accepted = 0;
    char *bytes = read_file(onnx_write("whole.onnx", loop_model("3", "Less(i, two)")), &size);
    for (size_t cut = 0; cut < size; cut++) {
        const char *message = error_of(bytes, cut);
        if (message)
            assert_contains(message, "the file is cut short");
        accepted += !message;
    }
    assert_int_equal(accepted, 1); /* where it loses only the last opset, which no node uses */
    uint64_t seed = 11;
    bytes = read_file(onnx_write("whole.onnx", FUNCTIONS), &size);
    for (size_t at = 0; at < size; at++) {
        char kept = bytes[at];
        bytes[at] = (char)random_next(&seed);
        const char *message = error_of(bytes, size);
        assert_contains(message ? message : "bad.onnx: ", "bad.onnx: ");
        bytes[at] = kept;
    }
    static const char POINTER[] = "version https://git-lfs.github.com/spec/v1\n";
    assert_contains(error_of(POINTER, strlen(POINTER)), "Git LFS pointer");
}

static const char *nested_ifs(int depth) {
    const char *text = "const c bool[] = 1\ngraph none\noutput c\nend\ngraph g0\noutput c\nend\n";
    for (int i = 1; i < depth; i++)
        text = text_printf(
            "%sgraph g%d\ny%d = If(c) then_branch=<g%d> else_branch=<none>\noutput y%d\nend\n",
            text, i, i, i - 1, i);
    return text_printf("%sy = If(c) then_branch=<g%d> else_branch=<none>\noutput y", text,
                       depth - 1);
}

static void a_model_past_a_limit_is_refused(void **state) {
    (void)state;
    assert_string_equal(outputs_of(nested_ifs(LIMIT_ONNX_NESTING), ""), "bool[] = 1");
    assert_contains(outputs_of(nested_ifs(LIMIT_ONNX_NESTING + 1), ""), "limit of 32 graphs");
    assert_contains(
        outputs_of("input x float[1]\nfunction my.F(a) -> b\nb = my.F(a)\nend\ny = my.F(x)", ""),
        "limit of 32 graphs and functions");
    assert_contains(
        outputs_of("const most int64[] = 2000000000\ngraph body\ninput i\ninput c\n"
                   "a = Optional()\nb = Optional()\nd = Optional()\ne = Optional()\noutput c\nend\n"
                   "y = Loop(most) body=<body>",
                   ""),
        "limit of 1000000 nodes");
    assert_contains(outputs_of("input x float[2000000000]\ns = SplitToSequence(x)", ""),
                    "limit of 1000000 in number");
    struct arena arena = {.limit = LIMIT_ONNX_MEMORY_BYTES};
    struct error error;
    assert_ok(arena_allocate(&arena, 1, 8, &error));
    assert_null(arena_allocate(&arena, LIMIT_ONNX_MEMORY_BYTES, 1, &error));
    assert_contains(error.message, "limit of 1024 MiB");
    arena_release(&arena);
    assert_contains(outputs_of(text_printf("input x%05000d float[1]", 0), ""),
                    "limit of 4096 bytes");
    const char *node = "input x float[1]\ny = Relu(x)";
    for (int i = 0; i <= LIMIT_ONNX_ATTRIBUTES; i++)
        node = text_printf("%s a%d=1", node, i);
    assert_contains(outputs_of(node, ""), "limit of 64 attributes");
    assert_contains(outputs_of("opset 24\ninput x float[1]\noutput x", ""),
                    "float[1]\nOpset 24 is newer");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_are_bound_and_the_batch_defaults_to_one),
        cmocka_unit_test(one_error_lists_all_that_is_unbound),
        cmocka_unit_test(an_option_that_cannot_be_honoured_is_an_error),
        cmocka_unit_test(a_shape_sizes_its_input_and_binds_its_symbols),
        cmocka_unit_test(a_size_that_comes_from_data_can_be_given),
        cmocka_unit_test(an_if_runs_one_branch),
        cmocka_unit_test(loops_are_unrolled),
        cmocka_unit_test(sequences_become_their_tensors),
        cmocka_unit_test(functions_are_inlined_with_their_attributes_and_names),
        cmocka_unit_test(nodes_may_be_out_of_order_but_not_in_a_cycle),
        cmocka_unit_test(only_small_external_tensors_beside_the_model_are_read),
        cmocka_unit_test(a_cut_or_damaged_file_gets_a_clean_error),
        cmocka_unit_test(a_model_past_a_limit_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
