/* Fixed-point instruction sequences that several operators use. Each works on one tile: a word in
 * every PE. Registers from r16 up hold constants. */
#pragma once

#include "sim/targets/chimera/kernel.h"

/* r1 = the next input. */
#define ROUTINE_LOAD_INPUT "cp r1, [p0]\nadd p0, p0, 4\n"

/* r10 = the next value of another operand. */
#define ROUTINE_LOAD_OTHER "cp r10, [p2]\nadd p2, p2, 4\n"

/* r2 = log(r2). */
void routine_log(struct kernel *kernel);

/* r2 = r1 and its neighbour's, turned through the angle r3 by CORDIC rotations. */
void routine_rotate(struct kernel *kernel);

/* r2 = exp(r2). */
void routine_exp(struct kernel *kernel);

/* r2 = 1 / (1 + exp(r2)). */
void routine_sigmoid(struct kernel *kernel);

/* r8 = sqrt(r8 + ε). */
void routine_sqrt(struct kernel *kernel);

/* Combines r8 over `pe_count` neighbouring PEs, to their maximum or their sum. */
void routine_reduce(struct kernel *kernel, uint64_t pe_count, bool is_maximum);

/* Stores r2 as the next output. If it `scales`, as an output narrower than a word must, it is first
 * brought to the output's range. */
void routine_store_output(struct kernel *kernel, bool scales);

/* One dot product of `depth` steps in every PE, of which `outputs` are wanted. `operands` stages
 * the operands of each MAC instruction, and `overhead` idle instructions follow it, half of them
 * register copies. */
void routine_dot(struct kernel *kernel, uint64_t outputs, uint64_t depth, unsigned left_bits,
                 unsigned right_bits, const char *operands, uint64_t overhead);

/* The depth that one MAC instruction covers. */
static inline uint64_t mac_depth(const struct kernel *kernel, unsigned passes) {
    return MAX(kernel->mac_steps * kernel->macs_per_pe / passes, 1);
}
