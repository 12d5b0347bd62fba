/* Simulates a sweep's designs, side by side and without traces. */
#pragma once

#include "cli/qtrace/sweep_grid.h"

struct sweep_run_options {
    const struct source *source; /* NULL for the built-in example */
    const char *buckets;         /* the JSON of --buckets, or NULL */
    unsigned threads;
    const atomic_bool *stop; /* once it is set, designs that have not ended stay DESIGN_NOT_RUN */
};

/* Shows progress, and warns if it will take long. A design that cannot run is no error, unless the
 * workload cannot be read for any point of the grid. */
bool sweep_run(struct sweep_grid *grid, struct sweep_run_options options, struct error *error);
