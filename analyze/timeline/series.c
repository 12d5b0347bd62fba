#include "analyze/timeline/series.h"

#include <stdio.h>

#include "analyze/timeline/task_styles.h"

#include <math.h>

#include "analyze/metrics/mac_mix.h"

/* How many MACs of no stated type take as long as one that this measure counts; NaN if a peak is
 * not known. */
static double mac_cost(const struct profile *profile, const struct measure *measure) {
    const char *type = mac_mix_type_of(measure);
    return type ? profile->machine.macs_per_cycle / machine_mac_peak(&profile->machine, type) : 1;
}

/* Sums cannot be negative, so the gauge has no peak if some type is faster than plain MACs. */
static double mac_gauge_peak(const struct profile *profile) {
    for (size_t i = 0; i < profile->measures.count; i++)
        if (!(mac_cost(profile, &profile->measures.items[i]) >= 1))
            return NAN;
    return profile->machine.macs_per_cycle;
}

struct gauge_style gauge_style(const struct profile *profile, enum gauge gauge) {
    const struct machine *machine = &profile->machine;
    const struct gauge_style styles[GAUGES] = {
        [GAUGE_LOADS] = {AMOUNT_EXT_LOAD_BYTES, "External loads", "GB/s", machine->clock_ghz},
        [GAUGE_STORES] = {AMOUNT_EXT_STORE_BYTES, "External stores", "GB/s", machine->clock_ghz},
        [GAUGE_MACS] = {AMOUNT_MACS, "MAC use", "% of peak", 100 / machine->macs_per_cycle},
    };
    struct gauge_style style = styles[gauge];
    if (!isfinite(style.scale) || (gauge == GAUGE_MACS && isnan(mac_gauge_peak(profile)))) {
        style.unit = gauge == GAUGE_MACS ? "MACs/cycle" : "bytes/cycle";
        style.scale = 1;
    }
    return style;
}

static const char *bucket_name(const struct profile *profile, enum bucket bucket) {
    for (size_t kind = 0; events_are_tasks(profile) && kind < TASK_KINDS; kind++)
        if (TASK_STYLES[kind].bucket == bucket)
            return TASK_STYLES[kind].name;
    return BUCKET_NAMES[bucket];
}

struct number_text length_text(const struct profile *profile, uint64_t cycles) {
    if (events_are_tasks(profile))
        return number_seconds((double)cycles / 1e9);
    struct number_text text;
    snprintf(text.text, sizeof text.text, "%.30s cycle%s", number_unsigned(cycles).text,
             cycles == 1 ? "" : "s");
    return text;
}

const char *label_name(const struct profile *profile, uint32_t label) {
    static const char *const ROLE_LABELS[ROLES] = {
        [ROLE_INBOUND] = "inbound units", [ROLE_OUTBOUND] = "outbound units",
        [ROLE_MAC] = "MAC units",         [ROLE_VECTOR] = "vector units",
        [ROLE_OTHER] = "other units",
    };
    if (label >= FIRST_MEASURE_LABEL)
        return profile->measures.items[label - FIRST_MEASURE_LABEL].name;
    return label >= FIRST_ROLE_LABEL ? ROLE_LABELS[label - FIRST_ROLE_LABEL]
                                     : bucket_name(profile, label);
}

const char *label_category(const struct profile *profile, uint32_t label) {
    if (label < FIRST_MEASURE_LABEL)
        return label < BUCKETS ? bucket_name(profile, label) : "busy";
    const struct measure *measure = &profile->measures.items[label - FIRST_MEASURE_LABEL];
    return measure->kind == EVENT_BUSY ? "busy" : bucket_name(profile, measure->meaning.bucket);
}

const char *label_kind(const struct profile *profile, uint32_t label) {
    if (label < FIRST_MEASURE_LABEL)
        return NULL;
    enum event_kind kind = profile->measures.items[label - FIRST_MEASURE_LABEL].kind;
    return kind <= EVENT_STALL ? EVENT_KIND_NAMES[kind] : NULL;
}

static size_t unit_series(struct series *series, uint32_t label) {
    size_t index = FIRST_UNIT_SERIES;
    while (index < series->count && series->labels[index] != label)
        index++;
    series->labels[index] = label;
    series->count = MAX(series->count, index + 1);
    return index;
}

static size_t series_of(struct series *series, const struct profile *profile, uint32_t index) {
    const struct measure *measure = &profile->measures.items[index];
    if (measure->kind == EVENT_BUSY)
        return unit_series(series, series->by_role ? FIRST_ROLE_LABEL + measure->meaning.role
                                                   : FIRST_MEASURE_LABEL + index);
    return measure->kind == EVENT_AMOUNT ? NO_SERIES : (size_t)measure->meaning.bucket;
}

/* Typed MACs are among the plain ones already, and add only the further time that they take. */
static void assign_gauges(struct series *series, const struct profile *profile) {
    for (enum gauge gauge = 0; gauge < (int)GAUGES; gauge++) {
        uint32_t amount =
            profile_find_measure(profile, EVENT_AMOUNT, gauge_style(profile, gauge).amount);
        if (amount == NO_INDEX)
            continue;
        series->of_measure[amount] = (uint8_t)(FIRST_GAUGE_SERIES + gauge);
        series->weights[amount] = 1;
    }
    if (isnan(mac_gauge_peak(profile)))
        return;
    bool has_plain = profile_find_measure(profile, EVENT_AMOUNT, AMOUNT_MACS) != NO_INDEX;
    for (size_t i = 0; i < profile->measures.count; i++) {
        if (mac_mix_type_of(&profile->measures.items[i])) {
            series->of_measure[i] = FIRST_GAUGE_SERIES + GAUGE_MACS;
            series->weights[i] = mac_cost(profile, &profile->measures.items[i]) - has_plain;
        }
    }
}

static bool measure_is_own_amount(const struct measure *measure) {
    static const char *const UNDERSTOOD[] = {
        AMOUNT_MACS,           AMOUNT_VECTOR_OPS,      AMOUNT_INSTRUCTIONS,
        AMOUNT_EXT_LOAD_BYTES, AMOUNT_EXT_STORE_BYTES, AMOUNT_EXT_BYTES,
        AMOUNT_L2_LOAD_BYTES,  AMOUNT_L2_STORE_BYTES,  AMOUNT_OCM_LOAD_BYTES,
        AMOUNT_OCM_STORE_BYTES};
    for (size_t i = 0; i < COUNT_OF(UNDERSTOOD); i++)
        if (strcmp(measure->name, UNDERSTOOD[i]) == 0)
            return false;
    return measure->kind == EVENT_AMOUNT && !mac_mix_type_of(measure);
}

static void assign_own_amounts(struct series *series, const struct profile *profile, size_t most) {
    series->first_own = series->count;
    for (uint32_t i = 0; i < profile->measures.count; i++) {
        if (!measure_is_own_amount(&profile->measures.items[i]))
            continue;
        if (series->count - series->first_own == most) {
            series->own_left_out++;
            continue;
        }
        series->labels[series->count] = FIRST_MEASURE_LABEL + i;
        series->weights[i] = 1;
        series->of_measure[i] = (uint8_t)series->count++;
    }
}

bool series_init(struct series *series, const struct profile *profile, size_t most_units,
                 struct error *error) {
    *series = (struct series){.of_measure = allocate(profile->measures.count, 1, error),
                              .weights =
                                  allocate(profile->measures.count, sizeof *series->weights, error),
                              .count = FIRST_UNIT_SERIES};
    if (!series->of_measure || !series->weights)
        return false;
    for (size_t i = 0; i < profile->measures.count; i++)
        series->units += profile->measures.items[i].kind == EVENT_BUSY;
    series->by_role = series->units > MIN(MAX(most_units, ROLES), MOST_UNIT_SERIES);
    for (uint32_t i = 0; i < profile->measures.count; i++)
        series->of_measure[i] = (uint8_t)series_of(series, profile, i);
    assign_gauges(series, profile);
    assign_own_amounts(series, profile, MIN(most_units, MOST_OWN_SERIES));
    bool used[NO_SERIES + 1] = {[NO_SERIES] = true};
    for (uint32_t i = 0; i < profile->measures.count; i++) {
        size_t index = series->of_measure[i];
        series->used += !used[index];
        used[index] = true;
    }
    return true;
}
