/* The ways to see an array of processing elements (PEs) as rows and columns. Only their number
 * matters, not the array's own sides. */
#pragma once

#include "sim/plan/plan.h"

enum { MOST_LAYOUTS = 44 }; /* two for each halving of the largest array */

struct pe_layouts {
    size_t count;
    struct pe_layout items[MOST_LAYOUTS];
};

/* Those with a power of two on one side, from the most rows to the fewest, cut down to a matrix of
 * `rows` × `columns`. One that another covers is left out. */
struct pe_layouts pe_layouts_for(uint64_t pe_count, uint64_t rows, uint64_t columns);

/* How many passes the array makes along one side, on which it has `pe_count` PEs. */
uint64_t passes_along(uint64_t extent, uint64_t tile, uint64_t pe_count);
