/* Assembles .qasm programs, a line at a time. Operator schedules come this way too, so the program
 * that --emit-asm prints is the one that runs. */
#pragma once

#include "base/source.h"
#include "sim/engine/program.h"
#include "sim/targets/chimera/assembly/statement.h"

struct assembler {
    struct model *model;
    struct program *program;
    struct mnemonics mnemonics;
    uint32_t first_slot;
    uint64_t allocated[PROGRAM_MOST_DEPTH + 1]; /* bytes of OCM, by depth */
    struct buffer name;
};

/* Release the assembler whatever this returns. */
bool assembler_init(struct assembler *assembler, struct model *model, struct program *program,
                    struct error *error);
void assembler_release(struct assembler *assembler);

/* The part of a file's first lines, comments aside, that look like statements: from 0 to 1. */
double assembler_likeness(const struct assembler *assembler, struct text head);

/* Adds a file to the program, with a site for each line. */
bool assembler_read(struct assembler *assembler, const struct source *source, struct error *error);

/* Adds generated lines to the program, without sites. */
bool assembler_add(struct assembler *assembler, struct text lines, struct error *error);
