#include "analyze/model/tallies.h"

#include <string.h>

#include "base/limits.h"

_Static_assert(2 * 2 * LIMIT_CATEGORIES <= UINT16_MAX, "a capacity is at most twice the measures");

/* Where the measure is, or belongs. The search has no branch to mispredict. */
static uint32_t find(const struct tallies *tallies, uint32_t measure) {
    uint32_t low = 0;
    for (uint32_t left = tallies->count; left > 0; left /= 2)
        low += (tallies->items[low + left / 2].measure < measure) * (left - left / 2);
    return low;
}

tally_value *tallies_find(const struct tallies *tallies, uint32_t measure) {
    uint32_t at = find(tallies, measure);
    return at < tallies->count && tallies->items[at].measure == measure ? &tallies->items[at].value
                                                                        : NULL;
}

int64_t tallies_get(const struct tallies *tallies, uint32_t measure) {
    const tally_value *value = tallies_find(tallies, measure);
    return value ? *value : 0;
}

bool tallies_reserve(struct tallies *tallies, uint32_t count, struct arena *arena,
                     struct error *error) {
    if (tallies->items || count == 0)
        return true;
    *tallies = (struct tallies){arena_allocate(arena, count, sizeof *tallies->items, error), 0,
                                (uint16_t)count, true};
    return tallies->items != NULL;
}

static bool grow(struct tallies *tallies, struct error *error) {
    struct tally *items = tallies->is_in_arena ? NULL : tallies->items;
    size_t capacity = tallies->capacity;
    if (!array_grow(&items, &capacity, capacity + 2, sizeof *items, error))
        return false;
    if (tallies->is_in_arena)
        memcpy(items, tallies->items, tallies->count * sizeof *items);
    *tallies = (struct tallies){items, tallies->count, (uint16_t)capacity, false};
    return true;
}

bool tallies_add(struct tallies *tallies, uint32_t measure, uint64_t value, struct error *error) {
    if (value == 0)
        return true;
    uint32_t at = find(tallies, measure);
    if (at == tallies->count || tallies->items[at].measure != measure) {
        if (tallies->count == tallies->capacity && !grow(tallies, error))
            return false;
        memmove(&tallies->items[at + 1], &tallies->items[at],
                (tallies->count++ - at) * sizeof *tallies->items);
        tallies->items[at] = (struct tally){0, measure};
    }
    int64_t sum = tallies->items[at].value;
    if (!sum_add(&sum, value, error))
        return false;
    tallies->items[at].value = sum;
    return true;
}

bool tallies_add_all(struct tallies *tallies, const struct tallies *more, struct error *error) {
    for (uint32_t i = 0; i < more->count; i++)
        if (!tallies_add(tallies, more->items[i].measure, (uint64_t)more->items[i].value, error))
            return false;
    return true;
}

int tally_compare_values(const void *left, const void *right) {
    const struct tally *a = left, *b = right;
    return a->value != b->value ? COMPARE(b->value, a->value) : COMPARE(a->measure, b->measure);
}
