/* Sums by measure. Most rows use few of a profile's measures, so only those are kept. */
#pragma once

#include <stdint.h>

#include "base/error.h"

struct tally {
    int64_t value; /* above 0 */
    uint32_t measure;
};

/* In order of measure. All zero is empty; give it back with free(tallies.items). */
struct tallies {
    struct tally *items;
    uint32_t count, capacity;
};

/* The measure's value, or NULL. */
int64_t *tallies_find(const struct tallies *tallies, uint32_t measure);

int64_t tallies_get(const struct tallies *tallies, uint32_t measure);
bool tallies_add(struct tallies *tallies, uint32_t measure, uint64_t value, struct error *error);
bool tallies_add_all(struct tallies *tallies, const struct tallies *more, struct error *error);

/* For qsort: the largest first, and equals in order of measure. */
int tally_compare_values(const void *left, const void *right);

/* Every sum in a profile is made with this, so that none wraps around. */
static inline bool sum_add(int64_t *sum, uint64_t value, struct error *error) {
    return !__builtin_add_overflow(*sum, value, sum) ||
           FAIL(error, "a sum passes 64 bits; it may be at most 9,223,372,036,854,775,807");
}
