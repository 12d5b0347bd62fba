#include <string.h>

#include "base/array.h"
#include "tests/support/run.h"

#define BLOCK                                                                                      \
    "[{\"name\": \"fc\", \"op\": \"matmul\", \"m\": 64, \"n\": 200, \"k\": 100},"                  \
    " {\"name\": \"bias\", \"op\": \"add\", \"rows\": 64, \"columns\": 200, \"weights\": "         \
    "\"int32\", \"inputs\": [\"fc\", {\"weights\": 200}]},"                                        \
    " {\"name\": \"act\", \"op\": \"relu\", \"rows\": 64, \"columns\": 200, \"inputs\": "          \
    "[\"bias\"]},"                                                                                 \
    " {\"name\": \"out\", \"op\": \"matmul\", \"m\": 64, \"n\": 10, \"k\": 200, \"repeat\": 3, "   \
    "\"inputs\": [\"act\"]}]"

static void the_table_shows_shapes_figures_and_what_is_fused(void **state) {
    (void)state;
    const char *table = RUN_OK("qtrace", "inspect", write_text("block.json", BLOCK)).out;
    assert_contains(table, "block.json: 4 operators, 2 of them fused");
    /* 64 × 200 × 100 + 3 × 64 × 10 × 200; and 20,000 + 200 + 3 × 2,000. */
    assert_contains(table, "1,664,000 MACs, 26,200 parameters");
    assert_contains(table, "64×100 @ 100×200");
    assert_contains(table, "  + bias");
    assert_contains(table, "  + act");
    assert_contains(table, "800 B");
    assert_lacks(table, "On chip");
    assert_lacks(RUN_OK("qtrace", "inspect", "block.json", "--no-fuse").out, "+ bias");
    assert_contains(RUN_OK("qtrace", "inspect", "block.json", "--set", "cores=1").out, "On chip");
    assert_refused("is assembly", "qtrace", "inspect", source_path("samples/naive.qasm"));
}

static void new_operators_have_the_sizes_that_frameworks_give(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        /* PyTorch's ConvTranspose2d(4, 6, 3, stride=2, padding=1, output_padding=1) */
        {"\"conv_transpose\", \"height\": 5, \"width\": 5, \"channels\": 4, \"filters\": 6, "
         "\"kernel\": 3, \"stride\": 2, \"padding\": 1, \"output_padding\": 1",
         "5×5×4 → 10×10×6, 3×3/2", "5,400 MACs, 216 parameters"},
        {"\"attention\", \"queries\": 10, \"heads\": 4, \"kv_heads\": 2, \"head_dim\": 12, "
         "\"value_dim\": 8, \"causal\": true, \"window\": 5",
         "10×10, 4/2 heads of 12/8, window 5, causal", "8,000 MACs, 0 parameters"},
        {"\"reduce\", \"rows\": 77, \"columns\": 10", "770 B  77 B", "0 MACs"},
        {"\"batch_norm\", \"rows\": 77, \"columns\": 10", "770 B  770 B", "20 parameters"},
        /* 128 values of 4 bits, and a scale of 16 bits. */
        {"\"matmul\", \"m\": 1, \"n\": 1, \"k\": 128, \"weights\": \"int4/128\"", " 66 B",
         "int8, int4/128"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        write_text("one.json", text_printf("{\"op\": %s}", CASES[i][0]));
        const char *table = RUN_OK("qtrace", "inspect", "one.json").out;
        assert_contains(table, CASES[i][1]);
        assert_contains(table, CASES[i][2]);
    }
}

static void names_stay_text(void **state) {
    (void)state;
    write_text("net.csv", "Layer,M,N,K\n\"a\033[2J\"\"\xff\",1,2,3\n");
    assert_lacks(RUN_OK("qtrace", "inspect", "net.csv").out, "\033");
    json_t *list = RUN_JSON("qtrace", "inspect", "net.csv", "--json");
    assert_string_equal(text_at(list, "operators.0.name"), "a\033[2J\"\xef\xbf\xbd");
}

/* Runs a command on a workload with its options, which end with NULL. */
static struct result run_on(const char *command, const char *option, const char *const *workload) {
    const char *words[16] = {"qtrace", command, option};
    for (size_t i = 0; workload[i]; i++)
        words[3 + i] = workload[i];
    return expect_status(0, run_words(NULL, words));
}

static void the_list_of_any_workload_records_the_same_run(void **state) {
    (void)state;
    const char *const *const workloads[] = {
        WORDS(source_path("samples/small_cnn.csv"), "--dtype", "bf16"),
        WORDS(source_path("samples/encoder.json"), "--weights", "int4/64"),
        WORDS(source_path("samples/tiny_llama.json"), "--tokens", "24"),
        WORDS(source_path("samples/tiny_llama.json"), "--tokens", "99", "--decode"),
        WORDS(write_text("block.json", BLOCK)),
        WORDS("block.json", "--no-fuse"),
    };
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        const char *list = run_on("inspect", "--json", workloads[i]).out;
        run_on("record", "-ofirst.qtr", workloads[i]);
        RUN_OK("qtrace", "record", write_text("list.json", list), "-o", "second.qtr");
        json_t *first = RUN_JSON("qprof", "summarize", "first.qtr", "--json");
        json_t *second = RUN_JSON("qprof", "summarize", "second.qtr", "--json");
        require(json_equal(json_at(first, "total"), json_at(second, "total")));
        require(json_equal(json_at(first, "regions"), json_at(second, "regions")));
        assert_int_equal(count_at(parse_json(list), "macs"), count_at(first, "total.amounts.macs"));
    }
}

static void types_are_converted_and_stored_as_options(void **state) {
    (void)state;
    write_text("block.json", BLOCK);
    json_t *list = RUN_JSON("qtrace", "inspect", "block.json", "--json", "--dtype", "bfloat16",
                            "--weights", "mxfp4");
    assert_string_equal(text_at(list, "operators.0.dtype"), "bf16");
    assert_string_equal(text_at(list, "operators.0.weights"), "mxfp4");
    assert_null(json_object_get(json_at(list, "operators.1"), "weights")); /* a bias is bf16 */
    write_text("heads.json",
               "{\"op\": \"attention\", \"queries\": 1, \"heads\": 1, \"head_dim\": 8}");
    list =
        RUN_JSON("qtrace", "inspect", "heads.json", "--json", "--kv", "fp8", "--weights", "int4");
    assert_string_equal(text_at(list, "operators.0.weights"), "fp8");

    RUN_OK("qtrace", "record", "block.json", "--dtype", "FP16", "--weights", "int4/128",
           "--no-fuse");
    json_t *options = json_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json"), "options");
    require(json_equal(
        options,
        parse_json("{\"dtype\": \"fp16\", \"weights\": \"int4/128\", \"no_fuse\": true}")));
}

static void an_option_that_cannot_apply_is_refused(void **state) {
    (void)state;
    static const char *const CASES[][3] = {
        {"--dim", "n=1", "are for an ONNX model"},   {"--shape", "x=1x2", "are for an ONNX model"},
        {"--batch", "2", "--batch is for"},          {"--dim", "n", "--dim needs a name"},
        {"--dim", "n=1.5", "--dim needs a name"},    {"--shape", "1x2", "--shape needs an input"},
        {"--shape", "x=1x", "--shape needs"},        {"--shape", "x=1x1x1x1x1x1x1x1x1", "up to 8"},
        {"--dtype", "int7", "--dtype must be int4"}, {"--weights", "int4/0", "--weights must be"},
    };
    write_text("block.json", BLOCK);
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_refused(CASES[i][2], "qtrace", "inspect", "block.json", CASES[i][0], CASES[i][1]);
    assert_refused("gives n twice", "qtrace", "inspect", "--dim", "n=1", "--dim", "n=2");
    assert_refused("for a workload of operators", "qtrace", "record",
                   source_path("samples/naive.qasm"), "--dtype", "fp16");
}

static void a_summary_names_what_was_fused(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", write_text("block.json", BLOCK));
    assert_contains(RUN_OK("qprof", "summarize", "run.qtr").out, "fc + bias, act");
    json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    assert_string_equal(text_at(summary, "regions.0.name"), "fc");
    assert_string_equal(text_at(summary, "regions.0.fused"), "bias, act");
    require(json_is_null(json_at(summary, "regions.1.fused")));
}

static void operators_of_one_name_and_two_shapes_are_one_region(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", write_text("net.csv", "Layer,M,N,K\nfc,1,2,3\nfc,4,5,6\n"));
    json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    assert_int_equal(json_array_size(json_at(summary, "regions")), 1);
    assert_int_equal(count_at(summary, "regions.0.calls"), 2);
    assert_int_equal(count_at(summary, "regions.0.amounts.macs"), 6 + 120);
    assert_int_equal(occurrences(RUN_OK("qprof", "dump", "run.qtr").out, "\n0,begin,fc,"), 2);
}

static const json_t *row_named(const json_t *summary, const char *name) {
    size_t i;
    const json_t *row;
    json_array_foreach (json_at(summary, "regions"), i, row)
        if (strcmp(text_at(row, "name"), name) == 0)
            return row;
    stop_test(__FILE__, __LINE__, "there is no row %s", name);
}

static void every_cycle_of_a_language_model_has_one_type(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", source_path("samples/tiny_llama.json"), "--tokens", "8");
    json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--group-by", "type", "--json");
    assert_int_equal(count_at(row_named(summary, "matmul"), "amounts.macs") +
                         count_at(row_named(summary, "attention"), "amounts.macs"),
                     count_at(summary, "total.amounts.macs"));
    /* Two in each of the four layers, and one at the end. */
    assert_int_equal(count_at(row_named(summary, "rms_norm"), "calls"), 9);
}

static void hotspots_of_operators_are_those_of_their_program(void **state) {
    (void)state;
    write_text("block.json", BLOCK);
    RUN_OK("qtrace", "record", "block.json", "--iterations", "2", "--set", "cores=3");
    write_text("block.qasm", RUN_OK("qtrace", "record", "block.json", "--iterations", "2", "--set",
                                    "cores=3", "--emit-asm")
                                 .out);
    RUN_OK("qtrace", "record", "block.qasm", "--set", "cores=3", "-o", "program.qtr");
    require(remove("block.json") == 0);
    json_t *direct = RUN_JSON("qprof", "hotspots", "run.qtr", "--json", "--region", "out");
    json_t *by_hand = RUN_JSON("qprof", "hotspots", "program.qtr", "--json", "--region", "out");
    static const char *const SAME[] = {"core_cycles", "instructions", "sites.0.line",
                                       "sites.0.cycles"};
    for (size_t i = 0; i < COUNT_OF(SAME); i++)
        assert_int_equal(count_at(direct, SAME[i]), count_at(by_hand, SAME[i]));
    assert_contains(text_at(direct, "sites.0.site"), "out:");
    assert_int_equal(count_at(RUN_JSON("qprof", "pipeline", "run.qtr", "--json"), "iterations"), 2);

    size_t size;
    const char *trace = read_file("run.qtr", &size);
    assert_refused("the trace is incomplete", "qprof", "hotspots",
                   write_bytes("cut.qtr", trace, size - 30));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_shows_shapes_figures_and_what_is_fused),
        cmocka_unit_test(new_operators_have_the_sizes_that_frameworks_give),
        cmocka_unit_test(names_stay_text),
        cmocka_unit_test(the_list_of_any_workload_records_the_same_run),
        cmocka_unit_test(types_are_converted_and_stored_as_options),
        cmocka_unit_test(an_option_that_cannot_apply_is_refused),
        cmocka_unit_test(a_summary_names_what_was_fused),
        cmocka_unit_test(operators_of_one_name_and_two_shapes_are_one_region),
        cmocka_unit_test(every_cycle_of_a_language_model_has_one_type),
        cmocka_unit_test(hotspots_of_operators_are_those_of_their_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
