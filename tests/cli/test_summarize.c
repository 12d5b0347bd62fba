#include <string.h>

#include "report/output/escape.h"
#include "tests/support/run.h"

/* Two cores. In conv, core 0 works for 100 cycles and core 1 for 60, then waits for it. */
static const char EVENTS[] = "core,kind,name,cycle,value\n"
                             "0,begin,conv,0,\n"
                             "0,busy,DMA_IN,0,30\n"
                             "0,stall,EXT_LOAD,0,30\n"
                             "0,begin,tile,30,\n"
                             "0,exec,MAC,30,50\n"
                             "0,busy,MAC_ARRAY,30,50\n"
                             "0,end,tile,80,\n"
                             "0,exec,REG_MOVEMENT,80,20\n"
                             "0,end,conv,100,\n"
                             "0,begin,copy,110,\n"
                             "0,busy,DMA_IN,110,40\n"
                             "0,stall,LOAD,110,40\n"
                             "0,end,copy,150,\n"
                             "1,begin,conv,0,\n"
                             "1,exec,MAC,0,50\n"
                             "1,exec,WIDGET,50,10\n"
                             "1,stall,CORE_SYNC,60,40\n"
                             "1,end,conv,100,\n";

static int pack(void **state) {
    (void)state;
    RUN_OK("qtrace", "pack", write_text("events.csv", EVENTS), "--set", "clock_ghz=2");
    RUN_OK("qtrace", "pack", "events.csv", "-o", "bare.qtr");
    return 0;
}

static void the_figures_are_those_worked_out_by_hand(void **state) {
    (void)state;
    json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--json", "--per-core");
    assert_int_equal(count_at(summary, "total.cycles"), 150);
    assert_int_equal(count_at(summary, "total.core_cycles"), 250);
    assert_int_equal(count_at(summary, "total.unattributed"), 10);
    assert_near(number_at(summary, "total.seconds"), 75e-9, 1e-20);
    json_t *conv = json_at(summary, "regions.0");
    assert_int_equal(count_at(conv, "calls"), 1);
    assert_int_equal(count_at(conv, "buckets.other"), 50);
    assert_int_equal(count_at(conv, "per_core.1.stall.CORE_SYNC"), 40);
    assert_near(number_at(conv, "imbalance"), 100 / 80.0, 0);
    assert_near(number_at(conv, "memory_bound.pipes"), 30 / 50.0, 0);
    assert_near(number_at(conv, "memory_bound.buckets"), 30 / 100.0, 0);
    assert_string_equal(text_at(conv, "verdict"), "mac");
    assert_string_equal(text_at(summary, "regions.1.path"), "conv/tile");
    assert_contains(text_at(summary, "notes.0"), "counted as other: exec WIDGET");
}

static void what_the_input_cannot_give_is_null(void **state) {
    (void)state;
    json_t *summary = RUN_JSON("qprof", "summarize", "bare.qtr", "--json");
    assert_true(json_is_null(json_at(summary, "total.seconds")));
    assert_true(json_is_null(json_at(summary, "regions.2.memory_bound.pipes")));
    assert_true(json_is_null(json_at(summary, "regions.2.memory_bound.buckets")));
    assert_string_equal(text_at(summary, "regions.2.verdict"), "data_ocm");
}

static void an_empty_run_takes_no_time(void **state) {
    (void)state;
    RUN_OK("qtrace", "pack", write_text("none.csv", "core,kind,name,cycle,value\n"), "-o",
           "none.qtr", "--set", "clock_ghz=1");
    assert_near(number_at(RUN_JSON("qprof", "summarize", "none.qtr", "--json"), "total.seconds"), 0,
                0);
}

static void set_gives_a_clock_only_where_there_is_none(void **state) {
    (void)state;
    json_t *both =
        RUN_JSON("qprof", "summarize", "bare.qtr", "run.qtr", "--json", "--set", "clock_ghz=1");
    assert_near(number_at(both, "0.total.seconds"), 150e-9, 1e-20);
    assert_near(number_at(both, "1.total.seconds"), 75e-9, 1e-20);
}

static void a_bucket_map_overrides_what_it_names(void **state) {
    (void)state;
    json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--json", "--buckets",
                               source_path("samples/four_buckets.json"));
    assert_int_equal(count_at(summary, "total.buckets.compute"), 20);
    assert_int_equal(count_at(summary, "total.buckets.data_array"), 0);
    assert_int_equal(count_at(summary, "total.buckets.mac"), 100);
    assert_refused("map.json: ExecCycles.MAC is \"maths\"; it must be one of compute, mac", "qprof",
                   "summarize", "run.qtr", "--buckets",
                   write_text("map.json", "{\"ExecCycles\": {\"MAC\": \"maths\"}}"));
    assert_refused("unknown key \"MAC\"", "qprof", "summarize", "run.qtr", "--buckets",
                   write_text("map.json", "{\"MAC\": \"mac\"}"));
    assert_refused("map.json:2", "qprof", "summarize", "run.qtr", "--buckets",
                   write_text("map.json", "{\n]"));
}

static void choosing_regions_changes_no_figure(void **state) {
    (void)state;
    json_t *all = RUN_JSON("qprof", "summarize", "run.qtr", "--json");
    json_t *some =
        RUN_JSON("qprof", "summarize", "run.qtr", "--json", "--region", "conv/t*", "-r", "copy");
    assert_int_equal(json_array_size(json_at(some, "regions")), 2);
    assert_true(json_equal(json_at(some, "regions.0"), json_at(all, "regions.1")));
    assert_true(json_equal(json_at(some, "total"), json_at(all, "total")));
    assert_contains(RUN_OK("qprof", "summarize", "run.qtr", "--region", "conv").out,
                    "200 core cycles = 130 exec + 70 stall + 0 unattributed");
    assert_refused("matches 'pool*'", "qprof", "summarize", "run.qtr", "--region", "pool*");
}

static void several_files_make_one_tidy_table(void **state) {
    (void)state;
    const char *csv = RUN_OK("qprof", "summarize", "run.qtr", "bare.qtr", "--csv").out;
    assert_contains(csv, ",clock_ghz,");
    assert_contains(csv, "\nrun.qtr,qtr,true,,2,region,conv/tile,tile,1,,1,50,50,2.5e-08,");
    assert_contains(csv, "\nbare.qtr,qtr,true,,2,total,,,-1,,1,150,250,,");
    size_t lines = 0, commas = 0, first_commas = 0;
    bool quoted = false;
    for (const char *at = csv; *at; at++) {
        quoted ^= *at == '"';
        commas += *at == ',' && !quoted;
        lines += *at == '\n';
        first_commas += *at == ',' && lines == 0;
    }
    assert_int_equal(lines, 1 + 2 * 4);
    assert_int_equal(commas, lines * first_commas);
}

static void assert_columns(const char *titles, const char *prefix, json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (json_is_object(value))
            assert_columns(titles, text_printf("%s.", key), value);
        else if (!strstr(titles, text_printf(",%s%s.", prefix, key)))
            assert_contains(titles, text_printf(",%s%s,", prefix, key));
    }
}

static void every_key_of_a_row_is_a_column(void **state) {
    (void)state;
    const char *csv =
        RUN_OK("qprof", "summarize", "run.qtr", "--per-core", "--counters=*", "--csv").out;
    json_t *summary = RUN_JSON("qprof", "summarize", "run.qtr", "--per-core", "--json");
    json_t *row = json_at(summary, "total.per_core.0");
    assert_non_null(json_object_get(row, "core_name"));
    assert_columns(text_printf(",%.*s,", (int)strcspn(csv, "\n"), csv), "", row);
}

static void a_pipe_gives_what_the_file_gives(void **state) {
    (void)state;
    struct result piped = RUN_OK("qtrace", "pack", "events.csv", "-o", "-");
    write_bytes("piped.qtr", piped.out, piped.out_size);
    json_t *summary = parse_json(
        expect_status(0, RUN_PIPED("piped.qtr", "qprof", "summarize", "-", "--json")).out);
    assert_true(
        json_equal(json_at(summary, "regions"),
                   json_at(RUN_JSON("qprof", "summarize", "bare.qtr", "--json"), "regions")));
}

static size_t count_narrow_lines(const char *text) {
    size_t lines = 0;
    for (size_t size; *text; text += size + 1, lines++) {
        size = strcspn(text, "\n");
        assert_in_range(printed_width(text, size), 0, 100);
    }
    return lines;
}

static void five_thousand_regions_stay_short_and_narrow(void **state) {
    (void)state;
    struct buffer events = {0};
    buffer_append_text(&events, "core,kind,name,cycle,value\n");
    for (long i = 1; i <= 5000; i++)
        buffer_printf(
            &events,
            "0,begin,model.layers.卷积.self_attention.\x1b[31mprojection.%ld,%ld000000000,\n"
            "0,stall,A_STALL_WITH_A_VERY_LONG_NAME_INDEED,%ld000000000,%ld000\n0,end,,%ld%09ld,\n",
            i, i, i, i, i, i * 1000);
    RUN_OK("qtrace", "pack", write_text("many.csv", buffer_text(&events)), "-o", "many.qtr");
    buffer_release(&events);
    assert_in_range(count_narrow_lines(RUN_OK("qprof", "summarize", "many.qtr").out), 30, 60);
    const char *table = RUN_OK("qprof", "summarize", "many.qtr", "--top", "60").out;
    assert_in_range(count_narrow_lines(table), 60, 100);
    assert_contains(table, "4,940 smaller regions are left out");
    assert_contains(table, ".4941 ");
    assert_lacks(table, ".4940 ");
    assert_lacks(table, "\x1b");
    assert_in_range(count_narrow_lines(
                        RUN_OK("qprof", "summarize", "many.qtr", "--per-core", "--top", "0").out),
                    10000, 10100);
}

static void check_says_what_a_file_holds(void **state) {
    (void)state;
    json_t *facts = RUN_JSON("qprof", "check", "run.qtr", "--json");
    assert_int_equal(count_at(facts, "events"), 18);
    assert_int_equal(count_at(facts, "busy_slices"), 3);
    assert_int_equal(count_at(facts, "regions"), 3);
    assert_string_equal(text_at(facts, "command"), "qtrace pack events.csv --set clock_ghz=2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_figures_are_those_worked_out_by_hand),
        cmocka_unit_test(what_the_input_cannot_give_is_null),
        cmocka_unit_test(an_empty_run_takes_no_time),
        cmocka_unit_test(set_gives_a_clock_only_where_there_is_none),
        cmocka_unit_test(a_bucket_map_overrides_what_it_names),
        cmocka_unit_test(choosing_regions_changes_no_figure),
        cmocka_unit_test(several_files_make_one_tidy_table),
        cmocka_unit_test(every_key_of_a_row_is_a_column),
        cmocka_unit_test(a_pipe_gives_what_the_file_gives),
        cmocka_unit_test(five_thousand_regions_stay_short_and_narrow),
        cmocka_unit_test(check_says_what_a_file_holds),
    };
    return cmocka_run_group_tests(tests, pack, NULL);
}
