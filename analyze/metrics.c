#include "analyze/metrics.h"

struct breakdown metrics_breakdown(const struct profile *profile, const struct row *row) {
    struct breakdown breakdown = {.known = profile->counts[EVENT_STALL] &&
                                           row->core_cycles != UNKNOWN_COUNT};
    if (!breakdown.known)
        return breakdown;
    for (uint32_t i = 0; i < row->tallies.count; i++) {
        struct tally tally = row->tallies.items[i];
        const struct measure *measure = &profile->measures.items[tally.measure];
        if (measure->kind != EVENT_EXEC && measure->kind != EVENT_STALL)
            continue;
        *(measure->kind == EVENT_EXEC ? &breakdown.exec : &breakdown.stall) += tally.value;
        breakdown.buckets[measure->meaning.bucket] += tally.value;
        if (measure->kind == EVENT_STALL && tally.value > breakdown.top_stall.value)
            breakdown.top_stall = tally;
    }
    breakdown.core_cycles = row->core_cycles;
    breakdown.unattributed = row->core_cycles - breakdown.exec - breakdown.stall;
    return breakdown;
}

int64_t metrics_role_busy(const struct profile *profile, const struct row *row,
                          enum unit_role role) {
    if (!profile->has_role[role])
        return UNKNOWN_COUNT;
    int64_t busy = 0;
    for (uint32_t i = 0; i < row->tallies.count; i++) {
        const struct measure *measure = &profile->measures.items[row->tallies.items[i].measure];
        if (measure->kind == EVENT_BUSY && measure->meaning.role == role)
            busy += row->tallies.items[i].value;
    }
    return busy;
}

static double memory_over_compute(int64_t memory, int64_t compute) {
    return compute == 0 && memory > 0 ? INFINITY : metrics_ratio(memory, compute);
}

struct memory_bound metrics_memory_bound(const struct profile *profile, const struct row *row) {
    int64_t inbound = metrics_role_busy(profile, row, ROLE_INBOUND);
    int64_t mac = metrics_role_busy(profile, row, ROLE_MAC);
    int64_t vector = metrics_role_busy(profile, row, ROLE_VECTOR);
    struct breakdown breakdown = metrics_breakdown(profile, row);
    const int64_t *buckets = breakdown.buckets;
    return (struct memory_bound){
        .pipes = row->outlived ? NAN : memory_over_compute(inbound, MAX(mac, vector)),
        .buckets = memory_over_compute(buckets[BUCKET_DATA_OCM] + buckets[BUCKET_DATA_EXTERNAL],
                                       MAX(buckets[BUCKET_MAC], buckets[BUCKET_COMPUTE])),
    };
}

enum bucket metrics_largest_bucket(const struct breakdown *breakdown) {
    enum bucket largest = BUCKET_COMPUTE;
    for (enum bucket bucket = 0; bucket < (int)BUCKETS; bucket++)
        if (breakdown->buckets[bucket] > breakdown->buckets[largest])
            largest = bucket;
    return largest;
}

const char *metrics_verdict(const struct profile *profile, const struct row *row) {
    struct memory_bound bound = metrics_memory_bound(profile, row);
    struct breakdown breakdown = metrics_breakdown(profile, row);
    enum bucket largest = metrics_largest_bucket(&breakdown);
    if (breakdown.buckets[largest] > 0)
        return bound.buckets > 1 && largest != BUCKET_OTHER ? "memory" : BUCKET_NAMES[largest];
    if (isnan(bound.pipes))
        return NULL;
    bool mac =
        metrics_role_busy(profile, row, ROLE_MAC) > metrics_role_busy(profile, row, ROLE_VECTOR);
    return bound.pipes > 1 ? "memory" : BUCKET_NAMES[mac ? BUCKET_MAC : BUCKET_COMPUTE];
}

int64_t metrics_amount(const struct profile *profile, const struct row *row, const char *name) {
    uint32_t measure = profile_find_measure(profile, EVENT_AMOUNT, name);
    return measure == NO_INDEX ? UNKNOWN_COUNT : tallies_get(&row->tallies, measure);
}

double metrics_share(const struct profile *profile, const struct row *row) {
    const struct row *whole = &profile->regions.items[WHOLE_RUN].row;
    return whole->cycles == UNKNOWN_COUNT ? row->seconds / whole->seconds
                                          : metrics_ratio(row->cycles, whole->cycles);
}
