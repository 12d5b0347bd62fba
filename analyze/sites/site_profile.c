#include "analyze/sites/site_profile.h"

#include "analyze/metrics.h"
#include "analyze/sites/scoped_cursor.h"
#include "analyze/sites/site_scan.h"

bool site_profile_check(const struct trace *trace, struct error *error) {
    return trace->catalog.names[SPACE_SITE].count > 0 ||
           FAIL(error,
                "%s has no sites, so its cycles belong to no instruction. Record a program "
                "('qtrace record WORKLOAD --emit-asm' prints any workload's), or give your own "
                "slices sites, with qtrace_slice_at or a site column for 'qtrace pack'",
                trace->source->name);
}

/* Subtracting 1 puts site 0 last. */
static int compare_sites(uint32_t a, uint32_t b) {
    return COMPARE(a - 1, b - 1);
}

/* By site. Within one, the waits for a site come first, and the longest of them first. */
static int compare_costs(const void *left, const void *right) {
    const struct cost *a = left, *b = right;
    if (a->site != b->site)
        return compare_sites(a->site, b->site);
    if (!a->waits_for != !b->waits_for)
        return a->waits_for ? -1 : 1;
    if (a->cycles != b->cycles)
        return COMPARE(b->cycles, a->cycles);
    return COMPARE(map_pair(a->waits_for, a->measure), map_pair(b->waits_for, b->measure));
}

/* Gives a row to each site that has a cost or was waited for, and `places` its place from 1. */
static bool add_rows(struct site_profile *sites, uint32_t *places, struct error *error) {
    for (size_t i = 0; i < sites->costs.list.count; i++) {
        struct cost *cost = &sites->costs.list.items[i];
        if (sites->profile->measures.items[cost->measure].kind != EVENT_STALL || !cost->cycles)
            cost->waits_for = 0;
        places[cost->site] = 1;
        places[cost->waits_for] |= cost->waits_for != 0;
    }
    size_t count = sites->trace->catalog.names[SPACE_SITE].count + 1;
    for (size_t i = 1; i <= count; i++) {
        uint32_t site = (uint32_t)(i % count);
        if (!places[site])
            continue;
        if (!ARRAY_PUSH(&sites->rows, error, (struct site_row){.site = site}))
            return false;
        places[site] = (uint32_t)sites->rows.count;
    }
    return true;
}

/* `sums` are of the scope's exec and stall cycles, and of its busy ones: no row's can be more. */
static bool add_cost(struct site_profile *sites, const uint32_t *places, const struct cost *cost,
                     int64_t sums[2], struct error *error) {
    enum event_kind kind = sites->profile->measures.items[cost->measure].kind;
    struct site_row *row = &sites->rows.items[places[cost->site] - 1];
    uint64_t cycles = (uint64_t)cost->cycles;
    if (!sum_add(&sums[kind == EVENT_BUSY], cycles, error))
        return false;
    row->row.calls += kind == EVENT_EXEC ? cost->slices : 0;
    sites->total.calls += kind == EVENT_EXEC ? cost->slices : 0;
    row->row.core_cycles += kind == EVENT_BUSY ? 0 : cost->cycles;
    if (cost->waits_for) {
        if (row->wait_count++ == 0)
            row->waits = cost;
        sites->rows.items[places[cost->waits_for] - 1].caused += cost->cycles;
    }
    return cycles == 0 || (tallies_add(&row->row.tallies, cost->measure, cycles, error) &&
                           tallies_add(&sites->total.tallies, cost->measure, cycles, error));
}

static bool fill_rows(struct site_profile *sites, struct error *error) {
    uint32_t *places =
        allocate(sites->trace->catalog.names[SPACE_SITE].count + 1, sizeof *places, error);
    bool ok = places && add_rows(sites, places, error);
    ARRAY_SORT(&sites->costs.list, compare_costs);
    int64_t sums[2] = {0};
    for (size_t i = 0; ok && i < sites->costs.list.count; i++)
        ok = add_cost(sites, places, &sites->costs.list.items[i], sums, error);
    free(places);
    return ok || FAIL_AT(error, "%s", sites->trace->source->name);
}

static bool refuse_scope(const struct site_profile *sites, struct error *error) {
    const struct scope *scope = sites->scope;
    const char *file = sites->trace->source->name;
    if (scope_has_cycles(scope) || scope->first_core == scope->last_core)
        return FAIL(error,
                    "%s has nothing in the cycles, cores and regions asked for; 'qprof summarize "
                    "--per-core' shows what it has",
                    file);
    if (scope->regions.count > 0 && sites->cores == 0)
        return FAIL(error, "no region's name or path matches '%s'; 'qprof summarize' lists them",
                    scope->regions.items[0]);
    return FAIL(error, "%s has no slices%s", file, scope->regions.count ? " in those regions" : "");
}

bool site_profile_read(struct site_profile *sites, struct trace *trace,
                       const struct profile *profile, const struct scope *scope,
                       const struct load_options *options, struct error *error) {
    *sites = (struct site_profile){.trace = trace, .profile = profile, .scope = scope};
    if (!site_scan(sites, trace, options, error) || !fill_rows(sites, error))
        return false;
    sites->instructions_are_slices = sites->instructions == 0;
    if (sites->instructions_are_slices)
        sites->instructions = sites->total.calls;
    if (sites->iterations == 0 || scope_has_cycles(scope))
        sites->iterations = UNKNOWN_COUNT;
    return sites->rows.count > 0 || refuse_scope(sites, error);
}

void site_profile_release(struct site_profile *sites) {
    for (size_t i = 0; i < sites->rows.count; i++)
        free(sites->rows.items[i].row.tallies.items);
    free(sites->rows.items);
    free(sites->total.tallies.items);
    costs_release(&sites->costs);
}

static int compare_cycles(const void *left, const void *right) {
    const struct site_row *a = *(const struct site_row *const *)left;
    const struct site_row *b = *(const struct site_row *const *)right;
    return a->row.core_cycles != b->row.core_cycles
               ? COMPARE(b->row.core_cycles, a->row.core_cycles)
               : COMPARE(a, b);
}

static int compare_caused(const void *left, const void *right) {
    const struct site_row *a = *(const struct site_row *const *)left;
    const struct site_row *b = *(const struct site_row *const *)right;
    return a->caused != b->caused ? COMPARE(b->caused, a->caused) : COMPARE(a, b);
}

const struct site_row **site_profile_rank(const struct site_profile *sites, bool by_caused,
                                          struct error *error) {
    const struct site_row **ranked =
        allocate(sites->rows.count, sizeof(const struct site_row *), error);
    if (!ranked)
        return NULL;
    for (size_t i = 0; i < sites->rows.count; i++)
        ranked[i] = &sites->rows.items[i];
    qsort(ranked, sites->rows.count, sizeof(const struct site_row *),
          by_caused ? compare_caused : compare_cycles);
    return ranked;
}

int64_t site_profile_iterations(const struct site_profile *sites) {
    return sites->profile->complete ? sites->iterations : UNKNOWN_COUNT;
}

double site_profile_per_iteration(const struct site_profile *sites, int64_t sum) {
    int64_t iterations = site_profile_iterations(sites);
    return iterations == UNKNOWN_COUNT ? NAN
                                       : (double)sum / ((double)iterations * (double)sites->cores);
}

double site_profile_use(const struct site_profile *sites, int64_t busy) {
    return sites->total.outlived ? NAN : metrics_ratio(busy, sites->total.core_cycles);
}

double site_profile_pressure(const struct site_profile *sites, const struct site_row *row,
                             uint32_t unit) {
    return scope_has_cycles(sites->scope)
               ? NAN
               : metrics_ratio(tallies_get(&row->row.tallies, unit), row->row.calls);
}
