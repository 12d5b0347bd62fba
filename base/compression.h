/* Compressed inputs, which are known by their first bytes and never by their names. */
#pragma once

#include "base/source.h"

struct compression {
    const char *name;
    bool (*recognise)(const char *head, size_t size);
    /* Writes the content of `source` to `output`. Sets `cut` if the compressed data ends early. */
    bool (*expand)(const struct source *source, int output, bool *cut, struct error *error);
};

/* How the source is compressed, or NULL. */
const struct compression *compression_of(const struct source *source);
