/* Every node's shape in real exports, against what ONNX Runtime computed. */
#include <glob.h>

#include "tests/sim/onnx_reading.h"
#include "tests/support/run.h"

/* Whether a shape such as "3x320x320" is that of the value; or within it, if that is a bound. */
static bool fits(const struct onnx_value *value, struct text real) {
    for (int axis = 0; axis < value->shape.rank; axis++) {
        struct text size = text_take_until(&real, 'x');
        int64_t ours = value->shape.sizes[axis], theirs = strtoll(size.bytes, NULL, 10);
        if (!text_is_digit(*size.bytes) || (value->is_upper_bound ? ours < theirs : ours != theirs))
            return false;
    }
    return real.size == 0 || !text_is_digit(*real.bytes);
}

/* The table's first line has the dimensions, and its second the titles. */
static size_t check_case(const char *model_path, struct text table) {
    struct text first = text_after(text_take_until(&table, '\n'), 2);
    const char *dimensions = *first.bytes == '-' ? "" : text_printf("%.*s", TEXT_SHOWN(first));
    struct reading reading = reading_of(model_path, dimensions, (struct workload_options){0});
    if (!reading.ok)
        fail_msg("%s", reading.error.message);
    size_t checked = 0;
    for (text_take_until(&table, '\n'); table.size;) {
        struct text row = text_take_until(&table, '\n');
        text_take_until(&row, '\t');
        if (text_take(&row, "Sequence"))
            continue; /* it names a tensor that has a name already */
        text_take_until(&row, '\t');
        struct text name = text_take_until(&row, '\t'), shape = text_until(row, '\t');
        const struct onnx_value *value =
            reading_find(&reading, text_printf("%.*s", (int)name.size, name.bytes));
        checked++;
        if (!value || !fits(value, shape))
            fail_msg("%s, %s: %.*s is %s, not %.*s", model_path, dimensions, TEXT_SHOWN(name),
                     value ? describe_value(value) : "missing", TEXT_SHOWN(shape));
    }
    reading_release(&reading);
    return checked;
}

static void every_node_has_its_real_shape(void **state) {
    (void)state;
    glob_t tables = {0};
    assert_int_equal(
        glob(text_printf("%s/*.tsv.gz", shared_path("data/onnx/shapes")), 0, NULL, &tables), 0);
    size_t checked = 0;
    for (size_t i = 0; i < tables.gl_pathc; i++) {
        struct text model = text_until(text_of(strrchr(tables.gl_pathv[i], '/') + 1), '.');
        checked += check_case(shared_path(text_printf("data/onnx/%.*s.onnx", TEXT_SHOWN(model))),
                              text_of(RUN_OK("gzip", "-dc", tables.gl_pathv[i]).out));
    }
    print_message("%zu tensors in %zu cases\n", checked, tables.gl_pathc);
    assert_true(tables.gl_pathc >= 34 && checked > tables.gl_pathc);
    globfree(&tables);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_node_has_its_real_shape)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
