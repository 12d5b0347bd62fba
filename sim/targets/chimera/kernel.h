/* The operator that is being planned or lowered, and the helpers that schedules write it with. */
#pragma once

#include "sim/plan/split.h"
#include "sim/plan/traffic.h"
#include "sim/targets/chimera/listing.h"

/* The transfers, as routines. */
extern const char DMA_LOAD[], DMA_STORE[], OCM_LOAD[], OCM_STORE[], FLOW_LOAD[], FLOW_STORE[];

struct kernel {
    struct listing listing;
    uint64_t machine_cores, pe_count, macs_per_pe, mac_steps;
    uint64_t register_bytes;     /* of one PE */
    double dram_bytes_per_cycle; /* or NaN */
    uint64_t mac_overhead_instructions, embedding_overhead_predicates;
    double reload_weight; /* what a cycle of reloading counts for when plans are ranked */
    bool replicates_embedding;

    const struct fused_operation *fused;
    uint64_t cores; /* that it may use */
    struct side_operands sides;
    bool is_draft; /* only to be timed, so the largest share stands for all */
    struct plan best;
    double best_cost; /* its cycles, and its reloads at their weight */
    /* After a failure nothing more is written, so that schedules need not check each line. */
    bool failed;
    struct error *error;
};

/* Fails if the machine lacks a setting that schedules need. Release it whatever this returns. */
bool kernel_init(struct kernel *kernel, struct program *program, struct error *error);
void kernel_release(struct kernel *kernel);

/* Starts on an operator, with no lines and no plan. */
void kernel_start(struct kernel *kernel, const struct fused_operation *fused, bool is_draft,
                  struct error *error);

/* Where the next line will be. */
static inline size_t kernel_mark(const struct kernel *kernel) {
    return kernel->listing.lines.count;
}

/* The cycles of what was written from `start` on, which is then removed. */
double kernel_take_cycles(struct kernel *kernel, size_t start);

/* Times the program that has been written for a plan, removes it, and gives its cost. The plan
 * becomes the best if it is clearly quicker than the best so far, so schedules offer what they
 * prefer first. */
double kernel_offer(struct kernel *kernel, const struct plan *plan);

/* What a transfer costs while `cores` cores are at work. */
struct link {
    double latency, byte_cycles;
};
struct link kernel_link(struct kernel *kernel, const char *transfer, uint64_t cores);

/* Whether the cores share a bandwidth, so that fewer may be quicker. */
bool kernel_cores_compete(const struct kernel *kernel);

/* Adds a line that issues `routine`. */
void kernel_add(struct kernel *kernel, const char *routine, struct line line);

void kernel_write(struct kernel *kernel, const char *routine);
void kernel_write_times(struct kernel *kernel, const char *routine, uint64_t times);

/* Writes nothing for no bytes. */
void kernel_transfer(struct kernel *kernel, const char *transfer, uint64_t bytes);

/* Makes what was written from `start` on run `count` times, which may be none. */
void kernel_repeat(struct kernel *kernel, size_t start, uint64_t count);

/* Writes a routine that runs `count` times. */
void kernel_loop(struct kernel *kernel, uint64_t count, const char *routine);

/* Starts a core's share: reserves OCM, brings in what is read `once`, and starts the first step's
 * external load. */
void kernel_begin_share(struct kernel *kernel, uint64_t ocm_bytes, struct traffic once,
                        uint64_t first_bytes);

/* Waits for this step's external load, if it has one, after starting the next step's. */
void kernel_prefetch(struct kernel *kernel, uint64_t this_bytes, uint64_t next_bytes);

/* From OCM to the array, and from the array to OCM. The array waits for both, since they take the
 * one port of its registers. An external output goes on from one of two OCM buffers. */
void kernel_load_array(struct kernel *kernel, uint64_t bytes);
void kernel_store_array(struct kernel *kernel, const struct tensor_use *output, uint64_t elements);

/* Goes over an extent in tiles. The body is written only for tiles that may differ, and equal
 * neighbours fold into a loop, so a program's size does not depend on the extent:
 *
 *     for (struct tile_loop loop = tile_loop_start(kernel, extent, tile); tile_loop_next(&loop);)
 *         write_tile(kernel, loop.size);
 */
struct tile_loop {
    uint64_t index, size;
    uint64_t next_size; /* 0 for the last tile */

    struct kernel *kernel;
    uint64_t extent, tile, count;
    bool is_pipelined;
    uint64_t times, previous_times; /* how often this body and the one before it run */
    size_t start, previous_start;
};

/* The body may depend on `size` alone. */
struct tile_loop tile_loop_start(struct kernel *kernel, uint64_t extent, uint64_t tile);

/* The body may also depend on `next_size`, and on whether `index` is 0. */
struct tile_loop tile_loop_start_pipelined(struct kernel *kernel, uint64_t extent, uint64_t tile);

bool tile_loop_next(struct tile_loop *loop);

/* Calls `write` once for each size of share, and gives that code to as many cores as have such a
 * share. Then all cores wait for their stores and for each other. */
void kernel_split(struct kernel *kernel, const struct core_split *split,
                  void (*write)(struct kernel *, const void *context, const uint64_t *share),
                  const void *context);
