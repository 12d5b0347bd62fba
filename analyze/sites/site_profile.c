#include "analyze/sites/site_profile.h"

#include "analyze/metrics/metrics.h"
#include "analyze/sites/site_scan.h"
#include "base/text/decimal.h"

bool site_profile_check(const struct trace *trace, struct error *error) {
    return trace->catalog.names[SPACE_SITE].count > 0 ||
           FAIL(error,
                "%s has no sites, so its cycles belong to no instruction. Record a program "
                "('qtrace record WORKLOAD --emit-asm' prints any workload's), or give your own "
                "slices sites, with qtrace_slice_at or a site column for 'qtrace pack'",
                trace->source->name);
}

/* By site, and the longest first. */
static int compare_waits(const void *left, const void *right) {
    const struct cost *a = left, *b = right;
    if (a->site != b->site)
        return COMPARE(a->site, b->site);
    if (a->cycles != b->cycles)
        return COMPARE(b->cycles, a->cycles);
    return COMPARE(map_pair(a->waits_for, a->measure), map_pair(b->waits_for, b->measure));
}

static void attach_waits(struct site_profile *sites) {
    ARRAY_SORT(&sites->waits.list, compare_waits);
    for (size_t i = 0; i < sites->waits.list.count; i++) {
        const struct cost *wait = &sites->waits.list.items[i];
        struct site_row *row = site_scan_row(sites, wait->site);
        if (wait->cycles > 0 && row->wait_count++ == 0)
            row->waits = wait;
        site_scan_row(sites, wait->waits_for)->caused += wait->cycles;
    }
}

static void drop_empty_rows(struct site_profile *sites) {
    size_t count = sites->rows.count;
    sites->rows.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct site_row row = sites->rows.items[i];
        row.site = (uint32_t)((i + 1) % count);
        if (row.row.calls || row.row.tallies.count || row.caused)
            sites->rows.items[sites->rows.count++] = row;
    }
}

/* The trace's count is of the whole run. A region may be a loop that is passed more often. */
static void settle_iterations(struct site_profile *sites) {
    const char *described = sites->trace->catalog.description[DESCRIPTION_ITERATIONS];
    struct text digits = text_of(described ? described : "");
    uint64_t stated = 0, passes = (uint64_t)sites->iterations;
    if (passes == 0 || scope_has_cycles(sites->scope)) {
        sites->iterations = UNKNOWN_COUNT;
        return;
    }
    if (decimal_take_digits(&digits, &stated) && stated > 0 && stated <= INT64_MAX &&
        sites->scope->regions.count == 0)
        sites->iterations = (int64_t)stated;
    sites->iterations_are_inferred = (uint64_t)sites->iterations != stated;
}

static bool refuse_scope(const struct site_profile *sites, struct error *error) {
    const struct scope *scope = sites->scope;
    const char *file = sites->trace->source->name;
    if (scope_has_cycles(scope) || scope_has_cores(scope))
        return FAIL(error,
                    "%s has nothing in the cycles, cores and regions asked for; 'qprof summarize "
                    "--per-core' shows what it has",
                    file);
    if (scope->regions.count > 0 && sites->cores == 0)
        return globs_refuse(&scope->regions, "", error);
    return FAIL(error, "%s has no slices%s", file, scope->regions.count ? " in those regions" : "");
}

bool site_profile_read(struct site_profile *sites, struct trace *trace,
                       const struct profile *profile, const struct scope *scope,
                       const struct load_options *options, struct error *error) {
    *sites = (struct site_profile){.trace = trace, .profile = profile, .scope = scope};
    if (!site_scan(sites, trace, options, error))
        return false;
    attach_waits(sites);
    drop_empty_rows(sites);
    settle_iterations(sites);
    sites->instructions_are_slices = sites->instructions == 0;
    if (sites->instructions_are_slices)
        sites->instructions = sites->total.calls;
    return sites->rows.count > 0 || refuse_scope(sites, error);
}

void site_profile_release(struct site_profile *sites) {
    for (size_t i = 0; i < sites->rows.count; i++)
        free(sites->rows.items[i].row.tallies.items);
    free(sites->rows.items);
    free(sites->total.tallies.items);
    costs_release(&sites->waits);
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

double site_profile_ipc(const struct site_profile *sites) {
    return metrics_ratio(sites->instructions, sites->total.core_cycles);
}

double site_profile_share(const struct site_profile *sites, int64_t cycles) {
    return metrics_ratio(cycles, sites->total.core_cycles);
}

double site_profile_per_iteration(const struct site_profile *sites, int64_t sum) {
    int64_t iterations = site_profile_iterations(sites);
    return iterations == UNKNOWN_COUNT ? NAN
                                       : (double)sum / ((double)iterations * (double)sites->cores);
}

double site_profile_use(const struct site_profile *sites, int64_t busy) {
    return sites->total.outlived ? NAN : site_profile_share(sites, busy);
}

double site_profile_pressure(const struct site_profile *sites, const struct site_row *row,
                             uint32_t unit) {
    return scope_has_cycles(sites->scope)
               ? NAN
               : metrics_ratio(tallies_get(&row->row.tallies, unit), row->row.calls);
}
