#include "analyze/import/ascend/ascend_counters.h"

#include <stdio.h>

#include "analyze/model/builder.h"

static const char *const PIPES[ASCEND_PIPES] = {"vec",  "mac",  "scalar", "mte1",
                                                "mte2", "mte3", "fixpipe"};

static const char *const CORE_TYPES[ASCEND_SIDES] = {"AI cores", "cube cores", "vector cores"};

struct label {
    char text[64];
};

/* A column's first spelling, with a suffix. */
static struct label label(size_t side, size_t figure, const char *suffix) {
    const char *spellings = ASCEND_LAYOUT.columns[ascend_column(side, figure)].spellings;
    struct label label;
    snprintf(label.text, sizeof label.text, "%.*s%s", TEXT_SHOWN(text_first_spelling(spellings)),
             suffix);
    return label;
}

static bool define_sums(struct ascend_counters *own, struct profile *profile, size_t side,
                        const struct ascend_side_plan *plan, struct error *error) {
    struct counters *counters = &profile->counters;
    uint32_t type, weight;
    if (!builder_core_type(profile, CORE_TYPES[side], &type, error))
        return false;
    own->weights[side] = profile->core_types.items[type].time;
    for (size_t i = 0; i < plan->count; i++) {
        enum ascend_figure figure = plan->figures[i];
        if (!counters_define(counters, label(side, figure, " sum").text, NULL,
                             &own->sums[side][figure], error) ||
            (figure < ASCEND_MEANS &&
             !counters_define(counters, label(side, figure, " weight").text, NULL, &weight, error)))
            return false;
    }
    for (; own->stored < counters->list.count; own->stored++)
        counters->list.items[own->stored].core_type = type;
    return true;
}

/* Defines a figure over the sides from `first` to before `end`, under its name on the first.
 * Gives NO_INDEX if no such side has the figure. */
static bool define_figure(const struct ascend_counters *own, struct counters *counters,
                          size_t first, size_t end, size_t figure, uint32_t *index,
                          struct error *error) {
    struct counter_sum over = {0}, under = {0};
    for (size_t side = first; side < end; side++) {
        uint32_t sum = own->sums[side][figure];
        counter_sum_add(&over, sum, figure == ASCEND_TIME ? 1 / ASCEND_TIME_UNIT : 1);
        if (figure < ASCEND_MEANS && sum != NO_INDEX)
            counter_sum_add(&under, sum + 1, ASCEND_RATIO_UNIT);
    }
    struct label name = label(first, figure, "");
    *index = NO_INDEX;
    return over.count == 0 ||
           counters_define_formula(counters, name.text, name.text, over, under, index, error);
}

/* A pipe's weighted ratio is its busy time, and the weight is the time for which it was observed.
 */
static bool define_units(const struct ascend_counters *own, struct profile *profile, size_t pipe,
                         struct error *error) {
    for (size_t side = 0; side < ASCEND_SIDES; side++) {
        uint32_t sum = own->sums[side][pipe];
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
                            const struct ascend_plan *plan, struct error *error) {
    struct counters *counters = &profile->counters;
    memset(own->sums, 0xFF, sizeof own->sums);
    for (size_t side = 0; side < ASCEND_SIDES; side++)
        if (plan->sides[side].count > 0 &&
            !define_sums(own, profile, side, &plan->sides[side], error))
            return false;
    uint32_t index;
    /* A name without a prefix stands for all kinds of core together. Their times overlap. */
    for (size_t figure = 0; figure < ASCEND_FIGURES; figure++) {
        size_t end = figure == ASCEND_TIME ? 1 : ASCEND_SIDES;
        if (!define_figure(own, counters, 0, end, figure, &index, error))
            return false;
        if (figure < ASCEND_PIPES && !define_units(own, profile, figure, error))
            return false;
        if (figure < ASCEND_PIPES && index != NO_INDEX)                         /* OLD */
            profile->measures.items[profile->measures.count - 1].ratio = index; /* OLD */
        struct highlight misses = {"Instruction cache", "icache", index, 100};
        if (index != NO_INDEX && figure == ASCEND_ICACHE &&
            !ARRAY_PUSH(&counters->highlights, error, misses))
            return false;
    }
    for (size_t side = 1; side < ASCEND_SIDES; side++)
        for (size_t figure = 0; figure < ASCEND_FIGURES; figure++)
            if (!define_figure(own, counters, side, side + 1, figure, &index, error))
                return false;
    return true;
}

bool ascend_counters_add(const struct ascend_counters *own, const struct ascend_plan *plan,
                         const struct ascend_row *row, struct counter_values *values,
                         struct error *error) {
    for (size_t side = 0; side < ASCEND_SIDES; side++) {
        const struct ascend_side *read = &row->sides[side];
        if (!(read->weight > 0))
            continue;
        if (values->count == 0 && !counter_values_extend(values, own->stored, error))
            return false;
        double *weight = &values->items[own->weights[side]];
        *weight = counter_add_known(*weight, read->weight);
        for (size_t i = 0; i < plan->sides[side].count; i++) {
            enum ascend_figure figure = plan->sides[side].figures[i];
            double *sum = &values->items[own->sums[side][figure]], value = read->figures[figure];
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
