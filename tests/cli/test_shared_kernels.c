/* Work and pairs in real profiles, against the figures of TraceLens and of Nsight Compute. */
#include <string.h>

#include "tests/support/run.h"

static json_t *bert_row(const char *grouping, const char *name) {
    json_t *row, *summary = RUN_JSON("qprof", "summarize", "--json", "--group-by", grouping,
                                     shared_path("data/gpu/kineto_h100_bert_shapes.json.gz"));
    size_t i;
    json_array_foreach (json_at(summary, "regions"), i, row)
        if (strcmp(text_at(row, "name"), name) == 0)
            return row;
    stop_test(__FILE__, __LINE__, "no row is called %s", name);
}

static void bert_has_the_work_that_tracelens_finds(void **state) {
    (void)state;
    json_t *row = bert_row("type", "aten::addmm");
    assert_int_equal(count_at(row, "calls"), 26);
    assert_near(number_at(row, "seconds"), 197.598e-6, 1e-13);
    row = bert_row("shape", "aten::addmm (512, 141x512, 512x512)");
    assert_int_equal(2 * count_at(row, "amounts.macs") + count_at(row, "amounts.vector_ops"),
                     count_at(row, "calls") * 73996800);
    assert_int_equal(count_at(row, "amounts.ext_load_bytes") +
                         count_at(row, "amounts.ext_store_bytes"),
                     count_at(row, "calls") * 814080);
    row = bert_row("type", "aten::_flash_attention_forward");
    assert_int_equal(2 * count_at(row, "amounts.macs"), count_at(row, "calls") * 40716288);
}

static void the_tuned_convolution_pairs(void **state) {
    (void)state;
    const char *text = RUN_OK("qprof", "diff", shared_path("data/gpu/ncu_raw_conv_before.csv.gz"),
                              shared_path("data/gpu/ncu_raw_conv_after.csv.gz"))
                           .out;
    assert_contains(text, "4.80× faster");
    assert_contains(text, "Main cause: lg_throttle");
    assert_contains(text, "Paired by position");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bert_has_the_work_that_tracelens_finds),
        cmocka_unit_test(the_tuned_convolution_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
