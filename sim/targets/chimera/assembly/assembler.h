/* Assembles .qasm programs, a line at a time. */
#pragma once

#include "base/notes.h"
#include "base/source.h"
#include "sim/targets/chimera/assembly/operands.h"
#include "sim/targets/chimera/assembly/statement.h"

struct assembler {
    struct program *program;
    struct mnemonics mnemonics;
    struct registers registers;
    struct hazard mode_switch;
};

/* Release the assembler whatever this returns. */
bool assembler_init(struct assembler *assembler, struct program *program, struct error *error);
void assembler_release(struct assembler *assembler);

/* These two are for `struct target`. The likeness is the part of the first lines, comments aside,
 * that look like statements. A file that is read gets a site for each line. */
bool assembler_rate_likeness(const struct model *model, struct text head, double *likeness,
                             struct error *error);
bool assembler_read(struct program *program, const struct source *source, uint64_t iterations,
                    struct notes *notes, struct error *error);

/* The instruction that a line issues, without a site. It is not added to the program. */
bool assembler_decode(const struct assembler *assembler, struct text line,
                      struct instruction *instruction, struct error *error);
