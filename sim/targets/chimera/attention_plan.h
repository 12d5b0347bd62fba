/* Chooses how attention is split over cores, and how each core tiles its share. */
#pragma once

#include "sim/graph/operation.h"
#include "sim/targets/chimera/product.h"

/* The dimensions of the split: key/value heads, the queries of each as rows, and its keys. */
enum { SHARE_HEADS, SHARE_ROWS, SHARE_KEYS };

struct attention_plan {
    const struct operation *operation;
    struct core_split split;
    uint64_t key_parts;   /* how many cores each make a part of one output */
    unsigned stored_bits; /* a word, if what a core stores is only a part */
    struct product product;
    uint64_t tile_rows, block_keys;
    bool keeps_cache; /* OCM holds a head's keys and values while its tiles of rows go by */
    uint64_t store_outputs, ocm_bytes;
};

static inline uint64_t attention_query_bytes(const struct operation *operation, uint64_t rows) {
    return bytes_of(rows * operation->head_size, storage_bits(operation->input));
}

/* Of so many keys and their values. */
static inline uint64_t attention_cache_bytes(const struct operation *operation, uint64_t keys) {
    return 2 * bytes_of(keys * operation->head_size, storage_bits(operation->weights));
}

/* False if no tile fits. */
bool attention_plan(struct attention_plan *plan, const struct operation *operation,
                    const struct kernel *kernel);
