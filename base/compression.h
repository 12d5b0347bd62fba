/* Compressed inputs, which are known by their first bytes and never by their names. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Reads the content of a compressed file from start to end. */
struct decompressor {
    const struct compression *compression;
    const char *name; /* of the file */
    int descriptor;
    uint64_t offset, size; /* how far the file has been read, and its length */
    bool cut;              /* at the end: whether the compressed data ended early */

    void *state;
    char *block;
    size_t block_used, block_size;
    uint64_t produced; /* bytes of output so far */
};

/* One run of a library's decoder, from the decompressor's block into `bytes`. */
struct decompressed {
    char *bytes;
    size_t size, capacity;
};

struct compression {
    const char *name;
    bool (*recognise)(const char *head, size_t size);
    void *(*start)(void); /* NULL if there is no memory */
    /* Sets `cut` if it stops inside a frame. Returns what is wrong with the data, or NULL. */
    const char *(*step)(struct decompressor *reader, struct decompressed *output);
    void (*finish)(void *state);
};

/* The compression of a file that starts with `head`, or NULL. */
const struct compression *compression_of(const char *head, size_t size);

/* Close it whatever this returns. It borrows the descriptor and the name. */
bool decompressor_open(struct decompressor *reader, const struct compression *compression,
                       int descriptor, uint64_t size, const char *name, struct error *error);

/* Reads `*size` bytes and sets it to their count, which is smaller only at the end. */
bool decompressor_read(struct decompressor *reader, void *bytes, size_t *size, struct error *error);

/* Safe on one that is all zero. */
void decompressor_close(struct decompressor *reader);
