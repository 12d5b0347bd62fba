/* Turns AMDGPU instructions into the engine's: a class, and the slots and queues that they use. */
#pragma once

#include "base/buffer.h"
#include "sim/engine/program.h"
#include "sim/targets/amdgpu/mca_faults.h"

struct translator {
    const struct model *model;
    struct opcodes opcodes;
    uint32_t first_slot;
    struct buffer lower_case;
    struct mca_faults mca;
};

/* Release the translator whatever this returns. */
bool translator_init(struct translator *translator, struct model *model, struct error *error);
void translator_release(struct translator *translator);

/* The text has no label or comment. The instruction gets no site. */
bool translator_read(struct translator *translator, struct text text, uint64_t line,
                     struct instruction *instruction, struct error *error);
