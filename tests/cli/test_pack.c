#include <string.h>

#include "base/buffer.h"
#include "tests/cli/edits.h"
#include "tests/support/script.h"

#define HEADER "core,kind,name,cycle,value\n"

static const char *pack_and_dump(const char *events) {
    RUN_OK("qtrace", "pack", write_text("events.csv", events), "-o", "packed.qtr");
    return RUN_OK("qprof", "dump", "packed.qtr").out;
}

static void random_traces_come_back(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct script script;
        script_make(&script, seed, 300);
        script_record(&script, "random.qtr", 0);
        script_release(&script);
        const char *dumped = RUN_OK("qprof", "dump", "random.qtr").out, *events = dumped;
        /* Sites that no event uses leave only empty columns. */
        if (strstr(events, ",site") && !strstr(events, ",line "))
            events = replace_all(replace_first(events, ",site,waits_for", ",,"), ",,\n", "\n");
        assert_string_equal(pack_and_dump(dumped), events);
    }
}

static void levels_and_flows_come_back(void **state) {
    (void)state;
    static const char EVENTS[] = HEADER
        "0,level,q,9,-9223372036854775808\n0,amount,q,3,1\n"
        "0,level,q,2,9223372036854775807\n0,flow_out,q,4,18446744073709551615\n1,flow_in,q,5,0\n";
    assert_string_equal(pack_and_dump(EVENTS), EVENTS);
    assert_string_equal(pack_and_dump(HEADER "0,Level,q,0, \u22122e3 \n"),
                        HEADER "0,level,q,0,-2000\n");
    static const char *const BAD[] = {"level,q,0,9223372036854775808", "level,q,0,-1.5",
                                      "level,q,0,--1", "level,q,0,", "flow_in,q,0,-1"};
    for (size_t i = 0; i < COUNT_OF(BAD); i++)
        assert_refused("bad.csv:2: value", "qtrace", "pack",
                       write_text("bad.csv", text_printf(HEADER "0,%s\n", BAD[i])), "-o",
                       "bad.qtr");
}

static void any_name_comes_back(void **state) {
    (void)state;
    static const char *const PIECES[] = {"a", ",",    ";",       "\"", "'",  "=",  "-",
                                         "@", "#",    " ",       "\t", "\r", "\n", "\u00A0",
                                         "é", "\xFF", "\033[0m", "|",  "1.5"};
    enum { NAMES = 2000 };
    struct buffer name = {0};
    uint64_t seed = 7;
    qtrace_writer *writer = qtrace_open("names.qtr", NULL, NULL);
    for (uint64_t i = 0; i < NAMES; i++) {
        name.size = 0;
        for (uint64_t size = 1 + random_below(&seed, 4); size > 0; size--)
            buffer_append_text(&name, PIECES[random_below(&seed, COUNT_OF(PIECES))]);
        qtrace_id site = qtrace_define(writer, QTRACE_SITE, buffer_text(&name));
        qtrace_core *core = qtrace_get_core(writer, 0);
        qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, buffer_text(&name)), i);
        qtrace_slice_at(core, qtrace_define(writer, QTRACE_STALL, buffer_text(&name)), i, 1, site,
                        site);
        qtrace_end(core, i + 1);
    }
    buffer_release(&name);
    assert_true(qtrace_close(writer, NULL));
    const char *events = RUN_OK("qprof", "dump", "names.qtr").out;
    assert_string_equal(pack_and_dump(events), events);
}

static void one_guarding_apostrophe_comes_off(void **state) {
    (void)state;
    pack_and_dump(HEADER "0,exec,'=a,0,1\n0,exec,''=b,1,2\n0,exec,'c,3,3\n0,exec,=d,6,4\n");
    json_t *exec = json_at(RUN_JSON("qprof", "summarize", "packed.qtr", "--json"), "total.exec");
    assert_true(json_equal(exec, parse_json("{\"=a\": 1, \"'=b\": 2, \"'c\": 3, \"=d\": 4}")));
}

static void any_way_of_saving_gives_the_same(void **state) {
    (void)state;
    const char *clean = read_file(source_path("samples/events.csv"), NULL);
    const char *const FILES[] = {
        clean,
        text_printf("\xEF\xBB\xBF%s", replace_all(clean, "\n", "\r\n")),
        replace_all(clean, ",", ";"),
        replace_all(clean, ",", "\t"),
        replace_all(clean, ",", " , "),
        replace_all(replace_all(clean, "exec", "EXEC"), "core", "Core"),
        wrap_lines(clean, "x,", ",y"),
        text_printf("From the testbench\n\n%s,,,,\n# done, at last\n", clean),
        replace_all(clean, "end,layer1", "end,"),
        replace_all(replace_all(clean, ",960", ",960.0"), "25600", "\"25,600\""),
    };
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        assert_string_equal(pack_and_dump(FILES[i]), clean);
    assert_string_equal(pack_and_dump("name,value,cycle,kind,core\n#1,2,3,exec,4\n"),
                        HEADER "4,exec,#1,3,2\n");
}

static void a_bad_row_is_named_and_costs_no_trace(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"0,run,a,0,1\n", "bad.csv:2: kind is \"run\"; it must be begin"},
        {"0,exec,,0,1\n", "bad.csv:2: name is missing"},
        {"0,exec,a,0,\n", "bad.csv:2: value is missing"},
        {"0,exec,a,-1,1\n", "bad.csv:2: cycle is \"-1\"; it must not be negative"},
        {"0,exec,a,1.23457E+11,1\n", "looks rounded"},
        {"#N/A,exec,a,0,1\n", "bad.csv:2: core is \"#N/A\""},
        {"65536,exec,a,0,1\n", "bad.csv:2: core is 65536"},
        {"0,exec,a,b,0,1\n", "bad.csv:2: more cells than the header"},
        {"0,begin,a,0,5\n", "bad.csv:2: value is \"5\"; it must be empty"},
        {"0,exec,a,0,5\n0,stall,b,4,1\n", "bad.csv:3: "},
        {"0,end,a,0,\n", "bad.csv:2: an end, but no region is open"},
        {"0,begin,a,0,\n0,end,b,1,\n",
         "bad.csv:3: this ends \"b\", but the innermost open region is that of line 2"},
        {"0,exec,\"a,0,1\n", "bad.csv:2: a quote opens here"},
    };
    write_text("run.qtr", "the last trace");
    write_text("run.qtr.old", "the one before");
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_refused(CASES[i][1], "qtrace", "pack",
                       write_text("bad.csv", text_printf(HEADER "%s", CASES[i][0])));
    assert_refused("the header has no column \"cycle\"", "qtrace", "pack",
                   write_text("bad.csv", "core,kind,name,value\n"));
    assert_refused("only exec, stall and busy rows have a site", "qtrace", "pack",
                   write_text("bad.csv", "core,kind,name,cycle,value,site\n0,amount,a,0,1,here\n"));
    assert_string_equal(read_file("run.qtr", NULL), "the last trace");
    assert_string_equal(read_file("run.qtr.old", NULL), "the one before");
}

static void the_machine_and_buckets_are_embedded(void **state) {
    (void)state;
    write_text("map.json", "{\"ExecCycles\": {\"MAC\": \"data_array\"}}");
    expect_status(0, RUN_PIPED(source_path("samples/events.csv"), "qtrace", "pack", "-", "-o",
                               "own.qtr", "--machine", "qc-n", "--set", "clock_ghz=2", "--buckets",
                               "map.json"));
    json_t *summary = RUN_JSON("qprof", "summarize", "own.qtr", "--json");
    assert_string_equal(text_at(summary, "machine"), "qc-n");
    assert_near(number_at(summary, "total.seconds"), 90e-9, 1e-18);
    assert_int_equal(count_at(summary, "total.buckets.data_array"), 200);
}

static void events_cut_at_any_byte_keep_their_whole_rows(void **state) {
    (void)state;
    static const char WHOLE[] = HEADER "0,begin,a,0,\n0,exec,b,0,10\n",
                      LAST[] = "0,stall,\"c,d\",10,25";
    for (int size = 0; size < (int)sizeof LAST; size++) {
        write_text("cut.csv", text_printf("%s%.*s", WHOLE, size, LAST));
        expect_status(3, RUN("qtrace", "pack", "cut.csv", "-o", "cut.qtr"));
        assert_contains(expect_status(3, RUN("qprof", "dump", "cut.qtr")).out,
                        text_printf("%s0,end,a,10,\n# incomplete", WHOLE));
    }
    expect_status(3,
                  RUN("qtrace", "pack", write_text("cut.csv", HEADER "0,exec,b,0,10\n0,exec,b,10,"),
                      "-o", "cut.qtr"));
    assert_string_equal(pack_and_dump(HEADER "0,exec,b,0,10"), HEADER "0,exec,b,0,10\n");
}

static void a_bad_row_in_a_pipe_keeps_the_rows_before_it(void **state) {
    (void)state;
    write_text("died.csv", HEADER "0,exec,b,0,10\nSegmentation fault\n");
    expect_status(2, RUN_PIPED("died.csv", "qtrace", "pack", "-", "-o", "died.qtr"));
    assert_contains(expect_status(3, RUN("qprof", "dump", "died.qtr.partial")).out,
                    "0,exec,b,0,10\n");
}

/* Each block ends one region and begins the next, so the loss of any leaves one unmatched. */
static void the_dump_of_a_damaged_trace_packs_to_an_incomplete_one(void **state) {
    (void)state;
    qtrace_writer *writer = qtrace_open("blocks.qtr", NULL, NULL);
    qtrace_core *core = qtrace_get_core(writer, 0);
    for (uint64_t i = 0; i < 4; i++) {
        qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, text_printf("r%d", (int)i)),
                     10 * i);
        qtrace_flush(writer, NULL);
        qtrace_slice(core, qtrace_define(writer, QTRACE_EXEC, "MAC"), 10 * i, 1U << i);
        qtrace_end(core, 10 * i + 10);
    }
    assert_true(qtrace_close(writer, NULL));
    static const char BLOCK[] = "\x89QTR\r\n\x1a\n\2\0\3\0";
    size_t size;
    char *bytes = read_file("blocks.qtr", &size), *at = bytes;
    for (int lost = 0; lost < 5; lost++) {
        require((at = memmem(at + 1, size - (size_t)(at + 1 - bytes), BLOCK, sizeof BLOCK - 1)));
        at[30] ^= 1;
        write_bytes("damaged.qtr", bytes, size);
        at[30] ^= 1;
        write_text("dump.csv", expect_status(3, RUN("qprof", "dump", "damaged.qtr")).out);
        expect_status(3, RUN("qtrace", "pack", "dump.csv", "-o", "again.qtr"));
        json_t *summary =
            parse_json(expect_status(3, RUN("qprof", "summarize", "again.qtr", "--json")).out);
        assert_int_equal(count_at(summary, "total.exec.MAC"), 15 - (1 << lost) / 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_traces_come_back),
        cmocka_unit_test(levels_and_flows_come_back),
        cmocka_unit_test(any_name_comes_back),
        cmocka_unit_test(one_guarding_apostrophe_comes_off),
        cmocka_unit_test(any_way_of_saving_gives_the_same),
        cmocka_unit_test(a_bad_row_is_named_and_costs_no_trace),
        cmocka_unit_test(the_machine_and_buckets_are_embedded),
        cmocka_unit_test(events_cut_at_any_byte_keep_their_whole_rows),
        cmocka_unit_test(a_bad_row_in_a_pipe_keeps_the_rows_before_it),
        cmocka_unit_test(the_dump_of_a_damaged_trace_packs_to_an_incomplete_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
