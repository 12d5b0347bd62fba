#include "analyze/profile.h"

#include <math.h>
#include <string.h>

void profile_init(struct profile *profile) {
    *profile = (struct profile){.complete = true};
    machine_init(&profile->machine);
}

void profile_release(struct profile *profile) {
    for (size_t i = 0; i < profile->regions.count; i++) {
        struct region *region = &profile->regions.items[i];
        for (size_t k = 0; k < region->cores.count; k++)
            free(region->cores.items[k].tallies.items);
        free(region->cores.items);
        free(region->row.tallies.items);
    }
    free(profile->regions.items);
    free(profile->measures.items);
    free(profile->workload);
    machine_release(&profile->machine);
    notes_release(&profile->notes);
    bucket_map_release(&profile->buckets);
    names_release(&profile->measure_names);
    names_release(&profile->region_names);
    profile_init(profile);
}

uint32_t profile_find_measure(const struct profile *profile, enum event_kind kind,
                              const char *name) {
    return names_find(&profile->measure_names, kind, name, strlen(name));
}

void profile_path(const struct profile *profile, uint32_t region, struct buffer *path) {
    const struct region *found = &profile->regions.items[region];
    if (found->depth > 0) {
        profile_path(profile, found->parent, path);
        buffer_append(path, "/", 1);
    }
    buffer_append_text(path, found->name);
}

double profile_seconds(const struct profile *profile, int64_t cycles) {
    return cycles == UNKNOWN_COUNT ? NAN : (double)cycles / (profile->machine.clock_ghz * 1e9);
}

struct row profile_core_row(const struct profile *profile, const struct core_part *part) {
    return (struct row){.calls = part->calls,
                        .cycles = part->cycles,
                        .core_cycles = part->cycles,
                        .seconds = profile_seconds(profile, part->cycles),
                        .imbalance = NAN,
                        .tallies = part->tallies,
                        .outlived = part->outlived};
}
