/* A plan says how one machine runs one fused operation: its split over cores, and its tiles. A
 * family's target ranks the choices with the machine's own figures; this folder knows no family. */
#pragma once

#include "base/names.h"
#include "sim/graph/fused_operation.h"
#include "sim/plan/rounding.h"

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

/* A core's array as `rows` × `columns` processing elements. */
struct pe_layout {
    uint64_t rows, columns;
};

/* How a core goes over its share. */
struct tiling {
    uint64_t sizes[SPLIT_DIMENSIONS];
    struct pe_layout layout;
    unsigned outer;          /* of two dimensions that could be, the one whose loop is outside */
    unsigned store_halvings; /* outputs leave in parts that are halved so often from the largest */
    bool keeps[2]; /* whether OCM keeps each of the first two inputs, to load it only once */
};

struct plan {
    double cycles;           /* an estimate, for ranking; infinite if no tile fits */
    double reload_cycles;    /* for which a core fetches what it has had before, hidden or not */
    uint64_t tile_ocm_bytes; /* that its tiles take, of those that the operation allows */
    struct core_split split;
    struct tiling tiling;
    struct tensor_share inputs[MOST_OPERANDS], output;
};

/* The share of `elements` that lie in `part_columns` of a tensor's `columns`. It is `exclusive` if
 * no other core needs any of them. */
struct tensor_share share_of(const struct tensor_use *use, uint64_t elements, uint64_t columns,
                             uint64_t part_columns, bool exclusive);

/* The share of whole rows that is `part` ÷ `whole` of a tensor. */
struct tensor_share share_of_rows(const struct tensor_use *use, uint64_t part, uint64_t whole,
                                  bool exclusive);

/* The plans with the fewest cycles of those offered, in that order. Of equal ones, the earlier
 * comes first. */
enum { SHORTLIST_MOST = 16 };
struct shortlist {
    size_t most, count;
    struct plan plans[SHORTLIST_MOST];
};

/* Until one is offered, the first has infinite cycles. */
void shortlist_init(struct shortlist *shortlist, size_t most);
void shortlist_offer(struct shortlist *shortlist, const struct plan *plan);

/* The plans that have been made for one machine, so that equal operators share one. All zero is
 * empty. */
struct plan_cache {
    struct names operations; /* as bytes */
    ARRAY(struct plan) plans;
};

/* NULL if there is none yet. */
const struct plan *plan_cache_find(const struct plan_cache *cache,
                                   const struct fused_operation *fused);
bool plan_cache_add(struct plan_cache *cache, const struct fused_operation *fused,
                    const struct plan *plan, struct error *error);
void plan_cache_release(struct plan_cache *cache);
