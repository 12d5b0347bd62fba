/* Turns AMDGPU instructions into the engine's: a class, and the slots and queues that they use. */
#pragma once

#include "format/buffer.h"
#include "sim/amdgpu/syntax.h"
#include "sim/engine/program.h"

struct translator {
    const struct model *model;
    struct opcodes opcodes;
    uint32_t first_slot;
    struct buffer lower_case;

    /* For the setting llvm_mca_14_reads: which operands were registers at a mnemonic's first use.
     */
    bool reads_as_first_use;
    struct map first_uses;
};

/* Release the translator whatever this returns. */
bool translator_init(struct translator *translator, struct model *model, struct error *error);
void translator_release(struct translator *translator);

/* What follows is a region of its own, which owes nothing to the instructions before it. */
void translator_restart(struct translator *translator);

/* The text has no label or comment. The instruction gets no site. */
bool translator_read(struct translator *translator, struct text text,
                     struct instruction *instruction, struct error *error);
