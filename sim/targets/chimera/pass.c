#include "sim/targets/chimera/pass.h"

/* A chunk is long enough to hide the latency of its transfers, and short enough that little is
 * lost while the first is fetched and the last is written. */
enum { LEAST_CHUNK_OUTPUTS = 2048, MOST_CHUNK_TILES = 64, WANTED_CHUNKS = 16 };

/* Less than this moves in a part of a transfer's latency, so one more core would gain nothing. */
enum { LEAST_SHARE_BYTES = 512 };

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

/* A share need not fill the array: it is as often the transfers that take the time. */
static uint64_t choose_share(const struct pass *pass, const struct kernel *kernel) {
    double item_bytes = (double)input_bytes(pass, pass->items) / (double)pass->items;
    uint64_t least = (uint64_t)(LEAST_SHARE_BYTES / item_bytes);
    return MIN(MAX(divide_up(pass->items, kernel->cores), MIN(least, pass->grain)), pass->items);
}

static uint64_t wanted_chunk(const struct pass *pass, const struct kernel *kernel, uint64_t share) {
    uint64_t outputs = pass->grain * MAX(pass->item_outputs, 1);
    uint64_t least = LEAST_CHUNK_OUTPUTS / MAX(outputs, kernel->elements);
    uint64_t most = MOST_CHUNK_TILES / divide_up(outputs, kernel->elements);
    uint64_t grains = MIN(MAX(share / pass->grain / WANTED_CHUNKS, least), most);
    return MIN(MAX(grains, 1) * pass->grain, share);
}

/* Half as many items, in whole grains while there are any. */
static uint64_t halve(uint64_t items, uint64_t grain) {
    return items >= 2 * grain ? items / 2 / grain * grain : items / 2;
}

static bool choose_chunk(struct chunked_pass *plan, const struct kernel *kernel, uint64_t share) {
    const struct pass *pass = plan->pass;
    for (plan->chunk = wanted_chunk(pass, kernel, share); plan->chunk > 0;
         plan->chunk = halve(plan->chunk, pass->grain)) {
        uint64_t bytes = input_bytes(pass, plan->chunk) + output_bytes(pass, plan->chunk);
        plan->ocm_bytes = 2 * bytes + pass->fixed_bytes;
        if (plan->ocm_bytes <= kernel->ocm_bytes &&
            bytes + pass->fixed_bytes <= kernel->elements * kernel->register_bytes)
            return true;
    }
    return false;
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
    uint64_t share = choose_share(pass, kernel);
    struct chunked_pass plan = {.pass = pass};
    if (!choose_chunk(&plan, kernel, share))
        return false;
    kernel_split(kernel, &(struct grid){{pass->items, 1, 1}, {share, 1, 1}}, write_share, &plan);
    return true;
}
