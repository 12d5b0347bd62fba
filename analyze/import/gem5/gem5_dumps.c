#include "analyze/import/gem5/gem5_dumps.h"

#include <inttypes.h>
#include <math.h>

#include "analyze/import/gem5/gem5_lines.h"
#include "analyze/import/gem5/gem5_names.h"
#include "format/machine/machine.h"

bool gem5_dumps_open(struct gem5_dumps *dumps, const struct source *source,
                     struct counters *counters, struct error *error) {
    *dumps = (struct gem5_dumps){
        .known.counters = counters, .unit = NO_INDEX, .ticks = {NAN, NAN, NAN, NAN, NAN}};
    bool ok = lines_open(&dumps->lines, source, error);
    dumps->lines.drops_colours = true;
    return ok;
}

static bool fail_dump(const struct gem5_dumps *dumps, const char *cause, struct error *error) {
    return FAIL(error, "%s:%" PRIu64 ": %s", dumps->lines.source->name, dumps->line, cause);
}

#define SECOND_RUN "a second run starts with this dump; give each run its own file"

/* A dump starts where its predecessor ended or later, unless both count from the same reset. */
static bool check_dump_order(struct gem5_dumps *dumps, struct gem5_ticks before,
                             struct error *error) {
    double start = dumps->ticks.final - dumps->ticks.since_reset;
    double start_before = before.final - before.since_reset;
    dumps->not_reset = start == start_before;
    if (dumps->number == 1)
        return true;
    if (isnan(start) || isnan(start_before))
        return fail_dump(dumps,
                         "without simTicks and finalTick in every dump, there is no telling "
                         "whether this one includes the one before",
                         error);
    if (dumps->not_reset && dumps->ticks.host_seconds < before.host_seconds)
        return fail_dump(dumps, SECOND_RUN, error);
    return (dumps->not_reset ? dumps->ticks.final : start) >= before.final ||
           fail_dump(dumps, SECOND_RUN, error);
}

/* What a counter did in one dump, from its values since the reset. */
static double own_value(enum counter_rule rule, double now, double before) {
    if (isnan(before))
        return now;
    if (rule == COUNTER_SUM)
        return now - before;
    /* A minimum or maximum is this dump's only if it has changed. */
    return (rule == COUNTER_LEAST || rule == COUNTER_MOST) && now != before ? now : NAN;
}

/* Until a reset, a distribution only gains samples, and its extremes only move apart. */
static bool has_shrunk(const struct counter *counter, double now, double before) {
    if (now > before)
        return text_ends_with(text_of(counter->key), "::min_value");
    return now < before && (text_ends_with(text_of(counter->key), "::max_value") ||
                            text_ends_with(text_of(counter->key), "::samples"));
}

static bool subtract_earlier_dumps(struct gem5_dumps *dumps, struct gem5_unit *unit,
                                   struct error *error) {
    const struct counters *counters = dumps->known.counters;
    if (!dumps->not_reset)
        unit->since_reset.count = 0;
    /* A run keeps its units, so a whole dump that lacks one is of another machine. */
    if (unit->values.count == 0)
        return unit->since_reset.count == 0 || dumps->open || fail_dump(dumps, SECOND_RUN, error);
    if (!gem5_counters_sum_distributions(&dumps->known, &unit->values, error) ||
        !counter_values_extend(&unit->since_reset, unit->values.count, error))
        return false;
    for (size_t i = 0; i < unit->values.count; i++) {
        double now = unit->values.items[i];
        if (has_shrunk(&counters->list.items[i], now, unit->since_reset.items[i]))
            return fail_dump(dumps, SECOND_RUN, error);
        unit->values.items[i] =
            own_value(counters->list.items[i].rule, now, unit->since_reset.items[i]);
        if (!isnan(now))
            unit->since_reset.items[i] = now;
    }
    static const char *const GROWING[] = {"totalCycles", "numInstrExecuted", "completedWfs",
                                          "ExecStage.numCyclesWithInstrIssued",
                                          "ExecStage.numCyclesWithNoIssue"};
    for (size_t i = 0; dumps->not_reset && i < COUNT_OF(GROWING); i++)
        if (counter_values_get(&unit->values, gem5_find(counters, GROWING[i])) < 0)
            return fail_dump(dumps, SECOND_RUN, error);
    return true;
}

static bool read_dump(struct gem5_dumps *dumps, bool *found, struct error *error) {
    struct gem5_ticks before = dumps->ticks;
    dumps->ticks.since_reset = dumps->ticks.final = dumps->ticks.active =
        dumps->ticks.host_seconds = NAN;
    for (size_t i = 0; i < dumps->units.count; i++)
        dumps->units.items[i].values.count = 0;
    while ((!*found || dumps->open) && lines_next(&dumps->lines, error)) {
        if (!gem5_lines_read(dumps, error))
            return false;
        *found |= dumps->open;
    }
    if (dumps->lines.failed || !*found)
        return !dumps->lines.failed;
    if (!gem5_lines_check_size(dumps, error))
        return FAIL_AT(error, "%s", dumps->lines.source->name);
    dumps->number++;
    bool is_stub = dumps->open && isnan(dumps->ticks.final - dumps->ticks.since_reset);
    if (!is_stub && !check_dump_order(dumps, before, error))
        return false;
    dumps->active_ticks =
        own_value(COUNTER_SUM, dumps->ticks.active, dumps->not_reset ? before.active : NAN);
    if (dumps->active_ticks < 0)
        return fail_dump(dumps, SECOND_RUN, error);
    for (size_t i = 0; i < dumps->units.count; i++)
        if (!subtract_earlier_dumps(dumps, &dumps->units.items[i], error))
            return false;
    return true;
}

bool gem5_dumps_next(struct gem5_dumps *dumps, struct error *error) {
    bool found = false;
    dumps->failed = !read_dump(dumps, &found, error);
    return found && !dumps->failed;
}

double gem5_dumps_clock_ticks(const struct gem5_dumps *dumps) {
    double ticks = NAN;
    for (size_t i = 0; i < dumps->units.count; i++) {
        const char *unit = dumps->unit_names.list.items[i].text;
        size_t size = (size_t)(strrchr(unit, '.') - unit);
        uint32_t owner = names_find(&dumps->clock_owners, 0, unit, size);
        /* A full-system GPU has no clock of its own, and runs on the system's. */
        if (owner == NO_INDEX)
            owner = names_find(&dumps->clock_owners, 0, unit, strcspn(unit, "."));
        if (owner == NO_INDEX || (i > 0 && dumps->clocks.items[owner] != ticks))
            return NAN;
        ticks = dumps->clocks.items[owner];
    }
    return ticks;
}

double gem5_dumps_clock_ghz(const struct gem5_dumps *dumps) {
    double ghz = dumps->ticks.per_second / gem5_dumps_clock_ticks(dumps) / 1e9;
    return ghz >= MACHINE_LEAST_GHZ && ghz <= LIMIT_CLOCK_GHZ ? ghz : NAN;
}

void gem5_dumps_close(struct gem5_dumps *dumps) {
    for (size_t i = 0; i < dumps->units.count; i++) {
        free(dumps->units.items[i].values.items);
        free(dumps->units.items[i].since_reset.items);
    }
    free(dumps->units.items);
    buffer_release(&dumps->message);
    free(dumps->clocks.items);
    names_release(&dumps->unit_names);
    names_release(&dumps->clock_owners);
    gem5_counters_release(&dumps->known);
    lines_close(&dumps->lines);
}
