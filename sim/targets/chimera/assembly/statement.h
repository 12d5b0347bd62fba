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
