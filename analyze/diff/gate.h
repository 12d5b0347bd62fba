/* The CI gate: whether the run, or each region asked for, has grown by more than is allowed. */
#pragma once

#include "analyze/diff/diff.h"

enum gate_verdict { GATE_PASSED, GATE_FAILED, GATE_INCOMPLETE };

struct gate {
    double percent;
    enum gate_verdict verdict;
    size_t checked;           /* rows */
    size_t unpaired;          /* those of them that passed, though only one run has them */
    ARRAY(uint32_t) failures; /* rows of the diff, in its order */
};

/* Gates the whole run or, with globs, the rows that each picks. A glob that picks nothing is an
 * error. Free gate.failures.items whatever the result. */
bool gate_check(struct gate *gate, const struct diff *diff, const struct globs *globs,
                double percent, struct error *error);
