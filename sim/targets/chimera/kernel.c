#include "sim/targets/chimera/kernel.h"

#include <math.h>

const char DMA_LOAD[] = "dma.load ", DMA_STORE[] = "dma.store ", OCM_LOAD[] = "ocm.load ",
           OCM_STORE[] = "ocm.store ", FLOW_LOAD[] = "flow.load ", FLOW_STORE[] = "flow.store ";

/* Broadcast operands may take this part of the array's registers, and of the OCM for tiles. */
enum { HELD_OPERAND_SHARE = 8 };

/* A plan replaces one that is preferred only if it takes less than this part of its cycles. */
static const double CLEARLY_QUICKER = 0.997;

bool kernel_init(struct kernel *kernel, struct program *program, struct error *error) {
    const struct model *model = program->model;
    const json_t *choices = json_object_get(model->machine->json, "kernels");
    *kernel = (struct kernel){
        .machine_cores = model->machine->cores,
        .dram_bytes_per_cycle = model->machine->dram_bytes_per_cycle,
        .mac_overhead_instructions =
            (uint64_t)json_integer_value(json_object_get(choices, "mac_overhead_instructions")),
        .embedding_overhead_predicates =
            (uint64_t)json_integer_value(json_object_get(choices, "embedding_overhead_predicates")),
        .reload_weight = json_number_value(json_object_get(choices, "reload_weight")),
        .replicates_embedding = json_is_true(json_object_get(choices, "replicate_embedding")),
    };
    return routine_table_init(&kernel->listing.table, program, error) &&
           read_pe_count(model, &kernel->pe_count, error) &&
           model_setting(model, "macs_per_pe", &kernel->macs_per_pe, error) &&
           model_setting(model, "mac_steps", &kernel->mac_steps, error) &&
           model_setting(model, "pe_register_bytes", &kernel->register_bytes, error) &&
           (kernel->listing.jump = model_class(model, "jump", error));
}

void kernel_release(struct kernel *kernel) {
    routine_table_release(&kernel->listing.table);
    free(kernel->listing.lines.items);
}

void kernel_start(struct kernel *kernel, const struct fused_operation *fused, bool is_draft,
                  struct error *error) {
    uint64_t room = MIN(kernel->pe_count * kernel->register_bytes, fused->tile_ocm_bytes);
    kernel->listing.lines.count = 0;
    kernel->fused = fused;
    kernel->cores = fused->most_cores ? fused->most_cores : kernel->machine_cores;
    kernel->sides = side_operands_of(fused, room / HELD_OPERAND_SHARE);
    kernel->is_draft = is_draft;
    kernel->best = (struct plan){.cycles = INFINITY};
    kernel->best_cost = INFINITY;
    kernel->failed = false;
    kernel->error = error;
}

double kernel_take_cycles(struct kernel *kernel, size_t start) {
    if (kernel->failed || kernel_mark(kernel) == start)
        return 0;
    double cycles = listing_estimate(&kernel->listing, start);
    kernel->listing.lines.count = start;
    return cycles;
}

double kernel_offer(struct kernel *kernel, const struct plan *plan) {
    double cycles = kernel_take_cycles(kernel, 0);
    double cost = cycles + kernel->reload_weight * plan->reload_cycles;
    if (cost < kernel->best_cost * CLEARLY_QUICKER) {
        kernel->best = *plan;
        kernel->best.cycles = cycles;
        kernel->best_cost = cost;
    }
    return cost;
}

static bool find_routine(struct kernel *kernel, const char *routine, uint32_t *index) {
    kernel->failed = kernel->failed ||
                     !routine_table_find(&kernel->listing.table, routine, index, kernel->error);
    return !kernel->failed;
}

struct link kernel_link(struct kernel *kernel, const char *transfer, uint64_t cores) {
    const struct routine_table *table = &kernel->listing.table;
    uint32_t index;
    if (!find_routine(kernel, transfer, &index))
        return (struct link){0};
    const struct instruction *instruction = routine_start(table, index);
    struct link link = {instruction->class->latency, table->routines.items[index].byte_cycles};
    if (instruction->transfer->level == LEVEL_DRAM)
        link.byte_cycles = fmax(link.byte_cycles, (double)cores / kernel->dram_bytes_per_cycle);
    return link;
}

bool kernel_cores_compete(const struct kernel *kernel) {
    return !isnan(kernel->dram_bytes_per_cycle);
}

static void push(struct kernel *kernel, struct line line) {
    kernel->failed = kernel->failed || !ARRAY_PUSH(&kernel->listing.lines, kernel->error, line);
}

void kernel_add(struct kernel *kernel, const char *routine, struct line line) {
    if (!find_routine(kernel, routine, &line.routine))
        return;
    const struct instruction *first = routine_start(&kernel->listing.table, line.routine);
    line.moves_data = first->transfer || first->await_count;
    push(kernel, line);
}

void kernel_write_times(struct kernel *kernel, const char *routine, uint64_t times) {
    if (times)
        kernel_add(kernel, routine, (struct line){.kind = LINE_ROUTINE, .number = times});
}

void kernel_write(struct kernel *kernel, const char *routine) {
    kernel_write_times(kernel, routine, 1);
}

void kernel_transfer(struct kernel *kernel, const char *transfer, uint64_t bytes) {
    if (bytes)
        kernel_add(kernel, transfer, (struct line){.kind = LINE_TRANSFER, .number = bytes});
}

/* Puts a loop around the lines from `start` to `end`, unless it runs once. */
static void wrap(struct kernel *kernel, size_t start, size_t end, uint64_t count) {
    struct line loop = {.kind = LINE_LOOP, .number = count};
    if (count > 1 && start < end && find_routine(kernel, "loop ", &loop.routine))
        kernel->failed = !listing_wrap(&kernel->listing, start, end, loop, kernel->error);
}

void kernel_repeat(struct kernel *kernel, size_t start, uint64_t count) {
    if (count == 0)
        kernel->listing.lines.count = start;
    wrap(kernel, start, kernel_mark(kernel), count);
}

void kernel_loop(struct kernel *kernel, uint64_t count, const char *routine) {
    size_t start = kernel_mark(kernel);
    kernel_write(kernel, routine);
    kernel_repeat(kernel, start, count);
}

void kernel_begin_share(struct kernel *kernel, uint64_t ocm_bytes, struct traffic once,
                        uint64_t first_bytes) {
    if (ocm_bytes)
        push(kernel, (struct line){.kind = LINE_ALLOC, .number = ocm_bytes});
    kernel_transfer(kernel, DMA_LOAD, once.fetched);
    kernel_prefetch(kernel, once.fetched, first_bytes);
    kernel_load_array(kernel, once.loaded);
}

void kernel_prefetch(struct kernel *kernel, uint64_t this_bytes, uint64_t next_bytes) {
    kernel_transfer(kernel, DMA_LOAD, next_bytes);
    if (this_bytes)
        kernel_write(kernel, next_bytes ? "wait ext_load, 1\n" : "wait ext_load, 0\n");
}

void kernel_load_array(struct kernel *kernel, uint64_t bytes) {
    kernel_transfer(kernel, OCM_LOAD, bytes);
    if (bytes)
        kernel_write(kernel, "wait load\n");
}

void kernel_store_array(struct kernel *kernel, const struct tensor_use *output, uint64_t elements) {
    uint64_t bytes = storage_bytes(output->storage, elements);
    bool is_external = output->place == PLACE_EXTERNAL;
    if (is_external)
        kernel_write(kernel, "wait ext_store, 1\n");
    kernel_transfer(kernel, OCM_STORE, bytes);
    kernel_write(kernel, "wait store\n");
    if (is_external)
        kernel_transfer(kernel, DMA_STORE, bytes);
}

struct tile_loop tile_loop_start(struct kernel *kernel, uint64_t extent, uint64_t tile) {
    return (struct tile_loop){
        .kernel = kernel, .extent = extent, .tile = tile, .count = divide_up(extent, tile)};
}

struct tile_loop tile_loop_start_pipelined(struct kernel *kernel, uint64_t extent, uint64_t tile) {
    struct tile_loop loop = tile_loop_start(kernel, extent, tile);
    loop.is_pipelined = true;
    return loop;
}

/* Folds the body just written into the one before it, or closes that one's loop. */
static void fold_body(struct tile_loop *loop) {
    struct kernel *kernel = loop->kernel;
    size_t size = kernel_mark(kernel) - loop->start;
    if (loop->previous_times > 0 && size == loop->start - loop->previous_start &&
        listing_repeats(&kernel->listing, loop->previous_start, size)) {
        kernel->listing.lines.count = loop->start;
        loop->previous_times += loop->times;
        return;
    }
    wrap(kernel, loop->previous_start, loop->start, loop->previous_times);
    loop->previous_start = kernel_mark(kernel) - size;
    loop->previous_times = loop->times;
}

static uint64_t size_at(const struct tile_loop *loop, uint64_t index) {
    return index < loop->count ? MIN(loop->tile, loop->extent - index * loop->tile) : 0;
}

bool tile_loop_next(struct tile_loop *loop) {
    struct kernel *kernel = loop->kernel;
    if (kernel->failed)
        return false;
    if (loop->times > 0)
        fold_body(loop);
    loop->index += loop->times;
    if (loop->index == loop->count) {
        if (loop->count > 0)
            wrap(kernel, loop->previous_start, kernel_mark(kernel), loop->previous_times);
        return false;
    }
    /* The tiles at the end that may differ: a ragged one, and in a pipeline the one before it. */
    uint64_t ragged = loop->extent % loop->tile != 0;
    uint64_t special = ragged + loop->is_pipelined;
    bool alone = (loop->is_pipelined && loop->index == 0) || loop->index + special >= loop->count;
    loop->times = alone ? 1 : loop->count - special - loop->index;
    loop->size = size_at(loop, loop->index);
    loop->next_size = size_at(loop, loop->index + 1);
    loop->start = kernel_mark(kernel);
    return true;
}

/* Finds the share that is a remainder in each dimension whose bit is set in `edges`. Returns how
 * many cores have such a share. */
static uint64_t find_share(const struct core_split *split, unsigned edges, uint64_t *share) {
    uint64_t cores = 1;
    for (size_t i = 0; i < SPLIT_DIMENSIONS; i++) {
        uint64_t rest = split->extents[i] % split->parts[i];
        share[i] = edges >> i & 1 ? rest : split->parts[i];
        cores *= edges >> i & 1 ? rest > 0 : split->extents[i] / split->parts[i];
    }
    return cores;
}

void kernel_split(struct kernel *kernel, const struct core_split *split,
                  void (*write)(struct kernel *, const void *context, const uint64_t *share),
                  const void *context) {
    uint64_t first = 0, all = split_cores(split);
    for (unsigned edges = 0; first < all; edges++) {
        uint64_t share[SPLIT_DIMENSIONS], cores = find_share(split, edges, share);
        if (cores == 0)
            continue;
        uint64_t end = kernel->is_draft ? all : first + cores;
        /* The cores are named even if they are all, so that the printed program does the same work
         * on a larger machine. */
        kernel_add(kernel, "kernel\n",
                   (struct line){.kind = LINE_KERNEL, .number = first, .other = end - 1});
        write(kernel, context, share);
        kernel_write(kernel, "wait ext_store\n");
        push(kernel, (struct line){.kind = LINE_END});
        first = end;
    }
    kernel_add(kernel, "sync\n", (struct line){.kind = LINE_SYNC});
}
