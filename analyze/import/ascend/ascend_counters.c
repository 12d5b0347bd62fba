#include "analyze/import/ascend/ascend_counters.h"

#include <stdio.h>

#include "analyze/model/builder.h"

static const char *const PIPES[ASCEND_PIPES] = {"vec",  "mac",  "scalar", "mte1",
                                                "mte2", "mte3", "fixpipe"};

/* A side's kind of core is its number plus 1. */
static const char *const CORE_KINDS[MOST_CORE_KINDS + 1] = {NULL, "AI cores", "cube cores",
                                                            "vector cores"};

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

static bool define_sum(struct counters *counters, size_t side, size_t figure, const char *suffix,
                       uint32_t *index, struct error *error) {
    if (!counters_define(counters, label(side, figure, suffix).text, NULL, index, error))
        return false;
    counters->list.items[*index].core_kind = (uint32_t)side + 1;
    return true;
}

static bool define_sums(struct ascend_counters *own, struct profile *profile,
                        const struct ascend_plan *plan, struct error *error) {
    struct counters *counters = &profile->counters;
    struct counter_sum all_weights = {0};
    memset(own->sums, 0xFF, sizeof own->sums);
    for (size_t side = 0; side < ASCEND_SIDES; side++) {
        if (plan->sides[side].count == 0)
            continue;
        if (!define_sum(counters, side, ASCEND_CYCLES, " weight", &own->weights[side], error))
            return false;
        counter_sum_add(&all_weights, own->weights[side], 1);
        for (size_t i = 0; i < plan->sides[side].count; i++) {
            enum ascend_figure figure = plan->sides[side].figures[i];
            uint32_t next;
            if (!define_sum(counters, side, figure, " sum", &own->sums[side][figure], error) ||
                (figure < ASCEND_MEANS &&
                 !define_sum(counters, side, figure, " weight", &next, error)))
                return false;
        }
    }
    own->stored = counters->list.count;
    return counters_define_formula(counters, "weight", NULL, all_weights, (struct counter_sum){0},
                                   &profile->weight, error);
}

/* A figure over the sides from `first` to before `end`, under its name on the first. With
 * `as_busy`, a ratio is left multiplied by its weight. NO_INDEX if no such side has the figure. */
static bool define_figure(const struct ascend_counters *own, struct counters *counters,
                          size_t first, size_t end, size_t figure, bool as_busy, uint32_t *index,
                          struct error *error) {
    bool is_mean = figure < ASCEND_MEANS && !as_busy;
    double scale = as_busy                 ? 1 / ASCEND_RATIO_UNIT
                   : figure == ASCEND_TIME ? 1 / ASCEND_TIME_UNIT
                                           : 1;
    struct counter_sum over = {0}, under = {0};
    for (size_t side = first; side < end; side++) {
        uint32_t sum = own->sums[side][figure];
        counter_sum_add(&over, sum, scale);
        if (is_mean && sum != NO_INDEX)
            counter_sum_add(&under, sum + 1, ASCEND_RATIO_UNIT);
    }
    struct label name = label(first, figure, as_busy ? " busy" : "");
    *index = NO_INDEX;
    return over.count == 0 ||
           counters_define_formula(counters, name.text, as_busy ? NULL : name.text, over, under,
                                   index, error);
}

static bool define_pipe(const struct ascend_counters *own, struct profile *profile, size_t pipe,
                        uint32_t ratio, struct error *error) {
    uint32_t measure, busy;
    if (!define_figure(own, &profile->counters, 0, ASCEND_SIDES, pipe, true, &busy, error) ||
        !builder_measure(profile, EVENT_BUSY, text_of(PIPES[pipe]), &measure, error))
        return false;
    profile->measures.items[measure].ratio = ratio;
    profile->measures.items[measure].busy = busy;
    return true;
}

bool ascend_counters_define(struct ascend_counters *own, struct profile *profile,
                            const struct ascend_plan *plan, struct error *error) {
    struct counters *counters = &profile->counters;
    profile->core_kinds = CORE_KINDS;
    if (!define_sums(own, profile, plan, error))
        return false;
    uint32_t index;
    /* A name without a prefix stands for all kinds of core together. Their times overlap. */
    for (size_t figure = 0; figure < ASCEND_FIGURES; figure++) {
        size_t end = figure == ASCEND_TIME ? 1 : ASCEND_SIDES;
        if (!define_figure(own, counters, 0, end, figure, false, &index, error))
            return false;
        if (index != NO_INDEX && figure < ASCEND_PIPES &&
            !define_pipe(own, profile, figure, index, error))
            return false;
        struct highlight misses = {"Instruction cache", "icache", index, 100};
        if (index != NO_INDEX && figure == ASCEND_ICACHE &&
            !ARRAY_PUSH(&counters->highlights, error, misses))
            return false;
    }
    for (size_t side = 1; side < ASCEND_SIDES; side++)
        for (size_t figure = 0; figure < ASCEND_FIGURES; figure++)
            if (!define_figure(own, counters, side, side + 1, figure, false, &index, error))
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
