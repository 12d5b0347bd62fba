/* Levels by region, against a list of every cycle; and waits for flows in repeats. */
#include "tests/support/random.h"
#include "tests/support/script.h"

enum { CORES = 2, LEVELS = 2, REGIONS = 2, MOST_DEPTH = 3, CYCLES = 1 << 16, SEEDS = 150 };

/* A region's path is a number in base 3, with a digit of 1 or 2 for each name. */
enum { PATHS = 27 };

struct cycle {
    struct {
        int64_t last, most;
        bool is_read;
    } levels[LEVELS];
    uint8_t path;
    bool is_edge; /* a region begins or ends here */
};

struct player {
    qtrace_core *core;
    qtrace_id regions[REGIONS], levels[LEVELS];
    struct cycle *cycles;
    uint64_t spread, last; /* of readings around the clock; the latest cycle of any event */
    unsigned muted;        /* within this many later passes, which the trace does not store */
};

static void read_level(struct player *to, uint64_t *seed, uint64_t now) {
    uint64_t cycle = now - to->spread + random_below(seed, 2 * to->spread + 1);
    size_t level = random_below(seed, LEVELS);
    int64_t value = (int64_t)random_below(seed, 2000) - 500;
    if (!to->muted)
        qtrace_level(to->core, to->levels[level], cycle, value);
    assert_true(cycle < CYCLES);
    __typeof__(*to->cycles->levels) *at = &to->cycles[cycle].levels[level];
    at->most = at->is_read ? MAX(at->most, value) : value;
    at->last = value;
    at->is_read = true;
    to->last = MAX(to->last, cycle);
}

static void mark_edge(struct player *to, uint64_t cycle, uint8_t path) {
    assert_true(cycle < CYCLES);
    to->cycles[cycle].is_edge = true;
    to->cycles[cycle].path = path;
    to->last = MAX(to->last, cycle);
}

/* Plays what the seed says within `room` cycles from `now`. */
static void play(struct player *to, uint64_t seed, uint64_t now, uint64_t room, uint8_t path,
                 unsigned depth) {
    for (uint64_t left = depth ? 1 + random_below(&seed, 4) : 12; left > 0; left--) {
        uint64_t choice = random_below(&seed, 4), inner = random_below(&seed, UINT32_MAX);
        uint64_t length = random_below(&seed, MIN(room, 2 * room / left) + 1);
        uint64_t period = 1 + random_below(&seed, length / 3 + 1), count = length / period;
        if (choice == 0 && path < PATHS / 3) {
            size_t name = random_below(&seed, REGIONS);
            if (!to->muted)
                qtrace_begin(to->core, to->regions[name], now);
            mark_edge(to, now, (uint8_t)(3 * path + 1 + name));
            play(to, inner, now, length, (uint8_t)(3 * path + 1 + name), depth + 1);
            if (!to->muted)
                qtrace_end(to->core, now + length);
            mark_edge(to, now + length, path);
        } else if (choice == 1 && count >= 2 && depth <= MOST_DEPTH) {
            if (!to->muted)
                qtrace_repeat(to->core, count, period);
            for (uint64_t pass = 0; pass < count; pass++) {
                to->muted += pass == 1;
                play(to, inner, now + pass * period, period, path, depth + 1);
            }
            if (!--to->muted)
                qtrace_repeat_end(to->core);
        } else {
            read_level(to, &seed, now);
            length /= 4;
        }
        now += length;
        room -= length;
        if (depth == 0 && random_below(&seed, 3) == 0)
            assert_true(qtrace_flush_core(to->core, NULL));
    }
}

struct expected {
    int64_t area, cycles, most;
    bool has_most;
};

static void expect(struct expected *paths, unsigned path, int64_t value, int64_t cycles) {
    for (;; path /= 3) {
        paths[path].area += value * cycles;
        paths[path].cycles += cycles;
        paths[path].most = paths[path].has_most ? MAX(paths[path].most, value) : value;
        paths[path].has_most = true;
        if (path == 0)
            return;
    }
}

static void count_cycles(const struct player *from, size_t level, struct expected *paths) {
    bool is_known = false;
    int64_t value = 0;
    unsigned path = 0;
    for (uint64_t i = 0; i <= from->last; i++) {
        const struct cycle *cycle = &from->cycles[i];
        path = cycle->is_edge ? cycle->path : path;
        if (cycle->levels[level].is_read) {
            is_known = true;
            value = cycle->levels[level].last;
            expect(paths, cycle->is_edge ? 0 : path, cycle->levels[level].most, 0);
        }
        if (is_known && i < from->last)
            expect(paths, path, value, 1);
    }
}

static unsigned path_of(const struct profile *profile, uint32_t index) {
    const struct region *region = &profile->regions.items[index];
    return index == WHOLE_RUN ? 0
                              : 3 * path_of(profile, region->parent) + 1 + (*region->name == 'b');
}

static void check_profile(struct expected expected[LEVELS][PATHS], unsigned threads) {
    struct profile profile;
    struct error error;
    assert_ok(load_file(&profile, "run.qtr", (struct load_options){.threads = threads}, &error));
    for (uint32_t i = 0; i < profile.regions.count; i++) {
        for (size_t level = 0; level < LEVELS; level++) {
            const struct expected *sum = &expected[level][path_of(&profile, i)];
            const struct counter_values *values = &profile.regions.items[i].row.counters;
            double mean = level_mean(&profile.levels.items[level], values);
            double most = level_most(&profile.levels.items[level], values);
            if (sum->has_most ? most != (double)sum->most : !isnan(most))
                fail_msg("region %u has the maximum %g, not %g", i, most, (double)sum->most);
            if (sum->cycles ? mean != (double)sum->area / (double)sum->cycles : !isnan(mean))
                fail_msg("region %u has the mean %g, not %g / %g", i, mean, (double)sum->area,
                         (double)sum->cycles);
        }
    }
    profile_release(&profile);
}

static void levels_match_a_count_of_every_cycle(void **state) {
    (void)state;
    static const uint64_t SPREADS[] = {0, 2, 40, 3000};
    static struct cycle cycles[CYCLES];
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct expected expected[LEVELS][PATHS] = {0};
        qtrace_writer *writer = qtrace_open("run.qtr", NULL, NULL);
        struct player player = {.regions = {qtrace_define(writer, QTRACE_REGION, "a"),
                                            qtrace_define(writer, QTRACE_REGION, "b")},
                                .cycles = cycles,
                                .spread = SPREADS[seed % COUNT_OF(SPREADS)]};
        player.levels[0] = qtrace_define(writer, QTRACE_LEVEL, "p");
        player.levels[1] = qtrace_define(writer, QTRACE_LEVEL, "q");
        for (uint32_t core = 0; core < CORES; core++) {
            player.core = qtrace_get_core(writer, core);
            player.last = 0;
            play(&player, seed * CORES + core, player.spread, 40 << seed % 7, 0, 0);
            for (size_t level = 0; level < LEVELS; level++)
                count_cycles(&player, level, expected[level]);
            memset(cycles, 0, (player.last + 1) * sizeof *cycles);
        }
        assert_true(qtrace_close(writer, NULL));
        check_profile(expected, 1 + seed % 3);
    }
}

/* In each pass of 10 cycles the level is 8 for 3 cycles, and then 2. Apart from it, a region of 4
 * cycles recurs every 5: it has 8, 8, 8, 2 and then 2, 2, 2, 2. */
static void huge_repeats_are_not_expanded(void **state) {
    (void)state;
    const uint64_t passes = UINT64_C(1) << 44;
    qtrace_writer *writer = qtrace_open("run.qtr", NULL, NULL);
    qtrace_core *core = qtrace_get_core(writer, 0);
    qtrace_id region = qtrace_define(writer, QTRACE_REGION, "a");
    qtrace_id level = qtrace_define(writer, QTRACE_LEVEL, "p");
    qtrace_repeat(core, 2 * passes, 5);
    qtrace_begin(core, region, 0);
    qtrace_end(core, 4);
    qtrace_repeat_end(core);
    assert_true(qtrace_flush_core(core, NULL));
    qtrace_repeat(core, passes, 10);
    qtrace_level(core, level, 3, 2);
    qtrace_level(core, level, 0, 8);
    qtrace_repeat_end(core);
    assert_true(qtrace_close(writer, NULL));
    struct profile profile;
    struct error error;
    assert_ok(load_file(&profile, "run.qtr", (struct load_options){.threads = 2}, &error));
    assert_true(level_mean(profile.levels.items, &profile.regions.items[1].row.counters) ==
                34.0 / 8);
    assert_true(level_most(profile.levels.items, &profile.regions.items[1].row.counters) == 8);
    profile_release(&profile);
}

/* Core 0 sends a tile every 100 cycles, and core 1 needs 30 for each: it waits 100 cycles for the
 * first, and 70 for each of the others. */
static void repeated_flows_wait_at_every_pass(void **state) {
    (void)state;
    static const uint64_t COUNTS[] = {2, 3, 7, UINT64_C(1) << 40};
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++) {
        qtrace_writer *writer = qtrace_open("run.qtr", NULL, NULL);
        qtrace_core *from = qtrace_get_core(writer, 0), *to = qtrace_get_core(writer, 1);
        qtrace_id exec = qtrace_define(writer, QTRACE_EXEC, "ALU");
        qtrace_id flow = qtrace_define(writer, QTRACE_FLOW, "tile");
        qtrace_repeat(from, COUNTS[i], 100);
        qtrace_slice(from, exec, 0, 100);
        qtrace_flow_out(from, flow, 100, 1);
        qtrace_repeat_end(from);
        qtrace_repeat(to, COUNTS[i], 100);
        qtrace_flow_in(to, flow, 100, 1);
        qtrace_slice(to, exec, 100, 30);
        qtrace_repeat_end(to);
        assert_true(qtrace_close(writer, NULL));
        struct profile profile;
        struct error error;
        assert_ok(load_file(&profile, "run.qtr", (struct load_options){.threads = 2}, &error));
        assert_int_equal(profile.flow_waits.count, 1);
        assert_int_equal(profile.flow_waits.items->consumer, 1);
        assert_true(profile.flow_waits.items->cycles == (double)(100 + 70 * (COUNTS[i] - 1)));
        profile_release(&profile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_match_a_count_of_every_cycle),
        cmocka_unit_test(huge_repeats_are_not_expanded),
        cmocka_unit_test(repeated_flows_wait_at_every_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
