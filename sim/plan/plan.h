/* A plan says how one machine runs one fused operation: its split over cores, and its tiles. A
 * family's target ranks the choices with the machine's own figures; this folder knows no family. */
#pragma once

#include "sim/graph/fused_operation.h"

/* Work that is split over cores in several dimensions. Each part of a dimension but the last has
 * the same size. What the dimensions are depends on the operator's form. */
struct core_split {
    uint64_t extents[SPLIT_DIMENSIONS], parts[SPLIT_DIMENSIONS];
};

/* What the cores have of a tensor, seen as a matrix with its channels as columns. */
struct tensor_share {
    uint64_t bytes; /* the most that one core needs or makes */
    /* Each core has `elements` of it, in `part_columns` of the `columns`. Both of those are 0 if
     * the parts are whole rows. `elements` is 0 if several cores need the same element. */
    uint64_t elements, columns, part_columns;
};

/* Whether each core makes just the part that it will need. */
static inline bool shares_line_up(struct tensor_share made, struct tensor_share needed) {
    return made.elements && made.elements == needed.elements && made.columns == needed.columns &&
           made.part_columns == needed.part_columns;
}

struct plan {
    double cycles;           /* an estimate, for ranking; infinite if no tile fits */
    uint64_t tile_ocm_bytes; /* that its tiles take, of those that the operation allows */
    struct core_split split;
    struct tensor_share inputs[MOST_OPERANDS], output;
};
