/* An input file, open for reading at any offset from any thread. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compression.h"

enum { SOURCE_HEAD_BYTES = 256 << 10 };

struct source {
    const char *name; /* the path, or "standard input" */
    uint64_t size;    /* when it was opened: a file that still grows is read this far */
    char *head;       /* up to SOURCE_HEAD_BYTES and a NUL, for recognising the format */
    size_t head_size;
    int descriptor;
    /* Set only by source_open_streamed: the file is still compressed, though its head is not. */
    const struct compression *compression;
    bool cut;                 /* it was compressed, and the compressed data ends early */
    const atomic_bool *stop;  /* optional: once this is set, a pipe counts as ended */
    struct pipe_reader *pipe; /* for a pipe that source_open_once reads as it comes, or NULL */
};

/* "-" is standard input. A pipe is first copied to a nameless file in $TMPDIR, so that every
 * reader can seek and none holds the input in memory. A compressed input is expanded there
 * likewise. `path` must outlive the source. */
bool source_open(struct source *source, const char *path, struct error *error);

/* Likewise, but leaves a compressed input as it is if `can_stream`, which may look at its head.
 * Only source_decompress reads such a source. */
typedef bool source_test(const struct source *source);
bool source_open_streamed(struct source *source, const char *path, source_test *can_stream,
                          struct error *error);
bool source_decompress(const struct source *source, struct decompressor *reader,
                       struct error *error);

/* For a reader that goes through its input once. A pipe is then read as it comes, and not copied:
 * its `size` stays 0, its head may be short, and only source_read_some reads it. The caller must
 * check `cut`. */
bool source_open_once(struct source *source, const char *path, struct error *error);

/* Reads at most `*size` bytes and sets it to their count, which is 0 only at the end. In a pipe,
 * `offset` may go back only within the first LIMIT_PIPE_REWIND_BYTES. */
bool source_read_some(const struct source *source, uint64_t offset, void *bytes, size_t *size,
                      struct error *error);

/* Reads exactly `size` bytes. */
bool source_read(const struct source *source, uint64_t offset, void *bytes, size_t size,
                 struct error *error);

/* Safe on a source that is all zero or failed to open. */
void source_close(struct source *source);
