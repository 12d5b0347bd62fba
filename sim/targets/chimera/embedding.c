/* A table lookup. Nothing is computed on whole rows, so they never rest in the array: they flow
 * from OCM through it and back, and a token outside the vocabulary is turned to zeros on the way.
 * As in the published run, there is one output buffer, and the core waits while it is written. */
#include "sim/targets/chimera/routines.h"
#include "sim/targets/chimera/schedules.h"

enum { MOST_CHUNK_TILES = 64 };

struct lookup {
    const struct operation *operation;
    uint64_t chunk; /* elements */
};

static uint64_t buffer_bytes(const struct lookup *lookup) {
    return 2 * bytes_of(lookup->chunk, storage_bits(lookup->operation->input)) +
           bytes_of(lookup->chunk, storage_bits(lookup->operation->output));
}

static void write_tile(struct kernel *kernel, const struct operation *operation) {
    /* The token must be in the table, and the place in its row. */
    kernel_write(kernel,
                 ROUTINE_LOAD_INPUT "stcr r24, 0\nstcr r25, 0\nshl r4, r26, 8\nadd r4, r4, r27\n"
                                    "cmplte r3, r24, r28\ncmplt r5, r28, r25\nand r3, r3, r5\n"
                                    "predpush r3\ncmplt r6, r4, r29\nenableb r6\n"
                                    "csel r2, r6, r1, r24\npredelse\nstcr r2, 0\npredpop\n"
                                    "add r26, r26, 1\n");
    routine_store_output(kernel, storage_bits(operation->input) != storage_bits(operation->output));
}

static void write_share(struct kernel *kernel, const void *context, const uint64_t *share) {
    const struct lookup *lookup = context;
    unsigned input_bits = storage_bits(lookup->operation->input);
    kernel_write_number(kernel, "alloc ", buffer_bytes(lookup));
    kernel_prefetch(kernel, 0, bytes_of(MIN(share[0], lookup->chunk), input_bits));
    struct tile_loop chunk = tile_loop_start_pipelined(kernel, share[0], lookup->chunk);
    while (tile_loop_next(&chunk)) {
        uint64_t inputs = bytes_of(chunk.size, input_bits);
        uint64_t outputs = bytes_of(chunk.size, storage_bits(lookup->operation->output));
        kernel_prefetch(kernel, inputs, bytes_of(chunk.next_size, input_bits));
        kernel_write_number(kernel, "flow.load ", inputs);
        kernel_write_number(kernel, "flow.store ", outputs);
        size_t start = kernel->text.size;
        write_tile(kernel, lookup->operation);
        kernel_repeat(kernel, start, divide_up(chunk.size, kernel->pe_count));
        kernel_write_number(kernel, "bar\ndma.store ", outputs);
        kernel_write(kernel, "wait ext_store\n");
    }
}

bool embedding_write(const struct operation *operation, struct kernel *kernel) {
    uint64_t elements = operation->rows * operation->columns;
    uint64_t copies = kernel->replicates_embedding ? kernel->cores : 1;
    uint64_t share = operation->columns * divide_up(operation->rows, kernel->cores / copies);
    struct lookup lookup = {operation, MIN(share, MOST_CHUNK_TILES * kernel->pe_count)};
    while (lookup.chunk > 0 && buffer_bytes(&lookup) > kernel->ocm_bytes)
        lookup.chunk /= 2;
    if (lookup.chunk == 0)
        return false;
    kernel_split(kernel, &(struct core_split){{elements, copies, 1}, {share, 1, 1}}, write_share,
                 &lookup);
    return true;
}
