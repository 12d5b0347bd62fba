/* Loads what `plot` and `report` draw: one run or two, their diff, and the last one's timeline. */
#pragma once

#include "cli/qprof/comparison.h"
#include "report/plot/chart.h"

struct chart_data {
    struct chart_input input;
    struct diff diff;
    struct timeline timeline;
};

/* `loaded` is all zero. Release it whatever the result, and before inputs_finish. */
bool chart_data_load(struct chart_data *loaded, struct inputs *inputs,
                     const struct arguments *arguments, const char *const *paths, size_t count,
                     struct error *error);

/* Adds the timeline of the trace that was opened last. It may stand in for chart_data_load,
 * and then reads only the blocks that the scope needs. */
bool chart_data_load_timeline(struct chart_data *loaded, struct inputs *inputs,
                              const struct arguments *arguments, struct error *error);

void chart_data_release(struct chart_data *loaded);
