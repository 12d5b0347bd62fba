/* A machine description in the form that the engine runs from. */
#pragma once

#include <qtrace.h>

#include "base/limits.h"
#include "base/names.h"
#include "format/machine/machine.h"

/* A name in the model's table, which becomes a qtrace_id when a simulation starts. 0 is none. */
typedef uint32_t model_name;

struct unit_use {
    uint32_t unit, hold;
};

/* What every instruction of one kind costs. */
struct instruction_class {
    model_name exec;
    model_name stall;      /* of whatever waits for its result */
    model_name unit_stall; /* of whatever waits for a unit that it holds */
    uint32_t issue;        /* the cycles for which the core issues it */
    uint32_t latency;      /* from the start of issue to its result; at least `issue` */
    bool blocks;           /* nothing else issues until it completes */
    bool vector;           /* it counts as one cycle of the machine's vector peak */
    double port_share;     /* the part of a port's bandwidth that its transfers get */
    uint32_t unit_count, queue_count;
    struct unit_use units[LIMIT_CLASS_UNITS];
    uint32_t queues[LIMIT_CLASS_QUEUES];

    /* On a machine with pipes, `issue` is the dispatcher's time. The pipe is then busy for
     * `startup` and the instruction's own cycles, and `latency` follows while it goes on to the
     * next. */
    uint32_t pipe; /* NO_INDEX for a class that holds up the dispatcher itself */
    uint32_t startup;
    const struct transfer *transfer; /* that its instructions make by default, or NULL */
};

/* Runs the instructions in its queue in order, beside the core's other pipes. */
struct pipe {
    model_name busy, stall;
    uint32_t depth; /* the unfinished instructions that its queue holds */
};

/* The pipes of one of the machine's core_types. */
struct core_design {
    uint32_t pipes; /* a bit for each */
    uint32_t dispatcher;
    uint32_t main; /* whose cycles are the core's exec and stall cycles */
};

/* Lets one pipe wait for another. It counts: each wait takes the oldest set that is left. */
struct flag {
    uint32_t producer, consumer, number;
};

/* Memory whose bandwidth all cores share. */
enum level { LEVEL_DRAM, LEVEL_L2, LEVELS, LEVEL_NONE = LEVELS };

struct shared_level {
    const char *rate;       /* the machine setting that gives its bandwidth */
    double bytes_per_cycle; /* of the whole chip; NaN if it is not limited */
};

/* Counts instructions from issue to completion, so that a program can wait for them. */
struct queue {
    model_name stall; /* or 0 to use the stall of the awaited instruction */
    uint32_t depth;   /* an instruction that would exceed it waits; 0 is no limit */
};

/* A fixed wait, which an instruction set applies where its rules say so. */
struct hazard {
    model_name stall;
    uint32_t cycles;
};

/* One way to move bytes. Transfers that name the same port take turns on it. */
struct transfer {
    const char *name;
    const char *rate; /* the machine setting that gives its bandwidth */
    double bytes_per_cycle;
    model_name port, amount; /* with pipes there is no port: transfers take turns on their pipe */
    uint32_t port_index;     /* of the first transfer that uses this port */
    enum level level;        /* which its amount tells, if the machine limits that level */
};

/* The amounts that instructions count as they issue. */
enum {
    WORK_INSTRUCTIONS,
    WORK_MACS,
    WORK_TYPED_MACS, /* one for each of the machine's mac_types; they count in WORK_MACS too */
    WORK_VECTOR_OPS = WORK_TYPED_MACS + LIMIT_MACHINE_MAC_TYPES,
    WORK_KINDS
};

struct model {
    const struct machine *machine;
    struct names names; /* tagged with their qtrace_kind */
    struct names class_names, queue_names;
    ARRAY(struct instruction_class) classes;
    struct queue queues[LIMIT_MACHINE_QUEUES];
    model_name units[LIMIT_MACHINE_UNITS];
    uint32_t unit_count;
    struct transfer transfers[LIMIT_MACHINE_TRANSFERS];
    uint32_t transfer_count;
    struct shared_level levels[LEVELS];
    struct pipe pipes[LIMIT_MACHINE_PIPES];
    struct core_design designs[LIMIT_CORE_TYPES];
    struct flag flags[LIMIT_PROGRAM_FLAGS];
    uint32_t pipe_count, flag_count, flag_depth;
    model_name other_cores, idle; /* waits at a barrier for cores of another type */
    struct hazard fetch;          /* of a page of instructions */
    model_name work_amounts[WORK_KINDS], drain, core_sync;
    model_name ocm_level; /* 0 until a program takes OCM */
    uint32_t slot_count;  /* of the scoreboard: the units, then what model_add_slots() gave out */
    uint32_t page_instructions, instruction_pages, retire_cycles;
};

/* `machine` must outlive the model. Release it whatever this returns. */
bool model_init(struct model *model, const struct machine *machine, struct error *error);
void model_release(struct model *model);

/* Adds a region, site or category to the names, unless it is there already. */
bool model_add_name(struct model *model, qtrace_kind kind, struct text text, model_name *name,
                    struct error *error);

static inline const char *model_text(const struct model *model, model_name name) {
    return model->names.list.items[name - 1].text;
}

/* Adds the site "file:line: text". Once a model has a site, every slice is recorded by itself. */
bool model_add_site(struct model *model, const char *file, uint64_t line, struct text text,
                    model_name *site, struct error *error);

/* Gives the first of `count` new scoreboard slots, one for each register of an instruction set.
 * Call it before any program is finished. */
uint32_t model_add_slots(struct model *model, uint32_t count);

/* Finds or adds the flag of that number from one pipe to another. */
bool model_flag(struct model *model, struct text producer, struct text consumer, uint32_t number,
                uint32_t *flag, struct error *error);

/* These fail with a message that says what the machine lacks. */
const struct instruction_class *model_class(const struct model *model, const char *name,
                                            struct error *error);
const struct transfer *model_transfer(const struct model *model, const char *name,
                                      struct error *error);
bool model_queue(const struct model *model, struct text name, uint32_t *queue, struct error *error);
bool model_pipe(const struct model *model, struct text name, uint32_t *pipe, struct error *error);
bool model_setting(const struct model *model, const char *key, uint64_t *value,
                   struct error *error);

/* Finds the work amount for one of the machine's mac_types. */
bool model_mac_type(const struct model *model, struct text type, uint8_t *work,
                    struct error *error);

/* Has no cycles if the machine does not declare it. */
struct hazard model_hazard(const struct model *model, const char *name);
