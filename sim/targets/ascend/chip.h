/* An Ascend machine's settings, in the form that schedules and estimates use. */
#pragma once

#include "sim/engine/model.h"
#include "sim/graph/types.h"

enum core_kind { CUBE_CORE, VECTOR_CORE, CORE_KINDS };
enum launch_kind { LAUNCH_CUBE, LAUNCH_VECTOR, LAUNCH_ATTENTION, LAUNCH_KINDS };

/* The types that the cube multiplies, from the narrowest. */
enum cube_type { CUBE_INT4, CUBE_INT8, CUBE_FP16, CUBE_FP32, CUBE_TYPE_COUNT };
extern const struct cube_traits {
    const char *name; /* in the machine's mac_peaks */
    unsigned bits;
} CUBE_TYPES[CUBE_TYPE_COUNT];

/* The cube has no fp8 or fp4, so those run as fp16. */
enum cube_type cube_type_of(enum data_type type);

/* Where a load or a store goes: to one of the engine's levels, or to the workspace in which vector
 * cores meet their cube core. That lies in L2, but takes no share of its bandwidth: equal shares
 * would give two thirds of it to cores that move little. */
enum { ROUTE_WORKSPACE = LEVELS, ROUTES };

/* What a machine calls each kind of core, its pipes and its instruction classes. A class that moves
 * bytes has a transfer of its own name. */
extern const struct core_names {
    const char *type;
    const char *compute_pipe, *store_pipe;
    const char *loads[ROUTES], *compute, *stores[ROUTES]; /* NULL where there is no such route */
} CORE_NAMES[CORE_KINDS];
extern const char *const L0_LOADS[2];

struct link {
    double rate;    /* bytes a cycle */
    double startup; /* cycles for which a transfer holds its pipe beyond that */
};

struct core_figures {
    uint64_t first, count;
    struct link load[ROUTES], store[ROUTES];
    double compute_startup;
};

struct chip {
    struct core_figures cores[CORE_KINDS];
    struct link l0[2];
    double level_rates[LEVELS]; /* bytes a cycle, of the whole chip */
    double mac_peaks[CUBE_TYPE_COUNT];
    double repeat_bytes; /* that a vector instruction takes in one cycle */
    double l0_bytes[2], l0c_bytes, l1_bytes, ub_bytes;
    double l2_bytes; /* that a kernel's operands can use */

    /* The machine's "kernels", which docs/reference/ascend_910b.md explains. */
    double attention_host_cycles, launch_cycles[LAUNCH_KINDS], operand_copies[LAUNCH_KINDS];
    double global_startup_cycles, strided_row_cycles, most_pass_depth;
    double slow_repeat_cycles, reduce_repeat_cycles;
    double attention_task_cycles, attention_row_cycles, score_repeat_cycles;
};

bool chip_read(struct chip *chip, const struct machine *machine, struct error *error);
