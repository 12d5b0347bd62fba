/* The one line reader: streams UTF-8 text whose lines end in LF, CRLF or a lone CR.
 *
 *     while (lines_next(&lines, error)) use(lines.line);
 *     return !lines.failed;
 */
#pragma once

#include "base/buffer.h"
#include "base/progress.h"
#include "base/source.h"
#include "base/text/text.h"

struct lines {
    struct text line;   /* without its ending, followed by a NUL, valid until the next line */
    const char *ending; /* as in the file; empty if the file ends inside the line */
    uint64_t number;    /* from 1 */
    bool failed;
    /* Set these after opening, if wanted. */
    struct progress *progress;
    bool drops_colours; /* removes terminal colour codes, as found in captured output */

    const struct source *source;
    bool drops_timestamps;
    struct buffer block;
    uint64_t block_offset;
    bool exhausted;            /* nothing follows the block */
    size_t next;               /* the next line's offset in the block */
    size_t next_lf, next_cr;   /* the first LF and CR from `next` on, or the block's size */
    size_t next_nul, next_esc; /* likewise, the first NUL and ESC */
};

/* Refuses UTF-16 and binary files. Close the reader whatever this returns. */
bool lines_open(struct lines *lines, const struct source *source, struct error *error);

/* Likewise, for a program that may have been copied from a terminal or a CI log: its lines come
 * without colour codes, and without the time before them. */
bool lines_open_program(struct lines *lines, const struct source *source, struct error *error);

/* False at the end, and on an error, which also sets `failed`. */
bool lines_next(struct lines *lines, struct error *error);

/* Whether the current line is the last and has no ending, as in a file that was cut short. */
static inline bool lines_cut(const struct lines *lines) {
    return lines->ending[0] == '\0';
}

/* Where the next line starts in the file. */
static inline uint64_t lines_offset(const struct lines *lines) {
    return lines->block_offset + lines->next;
}

/* Continues from `offset`. The line there gets the number `number` + 1. */
void lines_seek(struct lines *lines, uint64_t offset, uint64_t number);

/* Puts "file:line: " before the error's message. */
void lines_locate(const struct lines *lines, struct error *error);

void lines_close(struct lines *lines);
