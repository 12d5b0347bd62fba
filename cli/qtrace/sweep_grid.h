/* What a sweep's command line asks for: its axes, and the machine and the workload options at each
 * point of their grid. */
#pragma once

#include "analyze/sweep/sweep.h"
#include "cli/qtrace/workload_options.h"

extern const struct option_spec VARY_OPTION, SHARD_OPTION;

/* All zero is empty. */
struct sweep_grid {
    const struct arguments *arguments;
    struct sweep sweep;
    /* By axis: the option that it stands for. That is --machine, --set or a workload's option. */
    const struct option_spec *options[LIMIT_SWEEP_KEYS];
    ARRAY(struct machine) machines; /* each value of --machine, with every --set */
};

/* Makes the axes and this shard's designs. A value that no design could take is an error. Release
 * the grid whatever this returns. */
bool grid_read(struct sweep_grid *grid, const struct arguments *arguments, struct error *error);
void grid_release(struct sweep_grid *grid);

/* Gives an initialised machine a design's description. Any thread may call it. */
bool grid_machine(const struct sweep_grid *grid, size_t point, struct machine *machine,
                  struct error *error);

/* The first point that has the same workload options. */
size_t grid_workload_point(const struct sweep_grid *grid, size_t point);

/* All zero is empty. */
struct point_options {
    struct given_options given;
    struct names texts; /* that `given` points into */
};

bool grid_workload_options(const struct sweep_grid *grid, size_t point,
                           struct point_options *options, struct error *error);
void point_options_release(struct point_options *options);

/* Gives each number below `count` for one `turn` below it, such that any run of turns is a fair
 * sample of them all. */
size_t grid_scatter(size_t turn, size_t count);
