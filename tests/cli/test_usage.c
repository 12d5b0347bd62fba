#include <string.h>

#include "tests/support/run.h"

static void every_command_has_help_with_an_example(void **state) {
    (void)state;
    static const char *const PROGRAMS[] = {"qtrace", "qprof"};
    for (size_t i = 0; i < COUNT_OF(PROGRAMS); i++) {
        const char *program = PROGRAMS[i],
                   *line = strstr(RUN_OK(program, "--help").out, "Commands:\n");
        require(line);
        assert_string_equal(RUN_OK(program, "--version").out,
                            text_printf("%s " QTRACE_VERSION "\n", program));
        for (size_t commands = 0; (line = strchr(line, '\n') + 1)[0] == ' ' || commands == 0;
             commands++) {
            const char *command = text_printf("%.*s", (int)strcspn(line + 2, " "), line + 2);
            const char *help = RUN_OK(program, command, "--help").out;
            assert_contains(strstr(help, "Examples:\n"), text_printf("%s %s", program, command));
            assert_string_equal(RUN_OK(program, "help", command).out, help);
        }
    }
}

static void bad_usage_is_named(void **state) {
    (void)state;
    assert_refused("Usage: qprof", "qprof");
    assert_refused("'summary' is not a command", "qprof", "summary");
    assert_refused("summarize needs FILE...; see 'qprof summarize --help'", "qprof", "summarize");
    assert_refused("'b' is one operand too many", "qprof", "dump", "a", "b");
    assert_refused("unknown option --jsno", "qprof", "summarize", "a", "--jsno");
    assert_refused("--region needs a value: GLOB", "qprof", "summarize", "a", "--region");
    assert_refused("--json takes no value", "qprof", "summarize", "a", "--json=yes");
    assert_refused("--json or --csv, not both", "qprof", "summarize", "a", "--json", "--csv");
    assert_refused("from 1 to 256", "qprof", "summarize", "a", "--threads", "0");
    assert_refused("--top is '1,5'", "qprof", "summarize", "a", "--top", "1,5");
}

static void bad_input_is_named(void **state) {
    (void)state;
    assert_refused("cannot open gone\\n.qtr: No such file", "qprof", "summarize", "gone\n.qtr");
    assert_refused(". is a folder with none of these", "qprof", "summarize", ".");
    assert_refused("standard input is empty", "qprof", "summarize", "-");
    assert_refused("in no known format", "qprof", "summarize", write_text("note.txt", "hello\n"));
    assert_refused("in no known format", "qprof", "dump", "note.txt");
    assert_refused("needs the events", "qprof", "dump",
                   source_path("samples/profiles/gem5_stats.txt"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_has_help_with_an_example),
        cmocka_unit_test(bad_usage_is_named),
        cmocka_unit_test(bad_input_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
