/* A trace with repeats gives the same reports as its expansion, and is never expanded to get them.
 */
#include <inttypes.h>
#include <qtrace.h>
#include <string.h>

#include "tests/support/run.h"

enum { REGIONS = 3, SITES = 4, UNITS = 3, MOST_DEPTH = 4 };

/* U0 and U1 share a role, so they are also busy together. */
static const char BUCKETS[] = "{\"Units\": {\"U0\": \"inbound\", \"U1\": \"inbound\"}}";

struct recorder {
    qtrace_writer *writer;
    qtrace_core *core;
    qtrace_id regions[REGIONS], sites[SITES + 1], units[UNITS], exec, stall, instructions;
    bool expands;
    uint64_t spread; /* of busy slices, in their offsets and lengths */
};

static struct recorder open_trace(const char *path) {
    qtrace_error error;
    qtrace_options options = {.machine = "{\"clock_ghz\": 1}", .buckets = BUCKETS};
    qtrace_writer *writer = qtrace_open(path, &options, &error);
    assert_ok(writer);
    struct recorder to = {.writer = writer, .core = qtrace_get_core(writer, 0)};
    for (int i = 0; i < REGIONS; i++)
        to.regions[i] = qtrace_define(writer, QTRACE_REGION, text_printf("r%d", i));
    for (int i = 1; i <= SITES; i++)
        to.sites[i] = qtrace_define(writer, QTRACE_SITE, text_printf("line %d", i));
    for (int i = 0; i < UNITS; i++)
        to.units[i] = qtrace_define(writer, QTRACE_BUSY, text_printf("U%d", i));
    to.exec = qtrace_define(writer, QTRACE_EXEC, "ALU");
    to.stall = qtrace_define(writer, QTRACE_STALL, "CORE_SYNC");
    to.instructions = qtrace_define(writer, QTRACE_AMOUNT, "instructions");
    return to;
}

static void close_trace(const struct recorder *to) {
    qtrace_error error;
    assert_ok(qtrace_close(to->writer, &error));
}

/* A body follows from its seed, so it can be played again at a later pass. Without a recorder's
 * core it is only measured. Returns the cycles that it takes. */
struct body {
    uint64_t seed, start;
    unsigned depth;
    bool is_still; /* it has only busy slices and amounts */
};
static uint64_t play(const struct recorder *to, struct body body);

static uint64_t play_repeat(const struct recorder *to, struct body body, uint64_t *seed) {
    struct recorder measurer = {.spread = to->spread};
    body.is_still |= random_below(seed, 4) == 0;
    uint64_t span = play(&measurer, body);
    uint64_t count = 1 + random_below(seed, body.depth < 2 ? 30 : 5);
    uint64_t gap = random_below(seed, 2) ? random_below(seed, 12) : 0, period = MAX(span + gap, 1);
    if (to->core && !to->expands)
        qtrace_repeat(to->core, count, period);
    for (uint64_t pass = 0; to->core && pass < (to->expands ? count : 1); pass++) {
        play(to, body);
        body.start += period;
    }
    if (to->core && !to->expands)
        qtrace_repeat_end(to->core);
    return body.is_still ? 0 : (count - 1) * period + span;
}

static uint64_t play(const struct recorder *to, struct body body) {
    uint64_t *seed = &body.seed, clock = body.start;
    for (uint64_t left = 1 + random_below(seed, body.depth ? 4 : 12); left > 0; left--) {
        uint64_t choice = random_below(seed, 10), cycles = random_below(seed, 5);
        qtrace_id site = to->sites[random_below(seed, SITES + 1)];
        qtrace_id other = to->sites[random_below(seed, SITES + 1)];
        struct body inner = {random_next(seed), clock, body.depth + 1, body.is_still};
        if (choice < 3 && body.depth < MOST_DEPTH) {
            clock += play_repeat(to, inner, seed);
        } else if (choice < 5 && body.depth < MOST_DEPTH && !body.is_still) {
            qtrace_begin(to->core, to->regions[random_below(seed, REGIONS)], clock);
            clock += play(to, inner) + cycles;
            qtrace_end(to->core, clock);
        } else if (choice < 7 && !body.is_still) {
            clock += random_below(seed, 2);
            qtrace_slice_at(to->core, choice % 2 ? to->exec : to->stall, clock, cycles, site,
                            choice % 2 ? 0 : other);
            clock += cycles;
        } else {
            uint64_t start = clock + random_below(seed, to->spread) - to->spread / 4;
            uint64_t length = random_below(seed, cycles ? 6 : to->spread);
            qtrace_slice_at(to->core, to->units[random_below(seed, UNITS)], start, length, site, 0);
            qtrace_amount(to->core, to->instructions, clock, cycles);
        }
        if (body.depth == 0 && to->core && random_below(seed, 4) == 0)
            qtrace_flush_core(to->core, NULL);
    }
    return clock - body.start;
}

enum { FIRST_CYCLE = 1000 };

/* Returns the cycles of the first core. */
static uint64_t record(const char *path, uint64_t seed, bool expands) {
    static const uint64_t SPREADS[] = {1, 8, 40, 600};
    struct recorder to = open_trace(path);
    to.expands = expands;
    to.spread = SPREADS[seed % COUNT_OF(SPREADS)];
    uint64_t cycles = 0;
    for (uint32_t core = seed % 3 ? 2 : 1; core-- > 0;) {
        to.core = qtrace_get_core(to.writer, core);
        cycles = play(&to, (struct body){.seed = 2 * seed + core, .start = FIRST_CYCLE});
    }
    close_trace(&to);
    return cycles;
}

static json_t *report(const char *path, const char *threads, const char *const *command) {
    const char *words[16] = {"qprof", command[0], path, "--json", "--threads", threads};
    for (size_t i = 1; command[i]; i++)
        words[5 + i] = command[i];
    struct result result = run_words(NULL, words);
    if (result.status != 0) {
        require(strstr(result.err, "has no") || strstr(result.err, "no region"));
        return json_null();
    }
    json_t *json = parse_json(result.out);
    static const char *const OF_THE_FILE[] = {"file", "bytes", "blocks", "version"};
    for (size_t i = 0; i < COUNT_OF(OF_THE_FILE); i++)
        json_object_del(json, OF_THE_FILE[i]);
    return json;
}

static void repeats_give_the_reports_of_their_expansion(void **state) {
    (void)state;
    enum { SEEDS = 16 };
    size_t answered = 0, asked = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t cycles = record("folded.qtr", seed, false), random = seed;
        record("expanded.qtr", seed, true);
        uint64_t first = FIRST_CYCLE + random_below(&random, cycles + 1);
        const char *from = text_printf("%" PRIu64, first);
        const char *to = text_printf("%" PRIu64, first + 1 + random_below(&random, cycles + 9));
        const char *const *commands[] = {
            WORDS("summarize", "--per-core"),
            WORDS("check"),
            WORDS("hotspots"),
            WORDS("hotspots", "--from", from, "--to", to, "--region", "r[01]"),
            WORDS("pipeline", "--region", "r1"),
            WORDS("pipeline", "--from", from, "--to", to),
        };
        for (size_t i = 0; i < COUNT_OF(commands); i++, asked++) {
            json_t *folded = report("folded.qtr", seed % 2 ? "1" : "3", commands[i]);
            if (!json_equal(folded, report("expanded.qtr", "2", commands[i])))
                fail_msg("seed %" PRIu64 ", command %zu, window %s to %s", seed, i, from, to);
            answered += !json_is_null(folded);
        }
    }
    require(answered > asked * 3 / 4);
}

/* Without --per-core, the profile of one core keeps no parts. */
static void one_core_has_the_same_figures_with_and_without_parts(void **state) {
    (void)state;
    for (uint64_t seed = 3; seed <= 24; seed += 3) {
        record("one.qtr", seed, false);
        json_t *lean = report("one.qtr", "2", WORDS("summarize"));
        json_t *full = report("one.qtr", "2", WORDS("summarize", "--per-core"));
        json_object_del(json_at(full, "total"), "per_core");
        for (size_t i = 0; i < json_array_size(json_at(full, "regions")); i++)
            json_object_del(json_array_get(json_at(full, "regions"), i), "per_core");
        require(json_is_object(lean) && json_equal(lean, full));
    }
}

/* 2^depth passes of 4 cycles, each with an exec slice of 3 and a busy slice. */
static void record_nest(unsigned depth, uint64_t busy) {
    struct recorder to = open_trace("nest.qtr");
    for (unsigned level = depth; level-- > 0;)
        qtrace_repeat(to.core, 2, UINT64_C(4) << level);
    qtrace_begin(to.core, to.regions[0], 0);
    qtrace_slice_at(to.core, to.exec, 0, 3, to.sites[1], 0);
    qtrace_slice_at(to.core, to.units[2], 0, busy, to.sites[1], 0);
    qtrace_end(to.core, 3);
    for (unsigned level = 0; level < depth; level++)
        qtrace_repeat_end(to.core);
    close_trace(&to);
}

static void a_deep_nest_that_overlaps_at_every_level_is_exact(void **state) {
    (void)state;
    const int64_t passes = INT64_C(1) << 60;
    record_nest(60, 6);
    json_t *summary = RUN_JSON("qprof", "summarize", "nest.qtr", "--json");
    assert_int_equal(count_at(summary, "regions.0.calls"), passes);
    assert_int_equal(count_at(summary, "regions.0.cycles"), 3 * passes);
    assert_int_equal(count_at(summary, "total.busy.U2"), 4 * passes + 2);
    assert_int_equal(count_at(RUN_JSON("qprof", "check", "nest.qtr", "--json"), "events"),
                     4 * passes);
    RUN_OK("qprof", "diff", "nest.qtr", "nest.qtr");
    /* From the second cycle of a pass: 2 cycles of its exec slice, and 249,999 whole ones, and 1.
     */
    json_t *window = RUN_JSON("qprof", "hotspots", "nest.qtr", "--json", "--from",
                              "4000000000000001", "--to", "4000000001000001");
    assert_int_equal(count_at(window, "sites.0.exec.ALU"), 750000);
    window = RUN_JSON("qprof", "pipeline", "nest.qtr", "--json", "--from", "4000000000000001",
                      "--to", "4000000001000001");
    assert_int_equal(count_at(window, "units.U2.busy"), 1000000);
    assert_int_equal(count_at(window, "timeline.0.issue"), 4000000000000000);
}

static void sums_past_63_bits_are_refused(void **state) {
    (void)state;
    record_nest(60, 8);
    assert_refused("passes 64 bits", "qprof", "summarize", "nest.qtr");
    assert_refused("passes 64 bits", "qprof", "hotspots", "nest.qtr");
    struct recorder to = open_trace("empty.qtr");
    qtrace_repeat(to.core, UINT64_C(1) << 63, 1);
    qtrace_begin(to.core, to.regions[0], 0);
    qtrace_slice_at(to.core, to.exec, 0, 0, to.sites[1], 0);
    qtrace_end(to.core, 0);
    qtrace_repeat_end(to.core);
    close_trace(&to);
    static const char *const COMMANDS[] = {"summarize", "roofline", "check", "hotspots",
                                           "pipeline"};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        assert_refused("passes 64 bits", "qprof", COMMANDS[i], "empty.qtr");
}

static void record_ticks(const struct recorder *to, uint64_t count, uint64_t period) {
    qtrace_repeat(to->core, count, period);
    qtrace_slice(to->core, to->units[2], 0, 1);
    qtrace_repeat_end(to->core);
}

static void repeats_of_different_periods_overlap_exactly(void **state) {
    (void)state;
    const uint64_t cycles = UINT64_C(30) << 50;
    struct recorder to = open_trace("ticks.qtr");
    record_ticks(&to, cycles / 2, 2);
    record_ticks(&to, cycles / 3, 3);
    record_ticks(&to, cycles / 5, 5);
    qtrace_slice(to.core, to.units[2], 3000, 300);
    close_trace(&to);
    /* Of any 30 numbers in a row, 8 are no multiple of 2, 3 or 5. The lone slice covers 80 such. */
    assert_int_equal(
        count_at(RUN_JSON("qprof", "summarize", "ticks.qtr", "--json"), "total.busy.U2"),
        cycles / 30 * 22 + 80);
}

static void check_counts_levels_and_flows_at_every_pass(void **state) {
    (void)state;
    struct recorder to = open_trace("flows.qtr");
    qtrace_id flow = qtrace_define(to.writer, QTRACE_FLOW, "tile");
    qtrace_flow_in(to.core, flow, 5, 1);
    qtrace_repeat(to.core, 1000, 4);
    qtrace_level(to.core, qtrace_define(to.writer, QTRACE_LEVEL, "depth"), 0, -1);
    qtrace_flow_out(to.core, flow, 1, 1);
    qtrace_flow_out(to.core, flow, 2, 2);
    qtrace_repeat_end(to.core);
    close_trace(&to);
    json_t *check = RUN_JSON("qprof", "check", "flows.qtr", "--json");
    assert_int_equal(count_at(check, "levels"), 1000);
    assert_int_equal(count_at(check, "flows_out"), 2000);
    assert_int_equal(count_at(check, "flows_in"), 1);
    assert_int_equal(count_at(check, "events"), 3001);
}

/* More than the sorter holds at once, so it reads the core several times. */
static void a_repeat_spans_lone_slices_in_reverse_order(void **state) {
    (void)state;
    const uint64_t lone = 400000;
    struct recorder to = open_trace("reverse.qtr");
    record_ticks(&to, 5 * lone, 2);
    for (uint64_t i = lone; i-- > 0;)
        qtrace_slice(to.core, to.units[2], 10 * i, 4);
    close_trace(&to);
    /* Each lone slice adds two odd cycles to the five even ones of its ten. */
    assert_int_equal(
        count_at(RUN_JSON("qprof", "summarize", "reverse.qtr", "--json"), "total.busy.U2"),
        7 * lone);
}

static void too_many_slices_in_flight_are_refused(void **state) {
    (void)state;
    struct recorder to = open_trace("dense.qtr");
    qtrace_repeat(to.core, UINT64_C(1) << 30, 1);
    qtrace_slice(to.core, to.units[2], 0, UINT64_C(1) << 30);
    qtrace_repeat_end(to.core);
    close_trace(&to);
    assert_refused("exact sum", "qprof", "summarize", "dense.qtr");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeats_give_the_reports_of_their_expansion),
        cmocka_unit_test(a_deep_nest_that_overlaps_at_every_level_is_exact),
        cmocka_unit_test(sums_past_63_bits_are_refused),
        cmocka_unit_test(repeats_of_different_periods_overlap_exactly),
        cmocka_unit_test(a_repeat_spans_lone_slices_in_reverse_order),
        cmocka_unit_test(one_core_has_the_same_figures_with_and_without_parts),
        cmocka_unit_test(check_counts_levels_and_flows_at_every_pass),
        cmocka_unit_test(too_many_slices_in_flight_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
