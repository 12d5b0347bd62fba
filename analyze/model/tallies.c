#include "analyze/model/tallies.h"

#include <string.h>

#include "base/array.h"

/* Where the measure is, or belongs. The search has no branch to mispredict. */
static uint32_t find(const struct tallies *tallies, uint32_t measure) {
    uint32_t low = 0;
    for (uint32_t left = tallies->count; left > 0; left /= 2)
        low += (tallies->items[low + left / 2].measure < measure) * (left - left / 2);
    return low;
}

int64_t *tallies_find(const struct tallies *tallies, uint32_t measure) {
    uint32_t at = find(tallies, measure);
    return at < tallies->count && tallies->items[at].measure == measure ? &tallies->items[at].value
                                                                        : NULL;
}

int64_t tallies_get(const struct tallies *tallies, uint32_t measure) {
    const int64_t *value = tallies_find(tallies, measure);
    return value ? *value : 0;
}

bool tallies_add(struct tallies *tallies, uint32_t measure, uint64_t value, struct error *error) {
    if (value == 0)
        return true;
    uint32_t at = find(tallies, measure);
    if (at == tallies->count || tallies->items[at].measure != measure) {
        size_t capacity = tallies->capacity;
        if (tallies->count == capacity &&
            !array_grow(&tallies->items, &capacity, capacity + 2, sizeof *tallies->items, error))
            return false;
        tallies->capacity = (uint32_t)capacity;
        memmove(&tallies->items[at + 1], &tallies->items[at],
                (tallies->count++ - at) * sizeof *tallies->items);
        tallies->items[at] = (struct tally){0, measure};
    }
    return sum_add(&tallies->items[at].value, value, error);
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
