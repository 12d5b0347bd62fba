#include "sim/targets/amdgpu/mca_faults.h"

#include <inttypes.h>

#include "base/hash.h"

static const char *const EXPLANATIONS[MCA_FAULTS] = {
    [MCA_MISSED_READ] = "fewer cycles: it does not wait for an operand in a place where the "
                        "mnemonic's first use had a constant. --set llvm_mca_14_reads=true does "
                        "the same",
    [MCA_STALE_TUPLE] = "more cycles: it waits for an old write to this tuple, although its "
                        "registers have been overwritten",
    [MCA_EARLY_ISSUE] = "fewer cycles: it issues this in the same cycle as the branch or barrier "
                        "before it",
    [MCA_CALL] = "more cycles: it guesses a latency of 100 for a call",
};

void mca_faults_release(struct mca_faults *faults) {
    map_release(&faults->first_uses);
}

void mca_faults_restart(struct mca_faults *faults) {
    map_release(&faults->first_uses);
    faults->clock = (struct mca_clock){0};
}

/* Gives the operands that llvm-mca looks at. */
static bool find_seen(struct mca_faults *faults, const struct syntax *syntax, uint32_t *seen,
                      struct error *error) {
    uint64_t key = hash_bytes(syntax->mnemonic.bytes, syntax->mnemonic.size);
    if ((*seen = map_find(&faults->first_uses, key)) != NO_INDEX)
        return true;
    *seen = 0;
    for (uint32_t i = 0; i < syntax->tuple_count; i++)
        *seen |= tuple_operand_bit(syntax->tuples[i]);
    return map_put(&faults->first_uses, key, *seen, error);
}

static uint64_t ready_at(const struct mca_clock *clock, struct pending_write write) {
    return write.waits >= clock->waits ? write.ready : 0;
}

/* When the instruction could issue if it read only these operands. */
static uint64_t operands_ready(const struct mca_clock *clock, const struct syntax *syntax,
                               uint32_t operands) {
    uint64_t ready = clock->now;
    for (uint32_t i = 0; i < syntax->tuple_count; i++) {
        struct tuple tuple = syntax->tuples[i];
        for (uint32_t k = 0; k < tuple.count && operands & tuple_operand_bit(tuple); k++)
            ready = MAX(ready, ready_at(clock, clock->registers[tuple.first + k]));
    }
    return ready;
}

static bool reads_stale_tuple(const struct mca_clock *clock, const struct syntax *syntax,
                              uint32_t operands) {
    for (uint32_t i = 0; i < syntax->tuple_count; i++) {
        struct tuple tuple = syntax->tuples[i];
        struct pending_write whole = clock->tuples[tuple.first];
        if (operands & tuple_operand_bit(tuple) && whole.count == tuple.count &&
            ready_at(clock, whole) > clock->now)
            return true;
    }
    return false;
}

static void issue(struct mca_clock *clock, const struct syntax *syntax,
                  const struct effects *effects) {
    for (uint32_t i = 0; i < syntax->tuple_count; i++) {
        struct tuple tuple = syntax->tuples[i];
        if (tuple.operand >= COUNT_OF(effects->latencies) || !effects->latencies[tuple.operand])
            continue;
        struct pending_write write = {clock->now + effects->latencies[tuple.operand],
                                      effects->is_memory ? clock->waits : UINT64_MAX, tuple.count};
        for (uint32_t k = 0; k < tuple.count; k++) {
            clock->registers[tuple.first + k] = write;
            /* A write also replaces the tuples that lie inside it. */
            if (clock->tuples[tuple.first + k].count <= tuple.count - k)
                clock->tuples[tuple.first + k] = k == 0 ? write : (struct pending_write){0};
        }
    }
    clock->now += effects->issue;
    clock->waits += (syntax->opcode->traits & WAITS) != 0;
    clock->follows_branch = syntax->opcode->traits & BRANCHES;
}

bool mca_faults_check(struct mca_faults *faults, const struct syntax *syntax,
                      struct effects *effects, uint64_t line, struct error *error) {
    struct mca_clock *clock = &faults->clock;
    uint32_t seen = UINT32_MAX;
    /* To llvm-mca, a memory instruction with a constant in place of a register is another opcode.
     */
    if (!effects->is_memory && !find_seen(faults, syntax, &seen, error))
        return false;
    if (faults->copies_missed_reads)
        effects->read &= seen;
    uint64_t earliest = clock->now,
             ready_in_mca = operands_ready(clock, syntax, effects->read & seen);
    clock->now = MAX(ready_in_mca, operands_ready(clock, syntax, effects->read & ~seen));
    const bool shows[MCA_FAULTS] = {
        [MCA_MISSED_READ] = ready_in_mca < clock->now,
        [MCA_STALE_TUPLE] = reads_stale_tuple(clock, syntax, effects->read & seen),
        [MCA_EARLY_ISSUE] = clock->follows_branch && effects->issue > 1 && ready_in_mca == earliest,
        [MCA_CALL] = text_equals(syntax->mnemonic, text_of("s_call_b64")),
    };
    for (size_t fault = 0; fault < MCA_FAULTS; fault++)
        if (shows[fault] && !faults->lines[fault])
            faults->lines[fault] = line;
    issue(clock, syntax, effects);
    return true;
}

bool mca_faults_note(const struct mca_faults *faults, const char *file, struct notes *notes,
                     struct error *error) {
    for (size_t fault = 0; fault < MCA_FAULTS; fault++)
        if (faults->lines[fault] &&
            !notes_add(notes, error, "%s:%" PRIu64 ": llvm-mca 14 may count %s", file,
                       faults->lines[fault], EXPLANATIONS[fault]))
            return false;
    return true;
}
