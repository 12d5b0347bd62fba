/* Units' busy cycles in profiles, sites and timelines, against a bitmap of every cycle. */
#include "analyze/import/trace/trace_profile.h"
#include "analyze/metrics/rates.h"
#include "analyze/sites/site_scan.h"
#include "analyze/timeline/timeline.h"
#include "tests/support/random.h"
#include "tests/support/script.h"

enum { CORES = 2, CYCLES = 4096, STEPS = 300, STEP = 10, FROM = 700, TO = 2100 };
enum { RUN, OUTER, INNER, ROWS };
enum order { BY_START, BY_END, ANY_ORDER, ORDERS };

struct expected {
    bool busy[ROWS][CORES][CYCLES];
    uint64_t lengths;
};

static uint64_t count_busy(const struct expected *expected, size_t row, size_t from, size_t to) {
    uint64_t count = 0;
    for (size_t core = 0; core < CORES; core++)
        for (size_t cycle = from; cycle < to; cycle++)
            count += expected->busy[row][core][cycle];
    return count;
}

static void record(struct expected *expected, uint64_t seed) {
    enum order order = (enum order)(seed % ORDERS);
    uint64_t flush_every = 1 + seed * 7 % 50;
    qtrace_writer *writer = qtrace_open("run.qtr", NULL, NULL);
    qtrace_id unit = qtrace_define(writer, QTRACE_BUSY, "DMA");
    qtrace_id regions[] = {qtrace_define(writer, QTRACE_REGION, "outer"),
                           qtrace_define(writer, QTRACE_REGION, "inner")};
    for (uint32_t index = 0; index < CORES; index++) {
        qtrace_core *core = qtrace_get_core(writer, index);
        size_t depth = 0;
        for (uint64_t step = 0; step < STEPS; step++) {
            uint64_t now = 100 + step * STEP, cycles = random_below(&seed, 3 * STEP);
            size_t wanted = step == 0 ? INNER : random_below(&seed, ROWS);
            for (; depth < wanted; depth++)
                qtrace_begin(core, regions[depth], now);
            for (; depth > wanted; depth--)
                qtrace_end(core, now);
            uint64_t start = order == BY_START ? now
                             : order == BY_END ? now - cycles
                                               : random_below(&seed, STEPS * STEP);
            qtrace_slice(core, unit, start, cycles);
            expected->lengths += cycles;
            for (size_t row = 0; row <= depth; row++)
                memset(&expected->busy[row][index][start], true, cycles);
            if (step % flush_every == 0)
                assert_true(qtrace_flush_core(core, NULL));
        }
        while (depth-- > 0)
            qtrace_end(core, CYCLES);
    }
    assert_true(qtrace_close(writer, NULL));
}

static void check_scope(const struct profile *profile, const struct load_options *options,
                        struct scope scope, uint64_t busy) {
    struct error error;
    struct source source;
    struct trace trace;
    struct site_profile sites;
    struct timeline timeline;
    assert_ok(source_open(&source, "run.qtr", &error));
    assert_ok(trace_open(&trace, &source, &error));
    assert_ok(site_scan(&sites, &trace, profile, &scope, options, &error));
    assert_int_equal(tallies_get(&sites.total.tallies, 0), busy);
    assert_ok(timeline_open(&timeline, &trace, profile, &scope, 8, options, &error));
    assert_ok(timeline_scan(&timeline, (struct timeline_shape){CORES, 50, 100}, &error));
    assert_int_equal(histogram_before(&timeline.histogram, 0, FIRST_UNIT_SERIES, SIZE_MAX), busy);
    timeline_close(&timeline);
    site_profile_release(&sites);
    trace_close(&trace);
    source_close(&source);
}

static void busy_cycles_are_the_union_of_the_slices(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct error error;
        struct expected expected = {0};
        struct profile profile;
        struct load_options options = {.threads = 1 + (unsigned)seed % 4};
        record(&expected, seed);
        assert_ok(load_file(&profile, "run.qtr", options, &error));
        for (size_t row = 0; row < ROWS; row++)
            assert_int_equal(tallies_get(&profile.regions.items[row].row.tallies, 0),
                             count_busy(&expected, row, 0, CYCLES));
        const struct row *whole = profile_total(&profile);
        assert_float_equal(rates_by_key(&profile, whole, "in_flight.DMA") *
                               (double)whole->core_cycles,
                           (double)expected.lengths, 0.01);
        const char *inner = "inner";
        check_scope(&profile, &options, (struct scope){FROM, TO, 0, CORES, {0}},
                    count_busy(&expected, RUN, FROM, TO));
        check_scope(&profile, &options, (struct scope){0, UINT64_MAX, 0, CORES, {&inner, 1, 1}},
                    count_busy(&expected, INNER, 0, CYCLES));
        profile_release(&profile);
    }
}

/* Each odd cycle is taken twice, in an order that jumps about. */
static void more_slices_than_can_wait_are_read_again(void **state) {
    (void)state;
    const uint64_t places = 200003;
    qtrace_writer *writer = qtrace_open("run.qtr", NULL, NULL);
    qtrace_id unit = qtrace_define(writer, QTRACE_BUSY, "DMA");
    qtrace_core *core = qtrace_get_core(writer, 0);
    for (uint64_t i = 0; i < 2 * places; i++)
        qtrace_slice(core, unit, 1 + 2 * (i * 7919 % places), 1);
    qtrace_slice(core, unit, 0, 1);
    qtrace_slice(qtrace_get_core(writer, 1), unit, 0, 5);
    qtrace_slice(qtrace_get_core(writer, 1), unit, 2, 5);
    assert_true(qtrace_close(writer, NULL));
    struct error error;
    struct profile profile;
    assert_ok(load_file(&profile, "run.qtr", (struct load_options){.threads = 3}, &error));
    assert_int_equal(tallies_get(&profile_total(&profile)->tallies, 0), places + 1 + 7);
    profile_release(&profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(busy_cycles_are_the_union_of_the_slices),
                                       cmocka_unit_test(more_slices_than_can_wait_are_read_again)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
