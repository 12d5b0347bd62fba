#include "analyze/metrics/roofline.h"

const struct resource_name RESOURCE_NAMES[RESOURCES] = {
    {"mac_array", "MAC array"},          {"vector_array", "vector array"},
    {"external_read", "external reads"}, {"external_write", "external writes"},
    {"ocm_bandwidth", "OCM bandwidth"},  {"dram_bandwidth", "DRAM bandwidth"},
};

static const char *const PEAK_KEYS[RESOURCES] = {
    "pe_rows, pe_columns and macs_per_pe", "pe_rows and pe_columns", "ext_read_gbps and clock_ghz",
    "ext_write_gbps and clock_ghz",        "ocm_bytes_per_cycle",    "dram_gbps and clock_ghz"};

/* Only some types of core may have an array. */
static int64_t cores_with(const struct profile *profile, const struct row *row,
                          enum resource resource, int64_t cores) {
    return resource == RESOURCE_MAC      ? units_cores_with(profile, row, ROLE_MAC, cores)
           : resource == RESOURCE_VECTOR ? units_cores_with(profile, row, ROLE_VECTOR, cores)
                                         : cores;
}

int64_t roofline_run_cores(const struct profile *profile, enum resource resource) {
    const struct region *whole = &profile->regions.items[WHOLE_RUN];
    return cores_with(profile, &whole->row, resource, roofline_cores(profile, whole));
}

/* Of so many cores together. */
static double peak_in_row(const struct profile *profile, const struct row *row,
                          enum resource resource, int64_t cores) {
    const struct machine *machine = &profile->machine;
    cores = cores_with(profile, row, resource, cores);
    if (resource == RESOURCE_MAC)
        return mac_mix_of(profile, row).peak * (double)cores;
    if (resource == RESOURCE_DRAM)
        return machine->dram_bytes_per_cycle;
    const double peaks[RESOURCES] = {
        machine->macs_per_cycle, machine->vector_ops_per_cycle, machine->ext_read_bytes_per_cycle,
        machine->ext_write_bytes_per_cycle, machine->ocm_bytes_per_cycle};
    return peaks[resource] * (double)cores;
}

double roofline_run_peak(const struct profile *profile, enum resource resource) {
    return peak_in_row(profile, profile_total(profile), resource,
                       roofline_cores(profile, &profile->regions.items[WHOLE_RUN]));
}

double roofline_peak(const struct profile *profile, enum resource resource) {
    return roofline_run_peak(profile, resource) / (double)roofline_run_cores(profile, resource);
}

/* One core's peak for RESOURCE_READ or RESOURCE_WRITE: its link, or its share of DRAM. */
static double external_peak(const struct profile *profile, enum resource link) {
    return fmin(roofline_peak(profile, link), roofline_peak(profile, RESOURCE_DRAM));
}

/* External bytes need a peak for their link or for DRAM, and not both. */
static bool lacks_peak(const struct profile *profile, enum resource resource) {
    bool is_link = resource == RESOURCE_READ || resource == RESOURCE_WRITE;
    return resource != RESOURCE_DRAM &&
           isnan(is_link ? external_peak(profile, resource) : roofline_peak(profile, resource));
}

static double amount(const struct profile *profile, const struct row *row,
                     enum common_amount which) {
    uint32_t measure = profile->common_amounts[which];
    return measure == NO_INDEX ? NAN : metrics_real(metrics_amount_of(profile, row, measure));
}

static int64_t mac_stalls(const struct profile *profile, const struct row *row) {
    int64_t cycles = 0;
    for (uint32_t i = 0; i < row->tallies.count; i++)
        if (profile->measures.items[row->tallies.items[i].measure].meaning.times_macs)
            cycles += row->tallies.items[i].value;
    return cycles;
}

static bool estimates_macs(const struct profile *profile) {
    return profile->times_macs && profile->common_amounts[AMOUNT_OF_MACS] == NO_INDEX &&
           !mac_mix_is_stated(profile);
}

bool roofline_counts_work(const struct profile *profile) {
    bool counts = profile->times_macs || profile->macs_are_partial || mac_mix_is_stated(profile);
    for (size_t i = 0; i < COMMON_AMOUNTS; i++)
        counts |= profile->common_amounts[i] != NO_INDEX;
    return counts;
}

/* The operations or bytes that the row asks of each resource. */
static void measure_demands(const struct profile *profile, const struct row *row,
                            double demands[RESOURCES]) {
    demands[RESOURCE_MAC] = estimates_macs(profile) ? (double)mac_stalls(profile, row) *
                                                          roofline_peak(profile, RESOURCE_MAC)
                                                    : mac_mix_of(profile, row).macs;
    demands[RESOURCE_VECTOR] = amount(profile, row, AMOUNT_OF_VECTOR_OPS);
    demands[RESOURCE_READ] = amount(profile, row, AMOUNT_OF_EXT_LOADS);
    demands[RESOURCE_WRITE] = amount(profile, row, AMOUNT_OF_EXT_STORES);
    demands[RESOURCE_OCM] = counter_add_known(amount(profile, row, AMOUNT_OF_OCM_LOADS),
                                              amount(profile, row, AMOUNT_OF_OCM_STORES));
    demands[RESOURCE_DRAM] =
        counter_add_known(counter_add_known(demands[RESOURCE_READ], demands[RESOURCE_WRITE]),
                          amount(profile, row, AMOUNT_OF_EXT_BYTES));
}

/* A demand on a resource whose peak is unknown leaves the roof unknown too. */
static double least_cycles(const struct profile *profile, const double *demands,
                           const double *needs, enum resource array) {
    const enum resource roofs[] = {array, RESOURCE_READ, RESOURCE_WRITE, RESOURCE_DRAM};
    double least = 0;
    for (size_t i = 0; i < COUNT_OF(roofs); i++) {
        if (demands[roofs[i]] > 0 && isnan(needs[roofs[i]]) &&
            (roofs[i] == array || lacks_peak(profile, roofs[i])))
            return NAN;
        least = fmax(least, needs[roofs[i]]);
    }
    return least;
}

static void find_bound(struct roofline_point *point) {
    for (enum resource resource = 0; resource < (int)RESOURCES; resource++)
        if (isnan(point->use[point->busiest]) || point->use[resource] > point->use[point->busiest])
            point->busiest = resource;
    double most = point->use[point->busiest];
    point->bound = most >= ROOFLINE_BINDS                      ? BOUND_BY_BUSIEST
                   : isnan(most) || isnan(point->least_cycles) ? BOUND_UNKNOWN
                                                               : BOUND_NONE;
}

int64_t roofline_cores(const struct profile *profile, const struct region *region) {
    size_t cores = profile_has_cycles(profile) ? region->cores.count : profile->machine.cores;
    return (int64_t)MAX(cores, 1);
}

/* A region's time is that of its tasks on any device, but the run's passes on all of them at once.
 */
static double device_seconds(const struct profile *profile, const struct row *row) {
    size_t devices = row == profile_total(profile) ? profile->tasks.devices.list.count : 1;
    return row->seconds > 0 && metrics_work_is_known(profile, row)
               ? row->seconds * (double)MAX(devices, 1)
               : NAN;
}

static double cycles_of(const struct profile *profile, const struct row *row) {
    if (!profile_has_cycles(profile))
        return device_seconds(profile, row) * profile->machine.clock_ghz * 1e9;
    return row->cycles > 0 ? (double)row->cycles : NAN;
}

struct roofline_point roofline_of_row(const struct profile *profile, const struct row *row,
                                      int64_t cores) {
    double demands[RESOURCES], needs[RESOURCES];
    measure_demands(profile, row, demands);
    double cycles = cycles_of(profile, row);
    /* Work that outlives a region had more time than the region's cycles. */
    double time_taken = row->outlived ? NAN : cycles;
    struct roofline_point point = {
        .cores = cores,
        .array = demands[RESOURCE_MAC] > 0 ? RESOURCE_MAC : RESOURCE_VECTOR,
        .estimated = estimates_macs(profile) || profile->estimates_work,
        .macs_per_cycle = demands[RESOURCE_MAC] / cycles,
    };
    for (enum resource resource = 0; resource < (int)RESOURCES; resource++) {
        double peak = peak_in_row(profile, row, resource, cores);
        if (resource == RESOURCE_MAC)
            point.mac_peak = peak;
        needs[resource] = demands[resource] / peak;
        point.use[resource] = demands[resource] / (peak * time_taken);
    }
    /* A MAC unit that works uncounted shows its use, and leaves the row's operations unknown. */
    double uncounted = profile->macs_are_partial ? rates_role_busy(profile, row, ROLE_MAC) : 0;
    if (uncounted > 0) {
        point.array = RESOURCE_MAC;
        needs[RESOURCE_MAC] = fmax(needs[RESOURCE_MAC], uncounted);
        point.use[RESOURCE_MAC] = needs[RESOURCE_MAC] / time_taken;
        point.macs_per_cycle = demands[RESOURCE_MAC] = NAN;
    }
    point.macs = demands[RESOURCE_MAC];
    point.bytes = demands[RESOURCE_DRAM];
    point.flops_per_second =
        (uncounted > 0 ? NAN : counter_add_known(2 * point.macs, demands[RESOURCE_VECTOR])) /
        device_seconds(profile, row);
    point.bytes_per_second = point.bytes / device_seconds(profile, row);
    point.operations = demands[point.array];
    point.intensity = point.operations / demands[RESOURCE_DRAM];
    point.attained = point.operations / cycles;
    point.least_cycles = least_cycles(profile, demands, needs, point.array);
    point.roof = point.operations > 0 ? point.operations / point.least_cycles : NAN;
    point.efficiency =
        point.operations > 0 || uncounted > 0 ? point.least_cycles / time_taken : NAN;
    find_bound(&point);
    return point;
}

struct roofline_point roofline_of_region(const struct profile *profile, uint32_t region) {
    const struct region *item = &profile->regions.items[region];
    return roofline_of_row(profile, &item->row, roofline_cores(profile, item));
}

double roofline_ridge(const struct profile *profile, enum resource array) {
    return roofline_run_peak(profile, array) / fmin(roofline_run_peak(profile, RESOURCE_READ),
                                                    roofline_run_peak(profile, RESOURCE_DRAM));
}

double roofline_mac_cycles(const struct profile *profile, const struct row *row) {
    double busy = rates_role_busy(profile, row, ROLE_MAC);
    return isnan(busy) ? (double)mac_stalls(profile, row) : busy;
}

double roofline_link_cycles(const struct profile *profile, const struct row *row,
                            enum resource link) {
    bool reads = link == RESOURCE_READ;
    double busy = rates_role_busy(profile, row, reads ? ROLE_INBOUND : ROLE_OUTBOUND);
    if (!isnan(busy))
        return busy;
    return amount(profile, row, reads ? AMOUNT_OF_EXT_LOADS : AMOUNT_OF_EXT_STORES) /
           external_peak(profile, link);
}

const char *roofline_largest_bucket(const struct profile *profile, const struct row *row) {
    struct breakdown breakdown = metrics_breakdown(profile, row);
    enum bucket largest = metrics_largest_bucket(&breakdown);
    return breakdown.buckets[largest] > 0 ? BUCKET_NAMES[largest] : NULL;
}

bool roofline_check(const struct profile *profile, struct error *error) {
    double demands[RESOURCES];
    measure_demands(profile, profile_total(profile), demands);
    bool has_macs = estimates_macs(profile) || demands[RESOURCE_MAC] > 0;
    bool has_work = has_macs, has_peak = false;
    for (enum resource resource = 0; resource < (int)RESOURCES; resource++) {
        has_work |= !isnan(demands[resource]);
        has_peak |= !isnan(roofline_peak(profile, resource));
    }
    if (!has_work || !(profile_has_cycles(profile) || profile_has_time(profile)))
        return FAIL(error, "%s has no roofline: that needs %s; 'qprof summarize' shows what it has",
                    profile->file,
                    profile_has_activity(profile)
                        ? "operators with their shapes, as PyTorch's record_shapes=True gives"
                        : "cycles, and counts of MACs, vector operations or bytes moved");
    if (!profile_has_cycles(profile) && (!has_peak || isnan(profile->machine.clock_ghz)))
        return FAIL(error,
                    "%s ran on %s, whose peaks are not known; give --machine NAME|FILE, or --set "
                    "each of clock_ghz, dram_gbps, vector_peak and mac_peaks.TYPE",
                    profile->file,
                    profile->device_name ? profile->device_name : "an unnamed device");
    struct mac_mix mix = mac_mix_of(profile, profile_total(profile));
    for (size_t i = 0; machine_has_peaks(&profile->machine) && i < mix.count; i++)
        if (mix.types[i].name && isnan(mix.types[i].peak))
            return FAIL(error,
                        "%s has MACs of type %s, for which its machine has no peak; give each "
                        "type's with --set mac_peaks.TYPE=N",
                        profile->file, mix.types[i].name);
    if (!has_peak || (has_macs && isnan(roofline_peak(profile, RESOURCE_MAC))))
        return FAIL(error,
                    "%s does not give its machine's peaks; name the machine with --machine "
                    "NAME|FILE ('qtrace machines' lists them), or --set %s",
                    profile->file, PEAK_KEYS[RESOURCE_MAC]);
    return true;
}

bool roofline_note(const struct profile *profile, struct notes *notes, struct error *error) {
    double demands[RESOURCES];
    measure_demands(profile, profile_total(profile), demands);
    if (estimates_macs(profile) &&
        !notes_add(
            notes, error,
            "MACs are estimated: the cycles spent waiting for the MAC array, times its peak."))
        return false;
    if (profile->estimates_work &&
        !notes_add(notes, error,
                   "Work is estimated from shapes; a row has rates if that covers half of its "
                   "time. Bytes are the least that must move, not measured traffic."))
        return false;
    if (isnan(demands[RESOURCE_VECTOR]) &&
        !notes_add(notes, error,
                   "The input counts no vector operations, so a region without MACs has no roof."))
        return false;
    if (isnan(demands[RESOURCE_DRAM]) &&
        !notes_add(notes, error, "The input counts no external bytes, so the roofs are flat."))
        return false;
    for (enum resource resource = 0; resource < (int)RESOURCES; resource++)
        if (demands[resource] > 0 && lacks_peak(profile, resource) &&
            !notes_add(notes, error, "The machine has no peak for %s: that needs %s.",
                       RESOURCE_NAMES[resource].words, PEAK_KEYS[resource]))
            return false;
    return true;
}
