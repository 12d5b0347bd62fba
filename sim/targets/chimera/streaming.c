#include "sim/targets/chimera/streaming.h"

#include <math.h>

/* The most words for each PE in a chunk, and the chunks that a merge aims for. */
enum { MOST_CHUNK_TILES = 64, MERGE_CHUNKS = 4 };

/* A share may grow by one part in so many to become a multiple of the unit. */
enum { UNIT_ROUNDING = 64 };

/* Where more cores can be slower, ever fewer are tried until that is slower than the best by this
 * factor. */
static const double HOPELESS = 1.25;

const struct tensor_use PARTIAL_SUMS = {.storage = {.type = TYPE_INT32}};

struct stream {
    const struct streaming *streaming;
    struct traffic once;
    uint64_t chunk, ocm_bytes;
    uint64_t spilled_bytes; /* of an item too large for the registers, which are loaded twice */
};

static struct traffic read_items(const struct kernel *kernel, const struct streaming *streaming,
                                 uint64_t items) {
    if (items == 0)
        return (struct traffic){0};
    struct traffic sides = side_traffic(&kernel->sides, items * streaming->item_outputs);
    return streaming->read ? traffic_sum(sides, streaming->read(kernel, streaming, items)) : sides;
}

/* About half as many items, in whole tiles while there are any. */
static uint64_t halve(uint64_t items, uint64_t tile_items) {
    return items > tile_items ? divide_up(items, tile_items) / 2 * tile_items : power_below(items);
}

static bool fit_chunk(struct stream *stream, const struct kernel *kernel) {
    const struct streaming *streaming = stream->streaming;
    uint64_t registers = kernel->pe_count * kernel->register_bytes;
    for (; stream->chunk > 0; stream->chunk = halve(stream->chunk, streaming->tile_items)) {
        struct traffic read = read_items(kernel, streaming, stream->chunk);
        struct traffic made =
            traffic_of(&kernel->fused->output, stream->chunk * streaming->item_outputs);
        uint64_t in_array = read.loaded + made.loaded + stream->once.loaded +
                            streaming->once.loaded * streaming->once_copies;
        stream->ocm_bytes = 2 * (read.buffered + made.buffered) + stream->once.buffered;
        stream->spilled_bytes =
            MIN(in_array - MIN(in_array, registers), read.loaded + stream->once.loaded);
        if (stream->ocm_bytes <= kernel->fused->tile_ocm_bytes &&
            (in_array <= registers || stream->chunk == 1))
            return true;
    }
    return false;
}

static void write_share(struct kernel *kernel, const void *context, const uint64_t *share) {
    const struct stream *stream = context;
    const struct streaming *streaming = stream->streaming;
    kernel_begin_share(kernel, stream->ocm_bytes, stream->once,
                       read_items(kernel, streaming, MIN(share[0], stream->chunk)).fetched);
    for (struct tile_loop chunk = tile_loop_start_pipelined(kernel, share[0], stream->chunk);
         tile_loop_next(&chunk);) {
        struct traffic read = read_items(kernel, streaming, chunk.size);
        kernel_prefetch(kernel, read.fetched,
                        read_items(kernel, streaming, chunk.next_size).fetched);
        kernel_load_array(kernel, read.loaded);
        kernel_load_array(kernel, stream->spilled_bytes);
        for (struct tile_loop tile = tile_loop_start(kernel, chunk.size, streaming->tile_items);
             tile_loop_next(&tile);)
            streaming->compute(kernel, streaming, tile.size);
        if (streaming->item_outputs)
            kernel_store_array(kernel, &kernel->fused->output,
                               chunk.size * streaming->item_outputs);
    }
}

bool streaming_write(struct kernel *kernel, const struct streaming *streaming, struct plan *plan) {
    struct stream stream = {streaming, streaming->once, plan->tiling.sizes[0], 0, 0};
    if (streaming->item_outputs)
        stream.once = traffic_sum(stream.once, side_traffic_once(&kernel->sides, 1, 1));
    if (!fit_chunk(&stream, kernel))
        return false;
    plan->tiling.sizes[0] = stream.chunk;
    plan->tile_ocm_bytes = stream.ocm_bytes;
    kernel_split(kernel, &plan->split, write_share, &stream);
    return true;
}

struct plan streaming_plan(uint64_t items) {
    return (struct plan){.split = {{items, 1, 1, 1}, {items, 1, 1, 1}}};
}

static uint64_t largest_chunk(const struct kernel *kernel, const struct streaming *streaming,
                              uint64_t share) {
    uint64_t outputs = streaming->tile_items * MAX(streaming->item_outputs, 1);
    uint64_t tiles = MOST_CHUNK_TILES / divide_up(outputs, kernel->pe_count);
    return MIN(MAX(tiles, 1) * streaming->tile_items, share);
}

/* A long chunk hides the latency of its transfers, and a short one loses little while the first is
 * fetched and the last is written. So chunks are halved until that has failed three times. */
static double try_chunks(const struct schedule *schedule, struct kernel *kernel,
                         const struct streaming *streaming, struct plan *plan) {
    uint64_t *chunk = &plan->tiling.sizes[0];
    double least = INFINITY;
    unsigned misses = 0;
    for (*chunk = largest_chunk(kernel, streaming, plan->split.parts[0]); *chunk > 0;
         *chunk = halve(*chunk, streaming->tile_items)) {
        double cycles = schedule_try(schedule, kernel, plan);
        if (cycles >= least && ++misses == 3)
            break;
        least = fmin(least, cycles);
    }
    return least;
}

static uint64_t choose_share(const struct streaming *streaming, uint64_t cores) {
    uint64_t share = divide_up(streaming->items, streaming->is_indivisible ? 1 : cores);
    uint64_t unit = MAX(streaming->unit, 1);
    uint64_t rounded = divide_up(share, unit) * unit;
    return rounded - share <= share / UNIT_ROUNDING ? rounded : share;
}

double streaming_search(const struct schedule *schedule, struct kernel *kernel,
                        const struct streaming *streaming, struct plan plan) {
    const uint64_t *pinned = kernel->fused->parts;
    double least = INFINITY;
    for (uint64_t cores = kernel->cores; cores > 0;
         cores = split_fewer_cores(MIN(split_count(&plan.split, 0), cores), kernel->cores)) {
        plan.split.parts[0] = pinned[0] ? pinned[0] : choose_share(streaming, cores);
        double cycles = try_chunks(schedule, kernel, streaming, &plan);
        least = fmin(least, cycles);
        if (pinned[0] || !(kernel_cores_compete(kernel) || streaming->is_merged) ||
            cycles >= HOPELESS * least)
            break;
    }
    return least;
}

static struct traffic read_parts(const struct kernel *kernel, const struct streaming *streaming,
                                 uint64_t items) {
    (void)kernel;
    return traffic_of(&PARTIAL_SUMS, items * streaming->item_parts);
}

static void add_parts(struct kernel *kernel, const struct streaming *streaming, uint64_t items) {
    (void)items;
    kernel_loop(kernel, streaming->item_parts, ROUTINE_LOAD_INPUT "add r2, r2, r1\n");
    recipe_finish_output(kernel, false);
}

static void weigh_parts(struct kernel *kernel, const struct streaming *streaming, uint64_t items) {
    (void)items;
    routine_exp(kernel);
    kernel_loop(kernel, streaming->item_parts,
                ROUTINE_LOAD_INPUT "mul r1, r1, r9\nadd r2, r2, r1\n");
    recipe_finish_output(kernel, false);
}

static uint64_t merged_share(const struct kernel *kernel, uint64_t cores) {
    return divide_up(kernel->fused->output.elements, cores);
}

bool streaming_write_merge(struct kernel *kernel, struct plan *plan, uint64_t parts,
                           bool weighted) {
    struct streaming streaming = {.items = kernel->fused->output.elements,
                                  .tile_items = kernel->pe_count,
                                  .item_outputs = 1,
                                  .item_parts = parts,
                                  .read = read_parts,
                                  .compute = weighted ? weigh_parts : add_parts};
    struct plan merge = streaming_plan(streaming.items);
    uint64_t share = merge.split.parts[0] = merged_share(kernel, split_cores(&plan->split));
    uint64_t chunk = divide_up(share, MERGE_CHUNKS * kernel->pe_count) * kernel->pe_count;
    merge.tiling.sizes[0] = MIN(chunk, largest_chunk(kernel, &streaming, share));
    if (!streaming_write(kernel, &streaming, &merge))
        return false;
    plan->tile_ocm_bytes = MAX(plan->tile_ocm_bytes, merge.tile_ocm_bytes);
    return true;
}

uint64_t streaming_share_merge(const struct kernel *kernel, struct plan *plan) {
    uint64_t share = merged_share(kernel, split_cores(&plan->split));
    plan->output = share_of(&kernel->fused->output, share, 0, 0, true);
    return share;
}

double streaming_merge_cycles(struct kernel *kernel, uint64_t cores, uint64_t parts) {
    if (parts == 1)
        return 0;
    uint64_t share = merged_share(kernel, cores);
    double read = (double)(share * parts * WORD_BYTES);
    double made = (double)storage_bytes(kernel->fused->output.storage, share);
    struct link fetch = kernel_link(kernel, DMA_LOAD, cores),
                load = kernel_link(kernel, OCM_LOAD, 1);
    struct link write = kernel_link(kernel, DMA_STORE, cores);
    double moving = read * fetch.byte_cycles + made * write.byte_cycles;
    /* Adding a part takes three instructions and a jump. */
    uint64_t tiles = divide_up(share, kernel->pe_count);
    double working = (read + made) * load.byte_cycles +
                     (double)(tiles * parts * (3 + kernel->listing.jump->latency));
    return fetch.latency + 2 * load.latency + write.latency + fmax(moving, working) +
           fmin(moving, working) / (double)MIN(tiles, MERGE_CHUNKS);
}
