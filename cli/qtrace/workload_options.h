/* The options that shape a workload, for every command that reads one. */
#pragma once

#include "cli/arguments.h"
#include "sim/workload/workload.h"

extern const struct option_spec ITERATIONS_OPTION, TOKENS_OPTION, DECODE_OPTION, LAYERS_OPTION,
    BATCH_OPTION, DIM_OPTION, SHAPE_OPTION, DTYPE_OPTION, WEIGHTS_OPTION, KV_OPTION, NO_FUSE_OPTION;

/* For a command's list of options. */
#define WORKLOAD_OPTIONS                                                                           \
    &ITERATIONS_OPTION, &TOKENS_OPTION, &DECODE_OPTION, &LAYERS_OPTION, &BATCH_OPTION,             \
        &DIM_OPTION, &SHAPE_OPTION, &DTYPE_OPTION, &WEIGHTS_OPTION, &KV_OPTION, &NO_FUSE_OPTION

/* All zero is empty. */
struct given_options {
    struct workload_options
        options; /* it points into the two below, and into the arguments' words */
    ARRAY(struct dimension_option) dimensions;
    ARRAY(struct shape_option) shapes;
};

/* Release `given` whatever this returns. */
bool given_options_read(struct given_options *given, const struct arguments *arguments,
                        struct error *error);
void given_options_release(struct given_options *given);

/* A workload as the command line gives it: its operand, its options and its machine. */
struct given_workload {
    struct machine machine;
    struct source source;
    struct given_options options;
    struct workload workload;
};

/* Reads the workload, without planning it, and prints its notes. `given` must not move. Release it
 * whatever this returns. */
bool given_workload_read(struct given_workload *given, const struct arguments *arguments,
                         struct error *error);
void given_workload_release(struct given_workload *given);

/* What shaped the workload, as a trace stores it; or NULL. The iterations have a key of their own.
 */
json_t *workload_options_json(const struct workload_options *options);
