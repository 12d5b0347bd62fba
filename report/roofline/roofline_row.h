/* The record and the fields of a roofline's row. */
#pragma once

#include "report/summarize/region_row.h"

struct roofline_row {
    struct region_row base;
    struct roofline_point point;
    const char *operations, *bound, *largest_bucket;
    /* What any row so far has shown, and a caption must explain. */
    bool any_vector, any_unbound, any_mixed, any_beyond, any_on_fewer_cores;
};

/* Start from a copy of this. */
extern const struct roofline_row ROOFLINE_ROW;
