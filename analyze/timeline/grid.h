/* Sums over equal bins of time, for each lane (one core or several) and each series. */
#pragma once

#include "analyze/scope/window.h"

/* A value that accrues evenly from `start` to `end`. */
struct deposit {
    uint64_t start, end, value;
    uint32_t series;
    bool negative; /* takes back cycles that were added before */
};

struct grid {
    struct window window;
    uint64_t width; /* of each bin but the last, in cycles */
    size_t bins, lanes, series;
    /* For each lane and series, a cell for each bin and one more; NULL while they would be zero.
     * In fixed point. Until grid_finish each cell is the step from the bin before, so that a long
     * deposit costs no more than a short one; then it is the sum of all the bins before. */
    __uint128_t **rows;
};

/* Makes at most `most_bins` bins, and at least one. Release the grid whatever the result. */
bool grid_init(struct grid *grid, struct window window, size_t most_bins, size_t lanes,
               size_t series, struct error *error);
void grid_release(struct grid *grid);

/* Adds the part of the deposit that lies in the window, which it must meet. A value that equals
 * its length, as a slice's does, is shared out exactly. */
bool grid_add(struct grid *grid, size_t lane, const struct deposit *deposit, struct error *error);

/* After the last deposit. Fails if a lane's sum passes 64 bits. */
bool grid_finish(struct grid *grid, struct error *error);

/* The sum of the bins before `bin`, which may be any number. */
uint64_t grid_before(const struct grid *grid, size_t lane, size_t series, size_t bin);

/* The mean per cycle from the start of bin `first` to that of `last`. */
double grid_rate(const struct grid *grid, size_t lane, size_t series, size_t first, size_t last);

/* Where a bin starts; past the last, where the window ends. */
static inline uint64_t grid_edge(const struct grid *grid, size_t bin) {
    return bin < grid->bins ? grid->window.from + bin * grid->width : grid->window.end;
}

/* The bin of a cycle in the window. */
static inline size_t grid_bin(const struct grid *grid, uint64_t cycle) {
    return (size_t)MIN((cycle - grid->window.from) / grid->width, grid->bins - 1);
}
