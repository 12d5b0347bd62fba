/* Counters: the figures of an input beyond cycles and amounts. A row stores only what can be added
 * up. Rates and means are formulas over those sums, so they are right for a core, a region or the
 * run, and are never averaged. analyze/metrics/rates.h gives their values. */
#pragma once

#include <math.h>

#include "base/names.h"

enum counter_rule {
    /* Stored. The rule says how two rows' values combine. */
    COUNTER_SUM,
    COUNTER_LEAST,
    COUNTER_MOST,
    COUNTER_UNSUMMABLE, /* a rate whose inputs are unknown: rows that combine two have none */
    /* Computed. */
    COUNTER_FORMULA,   /* over ÷ under; just `over` if `under` has no terms */
    COUNTER_DEVIATION, /* of a sample whose size, sum and sum of squares are the terms of `over` */
    COUNTER_AMOUNT_RATE, /* the measure `subject`, per core cycle */
    COUNTER_IN_FLIGHT,   /* the unit `subject`'s busy cycles and `over`, per core cycle */
    COUNTER_ROLE_RATIO,  /* the busy cycles of the role `subject`, per core cycle */
    COUNTER_UNIT_USE,    /* of the unit `subject`, on the cores that have it */
};

enum { COUNTER_TERMS = 3 };

#define ALL_CORE_TYPES NO_INDEX

static inline bool core_type_matches(uint32_t one, uint32_t other) {
    return one == other || one == ALL_CORE_TYPES || other == ALL_CORE_TYPES;
}

/* A weighted sum of counters. Those that a row lacks are left out; if it lacks all, it is NaN. */
struct counter_sum {
    uint32_t count;
    uint32_t terms[COUNTER_TERMS];
    double weights[COUNTER_TERMS];
};

struct counter {
    const char *name; /* as the source spells it; NULL for a hidden term of a formula */
    const char *key;  /* the same in every version of the source: match two runs by it */
    enum counter_rule rule;
    struct counter_sum over, under;
    uint32_t subject;
    uint32_t core_type; /* that it is measured on, or ALL_CORE_TYPES */
};

/* A counter that reports show by default. Those of one group follow each other. */
struct highlight {
    const char *group, *label;
    uint32_t counter;
    double to_percent; /* the factor that gives a percentage; 0 if it is not a share */
};

/* All zero is an empty set. */
struct counters {
    ARRAY(struct counter) list;
    ARRAY(struct highlight) highlights;
    struct names keys, spellings;
    size_t of_levels; /* levels have a limit of their own, so theirs do not count */
};

/* One row's stored values, by counter. NaN, or lying past the end, means that the row has none.
 * All zero is empty; give it back with free(values.items). */
struct counter_values {
    double *items;
    uint32_t count, capacity;
};

/* The counter with this key, or NO_INDEX. */
uint32_t counters_find(const struct counters *counters, const char *key);

/* Finds the counter, or adds it as a COUNTER_SUM. `name` may be NULL. Copies both texts. */
bool counters_define(struct counters *counters, const char *key, const char *name, uint32_t *index,
                     struct error *error);

/* Likewise, and makes it a COUNTER_FORMULA. */
bool counters_define_formula(struct counters *counters, const char *key, const char *name,
                             struct counter_sum over, struct counter_sum under, uint32_t *index,
                             struct error *error);

/* Does nothing if `term` is NO_INDEX. */
void counter_sum_add(struct counter_sum *sum, uint32_t term, double weight);

/* Whether the counter is shown, and its name or key matches the glob, in either case. */
bool counter_matches(const struct counter *counter, const char *glob);

/* The counters of several profiles, each key once. It borrows them. All zero is empty. */
struct counter_union {
    ARRAY(const struct counter *) list;
    struct names keys;
};

/* Adds those that match the glob or, if it is NULL, the highlights. */
bool counter_union_add(struct counter_union *chosen, const struct counters *counters,
                       const char *glob, struct error *error);
void counter_union_release(struct counter_union *chosen);

void counters_release(struct counters *counters);

/* A sum that leaves out what is not known, and is NaN only if nothing is. */
static inline double counter_add_known(double sum, double term) {
    return isnan(term) ? sum : isnan(sum) ? term : sum + term;
}

/* Two stored values as one. Either may be NaN. */
double counter_combine(enum counter_rule rule, double whole, double part);

/* What is stored. `index` may be NO_INDEX. */
static inline double counter_values_get(const struct counter_values *values, uint32_t index) {
    return index < values->count ? values->items[index] : NAN;
}

/* Makes room for the first `count` counters. */
bool counter_values_extend(struct counter_values *values, size_t count, struct error *error);

/* Combines `part` into `whole`, each counter by its rule. */
bool counter_values_add(const struct counters *counters, struct counter_values *whole,
                        const struct counter_values *part, struct error *error);
