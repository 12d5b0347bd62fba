/* Exports, as Perfetto's own trace processor reads them. A clean load proves little, so this asks
 * for sums, counts and parents. */
#include <inttypes.h>
#include <qtrace.h>

#include "analyze/model/buckets.h"
#include "tests/support/run.h"

#define CYCLES "extract_arg(s.arg_set_id, 'args.cycles')"
#define IS_ISSUED "s.category not in ('region', 'busy')"

static const char SUMS[] = "select s.category || '=' || sum(" CYCLES ") || ';' from slice s "
                           "group by s.category";
static const char COUNTS[] = "select 'issued=' || sum(" IS_ISSUED
                             ") || ' busy=' || sum(s.category = 'busy') || ';' from slice s";
static const char FAULTS[] =
    "select 'misplaced=' || count(*) from slice s left join slice p on p.id = s.parent_id where "
    "s.dur < 0 or s.ts < p.ts or s.ts + s.dur > p.ts + p.dur or p.category != 'region' or "
    "(p.id is null and " IS_ISSUED ")";
static const char OVERLAPS[] =
    "select 'overlaps=' || count(*) from (select ts, lag(ts + dur) over (partition by track_id, "
    "depth order by ts, dur) before from slice) where ts < before";
static const char ERRORS[] =
    "select 'errors=' || count(*) from stats where value > 0 and severity != 'info'";

static const char *ask_perfetto(const char *input, const char *budget) {
    RUN_OK("qprof", "export", input, "--max-events", budget);
    const char *answers = RUN_OK(shared_path("tools/perfetto-sql"), "trace.json", SUMS, COUNTS,
                                 FAULTS, OVERLAPS, ERRORS)
                              .out;
    json_t *total = json_at(RUN_JSON("qprof", "summarize", input, "--json"), "total");
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        int64_t cycles = count_at(json_at(total, "buckets"), BUCKET_NAMES[bucket]);
        if (cycles > 0)
            assert_contains(answers, text_printf("%s=%" PRId64 ";", BUCKET_NAMES[bucket], cycles));
    }
    assert_contains(answers, "overlaps=0\nerrors=0\n");
    return answers;
}

static void slices_nest_and_add_up_at_both_clocks(void **state) {
    (void)state;
    static const char *const CLOCKS[] = {"clock_ghz=1", "clock_ghz=1.7"};
    write_text(
        "net.csv",
        "Layer,H,W,FH,FW,C,Filters,Stride\nfirst,24,24,3,3,64,128,1\nsecond,8,8,1,1,64,96,1\n");
    for (size_t i = 0; i < COUNT_OF(CLOCKS); i++) {
        RUN_OK("qtrace", "record", "net.csv", "--set", CLOCKS[i]);
        json_t *held = RUN_JSON("qprof", "check", "run.qtr", "--json");
        int64_t issued = count_at(held, "exec_slices") + count_at(held, "stall_slices");
        assert_true(issued > 2000);
        const char *answers = ask_perfetto("run.qtr", "1000000");
        assert_contains(answers, text_printf("issued=%" PRId64 " busy=%" PRId64 ";\nmisplaced=0\n",
                                             issued, count_at(held, "busy_slices")));
        assert_contains(ask_perfetto("run.qtr", "2000"), "misplaced=0\n");
        assert_contains(read_file("trace.json", NULL), "merged");
    }
}

static void a_vendor_log_is_laid_out_with_its_totals(void **state) {
    (void)state;
    assert_contains(ask_perfetto(shared_path("data/chimera/qwen3_decoder.log"), "300000"),
                    "region=181197931;");
}

/* The tool fetches Perfetto through micromamba, the first time. */
static int find_perfetto(void **state) {
    (void)state;
    const char *bundle = shared_path("tools/perfetto-bundle");
    need_program("node");
    if (RUN(bundle).status != 0)
        need_program("micromamba");
    return 0;
}

#define ARGUMENT(key)                                                                              \
    "coalesce(extract_arg(s.arg_set_id, 'args." key "'), extract_arg(s.arg_set_id, 'debug." key    \
    "'), '')"

/* Everything that Perfetto has loaded, whichever format it came in. */
static const char *describe(const char *file) {
    static const char PLACED
        [] = "create view placed as select s.*, p.name process, t.name thread, " ARGUMENT("kind") " kind, " ARGUMENT(
            "site") " site, " ARGUMENT("cycles") " cycles, " ARGUMENT("id") " token from slice s "
                                                                            "join thread_track k "
                                                                            "on k.id = s.track_id "
                                                                            "join thread t using "
                                                                            "(utid) join process p "
                                                                            "using (upid)";
    static const char SLICES[] =
        "select process, thread, name, category, depth, kind, site, count(*), sum(ts), sum(dur), "
        "sum(cycles) from placed group by 1, 2, 3, 4, 5, 6, 7 order by 1, 2, 3, 4, 5, 6, 7";
    static const char COUNTERS[] =
        "select p.name, t.name, count(*), sum(ts), cast(round(sum(value)) as int) from counter c "
        "join process_counter_track t on t.id = c.track_id join process p using (upid) "
        "group by 1, 2 order by 1, 2";
    static const char FLOWS[] =
        "select o.name, o.process, i.process, count(*), sum(i.ts - o.ts), sum(o.token = i.token) "
        "from flow join placed o on o.id = slice_out join placed i on i.id = slice_in "
        "group by 1, 2, 3 order by 1, 2, 3";
    return RUN_OK(shared_path("tools/perfetto-sql"), file, PLACED, SLICES, COUNTERS, FLOWS, ERRORS)
        .out;
}

/* One trace with all that an export can hold, since Perfetto takes seconds to start. Core 1 hands
 * 100 tiles to core 0, each in 40 ns, and two credits come back in no time. */
static void record_everything(void) {
    qtrace_writer *writer =
        qtrace_open("run.qtr", &(qtrace_options){.machine = "{\"clock_ghz\":1.7}"}, NULL);
    qtrace_id depth = qtrace_define(writer, QTRACE_LEVEL, "depth");
    qtrace_id tile = qtrace_define(writer, QTRACE_FLOW, "tile");
    qtrace_id credit = qtrace_define(writer, QTRACE_FLOW, "credit");
    qtrace_id site = qtrace_define(writer, QTRACE_SITE, "load r1");
    for (uint32_t index = 0; index < 2; index++) {
        qtrace_core *core = qtrace_get_core(writer, index);
        qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, "layer"), 0);
        qtrace_repeat(core, 100, 170);
        qtrace_begin(core, qtrace_define(writer, QTRACE_REGION, "step"), 0);
        for (uint64_t cycle = 0; cycle < 170; cycle += 17) {
            qtrace_slice(core, qtrace_define(writer, QTRACE_BUSY, "DMA_IN"), cycle, 20);
            qtrace_amount(core, qtrace_define(writer, QTRACE_AMOUNT, "ext_load_bytes"), cycle, 64);
            qtrace_slice_at(core, qtrace_define(writer, QTRACE_STALL, "LOAD"), cycle, 1, site,
                            site);
            qtrace_slice(core, qtrace_define(writer, QTRACE_EXEC, "MAC"), cycle + 1, 16);
            qtrace_amount(core, qtrace_define(writer, QTRACE_AMOUNT, "misses"), cycle + 1, cycle);
            qtrace_level(core, depth, cycle, (int64_t)(cycle / 17) - 2);
        }
        (index ? qtrace_flow_out : qtrace_flow_in)(core, tile, index ? 17 : 85, UINT64_MAX);
        qtrace_end(core, 170);
        qtrace_repeat_end(core);
        for (uint64_t id = 0; id < 2; id++)
            (index ? qtrace_flow_in : qtrace_flow_out)(core, credit, 34, id);
        qtrace_flow_in(core, credit, 99, 2); /* which never left */
        qtrace_end(core, 17000);
    }
    assert_true(qtrace_close(writer, NULL));
}

static const char *load_both(const char *budget) {
    RUN_OK("qprof", "export", "run.qtr", "--max-events", budget, "-o", "a.json");
    RUN_OK("qprof", "export", "run.qtr", "--max-events", budget, "-o", "a.pftrace");
    const char *loaded = describe("a.pftrace");
    assert_string_equal(loaded, describe("a.json"));
    assert_contains(loaded, "\tregion\t");
    assert_contains(loaded, "Core 1\tmisses per cycle\t");
    assert_contains(loaded, "credit\tCore 0\tCore 1\t2\t0\t2\n");
    assert_contains(loaded, "errors=0\n");
    return loaded;
}

static void both_formats_hold_the_same(void **state) {
    (void)state;
    record_everything();
    const char *loaded = load_both("100000");
    assert_contains(loaded, "\tload r1\t");
    assert_contains(loaded, "tile\tCore 1\tCore 0\t100\t4000\t100\n");
    assert_contains(loaded, "Core 0\tdepth (level)\t1000\t4995000\t2500\n");
    assert_contains(load_both("1000"), "Core 0\tdepth (peak)\t");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_formats_hold_the_same),
        cmocka_unit_test(slices_nest_and_add_up_at_both_clocks),
        cmocka_unit_test(a_vendor_log_is_laid_out_with_its_totals),
    };
    return cmocka_run_group_tests(tests, find_perfetto, NULL);
}
