/* Drops the reads that can never wait, such as those of a unit that is held for one cycle or of a
 * register that nothing writes. They are two thirds of a gfx10 instruction's. */
#include "sim/engine/steps.h"

static bool is_issue(const struct step *step) {
    return step->kind == STEP_ISSUE || step->kind == STEP_ISSUE_QUEUED;
}

/* A transfer delays its results by a time that is not known ahead. */
static void mark_late_slots(struct program *program, const struct step *step) {
    const struct slot_use *use = program->uses.items + step->uses + step->read_count;
    bool transfers = step->kind == STEP_ISSUE_QUEUED && program->traffic.items[step->traffic].bytes;
    for (unsigned left = step->write_count + step->hold_count; left > 0; left--, use++)
        program->late_slots[use->slot] |= use->cycles > step->issue || transfers;
}

/* The reads that stay keep their order, and still end where the writes start. */
static void prune_reads(struct program *program, struct step *step) {
    struct slot_use *uses = program->uses.items + step->uses;
    uint8_t first = step->read_count;
    for (uint8_t i = step->read_count; i > 0; i--)
        if (program->late_slots[uses[i - 1].slot])
            uses[--first] = uses[i - 1];
    step->uses += first;
    step->read_count -= first;
}

bool steps_prune(struct program *program, struct error *error) {
    if (!program->late_slots &&
        !(program->late_slots = allocate(program->model->slot_count, sizeof(bool), error)))
        return false;
    struct step *steps = program->steps.items;
    for (size_t i = 0; i < program->steps.count; i++)
        if (is_issue(&steps[i]))
            mark_late_slots(program, &steps[i]);
    for (size_t i = 0; i < program->steps.count; i++)
        if (is_issue(&steps[i]))
            prune_reads(program, &steps[i]);
    return true;
}
