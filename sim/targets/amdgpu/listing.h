/* The lines of an AMDGPU assembly file, sorted into instructions and what lies around them:
 * comments, labels, directives, metadata, llvm-mca's region markers and llvm-objdump's headings. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"
#include "base/source.h"
#include "base/text/text.h"

/* Where a text is kept in the listing. */
struct stored_text {
    size_t start, size;
};

struct listed_instruction {
    struct stored_text text; /* as written, with single spaces, and a NUL after it */
    uint64_t line;
};

/* The instructions from `first` to before `end`, which is SIZE_MAX for the end of the file. */
struct instruction_range {
    struct stored_text name; /* may be empty */
    uint64_t line;
    size_t first, end;
};

struct listing {
    struct buffer texts;
    ARRAY(struct listed_instruction) instructions;
    ARRAY(struct instruction_range) regions;   /* in order of their starts; they may overlap */
    ARRAY(struct instruction_range) functions; /* each ends where the next starts */
};

/* Release the listing whatever this returns. */
bool listing_read(struct listing *listing, const struct source *source, struct error *error);
void listing_release(struct listing *listing);

static inline struct text listing_text(const struct listing *listing, struct stored_text stored) {
    return (struct text){listing->texts.bytes + stored.start, stored.size};
}
