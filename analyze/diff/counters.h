/* Units, pipes and counters in both runs of a diff. What a run cannot give is NaN. */
#pragma once

#include "analyze/diff/diff.h"

struct unit_change {
    const char *name;
    int64_t busy[SIDES]; /* or UNKNOWN_COUNT */
    double use[SIDES];
    enum side side; /* with `position`, how far the iteration has got */
    uint32_t position;
};

struct counter_change {
    const char *name;                  /* NULL for a highlight that has no name in the input */
    const struct highlight *highlight; /* or NULL */
    double values[SIDES];
    size_t position;
};

/* Steps through the units that work in either row. Start with `unit` all zero. */
bool diff_next_unit(const struct diff *diff, struct row_pair pair, struct unit_change *unit);

/* Likewise for the counters that match the diff's glob or, if it has none, the highlights. */
bool diff_next_counter(const struct diff *diff, struct row_pair pair,
                       struct counter_change *counter);
