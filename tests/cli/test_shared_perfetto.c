/* Exports, as Perfetto's own trace processor reads them. A clean load proves little, so this asks
 * for sums, counts and parents. */
#include <inttypes.h>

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

/* Everything that Perfetto has loaded, whichever format it came in. */
static const char *describe(const char *file) {
#define ARGUMENT(key)                                                                              \
    "coalesce(extract_arg(s.arg_set_id, 'args." key "'), extract_arg(s.arg_set_id, 'debug." key    \
    "'), '')"
    return RUN_OK(
               shared_path("tools/perfetto-sql"), file,
               "select p.name, t.name, s.name, category, depth, " ARGUMENT("kind") " k, " ARGUMENT(
                   "site") " site, "
                           "count(*), sum(ts), sum(dur), sum(" ARGUMENT(
                               "cycles") ") from slice s join thread_track k on "
                                         "k.id = s.track_id join thread t using (utid) join "
                                         "process p using (upid) "
                                         "group by 1, 2, 3, 4, 5, 6, 7 order by 1, 2, 3, 4, 5, 6, "
                                         "7",
               "select p.name, t.name, count(*), sum(ts), cast(round(sum(value)) as int) from "
               "counter c join "
               "process_counter_track t on t.id = c.track_id join process p using (upid) "
               "group by 1, 2 order by 1, 2",
               ERRORS)
        .out;
}

static void both_formats_hold_the_same(void **state) {
    (void)state;
    RUN_OK("qtrace", "record", source_path("samples/small_cnn.csv"), "--set", "clock_ghz=1.7");
    RUN_OK("qtrace", "record", source_path("samples/naive.qasm"), "-o", "sites.qtr");
    static const char *const CASES[][2] = {
        {"run.qtr", "3000000"}, {"run.qtr", "3000"}, {"sites.qtr", "300000"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        RUN_OK("qprof", "export", CASES[i][0], "--max-events", CASES[i][1], "-o", "a.json");
        RUN_OK("qprof", "export", CASES[i][0], "--max-events", CASES[i][1], "-o", "a.pftrace");
        const char *loaded = describe("a.pftrace");
        assert_contains(loaded, "\tregion\t");
        assert_contains(loaded, "errors=0\n");
        assert_string_equal(loaded, describe("a.json"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_formats_hold_the_same),
        cmocka_unit_test(slices_nest_and_add_up_at_both_clocks),
        cmocka_unit_test(a_vendor_log_is_laid_out_with_its_totals),
    };
    return cmocka_run_group_tests(tests, find_perfetto, NULL);
}
