/* The builder's last steps: it puts the regions in order, and works out each row from its parts. */
#include "analyze/model/builder.h"
#include "analyze/model/core_types.h"

enum { MOST_NAMED = 8 };

/* Sets each region's `end`, and `places` to where each belongs. */
static void place_regions(struct profile *profile, const uint32_t *order, uint32_t *places) {
    struct region *regions = profile->regions.items;
    uint32_t count = (uint32_t)profile->regions.count;
    for (uint32_t i = count; i-- > 0;) {
        places[i]++; /* for now, the size of its subtree */
        if (i != WHOLE_RUN)
            places[regions[i].parent] += places[i];
    }
    for (uint32_t k = 0; k < count; k++) {
        uint32_t i = order ? order[k] : k, size = places[i];
        places[i] = 0;
        if (i != WHOLE_RUN) {
            struct region *parent = &regions[regions[i].parent];
            places[i] = parent->end;
            parent->end += size;
            regions[i].parent = places[regions[i].parent];
        }
        regions[i].end = places[i] + 1;
    }
}

bool builder_arrange(struct profile *profile, const uint32_t *order, struct error *error) {
    struct region *regions = profile->regions.items;
    free(profile->region_index.slots);
    profile->region_index = (struct region_index){0};
    uint32_t *places = allocate(profile->regions.count, sizeof *places, error);
    if (!places)
        return false;
    place_regions(profile, order, places);
    for (size_t i = 0; i < profile->tasks.list.count; i++)
        profile->tasks.list.items[i].region = places[profile->tasks.list.items[i].region];
    for (uint32_t i = 0; i < profile->regions.count; i++) {
        while (places[i] != i) {
            uint32_t place = places[i];
            const struct region *ahead = &regions[places[places[place]]];
            __builtin_prefetch(ahead);
            __builtin_prefetch(&ahead->row.tallies);
            __builtin_prefetch(&ahead->cores);
            struct region displaced = regions[place];
            regions[place] = regions[i];
            regions[i] = displaced;
            places[i] = places[place];
            places[place] = place;
        }
    }
    free(places);
    return true;
}

/* Leaves the row alone if no core's cycles are known. */
static bool sum_parts(const struct profile *profile, struct region *region, struct error *error) {
    struct row *row = &region->row;
    size_t count = profile_part_count(profile, region);
    for (size_t i = 0, known = 0; i < count; i++) {
        struct core_part part = profile_part(profile, region, i);
        if (part.cycles == UNKNOWN_COUNT)
            continue;
        if (known++ == 0)
            row->calls = row->core_cycles = 0;
        if (!sum_add(&row->core_cycles, (uint64_t)part.cycles, error))
            return FAIL_AT(error, "core cycles");
        row->calls = MAX(row->calls, part.calls);
        /* The input may state a longer time than any core ran. */
        row->cycles = MAX(row->cycles, part.cycles);
        row->outlived |= part.outlived;
    }
    struct balance balance = core_types_balance(profile, region);
    if (balance.working > 0)
        row->imbalance = balance.even / balance.working;
    return true;
}

static bool check_sums(const struct profile *profile, const struct row *row, struct error *error) {
    int64_t attributed = 0, busy = 0;
    for (uint32_t i = 0; i < row->tallies.count; i++) {
        const struct tally *tally = &row->tallies.items[i];
        enum event_kind kind = profile->measures.items[tally->measure].kind;
        if (kind != EVENT_AMOUNT &&
            !sum_add(kind == EVENT_BUSY ? &busy : &attributed, (uint64_t)tally->value, error))
            return FAIL_AT(error, "%s cycles", EVENT_KIND_NAMES[kind]);
    }
    return true;
}

static bool note_unmapped(struct profile *profile, const bool *used, struct error *error) {
    struct buffer list = {0};
    size_t count = 0;
    for (size_t i = 0; i < profile->measures.count; i++) {
        const struct measure *measure = &profile->measures.items[i];
        if (used[i] && !measure->meaning.mapped && measure->kind <= EVENT_STALL &&
            count++ < MOST_NAMED)
            buffer_printf_item(&list, "%s %s", EVENT_KIND_NAMES[measure->kind], measure->name);
    }
    if (count > MOST_NAMED)
        buffer_printf(&list, " and %zu more", count - MOST_NAMED);
    bool ok = count == 0 ||
              (buffer_check(&list, error) &&
               notes_add(&profile->notes, error,
                         "in no bucket map, so counted as other: %s; --buckets FILE gives a map",
                         buffer_text(&list)));
    buffer_release(&list);
    return ok;
}

bool builder_finish(struct profile *profile, struct error *error) {
    bool *used = allocate(profile->measures.count, sizeof *used, error);
    bool ok =
        used && (profile->regions.items[WHOLE_RUN].end || builder_arrange(profile, NULL, error));
    struct region *whole = &profile->regions.items[WHOLE_RUN];
    for (size_t k = 0; k < whole->cores.count; k++)
        whole->cores.items[k].calls = 1;
    if (profile->cores == 0)
        profile->cores = (int64_t)whole->cores.count;
    ok = ok && core_types_sum(profile, error);
    for (size_t i = 0; ok && i < profile->regions.count; i++) {
        struct region *region = &profile->regions.items[i];
        ok = sum_parts(profile, region, error) && check_sums(profile, &region->row, error);
        if (isnan(region->row.seconds))
            region->row.seconds = profile_seconds(profile, region->row.cycles);
        for (uint32_t k = 0; k < region->row.tallies.count; k++)
            used[region->row.tallies.items[k].measure] = true;
    }
    ok = ok && note_unmapped(profile, used, error);
    free(used);
    return ok;
}
