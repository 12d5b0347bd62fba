#include "analyze/import/nsight/nsight_counters.h"

#include "analyze/import/nsight/nsight_labels.h"

static bool is_total(struct text name) {
    return text_ends_with(name, ".sum") ||
           text_match(name, METRIC_CYCLES "|" METRIC_ACTIVE_CYCLES) ||
           text_take(&name, "smsp__pcsamp_warps_");
}

static bool define_input(struct counters *counters, const char *role, const char *name,
                         uint32_t *index, struct counter_sum *sum, struct error *error) {
    struct buffer key = {0};
    buffer_printf(&key, "%s of %s", role, name);
    bool ok = buffer_check(&key, error) &&
              counters_define(counters, buffer_text(&key), NULL, index, error);
    if (ok)
        counter_sum_add(sum, *index, 1);
    buffer_release(&key);
    return ok;
}

static bool define(struct counters *counters, const char *name, struct nsight_counter *counter,
                   struct error *error) {
    struct counter_sum over = {0}, under = {0};
    uint32_t mean;
    counter->weight = NO_INDEX;
    if (is_total(text_of(name)))
        return counters_define(counters, name, name, &counter->sum, error);
    return define_input(counters, "weighted sum", name, &counter->sum, &over, error) &&
           define_input(counters, "weight", name, &counter->weight, &under, error) &&
           counters_define_formula(counters, name, name, over, under, &mean, error);
}

static void add(struct counter_values *row, uint32_t counter, double value) {
    row->items[counter] = counter_add_known(row->items[counter], value);
}

bool nsight_counters_add(struct nsight_counters *known, struct counters *counters,
                         struct counter_values *row, const struct nsight_reader *reader,
                         struct error *error) {
    while (known->count < reader->values.count) {
        struct nsight_counter counter;
        if (!define(counters, reader->metrics.list.items[known->count].text, &counter, error) ||
            !ARRAY_PUSH(known, error, counter))
            return false;
    }
    if (!counter_values_extend(row, counters->list.count, error))
        return false;
    double calls = (double)reader->calls;
    double time = nsight_value(reader, METRIC_SECONDS "|" METRIC_CYCLES);
    double weight = calls * (time > 0 ? time : 1);
    for (size_t i = 0; i < known->count; i++) {
        struct nsight_counter counter = known->items[i];
        double value = reader->values.items[i];
        if (isnan(value))
            continue;
        add(row, counter.sum, value * (counter.weight == NO_INDEX ? calls : weight));
        if (counter.weight != NO_INDEX)
            add(row, counter.weight, weight);
    }
    return true;
}

static bool find_unit(struct profile *profile, const char *name, struct timed_unit *unit,
                      struct error *error) {
    uint32_t measure = profile_find_measure(profile, EVENT_BUSY, name);
    for (size_t i = 0; i < profile->units.count; i++) {
        *unit = profile->units.items[i];
        if (unit->measure == measure)
            return true;
    }
    struct counter_sum unused = {0};
    *unit = (struct timed_unit){0};
    return define_input(&profile->counters, "busy time", name, &unit->busy, &unused, error) &&
           define_input(&profile->counters, "observed time", name, &unit->observed, &unused,
                        error) &&
           builder_unit(profile, text_of(name), *unit, error);
}

bool nsight_counters_add_uses(struct profile *profile, struct counter_values *row,
                              const struct nsight_launch *launch, struct error *error) {
    double time = isnan(launch->cycles) ? launch->nanoseconds : launch->cycles;
    if (launch->uses.count == 0 || isnan(time))
        return true;
    uint32_t type;
    if (profile->core_types.count == 0 && !builder_core_type(profile, "GPU", &type, error))
        return false;
    for (size_t i = 0; i < launch->uses.count; i++) {
        struct timed_unit unit;
        if (!find_unit(profile, launch->uses.items[i].name, &unit, error) ||
            !counter_values_extend(row, profile->counters.list.count, error))
            return false;
        add(row, unit.busy, launch->uses.items[i].value * time * UNIT_BUSY_SCALE);
        add(row, unit.observed, time);
    }
    add(row, profile->core_types.items[0].time, time);
    return true;
}

bool nsight_counters_highlight(struct counters *counters, struct error *error) {
    static const struct {
        const char *group, *label, *metric;
        double to_percent;
    } SHOWN[] = {
        {"Each SM", "instructions per active cycle", "sm__inst_executed.avg.per_cycle_active", 0},
        {"Occupancy", "achieved", "sm__warps_active" OF_ACTIVE, 1},
        {"Occupancy", "theoretical", "sm__maximum_warps_per_active_cycle_pct", 1},
        {"Cache hits", "L1", "l1tex__t_sector_hit_rate.pct", 1},
        {"Cache hits", "L2", "lts__t_sector_hit_rate.pct", 1},
    };
    for (size_t i = 0; i < COUNT_OF(SHOWN); i++) {
        struct highlight highlight = {SHOWN[i].group, SHOWN[i].label,
                                      counters_find(counters, SHOWN[i].metric),
                                      SHOWN[i].to_percent};
        if (highlight.counter != NO_INDEX && !ARRAY_PUSH(&counters->highlights, error, highlight))
            return false;
    }
    return true;
}
