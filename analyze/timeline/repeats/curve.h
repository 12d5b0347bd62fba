/* A curve gives the sum of an outline's values up to any cycle, each spread evenly over its own
 * cycles as in a histogram. The sum is a straight line between "knots", where values start and
 * end. Passes that are over are added by a formula, and only one under way is looked into, so an
 * answer takes two binary searches for each level of nesting. */
#pragma once

#include "analyze/timeline/histogram.h"
#include "analyze/timeline/repeats/outline.h"

/* The curve is `intercept + slope × cycle`, in the histogram's fixed point and modulo 2^128. */
struct curve_line {
    __uint128_t intercept, slope;
};

struct curve {
    uint64_t first, last; /* it is 0 before the first of these cycles, and straight from the last */
    uint32_t first_knot, knots, first_repeat, repeats; /* in its `struct curves` */
};

/* Holds any number of curves. Start as all zero. */
struct curves {
    ARRAY(uint64_t) knots;
    ARRAY(struct curve_line) lines; /* from each knot on, without the repeats under way */
    ARRAY(struct curve_repeat) repeats;
    ARRAY(struct curve_piece) pieces;  /* of the curves being built */
    ARRAY(struct curve_repeat) closed; /* the repeats among those pieces */
    uint64_t steps;                    /* as in a struct nest */
};

/* Forgets the curves, and keeps the memory. */
void curves_clear(struct curves *curves);
void curves_release(struct curves *curves);

/* Adds the curve of the part's picked slices and amounts whose names `series_of` maps to `series`.
 */
bool curves_add(struct curves *curves, struct outline_part part, const uint8_t *series_of,
                uint32_t series, struct curve *curve, struct error *error);

/* The sum of what lies before a cycle, in fixed point. */
__uint128_t curves_sum_before(struct curves *curves, const struct curve *curve, uint64_t cycle);

struct bin_row {
    struct histogram *histogram;
    size_t lane;
    uint32_t series;
    bool negative; /* values are subtracted */
};

/* Adds to a row what curves_add would sum for its series. Earlier curves are forgotten. */
bool curves_add_to_bins(struct curves *curves, struct outline_part part, const uint8_t *series_of,
                        struct bin_row row, struct error *error);
