#include "base/buffer.h"
#include "base/text/json_file.h"
#include "tests/base/text_source.h"

static void passes_over_a_byte_order_mark(void **state) {
    (void)state;
    struct source source = source_of(text_of("\xEF\xBB\xBF{\r\n\"a\": 7\r\n}\r\n"));
    struct error error;
    json_t *json = json_file_load(&source, &error);
    assert_int_equal(json_integer_value(json_object_get(json, "a")), 7);
    json_decref(json);
    source_close(&source);
}

static void expect_error(const char *content, const char *cause) {
    struct error error;
    assert_null(json_file_parse(text_of(content), "x.json", &error));
    assert_contains(error.message, cause);
}

static void names_the_line_and_the_cause(void **state) {
    (void)state;
    expect_error("{\"a\": 1,\n\"a\": 2}", "x.json:2: bad JSON: duplicate object key");
    expect_error("{\"a\": [1,\n", "the file is cut short");
    expect_error("{}\n{}", "only one JSON value");
    expect_error("\xFF\xFE{", "x.json is UTF-16");
    struct buffer deep = {0};
    for (int i = 0; i < 100000; i++)
        buffer_append_text(&deep, "[");
    expect_error(buffer_text(&deep), "maximum parsing depth");
    buffer_release(&deep);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_over_a_byte_order_mark),
        cmocka_unit_test(names_the_line_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
