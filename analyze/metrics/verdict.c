#include "analyze/metrics/verdict.h"

#include "base/text/number.h"

static const double DOMINATES = 0.5;
enum { MOST_SHARES = 3 };

static const char *const BUCKET_WORDS[BUCKETS] = {
    [BUCKET_COMPUTE] = "compute",
    [BUCKET_MAC] = "MAC array",
    [BUCKET_DATA_ARRAY] = "array moves",
    [BUCKET_DATA_OCM] = "OCM",
    [BUCKET_DATA_EXTERNAL] = "external memory",
    [BUCKET_OTHER] = "other waits",
};

static const enum bucket RESOURCE_LIMITS[RESOURCES] = {
    [RESOURCE_MAC] = BUCKET_MAC,
    [RESOURCE_VECTOR] = BUCKET_COMPUTE,
    [RESOURCE_READ] = BUCKET_DATA_EXTERNAL,
    [RESOURCE_WRITE] = BUCKET_DATA_EXTERNAL,
    [RESOURCE_OCM] = BUCKET_DATA_OCM,
    [RESOURCE_DRAM] = BUCKET_DATA_EXTERNAL,
};

static const enum bucket ROLE_LIMITS[ROLES] = {
    [ROLE_INBOUND] = BUCKET_DATA_EXTERNAL, [ROLE_OUTBOUND] = BUCKET_OTHER, [ROLE_MAC] = BUCKET_MAC,
    [ROLE_VECTOR] = BUCKET_COMPUTE,        [ROLE_OTHER] = BUCKET_OTHER,
};

static struct verdict limited_by(enum bucket limit, enum verdict_basis basis) {
    return (struct verdict){basis, limit, BUCKET_WORDS[limit]};
}

static struct verdict judge_pipes(const struct profile *profile, const struct row *row) {
    double inbound_ratio = metrics_pipe_bound(profile, row, ALL_CORE_TYPES);
    /* No verdict if tasks without counters take most of the time. */
    if (isnan(inbound_ratio) || (row == profile_total(profile) && profile->uncounted > 0.5))
        return (struct verdict){0};
    struct busiest_pipe busiest = busiest_pipe_find(profile, row);
    if (busiest.measure != NO_INDEX) {
        const struct measure *pipe = &profile->measures.items[busiest.measure];
        struct verdict verdict =
            limited_by(ROLE_LIMITS[pipe->meaning.role],
                       busiest.use >= ROOFLINE_BINDS ? VERDICT_PIPES : VERDICT_IDLE_PIPES);
        if (verdict.limit == BUCKET_OTHER)
            verdict.words = pipe->name;
        return verdict;
    }
    bool mac = rates_role_busy(profile, row, ROLE_MAC) >
               fmax(rates_role_busy(profile, row, ROLE_VECTOR), 0);
    enum unit_role role = inbound_ratio > 1 ? ROLE_INBOUND : mac ? ROLE_MAC : ROLE_VECTOR;
    return limited_by(ROLE_LIMITS[role], VERDICT_PIPES);
}

struct verdict verdict_of(const struct profile *profile, const struct region *region,
                          const struct row *row) {
    struct roofline_point point =
        roofline_of_row(profile, row, row == &region->row ? roofline_cores(profile, region) : 1);
    /* Measured pipes say more than estimates do. */
    if (point.bound == BOUND_BY_BUSIEST &&
        !(profile->estimates_work && busiest_pipe_find(profile, row).measure != NO_INDEX))
        return limited_by(RESOURCE_LIMITS[point.busiest], VERDICT_PEAK);
    struct breakdown breakdown = metrics_breakdown(profile, row);
    enum bucket largest = metrics_largest_bucket(&breakdown);
    /* Where one type of core mostly waits for another, the busiest pipe tells what limits both. */
    bool waits_for_type =
        largest == BUCKET_OTHER && breakdown.top_stall.value > 0 &&
        strcmp(profile->measures.items[breakdown.top_stall.measure].name, STALL_OTHER_CORES) == 0;
    if (breakdown.buckets[largest] <= 0 || profile->stall_causes == CAUSES_UNKNOWN ||
        waits_for_type)
        return judge_pipes(profile, row);
    bool dominates = metrics_ratio(breakdown.buckets[largest], breakdown.core_cycles) >= DOMINATES;
    return limited_by(largest, dominates ? VERDICT_CYCLES : VERDICT_MIXED);
}

const char *verdict_key(struct verdict verdict) {
    if (verdict.basis == VERDICT_UNKNOWN)
        return NULL;
    return verdict.limit == BUCKET_DATA_EXTERNAL ? "memory" : BUCKET_NAMES[verdict.limit];
}

static void describe_idle_pipes(struct buffer *line, struct verdict verdict,
                                const struct profile *profile, const struct row *row) {
    struct busiest_pipe busiest = busiest_pipe_find(profile, row);
    const char *name = profile->measures.items[busiest.measure].name;
    buffer_printf(line, "nothing dominates: the busiest pipe is %s", name);
    if (verdict.words != name)
        buffer_printf(line, " (%s)", verdict.words);
    buffer_printf(line, " at %s, the next at %s", number_rough_percent(busiest.use).text,
                  number_rough_percent(busiest.next_use).text);
}

void verdict_describe(struct buffer *line, struct verdict verdict, const struct profile *profile,
                      const struct row *row) {
    if (verdict.basis == VERDICT_IDLE_PIPES) {
        describe_idle_pipes(line, verdict, profile, row);
        return;
    }
    if (verdict.basis != VERDICT_MIXED) {
        buffer_printf(line, "bound by %s", verdict.words);
        return;
    }
    buffer_append_text(line, "nothing dominates:");
    struct breakdown rest = metrics_breakdown(profile, row);
    for (int i = 0; i < MOST_SHARES; i++) {
        enum bucket largest = metrics_largest_bucket(&rest);
        if (rest.buckets[largest] <= 0)
            break;
        double share = metrics_ratio(rest.buckets[largest], rest.core_cycles);
        buffer_printf(line, "%s %s %s", i ? "," : "", BUCKET_WORDS[largest],
                      number_rough_percent(share).text);
        rest.buckets[largest] = 0;
    }
}
