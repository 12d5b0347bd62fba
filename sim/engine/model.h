/* A machine description in the form that the engine runs from. */
#pragma once

#include <qtrace.h>

#include "base/names.h"
#include "format/machine/machine.h"

/* A name in the model's table, which becomes a qtrace_id when a simulation starts. 0 is none. */
typedef uint32_t model_name;

enum { CLASS_MOST_UNITS = 8, CLASS_MOST_QUEUES = 4, MODEL_MOST_UNITS = 64, MODEL_MOST_QUEUES = 32 };

/* What a register of a PE holds. */
enum { WORD_BYTES = 4, WORD_BITS = 32 };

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
    bool vector;           /* it is one operation on every PE */
    double port_share;     /* the part of a port's bandwidth that its transfers get */
    uint32_t unit_count, queue_count;
    struct unit_use units[CLASS_MOST_UNITS];
    uint32_t queues[CLASS_MOST_QUEUES];
};

/* Counts instructions from issue to completion, so that a program can wait for them. */
struct queue {
    model_name stall; /* or 0: a wait, even the final one, is blamed as one for the instruction */
    uint32_t depth;   /* an instruction that would exceed it waits; 0 is no limit */
};

enum hazard_kind {
    HAZARD_POINTER,
    HAZARD_SPRF,
    HAZARD_NEIGHBOUR,
    HAZARD_MODE,
    HAZARD_FETCH,
    HAZARDS
};

/* No cycles means that the machine does not have it. */
struct hazard {
    model_name stall;
    uint32_t cycles;
};

enum port { PORT_DMA_IN, PORT_DMA_OUT, PORT_OCM, PORTS };

enum quantity {
    QUANTITY_INSTRUCTIONS,
    QUANTITY_MACS,
    /* The MACs whose operands are wider than 8 bits, which count in QUANTITY_MACS too. */
    QUANTITY_MACS_8X16,
    QUANTITY_MACS_8X32,
    QUANTITY_MACS_16X16,
    QUANTITY_MACS_16X32,
    QUANTITY_MACS_32X32,
    QUANTITY_VECTOR_OPS,
    QUANTITY_EXT_LOAD,
    QUANTITY_EXT_STORE,
    QUANTITY_OCM_LOAD,
    QUANTITY_OCM_STORE,
    QUANTITIES
};

struct model {
    const struct machine *machine;
    struct names names; /* tagged with their qtrace_kind */
    struct names class_names, queue_names;
    ARRAY(struct instruction_class) classes;
    struct queue queues[MODEL_MOST_QUEUES];
    model_name units[MODEL_MOST_UNITS];
    uint32_t unit_count;
    struct hazard hazards[HAZARDS];
    model_name ports[PORTS], amounts[QUANTITIES], drain, core_sync;
    uint32_t slot_count; /* of the scoreboard: the units, then what model_add_slots() gave out */
    uint32_t page_instructions, instruction_pages, retire_cycles;
};

/* `machine` must outlive the model. Release it whatever this returns. */
bool model_init(struct model *model, const struct machine *machine, struct error *error);
void model_release(struct model *model);

/* Adds a region, site or category to the names, unless it is there already. */
bool model_add_name(struct model *model, qtrace_kind kind, struct text text, model_name *name,
                    struct error *error);

/* Adds the site "file:line: text". Once a model has a site, every slice is recorded by itself. */
bool model_add_site(struct model *model, const char *file, uint64_t line, struct text text,
                    model_name *site, struct error *error);

/* Gives the first of `count` new scoreboard slots, one for each register of an instruction set.
 * Call it before any program is finished. */
uint32_t model_add_slots(struct model *model, uint32_t count);

/* These fail with a message that says what the machine lacks. */
const struct instruction_class *model_class(const struct model *model, const char *name,
                                            struct error *error);
bool model_queue(const struct model *model, struct text name, uint32_t *queue, struct error *error);
bool model_setting(const struct model *model, const char *key, uint64_t *value,
                   struct error *error);

/* The quantity that counts MACs whose operands have such `bits`, as in "8x16". */
bool model_mac_type(struct text bits, enum quantity *quantity, struct error *error);

/* The PEs in one core's array. */
bool model_elements(const struct model *model, uint64_t *elements, struct error *error);
