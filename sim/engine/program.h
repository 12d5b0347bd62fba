/* A program for all cores, with its costs worked out ahead so that issuing is cheap. A reader of an
 * instruction set describes each instruction by its class and the scoreboard slots that it uses:
 *
 *     struct instruction add;
 *     instruction_init(&add, model_class(model, "alu", error), site);
 *     instruction_read(&add, registers + 1);
 *     instruction_write(&add, registers + 2);
 *     ok = program_add(&program, &add, error);
 *
 * The reader adds the file and line to any error. */
#pragma once

#include "sim/engine/model.h"

/* One more than users may write, for the loop that --iterations adds. */
enum { PROGRAM_MOST_DEPTH = LIMIT_PROGRAM_NESTING + 1 };

/* A slot is ready `cycles` after the instruction starts; who waits for it records `stall`. */
struct slot_use {
    uint32_t slot, cycles;
    model_name stall;
};

/* Waits until at most `most` of a queue's instructions are outstanding. */
struct await {
    uint32_t queue, most;
};

struct instruction {
    const struct instruction_class *class;
    model_name site;
    uint32_t steps; /* multiplies the cycles for which it holds its units */
    /* If `mode_switch` has cycles, it waits for them unless the core is in `mode` already. A core
     * starts in mode 0. */
    struct hazard mode_switch;
    uint32_t mode;
    uint64_t macs;
    uint8_t mac_type;                /* the work amount that counts them */
    const struct transfer *transfer; /* or NULL */
    uint64_t bytes;
    /* Only on a machine with pipes: how long it keeps its pipe busy, besides its class's start-up
     * and its transfer; and its vector operations, if not the peak's worth in those cycles. */
    uint64_t cycles, vector_ops;
    /* If a count exceeds its array, program_add() fails. */
    uint32_t read_count, write_count, await_count;
    uint32_t reads[LIMIT_INSTRUCTION_REGISTERS];
    struct slot_use writes[LIMIT_INSTRUCTION_REGISTERS];
    struct await awaits[LIMIT_INSTRUCTION_WAITS];
};

void instruction_init(struct instruction *instruction, const struct instruction_class *class,
                      model_name site);
void instruction_read(struct instruction *instruction, uint32_t slot);

/* The slot is ready when the instruction completes. */
void instruction_write(struct instruction *instruction, uint32_t slot);

/* The same with a latency and a stall that are not the class's. */
void instruction_write_as(struct instruction *instruction, struct slot_use write);

/* `most` is at most LIMIT_WAIT_COUNT. */
void instruction_await(struct instruction *instruction, uint32_t queue, uint32_t most);

enum step_kind {
    STEP_ISSUE,        /* an instruction that uses only the scoreboard */
    STEP_ISSUE_QUEUED, /* one that has a `struct queued_work` as well */
    STEP_DISPATCH,     /* any instruction of a machine with pipes; it has one too */
    STEP_SET_FLAG,
    STEP_WAIT_FLAG,
    STEP_LOOP_END,
    STEP_LOOP_START,
    STEP_JOINT_LOOP_END, /* of a loop that holds a barrier */
    STEP_JOINT_LOOP_START,
    STEP_CORES,
    STEP_BEGIN,
    STEP_END,
    STEP_BARRIER,
    STEP_KERNEL,
    STEP_OCM, /* the kernel has `count` bytes from here on */
    STEP_FETCH,
    STEP_DRAIN,
    STEP_STOP,
};

/* The parts that few instructions have: queues, a transfer and a change of mode. */
struct queued_work {
    const struct instruction_class *class;
    struct hazard mode_switch;
    uint32_t mode, await_count;
    struct await awaits[LIMIT_INSTRUCTION_WAITS + LIMIT_CLASS_QUEUES];
    const struct transfer *transfer;
    uint64_t bytes, cycles;
    uint64_t busy, vector_ops; /* of a STEP_DISPATCH; `busy` leaves out the transfer */
};

struct step {
    uint8_t kind;
    uint8_t read_count, write_count, hold_count;
    uint32_t uses;   /* where its reads, writes and holds start, in that order */
    model_name name; /* an exec category or a region */
    model_name site;
    model_name stall; /* for `blocked` */
    uint32_t blocked; /* cycles after its issue, or after a loop's jump, in which nothing issues */
    union {
        uint32_t flag;
        struct {
            uint32_t issue, latency, queued;
            uint32_t vector_ops : 24, mac_type : 8; /* a vector peak is at most 2^20 */
            uint64_t macs;
        };
        struct {
            uint32_t distance; /* in steps, to the other end of a loop or of STEP_CORES */
            uint32_t depth, page;
            union {
                struct {
                    uint32_t first_core, last_core;
                };
                struct {
                    /* The passes from one checkpoint to the next: a power of two, or 0 in a loop
                     * that is too short to skip. */
                    uint32_t stride;
                    uint32_t queues; /* a bit for each that the loop's instructions join */
                };
            };
            uint64_t count;
        };
    };
};

/* A loop, a region or a choice of cores that is still open. */
struct open_block {
    size_t start;
    uint32_t page, kernels;
    uint64_t runs;      /* of its body, on each of its cores */
    uint64_t allocated; /* bytes of OCM, with those of the blocks around it */
    uint32_t first_core, core_count;
    const struct instruction_class *jump;
    struct block_body {
        uint32_t steps; /* that one pass runs, counted as far as a stride needs */
        uint32_t queues;
        bool has_barrier;
    } body;
};

struct program {
    struct model *model;
    ARRAY(struct step) steps;
    ARRAY(struct slot_use) uses;
    ARRAY(struct queued_work) queued;
    /* The instructions and steps that all cores run, and the barriers that each core passes. */
    uint64_t instructions, work, barriers;
    ARRAY(uint32_t) path_starts; /* in order: the cores that may differ from the one before */
    uint32_t most_awaited;       /* the largest count of any wait; program_clear() keeps it */
    bool *may_wait;              /* by slot: whether a read may ever wait for it; also kept */

    uint32_t address, kernels, depth;
    struct open_block blocks[PROGRAM_MOST_DEPTH + 1];
    ARRAY(int64_t) barrier_changes; /* each core's barriers, less those of the core before it */
};

void program_init(struct program *program, struct model *model);
void program_release(struct program *program);

/* Empties the program but keeps its memory. */
void program_clear(struct program *program);

bool program_add(struct program *program, const struct instruction *instruction,
                 struct error *error);

/* The last part of program_add(): gives the step an address, and adds it. */
bool program_add_issue(struct program *program, struct step step, struct error *error);

/* Each of these three opens a block, which program_end() closes. A loop with a `jump` class issues
 * that at the end of every pass, and is blocked for its latency on all but the last; without one,
 * repeating is free. */
bool program_loop(struct program *program, uint64_t count, const struct instruction_class *jump,
                  struct error *error);
bool program_region(struct program *program, model_name region, struct error *error);
bool program_cores(struct program *program, uint64_t first, uint64_t last, struct error *error);

/* `site` is for a loop's jump. */
bool program_end(struct program *program, model_name site, struct error *error);

/* The producer sets the flag once all that it has been given so far is complete. The consumer
 * starts nothing more until then. Neither takes any time, and a wait's set must come before it. */
bool program_set_flag(struct program *program, uint32_t flag, model_name site, struct error *error);
bool program_wait_flag(struct program *program, uint32_t flag, model_name site,
                       struct error *error);

/* Fails unless every core that runs what is added next has the pipe. */
bool program_check_pipe(const struct program *program, uint32_t pipe, struct error *error);

/* Each core waits here until all have come to a barrier. A core with pipes drains them first. */
bool program_barrier(struct program *program, model_name site, struct error *error);

/* Takes more of each core's OCM, until the block ends or the next kernel. It takes no time. */
bool program_alloc(struct program *program, uint64_t bytes, struct error *error);

/* Each core waits here for all that it has in flight. */
bool program_drain(struct program *program, struct error *error);

/* What follows is a new kernel, which starts with only its first page in instruction memory, and
 * with no flag set. */
bool program_kernel(struct program *program, struct error *error);

/* Makes the program ready to run. Fails if a block is open or the cores would deadlock. */
bool program_finish(struct program *program, struct error *error);

/* The error for a run of more than LIMIT_SIMULATED_STEPS. */
bool program_fail_too_long(struct error *error);
