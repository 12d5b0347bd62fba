#include "analyze/metrics/rates.h"

#include <stdio.h>

#include "base/limits.h"

static double sum_value(const struct profile *profile, const struct row *row,
                        const struct counter_sum *sum, uint32_t core_type) {
    double total = NAN;
    for (uint32_t i = 0; i < sum->count; i++)
        total = counter_add_known(
            total, sum->weights[i] * rates_counter_on(profile, row, sum->terms[i], core_type));
    return total;
}

static double deviation(const struct profile *profile, const struct row *row,
                        const uint32_t *terms) {
    double size = rates_counter(profile, row, terms[0]);
    double sum = rates_counter(profile, row, terms[1]);
    double squares = rates_counter(profile, row, terms[2]);
    double spread = squares - sum * sum / size;
    /* A spread this small is a rounding error. */
    return sqrt((spread < 1e-14 * squares ? 0 : spread) / (size - 1));
}

static double per_core_cycle(const struct row *row, double count) {
    return row->core_cycles > 0 ? count / (double)row->core_cycles : NAN;
}

static double compute(const struct profile *profile, const struct row *row, uint32_t index,
                      uint32_t core_type) {
    const struct counter *counter = &profile->counters.list.items[index];
    if (!core_type_matches(core_type, counter->core_type))
        return NAN;
    switch (counter->rule) {
    case COUNTER_FORMULA:
        return sum_value(profile, row, &counter->over, core_type) /
               (counter->under.count ? sum_value(profile, row, &counter->under, core_type) : 1);
    case COUNTER_DEVIATION:
        return deviation(profile, row, counter->over.terms);
    case COUNTER_AMOUNT_RATE:
        return per_core_cycle(row, (double)tallies_get(&row->tallies, counter->subject));
    case COUNTER_IN_FLIGHT:
        return rates_use(profile, row, counter->subject) +
               per_core_cycle(row, fmax(sum_value(profile, row, &counter->over, core_type), 0));
    case COUNTER_ROLE_RATIO:
        return row->outlived ? NAN
                             : per_core_cycle(row, rates_role_busy(profile, row, counter->subject));
    case COUNTER_UNIT_USE:
        return units_use_on(profile, row, counter->subject, core_type);
    default:
        return counter_values_get(&row->counters, index);
    }
}

double rates_counter_on(const struct profile *profile, const struct row *row, uint32_t counter,
                        uint32_t core_type) {
    double value = compute(profile, row, counter, core_type);
    return isfinite(value) ? value : NAN;
}

double rates_by_key(const struct profile *profile, const struct row *row, const char *key) {
    uint32_t counter = counters_find(&profile->counters, key);
    return counter == NO_INDEX ? NAN : rates_counter(profile, row, counter);
}

static bool define(struct counters *counters, const char *name, enum counter_rule rule,
                   uint32_t subject, struct highlight highlight, struct error *error) {
    if (!counters_define(counters, name, name, &highlight.counter, error))
        return false;
    counters->list.items[highlight.counter].rule = rule;
    counters->list.items[highlight.counter].subject = subject;
    return ARRAY_PUSH(&counters->highlights, error, highlight);
}

bool rates_define_in_flight(struct profile *profile, uint32_t unit, uint32_t *overlap,
                            struct error *error) {
    struct counters *counters = &profile->counters;
    const char *name = profile->measures.items[unit].name;
    char key[LIMIT_NAME_BYTES + sizeof "in_flight."];
    snprintf(key, sizeof key, "overlap.%s", name);
    if ((*overlap = counters_find(counters, key)) != NO_INDEX)
        return true;
    if (!counters_define(counters, key, NULL, overlap, error))
        return false;
    snprintf(key, sizeof key, "in_flight.%s", name);
    struct highlight highlight = {.group = "Mean in flight", .label = name};
    if (!define(counters, key, COUNTER_IN_FLIGHT, unit, highlight, error))
        return false;
    counter_sum_add(&counters->list.items[counters->list.count - 1].over, *overlap, 1);
    return true;
}

/* As a vendor's profiler names them, such as mte2_ratio. */
static bool define_pipe_ratios(struct profile *profile, struct error *error) {
    for (uint32_t i = 0; i < profile->measures.count; i++) {
        const struct measure *pipe = &profile->measures.items[i];
        struct highlight highlight = {
            .group = "Pipe ratios", .label = pipe->name, .to_percent = 100};
        char key[LIMIT_NAME_BYTES + sizeof "_ratio"];
        snprintf(key, sizeof key, "%s_ratio", pipe->name);
        if (pipe->kind == EVENT_BUSY &&
            !define(&profile->counters, key, COUNTER_UNIT_USE, i, highlight, error))
            return false;
    }
    return true;
}

bool rates_define(struct profile *profile, struct error *error) {
    static const struct {
        const char *name, *label, *amount;
    } RATES[] = {{"ipc", "instructions (IPC)", AMOUNT_INSTRUCTIONS},
                 {"vpc", "vector operations (VPC)", AMOUNT_VECTOR_OPS}};
    static const char *const RATIOS[] = {[ROLE_INBOUND] = "inbound_ratio",
                                         [ROLE_OUTBOUND] = "outbound_ratio",
                                         [ROLE_MAC] = "mac_ratio",
                                         [ROLE_VECTOR] = "vec_ratio"};
    for (size_t i = 0; i < COUNT_OF(RATES) && !profile->estimates_work; i++) {
        uint32_t amount = profile_find_measure(profile, EVENT_AMOUNT, RATES[i].amount);
        struct highlight highlight = {.group = "Per core cycle", .label = RATES[i].label};
        if (amount != NO_INDEX && !define(&profile->counters, RATES[i].name, COUNTER_AMOUNT_RATE,
                                          amount, highlight, error))
            return false;
    }
    if (profile->numbers_core_types)
        return define_pipe_ratios(profile, error);
    /* An input that states pipe ratios has its own counters for them. */
    for (uint32_t role = 0; role < COUNT_OF(RATIOS) && profile->units.count == 0; role++) {
        struct highlight highlight = {
            .group = "Pipe ratios", .label = ROLE_NAMES[role], .to_percent = 100};
        if (profile->has_role[role] &&
            !define(&profile->counters, RATIOS[role], COUNTER_ROLE_RATIO, role, highlight, error))
            return false;
    }
    return true;
}
