/* Grouped-query attention, fused so that scores never leave the array. The queries of all heads
 * that share a key/value head are the rows of one problem. For a tile of rows, the keys go past in
 * blocks: scores, an online softmax, then the weighted values. No block is skipped for a mask,
 * whether causal or a sliding window.
 *
 * With fewer heads and rows than cores, as in decoding, cores split the keys too. Each then stores
 * a part of every output, and a second pass merges the parts. */
#include "sim/targets/chimera/attention_plan.h"

struct product attention_product(const struct kernel *kernel, struct pe_layout layout,
                                 unsigned input) {
    const struct tensor_use *inputs = kernel->fused->inputs;
    return (struct product){layout, inputs[INPUT_QUERIES].storage, inputs[input].storage, false};
}

struct traffic attention_queries(const struct kernel *kernel, uint64_t rows) {
    const struct fused_operation *fused = kernel->fused;
    return traffic_of(&fused->inputs[INPUT_QUERIES], rows * fused->operation.head_size);
}

/* Each takes its part of what the operation reads, which is less where values lie within keys. */
struct traffic attention_cache(const struct kernel *kernel, uint64_t keys) {
    const struct fused_operation *fused = kernel->fused;
    uint64_t all = fused->operation.batch * fused->operation.kv_heads * fused->operation.keys;
    struct traffic sum = {0};
    for (unsigned i = INPUT_KEYS; i <= INPUT_VALUES; i++)
        sum = traffic_sum(
            sum, traffic_of(&fused->inputs[i], scale_up(fused->inputs[i].elements, keys, all)));
    return sum;
}

struct traffic attention_masks(const struct kernel *kernel, uint64_t rows, uint64_t keys) {
    const struct fused_operation *fused = kernel->fused;
    struct traffic sum = {0};
    for (unsigned i = INPUT_MASKS; i < fused->own_input_count; i++) {
        uint64_t mask_rows =
            divide_up(fused->inputs[i].elements, fused->operation.batch * fused->operation.keys);
        sum = traffic_sum(sum, traffic_of(&fused->inputs[i], MIN(rows, mask_rows) * keys));
    }
    return sum;
}

/* Two passes over the scores: for the running maximum and sum, then for the probabilities. */
void attention_write_softmax(struct kernel *kernel, struct pe_layout layout, uint64_t keys) {
    const struct operation *operation = &kernel->fused->operation;
    uint64_t tiles = divide_up(keys, layout.columns);
    size_t start = kernel_mark(kernel);
    kernel_write(kernel, "cp r1, [p0]\nmul r1, r1, r24\ncmplt r3, r25, r26\nadd r25, r25, 1\n"
                         "csel r1, r3, r1, r16\ncp [p0], r1\nadd p0, p0, 4\n"
                         "max r11, r11, r1\nsub r2, r1, r11\n");
    routine_exp(kernel);
    kernel_write(kernel, "add r8, r8, r2\n");
    kernel_repeat(kernel, start, tiles);
    routine_reduce(kernel, MIN(keys, layout.columns), true);
    routine_reduce(kernel, MIN(keys, layout.columns), false);
    kernel_write(kernel, "div r8, r19, r8\n");
    start = kernel_mark(kernel);
    kernel_write(kernel, ROUTINE_LOAD_INPUT "sub r2, r1, r11\n");
    routine_exp(kernel);
    kernel_write(kernel, "mul r2, r2, r8\n");
    routine_store_output(kernel, storage_bits(operation->input) < WORD_BITS);
    kernel_repeat(kernel, start, tiles);
    /* Rescale the earlier blocks' result for the new sum. */
    kernel_loop(kernel, divide_up(operation->value_size, layout.columns),
                "mul r2, [p1], r9\ncp [p1], r2\nadd p1, p1, 4\n");
}

/* What a step fetches: its block unless that is kept, and what belongs to its whole tile if it is
 * the tile's first. */
static uint64_t fetched_bytes(const struct kernel *kernel, const struct plan *plan, uint64_t rows,
                              bool is_first_tile, uint64_t keys, bool is_first_block) {
    uint64_t outputs = rows * kernel->fused->operation.value_size;
    uint64_t bytes = attention_masks(kernel, rows, keys).fetched;
    if (is_first_tile || !plan->tiling.keeps[INPUT_KEYS])
        bytes += attention_cache(kernel, keys).fetched;
    if (is_first_block)
        bytes += attention_queries(kernel, rows).fetched +
                 product_sides(kernel, outputs, attention_is_partial(plan)).fetched;
    return bytes;
}

static void write_tile(struct kernel *kernel, const struct plan *plan, const struct tile_loop *tile,
                       uint64_t keys, uint64_t bytes_after) {
    const struct operation *operation = &kernel->fused->operation;
    struct pe_layout layout = plan->tiling.layout;
    struct product scoring = attention_product(kernel, layout, INPUT_KEYS);
    struct product weighting = attention_product(kernel, layout, INPUT_VALUES);
    uint64_t rows = tile->size;
    bool is_first = tile->index == 0;
    for (struct tile_loop block =
             tile_loop_start_pipelined(kernel, keys, plan->tiling.sizes[ATTENTION_KEYS]);
         tile_loop_next(&block);) {
        kernel_prefetch(
            kernel, fetched_bytes(kernel, plan, rows, is_first, block.size, block.index == 0),
            block.next_size ? fetched_bytes(kernel, plan, rows, is_first, block.next_size, false)
                            : bytes_after);
        kernel_load_array(kernel, attention_queries(kernel, block.index ? 0 : rows).loaded +
                                      attention_masks(kernel, rows, block.size).loaded);
        product_multiply(kernel, &scoring, rows, block.size, operation->head_size);
        size_t start = kernel_mark(kernel);
        attention_write_softmax(kernel, layout, block.size);
        kernel_repeat(kernel, start, divide_up(rows, layout.rows));
        product_multiply(kernel, &weighting, rows, operation->value_size, block.size);
    }
    product_store(kernel, &plan->tiling, rows * operation->value_size, attention_is_partial(plan));
}

static void write_share(struct kernel *kernel, const void *context, const uint64_t *share) {
    const struct plan *plan = context;
    const uint64_t *sizes = plan->tiling.sizes;
    uint64_t first_keys = MIN(share[ATTENTION_KEYS], sizes[ATTENTION_KEYS]);
    uint64_t first_bytes = fetched_bytes(
        kernel, plan, MIN(share[ATTENTION_ROWS], sizes[ATTENTION_ROWS]), true, first_keys, true);
    kernel_begin_share(kernel, plan->tile_ocm_bytes,
                       attention_is_partial(plan) ? (struct traffic){0}
                                                  : side_traffic_once(&kernel->sides, 1, 1),
                       first_bytes);
    for (struct tile_loop head = tile_loop_start_pipelined(kernel, share[ATTENTION_HEADS], 1);
         tile_loop_next(&head);) {
        struct tile_loop tile =
            tile_loop_start_pipelined(kernel, share[ATTENTION_ROWS], sizes[ATTENTION_ROWS]);
        while (tile_loop_next(&tile)) {
            uint64_t after = head.next_size ? first_bytes : 0;
            if (tile.next_size)
                after = fetched_bytes(kernel, plan, tile.next_size, false, first_keys, true);
            write_tile(kernel, plan, &tile, share[ATTENTION_KEYS], after);
        }
    }
}

bool attention_write(struct kernel *kernel, struct plan *plan) {
    kernel_split(kernel, &plan->split, write_share, plan);
    return !attention_is_partial(plan) ||
           streaming_write_merge(kernel, plan, split_count(&plan->split, ATTENTION_KEYS), true);
}

/* A tensor has a row for each query or each key, which is the dimension `along`, and its heads lie
 * side by side. A core needs it again for each part of the other of those dimensions. */
static struct tensor_share share_heads(const struct operation *operation,
                                       const struct core_split *split, const struct tensor_use *use,
                                       unsigned along) {
    uint64_t heads = split->parts[ATTENTION_HEADS];
    uint64_t tokens = along == ATTENTION_ROWS ? operation->queries : operation->keys;
    uint64_t columns = use->elements / (operation->batch * tokens);
    uint64_t elements = scale_up(scale_up(use->elements, heads, split->extents[ATTENTION_HEADS]),
                                 split->parts[along], split->extents[along]);
    bool is_one_block = operation->batch == 1 ||
                        (heads % operation->kv_heads == 0 && split_count(split, along) == 1);
    return share_of(use, elements, columns, scale_up(columns, heads, operation->kv_heads),
                    is_one_block &&
                        split_count(split, ATTENTION_ROWS + ATTENTION_KEYS - along) == 1);
}

uint64_t attention_share(const struct kernel *kernel, struct plan *plan) {
    const struct fused_operation *fused = kernel->fused;
    const struct core_split *split = &plan->split;
    for (unsigned i = 0; i < fused->own_input_count; i++)
        plan->inputs[i] = i >= INPUT_MASKS
                              ? share_of_rows(&fused->inputs[i], 1, 1, false)
                              : share_heads(&fused->operation, split, &fused->inputs[i],
                                            i == INPUT_QUERIES ? ATTENTION_ROWS : ATTENTION_KEYS);
    if (attention_is_partial(plan))
        return streaming_share_merge(kernel, plan);
    plan->output = share_heads(&fused->operation, split, &fused->output, ATTENTION_ROWS);
    return split->parts[ATTENTION_HEADS] * split->parts[ATTENTION_ROWS] *
           fused->operation.value_size;
}
