#include "sim/targets/chimera/streaming.h"

/* A chunk is long enough to hide the latency of its transfers, and short enough that little is
 * lost while the first is fetched and the last is written. */
enum { LEAST_CHUNK_OUTPUTS = 2048, MOST_CHUNK_TILES = 64, WANTED_CHUNKS = 16 };

/* Below this, a transfer's latency dominates, so using more cores would gain nothing. */
enum { LEAST_SHARE_BYTES = 512 };

struct streaming_plan {
    const struct streaming *streaming;
    uint64_t chunk, ocm_bytes;
};

static uint64_t input_bytes(const struct streaming *streaming, uint64_t items) {
    if (streaming->input_bytes && items > 0)
        return streaming->input_bytes(streaming, items);
    return bytes_of(items * streaming->item_inputs, storage_bits(streaming->operation->input));
}

static uint64_t output_bytes(const struct streaming *streaming, uint64_t items) {
    return bytes_of(items * streaming->item_outputs, storage_bits(streaming->operation->output));
}

/* A core's share may be too small to fill the array, since transfers are often the limit. */
static uint64_t choose_share(const struct streaming *streaming, const struct kernel *kernel) {
    double item_bytes = (double)input_bytes(streaming, streaming->items) / (double)streaming->items;
    uint64_t least = (uint64_t)(LEAST_SHARE_BYTES / item_bytes);
    return MIN(MAX(divide_up(streaming->items, kernel->cores), MIN(least, streaming->tile_items)),
               streaming->items);
}

static uint64_t wanted_chunk(const struct streaming *streaming, const struct kernel *kernel,
                             uint64_t share) {
    uint64_t outputs = streaming->tile_items * MAX(streaming->item_outputs, 1);
    uint64_t least = LEAST_CHUNK_OUTPUTS / MAX(outputs, kernel->pe_count);
    uint64_t most = MOST_CHUNK_TILES / divide_up(outputs, kernel->pe_count);
    uint64_t tiles = MIN(MAX(share / streaming->tile_items / WANTED_CHUNKS, least), most);
    return MIN(MAX(tiles, 1) * streaming->tile_items, share);
}

/* Half as many items, in whole tiles while there are any. */
static uint64_t halve(uint64_t items, uint64_t tile_items) {
    return items >= 2 * tile_items ? items / 2 / tile_items * tile_items : items / 2;
}

static bool choose_chunk(struct streaming_plan *plan, const struct kernel *kernel, uint64_t share) {
    const struct streaming *streaming = plan->streaming;
    for (plan->chunk = wanted_chunk(streaming, kernel, share); plan->chunk > 0;
         plan->chunk = halve(plan->chunk, streaming->tile_items)) {
        uint64_t bytes = input_bytes(streaming, plan->chunk) + output_bytes(streaming, plan->chunk);
        plan->ocm_bytes = 2 * bytes + streaming->fixed_bytes;
        if (plan->ocm_bytes <= kernel->ocm_bytes &&
            bytes + streaming->fixed_bytes <= kernel->pe_count * kernel->register_bytes)
            return true;
    }
    return false;
}

static void write_share(struct kernel *kernel, const void *context, const uint64_t *share) {
    const struct streaming_plan *plan = context;
    const struct streaming *streaming = plan->streaming;
    uint64_t items = share[0];
    kernel_write_number(kernel, "alloc ", plan->ocm_bytes);
    if (streaming->fixed_bytes)
        kernel_write_number(kernel, "dma.load ", streaming->fixed_bytes);
    kernel_prefetch(kernel, streaming->fixed_bytes,
                    input_bytes(streaming, MIN(items, plan->chunk)));
    if (streaming->fixed_bytes)
        kernel_load_array(kernel, streaming->fixed_bytes);
    for (struct tile_loop chunk = tile_loop_start_pipelined(kernel, items, plan->chunk);
         tile_loop_next(&chunk);) {
        kernel_prefetch(kernel, input_bytes(streaming, chunk.size),
                        input_bytes(streaming, chunk.next_size));
        kernel_load_array(kernel, input_bytes(streaming, chunk.size));
        for (struct tile_loop tile = tile_loop_start(kernel, chunk.size, streaming->tile_items);
             tile_loop_next(&tile);)
            streaming->compute(kernel, streaming, tile.size);
        if (streaming->item_outputs)
            kernel_store_array(kernel, output_bytes(streaming, chunk.size));
    }
}

bool streaming_write(const struct streaming *streaming, struct kernel *kernel) {
    uint64_t share = choose_share(streaming, kernel);
    struct streaming_plan plan = {.streaming = streaming};
    if (!choose_chunk(&plan, kernel, share))
        return false;
    kernel_split(kernel, &(struct core_split){{streaming->items, 1, 1}, {share, 1, 1}}, write_share,
                 &plan);
    return true;
}
