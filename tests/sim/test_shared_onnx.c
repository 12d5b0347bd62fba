/* Real exports give the MACs that ONNX Runtime's shapes and PyTorch's counter give. */
#include "base/array.h"
#include "base/text/text.h"
#include "tests/support/run.h"

#define MOST_WIDE_MACS 1000000000

static const char *take_cell(struct text *row, char separator) {
    struct text cell = text_take_until(row, separator);
    return text_printf("%.*s", (int)cell.size, cell.bytes);
}

/* Runs qtrace on a model, with dimensions such as "batch=1,seq=128" or "-". */
static struct result run_model(const char *command, const char *option, const char *file,
                               const char *dimensions) {
    const char *words[16] = {"qtrace", command, option,
                             shared_path(text_printf("data/onnx/%s", file))};
    size_t count = 4;
    for (struct text rest = text_of(dimensions); rest.size > 1 && count + 2 < COUNT_OF(words);) {
        words[count++] = "--dim";
        words[count++] = take_cell(&rest, ',');
    }
    return expect_status(0, run_words(NULL, words));
}

static void every_case_gives_its_macs(void **state) {
    (void)state;
    struct text table = text_of(read_file(shared_path("data/onnx/expected.tsv"), NULL));
    size_t cases = 0;
    for (text_take_until(&table, '\n'); table.size; cases++) {
        struct text row = text_take_until(&table, '\n');
        const char *file = take_cell(&row, '\t'), *dimensions = take_cell(&row, '\t');
        int64_t macs = strtoll(take_cell(&row, '\t'), NULL, 10);
        json_t *list = parse_json(run_model("inspect", "--json", file, dimensions).out);
        /* Narrow types give the same MACs, and simulate several times faster. */
        run_model("record", macs > MOST_WIDE_MACS ? "--dtype=int8" : "--output=run.qtr", file,
                  dimensions);
        json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
        if (count_at(list, "macs") != macs || count_at(summary, "total.amounts.macs") != macs ||
            count_at(summary, "total.unattributed") != 0)
            fail_msg("%s with %s: wrong MACs, or unattributed cycles", file, dimensions);
    }
    assert_true(cases >= 34);
}

/* The counts that torchvision and transformers publish. */
static void parameters_are_those_published(void **state) {
    (void)state;
    static const struct {
        const char *file, *dimensions;
        int64_t parameters;
    } MODELS[] = {{"bert_base.onnx", "seq=8", 109482240},
                  {"bert_base_dynq.onnx", "seq=8", 109482240},
                  {"convnext_tiny.onnx", "-", 28589128},
                  {"vit_b_16.onnx", "-", 86567656}};
    for (size_t i = 0; i < COUNT_OF(MODELS); i++) {
        struct result list = run_model("inspect", "--json", MODELS[i].file, MODELS[i].dimensions);
        assert_int_equal(count_at(parse_json(list.out), "weight_count"), MODELS[i].parameters);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_gives_its_macs),
        cmocka_unit_test(parameters_are_those_published),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
