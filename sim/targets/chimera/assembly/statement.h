/* The syntax of one line of a .qasm program. */
#pragma once

#include "base/buffer.h"
#include "sim/targets/chimera/assembly/mnemonics.h"

enum { STATEMENT_MOST_OPERANDS = 6 };

struct statement {
    struct text text;                   /* without its comment and padding */
    const struct mnemonic_group *group; /* NULL if the line holds nothing */
    uint32_t mode;                      /* from a suffix such as .16, or 0 */
    uint32_t operand_count;
    struct text operands[STATEMENT_MOST_OPERANDS];
};

bool statement_parse(struct statement *statement, const struct mnemonics *mnemonics,
                     struct text line, struct error *error);

/* A whole number from `least` to `most`. `what` names it in the error. */
bool statement_number(struct text operand, const char *what, uint64_t least, uint64_t most,
                      uint64_t *value, struct error *error);

/* Adds the name that a region's operand stands for; and the operand that stands for a name. */
void statement_unquote(struct text operand, struct buffer *name);
void statement_quote(const char *name, struct buffer *operand);
