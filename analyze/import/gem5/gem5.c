/* gem5's stats.txt. Compute units are cores, and dumps are regions. */
#include <inttypes.h>
#include <stdio.h>

#include "analyze/import/gem5/gem5_dumps.h"
#include "analyze/import/gem5/gem5_formulas.h"
#include "analyze/import/gem5/gem5_names.h"
#include "analyze/import/importer.h"

#define ISSUE "ISSUE"
#define NO_ISSUE "NO_ISSUE"

/* WFStop is left out, as it also counts slots that hold no wave. */
static const char *const REASONS[] = {"IBEmpty", "WaitCnt", "BarrierWait", "VgprBusy", "SgprBusy"};

static const char BUCKET_MAP[] =
    "{\"ExecCycles\": {\"" ISSUE "\": \"compute\"},"
    " \"StallCycles\": {\"IBEmpty\": \"compute\", \"WaitCnt\": \"data_external\","
    "  \"BarrierWait\": \"compute\", \"VgprBusy\": \"compute\", \"SgprBusy\": \"compute\","
    "  \"" NO_ISSUE "\": \"other\"},"
    " \"WaitsOn\": {\"IBEmpty\": \"instruction fetches\", \"WaitCnt\": \"memory, LDS included\","
    "  \"BarrierWait\": \"barriers\", \"VgprBusy\": \"vector registers\","
    "  \"SgprBusy\": \"scalar registers\", \"" NO_ISSUE "\": \"unrecorded causes\"},"
    " \"Advice\": {\"WaitCnt\": \"coalesce accesses, keep shared data in LDS, or run more waves\","
    "  \"IBEmpty\": \"branch less, shrink the code, or run more waves\","
    "  \"" NO_ISSUE "\": \"rerun on a gem5 whose stats have ScoreboardCheckStage.stallCycles\","
    "  \"BarrierWait\": \"use fewer barriers, and even out the work between them\"}}";

/* The counters that become cycles, categories and amounts; NO_INDEX where the file has none. */
struct key_counters {
    uint32_t cycles, issue, no_issue, instructions, vector_ops, reasons[COUNT_OF(REASONS)];
};

/* One compute unit in one dump. */
struct unit_dump {
    struct profile *profile;
    const struct key_counters *key_counters;
    uint32_t region;
    struct core_part *part;
};

static struct key_counters find_key_counters(const struct counters *counters) {
    struct key_counters key_counters = {
        .cycles = gem5_find(counters, "totalCycles"),
        .issue = gem5_find(counters, "ExecStage.numCyclesWithInstrIssued"),
        .no_issue = gem5_find(counters, "ExecStage.numCyclesWithNoIssue"),
        .instructions = gem5_find(counters, "numInstrExecuted"),
        .vector_ops = gem5_find(counters, "numVecOpsExecuted"),
    };
    for (size_t i = 0; i < COUNT_OF(REASONS); i++) {
        char name[LIMIT_STATISTIC_NAME_BYTES];
        snprintf(name, sizeof name, "ScoreboardCheckStage.stallCycles::%s", REASONS[i]);
        key_counters.reasons[i] = gem5_find(counters, name);
    }
    return key_counters;
}

/* 0 if the unit lacks the counter. */
static bool read_count(const struct unit_dump *unit, uint32_t counter, uint64_t *count,
                       struct error *error) {
    double value = counter_values_get(&unit->part->counters, counter);
    if (value < 0 || value >= 0x1p60)
        return FAIL(error, "%s is %g, which no count can be",
                    unit->profile->counters.list.items[counter].name, value);
    *count = isnan(value) ? 0 : (uint64_t)value;
    return true;
}

static bool add(const struct unit_dump *unit, enum event_kind kind, const char *name,
                uint64_t value, struct error *error) {
    uint32_t measure;
    unit->profile->counts[kind] = true;
    return builder_measure(unit->profile, kind, text_of(name), &measure, error) &&
           builder_add(unit->profile, unit->region, unit->part, measure, value, error);
}

static bool add_counter(const struct unit_dump *unit, enum event_kind kind, const char *name,
                        uint32_t counter, struct error *error) {
    uint64_t count;
    return counter == NO_INDEX ||
           (read_count(unit, counter, &count, error) && add(unit, kind, name, count, error));
}

/* Shares the cycles without an issue among the reasons for which waves stalled. Each gets its
 * share rounded down, and the largest remainders get the cycles that are left. */
static bool add_stalls(const struct unit_dump *unit, struct error *error) {
    uint64_t idle, slots[COUNT_OF(REASONS)], shares[COUNT_OF(REASONS)], all = 0;
    if (!read_count(unit, unit->key_counters->no_issue, &idle, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(REASONS); all += slots[i++])
        if (!read_count(unit, unit->key_counters->reasons[i], &slots[i], error))
            return false;
    if (all == 0)
        return idle == 0 || add(unit, EVENT_STALL, NO_ISSUE, idle, error);
    uint64_t left = idle, remainders[COUNT_OF(REASONS)];
    for (size_t i = 0; i < COUNT_OF(REASONS); left -= shares[i++]) {
        shares[i] = (uint64_t)((__uint128_t)idle * slots[i] / all);
        remainders[i] = (uint64_t)((__uint128_t)idle * slots[i] % all);
    }
    for (size_t i = 0; i < COUNT_OF(REASONS); i++) {
        uint64_t ahead = 0;
        for (size_t k = 0; k < COUNT_OF(REASONS); k++)
            ahead += remainders[k] > remainders[i] || (remainders[k] == remainders[i] && k < i);
        if (!add(unit, EVENT_STALL, REASONS[i], shares[i] + (ahead < left), error))
            return false;
    }
    return true;
}

/* An execution resource is busy in the cycles in which it is issued to. */
static bool add_resources(const struct unit_dump *unit, struct error *error) {
    static const char PREFIX[] = "execstage.numcycleswithinstrtypeissued::";
    const struct counters *counters = &unit->profile->counters;
    for (uint32_t i = 0; i < counters->list.count; i++) {
        const char *key = counters->list.items[i].key, *name = key + strlen(PREFIX);
        if (strncmp(key, PREFIX, strlen(PREFIX)) == 0 && strcmp(name, "total") != 0 &&
            !add_counter(unit, EVENT_BUSY, name, i, error))
            return false;
    }
    return true;
}

static bool add_unit(const struct unit_dump *unit, struct error *error) {
    const struct key_counters *key_counters = unit->key_counters;
    uint64_t cycles;
    if (!read_count(unit, key_counters->cycles, &cycles, error))
        return false;
    unit->part->calls = 1;
    unit->part->cycles = (int64_t)cycles;
    return add_counter(unit, EVENT_EXEC, ISSUE, key_counters->issue, error) &&
           add_stalls(unit, error) &&
           add_counter(unit, EVENT_AMOUNT, AMOUNT_INSTRUCTIONS, key_counters->instructions,
                       error) &&
           add_counter(unit, EVENT_AMOUNT, AMOUNT_VECTOR_OPS, key_counters->vector_ops, error) &&
           add_resources(unit, error);
}

static bool add_dump(struct profile *profile, struct gem5_dumps *dumps, struct error *error) {
    struct key_counters key_counters = find_key_counters(&profile->counters);
    struct unit_dump unit = {.profile = profile, .key_counters = &key_counters};
    char name[LIMIT_STATISTIC_NAME_BYTES];
    snprintf(name, sizeof name, "dump %" PRIu64 "%s%s", dumps->number,
             dumps->message.size ? ": " : "",
             dumps->message.size ? buffer_text(&dumps->message) : "");
    int64_t busiest = 0;
    for (uint32_t i = 0; i < dumps->units.count; i++) {
        struct counter_values *values = &dumps->units.items[i].values;
        const struct name *unit_name = &dumps->unit_names.list.items[i];
        uint32_t core;
        if (isnan(counter_values_get(values, key_counters.cycles)))
            continue;
        if (!builder_region(profile, WHOLE_RUN, text_of(name), &unit.region, error) ||
            !builder_core(profile, text_of(unit_name->text), &core, error) ||
            !(unit.part = builder_part(profile, unit.region, core, error)) ||
            !counter_values_add(&profile->counters, &unit.part->counters, values, error) ||
            !add_unit(&unit, error))
            return FAIL_AT(error, "%s:%" PRIu64 ": %s", profile->file, dumps->line,
                           unit_name->text);
        busiest = MAX(busiest, unit.part->cycles);
    }
    /* Units sleep at different times, so the GPU is active for longer than any one of them. */
    double active = floor(dumps->active_ticks / gem5_dumps_clock_ticks(dumps));
    if (unit.part && active >= 0 && active < 0x1p60) {
        struct row *row = &profile->regions.items[unit.region].row;
        struct row *whole = &profile->regions.items[WHOLE_RUN].row;
        row->cycles = MAX((int64_t)active, busiest);
        whole->cycles = MAX(whole->cycles, 0);
        return sum_add(&whole->cycles, (uint64_t)row->cycles, error);
    }
    return true;
}

static bool add_notes(struct profile *profile, const struct gem5_dumps *dumps, bool not_reset,
                      struct error *error) {
    bool apportioned = profile_find_measure(profile, EVENT_STALL, REASONS[0]) != NO_INDEX;
    profile->stall_causes = apportioned ? CAUSES_APPORTIONED : CAUSES_UNKNOWN;
    const struct {
        bool applies;
        const char *text;
    } notes[] = {
        {dumps->starts_inside, "the file starts inside a dump, which is left out"},
        {dumps->open, "the file is cut short: its last dump has no end, and may lack figures"},
        {not_reset, "statistics were not reset between dumps; each region holds only its own part"},
        {apportioned,
         "stalls are an apportionment: cycles without an issue, shared out by why waves stalled"},
        {profile_find_measure(profile, EVENT_STALL, NO_ISSUE) != NO_INDEX,
         NO_ISSUE " is cycles without an issue, for which the file gives no reason"},
    };
    profile->complete = !dumps->starts_inside && !dumps->open;
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i].applies && !notes_add(&profile->notes, error, "%s", notes[i].text))
            return false;
    return true;
}

static bool read_dumps(struct profile *profile, struct gem5_dumps *dumps, struct error *error) {
    bool not_reset = false;
    while (gem5_dumps_next(dumps, error)) {
        not_reset |= dumps->not_reset;
        if (!add_dump(profile, dumps, error))
            return false;
    }
    if (dumps->failed)
        return false;
    if (profile->core_names.list.count == 0)
        return FAIL(error, "%s: %s", profile->file,
                    dumps->open || dumps->starts_inside
                        ? "the file is cut short, and no GPU compute unit's cycles are left"
                        : "these gem5 statistics have no GPU: no compute unit (CUs0, CUs1...) "
                          "counts its cycles");
    double clock = gem5_dumps_clock_ghz(dumps);
    if (isnan(profile->machine.clock_ghz))
        profile->machine.clock_ghz = clock;
    profile->counts[EVENT_STALL] = profile->counts[EVENT_EXEC];
    return gem5_formulas_define(&profile->counters, error) && builder_roll_up(profile, error) &&
           builder_sum_counters(profile, error) && add_notes(profile, dumps, not_reset, error);
}

static bool read_statistics(struct profile *profile, const struct source *source,
                            const struct load_options *options, struct error *error) {
    struct gem5_dumps dumps;
    bool ok = gem5_dumps_open(&dumps, source, &profile->counters, error);
    dumps.lines.progress = options->progress;
    ok = ok && load_context(profile, options, NULL, BUCKET_MAP, error) &&
         read_dumps(profile, &dumps, error);
    gem5_dumps_close(&dumps);
    return ok;
}

const struct importer GEM5_IMPORTER = {.source = "gem5",
                                       .format = "gem5 GPU stats.txt",
                                       .mark = "Simulation Statistics",
                                       .read = read_statistics};
