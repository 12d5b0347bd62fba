/* A hostile name stays text in the findings, the roofline and the diff. */
#include "tests/cli/sketch.h"

#define NAME "=`a`_@b|<script>\n\033[2J%s\"矩阵"
#define CELL "=`a`_@b|<script>\n\033[2J%s\"\"矩阵"

static void pack(const char *path, unsigned stall) {
    write_text("events.csv", text_printf("core,kind,name,cycle,value\n"
                                         "0,begin,\"%s\",0,\n"
                                         "0,amount,macs,0,4096\n"
                                         "0,stall,\"%s\",0,%u\n"
                                         "0,end,\"%s\",%u,\n",
                                         CELL, CELL, stall, CELL, stall));
    RUN_OK("qtrace", "pack", "events.csv", "-o", path, "--machine", "qc-p");
}

static int pack_both(void **state) {
    (void)state;
    pack("base.qtr", 200);
    pack("new.qtr", 100);
    return 0;
}

/* `style` may be NULL. */
static const char *output(size_t command, const char *style) {
    return command == 0   ? RUN_OK("qprof", "summarize", "new.qtr", style).out
           : command == 1 ? RUN_OK("qprof", "roofline", "new.qtr", style).out
                          : RUN_OK("qprof", "diff", "base.qtr", "new.qtr", style).out;
}

enum { COMMANDS = 3 };

static void in_a_terminal_and_in_markdown(void **state) {
    (void)state;
    for (size_t command = 0; command < COMMANDS; command++) {
        const char *text = output(command, NULL), *markdown = output(command, "--markdown");
        assert_lacks(text, "\033");
        assert_lacks(text, "<script>\n");
        assert_contains(text, "矩阵");
        assert_contains(markdown, "=\\`a\\`\\_\\@&#8203;b\\|&lt;script&gt;\\n\\x1b\\[2J%s\"矩阵");
        assert_lacks(markdown, "<script>");
        assert_lacks(markdown, "`a`");
    }
    struct result gate = expect_status(
        1, RUN("qprof", "diff", "new.qtr", "base.qtr", "--fail-above", "1", "-r", NAME));
    assert_contains(gate.out, "1. Region =`a`_@b|<script>\\n\\x1b[2J%s\"矩阵, 100 → 200");
}

static void in_json_and_csv(void **state) {
    (void)state;
    for (size_t command = 0; command < COMMANDS; command++) {
        assert_string_equal(text_at(parse_json(output(command, "--json")), "regions.0.path"), NAME);
        const char *csv = output(command, "--csv");
        assert_contains(csv, ",\"'" CELL "\",");
        assert_lacks(csv, "\"=");
    }
    assert_contains(text_at(parse_json(output(0, "--json")), "findings.0.text"), NAME);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_a_terminal_and_in_markdown),
        cmocka_unit_test(in_json_and_csv),
    };
    return cmocka_run_group_tests(tests, pack_both, NULL);
}
