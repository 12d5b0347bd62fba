#include "analyze/model/core_types.h"

#include <stdio.h>

#include "analyze/model/builder.h"

struct key {
    char text[2 * LIMIT_NAME_BYTES + 16];
};

static struct key key_of(const char *first, const char *second) {
    struct key key;
    snprintf(key.text, sizeof key.text, "%s %s", first, second);
    return key;
}

static bool declare_unit(struct profile *profile, const char *name, struct error *error) {
    const struct machine *machine = &profile->machine;
    for (uint32_t i = 0; i < machine->core_type_count; i++) {
        const struct core_type *type = &profile->core_types.items[i];
        struct timed_unit unit = {.core_type = i, .observed = type->time};
        if (machine_type_has_unit(machine, i, name) &&
            !(counters_define(&profile->counters, key_of(type->name, name).text, NULL, &unit.busy,
                              error) &&
              builder_unit(profile, text_of(name), unit, error)))
            return false;
    }
    return true;
}

static bool declare_type(struct profile *profile, const char *name, struct error *error) {
    struct counters *counters = &profile->counters;
    struct key label = key_of(name, "cores");
    uint32_t text, type, count;
    if (!names_add(&profile->descriptions, 0, label.text, strlen(label.text), &text, error) ||
        !builder_core_type(profile, profile->descriptions.list.items[text].text, &type, error) ||
        !counters_define(counters, key_of("number of", label.text).text, NULL, &count, error))
        return false;
    counters->list.items[count].rule = COUNTER_MOST;
    profile->core_types.items[type].count = count;
    return true;
}

bool core_types_declare(struct profile *profile, struct error *error) {
    const struct machine *machine = &profile->machine;
    if (machine->core_type_count == 0)
        return true;
    profile->numbers_core_types = true;
    profile->forgets_core_sums = !profile->per_core;
    profile->per_core = true;
    for (uint32_t i = 0; i < machine->core_type_count; i++)
        if (!declare_type(profile, machine->core_types[i].name, error))
            return false;
    for (size_t i = 0; i < profile->measures.count; i++)
        if (profile->measures.items[i].kind == EVENT_BUSY &&
            !declare_unit(profile, profile->measures.items[i].name, error))
            return false;
    return true;
}

static void remove_tally(struct tallies *tallies, uint32_t measure) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < tallies->count; i++)
        if (tallies->items[i].measure != measure)
            tallies->items[kept++] = tallies->items[i];
    tallies->count = kept;
}

static void add_value(struct counter_values *values, uint32_t counter, double value) {
    values->items[counter] = counter_add_known(values->items[counter], value);
}

/* Adds a core to the counters of its type. */
static bool add_core(const struct profile *profile, const struct core_part *part,
                     struct counter_values *values, struct error *error) {
    uint32_t type = core_type_of(profile, part->core);
    if (!counter_values_extend(values, profile->counters.list.count, error))
        return false;
    add_value(values, profile->core_types.items[type].time, (double)part->cycles);
    add_value(values, profile->core_types.items[type].count, 1);
    for (size_t i = 0; i < profile->units.count; i++) {
        const struct timed_unit *unit = &profile->units.items[i];
        if (unit->core_type == type)
            add_value(values, unit->busy,
                      (double)tallies_get(&part->tallies, unit->measure) * UNIT_BUSY_SCALE);
    }
    return true;
}

static void remove_idle_cores(const struct profile *profile, struct region *region, uint32_t idle) {
    bool ran[LIMIT_CORE_TYPES] = {false}, any_ran = false;
    remove_tally(&region->row.tallies, idle);
    for (size_t i = 0; i < region->cores.count; i++) {
        struct core_part *part = &region->cores.items[i];
        region->row.cycles = MAX(region->row.cycles, part->cycles);
        part->cycles -= MIN(tallies_get(&part->tallies, idle), part->cycles);
        remove_tally(&part->tallies, idle);
        bool has_run = part->cycles > 0 || part->tallies.count > 0;
        ran[core_type_of(profile, part->core)] |= has_run;
        any_ran |= has_run;
    }
    uint32_t kept = 0;
    for (size_t i = 0; i < region->cores.count; i++) {
        struct core_part *part = &region->cores.items[i];
        if (ran[core_type_of(profile, part->core)] || !any_ran) {
            region->cores.items[kept++] = *part;
        } else {
            free(part->tallies.items);
            free(part->counters.items);
        }
    }
    region->cores.count = kept;
}

bool core_types_sum(struct profile *profile, struct error *error) {
    if (!profile->numbers_core_types)
        return true;
    uint32_t idle = profile_find_measure(profile, EVENT_STALL, STALL_IDLE);
    profile->per_core = !profile->forgets_core_sums;
    for (size_t i = 0; i < profile->regions.count; i++) {
        struct region *region = &profile->regions.items[i];
        remove_idle_cores(profile, region, idle);
        for (size_t k = 0; k < region->cores.count; k++) {
            struct core_part *part = &region->cores.items[k];
            if (!add_core(profile, part, &region->row.counters, error) ||
                (profile->per_core && !add_core(profile, part, &part->counters, error)))
                return false;
            if (!profile->per_core) {
                free(part->tallies.items);
                part->tallies = (struct tallies){0};
            }
        }
    }
    return true;
}

struct balance core_types_balance(const struct profile *profile, const struct region *region) {
    int64_t most[LIMIT_CORE_TYPES] = {0}, counts[LIMIT_CORE_TYPES] = {0}, working = 0;
    for (size_t i = 0; i < profile_part_count(profile, region); i++) {
        struct core_part part = profile_part(profile, region, i);
        uint32_t type = core_type_of(profile, part.core);
        int64_t works = part.cycles == UNKNOWN_COUNT ? 0 : core_part_working(&part);
        counts[type]++;
        most[type] = MAX(most[type], works);
        working += works;
    }
    struct balance balance = {.working = (double)working};
    for (size_t type = 0; type < LIMIT_CORE_TYPES; type++)
        balance.even += (double)most[type] * (double)counts[type];
    return balance;
}
