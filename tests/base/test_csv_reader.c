#include "base/text/csv_reader.h"
#include "tests/base/text_source.h"

enum { NAME, TIME };
static const struct csv_column COLUMNS[] = {{"Op Name|Name", true}, {"Time(us)", true}};
static const struct csv_layout LAYOUT = {COLUMNS, COUNT_OF(COLUMNS), .has_notes = true};

/* Every row as "name=time|", then any error. */
static void read_all(const char *content, struct buffer *seen) {
    struct source source = source_of(text_of(content));
    struct csv_reader reader;
    struct error error;
    bool ok = csv_reader_open(&reader, &source, &LAYOUT, &error);
    while (ok && csv_reader_next(&reader, &error)) {
        struct decimal time;
        enum decimal_status status = decimal_parse(text_trim(csv_reader_text(&reader, TIME)),
                                                   csv_reader_mark(&reader, TIME, false), &time);
        ok = status == DECIMAL_OK || CSV_REJECT(&reader, TIME, decimal_problem(status), &error);
        if (ok)
            buffer_printf(seen, "%s=%g|", csv_reader_text(&reader, NAME).bytes,
                          decimal_to_double(time));
    }
    if (!ok || reader.failed)
        buffer_append_text(seen, error.message);
    csv_reader_close(&reader);
    source_close(&source);
}

static void expect(const char *content, const char *expected) {
    struct buffer seen = {0};
    read_all(content, &seen);
    assert_string_equal(buffer_text(&seen), expected);
    buffer_release(&seen);
}

static void every_way_of_saving_gives_the_same_rows(void **state) {
    (void)state;
    static const char *const FILES[] = {
        "Op Name,Time(us)\na,1.234\nb,0.5\n",
        "\xEF\xBB\xBFOp Name,Time(us)\r\na,1.234\r\nb,0.5",
        "Op Name,Time(us)\ra,1.234\rb,0.5\r",
        "Op Name;Time(us)\na;1,234\nb;0,5\n",
        "Op Name;Time(us)\na;1.234\nb;0.5\n",
        "Op Name,Time(us)\na,\"1,234\"\nb,\"0,5\"\n",
        "Op Name\tTime(us)\na\t1,234\nb\t0,5\n",
        "sep=|\nOp Name|Time(us)\na|1.234\nb|0.5\n",
        " OP_NAME ,\u00A0time (µs)\t,\n a\u00A0,\t1.234 ,\n\u00A0\"b\"\u00A0,\" 0.5\",\n",
        ",Time(us),Name,x,Op Name\n0,1.234,y,\"z\nz\",a\n1,0.5,y,5\" z,b\n",
        "\"My\" run, today; again\n\"unclosed\n\n,,\nName,Time(us)\n,\na,1.234\n\nb,0.5\n,\n",
        "# Name,Time(us)\n# a, \"note\na,1.234\n\"# another\"\nb,0.5\n",
        "\"Op\nName\",Time(us)\na,1.234\nb,0.5\n",
    };
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        expect(FILES[i], "a=1.234|b=0.5|");
}

static void what_cannot_be_read_is_named(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"Name;Time(us)\na;1,234\n", ":2: Time(us) is \"1,234\"; that is ambiguous"},
        {"Name,Time(us)\n\"a\n\nb\",1\nc,x\n", ":5: Time(us) is \"x\"; it must be a number"},
        {"Name,Time(us)\na\n", ":2: Time(us) is missing"},
        {"Name,Time(us)\na,1\n\"b,2\nc,3\n", ":3: a quote opens here"},
        {"Name,Time(us)\n\"b,2\n\"c\",3\n", ":2: a quote opens here"},
        {"Name,Time(us),time us\n", ":1: the header has two columns \"Time(us)\""},
        {"Name,Time(us)\na,1\nName,Time(us)\n", ":3: a second header"},
        {"a,1\n", "has no header row that names the columns (Op Name, Time(us))"},
        {"", "has no header row"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct buffer seen = {0};
        read_all(CASES[i][0], &seen);
        assert_contains(buffer_text(&seen), CASES[i][1]);
        buffer_release(&seen);
    }
}

static void quoted_text_is_kept_exactly(void **state) {
    (void)state;
    static const char LETTERS[] = "a,;\"\r\n \t";
    uint64_t seed = 3;
    struct buffer content = {0}, expected = {0};
    buffer_append_text(&content, "Time(us),Name\n");
    for (int row = 0; row < 20000; row++) {
        buffer_printf(&content, "%d,\"", row);
        for (uint64_t size = random_below(&seed, 12); size > 0; size--) {
            char letter = LETTERS[random_below(&seed, sizeof LETTERS - 1)];
            buffer_printf(&content, letter == '"' ? "\"%c" : "%c", letter);
            buffer_append(&expected, &letter, 1);
        }
        buffer_append_text(&content, row % 2 ? "\"\r\n" : "\",\n");
        buffer_printf(&expected, "=%d|", row);
    }
    expect(buffer_text(&content), buffer_text(&expected));
    buffer_release(&content);
    buffer_release(&expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_rows),
        cmocka_unit_test(what_cannot_be_read_is_named),
        cmocka_unit_test(quoted_text_is_kept_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
