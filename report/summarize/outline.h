/* Which regions a table shows, and on which lines. */
#pragma once

#include "analyze/metrics/selection.h"

/* Layers are alike if their sizes differ by no more than this. */
enum { ALIKE_PERCENT = 2 };

struct outline_line {
    uint32_t first, last; /* a chain of regions, each of which is all of the one before */
    unsigned level;       /* how far it is indented */
    size_t alike;         /* how many layers it stands for, itself included */
    double alike_share;   /* of the run, for them all */
};

/* The lines are in the order of the tree, or the largest first if that order tells nothing. */
struct outline {
    ARRAY(struct outline_line) lines;
};

/* The `most` largest regions, one on each line. Free `lines.items` whatever the result. */
bool outline_plain(struct outline *outline, const struct profile *profile,
                   const struct selection *selection, size_t most, struct error *error);

/* Likewise, but says more in `most` lines: a chain of only children takes one line, and so do
 * layers that are alike, if there is no room for every region. Kernels and their operators are
 * ranked within each parent. Meant for a few dozen lines. */
bool outline_folded(struct outline *outline, const struct profile *profile,
                    const struct selection *selection, size_t most, struct error *error);
