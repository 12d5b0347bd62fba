/* Turns an instruction into a step. */
#include <math.h>

#include "base/text/number.h"
#include "sim/engine/program.h"

void instruction_init(struct instruction *instruction, const struct instruction_class *class,
                      model_name site) {
    memset(instruction, 0, offsetof(struct instruction, reads));
    instruction->class = class;
    instruction->site = site;
    instruction->steps = 1;
    instruction->transfer = class->transfer;
    instruction->mac_type = WORK_MACS;
}

void instruction_read(struct instruction *instruction, uint32_t slot) {
    if (instruction->read_count++ < LIMIT_INSTRUCTION_REGISTERS)
        instruction->reads[instruction->read_count - 1] = slot;
}

void instruction_write_as(struct instruction *instruction, struct slot_use write) {
    if (instruction->write_count++ < LIMIT_INSTRUCTION_REGISTERS)
        instruction->writes[instruction->write_count - 1] = write;
}

void instruction_write(struct instruction *instruction, uint32_t slot) {
    const struct instruction_class *class = instruction->class;
    instruction_write_as(instruction, (struct slot_use){slot, class->latency, class->stall});
}

void instruction_await(struct instruction *instruction, uint32_t queue, uint32_t most) {
    if (instruction->await_count++ < LIMIT_INSTRUCTION_WAITS)
        instruction->awaits[instruction->await_count - 1] = (struct await){queue, most};
}

static bool time_transfer(const struct model *model, struct queued_work *queued,
                          struct error *error) {
    const char *key = queued->transfer->rate, *clock = strstr(key, "_gbps") ? " and clock_ghz" : "";
    double cycles = ceil((double)queued->bytes /
                         (queued->transfer->bytes_per_cycle * queued->class->port_share));
    if (isnan(cycles))
        return FAIL(error, "the machine must give %s%s for this transfer", key, clock);
    double longest = cycles;
    if (queued->transfer->level != LEVEL_NONE) {
        const struct shared_level *level = &model->levels[queued->transfer->level];
        double shared = (double)queued->bytes * model->machine->cores / level->bytes_per_cycle;
        key = shared > cycles ? level->rate : key;
        longest = fmax(shared, cycles);
    }
    if (longest > UINT32_MAX)
        return FAIL(error, "a transfer of %s would take over 4 billion cycles; check %s%s",
                    number_bytes((double)queued->bytes).text, key, clock);
    queued->cycles = (uint64_t)cycles;
    return true;
}

static bool add_queued_work(struct program *program, const struct instruction *instruction,
                            struct step *step, struct error *error) {
    const struct instruction_class *class = instruction->class;
    if (!instruction->mode_switch.cycles && !instruction->transfer && !instruction->await_count &&
        !class->queue_count)
        return true;
    struct queued_work queued = {.class = class,
                                 .mode_switch = instruction->mode_switch,
                                 .mode = instruction->mode,
                                 .await_count = instruction->await_count,
                                 .transfer = instruction->transfer,
                                 .bytes = instruction->bytes};
    memcpy(queued.awaits, instruction->awaits, queued.await_count * sizeof *queued.awaits);
    for (uint32_t i = 0; i < class->queue_count; i++) {
        uint32_t depth = program->model->queues[class->queues[i]].depth;
        if (depth)
            queued.awaits[queued.await_count++] = (struct await){class->queues[i], depth - 1};
    }
    for (uint32_t i = 0; i < queued.await_count; i++)
        program->most_awaited = MAX(program->most_awaited, queued.awaits[i].most);
    step->kind = STEP_ISSUE_QUEUED;
    step->queued = (uint32_t)program->queued.count;
    return (!queued.transfer || time_transfer(program->model, &queued, error)) &&
           ARRAY_PUSH(&program->queued, error, queued);
}

/* `longer` is what the instruction's further steps add to its latency. */
static bool add_uses(struct program *program, const struct instruction *instruction,
                     uint32_t longer, struct step *step, struct error *error) {
    const struct instruction_class *class = instruction->class;
    size_t most = instruction->read_count + instruction->write_count + 2 * class->unit_count;
    if (!ARRAY_RESERVE(&program->uses, program->uses.count + most + 1, error))
        return false;
    struct slot_use *first = program->uses.items + program->uses.count, *use = first;
    for (uint32_t i = 0; i < instruction->read_count; i++)
        *use++ = (struct slot_use){.slot = instruction->reads[i]};
    for (uint32_t i = 0; i < class->unit_count; i++)
        *use++ = (struct slot_use){.slot = class->units[i].unit};
    step->read_count = (uint8_t)(use - first);
    for (uint32_t i = 0; i < instruction->write_count; i++, use++) {
        *use = instruction->writes[i];
        use->cycles += longer;
    }
    for (uint32_t i = 0; i < class->unit_count; i++)
        *use++ = (struct slot_use){class->units[i].unit, class->units[i].hold * instruction->steps,
                                   class->unit_stall};
    step->write_count = (uint8_t)instruction->write_count;
    step->hold_count = (uint8_t) class->unit_count;
    step->uses = (uint32_t)program->uses.count;
    program->uses.count += (size_t)(use - first);
    return true;
}

/* An instruction of a machine with pipes. */
static bool add_dispatch(struct program *program, const struct instruction *instruction,
                         struct error *error) {
    const struct instruction_class *class = instruction->class;
    bool has_pipe = class->pipe != NO_INDEX;
    if (instruction->read_count || instruction->write_count || instruction->await_count)
        return FAIL(error, "a machine with pipes orders instructions by flags alone");
    if (!has_pipe && (instruction->transfer || instruction->macs || instruction->vector_ops))
        return FAIL(error, "only a class with a \"pipe\" can move bytes or count operations");
    if (instruction->cycles > UINT32_MAX)
        return FAIL(error, "the instruction would take over 4 billion cycles");
    struct queued_work work = {.class = class,
                               .transfer = instruction->transfer,
                               .bytes = instruction->bytes,
                               .busy = class->startup + instruction->cycles +
                                       (has_pipe ? 0 : class->latency),
                               .vector_ops = instruction->vector_ops};
    double peak = program->model->machine->vector_ops_per_cycle;
    if (class->vector && !work.vector_ops && !isnan(peak))
        work.vector_ops = (uint64_t)(peak * (double)instruction->cycles);
    struct step step = {.kind = STEP_DISPATCH,
                        .site = instruction->site,
                        .issue = class->issue,
                        .queued = (uint32_t)program->queued.count,
                        .mac_type = instruction->mac_type,
                        .macs = instruction->macs};
    return (!has_pipe || program_check_pipe(program, class->pipe, error)) &&
           (!work.transfer || time_transfer(program->model, &work, error)) &&
           ARRAY_PUSH(&program->queued, error, work) && program_add_issue(program, step, error);
}

bool program_add(struct program *program, const struct instruction *instruction,
                 struct error *error) {
    if (program->model->pipe_count > 0)
        return add_dispatch(program, instruction, error);
    if (MAX(instruction->read_count, instruction->write_count) > LIMIT_INSTRUCTION_REGISTERS ||
        instruction->await_count > LIMIT_INSTRUCTION_WAITS)
        return FAIL(error, "the instruction has too many operands");
    const struct instruction_class *class = instruction->class;
    uint32_t longer = 0;
    for (uint32_t i = 0; i < class->unit_count; i++)
        longer = MAX(longer, class->units[i].hold * (instruction->steps - 1));
    double vector_ops = program->model->machine->vector_ops_per_cycle;
    struct step step = {
        .kind = STEP_ISSUE,
        .name = class->exec,
        .site = instruction->site,
        .stall = class->stall,
        .blocked = class->blocks ? class->latency + longer - class->issue : 0,
        .issue = class->issue,
        .latency = class->latency + longer,
        .vector_ops = class->vector && !isnan(vector_ops) ? (uint32_t)vector_ops & 0xFFFFFF : 0,
        .mac_type = instruction->mac_type,
        .macs = instruction->macs,
    };
    return add_uses(program, instruction, longer, &step, error) &&
           add_queued_work(program, instruction, &step, error) &&
           program_add_issue(program, step, error);
}
