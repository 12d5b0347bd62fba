#include "analyze/import/chimera/chimera.h"

#include "base/text/decimal.h"

bool chimera_measure(struct profile *profile, struct text group, struct text name,
                     uint32_t *measure, struct error *error) {
    static const enum event_kind KINDS[] = {EVENT_EXEC, EVENT_STALL, EVENT_AMOUNT};
    static const char *const TRANSFERS[] = {AMOUNT_EXT_LOAD_BYTES, AMOUNT_EXT_STORE_BYTES};
    unsigned place = text_match(group, CHIMERA_GROUPS);
    *measure = NO_INDEX;
    if (place == 0)
        return true;
    enum event_kind kind = KINDS[place - 1];
    unsigned transfer = kind == EVENT_AMOUNT ? text_match(name, "LOAD|STORE") : 0;
    profile->counts[kind] = true;
    return builder_measure(profile, kind, transfer ? text_of(TRANSFERS[transfer - 1]) : name,
                           measure, error);
}

bool chimera_begin(struct profile *profile, struct chimera_core *core, struct text name,
                   bool in_order, uint32_t *region, struct error *error) {
    bool whole = name.size == strlen("default") && text_match(name, "default");
    if (core->has_whole_run && (whole || in_order))
        return FAIL(error, CHIMERA_SECOND_RUN);
    core->entry.cycles = UNKNOWN_COUNT;
    core->entry.tallies.count = 0;
    *region = WHOLE_RUN;
    return whole || builder_region(profile, WHOLE_RUN, name, region, error);
}

static bool add_entry(struct profile *profile, struct chimera_core *core, uint32_t region,
                      const struct chimera_entry *entry, struct error *error) {
    struct core_part *part = builder_part(profile, region, core->index, error);
    if (!part || !sum_add(&part->cycles, (uint64_t)entry->cycles, error))
        return false;
    core->has_repeats |= part->calls++ > 0;
    for (uint32_t i = 0; i < entry->tallies.count; i++) {
        struct tally tally = entry->tallies.items[i];
        if (!builder_add(profile, region, part, tally.measure, (uint64_t)tally.value, error))
            return false;
    }
    return true;
}

bool chimera_add(struct profile *profile, struct chimera_core *core, uint32_t region,
                 struct error *error) {
    core->has_whole_run |= region == WHOLE_RUN;
    return add_entry(profile, core, region, &core->entry, error) &&
           (region == WHOLE_RUN ||
            (sum_add(&core->regions.cycles, (uint64_t)core->entry.cycles, error) &&
             tallies_add_all(&core->regions.tallies, &core->entry.tallies, error)));
}

uint64_t chimera_region_count(const char *name) {
    struct text rest = text_of(name);
    uint64_t position, count;
    bool numbered = text_take(&rest, "region: ") && decimal_take_digits(&rest, &position) &&
                    text_take(&rest, " / ") && decimal_take_digits(&rest, &count) && rest.size == 0;
    return numbered ? count : 0;
}

enum { WARN_SUMMED, WARN_REPEATS, WARN_TOO_LONG };

bool chimera_finish_core(struct profile *profile, struct chimera_core *core, unsigned *warnings,
                         struct error *error) {
    if (!core->has_whole_run && !add_entry(profile, core, WHOLE_RUN, &core->regions, error))
        return false;
    const struct core_part *whole = builder_part(profile, WHOLE_RUN, core->index, error);
    if (!whole)
        return false;
    if (!core->has_whole_run)
        *warnings |= 1U << WARN_SUMMED;
    if (core->has_repeats)
        *warnings |= 1U << (core->regions.cycles > whole->cycles ? WARN_TOO_LONG : WARN_REPEATS);
    return true;
}

bool chimera_finish(struct profile *profile, unsigned warnings, struct error *error) {
    static const char *const NOTES[] = {
        [WARN_SUMMED] = "the entry of the whole run, \"default\", is missing, as in a file that is "
                        "cut short; the sum of the regions stands in for it",
        [WARN_REPEATS] = "a region that comes more than once is added up, as calls",
        [WARN_TOO_LONG] = "regions come more than once, and added up take longer than the whole "
                          "run: the file holds parts of two runs",
    };
    profile->counts[EVENT_EXEC] = profile->counts[EVENT_STALL] = true;
    profile->complete &= !(warnings & (1U << WARN_SUMMED | 1U << WARN_TOO_LONG));
    profile->positional_names = profile->regions.count > 1;
    for (size_t i = WHOLE_RUN + 1; i < profile->regions.count; i++)
        profile->positional_names &= chimera_region_count(profile->regions.items[i].name) > 0;
    for (size_t i = 0; i < COUNT_OF(NOTES); i++)
        if (warnings >> i & 1 && !notes_add(&profile->notes, error, "%s", NOTES[i]))
            return false;
    return true;
}

void chimera_core_release(struct chimera_core *core) {
    free(core->entry.tallies.items);
    free(core->regions.tallies.items);
}
