/* What holds for the diff of any two runs. */
#include "analyze/diff/compare.h"
#include "tests/support/script.h"

enum { SEEDS = 40, EVENTS = 400 };

static void load_random(struct profile *profile, uint64_t seed) {
    struct script script;
    struct error error;
    script_make(&script, seed, EVENTS);
    script_record(&script, "run.qtr", 0);
    script_release(&script);
    assert_ok(load_file(profile, "run.qtr", (struct load_options){.threads = 1}, &error));
}

static void expect_parts_add_up(const struct diff *diff, struct row_pair pair) {
    struct breakdown delta = diff_breakdown(diff, pair);
    /* Unsigned, as a partial sum may pass 63 bits. */
    uint64_t by_category = (uint64_t)delta.unattributed, by_bucket = by_category;
    struct change change;
    for (size_t position = 0; diff_next_change(diff, pair, &position, &change);)
        if (change.measure->kind == EVENT_EXEC || change.measure->kind == EVENT_STALL)
            by_category += (uint64_t)change.delta;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        by_bucket += (uint64_t)delta.buckets[bucket];
    int64_t whole = pair.rows[SIDE_NEW]->core_cycles - pair.rows[SIDE_BASE]->core_cycles;
    assert_int_equal(by_category, whole);
    assert_int_equal(by_bucket, whole);
}

static void expect_each_region_once(const struct diff *diff, enum side side) {
    const struct profile *profile = diff->profiles[side];
    uint32_t *seen = keep(calloc(profile->regions.count, sizeof *seen));
    for (size_t i = 0; i < diff->rows.count; i++)
        if (diff->rows.items[i].regions[side] != NO_INDEX)
            seen[diff->rows.items[i].regions[side]]++;
    for (uint32_t i = WHOLE_RUN + 1; i < profile->regions.count; i++) {
        bool innermost = region_is_innermost(profile, i);
        /* By order, a row may stand for the regions inside it. */
        if (diff->match == MATCH_ORDER)
            seen[i] +=
                seen[profile->regions.items[i].parent] * (profile->regions.items[i].depth > 0);
        if (diff->match != MATCH_ORDER || innermost)
            assert_int_equal(seen[i], diff->match == MATCH_NAME || innermost);
    }
}

static void check_diff(const struct profile *base, const struct profile *new, enum diff_match match,
                       const struct globs *globs) {
    struct diff diff;
    struct error error;
    assert_ok(diff_init(&diff, base, new, match, globs, &error));
    for (uint32_t i = 0; i < diff.rows.count; i++)
        expect_parts_add_up(&diff, diff_pair(&diff, i));
    expect_each_region_once(&diff, SIDE_BASE);
    expect_each_region_once(&diff, SIDE_NEW);
    struct breakdown scope = diff_breakdown(&diff, diff_scope(&diff));
    assert_int_equal(diff_sum_ranked(&diff, 0).core_cycles, scope.core_cycles);
    if (base == new) {
        assert_int_equal(diff.ranked.count, 0);
        assert_int_equal(diff.settings.count, 0);
        for (size_t i = 0; i < diff.changes.count; i++)
            assert_int_equal(diff.changes.items[i].delta, 0);
    }
    diff_release(&diff);
}

static void deltas_add_up_and_a_run_equals_itself(void **state) {
    (void)state;
    const char *glob = "r[1-3]";
    const struct globs filters[] = {{0}, {&glob, 1, 1}};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct profile base, new;
        load_random(&base, seed);
        load_random(&new, SEEDS + seed);
        for (enum diff_match match = MATCH_NAME; match <= MATCH_CONTENT; match++) {
            for (size_t i = 0; i < COUNT_OF(filters); i++) {
                check_diff(&base, &new, match, &filters[i]);
                check_diff(&base, &base, match, &filters[i]);
            }
        }
        profile_release(&base);
        profile_release(&new);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(deltas_add_up_and_a_run_equals_itself)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
