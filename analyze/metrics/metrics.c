#include "analyze/metrics/metrics.h"

#include "analyze/metrics/activity.h"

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

double metrics_pipe_bound(const struct profile *profile, const struct row *row,
                          uint32_t core_type) {
    double inbound = units_role_busy(profile, row, ROLE_INBOUND, core_type);
    double mac = units_role_busy(profile, row, ROLE_MAC, core_type);
    double vector = units_role_busy(profile, row, ROLE_VECTOR, core_type);
    return row->outlived ? NAN : inbound / fmax(mac, vector);
}

struct memory_bound metrics_memory_bound(const struct profile *profile, const struct row *row) {
    struct breakdown breakdown = metrics_breakdown(profile, row);
    const int64_t *buckets = breakdown.buckets;
    double memory = (double)(buckets[BUCKET_DATA_OCM] + buckets[BUCKET_DATA_EXTERNAL]);
    double compute = (double)MAX(buckets[BUCKET_MAC], buckets[BUCKET_COMPUTE]);
    return (struct memory_bound){
        .pipes = metrics_pipe_bound(profile, row, ALL_CORE_TYPES),
        .buckets = profile->stall_causes == CAUSES_UNKNOWN ? NAN : memory / compute};
}

enum bucket metrics_largest_bucket(const struct breakdown *breakdown) {
    enum bucket largest = BUCKET_COMPUTE;
    for (enum bucket bucket = 0; bucket < (int)BUCKETS; bucket++)
        if (breakdown->buckets[bucket] > breakdown->buckets[largest])
            largest = bucket;
    return largest;
}

struct call_times metrics_call_times(const struct row *row) {
    double mean = row->seconds / (double)(row->calls - row_details(row)->untimed);
    if (row_details(row)->has_call_times)
        return (struct call_times){row_details(row)->least_call / 1e9, mean,
                                   row_details(row)->greatest_call / 1e9};
    double only = row->calls == 1 ? mean : NAN;
    return (struct call_times){only, mean, only};
}

double metrics_estimated_share(const struct profile *profile, const struct row *row) {
    bool spans = row == profile_total(profile) && profile_has_activity(profile);
    double share = row_details(row)->estimated_seconds /
                   (spans ? (double)profile->tasks.all.parts[TASK_COMPUTE] / 1e9 : row->seconds);
    return share > 1 ? 1 : share;
}

bool metrics_has_amounts(const struct profile *profile, const struct row *row) {
    bool found = !profile->estimates_work;
    for (uint32_t i = 0; !found && i < row->tallies.count; i++)
        found = profile->measures.items[row->tallies.items[i].measure].kind == EVENT_AMOUNT;
    return found;
}

int64_t metrics_amount(const struct profile *profile, const struct row *row, const char *name) {
    return metrics_amount_of(profile, row, profile_find_measure(profile, EVENT_AMOUNT, name));
}

int64_t metrics_amount_of(const struct profile *profile, const struct row *row, uint32_t measure) {
    return measure == NO_INDEX || !metrics_has_amounts(profile, row)
               ? UNKNOWN_COUNT
               : tallies_get(&row->tallies, measure);
}

double metrics_share(const struct profile *profile, const struct row *row) {
    const struct row *whole = profile_total(profile);
    if (profile->tasks.devices.list.count > 1)
        return row->seconds / activity_device_seconds(profile);
    return whole->cycles == UNKNOWN_COUNT ? row->seconds / whole->seconds
                                          : metrics_ratio(row->cycles, whole->cycles);
}

static double option_count(const struct profile *profile, const char *key) {
    return fmax(json_number_value(json_object_get(profile->options, key)), 1);
}

double metrics_tokens_per_second(const struct profile *profile) {
    const json_t *options = profile->options;
    double seconds = profile_total(profile)->seconds;
    if (!json_object_get(options, "tokens") || json_object_get(options, "layers") ||
        !profile->complete || !(seconds > 0))
        return NAN;
    double tokens =
        json_is_true(json_object_get(options, "decode")) ? 1 : option_count(profile, "tokens");
    return tokens * option_count(profile, "batch") * option_count(profile, "iterations") / seconds;
}
