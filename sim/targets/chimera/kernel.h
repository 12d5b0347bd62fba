/* The assembly text of one operator, and the helpers that schedules write it with. */
#pragma once

#include "base/buffer.h"
#include "sim/plan/plan.h"
#include "sim/targets/chimera/assembly/operands.h"

struct kernel {
    struct buffer text;
    /* The only machine settings that a schedule may depend on. */
    uint64_t cores, ocm_bytes;
    uint64_t pe_count, macs_per_pe, mac_steps;
    uint64_t register_bytes; /* of one PE */
    bool replicates_embedding;
};

/* Fails if the machine lacks one of those settings. Give it back with buffer_release(&text). */
bool kernel_init(struct kernel *kernel, const struct model *model, struct error *error);

static inline uint64_t divide_up(uint64_t value, uint64_t divisor) {
    return (value + divisor - 1) / divisor;
}

/* value × part ÷ whole, rounded up. */
static inline uint64_t scale_up(uint64_t value, uint64_t part, uint64_t whole) {
    return (uint64_t)(((unsigned __int128)value * part + whole - 1) / whole);
}

static inline uint64_t bytes_of(uint64_t elements, unsigned bits) {
    return divide_up(elements * bits, 8);
}

/* The input pixels that `outputs` neighbouring outputs read, in one plane or several. The parts of
 * a plane never come to less than the plane. */
uint64_t window_inputs(const struct sliding_window *window, uint64_t outputs);

void kernel_write(struct kernel *kernel, const char *lines);

/* A line that ends in a number. */
void kernel_write_number(struct kernel *kernel, const char *start, uint64_t number);

/* Makes what was written from `start` on run `count` times, which may be none. */
void kernel_repeat(struct kernel *kernel, size_t start, uint64_t count);

/* Writes lines that run `count` times. */
void kernel_loop(struct kernel *kernel, uint64_t count, const char *lines);

/* Waits for this step's external load, if it has one, after starting the next step's. */
void kernel_prefetch(struct kernel *kernel, uint64_t this_bytes, uint64_t next_bytes);

/* From OCM to the array, and from the array to external memory through one of two OCM buffers. The
 * array waits for both, since they take the one port of its registers. */
void kernel_load_array(struct kernel *kernel, uint64_t bytes);
void kernel_store_array(struct kernel *kernel, uint64_t bytes);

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
