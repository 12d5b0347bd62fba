/* The schedule of every operator that streams its data through the array once. A core takes its
 * items in chunks. While it works on one, DMA fetches the next and writes back the one before.
 *
 * A plan's first dimension is the items: its part is a core's share, and its size a chunk. */
#pragma once

#include "sim/targets/chimera/recipes.h"
#include "sim/targets/chimera/schedules.h"

struct streaming {
    uint64_t items;        /* elements or rows; each can be worked on by itself */
    uint64_t tile_items;   /* the items that fill the array */
    uint64_t item_outputs; /* in elements; there may be none. Side operands are read for these */
    uint64_t unit;  /* optional: a share is a multiple of so many items, if that costs little */
    bool is_merged; /* the cores' results are merged, which takes longer the more they are */
    bool is_indivisible;  /* each core takes all of them */
    struct traffic once;  /* read once, and kept in the array */
    uint64_t once_copies; /* of that in the array, beyond the first */
    uint64_t item_parts;  /* for `read` and `compute`: the PEs or partial results of an item */
    /* Optional: what so many items read, besides side operands. */
    struct traffic (*read)(const struct kernel *kernel, const struct streaming *streaming,
                           uint64_t items);
    /* Writes the work on `items`, which is at most `tile_items`. */
    void (*compute)(struct kernel *kernel, const struct streaming *streaming, uint64_t items);
};

/* A plan in which one core has all of so many items. */
struct plan streaming_plan(uint64_t items);

/* Tries the shares and chunks of a plan that is otherwise complete. Gives the fewest cycles. */
double streaming_search(const struct schedule *schedule, struct kernel *kernel,
                        const struct streaming *streaming, struct plan plan);

/* Shrinks the plan's chunk until it fits, and writes the program. False if one item is too much. */
bool streaming_write(struct kernel *kernel, const struct streaming *streaming, struct plan *plan);

/* What a core stores when it makes only a part of each output. */
extern const struct tensor_use PARTIAL_SUMS;

/* Where a plan has several cores make `parts` of each output, the same cores then merge them. The
 * parts of a softmax are `weighted` by their shares of its sum. */
bool streaming_write_merge(struct kernel *kernel, struct plan *plan, uint64_t parts, bool weighted);

/* Sets the output's share after that, and gives its elements. */
uint64_t streaming_share_merge(const struct kernel *kernel, struct plan *plan);

/* Roughly what the merge takes; nothing for one part. */
double streaming_merge_cycles(struct kernel *kernel, uint64_t cores, uint64_t parts);
