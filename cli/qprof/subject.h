/* Loads what `plot` and `report` draw: one run or two, their diff, and the last one's timeline. */
#pragma once

#include "cli/qprof/comparison.h"
#include "report/plot/chart.h"

struct loaded_subject {
    struct subject subject;
    struct diff diff;
    struct timeline timeline;
};

/* `loaded` is all zero. Release it whatever the result, and before inputs_finish. */
bool subject_load(struct loaded_subject *loaded, struct inputs *inputs,
                  const struct arguments *arguments, const char *const *paths, size_t count,
                  struct error *error);

/* Adds the timeline of the trace that was opened last. It may stand in for subject_load,
 * and then reads only the blocks that the scope needs. */
bool subject_load_timeline(struct loaded_subject *loaded, struct inputs *inputs,
                           const struct arguments *arguments, struct error *error);

void subject_release(struct loaded_subject *loaded);
