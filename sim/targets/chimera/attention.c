/* Grouped-query attention, fused so that scores never leave the array. The queries of all heads
 * that share a key/value head are the rows of one problem. For a tile of rows, the keys go past in
 * blocks: scores, an online softmax, then the weighted values. No block is skipped for a mask.
 *
 * With fewer heads and rows than cores, as in decoding, cores split the keys too. Each then stores
 * a part of every output, and a second pass merges the parts. */
#include "sim/targets/chimera/attention_plan.h"
#include "sim/targets/chimera/schedules.h"
#include "sim/targets/chimera/streaming.h"

/* Two passes over the scores: for the running maximum and sum, then for the probabilities. */
static void write_softmax(struct kernel *kernel, const struct attention_plan *plan, uint64_t rows,
                          uint64_t keys) {
    const struct pe_layout *layout = &plan->product.layout;
    uint64_t tiles = divide_up(keys, layout->columns);
    size_t row_start = kernel->text.size, start = row_start;
    kernel_write(kernel, "cp r1, [p0]\nmul r1, r1, r24\ncmplt r3, r25, r26\nadd r25, r25, 1\n"
                         "csel r1, r3, r1, r16\ncp [p0], r1\nadd p0, p0, 4\n"
                         "max r11, r11, r1\nsub r2, r1, r11\n");
    routine_exp(kernel);
    kernel_write(kernel, "add r8, r8, r2\n");
    kernel_repeat(kernel, start, tiles);
    routine_reduce(kernel, MIN(keys, layout->columns), "max");
    routine_reduce(kernel, MIN(keys, layout->columns), "add");
    kernel_write(kernel, "div r8, r19, r8\n");
    start = kernel->text.size;
    kernel_write(kernel, ROUTINE_LOAD_INPUT "sub r2, r1, r11\n");
    routine_exp(kernel);
    kernel_write(kernel, "mul r2, r2, r8\n");
    routine_store_output(kernel, storage_bits(plan->operation->input) < WORD_BITS);
    kernel_repeat(kernel, start, tiles);
    /* Rescale the earlier blocks' result for the new sum. */
    kernel_loop(kernel, divide_up(plan->operation->head_size, layout->columns),
                "mul r2, [p1], r9\ncp [p1], r2\nadd p1, p1, 4\n");
    kernel_repeat(kernel, row_start, divide_up(rows, layout->rows));
}

/* What a step loads: its queries if it has the first block, and its block if that is not kept. */
static uint64_t loaded_bytes(const struct attention_plan *plan, uint64_t new_rows,
                             bool is_first_tile, uint64_t keys) {
    bool is_kept = plan->keeps_cache && !is_first_tile;
    return attention_query_bytes(plan->operation, new_rows) +
           (is_kept ? 0 : attention_cache_bytes(plan->operation, keys));
}

static void write_tile(struct kernel *kernel, const struct attention_plan *plan,
                       const struct tile_loop *tile, uint64_t keys, uint64_t bytes_after) {
    const struct operation *operation = plan->operation;
    bool is_first = tile->index == 0;
    struct tile_loop block = tile_loop_start_pipelined(kernel, keys, plan->block_keys);
    while (tile_loop_next(&block)) {
        kernel_prefetch(
            kernel, loaded_bytes(plan, block.index ? 0 : tile->size, is_first, block.size),
            block.next_size ? loaded_bytes(plan, 0, is_first, block.next_size) : bytes_after);
        if (block.index == 0)
            kernel_load_array(kernel, attention_query_bytes(operation, tile->size));
        product_multiply(kernel, &plan->product, tile->size, block.size, operation->head_size);
        write_softmax(kernel, plan, tile->size, block.size);
        product_multiply(kernel, &plan->product, tile->size, operation->head_size, block.size);
    }
    product_store(kernel, tile->size * operation->head_size, plan->store_outputs,
                  plan->stored_bits);
}

static void write_share(struct kernel *kernel, const void *context, const uint64_t *share) {
    const struct attention_plan *plan = context;
    uint64_t first_keys = MIN(share[SHARE_KEYS], plan->block_keys);
    uint64_t first_bytes =
        loaded_bytes(plan, MIN(share[SHARE_ROWS], plan->tile_rows), true, first_keys);
    kernel_write_number(kernel, "alloc ", plan->ocm_bytes);
    kernel_prefetch(kernel, 0, first_bytes);
    for (struct tile_loop head = tile_loop_start_pipelined(kernel, share[SHARE_HEADS], 1);
         tile_loop_next(&head);) {
        struct tile_loop tile =
            tile_loop_start_pipelined(kernel, share[SHARE_ROWS], plan->tile_rows);
        while (tile_loop_next(&tile)) {
            uint64_t after = tile.next_size ? loaded_bytes(plan, tile.next_size, false, first_keys)
                             : head.next_size ? first_bytes
                                              : 0;
            write_tile(kernel, plan, &tile, share[SHARE_KEYS], after);
        }
    }
}

/* Each part is weighted by its share of the softmax's sum. */
static void compute_merge(struct kernel *kernel, const struct streaming *streaming,
                          uint64_t items) {
    (void)items;
    routine_exp(kernel);
    kernel_loop(kernel, streaming->item_inputs,
                ROUTINE_LOAD_INPUT "mul r1, r1, r9\nadd r2, r2, r1\n");
    routine_store_output(kernel, true);
}

static bool write_merge(const struct operation *operation, uint64_t parts, struct kernel *kernel) {
    struct operation merge = *operation;
    merge.input = storage_of(TYPE_INT32);
    struct streaming streaming = {
        .operation = &merge,
        .items = operation->batch * operation->heads * operation->queries * operation->head_size,
        .tile_items = kernel->pe_count,
        .item_inputs = parts,
        .item_outputs = 1,
        .compute = compute_merge,
    };
    return streaming_write(&streaming, kernel);
}

bool attention_write(const struct operation *operation, struct kernel *kernel) {
    struct attention_plan plan;
    if (!attention_plan(&plan, operation, kernel))
        return false;
    kernel_split(kernel, &plan.split, write_share, &plan);
    return plan.key_parts == 1 || write_merge(operation, plan.key_parts, kernel);
}
