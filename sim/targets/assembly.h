/* What the project's own assembly languages share: comments, numbers, quoted names and blocks. */
#pragma once

#include "base/buffer.h"
#include "base/source.h"
#include "sim/engine/program.h"

/* The first lines of a file, comments aside, from which its language is told. */
enum { LIKENESS_LINES = 8 };

/* Takes off the text up to the first of two stops that is outside quotes, and trims it. */
struct text assembly_take_until(struct text *text, char stop, char other_stop);

/* A line without its comment and padding. */
static inline struct text assembly_statement(struct text line) {
    return assembly_take_until(&line, ';', '#');
}

/* Takes off a word, and the space after it. */
struct text assembly_take_word(struct text *text);

/* A whole number from `least` to `most`. `what` names it in the error. */
bool assembly_number(struct text operand, const char *what, uint64_t least, uint64_t most,
                     uint64_t *value, struct error *error);

/* A size of at least a byte. */
bool assembly_size(struct text operand, uint64_t *bytes, struct error *error);

/* Adds the operand that stands for a region's name. */
void assembly_quote(const char *name, struct buffer *operand);

/* These open a block. Cores are a number, a range such as 0-3, or one of the machine's core_types.
 */
bool assembly_open_region(struct program *program, struct text operand, struct error *error);
bool assembly_open_cores(struct program *program, struct text operand, struct error *error);

/* Adds `iterations` runs of a file. `add` gets each statement, with a site for its line. */
bool assembly_read(struct program *program, const struct source *source, uint64_t iterations,
                   bool (*add)(void *context, struct text statement, model_name site,
                               struct error *error),
                   void *context, struct error *error);
