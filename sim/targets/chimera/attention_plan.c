#include "sim/targets/chimera/attention_plan.h"

#include <math.h>

enum { MOST_BLOCK_KEYS = 512 };

/* The cost of one core's share. The unit is the time for one row to attend to one key. */
static double share_cost(const struct core_split *split) {
    static const double KEY_LOAD = 8, HEAD_START = 500;
    static const double MERGE_START = 1500, MERGED_PART = 8, MERGED_ROW = 64;
    double heads = (double)split->parts[SHARE_HEADS], rows = (double)split->parts[SHARE_ROWS];
    double parts = (double)divide_up(split->extents[SHARE_KEYS], split->parts[SHARE_KEYS]);
    double merging = parts > 1 ? MERGE_START + MERGED_PART * parts + MERGED_ROW * heads * rows : 0;
    return heads * (HEAD_START + (rows + KEY_LOAD) * (double)split->parts[SHARE_KEYS]) + merging;
}

static struct core_split choose_split(const struct operation *operation, uint64_t cores) {
    uint64_t heads = operation->batch * operation->kv_heads, keys = operation->keys;
    uint64_t rows = operation->queries * (operation->heads / operation->kv_heads);
    struct core_split best = {{heads, rows, keys}, {heads, rows, keys}};
    for (uint64_t head_cores = MIN(heads, cores); head_cores > 0; head_cores--) {
        for (uint64_t key_cores = 1; key_cores <= cores / head_cores; key_cores++) {
            struct core_split split = {{heads, rows, keys},
                                       {divide_up(heads, head_cores),
                                        divide_up(rows, cores / head_cores / key_cores),
                                        divide_up(keys, key_cores)}};
            if (share_cost(&split) < share_cost(&best))
                best = split;
        }
    }
    return best;
}

static bool fits(struct attention_plan *plan, const struct kernel *kernel) {
    const struct operation *operation = plan->operation;
    uint64_t rows = plan->tile_rows, keys = plan->block_keys, size = operation->head_size;
    plan->store_outputs = product_store_outputs(kernel, rows * size, plan->stored_bits);
    plan->ocm_bytes =
        2 * (attention_query_bytes(operation, rows) + attention_cache_bytes(operation, keys)) +
        product_store_bytes(kernel, rows * size, plan->stored_bits);
    return plan->ocm_bytes <= kernel->ocm_bytes &&
           product_registers(&plan->product, rows, keys, size) +
                   product_registers(&plan->product, rows, size, keys) <=
               kernel->register_bytes;
}

/* Halves the tile's longer side until it fits. False if it never does. */
static bool choose_tile(struct attention_plan *plan, const struct kernel *kernel) {
    const uint64_t *share = plan->split.parts;
    plan->tile_rows = MIN(share[SHARE_ROWS], kernel->pe_count);
    plan->block_keys = MIN(share[SHARE_KEYS], MOST_BLOCK_KEYS);
    while (!fits(plan, kernel)) {
        uint64_t *longer =
            plan->block_keys >= plan->tile_rows ? &plan->block_keys : &plan->tile_rows;
        if (*longer == 1)
            return false;
        *longer = divide_up(*longer, 2);
    }
    uint64_t more = attention_cache_bytes(plan->operation, share[SHARE_KEYS]);
    plan->keeps_cache = plan->ocm_bytes + more <= kernel->ocm_bytes;
    plan->ocm_bytes += plan->keeps_cache ? more : 0;
    return true;
}

/* Ranks a layout and its tile, in rough cycles for one head. */
static double tile_cost(const struct attention_plan *plan, const struct kernel *kernel) {
    static const double SCORE = 280, DOT = 25, BLOCK = 40, REDUCTION_STEP = 14;
    const struct pe_layout *layout = &plan->product.layout;
    uint64_t rows = plan->split.parts[SHARE_ROWS], keys = plan->split.parts[SHARE_KEYS];
    uint64_t size = plan->operation->head_size;
    double mac =
        mac_passes(plan->product.left_bits, plan->product.right_bits) / (double)kernel->macs_per_pe;
    double scoring =
        passes_along(keys, plan->block_keys, layout->columns) * (SCORE + DOT + mac * (double)size);
    double blocks = (double)divide_up(keys, plan->block_keys);
    double reducing = blocks * (BLOCK + REDUCTION_STEP * log2((double)layout->columns));
    double weighting =
        (double)divide_up(size, layout->columns) * (blocks * DOT + mac * (double)keys);
    double tiles = (double)divide_up(rows, plan->tile_rows);
    double reloads = plan->keeps_cache ? 0 : tiles - 1;
    double moving = (double)attention_cache_bytes(plan->operation, keys) *
                    (tiles * STREAMED_BYTE_CYCLES + reloads * EXTERNAL_BYTE_CYCLES);
    return passes_along(rows, plan->tile_rows, layout->rows) * (scoring + reducing + weighting) +
           moving;
}

bool attention_plan(struct attention_plan *plan, const struct operation *operation,
                    const struct kernel *kernel) {
    struct attention_plan trial = {
        .operation = operation,
        .split = choose_split(operation, kernel->cores),
        .product = {.left_bits = storage_bits(operation->input),
                    .right_bits = storage_bits(operation->weights)},
    };
    trial.key_parts = divide_up(operation->keys, trial.split.parts[SHARE_KEYS]);
    trial.stored_bits = trial.key_parts > 1 ? WORD_BITS : storage_bits(operation->output);
    double least = INFINITY;
    for (struct pe_layout layout = pe_layout_first(kernel); layout.rows;
         layout = pe_layout_next(kernel, layout)) {
        trial.product.layout = layout;
        double cost = choose_tile(&trial, kernel) ? tile_cost(&trial, kernel) : INFINITY;
        if (cost < least) {
            least = cost;
            *plan = trial;
        }
    }
    return least < INFINITY;
}
