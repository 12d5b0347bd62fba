/* The figures of docs/reference/ascend_910b.md, on measurements of real chips. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text/csv_reader.h"
#include "tests/support/run.h"

static void the_manual_has_the_errors_and_they_meet_their_targets(void **state) {
    (void)state;
    static const struct {
        const char *class;
        double median, ninetieth;
    } TARGETS[] = {{"matmul", 10, 35},
                   {"prefill", 12, INFINITY},
                   {"decode", 12, INFINITY},
                   {"vector", 20, INFINITY}};
    const char *out = RUN_OK("qtrace", "fit", shared_path("data/silicon/ascend_910b2.jsonl"), "-m",
                             "ascend-910b2", "--hold-out")
                          .out;
    assert_contains(read_file(source_path("docs/reference/ascend_910b.md"), NULL), out);
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        const char *label = text_printf("%-9sheld out", TARGETS[i].class),
                   *row = strstr(out, label);
        require(row);
        char *rest;
        assert_true(strtol(row + strlen(label), &rest, 10) >= 20);
        assert_true(strtod(rest, &rest) <= TARGETS[i].median);
        assert_true(strtod(rest + 1, NULL) <= TARGETS[i].ninetieth);
    }
}

static json_t *record_regions(struct buffer *list, const char *machine, const char *clock) {
    write_text("list.json", text_printf("[%s]", buffer_text(list)));
    buffer_release(list);
    RUN_OK("qtrace", "record", "list.json", "-m", machine, "--set", clock);
    return json_at(RUN_JSON("qprof", "summarize", "run.qtr", "--json"), "regions");
}

static void operators_in_one_list_take_as_long_as_alone(void **state) {
    (void)state;
    struct buffer lines = {0}, list = {0};
    char *text = read_file(shared_path("data/silicon/ascend_910b2.jsonl"), NULL);
    for (int i = 0; *text; i++) {
        const char *line = strsep(&text, "\n");
        if (i % 20)
            continue;
        json_t *operator_json = json_at(parse_json(line), "operator");
        json_object_set_new(operator_json, "name", json_sprintf("line%d", i));
        buffer_printf(&lines, "%s\n", line);
        buffer_printf_item(&list, "%s", (char *)keep(json_dumps(operator_json, 0)));
    }
    write_text("some.jsonl", buffer_text(&lines));
    buffer_release(&lines);
    const char *rows = RUN_OK("qtrace", "fit", "some.jsonl", "-m", "ascend-910b2", "--csv").out;
    json_t *regions = record_regions(&list, "ascend-910b2", "clock_ghz=1.8"), *region;
    size_t index;
    assert_true(json_array_size(regions) > 80);
    json_array_foreach (regions, index, region) {
        rows = strchr(rows, '\n') + 1;
        const char *last = strrchr(text_printf("%.*s", (int)strcspn(rows, "\n"), rows), ',');
        assert_near(strtod(last + 1, NULL) / number_at(region, "seconds"), 1, 1e-6);
    }
}

enum { PIPE_COUNT = 5, TYPE = PIPE_COUNT, DURATION, INPUTS, FORMATS, OUTPUT };
static const char *const PIPES[PIPE_COUNT] = {"mac", "mte2", "mte1", "fixpipe", "scalar"};
static const struct csv_column COLUMNS[] = {
    {"aic_mac_ratio|aic_mac_fp16_ratio", true},
    {"aic_mte2_ratio", false},
    {"aic_mte1_ratio", false},
    {"aic_fixpipe_ratio", false},
    {"aic_scalar_ratio", false},
    {"Type", true},
    {"Duration(us)", true},
    {"Input Shapes", true},
    {"Input Formats", true},
    {"Output Shapes", true},
};

static const char *cell(const struct csv_reader *reader, size_t column) {
    if (reader->places[column] == CSV_ABSENT)
        return "nan";
    struct text text = csv_reader_text(reader, column);
    return text_printf("%.*s", (int)text.size, text.bytes);
}

struct matrices {
    long batch, rows, columns;
};

/* The first shape in a cell. A fractal one is columns ÷ 16, rows ÷ 16, 16, 16. */
static struct matrices first_shape(const char *text, bool is_fractal) {
    long sizes[4] = {0};
    size_t rank = 0;
    char *rest = NULL;
    for (const char *at = text; at && rank < 4 && (!rest || *rest == ','); at = rest)
        sizes[rank++] = strtol(at + 1, &rest, 10);
    if (is_fractal)
        return (struct matrices){1, 16 * sizes[1], 16 * sizes[0]};
    return rank == 3 ? (struct matrices){sizes[0], sizes[1], sizes[2]}
                     : (struct matrices){1, sizes[0], sizes[1]};
}

struct profiled {
    const char *shape;
    double microseconds, ratios[PIPE_COUNT];
};

static size_t read_matmuls(const char *path, struct profiled *rows, size_t most,
                           struct buffer *list) {
    static const struct csv_layout LAYOUT = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    struct source source;
    struct csv_reader reader;
    struct error error;
    size_t count = 0;
    assert_ok(source_open(&source, path, &error) &&
              csv_reader_open(&reader, &source, &LAYOUT, &error));
    while (csv_reader_next(&reader, &error)) {
        if (!strstr(cell(&reader, TYPE), "MatMul"))
            continue;
        require(count < most);
        bool is_fractal = strstr(cell(&reader, FORMATS), "NZ");
        struct matrices left = first_shape(cell(&reader, INPUTS), is_fractal),
                        output = first_shape(cell(&reader, OUTPUT), is_fractal);
        require(output.rows > 0);
        long depth = left.rows * left.columns / output.rows; /* the left may be transposed */
        buffer_printf_item(list,
                           "{\"name\": \"k%zu\", \"op\": \"matmul\", \"batch\": %ld, \"m\": %ld, "
                           "\"n\": %ld, \"k\": %ld, \"dtype\": \"fp16\"}",
                           count, output.batch, output.rows, output.columns, depth);
        struct profiled *row = &rows[count++];
        row->shape = text_printf("%s%ld×%ld×%ld",
                                 output.batch > 1 ? text_printf("%ld of ", output.batch) : "",
                                 output.rows, output.columns, depth);
        row->microseconds = strtod(cell(&reader, DURATION), NULL);
        for (size_t i = 0; i < PIPE_COUNT; i++)
            row->ratios[i] = strtod(cell(&reader, i), NULL);
    }
    csv_reader_close(&reader);
    source_close(&source);
    return count;
}

/* Checks the manual's table. Gives the part of the matmuls that have the right busiest pipe. */
static double compare_profile(const char *chip, const char *clock, size_t expected_count) {
    struct profiled rows[32];
    struct buffer list = {0}, table = {0};
    size_t count =
        read_matmuls(shared_path(text_printf("data/silicon/kernel_details_%s.csv", chip)), rows,
                     COUNT_OF(rows), &list);
    assert_int_equal(count, expected_count);
    json_t *regions = record_regions(&list, text_printf("ascend-%s", chip), clock);
    double right = 0;
    for (size_t i = 0; i < count; i++) {
        const json_t *region = json_array_get(regions, i);
        double simulated[PIPE_COUNT], microseconds = number_at(region, "seconds") * 1e6;
        size_t busiest = 0, measured_busiest = 0;
        buffer_printf(&table, "| %s | %.0f | %.0f | %+.0f%% |", rows[i].shape, rows[i].microseconds,
                      microseconds, 100 * (microseconds / rows[i].microseconds - 1));
        for (size_t pipe = 0; pipe < PIPE_COUNT && !isnan(rows[i].ratios[pipe]); pipe++) {
            simulated[pipe] = number_at(region, text_printf("use.%s", PIPES[pipe]));
            busiest = simulated[pipe] > simulated[busiest] ? pipe : busiest;
            measured_busiest =
                rows[i].ratios[pipe] > rows[i].ratios[measured_busiest] ? pipe : measured_busiest;
            buffer_printf(&table, " %.0f / %.0f |", 100 * rows[i].ratios[pipe],
                          100 * simulated[pipe]);
        }
        buffer_append_text(&table, "\n");
        right += busiest == measured_busiest;
    }
    assert_contains(read_file(source_path("docs/reference/ascend_910b.md"), NULL),
                    buffer_text(&table));
    buffer_release(&table);
    return right / (double)count;
}

static void profiled_matmuls_have_the_right_busiest_pipe(void **state) {
    (void)state;
    assert_true(compare_profile("910b4", "clock_ghz=1.65", 14) >= 0.8);
}

/* This profile has only the cube's ratio, so it has no busiest pipe. */
static void the_manual_has_the_matmuls_of_the_910b1(void **state) {
    (void)state;
    compare_profile("910b1", "clock_ghz=1.85", 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manual_has_the_errors_and_they_meet_their_targets),
        cmocka_unit_test(operators_in_one_list_take_as_long_as_alone),
        cmocka_unit_test(profiled_matmuls_have_the_right_busiest_pipe),
        cmocka_unit_test(the_manual_has_the_matmuls_of_the_910b1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
