#include <string.h>

#include "report/output/escape.h"
#include "report/output/table.h"
#include "tests/support/run.h"

static const char *escaped(void (*escape)(struct buffer *, const char *), const char *text) {
    struct buffer out = {0};
    escape(&out, text);
    const char *copy = text_printf("%s", buffer_text(&out));
    buffer_release(&out);
    return copy;
}

static void json_reads_back_whatever_the_bytes(void **state) {
    (void)state;
    static const char NAME[] = "a\"b\\c\n\t\x1b\x7f 卷积 </script>";
    assert_string_equal(text_at(parse_json(text_printf("[%s]", escaped(escape_json, NAME))), "0"),
                        NAME);
    assert_string_equal(escaped(escape_json, "a\xFF\xED\xA0\x80\xE5"), "\"a�����\"");
    uint64_t seed = 3;
    for (int i = 0; i < 2000; i++) {
        char bytes[8] = {0};
        for (size_t k = 0; k + 1 < sizeof bytes; k++)
            bytes[k] = (char)(random_next(&seed) | (i % 2 ? 0x80 : 0));
        assert_non_null(text_at(parse_json(text_printf("[%s]", escaped(escape_json, bytes))), "0"));
    }
}

static void csv_starts_no_formula(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"conv 1", "conv 1"},  {"=1+1", "'=1+1"}, {"'-x", "''-x"},        {"'x", "'x"},
        {"@a,b", "\"'@a,b\""}, {" a", "\" a\""},  {"a\"b", "\"a\"\"b\""}, {"a;=b", "\"a;=b\""}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(escaped(escape_csv, CASES[i][0]), CASES[i][1]);
}

static void controls_and_markup_are_spelt_out(void **state) {
    (void)state;
    assert_string_equal(escaped(escape_terminal, "a\x1b[2J\n\xC2\x9B\xE2\x80\x8F卷"),
                        "a\\x1b[2J\\n\\x9b\\u200f卷");
    assert_string_equal(escaped(escape_html, "<b a='1'>&\""),
                        "&#60;b a=&#39;1&#39;&#62;&#38;&#34;");
    assert_string_equal(escaped(escape_markdown, "a|`b`_<i>"), "a\\|\\`b\\`\\_&lt;i&gt;");
}

static const char *print_table(enum page_format format, size_t width, const char *name) {
    struct stream stream = {0};
    struct page page = {.stream = &stream, .format = format, .width = width};
    struct table table = {0};
    table_column(&table, "Region", TABLE_NAME);
    table_column(&table, "Cycles", TABLE_NUMBER);
    table_column(&table, "Bar", TABLE_TEXT);
    table_indented(&table, 1, "%s", name);
    table_count(&table, 1200);
    table_bar(&table, &(struct breakdown){.core_cycles = 1200, .exec = 900, .buckets = {300, 600}});
    table_print(&table, &page);
    buffer_text(&stream.buffer);
    return keep(stream.buffer.bytes);
}

static void a_table_lines_up_wide_characters(void **state) {
    (void)state;
    assert_string_equal(print_table(PAGE_TEXT, 100, "卷积层"), "Region    Cycles  Bar\n"
                                                               "  卷积层   1,200  cccmmmmmm\n");
}

static void a_narrow_page_shortens_names_in_the_middle(void **state) {
    (void)state;
    assert_string_equal(print_table(PAGE_TEXT, 39, "encoder.layer.11"),
                        "Region             Cycles  Bar\n"
                        "  encoder…ayer.11   1,200  cccmmmmmm\n");
    for (size_t width = 1; width < 14; width++) {
        struct buffer out = {0};
        printed_shorten(&out, "卷a积层卷积b层卷", width);
        assert_in_range(printed_width(out.bytes, out.size), width - 1, width);
        buffer_release(&out);
    }
}

static void columns_without_room_follow_below(void **state) {
    (void)state;
    assert_string_equal(print_table(PAGE_TEXT, 32, "encoder.layer.11"),
                        "Region              Cycles\n"
                        "  encoder.layer.11   1,200\n\n"
                        "Region              Bar\n"
                        "  encoder.layer.11  cccmmmmmm\n");
}

static void the_same_table_serves_markdown_and_html(void **state) {
    (void)state;
    assert_string_equal(
        print_table(PAGE_MARKDOWN, 0, "a|b"),
        "| Region | Cycles | Bar |\n|:--|--:|:--|\n| &emsp;a\\|b | 1,200 | cccmmmmmm |\n");
    assert_contains(print_table(PAGE_HTML, 0, "<b>"),
                    "&#60;b&#62;</span></td><td class=\"number\" data-key=\"1200\">1,200</td>");
}

static void columns_close_up_before_a_row_wraps(void **state) {
    (void)state;
    struct stream stream = {0};
    struct page page = {.stream = &stream, .format = PAGE_TEXT, .width = 11};
    struct table table = {0};
    for (int i = 0; i < 3; i++)
        table_column(&table, "abc", TABLE_NUMBER);
    table_print(&table, &page);
    assert_string_equal(buffer_text(&stream.buffer), "abc abc abc\n");
    buffer_release(&stream.buffer);
}

static void a_long_path_is_broken_only_between_names(void **state) {
    (void)state;
    struct stream stream = {0};
    page_line(&(struct page){.stream = &stream, .width = 8}, "to ab/cd/efg/abcdefg卷积hijklm z");
    assert_string_equal(buffer_text(&stream.buffer), "to\nab/cd/\nefg/\nabcd…klm\nz\n");
    buffer_release(&stream.buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_reads_back_whatever_the_bytes),
        cmocka_unit_test(csv_starts_no_formula),
        cmocka_unit_test(controls_and_markup_are_spelt_out),
        cmocka_unit_test(a_table_lines_up_wide_characters),
        cmocka_unit_test(a_narrow_page_shortens_names_in_the_middle),
        cmocka_unit_test(a_long_path_is_broken_only_between_names),
        cmocka_unit_test(columns_without_room_follow_below),
        cmocka_unit_test(the_same_table_serves_markdown_and_html),
        cmocka_unit_test(columns_close_up_before_a_row_wraps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
