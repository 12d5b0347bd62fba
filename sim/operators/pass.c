#include "sim/operators/pass.h"

/* A chunk is long enough to hide the latency of its transfers, and short enough that little is
 * lost while the first is fetched and the last is written. */
enum { LEAST_CHUNK_TILES = 8, MOST_CHUNK_TILES = 64, WANTED_CHUNKS = 16 };

struct chunked_pass {
    const struct pass *pass;
    uint64_t chunk, ocm_bytes;
};

static uint64_t input_bytes(const struct pass *pass, uint64_t items) {
    if (pass->input_bytes && items > 0)
        return pass->input_bytes(pass, items);
    return bytes_of(items * pass->item_inputs, pass->operation->input_bits);
}

static uint64_t output_bytes(const struct pass *pass, uint64_t items) {
    return bytes_of(items * pass->item_outputs, pass->operation->output_bits);
}

static bool choose_chunk(struct chunked_pass *plan, const struct kernel *kernel, uint64_t share) {
    const struct pass *pass = plan->pass;
    uint64_t tiles = divide_up(pass->grain * MAX(pass->item_outputs, 1), kernel->elements);
    uint64_t grains = MAX(share / pass->grain / WANTED_CHUNKS, LEAST_CHUNK_TILES / tiles);
    uint64_t chunk = MIN(MAX(MIN(grains, MOST_CHUNK_TILES / tiles), 1) * pass->grain, share);
    for (;; chunk = chunk >= 2 * pass->grain ? chunk / 2 / pass->grain * pass->grain : chunk / 2) {
        if (chunk == 0)
            return false;

        uint64_t bytes = input_bytes(pass, chunk) + output_bytes(pass, chunk);
        plan->chunk = chunk;
        plan->ocm_bytes = 2 * bytes + pass->fixed_bytes;
        if (plan->ocm_bytes <= kernel->ocm_bytes &&
            bytes + pass->fixed_bytes <= kernel->elements * kernel->register_bytes)
            return true;
    }
}

static void write_share(struct kernel *kernel, const void *context, const uint64_t *share) {
    const struct chunked_pass *plan = context;
    const struct pass *pass = plan->pass;
    uint64_t items = share[0];
    kernel_write_number(kernel, "alloc ", plan->ocm_bytes);
    if (pass->fixed_bytes)
        kernel_write_number(kernel, "dma.load ", pass->fixed_bytes);
    kernel_prefetch(kernel, pass->fixed_bytes, input_bytes(pass, MIN(items, plan->chunk)));
    if (pass->fixed_bytes)
        kernel_load_array(kernel, pass->fixed_bytes);
    for (struct walk chunk = walk_start_pipelined(kernel, items, plan->chunk); walk_next(&chunk);) {
        kernel_prefetch(kernel, input_bytes(pass, chunk.size), input_bytes(pass, chunk.next_size));
        kernel_load_array(kernel, input_bytes(pass, chunk.size));
        for (struct walk tile = walk_start(kernel, chunk.size, pass->grain); walk_next(&tile);)
            pass->compute(kernel, pass, tile.size);
        if (pass->item_outputs)
            kernel_store_array(kernel, output_bytes(pass, chunk.size));
    }
}

bool pass_write(const struct pass *pass, struct kernel *kernel) {
    uint64_t copies = pass->replicated ? kernel->cores : 1;
    uint64_t grains = divide_up(divide_up(pass->items, pass->grain), kernel->cores / copies);
    uint64_t share = MIN(grains * pass->grain, pass->items);
    struct chunked_pass plan = {.pass = pass};
    if (!choose_chunk(&plan, kernel, share))
        return false;
    kernel_split(kernel, &(struct grid){{pass->items, copies, 1}, {share, 1, 1}}, write_share,
                 &plan);
    return true;
}
