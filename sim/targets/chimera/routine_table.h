/* A routine is a fixed sequence of instructions. It is written in assembly, and assembled and timed
 * once for each machine, when a schedule first uses it. */
#pragma once

#include "sim/targets/chimera/assembly/assembler.h"

struct routine {
    /* A string constant, which is known by its address. If it ends in a space, a size follows. */
    const char *text;
    size_t first, count; /* in `instructions` */
    double cycles;       /* for which it keeps the core, if all that it reads is ready */
    double byte_cycles;  /* if it is a transfer */
};

enum { ROUTINE_GUESSES = 251 };

struct routine_table {
    struct assembler assembler;
    ARRAY(struct routine) routines;
    ARRAY(struct instruction) instructions;
    /* By a text's address: the routine last found there. Planning looks up little else as often. */
    uint32_t guesses[ROUTINE_GUESSES];
};

/* Release the table whatever this returns. */
bool routine_table_init(struct routine_table *table, struct program *program, struct error *error);
void routine_table_release(struct routine_table *table);

/* Gives a routine's number. Fails if the machine lacks something that it uses. */
bool routine_table_find(struct routine_table *table, const char *text, uint32_t *index,
                        struct error *error);

/* A transfer or a wait is always a routine's first instruction. */
static inline struct instruction *routine_start(const struct routine_table *table, uint32_t index) {
    return &table->instructions.items[table->routines.items[index].first];
}
