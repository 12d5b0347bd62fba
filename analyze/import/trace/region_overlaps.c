#include "analyze/import/trace/region_overlaps.h"

#include "analyze/import/trace/trace_profile.h"
#include "analyze/metrics/rates.h"
#include "analyze/model/builder.h"
#include "format/trace/decoder.h"

/* The slices so far of one unit, or of all the units in one role, in a region and those inside it.
 */
struct coverage {
    uint64_t reach;
    uint64_t overlap; /* of a unit with itself; or of a role's units with each other */
    uint32_t region;
    uint32_t unit;  /* or FIRST_ROLE + a role */
    uint32_t outer; /* the same in the region around it, or NO_INDEX */
    uint32_t role;  /* that of the unit's role in this region, or NO_INDEX */
};

enum { FIRST_ROLE = LIMIT_CATEGORIES };

struct removal {
    struct profile *profile;
    const struct trace *trace;
    bool is_shared[ROLES]; /* several units have the role */
    /* Of one core. */
    uint32_t core;
    ARRAY(struct coverage) coverages;
    struct map by_region_and_unit;
};

static bool collect(void *context, unsigned worker, const struct block *block,
                    struct busy_slices *slices, struct error *error) {
    (void)worker;
    const struct removal *removal = context;
    const struct region *regions = removal->profile->regions.items;
    struct decoder decoder;
    struct decoder_memory memory;
    decoder_init(&decoder, &memory, removal->trace, block);
    if (!ARRAY_RESERVE(slices, slices->count + block->summary.steps + 1, error))
        return false;
    uint32_t region = WHOLE_RUN;
    for (uint32_t i = 0; i < decoder.depth; i++)
        region =
            trace_profile_region(removal->profile, removal->trace, region, block->open[i].name);
    while (!decoder_done(&decoder)) {
        if (region == NO_INDEX)
            return trace_refuse_block(removal->trace, block, error);
        struct decoder local = decoder;
        struct busy_slice *next = slices->items + slices->count;
        struct event event;
        bool sound = true;
        while (decode_slice(&local, UNDATED, &event)) {
            if (event.kind != EVENT_BUSY)
                continue;
            *next++ =
                (struct busy_slice){event.cycle, event.cycle + event.value, event.name, region};
            sound &= block_covers(block, event.cycle, event.cycle + event.value);
        }
        if (!sound)
            return trace_refuse_block(removal->trace, block, error);
        slices->count = (size_t)(next - slices->items);
        while (decode_amount(&local, UNDATED, &event))
            continue;
        decoder_catch_up(&decoder, &local);
        if (decode_repeat(&decoder, &event))
            slices->items[slices->count++] = busy_mark(&event);
        else if (decode_begin_or_end(&decoder, &event))
            region =
                event.kind == EVENT_BEGIN
                    ? trace_profile_region(removal->profile, removal->trace, region, event.name)
                    : regions[region].parent;
    }
    return decoder_finish(&decoder, error);
}

static bool find_coverage(struct removal *removal, uint32_t region, uint32_t unit, uint32_t *index,
                          struct error *error) {
    uint64_t key = map_pair(region, unit);
    if ((*index = map_find(&removal->by_region_and_unit, key)) != NO_INDEX)
        return true;
    struct coverage added = {.region = region, .unit = unit, .outer = NO_INDEX, .role = NO_INDEX};
    enum unit_role role =
        unit < FIRST_ROLE ? removal->profile->measures.items[unit].meaning.role : ROLE_OTHER;
    if (removal->is_shared[role] &&
        !find_coverage(removal, region, FIRST_ROLE + role, &added.role, error))
        return false;
    if (region != WHOLE_RUN &&
        !find_coverage(removal, removal->profile->regions.items[region].parent, unit, &added.outer,
                       error))
        return false;
    *index = (uint32_t)removal->coverages.count;
    return ARRAY_PUSH(&removal->coverages, error, added) &&
           map_put(&removal->by_region_and_unit, key, *index, error);
}

/* Adds the overlap to its counter, and takes a unit's off its busy cycles. */
static bool subtract(struct tallies *tallies, struct counter_values *counters, uint32_t counter,
                     const struct coverage *coverage, struct error *error) {
    if (!counter_values_extend(counters, counter + 1, error))
        return false;
    tally_value *busy = coverage->unit < FIRST_ROLE ? tallies_find(tallies, coverage->unit) : NULL;
    if (busy)
        *busy -= (int64_t)coverage->overlap;
    counters->items[counter] =
        counter_add_known(counters->items[counter], (double)coverage->overlap);
    return true;
}

static bool define_counter(struct profile *profile, uint32_t unit, uint32_t *counter,
                           struct error *error) {
    return unit < FIRST_ROLE
               ? rates_define_in_flight(profile, unit, counter, error)
               : counters_define(&profile->counters, units_overlap_key(unit - FIRST_ROLE), NULL,
                                 counter, error);
}

static bool finish_core(struct removal *removal, struct error *error) {
    struct profile *profile = removal->profile;
    for (size_t i = 0; i < removal->coverages.count; i++) {
        const struct coverage *coverage = &removal->coverages.items[i];
        if (coverage->overlap == 0)
            continue;
        struct row *row = &profile->regions.items[coverage->region].row;
        struct core_part *part = NULL;
        uint32_t counter;
        if ((profile->per_core &&
             !(part = builder_part(profile, coverage->region, removal->core, error))) ||
            !define_counter(profile, coverage->unit, &counter, error) ||
            !subtract(&row->tallies, &row->counters, counter, coverage, error) ||
            (part && !subtract(&part->tallies, &part->counters, counter, coverage, error)))
            return false;
    }
    removal->coverages.count = 0;
    map_clear(&removal->by_region_and_unit);
    return true;
}

/* Returns how many of the slices' cycles were covered already. */
static uint64_t cover(struct coverage *coverage, const struct busy_slice *slices, size_t count) {
    uint64_t reach = coverage->reach, covered = 0;
    for (size_t i = 0; i < count; i++)
        covered += overlaps_advance(&reach, &slices[i]);
    coverage->reach = reach;
    return covered;
}

static bool take(void *context, uint32_t core, const struct busy_slice *slices, size_t count,
                 const struct passes *passes, struct error *error) {
    struct removal *removal = context;
    uint64_t times = passes_times(passes);
    if (core != removal->core && !finish_core(removal, error))
        return false;
    removal->core = core;
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct busy_slice *run = &slices[first];
        while (end < count && slices[end].owner == run->owner && slices[end].unit == run->unit)
            end++;
        uint32_t at;
        if (!find_coverage(removal, run->owner, run->unit, &at, error))
            return false;
        for (struct coverage *all = removal->coverages.items; at != NO_INDEX; at = all[at].outer) {
            uint64_t own = cover(&all[at], run, end - first);
            all[at].overlap += times * own;
            if (all[at].role != NO_INDEX)
                all[all[at].role].overlap +=
                    times * (cover(&all[all[at].role], run, end - first) - own);
        }
    }
    return true;
}

/* A role is busy while any of its units is, so they are sorted together. */
static void group_by_role(struct removal *removal, uint32_t *groups, size_t count) {
    uint32_t first[ROLES];
    for (size_t role = 0; role < ROLES; role++)
        first[role] = NO_INDEX;
    for (uint32_t i = 0; i < count; i++) {
        const struct measure *measure = &removal->profile->measures.items[i];
        enum unit_role role = measure->meaning.role;
        groups[i] = i;
        if (measure->kind != EVENT_BUSY || role == ROLE_OTHER)
            continue;
        groups[i] = first[role] = MIN(first[role], i);
        removal->is_shared[role] = groups[i] != i;
    }
}

bool region_overlaps_remove(struct profile *profile, struct overlaps *overlaps, struct trace *trace,
                            const struct load_options *options, struct error *error) {
    size_t names = trace->catalog.names[SPACE_SLICE].count;
    uint32_t *groups = allocate(names, sizeof *groups, error);
    if (!groups)
        return false;
    struct removal removal = {.profile = profile, .trace = trace};
    group_by_role(&removal, groups, names);
    struct overlap_pass pass = {&removal, collect, take, groups};
    bool ok = overlaps_sort(overlaps, trace, &pass, options, error) && finish_core(&removal, error);
    free(groups);
    free(removal.coverages.items);
    map_release(&removal.by_region_and_unit);
    return ok;
}
