/* The bytes that operands move, given where they lie. */
#pragma once

#include "sim/plan/plan.h"

struct traffic {
    uint64_t fetched;  /* from external memory */
    uint64_t buffered; /* in the OCM that is for tiles */
    uint64_t loaded;   /* from OCM into the array */
};

/* Of reading so many elements of a tensor for the first time. */
struct traffic traffic_of(const struct tensor_use *use, uint64_t elements);

static inline struct traffic traffic_sum(struct traffic one, struct traffic other) {
    return (struct traffic){one.fetched + other.fetched, one.buffered + other.buffered,
                            one.loaded + other.loaded};
}

/* The operands that are read at each output's own place: those of an elementwise operator or an
 * epilogue. One that is broadcast, such as a bias, is held in the array if it is small. */
struct side_operands {
    const struct fused_operation *fused;
    uint32_t first; /* in `inputs`; all after it are side operands too */
    uint32_t held;  /* a bit for each input */
};

struct side_operands side_operands_of(const struct fused_operation *fused,
                                      uint64_t most_held_bytes);

/* What a core reads before its first tile, if it makes `part_columns` of the output's `columns`. */
struct traffic side_traffic_once(const struct side_operands *sides, uint64_t columns,
                                 uint64_t part_columns);

/* What it reads for so many outputs. */
struct traffic side_traffic(const struct side_operands *sides, uint64_t outputs);

/* Fills in their shares, from that of the output, which has `outputs` elements. */
void side_shares(const struct side_operands *sides, uint64_t outputs, struct plan *plan);
