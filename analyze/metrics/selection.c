#include "analyze/metrics/selection.h"

#include <fnmatch.h>
#include <string.h>

#include "analyze/metrics/metrics.h"
#include "analyze/metrics/rank.h"

bool globs_match(const struct globs *globs, const char *text) {
    for (size_t i = 0; i < globs->count; i++)
        if (strcmp(globs->items[i], text) == 0 || fnmatch(globs->items[i], text, 0) == 0)
            return true;
    return false;
}

bool globs_refuse(const struct globs *globs, const char *where, struct error *error) {
    return FAIL(error, "no region's name or path matches '%s'%s; 'qprof summarize' lists them",
                globs->items[0], where);
}

static bool region_matches(const struct profile *profile, uint32_t index, const struct globs *globs,
                           struct buffer *path) {
    const struct region *region = &profile->regions.items[index];
    if (globs->count == 0 || globs_match(globs, region->name))
        return true;
    path->size = 0;
    profile_path(profile, index, path);
    return region->depth > 0 && globs_match(globs, buffer_text(path));
}

bool selection_init(struct selection *selection, const struct profile *profile,
                    const struct globs *globs, struct error *error) {
    *selection = (struct selection){.picks = allocate(profile->regions.count, 1, error),
                                    .filtered = globs->count > 0};
    if (!selection->picks)
        return false;
    struct buffer path = {0};
    for (uint32_t i = WHOLE_RUN + 1; i < profile->regions.count; i++) {
        if (selection->picks[profile->regions.items[i].parent] != PICK_NONE)
            selection->picks[i] = PICK_INSIDE;
        else if (region_matches(profile, i, globs, &path))
            selection->picks[i] = PICK_MATCHED;
        selection->count += selection->picks[i] != PICK_NONE;
    }
    bool ok = buffer_check(&path, error);
    buffer_release(&path);
    return ok;
}

/* A parent is never shorter than its child, and ranks before it where they are equal. */
bool selection_largest(struct selection *largest, const struct selection *selection,
                       const struct profile *profile, size_t most, struct error *error) {
    *largest = (struct selection){.picks = allocate(profile->regions.count, 1, error),
                                  .count = MIN(selection->count, most),
                                  .filtered = selection->filtered};
    largest->ranking = allocate(largest->count, sizeof *largest->ranking, error);
    /* When the list is full, its shorter half is dropped, and later regions must be longer. */
    size_t room = 2 * largest->count + 1, count = 0;
    struct rank *candidates =
        largest->picks && largest->ranking ? allocate(room, sizeof *candidates, error) : NULL;
    if (!candidates)
        return false;
    double bar = -1;
    for (uint32_t i = 0; i < profile->regions.count; i++) {
        double share = fmax(metrics_share(profile, &profile->regions.items[i].row), 0);
        if (selection->picks[i] == PICK_NONE || share <= bar)
            continue;
        candidates[count++] = (struct rank){share, i};
        if (count == room) {
            qsort(candidates, count, sizeof *candidates, rank_compare);
            count = largest->count;
            bar = candidates[count].size;
        }
    }
    qsort(candidates, count, sizeof *candidates, rank_compare);
    for (size_t i = 0; i < largest->count; i++) {
        uint32_t region = largest->ranking[i] = candidates[i].index;
        largest->picks[region] = selection->picks[region];
    }
    free(candidates);
    return true;
}

bool selection_sum(const struct selection *selection, const struct profile *profile,
                   struct row *sum, struct error *error) {
    *sum = (struct row){.cycles = UNKNOWN_COUNT, .seconds = NAN, .imbalance = NAN};
    for (uint32_t i = 0; i < profile->regions.count; i++) {
        const struct row *row = &profile->regions.items[i].row;
        if (selection->picks[i] != PICK_MATCHED)
            continue;
        sum->outlived |= row->outlived;
        if (row->core_cycles == UNKNOWN_COUNT)
            continue;
        if (!sum_add(&sum->core_cycles, (uint64_t)row->core_cycles, error) ||
            !tallies_add_all(&sum->tallies, &row->tallies, error) ||
            !counter_values_add(&profile->counters, &sum->counters, &row->counters, error))
            return false;
    }
    return true;
}

void selection_release(struct selection *selection) {
    free(selection->picks);
    free(selection->ranking);
    *selection = (struct selection){0};
}
