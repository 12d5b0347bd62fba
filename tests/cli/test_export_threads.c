/* Random runs, windows and budgets, against sums made straight from the events. */
#include <inttypes.h>
#include <string.h>

#include "tests/cli/exported.h"
#include "tests/support/script.h"

enum { TRIALS = 60, MOST_EVENTS_PER_CORE = 400, NAMES_MAPPED = 12 };

struct trial {
    uint64_t from, to;
    bool by_region; /* r0 */
};

/* Slice n is in bucket n % 5, or past the names mapped in the last. */
static void write_buckets(void) {
    struct buffer map = {0};
    for (unsigned kind = 0; kind < 2; kind++) {
        buffer_append_text(&map, kind ? "},\"StallCycles\":{" : "{\"ExecCycles\":{");
        for (unsigned name = kind; name < NAMES_MAPPED; name += 3)
            buffer_printf(&map, "%s\"s%u\":\"%s\"", name > kind ? "," : "", name,
                          BUCKET_NAMES[name % 5]);
    }
    buffer_append_text(&map, "}}");
    write_text("buckets.json", buffer_text(&map));
    buffer_release(&map);
}

static void add_event(struct exported *sums, const struct trial *trial, const struct event *event) {
    bool is_region = event->kind == EVENT_END;
    uint64_t start = is_region ? event->value : event->cycle;
    uint64_t end = is_region ? event->cycle : start + event->value;
    if (start == end ? start < trial->from || start >= trial->to
                     : end <= trial->from || start >= trial->to)
        return;
    int64_t cycles = (int64_t)(MIN(end, trial->to) - MAX(start, trial->from));
    if (is_region) {
        sums->regions++;
        sums->region_cycles += MIN(cycles, INT64_MAX - sums->region_cycles);
    } else if (event->kind == EVENT_BUSY) {
        sums->busy_slices++;
        sums->busy += cycles;
    } else {
        sums->slices++;
        sums->buckets[event->name < NAMES_MAPPED ? event->name % 5 : BUCKET_OTHER] += cycles;
    }
}

static struct exported expect(const struct script *script, const struct trial *trial) {
    struct exported sums = {0};
    for (const struct script_events *core = script->cores; core < script->cores + SCRIPT_CORES;
         core++) {
        size_t picked = !trial->by_region;
        for (const struct event *event = core->items; event - core->items < (ptrdiff_t)core->count;
             event++) {
            if (event->kind == EVENT_BEGIN)
                picked += picked > 0 || event->name == 0;
            else if (event->kind != EVENT_AMOUNT && picked > 0)
                add_event(&sums, trial, event);
            picked -= event->kind == EVENT_END && picked > 0;
        }
    }
    return sums;
}

/* A merged export counts once the cycles in which a unit has several slices in flight. */
static int64_t expect_merged_busy(const struct script *script, const struct trial *trial) {
    struct exported sums = {0};
    for (size_t core = 0; core < SCRIPT_CORES; core++) {
        struct script_events parts = script_busy_parts(&script->cores[core], trial->by_region);
        for (size_t i = 0; i < parts.count; i++)
            add_event(&sums, trial, &parts.items[i]);
    }
    return sums.busy;
}

/* A window between two of the run's own cycles, so that it often falls on an edge. */
static struct trial choose(const struct script *script, uint64_t *seed) {
    struct trial trial = {0, UINT64_MAX, random_below(seed, 3) == 0};
    const struct script_events *core = &script->cores[random_below(seed, SCRIPT_CORES)];
    if (core->count > 0 && random_below(seed, 2)) {
        uint64_t one = core->items[random_below(seed, core->count)].cycle;
        uint64_t other = core->items[random_below(seed, core->count)].cycle;
        trial.from = MIN(one, other);
        trial.to = MAX(one, other) + (one == other);
    }
    return trial;
}

static struct exported run_export(const struct trial *trial, size_t budget, const char *threads) {
    return EXPORT("run.qtr", "--buckets", "buckets.json", "--from",
                  text_printf("%" PRIu64, trial->from), "--to", text_printf("%" PRIu64, trial->to),
                  "--max-events", text_printf("%zu", budget), "--threads", threads,
                  trial->by_region ? "--region=r0" : "--time=real", "--set", "clock_ghz=1.7");
}

static void totals_are_exact_in_any_window_and_budget(void **state) {
    (void)state;
    size_t merged_runs = 0;
    write_buckets();
    for (uint64_t number = 0, seed = 1; number < TRIALS; number++) {
        struct script script;
        script_make(&script, number, MOST_EVENTS_PER_CORE);
        script_record(&script, "run.qtr", (size_t)random_below(&seed, 40));
        struct trial trial = choose(&script, &seed);
        struct exported expected = expect(&script, &trial);
        int64_t merged_busy = expect_merged_busy(&script, &trial);
        script_release(&script);
        if (expected.regions + expected.slices == 0)
            continue;
        struct exported all = run_export(&trial, 1000000, "3");
        assert_int_equal(all.regions, expected.regions);
        assert_int_equal(all.region_cycles, expected.region_cycles);
        assert_int_equal(all.slices, expected.slices);
        assert_int_equal(all.busy_slices, expected.busy_slices);
        assert_memory_equal(all.buckets, expected.buckets, sizeof all.buckets);
        assert_int_equal(all.busy, expected.busy);

        size_t budget = 50 + (size_t)random_below(&seed, json_array_size(all.events));
        struct exported merged = run_export(&trial, budget, "3");
        assert_true(json_array_size(merged.events) <= budget);
        assert_memory_equal(merged.buckets, expected.buckets, sizeof merged.buckets);
        bool is_merged = strstr(merged.notes, "merged") != NULL;
        assert_int_equal(merged.busy, is_merged ? merged_busy : expected.busy);
        merged_runs += is_merged;
        if (number % 4 == 0)
            assert_true(json_equal(run_export(&trial, budget, "1").json, merged.json));
    }
    assert_true(merged_runs > TRIALS / 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(totals_are_exact_in_any_window_and_budget)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
