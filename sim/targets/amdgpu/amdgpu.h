/* Reads AMDGPU assembly, and runs it as llvm-mca does: straight through, with no branch taken. */
#pragma once

#include "base/notes.h"
#include "base/source.h"
#include "sim/engine/program.h"

/* Whether a line of the file's head starts as only AMDGPU assembly does. Each ends in LF. */
bool amdgpu_recognises(struct text head);

/* Whether the machine has the instruction classes for it. */
bool amdgpu_runs_on(const struct model *model);

/* Adds `iterations` passes over the file to the program. If the file marks regions, each of them
 * gets its passes in turn, from an empty pipeline, and the rest of the file is only checked.
 * The notes tell where llvm-mca would count otherwise. */
bool amdgpu_read(struct model *model, struct program *program, const struct source *source,
                 uint64_t iterations, struct notes *notes, struct error *error);
