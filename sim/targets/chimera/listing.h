/* One operator's program as data: routines and transfers, in loops and on chosen cores. It can be
 * timed for a plan, added to the engine's program, and printed as assembly. */
#pragma once

#include "sim/targets/chimera/routine_table.h"

enum line_kind {
    LINE_ROUTINE,  /* `number` times */
    LINE_TRANSFER, /* of `number` bytes */
    LINE_MAC,      /* of `number` steps, which come to `other` MACs */
    LINE_LOOP,     /* `number` passes over the next `other` lines; the last is its LINE_END */
    LINE_KERNEL,   /* on cores `number` to `other`, until its LINE_END */
    LINE_END,
    LINE_ALLOC, /* `number` bytes of OCM */
    LINE_SYNC,
};

struct line {
    uint8_t kind;
    uint8_t left_bits, right_bits; /* of a MAC's operands, if either is wider than 8 */
    bool moves_data;               /* it or its loop has a transfer or a wait */
    uint32_t routine;              /* with the instructions that it issues */
    uint64_t number, other;
};

struct listing {
    ARRAY(struct line) lines;
    struct routine_table table;
    const struct instruction_class *jump; /* at the end of each loop */
};

/* Makes the lines from `start` to `end` the body of `loop`. */
bool listing_wrap(struct listing *listing, size_t start, size_t end, struct line loop,
                  struct error *error);

/* Whether `count` lines from `start` are the same as the `count` after them. */
bool listing_repeats(const struct listing *listing, size_t start, size_t count);

bool listing_add_to_program(struct listing *listing, struct error *error);
void listing_print(const struct listing *listing, struct buffer *text);

/* An estimate of the cycles that the lines from `start` on take, on a core that runs all of them.
 * It follows only the first passes of a loop, and treats a routine as one instruction. */
double listing_estimate(const struct listing *listing, size_t start);
