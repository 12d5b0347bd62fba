/* The registers of .qasm programs, and the hazards that come with using them. */
#pragma once

#include "sim/engine/program.h"

/* What a register of a PE holds. */
enum { WORD_BYTES = 4, WORD_BITS = 32 };

enum operand_kind {
    OPERAND_REGISTER, /* r0: a word in every PE */
    OPERAND_SCALAR,   /* s0: in the single-ported register file */
    OPERAND_POINTER,  /* p0 */
    OPERAND_FLOW,     /* f0: a flow set-up register */
    OPERAND_POINTEE,  /* [p0]: the PE register that a pointer points to */
    OPERAND_NEIGHBOUR,
    OPERAND_NUMBER,
};

struct operand {
    enum operand_kind kind;
    uint32_t number;
};

struct registers {
    uint32_t first_slot; /* on the scoreboard */
    struct hazard pointer, sprf, neighbour;
};

/* Gives the registers their slots in the model, and reads their hazards from it. */
struct registers registers_add(struct model *model);

/* The PEs in one core's array. */
bool read_pe_count(const struct model *model, uint64_t *pe_count, struct error *error);

bool operand_parse(struct operand *operand, struct text text, struct error *error);

/* Makes the instruction wait for the operand, or, if it is `written`, keep it from being ready. */
void operand_use(struct operand operand, bool written, const struct registers *registers,
                 struct instruction *instruction);
