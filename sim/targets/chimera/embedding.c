/* A table lookup. Nothing is computed on whole rows, so they never rest in the array: they flow
 * from OCM through it and back, and a token outside the vocabulary is turned to zeros on the way.
 * As in the published run, there is one output buffer, and the core waits while it is written.
 *
 * A plan's dimensions are the elements, and the cores that each look up all of them. */
#include "sim/targets/chimera/streaming.h"

/* The rows of the table, and a share of any other input. */
static struct traffic read_elements(const struct kernel *kernel, uint64_t elements) {
    const struct fused_operation *fused = kernel->fused;
    struct traffic sum = traffic_of(&fused->inputs[0], elements);
    for (uint32_t i = 1; i < fused->own_input_count; i++) {
        const struct tensor_use *use = &fused->inputs[i];
        sum = traffic_sum(
            sum, traffic_of(use, scale_up(use->elements, elements, fused->output.elements)));
    }
    return sum;
}

static uint64_t buffer_bytes(const struct kernel *kernel, uint64_t chunk) {
    return 2 * read_elements(kernel, chunk).buffered +
           traffic_of(&kernel->fused->output, chunk).buffered;
}

static void write_tile(struct kernel *kernel) {
    const struct operation *operation = &kernel->fused->operation;
    kernel_write(kernel, ROUTINE_LOAD_INPUT "cmplt r3, r28, r25\ncsel r2, r3, r1, 0\n");
    kernel_write_times(kernel, "enableb r3\n", kernel->embedding_overhead_predicates);
    routine_store_output(kernel, storage_bits(operation->input) != storage_bits(operation->output));
}

static void write_share(struct kernel *kernel, const void *context, const uint64_t *share) {
    const struct plan *plan = context;
    uint64_t size = plan->tiling.sizes[0];
    kernel_begin_share(kernel, plan->tile_ocm_bytes, (struct traffic){0},
                       read_elements(kernel, MIN(share[0], size)).fetched);
    for (struct tile_loop chunk = tile_loop_start_pipelined(kernel, share[0], size);
         tile_loop_next(&chunk);) {
        struct traffic read = read_elements(kernel, chunk.size);
        struct traffic made = traffic_of(&kernel->fused->output, chunk.size);
        kernel_prefetch(kernel, read.fetched, read_elements(kernel, chunk.next_size).fetched);
        kernel_transfer(kernel, FLOW_LOAD, read.loaded);
        kernel_transfer(kernel, FLOW_STORE, made.loaded);
        size_t start = kernel_mark(kernel);
        write_tile(kernel);
        kernel_repeat(kernel, start, divide_up(chunk.size, kernel->pe_count));
        kernel_write(kernel, "bar\n");
        kernel_transfer(kernel, DMA_STORE, made.fetched);
        kernel_write(kernel, "wait ext_store\n");
    }
}

static bool write_plan(struct kernel *kernel, struct plan *plan) {
    uint64_t *chunk = &plan->tiling.sizes[0];
    while (*chunk > 0 && buffer_bytes(kernel, *chunk) > kernel->fused->tile_ocm_bytes)
        *chunk /= 2;
    if (*chunk == 0)
        return false;
    plan->tile_ocm_bytes = buffer_bytes(kernel, *chunk);
    kernel_split(kernel, &plan->split, write_share, plan);
    return true;
}

static void search(struct kernel *kernel) {
    const struct fused_operation *fused = kernel->fused;
    struct streaming streaming = {.items = fused->output.elements,
                                  .tile_items = kernel->pe_count,
                                  .unit = fused->operation.columns};
    struct plan plan = streaming_plan(streaming.items);
    /* Copies cost nothing only while each core has its own link. */
    if (kernel->replicates_embedding && !kernel_cores_compete(kernel)) {
        plan.split.extents[1] = kernel->cores;
        plan.split.parts[1] = MAX(fused->parts[1], 1);
        streaming.is_indivisible = true;
    }
    streaming_search(&EMBEDDING_SCHEDULE, kernel, &streaming, plan);
}

static uint64_t share(const struct kernel *kernel, struct plan *plan) {
    const struct fused_operation *fused = kernel->fused;
    uint64_t part = plan->split.parts[0], whole = plan->split.extents[0];
    bool exclusive = split_count(&plan->split, 1) == 1;
    /* Any core may need any row of the table. */
    plan->inputs[0] = share_of_rows(&fused->inputs[0], whole, whole, false);
    for (uint32_t i = 1; i < fused->own_input_count; i++)
        plan->inputs[i] = share_of_rows(&fused->inputs[i], part, whole, exclusive);
    plan->output = share_of_rows(&fused->output, part, whole, exclusive);
    return part;
}

const struct schedule EMBEDDING_SCHEDULE = {search, share, write_plan};
