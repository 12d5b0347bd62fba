/* What `qtrace record` runs: one program, or a graph whose kernels' programs are made one at a
 * time, so that memory does not grow with the network. */
#pragma once

#include <stdio.h>

#include "sim/engine/simulation.h"
#include "sim/graph/placement.h"
#include "sim/targets/target.h"
#include "sim/workload/options.h"

#define EXAMPLE_NAME "the built-in example"

/* A kernel, or a group of the `span` nodes that follow it. */
struct node {
    uint32_t name;  /* of its region, in the graph; or NO_INDEX */
    tensor_id head; /* of a kernel; NO_TENSOR for a group */
    uint32_t span;
    uint64_t repeats;
};

struct workload {
    struct workload_options options;
    const struct source *source;
    const char *name;
    struct graph graph; /* empty if the workload is a program */
    struct fusion fusion;
    struct notes notes;         /* on what the file asks for and is not simulated */
    bool reading_needs_machine; /* on another machine, reading might end otherwise */
    bool shares_graph;          /* `graph` and `fusion` are another workload's */

    /* For the machine. */
    struct model model;
    struct program program;
    const struct target *target; /* of the program, or else of the machine */
    void *lowering;              /* the target's, once there is an operator */
    struct placement placement;
    ARRAY(struct node) nodes;
    uint64_t instructions; /* that a run issues, over all cores */
    uint64_t planned;      /* the same, if no loop of kernels had over PLANNED_PASSES passes */
    const struct fused_operation *built; /* whose steps are in `program` */
};

/* Starts a workload with an empty graph. Release it whatever this returns. */
bool workload_init(struct workload *workload, const char *name, const struct machine *machine,
                   struct workload_options options, struct error *error);

/* Reads a workload, whose format is told from its content, and fuses its operators. With no
 * `source` it is the built-in example. The source must outlive the workload, which must not move.
 * Release it whatever this returns. */
bool workload_read(struct workload *workload, const struct source *source,
                   const struct machine *machine, struct workload_options options,
                   struct error *error);

/* As if it read the same workload as `read` for another machine. A graph is not read again, and
 * stays `read`'s. Several threads may share one at once. */
bool workload_share(struct workload *workload, const struct workload *read,
                    const struct machine *machine, struct error *error);

/* Places the tensors of a workload that has been read, and checks that all of it can run. */
bool workload_plan(struct workload *workload, struct error *error);

/* Both of those. */
bool workload_load(struct workload *workload, const struct source *source,
                   const struct machine *machine, struct workload_options options,
                   struct error *error);
void workload_release(struct workload *workload);

/* Replaces the workload's program with that of one kernel, and gives its assembly unless that is
 * NULL. */
bool workload_lower(struct workload *workload, const struct fused_operation *fused,
                    struct text *assembly, struct error *error);

/* Simulates it into `sink`. If it is stopped early, regions stay open. */
bool workload_run(struct workload *workload, struct sink sink, struct simulation_options options,
                  struct error *error);

/* The line of a printed program at which each kernel starts. */
struct kernel_lines {
    struct kernel_line {
        uint64_t line;
        tensor_id head;
    } * items;
    size_t count, capacity;
};

/* Prints assembly that records the same cycles. `lines` may be NULL. */
bool workload_print(struct workload *workload, FILE *file, struct kernel_lines *lines,
                    struct error *error);
