#include "analyze/model/levels.h"

#include <stdio.h>
#include <string.h>

static bool define(struct counters *counters, const char *figure, size_t level, uint32_t *counter,
                   struct error *error) {
    char key[48];
    snprintf(key, sizeof key, "level %zu %s", level, figure);
    counters->of_levels++;
    return counters_define(counters, key, NULL, counter, error);
}

bool levels_define(struct levels *levels, struct counters *counters, const char *name,
                   struct error *error) {
    struct profile_level level = {.name = name};
    if (!define(counters, "area", levels->count, &level.area, error) ||
        !define(counters, "cycles", levels->count, &level.cycles, error) ||
        !define(counters, "most", levels->count, &level.most, error))
        return false;
    counters->list.items[level.most].rule = COUNTER_MOST;
    return ARRAY_PUSH(levels, error, level);
}

const struct profile_level *levels_find(const struct levels *levels, const char *name) {
    for (size_t i = 0; i < levels->count; i++)
        if (strcmp(levels->items[i].name, name) == 0)
            return &levels->items[i];
    return NULL;
}

bool level_add(const struct profile_level *level, struct counter_values *values,
               struct level_sum sum, struct error *error) {
    if (!counter_values_extend(values, level->most + 1, error))
        return false;
    double *items = values->items;
    items[level->area] = counter_add_known(items[level->area], sum.area);
    items[level->cycles] = counter_add_known(items[level->cycles], sum.cycles);
    items[level->most] = fmax(items[level->most], sum.most);
    return true;
}

double level_mean(const struct profile_level *level, const struct counter_values *values) {
    double cycles = level ? counter_values_get(values, level->cycles) : 0;
    return level && cycles > 0 ? counter_values_get(values, level->area) / cycles : NAN;
}

double level_most(const struct profile_level *level, const struct counter_values *values) {
    return level ? counter_values_get(values, level->most) : NAN;
}
