/* Compressed inputs, which are known by their first bytes and never by their names. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct compression {
    const char *name;
    bool (*recognise)(const char *head, size_t size);
    /* Decompresses `size` bytes of the file `input` into `output`. Sets `cut` if the compressed
     * data ends early. */
    bool (*expand)(int input, uint64_t size, const char *name, int output, bool *cut,
                   struct error *error);
};

/* The compression of a file that starts with `head`, or NULL. */
const struct compression *compression_of(const char *head, size_t size);
