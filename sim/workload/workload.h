/* What `qtrace record` runs: one program, or a tree of operators whose programs are made one at a
 * time, so that memory does not grow with the network. */
#pragma once

#include <stdio.h>

#include "sim/engine/simulation.h"
#include "sim/targets/target.h"

#define EXAMPLE_NAME "the built-in example"

struct workload_options {
    uint64_t iterations; /* of the whole workload; 0 is one */
    /* For a language model's config, and an error with anything else. 0 is not given. */
    uint64_t tokens, layers;
    bool decode;
};

/* An operation, or a group of the `span` nodes that follow it. */
struct node {
    bool is_group;
    model_name region; /* or 0 */
    uint64_t repeats;
    size_t span;
    size_t operation; /* in the workload's list */
};

struct workload {
    struct workload_options options;
    const struct source *source;
    struct model model;
    struct program program;
    const struct target *target; /* of the program, or else of the machine */
    void *lowering;              /* the target's, once there is an operator */
    ARRAY(struct node) nodes;    /* none if the workload is a program */
    ARRAY(struct operation) operations;
    uint64_t instructions;         /* that a run issues, over all cores */
    struct notes notes;            /* on what the file asks for and is not simulated */
    const struct operation *built; /* whose steps are in `program`, while it runs */

    /* While it is read. */
    bool only_checks_syntax;
    struct open_group {
        size_t node;
        uint64_t runs;
    } groups[LIMIT_WORKLOAD_NESTING + 4]; /* with the run, --iterations, the file and an operator */
    size_t depth;
};

/* Reads a workload, whose format is told from its content, and checks that all of it can run on
 * the machine. With no `source` it is the built-in example. The source must outlive the workload,
 * which must not move. Release it whatever this returns. */
bool workload_load(struct workload *workload, const struct source *source,
                   const struct machine *machine, struct workload_options options,
                   struct error *error);
void workload_release(struct workload *workload);

/* Replaces the workload's program with that of one operation, and gives its assembly. */
bool workload_lower(struct workload *workload, const struct operation *operation,
                    struct text *assembly, struct error *error);

/* Simulates it into `sink`. If it is stopped early, regions stay open. */
bool workload_run(struct workload *workload, struct sink sink, struct simulation_options options,
                  struct error *error);

/* Prints assembly that records the same cycles. */
bool workload_print(struct workload *workload, FILE *file, struct error *error);
