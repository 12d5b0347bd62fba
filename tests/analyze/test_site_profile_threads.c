/* Site profiles of random runs, against a naive sum, in any scope and at any thread count. */
#include "analyze/import/trace/trace_profile.h"
#include "analyze/sites/site_scan.h"
#include "tests/support/script.h"

struct naive_site {
    int64_t executions, cycles, busy, caused;
};

static uint64_t overlap(const struct scope *scope, uint64_t start, uint64_t end) {
    return MIN(end, scope->to) > MAX(start, scope->from)
               ? MIN(end, scope->to) - MAX(start, scope->from)
               : 0;
}

static void add_slice(struct naive_site *sums, const struct scope *scope,
                      const struct event *event) {
    int64_t cycles = (int64_t)overlap(scope, event->cycle, event->cycle + event->value);
    struct naive_site *site = &sums[event->site];
    site->executions +=
        event->kind == EVENT_EXEC && event->cycle >= scope->from && event->cycle < scope->to;
    *(event->kind == EVENT_BUSY ? &site->busy : &site->cycles) += cycles;
    if (event->kind == EVENT_STALL && event->waits_for)
        sums[event->waits_for].caused += cycles;
}

/* Any region of the scope is "r0". Gives the cycles spent in it. */
static uint64_t sum_core(struct naive_site *sums, const struct scope *scope,
                         const struct script_events *events) {
    uint64_t cycles = 0;
    unsigned inside = 0;
    for (size_t i = 0; i < events->count; i++) {
        const struct event *event = &events->items[i];
        if (event->kind == EVENT_BEGIN)
            inside += event->name == 0;
        else if (event->kind == EVENT_END && event->name == 0 && --inside == 0)
            cycles += overlap(scope, event->value, event->cycle);
        else if (event_space(event->kind) == SPACE_SLICE && event->kind != EVENT_BUSY &&
                 (inside || !scope->regions.count))
            add_slice(sums, scope, event);
    }
    struct script_events parts = script_busy_parts(events, scope->regions.count > 0);
    for (size_t i = 0; i < parts.count; i++)
        add_slice(sums, scope, &parts.items[i]);
    return cycles;
}

static void check_row(const struct site_profile *sites, const struct site_row *row,
                      struct naive_site *expected) {
    struct naive_site actual = {row->row.calls, row->row.core_cycles, 0, row->caused};
    for (uint32_t i = 0; i < row->row.tallies.count; i++)
        if (sites->profile->measures.items[row->row.tallies.items[i].measure].kind == EVENT_BUSY)
            actual.busy += row->row.tallies.items[i].value;
    assert_memory_equal(&actual, expected, sizeof actual);
    *expected = (struct naive_site){0};
}

/* Gives the number of rows. */
static size_t check(const struct script *script, const struct scope *scope, unsigned threads) {
    struct error error;
    size_t site_count = script->names[SPACE_SITE] + 1;
    struct naive_site *sums = allocate(site_count, sizeof *sums, &error);
    require(sums);
    uint64_t region_cycles = 0;
    for (uint32_t core = scope->first_core; core < SCRIPT_CORES; core++)
        region_cycles += sum_core(sums, scope, &script->cores[core]);

    struct source source;
    struct trace trace;
    struct profile profile;
    struct site_profile sites;
    struct load_options options = {.threads = threads};
    profile_init(&profile);
    assert_ok(source_open(&source, "run.qtr", &error) && trace_open(&trace, &source, &error) &&
              trace_profile_describe(&profile, &trace, &options, &error));
    bool has_rows = site_scan(&sites, &trace, &profile, scope, &options, &error);
    size_t rows = has_rows ? sites.rows.count : 0;
    for (size_t i = 0; i < rows; i++)
        check_row(&sites, &sites.rows.items[i], &sums[sites.rows.items[i].site]);
    for (size_t site = 0; site < site_count; site++)
        require(!(sums[site].executions | sums[site].cycles | sums[site].busy | sums[site].caused));
    if (has_rows && scope->regions.count > 0)
        assert_int_equal(sites.total.core_cycles, region_cycles);
    site_profile_release(&sites);
    profile_release(&profile);
    trace_close(&trace);
    source_close(&source);
    free(sums);
    return rows;
}

static void sums_equal_naive_ones(void **state) {
    (void)state;
    size_t rows[4] = {0};
    for (uint64_t seed = 1; seed <= 24; seed++) {
        struct script script;
        script_make(&script, seed, 1500);
        script_record(&script, "run.qtr", 100);
        const struct script_events *events = &script.cores[SCRIPT_CORES - 1];
        uint64_t last = events->count ? events->items[events->count - 1].cycle : 0;
        struct scope scopes[4] = {WHOLE_SCOPE, WHOLE_SCOPE, WHOLE_SCOPE, WHOLE_SCOPE};
        const char *glob = "r0";
        scopes[1].regions = scopes[3].regions = (struct globs){&glob, 1, 1};
        scopes[2].from = scopes[3].from = last / 3;
        scopes[2].to = scopes[3].to = last / 3 * 2 + 1;
        scopes[2].first_core = 1;
        for (size_t i = 0; i < COUNT_OF(scopes); i++)
            rows[i] += check(&script, &scopes[i], 1) + check(&script, &scopes[i], 3);
        script_release(&script);
    }
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_true(rows[i] > 40);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(sums_equal_naive_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
