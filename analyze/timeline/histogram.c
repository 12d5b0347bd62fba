#include "analyze/timeline/histogram.h"

/* Rounds up to two significant digits, because the width is shown to users. */
static uint64_t round_width(uint64_t width) {
    uint64_t unit = 1;
    while (width / unit >= 100)
        unit *= 10;
    uint64_t rest = width % unit;
    return rest == 0 || width > UINT64_MAX - unit ? width : width - rest + unit;
}

bool histogram_init(struct histogram *histogram, struct window window, size_t most_bins,
                    size_t lanes, size_t series, struct error *error) {
    uint64_t cycles = MAX(window.end - window.from, 1);
    uint64_t width = round_width((cycles - 1) / MAX(most_bins, 1) + 1);
    *histogram =
        (struct histogram){window, width, (size_t)((cycles - 1) / width + 1), lanes, series, NULL};
    histogram->rows = allocate(lanes * series, sizeof *histogram->rows, error);
    return histogram->rows != NULL;
}

void histogram_release(struct histogram *histogram) {
    for (size_t row = 0; histogram->rows && row < histogram->lanes * histogram->series; row++)
        free(histogram->rows[row]);
    free(histogram->rows);
    histogram->rows = NULL;
}

static __uint128_t cell_at(const struct histogram *histogram, size_t lane, size_t series,
                           size_t bin) {
    const __uint128_t *cells = histogram->rows[lane * histogram->series + series];
    return cells ? cells[MIN(bin, histogram->bins)] : 0;
}

static void add_to_bins(__uint128_t *cells, size_t first, size_t last, __uint128_t value) {
    cells[first] += value;
    cells[last] -= value;
}

/* NULL if memory runs out. */
static __uint128_t *row_of(struct histogram *histogram, size_t lane, size_t series,
                           struct error *error) {
    __uint128_t **row = &histogram->rows[lane * histogram->series + series];
    return *row ? *row : (*row = allocate(histogram->bins + 1, sizeof **row, error));
}

bool histogram_add_to_bin(struct histogram *histogram, size_t lane, size_t series, size_t bin,
                          __uint128_t value, struct error *error) {
    __uint128_t *cells = row_of(histogram, lane, series, error);
    if (cells)
        add_to_bins(cells, bin, bin + 1, value);
    return cells != NULL;
}

bool histogram_add(struct histogram *histogram, size_t lane,
                   const struct contribution *contribution, struct error *error) {
    __uint128_t *cells = row_of(histogram, lane, contribution->series, error);
    if (!cells)
        return false;
    __uint128_t value = (__uint128_t)contribution->value << FRACTION_BITS;
    uint64_t start = window_clip(&histogram->window, contribution->start);
    uint64_t end = window_clip(&histogram->window, contribution->end);
    size_t first = histogram_bin(histogram, start);
    if (contribution->start == contribution->end) {
        add_to_bins(cells, first, first + 1, value);
        return true;
    }
    __uint128_t rate = value / (contribution->end - contribution->start);
    __uint128_t rest = value - rate * (contribution->end - contribution->start);
    if (rest > 0 && end == contribution->end) {
        /* What the rate leaves over goes to the last cycle, so that the sum is exact. */
        size_t bin = histogram_bin(histogram, end - 1);
        add_to_bins(cells, bin, bin + 1, rest);
    }
    rate = contribution->negative ? -rate : rate;
    size_t last = histogram_bin(histogram, end);
    add_to_bins(cells, first, last, rate * histogram->width);
    add_to_bins(cells, first, first + 1, -rate * (start - histogram_edge(histogram, first)));
    add_to_bins(cells, last, last + 1, rate * (end - histogram_edge(histogram, last)));
    return true;
}

bool histogram_finish(struct histogram *histogram, struct error *error) {
    for (size_t row = 0; row < histogram->lanes * histogram->series; row++) {
        __uint128_t *cells = histogram->rows[row], value = 0, before = 0;
        for (size_t bin = 0; cells && bin <= histogram->bins; bin++) {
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

uint64_t histogram_before(const struct histogram *histogram, size_t lane, size_t series,
                          size_t bin) {
    return (uint64_t)(cell_at(histogram, lane, series, bin) >> FRACTION_BITS);
}

double histogram_rate(const struct histogram *histogram, size_t lane, size_t series, size_t first,
                      size_t last) {
    __uint128_t sum =
        cell_at(histogram, lane, series, last) - cell_at(histogram, lane, series, first);
    uint64_t cycles = MAX(histogram_edge(histogram, last) - histogram_edge(histogram, first), 1);
    return (double)sum / (double)(1ULL << FRACTION_BITS) / (double)cycles;
}
