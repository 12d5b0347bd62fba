/* A trace with repeats gives the same timelines as the trace with every pass recorded. */
#include <inttypes.h>
#include <qtrace.h>
#include <stdio.h>
#include <string.h>

#include "format/trace/event.h"
#include "tests/cli/exported.h"

enum { TRIALS = 40, VIEWS = 2, CORES = 2, MOST_DEPTH = 5, NAMES = 2 };
/* The expansion fits a core's first block, so that both traces' blocks end at the same flushes. */
enum { MOST_EVENTS = 4000 };
enum { START = 1000000, FLUSH = EVENT_REPEAT_END + 1 };

/* One call of the library. A repeat has its count in `value`, and its period in `cycle`. */
struct call {
    uint64_t cycle, value;
    unsigned kind, name;
};

struct maker {
    ARRAY(struct call) calls;
    uint64_t seed, scale, clock;
    uint64_t first_move; /* of the clock, in the current repeat; or UINT64_MAX */
    struct call last_slice;
};

static uint64_t below(struct maker *maker, uint64_t bound) {
    return random_below(&maker->seed, bound);
}

static void add(struct maker *maker, struct call call) {
    struct error error;
    assert_ok(ARRAY_PUSH(&maker->calls, &error, call));
    if (call.kind <= EVENT_STALL) {
        maker->first_move = MIN(maker->first_move, call.cycle);
        maker->clock = call.cycle + call.value;
    }
}

/* Busy slices and amounts lie at the clock, at the last slice's edges, nearby or far away. */
static uint64_t any_cycle(struct maker *maker) {
    uint64_t distance = below(maker, below(maker, 4) ? 3 * maker->scale : 200 * maker->scale);
    const uint64_t cycles[] = {maker->clock, maker->last_slice.cycle,
                               maker->last_slice.cycle + maker->last_slice.value,
                               maker->clock - distance, maker->clock + distance};
    return cycles[below(maker, COUNT_OF(cycles))];
}

static void add_leaf(struct maker *maker, bool may_move) {
    unsigned least = may_move ? EVENT_EXEC : EVENT_BUSY;
    struct call call = {maker->clock + (below(maker, 3) ? 0 : below(maker, maker->scale)),
                        below(maker, maker->scale),
                        least + (unsigned)below(maker, EVENT_AMOUNT + 1 - least),
                        (unsigned)below(maker, NAMES)};
    call.cycle = call.kind > EVENT_STALL ? any_cycle(maker) : call.cycle;
    call.value *= call.kind > EVENT_STALL && below(maker, 8) == 0 ? 30 : 1;
    maker->last_slice = call.kind == EVENT_AMOUNT ? maker->last_slice : call;
    add(maker, call);
}

static uint64_t add_body(struct maker *maker, unsigned depth, uint64_t room, bool may_move);

static uint64_t add_repeat(struct maker *maker, unsigned depth, uint64_t room, bool may_move) {
    uint64_t outer_move = maker->first_move;
    uint64_t most = below(maker, 3) ? 4 : 40, count = 1 + below(maker, MIN(most, room));
    size_t place = maker->calls.count;
    add(maker, (struct call){0, count, EVENT_REPEAT, 0});
    maker->first_move = UINT64_MAX;
    uint64_t events = add_body(maker, depth + 1, room / count, may_move && below(maker, 6));
    bool moves = maker->first_move != UINT64_MAX;
    uint64_t period = moves ? maker->clock - maker->first_move : 0;
    period += moves && below(maker, 2) ? 0 : below(maker, 2 * maker->scale);
    period = MAX(period, 1);
    maker->calls.items[place].cycle = period;
    add(maker, (struct call){.kind = EVENT_REPEAT_END});
    maker->clock += moves ? (count - 1) * period : 0;
    maker->first_move = MIN(maker->first_move, outer_move);
    return count * events;
}

/* Returns the number of events when expanded, which is about `room` at most. */
static uint64_t add_body(struct maker *maker, unsigned depth, uint64_t room, bool may_move) {
    uint64_t events = 0;
    for (uint64_t left = depth == 0 ? 16 : 1 + below(maker, 6); left > 0 && events < room; left--) {
        uint64_t choice = below(maker, depth < MOST_DEPTH ? 10 : 5);
        if (choice >= 7) {
            events += add_repeat(maker, depth, room - events, may_move);
        } else if (choice >= 5 && may_move) {
            add(maker, (struct call){maker->clock + below(maker, 2), 0, EVENT_BEGIN,
                                     (unsigned)below(maker, NAMES)});
            events += 2 + add_body(maker, depth + 1, room - events, true);
            add(maker, (struct call){maker->clock + below(maker, 2), .kind = EVENT_END});
        } else {
            add_leaf(maker, may_move);
            events++;
        }
        if (below(maker, 20) == 0)
            add(maker, (struct call){.kind = FLUSH});
    }
    return events;
}

static struct maker make_core(uint64_t *seed, uint64_t scale) {
    for (;;) {
        struct maker maker = {.seed = random_below(seed, UINT64_MAX),
                              .scale = scale,
                              .clock = START,
                              .last_slice.cycle = START};
        uint64_t events = add_body(&maker, 0, MOST_EVENTS * 3 / 4, true);
        add(&maker, (struct call){.kind = EVENT_REPEAT_END});
        keep(maker.calls.items);
        if (events <= MOST_EVENTS)
            return maker;
    }
}

struct player {
    qtrace_core *core;
    qtrace_id ids[EVENT_KINDS][NAMES];
    bool expands;
};

/* Plays calls up to the end of their repeat, and returns that end. */
static const struct call *play(const struct player *player, const struct call *call, uint64_t shift,
                               bool in_repeat) {
    qtrace_core *core = player->core;
    for (; call->kind != EVENT_REPEAT_END; call++) {
        if (call->kind == EVENT_REPEAT && player->expands) {
            const struct call *repeat = call;
            for (uint64_t pass = 0; pass < repeat->value; pass++)
                call = play(player, repeat + 1, shift + pass * repeat->cycle, true);
        } else if (call->kind == EVENT_REPEAT) {
            qtrace_repeat(core, call->value, call->cycle);
            call = play(player, call + 1, shift, true);
            qtrace_repeat_end(core);
        } else if (call->kind == FLUSH) {
            if (!in_repeat)
                qtrace_flush_core(core, NULL);
        } else if (call->kind == EVENT_END) {
            qtrace_end(core, call->cycle + shift);
        } else if (call->kind == EVENT_BEGIN) {
            qtrace_begin(core, player->ids[call->kind][call->name], call->cycle + shift);
        } else {
            (call->kind == EVENT_AMOUNT ? qtrace_amount : qtrace_slice)(
                core, player->ids[call->kind][call->name], call->cycle + shift, call->value);
        }
    }
    return call;
}

static void record(const char *path, const struct maker *makers, size_t cores, bool expands) {
    static const struct {
        qtrace_kind kind;
        const char *names[NAMES];
    } DEFINED[EVENT_KINDS] = {[EVENT_BEGIN] = {QTRACE_REGION, {"a", "b"}},
                              [EVENT_END] = {QTRACE_REGION, {"a", "b"}},
                              [EVENT_EXEC] = {QTRACE_EXEC, {"MAC", "ALU"}},
                              [EVENT_STALL] = {QTRACE_STALL, {"EXT_LOAD", "unheard of"}},
                              [EVENT_BUSY] = {QTRACE_BUSY, {"dma", "array"}},
                              [EVENT_AMOUNT] = {QTRACE_AMOUNT, {"macs", "ext_load_bytes"}}};
    qtrace_writer *writer = qtrace_open(path, &(qtrace_options){.threads = 1}, NULL);
    struct player player = {.expands = expands};
    for (size_t kind = 0; kind < EVENT_KINDS; kind++)
        for (size_t name = 0; name < NAMES; name++)
            player.ids[kind][name] =
                qtrace_define(writer, DEFINED[kind].kind, DEFINED[kind].names[name]);
    for (uint32_t core = 0; core < cores; core++) {
        player.core = qtrace_get_core(writer, core);
        play(&player, makers[core].calls.items, 0, false);
    }
    qtrace_error error = {0};
    qtrace_close(writer, &error);
    assert_string_equal(error.message, "");
}

/* Outputs name their input, so each trace takes its turn as run.qtr. The result has what the
 * command wrote to the file that its fourth word names. */
static struct result run_on(const char *path, const char *const *words) {
    require(rename(path, "run.qtr") == 0);
    struct result result = run_words(NULL, words);
    require(rename("run.qtr", path) == 0);
    result.out = result.status == 0 ? read_file(words[3], &result.out_size) : "";
    return result;
}

/* The last word is the number of threads. */
#define ON_BOTH(...)                                                                               \
    same_results(run_on("folded.qtr", WORDS(__VA_ARGS__, "3")),                                    \
                 run_on("expanded.qtr", WORDS(__VA_ARGS__, "1")))

static struct result same_results(struct result folded, struct result expanded) {
    assert_string_equal(folded.err, expanded.err);
    assert_int_equal(folded.status, expanded.status);
    assert_true(strcmp(folded.out, expanded.out) == 0);
    return folded;
}

static void repeats_give_what_their_expansion_does(void **state) {
    (void)state;
    static const char *const REGIONS[] = {"--region=a", "--region=a/b", "--threads=1",
                                          "--threads=1", "--threads=1"};
    size_t merged = 0, folded = 0, detailed = 0, charts = 0;
    for (uint64_t trial = 0, seed = 1; trial < TRIALS; trial++) {
        struct maker makers[CORES];
        for (size_t core = 0; core < CORES; core++)
            makers[core] = make_core(&seed, UINT64_C(3) << trial % 3 * 4);
        record("folded.qtr", makers, CORES, false);
        record("expanded.qtr", makers, CORES, true);
        for (size_t view = 0; view < VIEWS; view++) {
            uint64_t length = makers->clock - START + 1,
                     first = START + random_below(&seed, length);
            bool whole = random_below(&seed, 3) == 0;
            const char *from = text_printf("--from=%" PRIu64, whole ? 0 : first);
            const char *to = text_printf(
                "--to=%" PRIu64, whole ? INT64_MAX : first + 1 + random_below(&seed, length));
            const char *region = REGIONS[random_below(&seed, COUNT_OF(REGIONS))];
            const char *budget =
                text_printf("--max-events=%" PRIu64,
                            50 + random_below(&seed, UINT64_C(40) << random_below(&seed, 11)));
            struct result result = ON_BOTH("qprof", "export", "-o", "out.json", "run.qtr", from, to,
                                           region, budget, "--threads");
            merged += strstr(result.out, "(merged)") != NULL;
            folded += strstr(result.out, "regions are folded") != NULL;
            detailed += strstr(result.out, "Regions and slices") != NULL;
            if (view == 0)
                charts += ON_BOTH("qprof", "plot", "-o", "out.gp", "timeline", "run.qtr", from, to,
                                  region, "--threads")
                              .status == 0;
        }
    }
    assert_true(merged > TRIALS / 4 && detailed > TRIALS / 4 && folded > TRIALS / 20 &&
                charts > TRIALS / 2);
}

static void record_calls(struct call *calls) {
    record("run.qtr", &(struct maker){.calls.items = calls}, 1, false);
}

/* A million calls of `a`, each with a million of `b`, each with 3 cycles of work and 1 of waiting.
 * The unit's slices overlap, and leave it idle only for the 10 cycles at the end of `a`. */
static struct call TRILLION[] = {{4000010, 1000000, EVENT_REPEAT, 0},
                                 {0, 0, EVENT_BEGIN, 0},
                                 {4, 1000000, EVENT_REPEAT, 0},
                                 {0, 0, EVENT_BEGIN, 1},
                                 {0, 3, EVENT_EXEC, 0},
                                 {0, 64, EVENT_AMOUNT, 0},
                                 {0, 3, EVENT_BUSY, 0},
                                 {1, 3, EVENT_BUSY, 0},
                                 {3, 1, EVENT_STALL, 0},
                                 {4, 0, EVENT_END, 0},
                                 {.kind = EVENT_REPEAT_END},
                                 {4000010, 0, EVENT_END, 0},
                                 {.kind = EVENT_REPEAT_END},
                                 {.kind = EVENT_REPEAT_END}};

static int64_t all_buckets(const struct exported *exported) {
    int64_t sum = 0;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        sum += exported->buckets[bucket];
    return sum;
}

static void a_trillion_passes_are_summed_exactly(void **state) {
    (void)state;
    record_calls(TRILLION);
    struct exported whole = EXPORT("run.qtr", "--max-events=2000");
    assert_int_equal(all_buckets(&whole), 4000000000000);
    assert_int_equal(whole.busy, 4000000000000);
    assert_contains(whole.notes, "1,000,001,000,000 of 1,000,001,000,000 regions are folded");
    /* Three calls of `a`, from the middle of the run, fit; their calls of `b` do not. */
    struct exported some =
        EXPORT("run.qtr", "--max-events=2000", "--from=2000005000000", "--to=2000017000030");
    assert_int_equal(some.regions, 3);
    assert_int_equal(all_buckets(&some), 12000000);
}

static void a_window_in_a_trillion_passes_has_full_detail(void **state) {
    (void)state;
    record_calls(TRILLION);
    /* The last 5 calls of `b` in one call of `a`, and the first 5 in the next. */
    struct exported window = EXPORT("run.qtr", "--from=2000004999970", "--to=2000005000020");
    assert_int_equal(window.regions, 2 + 10);
    assert_int_equal(window.slices, 20);
    assert_int_equal(window.busy_slices, 20);
    assert_int_equal(all_buckets(&window), 40);
}

static void detail_does_not_wait_for_what_it_leaves_out(void **state) {
    (void)state;
    record_calls((struct call[]){{1000000000000, 7, EVENT_REPEAT, 0},
                                 {0, 0, EVENT_BEGIN, 0},
                                 {0, 5, EVENT_EXEC, 0},
                                 {1, 100000000000, EVENT_REPEAT, 0},
                                 {6, 1, EVENT_AMOUNT, 0},
                                 {.kind = EVENT_REPEAT_END},
                                 {5, 0, EVENT_END, 0},
                                 {1, 900000000000, EVENT_REPEAT, 0},
                                 {5, 1, EVENT_STALL, 0},
                                 {.kind = EVENT_REPEAT_END},
                                 {.kind = EVENT_REPEAT_END},
                                 {.kind = EVENT_REPEAT_END}});
    struct exported picked = EXPORT("run.qtr", "--region=a");
    assert_int_equal(picked.regions, 7);
    assert_int_equal(picked.slices, 7);
    assert_int_equal(all_buckets(&picked), 35);
}

/* Records `depth` repeats of two passes around one event. */
static void record_doublings(size_t depth, struct call event, bool interleaved) {
    struct call calls[2 * 70 + 2];
    for (size_t level = 0; level < depth; level++) {
        uint64_t period =
            interleaved ? 1000003 + level * level : UINT64_C(1) << (depth - 1 - level);
        calls[level] = (struct call){period, 2, EVENT_REPEAT, 0};
    }
    calls[depth] = event;
    for (size_t level = 0; level <= depth; level++)
        calls[depth + 1 + level] = (struct call){.kind = EVENT_REPEAT_END};
    record_calls(calls);
}

static void tiny_files_with_vast_counts_end_quickly(void **state) {
    (void)state;
    record_doublings(62, (struct call){0, 1, EVENT_EXEC, 0}, false);
    struct exported vast = EXPORT("run.qtr", "--max-events=100");
    assert_int_equal(all_buckets(&vast), INT64_C(1) << 62);
    record_doublings(62, (struct call){0, 4, EVENT_AMOUNT, 0}, false);
    assert_refused("a sum passes", "qprof", "export", "run.qtr");
    record_doublings(70, (struct call){0, 1, EVENT_BUSY, 0}, true);
    assert_refused("the number of events passes 64 bits", "qprof", "export", "run.qtr");
}

static void a_long_export_says_so_and_stops_at_a_failed_write(void **state) {
    (void)state;
    for (unsigned kind = EVENT_EXEC; kind <= EVENT_BUSY; kind += EVENT_BUSY - EVENT_EXEC) {
        record_doublings(40, (struct call){0, 1, kind, 0}, false);
        struct result result = expect_status(
            2, RUN("qprof", "export", "run.qtr", "--max-events=2000000000000", "-o", "/dev/full"));
        assert_contains(result.err, "warning: the export will take an estimated");
        assert_contains(result.err, " TB; lower --max-events");
    }
    assert_null(strstr(RUN_OK("qprof", "export", "run.qtr", "--max-events=100").err, "warning"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeats_give_what_their_expansion_does),
        cmocka_unit_test(a_trillion_passes_are_summed_exactly),
        cmocka_unit_test(a_window_in_a_trillion_passes_has_full_detail),
        cmocka_unit_test(detail_does_not_wait_for_what_it_leaves_out),
        cmocka_unit_test(tiny_files_with_vast_counts_end_quickly),
        cmocka_unit_test(a_long_export_says_so_and_stops_at_a_failed_write)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
