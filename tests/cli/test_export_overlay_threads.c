/* Levels, flows and a user's own amounts in exports. */
#include <inttypes.h>
#include <qtrace.h>
#include <string.h>

#include "base/buffer.h"
#include "tests/cli/exported.h"
#include "tests/cli/sketch.h"

static const char HAND_OVERS[] = "core,kind,name,cycle,value\n"
                                 "0,begin,produce,0,\n"
                                 "0,level,\"a \"\"queue\"\"\",10,3\n"
                                 "0,exec,MAC,0,50\n"
                                 "0,flow_out,tile,20,7\n"
                                 "0,flow_out,tile,50,7\n"
                                 "0,level,\"a \"\"queue\"\"\",40,-2\n"
                                 "0,level,\"a \"\"queue\"\"\",30,9\n"
                                 "0,end,produce,50,\n"
                                 "0,exec,MAC,50,50\n"
                                 "1,stall,LOAD,0,60\n"
                                 "1,flow_in,tile,60,7\n"
                                 "1,exec,MAC,60,40\n"
                                 "1,flow_in,tile,90,7\n";

static bool is(const json_t *event, const char *key, const char *text) {
    const char *value = json_string_value(json_object_get(event, key));
    return value && strcmp(value, text) == 0;
}

static int64_t time_of(const json_t *event) {
    return (int64_t)(number_at(event, "ts") * 1000 + 0.5);
}

static int64_t core_of(const json_t *event) {
    return count_at(event, "pid") - 1000;
}

static const char *kept_text(struct buffer *text) {
    const char *copy = keep(strdup(buffer_text(text)));
    buffer_release(text);
    return copy;
}

/* "CORE@TIME=VALUE " for each value of the counters in this unit. */
static const char *counters(const struct exported *exported, const char *unit) {
    struct buffer text = {0};
    size_t index;
    json_t *event, *value;
    json_array_foreach (exported->events, index, event)
        if ((value = json_object_get(json_object_get(event, "args"), unit)))
            buffer_printf(&text, "%" PRId64 "@%" PRId64 "=%g ", core_of(event), time_of(event),
                          json_number_value(value));
    return kept_text(&text);
}

/* "CORE@TIME>CORE@TIME " for each arrow, in order of arrival. */
static const char *arrows(const struct exported *exported) {
    struct buffer text = {0};
    json_t **outs = keep(calloc(exported->flow_ends + 1, sizeof(json_t *))), *event;
    size_t index;
    json_array_foreach (exported->events, index, event) {
        if (!json_object_get(event, "bind_id"))
            continue;
        require((size_t)count_at(event, "bind_id") <= exported->flow_ends);
        json_t **out = &outs[count_at(event, "bind_id")];
        require((*out == NULL) == json_is_true(json_object_get(event, "flow_out")));
        if (*out)
            buffer_printf(&text, "%" PRId64 "@%" PRId64 ">%" PRId64 "@%" PRId64 " ", core_of(*out),
                          time_of(*out), core_of(event), time_of(event));
        *out = event;
    }
    return kept_text(&text);
}

static const char *hand_overs(void) {
    write_text("events.csv", HAND_OVERS);
    RUN_OK("qtrace", "pack", "events.csv", "-o", "run.qtr");
    return "run.qtr";
}

static void full_detail_has_every_reading_and_arrow(void **state) {
    (void)state;
    struct exported all = EXPORT(hand_overs());
    assert_string_equal(counters(&all, "(level)"), "0@10=3 0@30=9 0@40=-2 ");
    assert_non_null(exported_find(&all, "C", "a \"queue\""));
    assert_string_equal(arrows(&all), "0@20>1@60 0@50>1@90 ");
    assert_string_equal(text_at(exported_find(&all, "X", "tile"), "args.id"), "7");
    assert_int_equal(all.slices + all.busy_slices, 4);
    assert_int_equal(all.counters, 3);
}

static void a_window_holds_the_level_and_keeps_the_pairs(void **state) {
    (void)state;
    struct exported part = EXPORT(hand_overs(), "--from", "35");
    assert_string_equal(counters(&part, "(level)"), "0@0=9 0@5=-2 ");
    assert_string_equal(arrows(&part), "0@15>1@55 ");
    assert_contains(part.notes, "no arrow is drawn for 1 of");
    part = EXPORT("run.qtr", "--core", "1");
    assert_int_equal(part.counters, 0);
    assert_int_equal(part.flow_ends, 2);
    assert_string_equal(arrows(&part), "");
    assert_string_equal(text_at(exported_find(&part, "X", "tile"), "args.kind"), "flow_in");
    assert_contains(part.notes, "no arrow is drawn for 2 of");
    part = EXPORT("run.qtr", "--region", "produce");
    assert_string_equal(counters(&part, "(level)"), "0@10=3 0@30=9 0@40=-2 ");
    assert_int_equal(part.flow_ends, 2);
}

static void a_level_holds_from_a_distant_block(void **state) {
    (void)state;
    qtrace_writer *writer = qtrace_open("run.qtr", NULL, NULL);
    qtrace_core *core = qtrace_get_core(writer, 0);
    qtrace_level(core, qtrace_define(writer, QTRACE_LEVEL, "early"), 0, 5);
    for (uint64_t i = 0; i < 20; i++) {
        qtrace_slice(core, qtrace_define(writer, QTRACE_EXEC, "MAC"), i * 1000, 900);
        qtrace_level(core, qtrace_define(writer, QTRACE_LEVEL, "often"), i * 1000, (int64_t)i);
        qtrace_flush(writer, NULL);
    }
    assert_true(qtrace_close(writer, NULL));
    struct exported part = EXPORT("run.qtr", "--from", "18950");
    assert_string_equal(counters(&part, "(level)"), "0@0=5 0@0=18 0@50=19 ");
}

/* Each of the cores fills a queue to its own number, for one cycle in ten, and signals the next. */
static const char *ring(uint32_t cores, uint64_t passes) {
    qtrace_writer *writer = qtrace_open("run.qtr", NULL, NULL);
    qtrace_id depth = qtrace_define(writer, QTRACE_LEVEL, "depth");
    qtrace_id token = qtrace_define(writer, QTRACE_FLOW, "token");
    for (uint32_t index = 0; index < cores; index++) {
        qtrace_core *core = qtrace_get_core(writer, index);
        qtrace_repeat(core, passes, 10);
        qtrace_slice(core, qtrace_define(writer, QTRACE_EXEC, "MAC"), 0, 10);
        qtrace_level(core, depth, 0, 0);
        qtrace_level(core, depth, 3, index + 1);
        qtrace_level(core, depth, 4, 0);
        qtrace_flow_out(core, token, 2, (index + 1) % cores);
        qtrace_flow_in(core, token, 8, index);
        qtrace_repeat_end(core);
    }
    assert_true(qtrace_close(writer, NULL));
    return "run.qtr";
}

static void endless_repeats_are_not_expanded(void **state) {
    (void)state;
    struct exported all = EXPORT(ring(2, 1000000000000), "--max-events", "1000");
    assert_string_equal(counters(&all, "(peak)"), "0@0=1 1@0=2 ");
    assert_contains(arrows(&all), "1@2>0@8 0@2>1@8 1@12>0@18 ");
    assert_contains(all.notes, "only the first");
    assert_int_equal(all.buckets[BUCKET_MAC], 20000000000000);
    all = EXPORT("run.qtr", "--from", "7000000000001", "--to", "7000000000010");
    assert_string_equal(counters(&all, "(level)"), "0@0=0 0@2=1 0@3=0 1@0=0 1@2=2 1@3=0 ");
    assert_string_equal(arrows(&all), "1@1>0@7 0@1>1@7 ");
}

static void every_budget_is_kept(void **state) {
    (void)state;
    ring(40, 30);
    for (size_t most = 50; most < 30000; most = most * 5 / 2) {
        struct exported all = EXPORT("run.qtr", "--max-events", text_printf("%zu", most));
        assert_in_range(json_array_size(all.events), 1, most);
        assert_contains(text_printf("%s%s", counters(&all, "(peak)"), counters(&all, "(level)")),
                        "=40 ");
        assert_int_equal(all.buckets[BUCKET_MAC], 40 * 30 * 10);
    }
}

enum { RANDOM_CYCLES = 6000 };

/* Records random readings and flows, in repeats or pass by pass. Their dates may lie far outside
 * their pass, and often fall together. `held` gets the reading of each cycle that has one. */
struct player {
    qtrace_core *core;
    qtrace_id level, flow;
    bool expands;
    int64_t *held;
};

static uint64_t draw(uint64_t *seed, uint64_t limit) {
    *seed = *seed * 6364136223846793005 + 1442695040888963407;
    return (*seed >> 33) % limit;
}

static void play(const struct player *player, uint64_t seed, unsigned depth, uint64_t shift) {
    for (unsigned i = 0; i < 4; i++) {
        uint64_t choice = draw(&seed, i > 0 && depth < 3 ? 6 : 4);
        uint64_t cycle = shift + 4 * draw(&seed, 40), value = 1 + draw(&seed, 50);
        if (choice < 2) {
            qtrace_level(player->core, player->level, cycle, (int64_t)value);
            player->held[cycle] = (int64_t)value;
        } else if (choice < 4) {
            (choice == 2 ? qtrace_flow_out : qtrace_flow_in)(player->core, player->flow, cycle, 1);
        } else {
            uint64_t count = 2 + draw(&seed, 6), period = 4 + 4 * draw(&seed, 60);
            if (!player->expands)
                qtrace_repeat(player->core, count, period);
            for (uint64_t pass = 0; pass < (player->expands ? count : 1); pass++)
                play(player, seed ^ value, depth + 1, shift + pass * period);
            if (!player->expands)
                qtrace_repeat_end(player->core);
        }
    }
}

static void record(const char *path, uint64_t seed, bool expands, int64_t held[RANDOM_CYCLES]) {
    qtrace_writer *writer = qtrace_open(path, NULL, NULL);
    struct player player = {qtrace_get_core(writer, 0), qtrace_define(writer, QTRACE_LEVEL, "l"),
                            qtrace_define(writer, QTRACE_FLOW, "f"), expands, held};
    memset(held, 0, RANDOM_CYCLES * sizeof *held);
    qtrace_slice(player.core, qtrace_define(writer, QTRACE_EXEC, "MAC"), 0, RANDOM_CYCLES);
    for (uint64_t part = 0; part < 3; part++) {
        play(&player, 3 * seed + part, 0, 0);
        qtrace_flush(writer, NULL);
    }
    assert_true(qtrace_close(writer, NULL));
}

/* Checks that the counter shows the level in every cycle or, for peaks, never less than it. */
static void check_levels(const struct exported *exported, const int64_t *held, int64_t from) {
    int64_t *shown = keep(calloc(RANDOM_CYCLES, sizeof *shown)), level = 0, drawn = 0;
    bool peaks = *counters(exported, "(peak)");
    size_t index;
    json_t *event;
    json_array_foreach (exported->events, index, event)
        if (is(event, "ph", "C"))
            shown[from + time_of(event)] = count_at(event, peaks ? "args.(peak)" : "args.(level)");
    for (int64_t cycle = 0; cycle < RANDOM_CYCLES; cycle++) {
        level = held[cycle] ? held[cycle] : level;
        drawn = shown[cycle] ? shown[cycle] : drawn;
        require(cycle < from || (peaks ? drawn >= level : drawn == level));
    }
}

static void repeats_show_as_if_every_pass_were_recorded(void **state) {
    (void)state;
    int64_t *held = keep(calloc(RANDOM_CYCLES, sizeof *held));
    for (uint64_t seed = 1; seed <= 16; seed++) {
        record("folded.qtr", seed, false, held);
        record("expanded.qtr", seed, true, held);
        int64_t start = (int64_t)(seed / 2 * 62);
        const char *from = text_printf("%" PRId64, start), *most = seed % 2 ? "100000" : "150";
        struct exported folded = EXPORT("folded.qtr", "--from", from, "--max-events", most);
        struct exported expanded = EXPORT("expanded.qtr", "--from", from, "--max-events", most);
        assert_true(json_equal(folded.events, expanded.events));
        check_levels(&folded, held, start);
    }
}

static void own_amounts_become_counters(void **state) {
    (void)state;
    struct exported all = EXPORT(sketch(
        "run.qtr", "MAC=80000 +misses=2 +vector_ops=9 | MAC=80000 +packets=200000", "clock_ghz=1"));
    assert_string_equal(counters(&all, "per cycle"), "0@0=2.5e-05 0@80000=0 1@0=2.5 1@80000=0 ");
    assert_non_null(exported_find(&all, "C", "misses"));
    assert_int_equal(all.counters, 4);
    assert_contains(EXPORT("run.qtr", "--max-events", "64").notes, "first 1 of the trace's 2 own");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(full_detail_has_every_reading_and_arrow),
        cmocka_unit_test(a_window_holds_the_level_and_keeps_the_pairs),
        cmocka_unit_test(a_level_holds_from_a_distant_block),
        cmocka_unit_test(endless_repeats_are_not_expanded),
        cmocka_unit_test(every_budget_is_kept),
        cmocka_unit_test(repeats_show_as_if_every_pass_were_recorded),
        cmocka_unit_test(own_amounts_become_counters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
