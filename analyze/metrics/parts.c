#include "analyze/metrics/parts.h"

#include "analyze/metrics/rank.h"

/* A part smaller than this share of the run is a rounding error, and counts as zero. */
static const double ROUNDING = 1e-12;

/* The diff's rows, or else the profile's regions. */
struct candidates {
    const struct selection *selection;
    const struct diff *diff;
    size_t count;
    struct own_size {
        double own[SIDES];
        uint32_t index;
    } * sizes;
    uint32_t *places; /* by index: in `shown`, IN_REST, or NO_INDEX */
};
#define IN_REST (NO_INDEX - 1)

static struct part_size size_of(const struct profile *profile, uint32_t region,
                                enum parts_unit unit) {
    if (region == NO_INDEX)
        return (struct part_size){0};
    const struct row *row = &profile->regions.items[region].row;
    if (unit != PARTS_CORE_CYCLES)
        return (struct part_size){
            .total = fmax(unit == PARTS_SECONDS ? row->seconds : metrics_real(row->cycles), 0)};
    struct breakdown breakdown = metrics_breakdown(profile, row);
    struct part_size size = {.total = (double)breakdown.core_cycles,
                             .unattributed = (double)breakdown.unattributed};
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        size.buckets[bucket] = (double)breakdown.buckets[bucket];
    return size;
}

static bool has_unit(const struct profile *profile, enum parts_unit unit) {
    const struct row *whole = profile_total(profile);
    return unit == PARTS_CORE_CYCLES ? metrics_breakdown(profile, whole).known
           : unit == PARTS_SECONDS   ? !isnan(whole->seconds)
                                     : whole->cycles != UNKNOWN_COUNT;
}

bool parts_find_unit(const struct profile *profile, const struct profile *other,
                     enum parts_unit *unit) {
    for (*unit = PARTS_CORE_CYCLES; *unit <= PARTS_CYCLES; ++*unit)
        if (has_unit(profile, *unit) && has_unit(other, *unit))
            return true;
    return false;
}

static struct diff_row candidate_at(const struct parts *parts, const struct candidates *candidates,
                                    uint32_t index) {
    if (candidates->diff)
        return candidates->diff->rows.items[index];
    const struct region *region = &parts->profiles[0]->regions.items[index];
    return (struct diff_row){.regions = {index, NO_INDEX},
                             .parent = region->parent,
                             .picked = index == WHOLE_RUN
                                           ? !candidates->selection->filtered
                                           : candidates->selection->picks[index] != PICK_NONE,
                             .has_children = !region_is_innermost(parts->profiles[0], index)};
}

static int compare_sizes(const void *left, const void *right) {
    const struct own_size *a = left, *b = right;
    return rank_compare(&(struct rank){fmax(a->own[0], a->own[1]), a->index},
                        &(struct rank){fmax(b->own[0], b->own[1]), b->index});
}

/* Keeps the picked candidates whose own size is not zero, in order, and returns their count. */
static size_t find_own_sizes(const struct parts *parts, struct candidates *candidates) {
    struct own_size *sizes = candidates->sizes;
    for (uint32_t i = 0; i < candidates->count; i++) {
        struct diff_row row = candidate_at(parts, candidates, i);
        sizes[i].index = row.picked ? i : NO_INDEX;
        candidates->places[i] = NO_INDEX;
        for (size_t side = 0; side < parts->sides; side++) {
            sizes[i].own[side] =
                size_of(parts->profiles[side], row.regions[side], parts->unit).total;
            if (i != WHOLE_RUN)
                sizes[row.parent].own[side] -= sizes[i].own[side];
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < candidates->count; i++)
        if (sizes[i].index != NO_INDEX && (sizes[i].own[0] > ROUNDING * parts->wholes[0] ||
                                           sizes[i].own[1] > ROUNDING * parts->wholes[1]))
            sizes[count++] = sizes[i];
    return count;
}

static void add_size(struct parts *parts, uint32_t place, size_t side, struct part_size more,
                     double sign) {
    if (place == NO_INDEX)
        return;
    struct part_size *size =
        &(place == IN_REST ? &parts->rest : &parts->shown.items[place])->sizes[side];
    size->total += sign * more.total;
    size->unattributed += sign * more.unattributed;
    for (size_t bucket = 0; bucket < BUCKETS; bucket++)
        size->buckets[bucket] += sign * more.buckets[bucket];
}

static bool divide(struct parts *parts, struct candidates *candidates, size_t most,
                   struct error *error) {
    size_t count = find_own_sizes(parts, candidates);
    if (count - 1 > most && count > 0) {
        qsort(candidates->sizes, count, sizeof *candidates->sizes, compare_sizes);
        parts->rest_count = count - most;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t index = candidates->sizes[i].index;
        struct diff_row row = candidate_at(parts, candidates, index);
        struct part part = {{row.regions[0], row.regions[1]}, .has_children = row.has_children};
        bool shown = i < count - parts->rest_count;
        candidates->places[index] = shown ? (uint32_t)i : IN_REST;
        if (shown && !ARRAY_PUSH(&parts->shown, error, part))
            return false;
    }
    for (uint32_t i = 0; i < candidates->count; i++) {
        struct diff_row row = candidate_at(parts, candidates, i);
        for (size_t side = 0; side < parts->sides; side++) {
            struct part_size size = size_of(parts->profiles[side], row.regions[side], parts->unit);
            add_size(parts, candidates->places[i], side, size, 1);
            if (i != WHOLE_RUN)
                add_size(parts, candidates->places[row.parent], side, size, -1);
        }
    }
    return true;
}

bool parts_divide(struct parts *parts, const struct profile *profile,
                  const struct selection *selection, const struct diff *diff, size_t most,
                  struct error *error) {
    *parts = (struct parts){.sides = diff ? SIDES : 1};
    for (size_t side = 0; side < SIDES; side++)
        parts->profiles[side] = diff ? diff->profiles[side] : profile;
    parts_find_unit(parts->profiles[0], parts->profiles[1], &parts->unit);
    for (size_t side = 0; side < parts->sides; side++)
        parts->wholes[side] = size_of(parts->profiles[side], WHOLE_RUN, parts->unit).total;
    size_t count = diff ? diff->rows.count : profile->regions.count;
    struct candidates candidates = {selection, diff, count,
                                    allocate(count, sizeof *candidates.sizes, error),
                                    allocate(count, sizeof *candidates.places, error)};
    bool ok = candidates.sizes && candidates.places && divide(parts, &candidates, most, error);
    free(candidates.sizes);
    free(candidates.places);
    return ok;
}
