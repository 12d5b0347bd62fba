/* The syntax of one AMDGPU instruction: its opcode, and the registers and counts that it names. */
#pragma once

#include "base/limits.h"
#include "sim/targets/amdgpu/opcodes.h"

/* All registers in one numbering, each 32 bits wide. */
enum {
    REGISTER_VECTOR = 0,
    REGISTER_SCALAR = REGISTER_VECTOR + 256,
    REGISTER_TRAP = REGISTER_SCALAR + 106,
    REGISTER_VCC = REGISTER_TRAP + 16,
    REGISTER_EXEC = REGISTER_VCC + 2,
    REGISTER_M0 = REGISTER_EXEC + 2,
    REGISTERS,
};

enum counter { COUNTER_VM, COUNTER_VS, COUNTER_LGKM, COUNTER_EXP };
enum { COUNTERS = COUNTER_EXP + 1 };

/* As s_waitcnt and the machine's queues name them. */
extern const char *const COUNTER_NAMES[COUNTERS];

/* Neighbouring registers in an operand; none for those, such as null, that nothing waits for. */
struct tuple {
    uint32_t first, count;
    uint32_t operand; /* its position, from 0 */
};

/* In a set of operands. The last bit stays free, so that no set is NO_INDEX. */
static inline uint32_t tuple_operand_bit(struct tuple tuple) {
    return 1U << MIN(tuple.operand, 30);
}

struct syntax {
    const struct opcode *opcode;
    struct text mnemonic; /* with its suffix */
    bool is_dpp, has_glc, loads_to_lds;
    uint32_t operand_count, tuple_count;
    struct tuple tuples[LIMIT_AMDGPU_OPERANDS];
    uint32_t awaited[COUNTERS]; /* by an opcode that WAITS: the most that may be outstanding */
};

/* The text is in lower case, trimmed, and has no label or comment. */
bool syntax_parse(struct syntax *syntax, const struct opcodes *opcodes, struct text text,
                  struct error *error);

/* Takes a name or a number off the start of the text. It is empty if there is none. */
struct text syntax_take_word(struct text *text);
