#include "analyze/import/trace/region_overlaps.h"

#include "analyze/metrics/rates.h"
#include "analyze/model/builder.h"
#include "format/trace/cursor.h"

/* One unit's slices so far, in one region and those inside it. */
struct coverage {
    uint64_t reach, overlap;
    uint32_t region, unit;
    uint32_t outer; /* the same in the region around it, or NO_INDEX */
};

struct removal {
    struct profile *profile;
    const struct trace *trace;
    /* Of one core. */
    uint32_t core;
    ARRAY(struct coverage) coverages;
    struct map by_region_and_unit;
};

/* The first pass has added every region, so threads may look them up at once. */
static uint32_t find_region(const struct removal *removal, uint32_t parent, uint32_t number) {
    const struct name *name = &removal->trace->catalog.names[SPACE_REGION].items[number];
    return names_find(&removal->profile->region_names, parent, name->text, name->size);
}

static bool collect(void *context, unsigned worker, const struct block *block,
                    struct busy_slices *slices, struct error *error) {
    (void)worker;
    const struct removal *removal = context;
    const struct region *regions = removal->profile->regions.items;
    struct cursor cursor;
    cursor_init(&cursor, removal->trace, block);
    uint32_t region = WHOLE_RUN;
    for (uint32_t i = 0; i < cursor.decoder.depth; i++)
        region = find_region(removal, region, block->open[i].name);
    while (cursor_next(&cursor)) {
        if (!ARRAY_RESERVE(slices, slices->count + CURSOR_BATCH, error))
            return false;
        for (const struct event *event = cursor.events; event < cursor.events + cursor.count;
             event++) {
            if (region == NO_INDEX)
                return trace_refuse_block(removal->trace, block, error);
            if (event->kind == EVENT_BUSY)
                slices->items[slices->count++] = (struct busy_slice){
                    event->cycle, event->cycle + event->value, event->name, region};
            else if (event->kind == EVENT_BEGIN)
                region = find_region(removal, region, event->name);
            else if (event->kind == EVENT_END)
                region = regions[region].parent;
        }
    }
    return cursor_finish(&cursor, error);
}

static bool find_coverage(struct removal *removal, uint32_t region, uint32_t unit, uint32_t *index,
                          struct error *error) {
    uint64_t key = map_pair(region, unit);
    if ((*index = map_find(&removal->by_region_and_unit, key)) != NO_INDEX)
        return true;
    struct coverage added = {.region = region, .unit = unit, .outer = NO_INDEX};
    if (region != WHOLE_RUN &&
        !find_coverage(removal, removal->profile->regions.items[region].parent, unit, &added.outer,
                       error))
        return false;
    *index = (uint32_t)removal->coverages.count;
    return ARRAY_PUSH(&removal->coverages, error, added) &&
           map_put(&removal->by_region_and_unit, key, *index, error);
}

/* Moves the overlap from the unit's busy cycles to its counter. */
static bool subtract(struct tallies *tallies, struct counter_values *counters, uint32_t counter,
                     const struct coverage *coverage, struct error *error) {
    int64_t *busy = tallies_find(tallies, coverage->unit);
    if (!busy)
        return true;
    if (!counter_values_extend(counters, counter + 1, error))
        return false;
    *busy -= (int64_t)coverage->overlap;
    counters->items[counter] =
        counter_add_known(counters->items[counter], (double)coverage->overlap);
    return true;
}

static bool finish_core(struct removal *removal, struct error *error) {
    struct profile *profile = removal->profile;
    for (size_t i = 0; i < removal->coverages.count; i++) {
        const struct coverage *coverage = &removal->coverages.items[i];
        if (coverage->overlap == 0)
            continue;
        struct row *row = &profile->regions.items[coverage->region].row;
        struct core_part *part = builder_part(profile, coverage->region, removal->core, error);
        uint32_t counter;
        if (!part || !rates_define_in_flight(profile, coverage->unit, &counter, error) ||
            !subtract(&row->tallies, &row->counters, counter, coverage, error) ||
            !subtract(&part->tallies, &part->counters, counter, coverage, error))
            return false;
    }
    removal->coverages.count = 0;
    map_clear(&removal->by_region_and_unit);
    return true;
}

static bool take(void *context, uint32_t core, const struct busy_slice *slices, size_t count,
                 struct error *error) {
    struct removal *removal = context;
    if (core != removal->core && !finish_core(removal, error))
        return false;
    removal->core = core;
    uint32_t innermost = NO_INDEX;
    for (size_t i = 0; i < count; i++) {
        if ((i == 0 || slices[i].owner != slices[i - 1].owner) &&
            !find_coverage(removal, slices[i].owner, slices[i].unit, &innermost, error))
            return false;
        struct coverage *coverages = removal->coverages.items;
        for (uint32_t at = innermost; at != NO_INDEX; at = coverages[at].outer)
            coverages[at].overlap += overlaps_advance(&coverages[at].reach, &slices[i]);
    }
    return true;
}

bool region_overlaps_remove(struct profile *profile, struct overlaps *overlaps, struct trace *trace,
                            const struct load_options *options, struct error *error) {
    struct removal removal = {.profile = profile, .trace = trace};
    struct overlap_pass pass = {.context = &removal, .collect = collect, .take = take};
    bool ok = overlaps_sort(overlaps, trace, &pass, options, error) && finish_core(&removal, error);
    free(removal.coverages.items);
    map_release(&removal.by_region_and_unit);
    return ok;
}
