/* The schedule of every operator that streams its data through the array once. A core takes its
 * items in chunks. While it works on one, DMA fetches the next and writes back the one before. */
#pragma once

#include "sim/targets/chimera/schedules.h"

struct streaming {
    const struct operation *operation;
    const struct recipe *recipe;        /* of an elementwise operator */
    uint64_t items;                     /* elements or rows; each can be worked on by itself */
    uint64_t tile_items;                /* the items that fill the array */
    uint64_t item_inputs, item_outputs; /* in elements; there may be no outputs */
    uint64_t fixed_bytes;               /* loaded once, and kept in the array */
    /* Optional, where items share inputs: the bytes for so many of them. */
    uint64_t (*input_bytes)(const struct streaming *streaming, uint64_t items);
    /* Writes the work on `items`, which is at most `tile_items`. */
    void (*compute)(struct kernel *kernel, const struct streaming *streaming, uint64_t items);
};

/* Writes nothing, and returns false, if even one item does not fit. */
bool streaming_write(const struct streaming *streaming, struct kernel *kernel);
