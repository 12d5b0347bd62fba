#include <qtrace.h>
#include <string.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "format/trace/trace.h"
#include "tests/cli/exported.h"
#include "tests/cli/sketch.h"

static const char RUN[] = "[conv @DMA_IN=30 +ext_load_bytes=600 ~EXT_LOAD=30 [tile MAC=50 ] "
                          "REG_MOVEMENT=20 ] .=10 [copy ~LOAD=40 ] | [conv MAC=50 COMPUTE=10 ]";

static void assert_slice(const struct exported *exported, const char *name, const char *category,
                         double start, double length, int64_t cycles) {
    json_t *event = exported_find(exported, "X", name);
    require(event);
    assert_string_equal(text_at(event, "cat"), category);
    assert_near(number_at(event, "ts"), start, 1e-9);
    assert_near(number_at(event, "dur"), length, 1e-9);
    assert_int_equal(count_at(event, "args.cycles"), cycles);
}

static void full_detail_has_every_slice_at_its_time(void **state) {
    (void)state;
    struct exported all = EXPORT(sketch("run.qtr", RUN, "clock_ghz=2"));
    assert_int_equal(all.processes, 2);
    assert_int_equal(all.regions, 4);
    assert_int_equal(all.slices, 6);
    assert_string_equal(all.notes, "[]");
    assert_slice(&all, "tile", "region", 0.015, 0.025, 50);
    assert_slice(&all, "EXT_LOAD", "data_external", 0, 0.015, 30);
    assert_slice(&all, "LOAD", "data_ocm", 0.055, 0.020, 40);
    assert_slice(&all, "DMA_IN", "busy", 0, 0.015, 30);
    assert_string_equal(text_at(exported_find(&all, "X", "LOAD"), "args.kind"), "stall");
    all = EXPORT("run.qtr", "--time", "cycles");
    assert_slice(&all, "LOAD", "data_ocm", 0.110, 0.040, 40);
}

static void counters_spread_an_amount_over_its_slice(void **state) {
    (void)state;
    struct buffer words = {0};
    for (int i = 0; i < 100; i++)
        buffer_append_text(&words, "@DMA_IN=1000 +ext_load_bytes=8000 MAC=1000 +macs=16000 ");
    struct exported all = EXPORT(
        sketch("run.qtr", buffer_text(&words), "clock_ghz=2 pe_rows=4 pe_columns=4 macs_per_pe=4"));
    buffer_release(&words);
    assert_near(number_at(exported_find(&all, "C", "External loads"), "args.GB/s"), 16, 0);
    assert_near(number_at(exported_find(&all, "C", "MAC use"), "args.% of peak"), 25, 0);
    assert_int_equal(all.counters, 4); /* each is level, and then ends */
    all = EXPORT(sketch("run.qtr", "@DMA_IN=100 +ext_load_bytes=800 MAC=1000", "clock_ghz=2"));
    assert_near(number_at(exported_find(&all, "C", "External loads"), "args.GB/s"), 16, 0);
}

static void the_last_cycle_stays_in_its_region_at_any_clock(void **state) {
    (void)state;
    static const char *const CLOCKS[] = {"clock_ghz=1.7", "clock_ghz=2", "clock_ghz=0.3"};
    struct buffer words = {0};
    for (int region = 0; region < 40; region++)
        buffer_printf(&words, "[a [b MAC=1 ~MEU=1 MAC=%d ~MEU=1 MAC=1 ] ~LOAD=1 ] ",
                      1 + region % 7);
    for (size_t i = 0; i < COUNT_OF(CLOCKS); i++) {
        struct exported all = EXPORT(sketch("run.qtr", buffer_text(&words), CLOCKS[i]));
        assert_int_equal(all.slices, 240);
        assert_int_equal(all.outside_regions, 0);
    }
    buffer_release(&words);
}

static void a_window_clips_what_it_cuts_and_starts_at_zero(void **state) {
    (void)state;
    sketch("run.qtr", RUN, "clock_ghz=2");
    struct exported part = EXPORT("run.qtr", "--from", "20", "--to", "60", "--core", "0");
    assert_int_equal(part.processes, 1);
    assert_slice(&part, "conv", "region", 0, 0.020, 40);
    assert_slice(&part, "EXT_LOAD", "data_external", 0, 0.005, 10);
    assert_slice(&part, "MAC", "mac", 0.005, 0.015, 30);
    assert_null(exported_find(&part, "X", "copy"));
    struct exported timed = EXPORT("run.qtr", "--from", "10ns", "--to", "0.03us", "--core", "0");
    assert_true(json_equal(timed.json, part.json));
}

static void a_region_is_picked_by_name_or_path(void **state) {
    (void)state;
    sketch("run.qtr", RUN, "clock_ghz=1");
    struct exported part = EXPORT("run.qtr", "--region", "conv/t*", "--region", "copy");
    assert_int_equal(part.regions, 2);
    assert_int_equal(part.slices + part.busy_slices, 2);
    assert_slice(&part, "copy", "region", 0.080, 0.040, 40);
}

static void a_region_keeps_work_that_lies_before_it(void **state) {
    (void)state;
    qtrace_error error;
    qtrace_writer *writer = qtrace_open("run.qtr", NULL, &error);
    qtrace_core *core = qtrace_get_core(writer, 0);
    qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, "late"), 100);
    qtrace_slice(core, qtrace_define(writer, QTRACE_BUSY, "DMA_IN"), 20, 30);
    qtrace_slice(core, qtrace_define(writer, QTRACE_EXEC, "MAC"), 100, 100);
    qtrace_flush(writer, &error);
    qtrace_end(core, 200);
    assert_ok(qtrace_close(writer, &error));
    assert_int_equal(EXPORT("run.qtr", "--region", "late").busy, 30);
    assert_int_equal(EXPORT("run.qtr", "--region", "late", "--to", "150").busy, 30);
}

static void a_region_that_ends_in_an_unread_block_is_not_in_the_window(void **state) {
    (void)state;
    qtrace_error error;
    qtrace_writer *writer = qtrace_open("run.qtr", NULL, &error);
    qtrace_core *core = qtrace_get_core(writer, 0);
    qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, "early"), 0);
    qtrace_slice(core, qtrace_define(writer, QTRACE_BUSY, "DMA_IN"), 0, 500);
    qtrace_flush(writer, &error);
    qtrace_end(core, 10);
    assert_ok(qtrace_close(writer, &error));
    struct exported part = EXPORT("run.qtr", "--from", "100");
    assert_int_equal(part.busy, 400);
    assert_int_equal(part.regions, 0);
}

static void a_unit_that_overlaps_itself_gets_more_threads(void **state) {
    (void)state;
    struct exported all = EXPORT(
        sketch("run.qtr", "@DMA=50 MAC=10 @DMA=50 MAC=10 @DMA=5 MAC=40 @DMA=5", "clock_ghz=1"));
    assert_int_equal(all.busy, 110);
    const char *text = read_file("out.json", NULL);
    assert_contains(text, "\"DMA (3)\"");
    assert_lacks(text, "\"DMA (4)\"");
}

struct shape {
    unsigned cores, depth, regions, slices; /* regions on a core, and slices in each */
    unsigned units;
    uint64_t first_cycle, cycles; /* of a slice */
};

/* Each region is inside `depth` - 1 others, and in a block of its own if `flushed`. */
static void record(struct shape shape, bool flushed) {
    qtrace_error error;
    qtrace_writer *writer =
        qtrace_open("run.qtr", &(qtrace_options){.machine = "{\"clock_ghz\":1.7}"}, &error);
    qtrace_id region = qtrace_define(writer, QTRACE_REGION, "r");
    qtrace_id slices[] = {qtrace_define(writer, QTRACE_EXEC, "MAC"),
                          qtrace_define(writer, QTRACE_STALL, "LOAD")};
    for (unsigned index = 0; index < shape.cores; index++) {
        qtrace_core *core = qtrace_get_core(writer, index);
        uint64_t now = shape.first_cycle;
        for (unsigned level = 1; level < shape.depth; level++)
            qtrace_begin(core, region, now);
        for (unsigned i = 0; i < shape.regions; i++) {
            qtrace_begin(core, region, now);
            for (unsigned unit = 0; unit < shape.units; unit++)
                qtrace_slice(core, qtrace_define(writer, QTRACE_BUSY, text_printf("u%u", unit)),
                             now, 1);
            for (unsigned slice = 0; slice < shape.slices; slice++, now += shape.cycles)
                qtrace_slice(core, slices[slice % 2], now, shape.cycles);
            qtrace_end(core, now);
            if (flushed)
                qtrace_flush_core(core, &error);
        }
        for (unsigned level = 1; level < shape.depth; level++)
            qtrace_end(core, now);
    }
    assert_ok(qtrace_close(writer, &error));
}

static void the_budget_holds_in_every_corner(void **state) {
    (void)state;
    static const struct {
        struct shape shape;
        const char *note;
    } CORNERS[] = {
        {{2, 2, 3, 4000, 1, 0, 3}, "merged into bins"},
        {{600, 1, 1, 4, 1, 0, 5}, "cores share a process"},
        {{1, 2, 20000, 2, 0, 0, 1}, "20,000 of 20,001 regions are folded"},
        {{2, LIMIT_NESTING, 2, 100, 0, 0, 7}, "regions are folded"},
        {{1, 1, 20, 2, 200, 0, 9}, "200 units are summed by role"},
        {{1, 1, 4, 1000, 1, 1ULL << 62, 1ULL << 50}, "times are divided by 1e4"},
    };
    for (size_t i = 0; i < COUNT_OF(CORNERS); i++) {
        struct shape shape = CORNERS[i].shape;
        uint64_t regions = (uint64_t)shape.cores * shape.regions;
        record(shape, false);
        for (size_t budget = 50; budget <= 1000; budget += 950) {
            struct exported merged = EXPORT("run.qtr", "--max-events", text_printf("%zu", budget));
            assert_in_range(json_array_size(merged.events), 8, budget);
            assert_int_equal(merged.buckets[BUCKET_MAC], regions * shape.slices / 2 * shape.cycles);
            assert_int_equal(merged.buckets[BUCKET_DATA_OCM], merged.buckets[BUCKET_MAC]);
            assert_int_equal(merged.busy, regions * shape.units);
            assert_int_equal(merged.first_time, 0);
            assert_contains(merged.notes, "zoom in with --from");
            if (budget == 1000)
                assert_contains(merged.notes, CORNERS[i].note);
        }
    }
}

static void bins_widen_before_regions_fold(void **state) {
    (void)state;
    record((struct shape){1, 2, 200, 50, 0, 0, 3}, false);
    struct exported merged = EXPORT("run.qtr", "--max-events", "1000");
    assert_int_equal(merged.regions, 201);
    assert_int_equal(merged.outside_regions, 0);
    assert_lacks(merged.notes, "folded");
}

static void the_advised_budget_keeps_every_slice(void **state) {
    (void)state;
    static const char ADVICE[] = "keep them all with --max-events ";
    record((struct shape){2, 2, 20, 50, 1, 0, 3}, false);
    const char *advice = strstr(EXPORT("run.qtr", "--max-events", "500").notes, ADVICE);
    require(advice);
    const char *budget = text_printf("%ld", strtol(advice + strlen(ADVICE), NULL, 10));
    assert_int_equal(EXPORT("run.qtr", "--max-events", budget).slices, 2 * 20 * 50);
}

static void a_long_trace_fills_most_of_its_budget(void **state) {
    (void)state;
    record((struct shape){1, 1, 2, 70000, 0, 0, 3}, false);
    struct exported merged = EXPORT("run.qtr", "--max-events", "1000");
    assert_in_range(json_array_size(merged.events), 700, 1000);
    assert_int_equal(merged.buckets[BUCKET_MAC], 70000 * 3);
}

static void a_region_reads_only_its_own_blocks(void **state) {
    (void)state;
    write_text("run.csv", "core,kind,name,cycle,value,site\n0,begin,a,0,,\n0,exec,MAC,0,5,x\n"
                          "0,end,a,5,,\n1,begin,b,0,,\n1,exec,MAC,0,7,x\n1,end,b,7,,\n");
    RUN_OK("qtrace", "pack", "run.csv", "-o", "run.qtr");
    size_t size;
    char *bytes = read_file("run.qtr", &size);
    struct error error;
    struct source source;
    struct trace trace;
    assert_ok(source_open(&source, "run.qtr", &error) && trace_open(&trace, &source, &error));
    const struct block_entry *of_b = &trace.catalog.blocks.items[1];
    bytes[of_b->offset + of_b->size - 1] ^= 1;
    trace_close(&trace);
    source_close(&source);
    write_bytes("run.qtr", bytes, size);
    assert_int_equal(EXPORT("run.qtr", "--region", "a").buckets[BUCKET_MAC], 5);
    RUN_OK("qprof", "plot", "timeline", "run.qtr", "--region", "a", "-o", "a.gp");
    RUN_OK("qprof", "hotspots", "run.qtr", "--region", "a");
    RUN_OK("qprof", "pipeline", "run.qtr", "--region", "a");
    expect_status(3, RUN("qprof", "export", "run.qtr", "--region", "[ab]", "-o", "out.json"));
}

static void a_missing_clock_is_asked_for(void **state) {
    (void)state;
    assert_contains(EXPORT(sketch("run.qtr", "MAC=5", "")).notes, "--set clock_ghz");
    assert_int_equal(EXPORT("run.qtr", "--set", "clock_ghz=0.5").last_time, 10);
    sketch("run.qtr", "MAC=5", "pe_rows=4 pe_columns=4 macs_per_pe=4");
    assert_contains(EXPORT("run.qtr").notes, "--set clock_ghz=N gives one");
}

static void a_block_may_have_no_regions(void **state) {
    (void)state;
    assert_int_equal(EXPORT(sketch("run.qtr", "MAC=5", "")).outside_regions, 1);
    RUN_OK("qprof", "plot", "timeline", "run.qtr", "-o", "a.gp");
}

static void damage_counts_only_where_it_is_read(void **state) {
    (void)state;
    record((struct shape){1, 2, 40, 10, 0, 0, 10}, true);
    size_t size;
    char *bytes = read_file("run.qtr", &size);
    bytes[size / 2] ^= 1;
    write_bytes("run.qtr", bytes, size);
    assert_int_equal(EXPORT("run.qtr", "--to", "200").slices, 20);
    struct result result = expect_status(3, RUN("qprof", "export", "run.qtr", "-o", "out.json"));
    struct exported rest = exported_read("out.json");
    assert_contains(result.err, "damaged");
    assert_contains(rest.notes, "damaged");
    assert_true(json_is_false(json_at(rest.json, "otherData.complete")));
    assert_contains(text_at(exported_find(&rest, "M", "process_name"), "args.name"), "INCOMPLETE");
    assert_int_equal(rest.slices, 390);
    assert_int_equal(rest.regions, 40);
}

static void every_profile_is_laid_out_with_its_totals(void **state) {
    (void)state;
    static const char *const SAMPLES[] = {
        "chimera_console.log",   "chimera_profile.json",        "gem5_stats.txt",
        "ascend_op_summary.csv", "ascend_pipe_utilization.csv", "ascend_core_utilization.csv"};
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        const char *path = sample_path(SAMPLES[i]);
        json_t *total = json_at(RUN_JSON("qprof", "summarize", path, "--json"), "total");
        struct exported all = EXPORT(path), merged = EXPORT(path, "--max-events", "50");
        assert_contains(all.notes, "laid out");
        assert_contains(text_at(exported_find(&all, "M", "thread_name"), "args.name"), "laid out");
        assert_true(all.regions > 0 && all.slices + all.busy_slices > 0);
        assert_buckets_of(&all, total);
        assert_buckets_of(&merged, total);
        assert_true(json_array_size(merged.events) <= 50);
    }
}

static void laid_out_regions_follow_one_another(void **state) {
    (void)state;
    unsigned cycles[300][2];
    for (unsigned i = 0; i < COUNT_OF(cycles); i++)
        memcpy(cycles[i], (unsigned[]){10 + i, 5}, sizeof cycles[i]);
    sketch_numbered("profile.json", (const unsigned(*)[2])cycles, COUNT_OF(cycles));
    int64_t total = 300 * 15 + 299 * 300 / 2;
    struct exported all = EXPORT("profile.json"),
                    merged = EXPORT("profile.json", "--max-events", "99");
    assert_int_equal(all.regions, 300);
    assert_int_equal(all.last_time, total);
    assert_contains(merged.notes, "regions to a slice");
    assert_true(json_array_size(merged.events) <= 99);
    assert_int_equal(merged.region_cycles, total);
    assert_memory_equal(merged.buckets, all.buckets, sizeof all.buckets);
    assert_int_equal(EXPORT("profile.json", "--from", "20", "--to", "40").region_cycles, 16 + 17);
}

static void over_counting_is_labelled(void **state) {
    (void)state;
    const char *text =
        read_file(sketch_numbered("a.json", (const unsigned[][2]){{70, 30}}, 1), NULL);
    assert_lacks(EXPORT("a.json").notes, "more cycles than passed");
    char *total = strstr(text, "100");
    require(total);
    total[0] = ' ';
    total[1] = '8';
    struct exported over = EXPORT(write_text("a.json", text));
    assert_contains(over.notes, "in 1 region the source counts more cycles than passed");
    assert_int_equal(over.last_time, 80);
    assert_int_equal(count_at(exported_find(&over, "X", "COMPUTE"), "args.cycles"), 70);
}

static void a_pipe_gives_the_same_file(void **state) {
    (void)state;
    json_t *direct = EXPORT(sketch("run.qtr", RUN, "clock_ghz=1")).events;
    struct result piped = expect_status(0, RUN_PIPED("run.qtr", "qprof", "export", "-", "-o", "-"));
    assert_true(json_equal(json_at(parse_json(piped.out), "traceEvents"), direct));
}

static void a_refusal_names_its_cause_and_keeps_the_old_file(void **state) {
    (void)state;
    sketch("run.qtr", RUN, "");
    write_text("trace.json", "old");
    assert_refused("runs from cycle 0 to 150", "qprof", "export", "run.qtr", "--from", "151");
    assert_refused("before --to", "qprof", "export", "run.qtr", "--from", "9", "--to", "9");
    assert_refused("clock is not known", "qprof", "export", "run.qtr", "--to", "1ms");
    assert_refused("a time such as", "qprof", "export", "run.qtr", "--to", "soon");
    assert_refused("matches 'pool'", "qprof", "export", "run.qtr", "--region", "pool");
    assert_refused("no events on those cores", "qprof", "export", "run.qtr", "--core", "2-3");
    assert_refused("from 50", "qprof", "export", "run.qtr", "--max-events", "49");
    assert_refused("is an input", "qprof", "export", "run.qtr", "-o", "run.qtr");
    assert_refused("No space", "qprof", "export", "run.qtr", "-o", "/dev/full");
    assert_string_equal(read_file("trace.json", NULL), "old");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(full_detail_has_every_slice_at_its_time),
        cmocka_unit_test(counters_spread_an_amount_over_its_slice),
        cmocka_unit_test(the_last_cycle_stays_in_its_region_at_any_clock),
        cmocka_unit_test(a_window_clips_what_it_cuts_and_starts_at_zero),
        cmocka_unit_test(a_region_is_picked_by_name_or_path),
        cmocka_unit_test(a_region_keeps_work_that_lies_before_it),
        cmocka_unit_test(a_region_that_ends_in_an_unread_block_is_not_in_the_window),
        cmocka_unit_test(a_unit_that_overlaps_itself_gets_more_threads),
        cmocka_unit_test(the_budget_holds_in_every_corner),
        cmocka_unit_test(bins_widen_before_regions_fold),
        cmocka_unit_test(the_advised_budget_keeps_every_slice),
        cmocka_unit_test(a_long_trace_fills_most_of_its_budget),
        cmocka_unit_test(a_region_reads_only_its_own_blocks),
        cmocka_unit_test(a_missing_clock_is_asked_for),
        cmocka_unit_test(a_block_may_have_no_regions),
        cmocka_unit_test(over_counting_is_labelled),
        cmocka_unit_test(damage_counts_only_where_it_is_read),
        cmocka_unit_test(every_profile_is_laid_out_with_its_totals),
        cmocka_unit_test(laid_out_regions_follow_one_another),
        cmocka_unit_test(a_pipe_gives_the_same_file),
        cmocka_unit_test(a_refusal_names_its_cause_and_keeps_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
