#include "analyze/model/profile.h"

#include "base/text/short_name.h"

#include <string.h>

void profile_init(struct profile *profile) {
    *profile = (struct profile){.complete = true, .rank = UNKNOWN_COUNT};
    for (size_t i = 0; i < COMMON_AMOUNTS; i++)
        profile->common_amounts[i] = NO_INDEX;
    machine_init(&profile->machine);
}

void profile_release(struct profile *profile) {
    for (size_t i = 0; i < profile->regions.count; i++) {
        struct region *region = &profile->regions.items[i];
        for (size_t k = 0; k < region->cores.count; k++) {
            free(region->cores.items[k].tallies.items);
            free(region->cores.items[k].counters.items);
        }
        free(region->cores.items);
        if (!region->row.tallies.is_in_arena)
            free(region->row.tallies.items);
        free(region->row.counters.items);
    }
    free(profile->regions.items);
    tasks_release(&profile->tasks);
    free(profile->measures.items);
    free(profile->core_types.items);
    free(profile->units.items);
    free(profile->levels.items);
    free(profile->flow_waits.items);
    free(profile->workload);
    free(profile->device_name);
    json_decref(profile->options);
    machine_release(&profile->machine);
    notes_release(&profile->notes);
    bucket_map_release(&profile->buckets);
    names_release(&profile->measure_names);
    free(profile->region_index.slots);
    arena_release(&profile->arena);
    arena_release(&profile->name_arena);
    names_release(&profile->descriptions);
    names_release(&profile->core_names);
    counters_release(&profile->counters);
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

/* Leaves out the outer names for which there is no room. */
static void append_short_path(const struct profile *profile, uint32_t region, size_t room,
                              bool is_innermost, struct buffer *path) {
    const struct region *found = &profile->regions.items[region];
    struct buffer name = {0};
    short_name_append(&name, found->name);
    if (name.size > room && !is_innermost) {
        buffer_append_text(path, "…");
    } else {
        if (found->depth > 0) {
            append_short_path(profile, found->parent, room - MIN(room, name.size + 1), false, path);
            buffer_append(path, "/", 1);
        }
        buffer_append(path, name.bytes, name.size);
    }
    buffer_release_part(path, &name);
}

void profile_short_path(const struct profile *profile, uint32_t region, size_t room,
                        struct buffer *path) {
    append_short_path(profile, region, room, true, path);
}

double profile_seconds(const struct profile *profile, int64_t cycles) {
    return cycles == UNKNOWN_COUNT ? NAN : (double)cycles / (profile->machine.clock_ghz * 1e9);
}

double profile_core_time(const struct profile *profile, const struct counter_values *values) {
    double time = NAN;
    for (size_t i = 0; i < profile->core_types.count; i++)
        time =
            counter_add_known(time, counter_values_get(values, profile->core_types.items[i].time));
    return time;
}

struct bandwidth profile_bandwidth(const struct profile *profile) {
    const struct machine *machine = &profile->machine;
    double cores = machine->cores       ? machine->cores
                   : profile->cores > 0 ? (double)profile->cores
                                        : NAN;
    return (struct bandwidth){
        fmin(machine->ext_read_bytes_per_cycle * cores, machine->dram_bytes_per_cycle) *
            machine->clock_ghz,
        fmin(machine->ext_write_bytes_per_cycle * cores, machine->dram_bytes_per_cycle) *
            machine->clock_ghz};
}

const char *profile_core_name(const struct profile *profile, uint32_t core) {
    return core < profile->core_names.list.count ? profile->core_names.list.items[core].text : NULL;
}

struct core_part profile_part(const struct profile *profile, const struct region *region,
                              size_t index) {
    if (!profile->omits_parts)
        return region->cores.items[index];
    const struct row *row = &region->row;
    struct core_part part = {
        .calls = row->calls, .cycles = row->cycles, .seconds = NAN, .outlived = row->outlived};
    for (uint32_t i = 0; profile->waits_for_cores && i < row->tallies.count; i++)
        if (profile->measures.items[row->tallies.items[i].measure].meaning.waits_for_cores)
            part.waiting += MIN(row->tallies.items[i].value, INT64_MAX - part.waiting);
    return part;
}

struct row profile_core_row(const struct profile *profile, const struct core_part *part) {
    return (struct row){.calls = part->calls,
                        .cycles = part->cycles,
                        .core_cycles = part->cycles,
                        .seconds = isnan(part->seconds) ? profile_seconds(profile, part->cycles)
                                                        : part->seconds,
                        .imbalance = NAN,
                        .tallies = part->tallies,
                        .counters = part->counters,
                        .outlived = part->outlived};
}
