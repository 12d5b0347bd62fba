#include "analyze/import/trace/level_sums.h"

#include "analyze/model/builder.h"

/* A level on the core that is being read. */
struct reading {
    int64_t value;
    uint64_t since; /* it is summed up to this cycle */
    bool is_known;
};

/* A level in a region, without the regions inside it. */
struct own_sum {
    long double area; /* readings times cycles */
    uint64_t cycles;
    int64_t most;
    uint32_t region, level;
};

struct summing {
    struct profile *profile;
    struct reading *readings; /* by level */
    ARRAY(uint32_t) known;    /* the levels that have had a reading */
    uint32_t region;
    uint64_t entered; /* the cycle from which that is the innermost */
    ARRAY(struct own_sum) sums;
    struct map by_region_and_level;
};

/* Counts the level's reading in a region, for this many cycles. */
static bool count(struct summing *summing, uint32_t region, uint32_t level, uint64_t cycles,
                  struct error *error) {
    uint64_t key = map_pair(region, level);
    uint32_t index = map_find(&summing->by_region_and_level, key);
    if (index == NO_INDEX) {
        index = (uint32_t)summing->sums.count;
        struct own_sum added = {.most = INT64_MIN, .region = region, .level = level};
        if (!ARRAY_PUSH(&summing->sums, error, added) ||
            !map_put(&summing->by_region_and_level, key, index, error))
            return false;
    }
    struct own_sum *sum = &summing->sums.items[index];
    int64_t value = summing->readings[level].value;
    sum->area += (long double)value * (long double)cycles;
    sum->cycles += cycles;
    sum->most = MAX(sum->most, value);
    return true;
}

static bool hold(struct summing *summing, uint32_t level, uint64_t until,
                 const struct passes *passes, struct error *error) {
    uint64_t since = summing->readings[level].since;
    summing->readings[level].since = until;
    return until <= since ||
           count(summing, summing->region, level, (until - since) * passes_times(passes), error);
}

static bool skip(void *context, uint64_t cycle, uint64_t period, uint64_t periods,
                 const struct passes *passes, struct error *error) {
    struct summing *summing = context;
    for (size_t i = 0; i < summing->known.count; i++) {
        if (!hold(summing, summing->known.items[i], cycle, passes, error))
            return false;
        summing->readings[summing->known.items[i]].since += periods * period;
    }
    return true;
}

static bool take(void *context, const struct point *point, const struct passes *passes,
                 struct error *error) {
    struct summing *summing = context;
    if (point->kind == POINT_REGION) {
        bool ok = skip(summing, point->cycle, 0, 0, passes, error);
        summing->region = point->name;
        summing->entered = point->cycle;
        return ok;
    }
    struct reading *reading = &summing->readings[point->name];
    if (!(reading->is_known ? hold(summing, point->name, point->cycle, passes, error)
                            : ARRAY_PUSH(&summing->known, error, point->name)))
        return false;
    *reading = (struct reading){(int64_t)point->value, point->cycle, true};
    /* A reading may be replaced in its own cycle. If regions change in that cycle, it could be
     * meant for either side, and counts only towards the run's maximum. */
    return count(summing, point->cycle == summing->entered ? WHOLE_RUN : summing->region,
                 point->name, 0, error);
}

static bool add_to_rows(struct profile *profile, uint32_t core, const struct own_sum *own,
                        struct error *error) {
    const struct profile_level *level = &profile->levels.items[own->level];
    struct level_sum sum = {(double)own->area, (double)own->cycles, (double)own->most};
    for (uint32_t at = own->region; at != NO_INDEX; at = profile->regions.items[at].parent) {
        if (!level_add(level, &profile->regions.items[at].row.counters, sum, error))
            return false;
        if (!profile->per_core)
            continue;
        struct core_part *part = builder_part(profile, at, core, error);
        if (!part || !level_add(level, &part->counters, sum, error))
            return false;
    }
    return true;
}

static bool end_core(void *context, uint32_t core, uint64_t last, struct error *error) {
    struct summing *summing = context;
    bool ok = skip(summing, last, 0, 0, NULL, error);
    for (size_t i = 0; ok && i < summing->sums.count; i++)
        ok = add_to_rows(summing->profile, core, &summing->sums.items[i], error);
    for (size_t i = 0; i < summing->known.count; i++)
        summing->readings[summing->known.items[i]].is_known = false;
    summing->known.count = summing->sums.count = 0;
    summing->region = WHOLE_RUN;
    map_clear(&summing->by_region_and_level);
    return ok;
}

bool level_sums_add(struct profile *profile, struct trace *trace,
                    const struct load_options *options, struct error *error) {
    size_t levels = trace->catalog.names[SPACE_LEVEL].count;
    if (levels == 0)
        return true;
    struct summing summing = {profile, .readings = allocate(levels, sizeof(struct reading), error)};
    bool ok = summing.readings != NULL;
    for (size_t i = 0; ok && i < levels; i++)
        ok = levels_define(&profile->levels, &profile->counters,
                           trace->catalog.names[SPACE_LEVEL].items[i].text, error);
    struct point_pass pass = {{&summing, take, skip}, SPACE_LEVEL, end_core};
    ok = ok && point_scan(profile, trace, &pass, options, error);
    free(summing.readings);
    free(summing.known.items);
    free(summing.sums.items);
    map_release(&summing.by_region_and_level);
    return ok;
}
