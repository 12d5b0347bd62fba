/* The structure of a program: blocks, pages and barriers. */
#include "sim/engine/program.h"

#include <inttypes.h>

#include "base/text/number.h"
#include "format/trace/event.h"

/* A checkpoint costs as much as a few steps, so a short loop has one only after several passes. A
 * loop that would have very many has them further apart, in case it never becomes steady. */
enum { CHECKPOINT_STEPS = 32, MOST_CHECKPOINT_STEPS = 256, MANY_CHECKPOINTS = 1024 };

void program_init(struct program *program, struct model *model) {
    *program = (struct program){.model = model};
    program_clear(program);
}

void program_clear(struct program *program) {
    program->steps.count = program->uses.count = program->queued.count = 0;
    program->barrier_changes.count = program->path_starts.count = 0;
    program->instructions = program->work = program->barriers = 0;
    program->address = program->kernels = program->depth = 0;
    program->blocks[0] =
        (struct open_block){.runs = 1, .core_count = program->model->machine->cores};
}

void program_release(struct program *program) {
    free(program->steps.items);
    free(program->uses.items);
    free(program->queued.items);
    free(program->may_wait);
    free(program->path_starts.items);
    free(program->barrier_changes.items);
    *program = (struct program){0};
}

static struct open_block *innermost(struct program *program) {
    return &program->blocks[program->depth];
}

static uint32_t current_page(const struct program *program) {
    return program->address / program->model->page_instructions;
}

bool program_fail_too_long(struct error *error) {
    return FAIL(error, "this would run more than %s instructions",
                number_grouped(LIMIT_SIMULATED_STEPS).text);
}

static bool add_step(struct program *program, struct step step, struct error *error) {
    struct open_block *block = innermost(program);
    uint64_t work;
    if (__builtin_mul_overflow(block->runs, block->core_count, &work) ||
        work > LIMIT_SIMULATED_STEPS - program->work)
        return program_fail_too_long(error);
    program->work += work;
    block->body.steps += block->body.steps < MOST_CHECKPOINT_STEPS;
    if (program->steps.count == LIMIT_PROGRAM_STEPS)
        return FAIL(error, "the program is longer than %s instructions",
                    number_grouped(LIMIT_PROGRAM_STEPS).text);
    return ARRAY_PUSH(&program->steps, error, step);
}

static bool add_fetch(struct program *program, model_name site, struct error *error) {
    struct step fetch = {.kind = STEP_FETCH, .site = site, .page = current_page(program)};
    return add_step(program, fetch, error);
}

bool program_add_issue(struct program *program, struct step step, struct error *error) {
    bool new_page = program->address % program->model->page_instructions == 0;
    if (new_page && program->address > 0 && !add_fetch(program, step.site, error))
        return false;
    if (step.kind == STEP_ISSUE_QUEUED) {
        const struct instruction_class *class = program->queued.items[step.queued].class;
        for (uint32_t i = 0; i < class->queue_count; i++)
            innermost(program)->body.queues |= UINT32_C(1) << class->queues[i];
    }
    program->address++;
    program->instructions += innermost(program)->runs * innermost(program)->core_count;
    return add_step(program, step, error);
}

/* The new block starts as a copy of the one around it. */
static bool begin_block(struct program *program, struct step step, struct error *error) {
    if (program->depth == PROGRAM_MOST_DEPTH)
        return FAIL(error, "blocks are nested more than %d deep", LIMIT_PROGRAM_NESTING);
    struct open_block block = *innermost(program);
    block.start = program->steps.count;
    block.page = current_page(program);
    block.kernels = program->kernels;
    block.body = (struct block_body){0};
    step.depth = program->depth;
    if (!add_step(program, step, error))
        return false;
    program->blocks[++program->depth] = block;
    return true;
}

bool program_loop(struct program *program, uint64_t count, const struct instruction_class *jump,
                  struct error *error) {
    if (count == 0)
        return FAIL(error, "a loop's count must be at least 1");
    if (jump && program->model->pipe_count > 0)
        return FAIL(error, "a machine with pipes has no jumps");
    if (count > LIMIT_SIMULATED_STEPS / innermost(program)->runs)
        return program_fail_too_long(error);
    if (!begin_block(program, (struct step){.kind = STEP_LOOP_START, .count = count}, error))
        return false;
    innermost(program)->runs *= count;
    innermost(program)->jump = jump;
    return true;
}

bool program_region(struct program *program, model_name region, struct error *error) {
    return begin_block(program, (struct step){.kind = STEP_BEGIN, .name = region}, error);
}

static bool set_allocated(struct program *program, uint64_t bytes, struct error *error) {
    innermost(program)->allocated = bytes;
    return add_step(program, (struct step){.kind = STEP_OCM, .count = bytes}, error);
}

bool program_alloc(struct program *program, uint64_t bytes, struct error *error) {
    struct model *model = program->model;
    return model_add_name(model, QTRACE_LEVEL, text_of(LEVEL_OCM_BYTES), &model->ocm_level,
                          error) &&
           set_allocated(program, innermost(program)->allocated + bytes, error);
}

bool program_cores(struct program *program, uint64_t first, uint64_t last, struct error *error) {
    uint32_t cores = program->model->machine->cores;
    if (first > last)
        return FAIL(error, "the first core comes after the last");
    if (last >= cores)
        return FAIL(error, "there is no core %" PRIu64 ": the machine has %u, numbered from 0",
                    last, cores);
    struct step step = {
        .kind = STEP_CORES, .first_core = (uint32_t)first, .last_core = (uint32_t)last};
    if (!begin_block(program, step, error) ||
        !ARRAY_PUSH(&program->path_starts, error, step.first_core) ||
        !ARRAY_PUSH(&program->path_starts, error, step.last_core + 1))
        return false;
    struct open_block *block = innermost(program);
    uint32_t end = MIN(block->first_core + block->core_count, step.last_core + 1);
    block->first_core = MAX(block->first_core, step.first_core);
    block->core_count = end > block->first_core ? end - block->first_core : 0;
    return true;
}

/* Whether a jump between the block's two ends can leave the pages that are in memory. */
static bool spans_pages(const struct program *program, const struct open_block *block) {
    return block->kernels == program->kernels && block->page != current_page(program);
}

static uint32_t checkpoint_stride(uint64_t passes, uint32_t steps) {
    uint32_t stride = 1;
    while (2 * stride * MAX(steps, 1) <=
           (passes / stride > MANY_CHECKPOINTS ? MOST_CHECKPOINT_STEPS : CHECKPOINT_STEPS))
        stride *= 2;
    return passes > 2 * (uint64_t)stride ? stride : 0; /* two checkpoints come before any skip */
}

static bool end_loop(struct program *program, model_name site, struct error *error) {
    const struct open_block *block = innermost(program);
    struct step loop_end = {.kind = STEP_LOOP_END, .site = site, .depth = program->depth - 1};
    if (block->jump) {
        /* Only a jump that is taken has a latency, so that part is left to STEP_LOOP_END. */
        const struct instruction_class *jump = block->jump;
        struct step issue = {.kind = STEP_ISSUE,
                             .name = jump->exec,
                             .site = site,
                             .issue = jump->issue,
                             .latency = jump->issue};
        loop_end.stall = jump->stall;
        loop_end.blocked = jump->blocks ? jump->latency - jump->issue : 0;
        if (!program_add_issue(program, issue, error))
            return false;
    }
    struct step *start = &program->steps.items[block->start];
    start->queues = block->body.queues;
    start->stride = loop_end.stride = checkpoint_stride(start->count, block->body.steps);
    if (block->body.has_barrier) {
        start->kind = STEP_JOINT_LOOP_START;
        loop_end.kind = STEP_JOINT_LOOP_END;
    }
    loop_end.distance = (uint32_t)(program->steps.count - block->start);
    loop_end.page = spans_pages(program, block) ? block->page : NO_INDEX;
    return add_step(program, loop_end, error);
}

bool program_end(struct program *program, model_name site, struct error *error) {
    if (program->depth == 0)
        return FAIL(error, "there is no open block to end");
    uint64_t around = program->blocks[program->depth - 1].allocated;
    if (innermost(program)->allocated != around && !set_allocated(program, around, error))
        return false;
    const struct open_block *block = innermost(program);
    struct step *start = &program->steps.items[block->start];
    uint64_t passes = start->kind == STEP_LOOP_START ? start->count : 1;
    bool ok;
    if (start->kind == STEP_CORES) {
        start->distance = (uint32_t)(program->steps.count - 1 - block->start);
        ok = !spans_pages(program, block) || add_fetch(program, site, error);
    } else if (start->kind == STEP_LOOP_START) {
        ok = end_loop(program, site, error);
    } else {
        ok = add_step(program, (struct step){.kind = STEP_END}, error);
    }
    program->depth--;
    struct block_body *outer = &innermost(program)->body;
    outer->steps = (uint32_t)MIN(outer->steps + passes * block->body.steps, MOST_CHECKPOINT_STEPS);
    outer->queues |= block->body.queues;
    outer->has_barrier |= block->body.has_barrier;
    return ok;
}

bool program_barrier(struct program *program, model_name site, struct error *error) {
    size_t size = program->model->machine->cores + 1;
    if (program->barrier_changes.count == 0) {
        if (!ARRAY_RESERVE(&program->barrier_changes, size, error))
            return false;
        memset(program->barrier_changes.items, 0, size * sizeof(int64_t));
        program->barrier_changes.count = size;
    }
    struct open_block *block = innermost(program);
    block->body.has_barrier = true;
    if (block->core_count > 0) {
        program->barrier_changes.items[block->first_core] += (int64_t)block->runs;
        program->barrier_changes.items[block->first_core + block->core_count] -=
            (int64_t)block->runs;
    }
    return add_step(program, (struct step){.kind = STEP_BARRIER, .site = site}, error);
}

bool program_check_pipe(const struct program *program, uint32_t pipe, struct error *error) {
    const struct model *model = program->model;
    const struct open_block *block = &program->blocks[program->depth];
    for (uint32_t i = 0; i < model->machine->core_type_count; i++) {
        const struct machine_core_type *type = &model->machine->core_types[i];
        if (!(model->designs[i].pipes >> pipe & 1) &&
            MAX(type->first, block->first_core) <
                MIN(type->first + type->count, block->first_core + block->core_count))
            return FAIL(error, "%s cores have no pipe %s; choose the cores that run this",
                        type->name, model_text(model, model->pipes[pipe].busy));
    }
    return true;
}

static bool add_flag_step(struct program *program, struct step step, struct error *error) {
    const struct flag *flag = &program->model->flags[step.flag];
    return program_check_pipe(program, flag->producer, error) &&
           program_check_pipe(program, flag->consumer, error) && add_step(program, step, error);
}

bool program_set_flag(struct program *program, uint32_t flag, model_name site,
                      struct error *error) {
    return add_flag_step(program, (struct step){.kind = STEP_SET_FLAG, .site = site, .flag = flag},
                         error);
}

bool program_wait_flag(struct program *program, uint32_t flag, model_name site,
                       struct error *error) {
    return add_flag_step(program, (struct step){.kind = STEP_WAIT_FLAG, .site = site, .flag = flag},
                         error);
}

bool program_drain(struct program *program, struct error *error) {
    return add_step(program, (struct step){.kind = STEP_DRAIN}, error);
}

bool program_kernel(struct program *program, struct error *error) {
    if (!set_allocated(program, 0, error))
        return false;
    program->address = 0;
    program->kernels++;
    return add_step(program, (struct step){.kind = STEP_KERNEL}, error);
}

/* Loops are counted, so a deadlock shows before anything runs. */
static bool check_barriers(struct program *program, struct error *error) {
    const int64_t *changes = program->barrier_changes.items;
    for (size_t core = 1; core + 1 < program->barrier_changes.count; core++)
        if (changes[core] != 0)
            return FAIL(error,
                        "the cores would deadlock: core 0 comes to a barrier %s times and core %zu "
                        "%s times; every core must come to as many",
                        number_grouped(changes[0]).text, core,
                        number_grouped(changes[0] + changes[core]).text);
    program->barriers = program->barrier_changes.count ? (uint64_t)changes[0] : 0;
    return true;
}

static bool is_issue(const struct step *step) {
    return step->kind == STEP_ISSUE || step->kind == STEP_ISSUE_QUEUED;
}

/* A transfer delays its results by a time that is not known ahead. */
static void mark_late_slots(struct program *program, const struct step *step) {
    const struct slot_use *use = program->uses.items + step->uses + step->read_count;
    bool transfers =
        step->kind == STEP_ISSUE_QUEUED && program->queued.items[step->queued].transfer;
    for (unsigned left = step->write_count + step->hold_count; left > 0; left--, use++)
        program->may_wait[use->slot] |= use->cycles > step->issue || transfers;
}

/* The reads that stay keep their order, and still end where the writes start. */
static void prune_reads(struct program *program, struct step *step) {
    struct slot_use *uses = program->uses.items + step->uses;
    uint8_t first = step->read_count;
    for (uint8_t i = step->read_count; i > 0; i--)
        if (program->may_wait[uses[i - 1].slot])
            uses[--first] = uses[i - 1];
    step->uses += first;
    step->read_count -= first;
}

/* Drops the reads that can never wait, such as those of a unit that is held for one cycle or of a
 * register that nothing writes. They are often two thirds of an instruction's reads. */
static bool prune_steps(struct program *program, struct error *error) {
    if (!program->may_wait &&
        !(program->may_wait = allocate(program->model->slot_count, sizeof(bool), error)))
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

static int compare_cores(const void *first, const void *second) {
    return COMPARE(*(const uint32_t *)first, *(const uint32_t *)second);
}

bool program_finish(struct program *program, struct error *error) {
    if (program->depth > 0)
        return FAIL(error, "a block has no end");
    const struct machine *machine = program->model->machine;
    for (uint32_t i = 1; i < machine->core_type_count; i++)
        if (!ARRAY_PUSH(&program->path_starts, error, machine->core_types[i].first))
            return false;
    ARRAY_SORT(&program->path_starts, compare_cores);
    return check_barriers(program, error) &&
           ARRAY_RESERVE(&program->uses, 1, error) && /* so that steps never index NULL */
           prune_steps(program, error) &&
           add_step(program, (struct step){.kind = STEP_STOP}, error);
}
