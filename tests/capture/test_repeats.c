/* Repeats, levels and flows: what is recorded comes back as if every pass had been recorded. */
#include "format/trace/cursor.h"
#include "format/trace/scan.h"
#include "tests/support/run.h"
#include "tests/support/script.h"

enum { MOST_DEPTH = 4, SEEDS = 60 };

/* Records random events, and keeps them with each pass written out. Every space has one name, but
 * for slices, whose three are exec, stall and busy. */
struct maker {
    qtrace_writer *writer;
    qtrace_core *core;
    qtrace_id ids[RECORDED_KINDS], site;
    uint64_t seed, scale, clock;
    struct script_events events;
};

static void start(struct maker *maker, uint64_t seed) {
    static const qtrace_kind KINDS[RECORDED_KINDS] = {QTRACE_REGION, QTRACE_REGION, QTRACE_EXEC,
                                                      QTRACE_STALL,  QTRACE_BUSY,   QTRACE_AMOUNT,
                                                      QTRACE_LEVEL,  QTRACE_FLOW,   QTRACE_FLOW};
    *maker = (struct maker){.writer = qtrace_open("run.qtr", &(qtrace_options){.threads = 1}, NULL),
                            .seed = seed,
                            .scale = UINT64_C(4) << seed % 3 * 9};
    maker->core = qtrace_get_core(maker->writer, 0);
    for (size_t kind = 0; kind < RECORDED_KINDS; kind++)
        maker->ids[kind] = qtrace_define(maker->writer, KINDS[kind], "x");
    maker->site = qtrace_define(maker->writer, QTRACE_SITE, "here");
}

static uint64_t below(struct maker *maker, uint64_t bound) {
    return random_below(&maker->seed, bound);
}

static void add(struct maker *maker, struct event event) {
    struct error error;
    qtrace_core *core = maker->core;
    qtrace_id id = maker->ids[event.kind];
    if (event.kind == EVENT_BEGIN)
        qtrace_begin(core, id, event.cycle);
    else if (event.kind == EVENT_END)
        qtrace_end(core, event.cycle);
    else if (event.kind <= EVENT_BUSY)
        qtrace_slice_at(core, id, event.cycle, event.value, event.site ? maker->site : 0, 0);
    else if (event.kind == EVENT_AMOUNT)
        qtrace_amount(core, id, event.cycle, event.value);
    else if (event.kind == EVENT_LEVEL)
        qtrace_level(core, id, event.cycle, (int64_t)event.value);
    else
        (event.kind == EVENT_FLOW_OUT ? qtrace_flow_out : qtrace_flow_in)(core, id, event.cycle,
                                                                          event.value);
    event.name = event_space(event.kind) == SPACE_SLICE ? event.kind - EVENT_EXEC : 0;
    maker->clock = event.kind <= EVENT_STALL ? event_end(&event) : maker->clock;
    assert_ok(ARRAY_PUSH(&maker->events, &error, event));
}

static void add_random(struct maker *maker) {
    struct event event = {
        .kind = (enum event_kind)(EVENT_EXEC + below(maker, RECORDED_KINDS - EVENT_EXEC)),
        .cycle = maker->clock + (below(maker, 2) ? below(maker, maker->scale) : 0),
        .value = below(maker, maker->scale)};
    uint64_t earlier =
        event.kind > EVENT_STALL && below(maker, 2) ? below(maker, 8 * maker->scale) : 0;
    event.cycle -= MIN(event.cycle, earlier);
    event.value -= event.kind == EVENT_LEVEL ? maker->scale / 2 : 0;
    event.site = event.kind <= EVENT_BUSY && below(maker, 2);
    add(maker, event);
}

/* Ends a repeat whose body is the events from `first` on, and writes out its other passes. */
static void end_repeat(struct maker *maker, size_t first, uint64_t count, uint64_t period) {
    struct error error;
    qtrace_repeat_end(maker->core);
    for (size_t size = maker->events.count - first, i = first; i < first + (count - 1) * size;
         i++) {
        struct event event = maker->events.items[i];
        event.cycle += period;
        event.value += event.kind == EVENT_END ? period : 0;
        maker->clock = event.kind <= EVENT_STALL ? event_end(&event) : maker->clock;
        assert_ok(ARRAY_PUSH(&maker->events, &error, event));
    }
}

/* The cycles that the begins, ends, exec and stall slices from `first` on span. */
static uint64_t span_from(const struct maker *maker, size_t first) {
    for (size_t i = first; i < maker->events.count; i++)
        if (maker->events.items[i].kind <= EVENT_STALL)
            return maker->clock - maker->events.items[i].cycle;
    return 0;
}

static void add_body(struct maker *maker, unsigned depth, bool may_misuse);

/* Draws the body twice from one seed: first with no core, to learn its span. */
static void add_repeat(struct maker *maker, unsigned depth, bool may_misuse) {
    struct maker trial = {.seed = maker->seed, .scale = maker->scale, .clock = maker->clock};
    add_body(&trial, depth + 1, may_misuse);
    uint64_t span = span_from(&trial, 0), count = 1 + below(&trial, 5);
    uint64_t period = MAX(span, 1) + (below(&trial, 2) ? below(&trial, maker->scale) : 0);
    bool too_short = may_misuse && below(&trial, 4) == 0;
    period = too_short ? span - MIN(span, 1) : period;
    size_t first = maker->events.count;
    qtrace_repeat(maker->core, count, period);
    add_body(maker, depth + 1, may_misuse);
    end_repeat(maker, first, too_short ? 1 : count, period);
    free(trial.events.items);
}

static void add_body(struct maker *maker, unsigned depth, bool may_misuse) {
    for (uint64_t left = depth == 0 ? 12 : below(maker, 6); left > 0; left--) {
        uint64_t choice = below(maker, depth < MOST_DEPTH ? 10 : 6),
                 begin = maker->clock + choice % 2;
        if (choice == 0 && below(maker, 4) == 0) {
            qtrace_flush_core(maker->core, NULL);
        } else if (choice < 6) {
            add_random(maker);
        } else if (choice < 9) {
            add_repeat(maker, depth, may_misuse);
        } else {
            add(maker, (struct event){begin, .kind = EVENT_BEGIN});
            add_body(maker, depth + 1, may_misuse);
            add(maker, (struct event){maker->clock + below(maker, 2), begin, .kind = EVENT_END});
        }
    }
}

struct reading {
    const struct trace *trace;
    uint64_t from, to;
    struct script_events events; /* those that meet the window */
    uint64_t given, stated, repeats;
};

static bool meets(const struct reading *reading, const struct event *event) {
    return (event->kind == EVENT_END ? event->value : event->cycle) <= reading->to &&
           event_end(event) >= reading->from;
}

static bool visit(void *context, unsigned worker, const struct block *block, struct error *error) {
    (void)worker;
    struct reading *reading = context;
    struct cursor cursor;
    cursor_init(&cursor, reading->trace, block);
    cursor.levels_and_flows = true;
    cursor.from = reading->from;
    cursor.to = reading->to;
    reading->stated = events_add(reading->stated, 1, block->summary.events);
    reading->repeats += block->summary.repeats;
    while (cursor_next(&cursor)) {
        reading->given += cursor.count;
        for (size_t i = 0; i < cursor.count; i++)
            if (meets(reading, &cursor.events[i]) &&
                !ARRAY_PUSH(&reading->events, error, cursor.events[i]))
                return false;
    }
    return cursor_finish(&cursor, error);
}

static struct reading read_window(const char *path, uint64_t from, uint64_t to) {
    struct error error;
    struct source source;
    struct trace trace;
    struct reading reading = {&trace, from, to, .given = 0};
    assert_ok(
        source_open(&source, path, &error) && trace_open(&trace, &source, &error) &&
        trace_scan(&trace, &(struct trace_scan){&reading, .visit = visit, .threads = 1}, &error));
    trace_close(&trace);
    source_close(&source);
    if (reading.events.items)
        keep(reading.events.items);
    reading.trace = NULL;
    return reading;
}

static struct reading expect_window(const struct maker *maker, const char *path, uint64_t from,
                                    uint64_t to) {
    struct reading reading = read_window(path, from, to);
    size_t found = 0;
    for (size_t i = 0; i < maker->events.count; i++)
        if (meets(&reading, &maker->events.items[i]))
            require(found < reading.events.count &&
                    script_same_event(&reading.events.items[found++], &maker->events.items[i]));
    assert_int_equal(reading.events.count, found);
    assert_int_equal(reading.stated, maker->events.count);
    return reading;
}

/* Closes the writer, which must report `misuse` or nothing, and checks every event. Gives the
 * number of repeats stored. */
static uint64_t finish(struct maker *maker, const char *misuse) {
    qtrace_error error = {0};
    assert_ok(qtrace_close(maker->writer, &error) == !misuse);
    assert_contains(error.message, misuse ? misuse : "");
    keep(maker->events.items);
    return expect_window(maker, "run.qtr", 0, UINT64_MAX).repeats;
}

static void random_repeats_come_back_whole_and_in_any_window(void **state) {
    (void)state;
    uint64_t repeats = 0, skipped = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct maker maker;
        start(&maker, seed);
        add_body(&maker, 0, seed % 4 == 0);
        repeats += finish(&maker, seed % 4 == 0 && qtrace_failed(maker.writer) ? "period" : NULL);
        for (unsigned i = 0; i < 12; i++) {
            uint64_t from = below(&maker, maker.clock + 2),
                     to = from + below(&maker, 1 + i * i * maker.scale);
            skipped += maker.events.count - expect_window(&maker, "run.qtr", from, to).given;
        }
        if (seed % 10 == 1) {
            write_text("events.csv", RUN_OK("qprof", "dump", "run.qtr").out);
            RUN_OK("qtrace", "pack", "events.csv", "-o", "packed.qtr");
            assert_string_equal(RUN_OK("qprof", "dump", "packed.qtr").out,
                                read_file("events.csv", NULL));
            assert_int_equal(read_window("packed.qtr", 0, 0).stated, maker.events.count);
        }
    }
    assert_true(repeats > 5 * SEEDS && skipped > 0);
}

static void add_exec(struct maker *maker) {
    add(maker, (struct event){maker->clock, 2, .kind = EVENT_EXEC});
}

/* A sound repeat, which a misuse around it must not harm. */
static void add_loop(struct maker *maker) {
    size_t first = maker->events.count;
    qtrace_repeat(maker->core, 3, 5);
    add_exec(maker);
    end_repeat(maker, first, 3, 5);
}

static void a_repeat_that_breaks_a_rule_is_recorded_once(void **state) {
    (void)state;
    static const struct {
        uint64_t count, period;
        bool begins, ends, stays_open;
        const char *misuse;
    } CASES[] = {
        {0, 99, .misuse = "at least 1"},
        {2, 0, .misuse = "at least 1"},
        {2, 11, .misuse = "from cycle 0 to 12, which is longer than its period of 11"},
        {UINT64_MAX / 64 + 2, 64, .misuse = "passes 64 bits"},
        {2, 99, .begins = true, .misuse = "must end inside it"},
        {2, 99, .ends = true, .misuse = "must begin inside it"},
        {2, 99, .stays_open = true, .misuse = "a repeat never ends"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct maker maker;
        start(&maker, 1);
        if (CASES[i].ends)
            add(&maker, (struct event){.kind = EVENT_BEGIN});
        qtrace_repeat(maker.core, CASES[i].count, CASES[i].period);
        if (CASES[i].begins)
            add(&maker, (struct event){.kind = EVENT_BEGIN});
        add_loop(&maker);
        if (CASES[i].ends)
            add(&maker, (struct event){maker.clock, .kind = EVENT_END});
        if (!CASES[i].stays_open)
            qtrace_repeat_end(maker.core);
        if (CASES[i].begins)
            add(&maker, (struct event){maker.clock, .kind = EVENT_END});
        add_loop(&maker);
        assert_int_equal(finish(&maker, CASES[i].misuse), 2);
    }
}

static void a_misuse_inside_a_repeat_costs_its_own_event(void **state) {
    (void)state;
    struct maker maker;
    start(&maker, 1);
    qtrace_repeat_end(maker.core);
    qtrace_repeat(maker.core, 4, 20);
    add_loop(&maker);
    qtrace_slice(maker.core, maker.ids[EVENT_EXEC], 11, 1); /* inside the loop's last pass */
    qtrace_level(maker.core, maker.ids[EVENT_AMOUNT], 0, 0);
    qtrace_flow_in(maker.core, maker.ids[EVENT_LEVEL], 0, 0);
    qtrace_begin(maker.core, 0, 12);
    qtrace_end(maker.core, 12);
    end_repeat(&maker, 0, 4, 20);
    assert_int_equal(finish(&maker, "a repeat ends, but none is open"), 2);
    assert_contains(expect_status(3, RUN("qprof", "dump", "run.qtr")).err, "5 events");
}

/* The limit is reached inside an inner repeat, and inside a region of it. */
static void only_a_repeat_past_the_limit_of_events_is_dropped(void **state) {
    (void)state;
    for (unsigned extra = 0; extra < 3; extra += 2) {
        struct maker maker;
        start(&maker, 1);
        add_exec(&maker);
        qtrace_repeat(maker.core, 2, 1 << 20);
        while (maker.events.count < 1 + QTRACE_REPEAT_EVENTS - 7 + extra)
            add_exec(&maker);
        size_t first = maker.events.count;
        uint64_t begin = maker.clock;
        qtrace_repeat(maker.core, 3, 2);
        add(&maker, (struct event){begin, .kind = EVENT_BEGIN});
        add_exec(&maker);
        add(&maker, (struct event){maker.clock, begin, .kind = EVENT_END});
        end_repeat(&maker, first, 3, 2);
        end_repeat(&maker, 1, extra ? 1 : 2, 1 << 20);
        add_exec(&maker);
        assert_int_equal(finish(&maker, extra ? "more than 262144 events" : NULL), extra ? 1 : 2);
    }
}

static void an_interruption_keeps_the_first_pass_of_an_open_repeat(void **state) {
    (void)state;
    struct maker maker;
    start(&maker, 1);
    add(&maker, (struct event){.kind = EVENT_BEGIN});
    qtrace_repeat(maker.core, 1000, 50);
    add(&maker, (struct event){1, .kind = EVENT_BEGIN});
    add_loop(&maker);
    assert_true(qtrace_flush(maker.writer, NULL));
    assert_int_equal(read_window("run.qtr", 0, UINT64_MAX).given, 1);
    assert_true(qtrace_close_interrupted(maker.writer, NULL));
    maker.core = NULL;
    add(&maker, (struct event){13, 1, .kind = EVENT_END});
    add(&maker, (struct event){13, 0, .kind = EVENT_END});
    expect_window(&maker, "run.qtr", 0, UINT64_MAX);
    free(maker.events.items);
}

static void repeats_nest_to_the_limit(void **state) {
    (void)state;
    for (unsigned depth = QTRACE_REPEAT_NESTING; depth <= QTRACE_REPEAT_NESTING + 1; depth++) {
        struct maker maker;
        start(&maker, 1);
        for (unsigned i = 0; i < depth; i++)
            qtrace_repeat(maker.core, 2, 10);
        qtrace_amount(maker.core, maker.ids[EVENT_AMOUNT], 0, 1);
        for (unsigned i = 0; i < depth; i++)
            qtrace_repeat_end(maker.core);
        assert_int_equal(qtrace_close(maker.writer, NULL), depth == QTRACE_REPEAT_NESTING);
        struct reading reading = read_window("run.qtr", 0, 0);
        assert_int_equal(reading.repeats, QTRACE_REPEAT_NESTING);
        assert_int_equal(reading.stated, UINT64_MAX);
        assert_int_equal(reading.events.count, 1);
    }
}

static void a_tiny_trace_of_endless_events_has_quick_windows_and_a_warning(void **state) {
    (void)state;
    struct maker maker;
    start(&maker, 1);
    qtrace_repeat(maker.core, UINT64_C(1) << 32, UINT64_C(1) << 31);
    qtrace_repeat(maker.core, UINT64_C(1) << 31, 1);
    qtrace_slice(maker.core, maker.ids[EVENT_EXEC], 0, 1);
    qtrace_repeat_end(maker.core);
    qtrace_repeat_end(maker.core);
    assert_true(qtrace_close(maker.writer, NULL));
    uint64_t middle = UINT64_C(1) << 62;
    struct reading reading = read_window("run.qtr", middle, middle + 8);
    assert_int_equal(reading.stated, UINT64_C(1) << 63);
    assert_int_equal(reading.events.count, 10); /* the first ends where the window starts */
    assert_int_equal(reading.events.items[0].cycle, middle - 1);

    struct result head = RUN_OK("sh", "-c", "\"$0\" dump run.qtr | head -n 3", build_path("qprof"));
    assert_contains(head.out, "\n0,exec,x,0,1,,\n0,exec,x,1,1,,\n");
    assert_contains(head.err, "warning: this dump will take an estimated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_repeats_come_back_whole_and_in_any_window),
        cmocka_unit_test(a_repeat_that_breaks_a_rule_is_recorded_once),
        cmocka_unit_test(a_misuse_inside_a_repeat_costs_its_own_event),
        cmocka_unit_test(only_a_repeat_past_the_limit_of_events_is_dropped),
        cmocka_unit_test(an_interruption_keeps_the_first_pass_of_an_open_repeat),
        cmocka_unit_test(repeats_nest_to_the_limit),
        cmocka_unit_test(a_tiny_trace_of_endless_events_has_quick_windows_and_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
