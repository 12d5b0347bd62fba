/* A sweep's rows are those of single runs, at any thread count and over any shards. */
#include <string.h>

#include "base/array.h"
#include "tests/support/run.h"

/* Each key of the grid goes with the option by which `record` takes its values. */
static const struct grid {
    const char *workload, *option;
    const char *vary[2], *prefixes[2];
} GRIDS[] = {
    {"small_cnn.csv",
     "--set=dram_gbps=40",
     {"cores=1,3,16", "ocm_bytes=200,256kB"},
     {"--set=cores=", "--set=ocm_bytes="}},
    {"tiny_llama.json",
     "--layers=2",
     {"tokens=3,40", "machine=qc-n,qc-u"},
     {"--tokens=", "--machine="}},
    {"tiny_vit.onnx",
     "--iterations=9",
     {"dtype=int8,fp16", "dim.batch=1,2"},
     {"--dtype=", "--dim=batch="}},
    {"double_buffered.qasm",
     "--iterations=50",
     {"ext_read_gbps=1,900", "clock_ghz=0.7,2"},
     {"--set=ext_read_gbps=", "--set=clock_ghz="}},
    {"softmax_row.s",
     "--machine=gfx1010",
     {"iterations=1,500", "retire_cycles=0,70"},
     {"--iterations=", "--set=retire_cycles="}},
};

static const char *path_of(const struct grid *grid) {
    return source_path(text_printf("samples/%s", grid->workload));
}

static json_t *sweep(const struct grid *grid, const char *option) {
    return json_at(RUN_JSON("qtrace", "sweep", path_of(grid), grid->option, "--vary", grid->vary[0],
                            "--vary", grid->vary[1], "--json", option),
                   "designs");
}

static void check_against_record(const struct grid *grid, const json_t *design) {
    const char *options[2] = {0}, *key;
    size_t count = 0;
    json_t *value;
    json_object_foreach (json_object_get(design, "settings"), key, value) {
        options[count % 2] =
            text_printf("%s%s", grid->prefixes[count % 2],
                        json_is_string(value) ? json_string_value(value)
                                              : text_printf("%g", json_number_value(value)));
        count++;
    }
    struct result recorded =
        RUN("qtrace", "record", path_of(grid), grid->option, options[0], options[1]);
    if (recorded.status != 0) {
        assert_contains(recorded.err, text_at(design, "reason"));
        return;
    }
    json_t *total = json_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json"), "total");
    for (const char *const *field = WORDS("cycles", "seconds", "verdict"); *field; field++)
        assert_true(json_equal(json_at(total, *field), json_at(design, *field)));
}

static void rows_equal_single_runs(void **state) {
    (void)state;
    for (const struct grid *grid = GRIDS; grid < GRIDS + COUNT_OF(GRIDS); grid++) {
        json_t *designs = sweep(grid, "-j3");
        assert_true(json_array_size(designs) >= 4);
        for (size_t i = 0; i < json_array_size(designs); i++)
            check_against_record(grid, json_array_get(designs, i));
        assert_true(json_equal(designs, sweep(grid, "-j1")));
        assert_true(json_equal(designs, sweep(grid, "-j16")));
    }
}

/* Takes a shard's row out of the rows that are still to come. Only its mark may be left open. */
static void cross_off(json_t *left, json_t *row) {
    size_t i = 0;
    while (i < json_array_size(left) &&
           !json_equal(json_at(json_array_get(left, i), "settings"), json_at(row, "settings")))
        i++;
    assert_true(i < json_array_size(left));
    if (json_is_null(json_at(row, "pareto")))
        json_object_set(row, "pareto", json_at(json_array_get(left, i), "pareto"));
    assert_true(json_equal(row, json_array_get(left, i)));
    json_array_remove(left, i);
}

static void shards_make_up_the_grid(void **state) {
    (void)state;
    static const int SHARDS[] = {2, 3, 7};
    for (size_t i = 0; i < COUNT_OF(SHARDS); i++) {
        json_t *left = sweep(GRIDS, "-j2");
        for (int shard = 1; shard <= SHARDS[i]; shard++) {
            json_t *rows = sweep(GRIDS, text_printf("--shard=%d/%d", shard, SHARDS[i]));
            for (size_t k = 0; k < json_array_size(rows); k++)
                cross_off(left, json_array_get(rows, k));
        }
        assert_int_equal(json_array_size(left), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_equal_single_runs),
                                       cmocka_unit_test(shards_make_up_the_grid)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
