/* Sums by measure. Most rows use few of a profile's measures, so only those are kept. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* Its alignment makes a tally 12 bytes and not 16. */
typedef int64_t tally_value __attribute__((aligned(4)));

struct tally {
    tally_value value; /* above 0 */
    uint32_t measure;
};

/* In order of measure. All zero is empty; give it back with free(tallies.items), unless it
 * `is_in_arena`. */
struct tallies {
    struct tally *items;
    uint32_t count;
    uint16_t capacity;
    bool is_in_arena;
};

/* Gives empty tallies room for exactly `count` in the arena. They move out if they outgrow it. */
bool tallies_reserve(struct tallies *tallies, uint32_t count, struct arena *arena,
                     struct error *error);

/* The measure's value, or NULL. */
tally_value *tallies_find(const struct tallies *tallies, uint32_t measure);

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
