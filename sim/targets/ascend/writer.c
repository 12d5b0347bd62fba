#include "sim/targets/ascend/writer.h"

#include <inttypes.h>

struct writer {
    const struct ascend_kernel *kernel;
    struct program *program;
    struct buffer *assembly;
    struct error *error;
    bool ok;
};

static void PRINTF_LIKE(2, 3) print(struct writer *writer, const char *format, ...) {
    if (writer->assembly)
        BUFFER_PRINTF_ARGUMENTS(writer->assembly, format);
}

struct operands {
    uint64_t bytes, cycles, macs;
};

static void issue(struct writer *writer, const char *name, struct operands operands) {
    struct model *model = writer->program->model;
    const char *type = CUBE_TYPES[writer->kernel->mac_type].name;
    const struct instruction_class *class =
        writer->ok ? model_class(model, name, writer->error) : NULL;
    writer->ok = class;
    if (!writer->ok)
        return;
    struct instruction instruction;
    instruction_init(&instruction, class, 0);
    instruction.bytes = operands.bytes;
    instruction.cycles = operands.cycles;
    instruction.macs = operands.macs;
    writer->ok = (!operands.macs ||
                  model_mac_type(model, text_of(type), &instruction.mac_type, writer->error)) &&
                 program_add(writer->program, &instruction, writer->error);
    print(writer, "%s", name);
    if (operands.bytes)
        print(writer, " %" PRIu64, operands.bytes);
    if (operands.cycles)
        print(writer, " cycles=%" PRIu64, operands.cycles);
    if (operands.macs)
        print(writer, " macs=%" PRIu64 " type=%s", operands.macs, type);
    print(writer, "\n");
}

enum flag_use { SET, WAIT };

static void flag(struct writer *writer, enum flag_use use, const char *producer,
                 const char *consumer) {
    uint32_t index;
    writer->ok = writer->ok &&
                 model_flag(writer->program->model, text_of(producer), text_of(consumer), 0, &index,
                            writer->error) &&
                 (use == SET ? program_set_flag : program_wait_flag)(writer->program, index, 0,
                                                                     writer->error);
    print(writer, "%s %s %s 0\n", use == SET ? "set" : "wait", producer, consumer);
}

/* The consumer's later work waits for the producer's earlier work. */
static void hand_over(struct writer *writer, const char *producer, const char *consumer) {
    flag(writer, SET, producer, consumer);
    flag(writer, WAIT, producer, consumer);
}

static void end_block(struct writer *writer) {
    writer->ok = writer->ok && program_end(writer->program, 0, writer->error);
    print(writer, "end\n");
}

static void open_repeat(struct writer *writer, uint64_t count) {
    if (count == 1)
        return;
    writer->ok = writer->ok && program_loop(writer->program, count, NULL, writer->error);
    print(writer, "repeat %" PRIu64 "\n", count);
}

static void end_repeat(struct writer *writer, uint64_t count) {
    if (count > 1)
        end_block(writer);
}

/* Chooses the cores of a kind from `first` up to, but without, `end`. */
static void open_cores(struct writer *writer, enum core_kind kind, uint64_t first, uint64_t end) {
    uint64_t base = writer->kernel->chip->cores[kind].first;
    writer->ok =
        writer->ok && program_cores(writer->program, base + first, base + end - 1, writer->error);
    print(writer, "cores %" PRIu64 "-%" PRIu64 "\n", base + first, base + end - 1);
}

static void move(struct writer *writer, const char *const *classes, struct route_bytes bytes) {

    for (size_t route = 0; route < ROUTES; route++)
        if (bytes.at[route])
            issue(writer, classes[route],
                  (struct operands){bytes.at[route],
                                    route_startup(writer->kernel->chip, &bytes, route), 0});
}

struct slice {
    uint64_t l0_bytes[2], cycles, macs;
};

static void write_slices(struct writer *writer, const struct slice *slice, uint64_t count) {
    if (count == 0)
        return;
    open_repeat(writer, count);
    flag(writer, WAIT, "mac", "mte1");
    for (size_t i = 0; i < 2; i++)
        issue(writer, L0_LOADS[i], (struct operands){.bytes = slice->l0_bytes[i]});
    hand_over(writer, "mte1", "mac");
    issue(writer, "mmad", (struct operands){0, slice->cycles, slice->macs});
    flag(writer, SET, "mac", "mte1");
    end_repeat(writer, count);
}

/* The last slice takes what does not divide evenly. MACs go by cycles, to stay within the peak. */
static void write_product(struct writer *writer, const struct stage *stage) {
    uint64_t others = stage->slices - 1;
    struct slice each = {.cycles = stage->cycles / stage->slices}, last;
    each.macs =
        MIN(scale_up(stage->macs, each.cycles, stage->cycles), stage->macs / MAX(others, 1));
    last.cycles = stage->cycles - others * each.cycles;
    last.macs = stage->macs - others * each.macs;
    for (size_t i = 0; i < 2; i++) {
        each.l0_bytes[i] = stage->l0_bytes[i] / stage->slices;
        last.l0_bytes[i] = stage->l0_bytes[i] - others * each.l0_bytes[i];
    }
    bool is_even = memcmp(&each, &last, sizeof each) == 0;
    write_slices(writer, &each, others + is_even);
    write_slices(writer, &last, !is_even);
}

/* The pipe that empties the buffer which mte2 fills. */
static const char *reader_of(enum core_kind kind) {
    return kind == CUBE_CORE ? "mte1" : "vec";
}

static void write_stage(struct writer *writer, enum core_kind kind, const struct stage *stage) {
    const struct core_names *names = &CORE_NAMES[kind];
    open_repeat(writer, stage->count);
    flag(writer, WAIT, reader_of(kind), "mte2");
    move(writer, names->loads, stage->load);
    hand_over(writer, "mte2", reader_of(kind));
    if (kind == CUBE_CORE) {
        write_product(writer, stage);
    } else if (stage->cycles) {
        issue(writer, names->compute, (struct operands){0, stage->cycles, stage->macs});
    }
    flag(writer, SET, reader_of(kind), "mte2");
    if (route_bytes_total(&stage->store)) {
        hand_over(writer, names->compute_pipe, names->store_pipe);
        move(writer, names->stores, stage->store);
        /* This flag was set once more at the start, so the wait is for the store before. */
        hand_over(writer, names->store_pipe, names->compute_pipe);
    }
    end_repeat(writer, stage->count);
}

static void write_tiles(struct writer *writer, const struct job *job, uint64_t first, uint64_t end,
                        uint64_t tiles) {
    if (first == end || tiles == 0)
        return;
    open_cores(writer, job->cores, first, end);
    open_repeat(writer, tiles);
    if (job->setup_cycles) {
        hand_over(writer, CORE_NAMES[job->cores].store_pipe, "scalar");
        issue(writer, "setup", (struct operands){.cycles = job->setup_cycles});
    }
    for (const struct stage *stage = job->stages; stage < job->stages + MOST_STAGES; stage++)
        if (stage->count)
            write_stage(writer, job->cores, stage);
    end_repeat(writer, tiles);
    end_block(writer);
}

/* The tiles that do not go round evenly fall on the cores from `next` on, and may wrap. */
static void write_job(struct writer *writer, const struct job *job, uint64_t *next) {
    uint64_t cores = writer->kernel->chip->cores[job->cores].count;
    uint64_t each = job->tiles / cores, end = *next + job->tiles % cores;
    bool wraps = end > cores;
    uint64_t low = wraps ? end - cores : *next, high = wraps ? *next : end;
    if (low == high)
        low = high = 0;
    write_tiles(writer, job, 0, low, each + wraps);
    write_tiles(writer, job, low, high, each + !wraps);
    write_tiles(writer, job, high, cores, each + wraps);
    *next = end % cores;
}

static bool has_jobs(const struct ascend_kernel *kernel, enum core_kind kind, uint32_t phase) {
    for (size_t i = 0; i < kernel->jobs.count; i++)
        if (kernel->jobs.items[i].cores == kind && kernel->jobs.items[i].phase == phase)
            return true;
    return false;
}

/* Sets the flags that say that both halves of each buffer are free; or, at the end, takes them. */
static void write_free_flags(struct writer *writer, enum core_kind kind, enum flag_use use) {
    for (size_t half = 0; half < 2; half++) {
        flag(writer, use, reader_of(kind), "mte2");
        if (kind == CUBE_CORE)
            flag(writer, use, "mac", "mte1");
    }
    flag(writer, use, CORE_NAMES[kind].store_pipe, CORE_NAMES[kind].compute_pipe);
}

static void write_phase(struct writer *writer, uint32_t phase, uint64_t launch_cycles) {
    const struct ascend_kernel *kernel = writer->kernel;
    for (enum core_kind kind = 0; kind < CORE_KINDS; kind++) {
        uint64_t cores = kernel->chip->cores[kind].count, next = 0;
        if (!has_jobs(kernel, kind, phase))
            continue;
        open_cores(writer, kind, 0, cores);
        if (launch_cycles)
            issue(writer, "launch", (struct operands){.cycles = launch_cycles});
        write_free_flags(writer, kind, SET);
        end_block(writer);
        for (size_t i = 0; i < kernel->jobs.count; i++)
            if (kernel->jobs.items[i].cores == kind && kernel->jobs.items[i].phase == phase)
                write_job(writer, &kernel->jobs.items[i], &next);
        open_cores(writer, kind, 0, cores);
        write_free_flags(writer, kind, WAIT);
        end_block(writer);
    }
    writer->ok = writer->ok && program_barrier(writer->program, 0, writer->error);
    print(writer, "sync\n");
}

bool ascend_write(const struct ascend_kernel *kernel, struct program *program,
                  struct buffer *assembly, struct error *error) {
    struct writer writer = {kernel, program, assembly, error, true};
    double launch = ascend_kernel_launch_cycles(kernel, ascend_kernel_work_cycles(kernel));
    const struct job *jobs = kernel->jobs.items;
    for (size_t i = 0; i < kernel->jobs.count; i++)
        if (i == 0 || jobs[i].phase != jobs[i - 1].phase)
            write_phase(&writer, jobs[i].phase, i == 0 ? (uint64_t)launch : 0);
    return writer.ok && (!assembly || buffer_check(assembly, error));
}
