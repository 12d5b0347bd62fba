/* Sums the events of one core's blocks by region and measure: the hot loop of every profile. */
#pragma once

#include "analyze/import/trace/overlap_check.h"
#include "analyze/scope/passes.h"
#include "format/trace/decoder.h"

/* When a region first began. `place` breaks ties: it is the block's position in the catalog, and
 * then the number of regions that began before this one in the block. */
struct appearance {
    uint64_t cycle, place;
};

/* A region's own figures, without those of the regions inside it. Node 0 is outside any region. */
struct sum_node {
    struct appearance appearance;
    uint64_t cycles;
    uint64_t calls; /* up to UINT64_MAX */
    uint32_t parent, name;
    uint32_t region; /* the caller's to use */
    bool outlived;
};

struct block_sums {
    ARRAY(struct sum_node) nodes; /* a parent comes before its children */
    uint32_t measures;            /* slices, then amounts */
    uint32_t core;
    struct overlap_check check; /* of the block */

    const struct trace *trace;
    ARRAY(uint64_t) values; /* `measures` for each node */
    struct map children;    /* from parent and name to node */
    uint32_t node;          /* of the innermost open region */
    uint64_t place;         /* for the next region's `appearance` */
    struct open_passes passes;
    struct decoder decoder;
    struct decoder_memory memory;
};

/* `sums` is all zero. Release it whatever the result. */
bool block_sums_init(struct block_sums *sums, const struct trace *trace, struct error *error);
void block_sums_release(struct block_sums *sums);

/* Takes the nodes that are held; they are forgotten afterwards. */
typedef bool sums_taker(void *context, struct block_sums *sums, struct error *error);

/* Adds a block. Calls `take` when the core changes, and whenever the nodes grow too many. */
bool block_sums_add(struct block_sums *sums, const struct block *block, sums_taker *take,
                    void *context, struct error *error);

static inline uint64_t *block_sums_of(const struct block_sums *sums, uint32_t node) {
    return sums->values.items + (size_t)node * sums->measures;
}
