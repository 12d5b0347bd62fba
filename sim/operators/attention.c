/* Grouped-query attention, fused so that scores never leave the array. The queries of all heads
 * that share a key/value head are the rows of one problem. For a tile of rows, the keys go past in
 * blocks: scores, an online softmax, then the weighted values. No block is skipped for a mask. */
#include "sim/operators/product.h"
#include "sim/operators/schedules.h"

enum {
    MOST_BLOCK_KEYS = 512,
    LOAD_ROWS = 8, /* loading a head takes about as long as attending for so many rows */
};

struct attention_plan {
    const struct operation *operation;
    struct product product;
    uint64_t tile_rows, block_keys;
    bool keeps_cache; /* OCM holds a head's keys and values while its tiles of rows go by */
    uint64_t piece, ocm_bytes;
};

static uint64_t query_bytes(const struct operation *operation, uint64_t rows) {
    return bytes_of(rows * operation->head_size, operation->input_bits);
}

static uint64_t cache_bytes(const struct operation *operation, uint64_t keys) {
    return 2 * bytes_of(keys * operation->head_size, operation->weight_bits);
}

/* The layout in which the two products take the fewest passes of the array. */
static struct layout choose_layout(const struct kernel *kernel, uint64_t rows, uint64_t keys,
                                   uint64_t head_size) {
    struct layout best = {0};
    uint64_t least = UINT64_MAX;
    for (struct layout layout = layout_first(kernel); layout.rows;
         layout = layout_next(kernel, layout)) {
        uint64_t cost =
            divide_up(rows, layout.rows) * (divide_up(keys, layout.columns) * head_size +
                                            divide_up(head_size, layout.columns) * keys);
        if (cost < least) {
            least = cost;
            best = layout;
        }
    }
    return best;
}

static bool fits(struct attention_plan *plan, const struct kernel *kernel) {
    const struct operation *operation = plan->operation;
    uint64_t rows = plan->tile_rows, keys = plan->block_keys, size = operation->head_size;
    plan->product.layout = choose_layout(kernel, rows, keys, size);
    plan->piece = product_piece(kernel, rows * size, operation->output_bits);
    plan->ocm_bytes = 2 * (query_bytes(operation, rows) + cache_bytes(operation, keys)) +
                      product_store_room(kernel, rows * size, operation->output_bits);
    return plan->ocm_bytes <= kernel->ocm_bytes &&
           product_registers(&plan->product, rows, keys, size) +
                   product_registers(&plan->product, rows, size, keys) <=
               kernel->register_bytes;
}

static bool choose_tiles(struct attention_plan *plan, const struct kernel *kernel, uint64_t rows) {
    const struct operation *operation = plan->operation;
    plan->tile_rows = MIN(rows, kernel->elements);
    plan->block_keys = MIN(operation->keys, MOST_BLOCK_KEYS);
    while (!fits(plan, kernel)) {
        uint64_t *longer =
            plan->block_keys >= plan->tile_rows ? &plan->block_keys : &plan->tile_rows;
        if (*longer == 1)
            return false;
        *longer = divide_up(*longer, 2);
    }
    uint64_t more = cache_bytes(operation, operation->keys);
    plan->keeps_cache = plan->ocm_bytes + more <= kernel->ocm_bytes;
    plan->ocm_bytes += plan->keeps_cache ? more : 0;
    return true;
}

/* Twice over the block's scores: for the running maximum and sum, then for the probabilities. */
static void write_softmax(struct kernel *kernel, const struct attention_plan *plan, uint64_t rows,
                          uint64_t keys) {
    const struct layout *layout = &plan->product.layout;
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
    kernel_write(kernel, "cp r1, [p0]\nadd p0, p0, 4\nsub r2, r1, r11\n");
    routine_exp(kernel);
    kernel_write(kernel, "mul r2, r2, r8\n");
    routine_put(kernel, plan->operation->input_bits);
    kernel_repeat(kernel, start, tiles);
    /* What the earlier blocks gave shrinks as the sum grows. */
    kernel_loop(kernel, divide_up(plan->operation->head_size, layout->columns),
                "mul r2, [p1], r9\ncp [p1], r2\nadd p1, p1, 4\n");
    kernel_repeat(kernel, row_start, divide_up(rows, layout->rows));
}

/* What a step loads: its queries if it has the first block, and its block if that is not kept. */
static uint64_t loaded_bytes(const struct attention_plan *plan, uint64_t new_rows,
                             bool is_first_tile, uint64_t keys) {
    bool is_kept = plan->keeps_cache && !is_first_tile;
    return query_bytes(plan->operation, new_rows) +
           (is_kept ? 0 : cache_bytes(plan->operation, keys));
}

static void write_tile(struct kernel *kernel, const struct attention_plan *plan,
                       const struct walk *tile, uint64_t bytes_after) {
    const struct operation *operation = plan->operation;
    bool is_first = tile->index == 0;
    struct walk block = walk_start_pipelined(kernel, operation->keys, plan->block_keys);
    while (walk_next(&block)) {
        kernel_prefetch(
            kernel, loaded_bytes(plan, block.index ? 0 : tile->size, is_first, block.size),
            block.next_size ? loaded_bytes(plan, 0, is_first, block.next_size) : bytes_after);
        if (block.index == 0)
            kernel_load_array(kernel, query_bytes(operation, tile->size));
        product_multiply(kernel, &plan->product, tile->size, block.size, operation->head_size);
        write_softmax(kernel, plan, tile->size, block.size);
        product_multiply(kernel, &plan->product, tile->size, operation->head_size, block.size);
    }
    product_store(kernel, tile->size * operation->head_size, plan->piece, operation->output_bits);
}

static void write_share(struct kernel *kernel, const void *context, const uint64_t *share) {
    const struct attention_plan *plan = context;
    uint64_t heads = share[0], rows = share[1];
    uint64_t first_bytes = loaded_bytes(plan, MIN(rows, plan->tile_rows), true, plan->block_keys);
    kernel_write_number(kernel, "alloc ", plan->ocm_bytes);
    kernel_prefetch(kernel, 0, first_bytes);
    for (struct walk head = walk_start_pipelined(kernel, heads, 1); walk_next(&head);) {
        struct walk tile = walk_start_pipelined(kernel, rows, plan->tile_rows);
        while (walk_next(&tile)) {
            uint64_t after = tile.next_size
                                 ? loaded_bytes(plan, tile.next_size, false, plan->block_keys)
                             : head.next_size ? first_bytes
                                              : 0;
            write_tile(kernel, plan, &tile, after);
        }
    }
}

bool attention_write(const struct operation *operation, struct kernel *kernel) {
    uint64_t heads = operation->batch * operation->kv_heads;
    uint64_t rows = operation->queries * (operation->heads / operation->kv_heads);
    /* Whole heads where they share out evenly, since each core loads the keys of those it has. */
    struct grid grid = {{heads, rows, 1}, {heads, rows, 1}};
    for (uint64_t cores = MIN(heads, kernel->cores); cores > 0; cores--) {
        uint64_t head_share = divide_up(heads, cores),
                 row_share = divide_up(rows, kernel->cores / cores);
        if (head_share * (row_share + LOAD_ROWS) < grid.parts[0] * (grid.parts[1] + LOAD_ROWS)) {
            grid.parts[0] = head_share;
            grid.parts[1] = row_share;
        }
    }
    struct attention_plan plan = {
        .operation = operation,
        .product = {.left_bits = operation->input_bits, .right_bits = operation->weight_bits},
    };
    if (!choose_tiles(&plan, kernel, grid.parts[1]))
        return false;
    kernel_split(kernel, &grid, write_share, &plan);
    return true;
}
