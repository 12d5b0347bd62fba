#include "analyze/import/gem5/gem5_counters.h"

#include <math.h>
#include <stdio.h>

#include "analyze/import/gem5/gem5_names.h"

/* The parts of a distribution that are not counts. */
static const struct {
    const char *part;
    enum counter_rule rule;
} PARTS[] = {
    {"::min_value", COUNTER_LEAST},  {"::max_value", COUNTER_MOST},
    {"::min_bucket", COUNTER_LEAST}, {"::max_bucket", COUNTER_MOST},
    {"::bucket_size", COUNTER_MOST}, {"::mean", COUNTER_UNSUMMABLE},
    {"::stdev", COUNTER_UNSUMMABLE}, {"::gmean", COUNTER_UNSUMMABLE},
};

static struct gem5_key part_key(struct text base, const char *part) {
    struct gem5_key key;
    snprintf(key.text, sizeof key.text, "%.*s::%s", (int)base.size, base.bytes, part);
    return key;
}

/* Called for each part that is new, as a distribution's parts come one line at a time. */
static bool update_distribution(struct gem5_counters *known, struct text base,
                                struct error *error) {
    struct counters *counters = known->counters;
    struct gem5_distribution parts = {
        .samples = counters_find(counters, part_key(base, "samples").text),
        .mean = counters_find(counters, part_key(base, "mean").text),
        .deviation = counters_find(counters, part_key(base, "stdev").text),
        .least = counters_find(counters, part_key(base, "min_value").text),
        .most = counters_find(counters, part_key(base, "max_value").text),
    };
    if (parts.samples == NO_INDEX || parts.mean == NO_INDEX)
        return true;
    /* These keys have a space, so no statistic can have the same. */
    if (!counters_define(counters, part_key(base, " sum").text, NULL, &parts.sum, error) ||
        !counters_define(counters, part_key(base, " squares").text, NULL, &parts.squares, error))
        return false;
    struct counter *mean = &counters->list.items[parts.mean];
    mean->rule = COUNTER_FORMULA;
    mean->over = (struct counter_sum){1, {parts.sum}, {1}};
    mean->under = (struct counter_sum){1, {parts.samples}, {1}};
    if (parts.deviation != NO_INDEX) {
        struct counter *deviation = &counters->list.items[parts.deviation];
        deviation->rule = COUNTER_DEVIATION;
        deviation->over = (struct counter_sum){3, {parts.samples, parts.sum, parts.squares}, {0}};
    }
    for (size_t i = 0; i < known->distributions.count; i++) {
        if (known->distributions.items[i].samples == parts.samples) {
            known->distributions.items[i] = parts;
            return true;
        }
    }
    return ARRAY_PUSH(&known->distributions, error, parts);
}

static bool define(struct gem5_counters *known, const char *name, uint32_t *index,
                   struct error *error) {
    struct gem5_key key = gem5_key(text_of(name));
    if (!counters_define(known->counters, key.text, name, index, error))
        return false;
    const char *part = strstr(key.text, "::");
    for (size_t i = 0; part && i < COUNT_OF(PARTS); i++) {
        if (strcmp(part, PARTS[i].part) == 0) {
            known->counters->list.items[*index].rule = PARTS[i].rule;
            return update_distribution(known, (struct text){key.text, (size_t)(part - key.text)},
                                       error);
        }
    }
    return true;
}

bool gem5_counters_find(struct gem5_counters *known, struct text name, uint32_t *index,
                        struct error *error) {
    const struct names *spellings = &known->spellings;
    if (!names_are(spellings, ++known->last, name.bytes, name.size)) {
        if (name.size > LIMIT_STATISTIC_NAME_BYTES)
            return FAIL(error, "a statistic's name is longer than %d bytes",
                        LIMIT_STATISTIC_NAME_BYTES);
        if (!names_add(&known->spellings, 0, name.bytes, name.size, &known->last, error))
            return false;
        if (known->last == known->spelled.count &&
            !(define(known, spellings->list.items[known->last].text, index, error) &&
              ARRAY_PUSH(&known->spelled, error, *index)))
            return false;
    }
    *index = known->spelled.items[known->last];
    return true;
}

bool gem5_counters_sum_distributions(const struct gem5_counters *known,
                                     struct counter_values *values, struct error *error) {
    if (!counter_values_extend(values, known->counters->list.count, error))
        return false;
    double *value = values->items;
    for (size_t i = 0; i < known->distributions.count; i++) {
        const struct gem5_distribution *parts = &known->distributions.items[i];
        double size = value[parts->samples], mean = size == 0 ? 0 : value[parts->mean];
        double deviation = size <= 1 || parts->deviation == NO_INDEX ? 0 : value[parts->deviation];
        value[parts->sum] = size * mean;
        value[parts->squares] = (size - 1) * deviation * deviation + size * mean * mean;
        /* gem5 prints 0 for the extremes of no samples. */
        if (size == 0 && parts->least != NO_INDEX)
            value[parts->least] = NAN;
        if (size == 0 && parts->most != NO_INDEX)
            value[parts->most] = NAN;
    }
    return true;
}

void gem5_counters_release(struct gem5_counters *known) {
    names_release(&known->spellings);
    free(known->spelled.items);
    free(known->distributions.items);
}
