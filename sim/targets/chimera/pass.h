/* The schedule of every operator that streams its data through the array once. A core takes its
 * items in chunks. While it works on one, DMA fetches the next and writes back the one before. */
#pragma once

#include "sim/targets/chimera/schedules.h"

struct pass {
    const struct operation *operation;
    uint64_t items;                     /* elements or rows; each can be worked on by itself */
    uint64_t grain;                     /* the items that fill the array */
    uint64_t item_inputs, item_outputs; /* in elements; there may be no outputs */
    uint64_t fixed_bytes;               /* loaded once, and kept in the array */
    /* Optional, where items share inputs: the bytes for so many of them. */
    uint64_t (*input_bytes)(const struct pass *pass, uint64_t items);
    /* Writes the work on `items`, which is at most the grain. */
    void (*compute)(struct kernel *kernel, const struct pass *pass, uint64_t items);
};

/* Writes nothing, and returns false, if even one item does not fit. */
bool pass_write(const struct pass *pass, struct kernel *kernel);
