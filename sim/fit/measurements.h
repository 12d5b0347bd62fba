/* Operators with their measured times, and what a machine predicts for them. */
#pragma once

#include "sim/workload/workload.h"

struct measurement {
    struct operation operation;
    double seconds;
    uint32_t class; /* in `classes` */
    uint32_t line;
    bool is_held_out; /* from fitting */
};

/* All zero is empty. */
struct measurements {
    const char *name;
    ARRAY(struct measurement) list;
    struct names classes;
};

/* Reads lines such as {"class": "matmul", "us": 5.2, "operator": {"op": "matmul", …}}. */
bool measurements_read(struct measurements *measurements, const struct source *source,
                       struct error *error);
void measurements_release(struct measurements *measurements);

/* A family is the operators that differ only in their batch and their rows, which is M in a matmul.
 * Holds out every second family, in the order of their first lines. */
bool measurements_hold_out(struct measurements *measurements, struct error *error);

/* Simulates one measurement's operator, and gives the kernel that it became. The seconds are those
 * of its region in any list of operators. */
bool measurements_simulate(const struct measurements *measurements, size_t index,
                           const struct machine *machine, struct fused_operation *kernel,
                           double *seconds, struct error *error);
