/* The gfx10 instruction set: each mnemonic's class in the machine file, and what it does with
 * its operands. The facts are those that llvm-mca 14 shows when it is run. */
#pragma once

#include "base/names.h"
#include "base/text/text.h"

/* An operand is only read, unless one of these says otherwise. */
enum opcode_trait {
    WRITES_FIRST = 1 << 0,
    UPDATES_FIRST = 1 << 1,  /* reads it even when it writes it */
    UPDATES_SECOND = 1 << 2, /* reads and writes it */
    CARRIES_OUT = 1 << 3,    /* writes the second, as early as a scalar instruction would */
    READS_EXEC = 1 << 4,
    WRITES_EXEC = 1 << 5,
    READS_VCC = 1 << 6,
    READS_M0 = 1 << 7,
    TAKES_LABEL = 1 << 8,
    WAITS = 1 << 9,
    BRANCHES = 1 << 10,        /* or is a barrier: it uses the branch unit alone */
    MAY_LOAD_TO_LDS = 1 << 11, /* with `lds`, and then it has no destination */
};

struct opcode {
    const char *class;
    unsigned operands; /* the fewest */
    unsigned traits;
    const char *mnemonics; /* parted by spaces, with {a,b} for alternatives */
    /* A bit for each operand that in the 32-bit encodings is all of vcc, and may be left out. */
    unsigned vcc_operands;
    /* Of an atomic, which with `glc` has this class and writes its first operand. */
    const char *returning_class;
};

struct opcodes {
    struct names mnemonics;
    ARRAY(const struct opcode *) rows; /* by mnemonic */
};

/* Release them whatever this returns. */
bool opcodes_init(struct opcodes *opcodes, struct error *error);
void opcodes_release(struct opcodes *opcodes);

/* The mnemonic is in lower case, without a suffix such as _e32. NULL if there is none such. */
const struct opcode *opcodes_find(const struct opcodes *opcodes, struct text mnemonic);
