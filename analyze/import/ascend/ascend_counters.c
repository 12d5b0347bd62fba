#include "analyze/import/ascend/ascend_counters.h"

#include <stdio.h>

#include "analyze/model/builder.h"

static const char *const PIPES[ASCEND_PIPES] = {"vec",  "mac",  "scalar", "mte1",
                                                "mte2", "mte3", "fixpipe"};

static const char *const CORE_TYPES[ASCEND_CORE_TYPES] = {"AI cores", "cube cores", "vector cores"};

struct label {
    char text[64];
};

/* A column's first spelling, with a suffix. */
static struct label label(size_t type, size_t figure, const char *suffix) {
    const char *spellings = ASCEND_LAYOUT.columns[ascend_column(type, figure)].spellings;
    struct label label;
    snprintf(label.text, sizeof label.text, "%.*s%s", TEXT_SHOWN(text_first_spelling(spellings)),
             suffix);
    return label;
}

static bool define_sums(struct ascend_counters *own, struct profile *profile, size_t type,
                        const struct ascend_type_columns *header, struct error *error) {
    struct counters *counters = &profile->counters;
    uint32_t index, weight;
    if (!builder_core_type(profile, CORE_TYPES[type], &index, error))
        return false;
    own->weights[type] = profile->core_types.items[index].time;
    for (size_t i = 0; i < header->count; i++) {
        enum ascend_figure figure = header->figures[i];
        if (!counters_define(counters, label(type, figure, " sum").text, NULL,
                             &own->sums[type][figure], error) ||
            (figure < ASCEND_MEANS &&
             !counters_define(counters, label(type, figure, " weight").text, NULL, &weight, error)))
            return false;
    }
    for (; own->stored < counters->list.count; own->stored++)
        counters->list.items[own->stored].core_type = index;
    return true;
}

/* Defines a figure over the core types from `first` to before `end`, under its name on the first.
 * Gives NO_INDEX if no such core type has the figure. */
static bool define_figure(const struct ascend_counters *own, struct counters *counters,
                          size_t first, size_t end, size_t figure, uint32_t *index,
                          struct error *error) {
    struct counter_sum over = {0}, under = {0};
    for (size_t type = first; type < end; type++) {
        uint32_t sum = own->sums[type][figure];
        counter_sum_add(&over, sum, figure == ASCEND_TIME ? 1 / ASCEND_TIME_UNIT : 1);
        if (figure < ASCEND_MEANS && sum != NO_INDEX)
            counter_sum_add(&under, sum + 1, ASCEND_RATIO_UNIT);
    }
    struct label name = label(first, figure, "");
    *index = NO_INDEX;
    return over.count == 0 ||
           counters_define_formula(counters, name.text, name.text, over, under, index, error);
}

/* A pipe's weighted ratio is its busy time, and the weight is its observed time. */
static bool define_units(const struct ascend_counters *own, struct profile *profile, size_t pipe,
                         struct error *error) {
    for (size_t type = 0; type < ASCEND_CORE_TYPES; type++) {
        uint32_t sum = own->sums[type][pipe];
        if (sum == NO_INDEX)
            continue;
        struct timed_unit unit = {.core_type = profile->counters.list.items[sum].core_type,
                                  .busy = sum,
                                  .observed = sum + 1};
        if (!builder_unit(profile, text_of(PIPES[pipe]), unit, error))
            return false;
    }
    return true;
}

bool ascend_counters_define(struct ascend_counters *own, struct profile *profile,
                            const struct ascend_header *header, struct error *error) {
    struct counters *counters = &profile->counters;
    memset(own->sums, 0xFF, sizeof own->sums);
    for (size_t type = 0; type < ASCEND_CORE_TYPES; type++)
        if (header->types[type].count > 0 &&
            !define_sums(own, profile, type, &header->types[type], error))
            return false;
    uint32_t index;
    /* A name without a prefix stands for all types of core together. Their times overlap. */
    for (size_t figure = 0; figure < ASCEND_FIGURES; figure++) {
        size_t end = figure == ASCEND_TIME ? 1 : ASCEND_CORE_TYPES;
        if (!define_figure(own, counters, 0, end, figure, &index, error))
            return false;
        if (figure < ASCEND_PIPES && !define_units(own, profile, figure, error))
            return false;
        struct highlight misses = {"Instruction cache", "icache", index, 100};
        if (index != NO_INDEX && figure == ASCEND_ICACHE &&
            !ARRAY_PUSH(&counters->highlights, error, misses))
            return false;
    }
    for (size_t type = 1; type < ASCEND_CORE_TYPES; type++)
        for (size_t figure = 0; figure < ASCEND_FIGURES; figure++)
            if (!define_figure(own, counters, type, type + 1, figure, &index, error))
                return false;
    return true;
}

bool ascend_counters_add(const struct ascend_counters *own, const struct ascend_header *header,
                         const struct ascend_row *row, struct counter_values *values,
                         struct error *error) {
    for (size_t type = 0; type < ASCEND_CORE_TYPES; type++) {
        const struct ascend_type_figures *read = &row->types[type];
        if (!(read->weight > 0))
            continue;
        if (values->count == 0 && !counter_values_extend(values, own->stored, error))
            return false;
        double *weight = &values->items[own->weights[type]];
        *weight = counter_add_known(*weight, read->weight);
        for (size_t i = 0; i < header->types[type].count; i++) {
            enum ascend_figure figure = header->types[type].figures[i];
            double *sum = &values->items[own->sums[type][figure]], value = read->figures[figure];
            if (isnan(value))
                continue;
            sum[0] =
                counter_add_known(sum[0], figure < ASCEND_MEANS ? value * read->weight : value);
            if (figure < ASCEND_MEANS)
                sum[1] = counter_add_known(sum[1], read->weight);
        }
    }
    return true;
}
