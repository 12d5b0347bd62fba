#include "analyze/model/counters.h"

#include <fnmatch.h>
#include <string.h>

#include "base/limits.h"

uint32_t counters_find(const struct counters *counters, const char *key) {
    return names_find(&counters->keys, 0, key, strlen(key));
}

bool counters_define(struct counters *counters, const char *key, const char *name, uint32_t *index,
                     struct error *error) {
    *index = counters_find(counters, key);
    if (*index != NO_INDEX)
        return true;
    if (counters->list.count == LIMIT_COUNTERS + counters->of_levels)
        return FAIL(error, "more than the limit of %d different counters", LIMIT_COUNTERS);
    uint32_t spelling = 0;
    if ((name && !names_add(&counters->spellings, 0, name, strlen(name), &spelling, error)) ||
        !names_add(&counters->keys, 0, key, strlen(key), index, error))
        return false;
    struct counter counter = {.name = name ? counters->spellings.list.items[spelling].text : NULL,
                              .key = counters->keys.list.items[*index].text,
                              .core_type = ALL_CORE_TYPES};
    return ARRAY_PUSH(&counters->list, error, counter);
}

bool counters_define_formula(struct counters *counters, const char *key, const char *name,
                             struct counter_sum over, struct counter_sum under, uint32_t *index,
                             struct error *error) {
    if (!counters_define(counters, key, name, index, error))
        return false;
    struct counter *counter = &counters->list.items[*index];
    counter->rule = COUNTER_FORMULA;
    counter->over = over;
    counter->under = under;
    return true;
}

void counter_sum_add(struct counter_sum *sum, uint32_t term, double weight) {
    if (term == NO_INDEX)
        return;
    sum->terms[sum->count] = term;
    sum->weights[sum->count++] = weight;
}

bool counter_matches(const struct counter *counter, const char *glob) {
    return counter->name && (fnmatch(glob, counter->name, FNM_CASEFOLD) == 0 ||
                             fnmatch(glob, counter->key, FNM_CASEFOLD) == 0);
}

bool counter_union_add(struct counter_union *chosen, const struct counters *counters,
                       const char *glob, struct error *error) {
    for (size_t i = 0; i < (glob ? counters->list.count : counters->highlights.count); i++) {
        const struct counter *counter =
            &counters->list.items[glob ? i : counters->highlights.items[i].counter];
        uint32_t index;
        if (glob && !counter_matches(counter, glob))
            continue;
        if (!names_add(&chosen->keys, 0, counter->key, strlen(counter->key), &index, error) ||
            (index == chosen->list.count && !ARRAY_PUSH(&chosen->list, error, counter)))
            return false;
    }
    return true;
}

void counter_union_release(struct counter_union *chosen) {
    free(chosen->list.items);
    names_release(&chosen->keys);
}

void counters_release(struct counters *counters) {
    free(counters->list.items);
    free(counters->highlights.items);
    names_release(&counters->keys);
    names_release(&counters->spellings);
    *counters = (struct counters){0};
}

bool counter_values_extend(struct counter_values *values, size_t count, struct error *error) {
    size_t capacity = values->capacity;
    if (count > capacity &&
        !array_grow(&values->items, &capacity, count, sizeof *values->items, error))
        return false;
    values->capacity = (uint32_t)capacity;
    while (values->count < count)
        values->items[values->count++] = NAN;
    return true;
}

double counter_combine(enum counter_rule rule, double whole, double part) {
    if (isnan(whole) || isnan(part))
        return isnan(whole) ? part : whole;
    switch (rule) {
    case COUNTER_SUM:
        return whole + part;
    case COUNTER_LEAST:
        return MIN(whole, part);
    case COUNTER_MOST:
        return MAX(whole, part);
    default:
        return INFINITY; /* unknown; a NaN would be replaced by the next value */
    }
}

bool counter_values_add(const struct counters *counters, struct counter_values *whole,
                        const struct counter_values *part, struct error *error) {
    if (!counter_values_extend(whole, part->count, error))
        return false;
    for (size_t i = 0; i < part->count; i++)
        whole->items[i] =
            counter_combine(counters->list.items[i].rule, whole->items[i], part->items[i]);
    return true;
}
