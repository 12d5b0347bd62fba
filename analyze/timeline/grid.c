#include "analyze/timeline/grid.h"

enum { FRACTION_BITS = 32 };

/* Upwards, to two digits: people read this width. */
static uint64_t round_width(uint64_t width) {
    uint64_t unit = 1;
    while (width / unit >= 100)
        unit *= 10;
    uint64_t rest = width % unit;
    return rest == 0 || width > UINT64_MAX - unit ? width : width - rest + unit;
}

bool grid_init(struct grid *grid, struct window window, size_t most_bins, size_t lanes,
               size_t series, struct error *error) {
    uint64_t cycles = MAX(window.end - window.from, 1);
    uint64_t width = round_width((cycles - 1) / MAX(most_bins, 1) + 1);
    *grid = (struct grid){window, width, (size_t)((cycles - 1) / width + 1), lanes, series, NULL};
    grid->rows = allocate(lanes * series, sizeof *grid->rows, error);
    return grid->rows != NULL;
}

void grid_release(struct grid *grid) {
    for (size_t row = 0; grid->rows && row < grid->lanes * grid->series; row++)
        free(grid->rows[row]);
    free(grid->rows);
    grid->rows = NULL;
}

static __uint128_t cell_at(const struct grid *grid, size_t lane, size_t series, size_t bin) {
    const __uint128_t *cells = grid->rows[lane * grid->series + series];
    return cells ? cells[MIN(bin, grid->bins)] : 0;
}

static void add_to_bins(__uint128_t *cells, size_t first, size_t last, __uint128_t value) {
    cells[first] += value;
    cells[last] -= value;
}

bool grid_add(struct grid *grid, size_t lane, const struct deposit *deposit, struct error *error) {
    __uint128_t **row = &grid->rows[lane * grid->series + deposit->series];
    if (!*row && !(*row = allocate(grid->bins + 1, sizeof **row, error)))
        return false;
    __uint128_t *cells = *row;
    __uint128_t value = (__uint128_t)deposit->value << FRACTION_BITS;
    uint64_t start = window_clip(&grid->window, deposit->start);
    uint64_t end = window_clip(&grid->window, deposit->end);
    size_t first = grid_bin(grid, start);
    if (deposit->start == deposit->end) {
        add_to_bins(cells, first, first + 1, value);
        return true;
    }
    __uint128_t rate = value / (deposit->end - deposit->start);
    rate = deposit->negative ? -rate : rate;
    size_t last = grid_bin(grid, end);
    add_to_bins(cells, first, last, rate * grid->width);
    add_to_bins(cells, first, first + 1, -rate * (start - grid_edge(grid, first)));
    add_to_bins(cells, last, last + 1, rate * (end - grid_edge(grid, last)));
    return true;
}

bool grid_finish(struct grid *grid, struct error *error) {
    for (size_t row = 0; row < grid->lanes * grid->series; row++) {
        __uint128_t *cells = grid->rows[row], value = 0, before = 0;
        for (size_t bin = 0; cells && bin <= grid->bins; bin++) {
            value += cells[bin];
            cells[bin] = before;
            before += value;
        }
        int64_t total = 0;
        if (!sum_add(&total, (uint64_t)MIN(before >> FRACTION_BITS, UINT64_MAX), error))
            return false;
    }
    return true;
}

uint64_t grid_before(const struct grid *grid, size_t lane, size_t series, size_t bin) {
    return (uint64_t)(cell_at(grid, lane, series, bin) >> FRACTION_BITS);
}

double grid_rate(const struct grid *grid, size_t lane, size_t series, size_t first, size_t last) {
    __uint128_t sum = cell_at(grid, lane, series, last) - cell_at(grid, lane, series, first);
    uint64_t cycles = MAX(grid_edge(grid, last) - grid_edge(grid, first), 1);
    return (double)sum / (double)(1ULL << FRACTION_BITS) / (double)cycles;
}
