/* An input file, open for reading at any offset from any thread. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "format/error.h"

enum { SOURCE_HEAD_BYTES = 256 << 10 };

struct source {
    const char *name; /* the path, or "standard input" */
    uint64_t size;    /* when it was opened: a file that still grows is read this far */
    char *head;       /* the first SOURCE_HEAD_BYTES at most, and a NUL, to tell the format by */
    size_t head_size;
    int descriptor;
};

/* "-" is standard input. A pipe is first copied to a nameless file in $TMPDIR, so that every
 * reader can seek and none holds the input in memory. `path` must outlive the source. */
bool source_open(struct source *source, const char *path, struct error *error);

/* Reads exactly `size` bytes. */
bool source_read(const struct source *source, uint64_t offset, void *bytes, size_t size,
                 struct error *error);

/* Safe on a source that is all zero or failed to open. */
void source_close(struct source *source);
