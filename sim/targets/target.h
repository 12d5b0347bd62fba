/* A machine family: its assembly language, and how operators become programs for it. A new family
 * is a folder here that defines one `struct target`, and a row in TARGETS. */
#pragma once

#include "base/buffer.h"
#include "base/embedded.h"
#include "base/notes.h"
#include "base/source.h"
#include "sim/engine/program.h"
#include "sim/plan/plan.h"

/* A file is taken for assembly, without trying other formats, if its likeness is above this. */
#define SURE_LIKENESS 0.5

struct target {
    const char *name;
    const char *own_class; /* an instruction class that only this family's machines have, or NULL */
    /* Settings of other families, separated by '|', which would change nothing here; or NULL. */
    const char *foreign_keys;
    /* JSON that completes a machine. It names every transfer and hazard that the family uses. */
    const struct embedded_file *defaults;

    /* Rates from 0 to 1 how much a file's first lines look like this family's assembly. */
    bool (*rate_likeness)(const struct model *model, struct text head, double *likeness,
                          struct error *error);
    /* Adds `iterations` runs of an assembly file to the program. */
    bool (*read)(struct program *program, const struct source *source, uint64_t iterations,
                 struct notes *notes, struct error *error);

    /* The rest is NULL for a family that runs no operators. open() makes the `lowering` that the
     * others take, or gives NULL. lower() adds an operation to the program, and gives its assembly
     * unless that is NULL. plan() gives equal operations one plan.
     */
    void *(*open)(struct program *program, struct error *error);
    bool (*plan)(void *lowering, const struct fused_operation *fused, struct plan *plan,
                 struct error *error);
    bool (*lower)(void *lowering, const struct fused_operation *fused, struct text *assembly,
                  struct error *error);
    void (*close)(void *lowering);
    const char *tensor_memory; /* the setting that gives the bytes in which tensors may stay */
    /* For --emit-asm: the comment at its top, and a region's name as an operand. */
    void (*describe)(const void *lowering, struct buffer *comment);
    void (*quote)(const char *name, struct buffer *operand);
};

extern const struct target AMDGPU_TARGET, ASCEND_TARGET, CHIMERA_TARGET, PIPES_TARGET;
extern const struct target *const TARGETS[]; /* ends with NULL */

/* The family whose own class the machine has; or else that of any machine with pipes, or Chimera.
 */
const struct target *target_of(const struct machine *machine);
