#include "base/array.h"
#include "base/limits.h"
#include "base/text/lines.h"
#include "tests/base/text_source.h"

/* Every line as "text<ending>|", or the error. */
static void read_all(struct text content, struct buffer *seen) {
    struct source source = source_of(content);
    struct lines lines;
    struct error error;
    bool ok = lines_open(&lines, &source, &error);
    for (uint64_t number = 1; ok && lines_next(&lines, &error); number++) {
        assert_int_equal(lines.number, number);
        assert_int_equal(strlen(lines.line.bytes), lines.line.size);
        buffer_printf(seen, "%s%s|", lines.line.bytes, lines_cut(&lines) ? "<cut>" : lines.ending);
    }
    if (lines.failed)
        buffer_append_text(seen, error.message);
    lines_close(&lines);
    source_close(&source);
}

static void expect(const char *content, const char *expected) {
    struct buffer seen = {0};
    read_all(text_of(content), &seen);
    assert_string_equal(buffer_text(&seen), expected);
    buffer_release(&seen);
}

static void expect_error(struct text content, const char *cause) {
    struct buffer seen = {0};
    read_all(content, &seen);
    assert_contains(buffer_text(&seen), cause);
    buffer_release(&seen);
}

static void knows_every_ending(void **state) {
    (void)state;
    expect("", "");
    expect("\n", "\n|");
    expect("a\nb\r\nc\rd", "a\n|b\r\n|c\r|d<cut>|");
    expect("\r\r\n\n\r", "\r|\r\n|\n|\r|");
    expect("\xEF\xBB\xBFx\n", "x\n|");
}

static void drops_colours_if_asked(void **state) {
    (void)state;
    struct source source = source_of(text_of("\033[1;31ma\033[0m\033b\nplain\nc\033[3"));
    struct lines lines;
    struct error error;
    assert_ok(lines_open(&lines, &source, &error));
    lines.drops_colours = true;
    static const char *const EXPECTED[] = {"a\033b", "plain", "c"};
    for (size_t i = 0; i < COUNT_OF(EXPECTED); i++) {
        assert_true(lines_next(&lines, &error));
        assert_true(text_equals(lines.line, text_of(EXPECTED[i])));
    }
    lines_close(&lines);
    source_close(&source);
}

static void names_what_is_not_text(void **state) {
    (void)state;
    expect_error((struct text){"\xFF\xFEx\0", 4}, "is UTF-16 text; save it as UTF-8");
    expect_error((struct text){"BZh\0", 4}, "binary, compressed or UTF-16");
    char late[100];
    memset(late, '\n', sizeof late);
    late[90] = '\0';
    expect_error((struct text){late, sizeof late}, ":91: a NUL byte");
}

static void refuses_a_line_past_the_limit(void **state) {
    (void)state;
    struct buffer line = {0};
    buffer_printf(&line, "a\n%*s\n", LIMIT_LINE_BYTES + 1, "");
    expect_error(text_of(buffer_text(&line)), ":2: the line is longer than the limit of 16 MiB");
    buffer_release(&line);
}

/* Short lines put every kind of ending across the edge of some block. */
static void random_lines_come_back(void **state) {
    (void)state;
    static const char *const ENDINGS[] = {"\n", "\r\n", "\r"};
    uint64_t seed = 1;
    struct buffer content = {0}, expected = {0}, seen = {0};
    while (content.size < 3 << 20) {
        int size = 1 + (int)random_below(&seed, random_below(&seed, 100000) ? 3 : 300000);
        const char *ending = ENDINGS[random_below(&seed, COUNT_OF(ENDINGS))];
        buffer_printf(&content, "%*s%s", size, "x", ending);
        buffer_printf(&expected, "%*s%s|", size, "x", ending);
    }
    read_all(text_of(buffer_text(&content)), &seen);
    assert_true(strcmp(buffer_text(&seen), buffer_text(&expected)) == 0);
    buffer_release(&content);
    buffer_release(&expected);
    buffer_release(&seen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_every_ending),     cmocka_unit_test(drops_colours_if_asked),
        cmocka_unit_test(names_what_is_not_text), cmocka_unit_test(refuses_a_line_past_the_limit),
        cmocka_unit_test(random_lines_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
