/* Where llvm-mca 14 breaks its own model (docs/reference/gfx10.md). A user who compares the two
 * tools is told the first line at which each fault may show, and the commonest can be copied on
 * request. */
#pragma once

#include "base/notes.h"
#include "sim/targets/amdgpu/syntax.h"

enum mca_fault { MCA_MISSED_READ, MCA_STALE_TUPLE, MCA_EARLY_ISSUE, MCA_CALL, MCA_FAULTS };

/* A register's latest write. */
struct pending_write {
    uint64_t ready;
    uint64_t waits; /* a load is over once there have been more s_waitcnt than this */
    uint32_t count; /* of the registers that were written together */
};

struct mca_faults {
    bool copies_missed_reads;
    uint64_t lines[MCA_FAULTS]; /* or 0 */

    /* By mnemonic: a bit for each operand that was a register at its first use in the region. */
    struct map first_uses;
    /* A rough clock, which never waits for memory: enough to tell which results may be pending. */
    struct mca_clock {
        uint64_t now, waits;
        bool follows_branch;
        struct pending_write registers[REGISTERS], tuples[REGISTERS];
    } clock;
};

/* What an instruction does with time and registers. */
struct effects {
    uint32_t issue;
    bool is_memory;
    uint32_t read;         /* a bit for each operand that it reads */
    uint32_t latencies[2]; /* of the first two operands, or 0 if they are not written */
};

void mca_faults_release(struct mca_faults *faults);

/* What follows is a region of its own. The lines that were found are kept. */
void mca_faults_restart(struct mca_faults *faults);

/* Looks at the next instruction. With `copies_missed_reads`, removes from `effects->read` the
 * operands that llvm-mca overlooks. */
bool mca_faults_check(struct mca_faults *faults, const struct syntax *syntax,
                      struct effects *effects, uint64_t line, struct error *error);

bool mca_faults_note(const struct mca_faults *faults, const char *file, struct notes *notes,
                     struct error *error);
