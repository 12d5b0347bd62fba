#include "analyze/sites/site_profile.h"

#include "analyze/metrics/metrics.h"

bool site_profile_check(const struct trace *trace, struct error *error) {
    return trace->catalog.names[SPACE_SITE].count > 0 ||
           FAIL(error,
                "%s has no sites, so its cycles belong to no instruction. Record the workload "
                "again, or the program that 'qtrace record --emit-asm' prints; or give your own "
                "slices sites, with qtrace_slice_at or a site column for 'qtrace pack'",
                trace->source->name);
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

double site_profile_use(const struct site_profile *sites, const struct tally *busy) {
    int64_t observed = 0;
    for (uint32_t type = 0; type < LIMIT_CORE_TYPES; type++)
        if (sites->type_cycles[type] > 0 &&
            machine_type_has_unit(&sites->profile->machine, type,
                                  site_measure(sites, busy->measure)->name))
            observed += sites->type_cycles[type];
    return sites->total.outlived ? NAN : metrics_ratio(busy->value, observed);
}

double site_profile_pressure(const struct site_profile *sites, const struct site_row *row,
                             uint32_t unit) {
    return scope_has_cycles(sites->scope)
               ? NAN
               : metrics_ratio(tallies_get(&row->row.tallies, unit), row->row.calls);
}
