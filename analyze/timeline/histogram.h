/* Sums over equal bins of time, for each lane (one core or several) and each series. */
#pragma once

#include "analyze/scope/window.h"

enum { FRACTION_BITS = 32 }; /* of the sums, which are in fixed point */

/* A value that is spread evenly from `start` to `end`. */
struct contribution {
    uint64_t start, end, value;
    uint32_t series;
    bool negative; /* subtracts cycles that were counted twice */
};

struct histogram {
    struct window window;
    uint64_t width; /* of each bin but the last, in cycles */
    size_t bins, lanes, series;
    /* A row for each lane and series, or NULL while it is all zero. A row has `bins + 1`
     * fixed-point cells. Until histogram_finish a cell holds the difference from the bin before, so
     * that a long contribution costs no more than a short one. Afterwards it holds the sum of all
     * earlier bins. */
    __uint128_t **rows;
};

/* Makes at most `most_bins` bins, and at least one. Release the histogram whatever the result. */
bool histogram_init(struct histogram *histogram, struct window window, size_t most_bins,
                    size_t lanes, size_t series, struct error *error);
void histogram_release(struct histogram *histogram);

/* Adds the part of the contribution that lies in the window; they must overlap. A value that equals
 * its length, as a slice's does, is divided among the bins exactly. */
bool histogram_add(struct histogram *histogram, size_t lane,
                   const struct contribution *contribution, struct error *error);

/* Adds a value in fixed point. */
bool histogram_add_to_bin(struct histogram *histogram, size_t lane, size_t series, size_t bin,
                          __uint128_t value, struct error *error);

/* After the last contribution. Fails if a lane's sum passes 64 bits. */
bool histogram_finish(struct histogram *histogram, struct error *error);

/* The sum of the bins before `bin`, which may be any number. */
uint64_t histogram_before(const struct histogram *histogram, size_t lane, size_t series,
                          size_t bin);

/* The mean per cycle from the start of bin `first` to that of `last`. */
double histogram_rate(const struct histogram *histogram, size_t lane, size_t series, size_t first,
                      size_t last);

/* Where a bin starts; past the last, where the window ends. */
static inline uint64_t histogram_edge(const struct histogram *histogram, size_t bin) {
    return bin < histogram->bins ? histogram->window.from + bin * histogram->width
                                 : histogram->window.end;
}

/* The bin of a cycle in the window. */
static inline size_t histogram_bin(const struct histogram *histogram, uint64_t cycle) {
    return (size_t)MIN((cycle - histogram->window.from) / histogram->width, histogram->bins - 1);
}
