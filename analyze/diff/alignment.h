/* Aligns two sequences of regions by their figures, for inputs that only number their regions. */
#pragma once

#include "analyze/diff/diff.h"

struct sequence_item {
    uint32_t region;
    uint32_t partner; /* a region of the other run, or NO_INDEX */
};

struct sequence {
    struct sequence_item *items;
    size_t count, capacity;
};

static inline void sequence_join(struct sequence_item *one, struct sequence_item *other) {
    one->partner = other->region;
    other->partner = one->region;
}

/* Pairs the items that are most alike, keeping the order of both sequences. */
bool alignment_join(struct diff *diff, struct sequence sequences[SIDES], struct error *error);
